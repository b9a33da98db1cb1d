// Passes on each warning once, though several scorers give it, and again after each stretch.
#ifndef TOOLS_SCORE_ECHOES_H
#define TOOLS_SCORE_ECHOES_H

#include "common/flags.h"

struct echoes {
    pthread_mutex_t lock;
    struct words heard; // without their numbers
    const char *suffix; // for the warnings from now on
};

void echoes_init(struct echoes *echoes);
// A metric_warn_fn, for any thread.
void echoes_warn(void *context, const char *message);
void echoes_free(struct echoes *echoes);

#endif
