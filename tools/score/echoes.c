#include "score/echoes.h"

#include <stdlib.h>
#include <string.h>

void echoes_init(struct echoes *echoes)
{
    *echoes = (struct echoes){.suffix = ""};
    pthread_mutex_init(&echoes->lock, NULL);
}

static char *without_digits(const char *message)
{
    char *gist = allocate(strlen(message) + 1, 1);
    for (char *to = gist; *message; message++) {
        if (*message < '0' || *message > '9')
            *to++ = *message;
    }
    return gist;
}

void echoes_warn(void *context, const char *message)
{
    struct echoes *echoes = context;
    char *gist = without_digits(message);
    bool heard = false;
    pthread_mutex_lock(&echoes->lock);
    for (uint32_t i = 0; i < echoes->heard.count; i++)
        heard |= !strcmp(echoes->heard.items[i], gist);
    if (heard)
        free(gist);
    else
        words_add(&echoes->heard, gist);
    pthread_mutex_unlock(&echoes->lock);
    if (!heard)
        warning("%s%s", message, echoes->suffix);
}

void echoes_free(struct echoes *echoes)
{
    for (uint32_t i = 0; i < echoes->heard.count; i++)
        free((char *)echoes->heard.items[i]);
    free(echoes->heard.items);
    pthread_mutex_destroy(&echoes->lock);
}
