// Lists of feature requests, each "name" or "name=option=value:...".
#ifndef TOOLS_COMMON_REQUESTS_H
#define TOOLS_COMMON_REQUESTS_H

#include "common/flags.h"

#include <string.h>

static inline bool requests_name(const struct words *requests, const char *feature)
{
    const size_t length = strlen(feature);
    for (uint32_t r = 0; r < requests->count; r++) {
        if (strcspn(requests->items[r], "=") == length &&
            !strncmp(requests->items[r], feature, length))
            return true;
    }
    return false;
}

#endif
