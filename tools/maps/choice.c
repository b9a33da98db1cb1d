#include "maps/choice.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

// Their pictures are kept until the clip ends.
enum {
    MAX_WORST = 100
};

static bool take_number(const char **text, uint64_t *number)
{
    char *end;
    if (!isdigit((unsigned char)**text))
        return false;
    errno = 0;
    *number = strtoull(*text, &end, 10);
    *text = end;
    return !errno;
}

static bool parse_ranges(struct frame_choice *choice, const char *text)
{
    do {
        struct frame_range range;
        if (!take_number(&text, &range.first))
            return false;
        range.last = range.first;
        if (*text == '-') {
            range.last = UINT64_MAX;
            if (isdigit((unsigned char)*++text) && !take_number(&text, &range.last))
                return false;
        }
        if (range.last < range.first)
            return false;
        choice->ranges = reallocate(choice->ranges, choice->range_count + 1, sizeof range);
        choice->ranges[choice->range_count++] = range;
    } while (*text++ == ',');
    return !text[-1];
}

bool frame_choice_parse(void *target, const char *flag, const char *text, metric_error *error)
{
    static const char counted[] = "worst=";
    struct frame_choice *choice = target;
    *choice = (struct frame_choice){.ranges = choice->ranges, .given = true};
    if (!strncmp(text, counted, strlen(counted))) {
        const char *rest = text + strlen(counted);
        uint64_t count;
        if (!take_number(&rest, &count) || *rest || !count || count > MAX_WORST)
            return FAIL(error, "--%s worst=N needs a number from 1 to %d, not \"%s\"", flag,
                        MAX_WORST, text + strlen(counted));
        choice->worst_count = (uint32_t)count;
        return true;
    }
    return !strcmp(text, "worst") || parse_ranges(choice, strcmp(text, "all") != 0 ? text : "0-") ||
           FAIL(error, "--%s cannot be \"%s\"; it is worst, worst=N, all, or like 0,10-20,100-",
                flag, text);
}

bool frame_choice_lists(const struct frame_choice *choice, uint64_t index)
{
    for (uint32_t r = 0; r < choice->range_count; r++) {
        if (choice->ranges[r].first <= index && index <= choice->ranges[r].last)
            return true;
    }
    return false;
}
