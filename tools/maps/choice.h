// Which frames get maps.
#ifndef TOOLS_MAPS_CHOICE_H
#define TOOLS_MAPS_CHOICE_H

#include "common/messages.h"

// With neither ranges nor a count, the report's worst moments.
struct frame_choice {
    struct frame_range {
        uint64_t first, last;
    } * ranges;
    uint32_t range_count;
    uint32_t worst_count;
    bool given;
};

// For a flag table: "worst", "worst=N", "all", or a list like "0,10-20,100-".
bool frame_choice_parse(void *target, const char *flag, const char *text, metric_error *error);
bool frame_choice_lists(const struct frame_choice *choice, uint64_t index);

#endif
