// What the metric command's arguments ask for.
#ifndef TOOLS_SCORE_COMMAND_H
#define TOOLS_SCORE_COMMAND_H

#include "maps/maps.h"
#include "score/destinations.h"
#include "score/gate.h"
#include "score/job.h"
#include "score/shard.h"

struct command {
    struct settings settings;
    struct words positional; // the inputs, or a merge's parts
    struct destinations destinations;
    struct gate gate;
    struct shard shard;
    struct maps maps;
    uint32_t precision;
    bool align, merge, quiet, list_devices, list_features;
};

// Prints the help or the version if it is asked for. Free the command even if this fails.
bool command_parse(struct command *command, const struct job_params *params, metric_error *error);
// Whether it asks only for help or listings.
bool command_only_informs(const struct command *command);
// Checks that the flags fit together, and fills in the defaults.
bool command_finish(struct command *command, metric_error *error);
void command_free(struct command *command);

#endif
