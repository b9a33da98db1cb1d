// Compares text without regard to the case of ASCII letters, in any locale.
#ifndef METRIC_MEDIA_ASCII_H
#define METRIC_MEDIA_ASCII_H

#include <stdbool.h>
#include <string.h>

// The second argument of both functions must be in lower case.
static inline bool starts_in_any_case(const char *text, const char *prefix)
{
    for (; *prefix; text++, prefix++) {
        if ((*text >= 'A' && *text <= 'Z' ? *text - 'A' + 'a' : *text) != *prefix)
            return false;
    }
    return true;
}

static inline bool equals_in_any_case(const char *text, const char *word)
{
    return starts_in_any_case(text, word) && !text[strlen(word)];
}

#endif
