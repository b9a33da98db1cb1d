#include "metric/flag_values.h"

#include "base/memory.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool parse_statistic(struct metric_condition *condition, const char *name, const char *end)
{
    static const char *const names[] = {[METRIC_STATISTIC_MEAN] = "mean",
                                        [METRIC_STATISTIC_HARMONIC_MEAN] = "harmonic_mean",
                                        [METRIC_STATISTIC_MIN] = "min",
                                        [METRIC_STATISTIC_MAX] = "max"};
    for (uint32_t i = 0; i < COUNT_OF(names); i++) {
        condition->statistic = i;
        if (names[i] && strlen(names[i]) == (size_t)(end - name) &&
            !strncmp(name, names[i], strlen(names[i])))
            return true;
    }
    condition->statistic = METRIC_STATISTIC_PERCENTILE;
    if (name[0] != 'p' || name + 1 == end)
        return false;
    char *after;
    condition->percent = strtod(name + 1, &after);
    return after == end && condition->percent >= 0 && condition->percent <= 100;
}

// Returns false for a malformed text. `key_end` is set to NULL if it has no key.
static bool parse_condition(struct metric_condition *condition, const char **key_end)
{
    // A key may hold any character, so the text is taken apart from its end.
    const char *text = condition->text, *equals = strrchr(text, '='), *colon = strrchr(text, ':');
    char *end = NULL;
    if (equals)
        condition->limit = strtod(equals + 1, &end);
    if (!equals || end == equals + 1 || *end || !isfinite(condition->limit) || colon == text)
        return false;
    *key_end = colon;
    if (parse_statistic(condition, colon ? colon + 1 : text, equals))
        return true;
    // A lone word that is no statistic is the key of an aggregate, unless it is like a percentile.
    condition->statistic = METRIC_STATISTIC_AGGREGATE;
    condition->percent = 0;
    *key_end = equals;
    return !colon && equals != text && !(text[0] == 'p' && strchr("-0123456789=", text[1]));
}

metric_status command_parse_condition(void *target, const char *name, const char *text,
                                      metric_error *error)
{
    struct command *command = target;
    struct metric_condition condition =
        *METRIC_CONDITION(.text = text, .bound = !strcmp(name, "fail-below") ? METRIC_BOUND_AT_LEAST
                                                 : !strcmp(name, "fail-above")
                                                     ? METRIC_BOUND_AT_MOST
                                                     : METRIC_BOUND_MAX_DROP);
    const char *key_end;
    if (!parse_condition(&condition, &key_end))
        return FAIL(error, METRIC_ERR_ARGUMENT,
                    "--%s needs [KEY:]STAT=VALUE, where STAT is mean, harmonic_mean, min, max or "
                    "p0 to p100, or AGGREGATE=VALUE, not \"%s\"",
                    name, text);
    // The key is stored behind its condition, so that one free() releases both.
    const size_t key_length = key_end ? (size_t)(key_end - text) : 0;
    struct metric_condition *stored = calloc(1, sizeof *stored + key_length + 1);
    if (!stored)
        return FAIL_MEMORY(error);
    *stored = condition;
    stored->key = key_end ? memcpy(stored + 1, text, key_length) : NULL;
    const metric_status status = command_add_condition(command, stored, error);
    if (status != METRIC_OK)
        free(stored);
    return status;
}

metric_status command_add_condition(struct command *command,
                                    const struct metric_condition *condition, metric_error *error)
{
    const struct metric_condition **added = metric_array_grow(
        &command->conditions, &command->condition_count, sizeof(struct metric_condition *));
    if (!added)
        return FAIL_MEMORY(error);
    *added = condition;
    return METRIC_OK;
}

metric_status command_parse_group(void *target, const char *name, const char *text,
                                  metric_error *error)
{
    (void)name;
    struct command *command = target;
    struct group_start *start = APPEND(command->group_starts, command->group_start_count);
    if (!start)
        return FAIL_MEMORY(error);
    *start = (struct group_start){text, command->settings.encodes.count,
                                  command->settings.positional.count};
    return METRIC_OK;
}

metric_status command_parse_shard(void *target, const char *name, const char *text,
                                  metric_error *error)
{
    // The numbers are decimal even with leading zeros, which scripts add to keep names in order.
    static const char digits[] = "0123456789";
    const size_t first = strspn(text, digits);
    const size_t second = text[first] == '/' ? strspn(text + first + 1, digits) : 0;
    const bool formed = first && second && !text[first + 1 + second];
    const unsigned long long index = strtoull(text, NULL, 10),
                             count = formed ? strtoull(text + first + 1, NULL, 10) : 0;
    if (index >= count || count > METRIC_MAX_SHARDS)
        return FAIL(error, METRIC_ERR_ARGUMENT,
                    "--%s needs I/N, with I from 0 to N - 1 and N at most %d, not \"%s\"", name,
                    METRIC_MAX_SHARDS, text);
    struct command *command = target;
    command->settings.params.shard_index = (uint32_t)index;
    command->settings.params.shard_count = (uint32_t)count;
    return METRIC_OK;
}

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

// Reads "N", "N-M" or "N-", which must end at a comma or at the end of the text.
static bool take_range(const char **text, struct metric_frame_range *range)
{
    if (!take_number(text, &range->first))
        return false;
    range->last = range->first;
    if (**text == '-') {
        range->last = UINT64_MAX;
        if (isdigit((unsigned char)*++*text) && !take_number(text, &range->last))
            return false;
    }
    return range->first <= range->last && (!**text || **text == ',');
}

metric_status command_parse_map_frames(void *target, const char *name, const char *text,
                                       metric_error *error)
{
    static const char counted[] = "worst=";
    struct command *command = target;
    struct metric_map_params *maps = &command->maps;
    command->has_map_frames = true;
    maps->range_count = maps->worst_count = 0;
    if (!strcmp(text, "worst"))
        return METRIC_OK;
    if (!strncmp(text, counted, strlen(counted))) {
        const char *rest = text + strlen(counted);
        uint64_t count;
        if (!take_number(&rest, &count) || *rest || !count || count > METRIC_MAX_WORST_MAPS)
            return FAIL(error, METRIC_ERR_ARGUMENT,
                        "--%s worst=N needs a number from 1 to %d, not \"%s\"", name,
                        METRIC_MAX_WORST_MAPS, text + strlen(counted));
        maps->worst_count = (uint32_t)count;
        return METRIC_OK;
    }
    const char *rest = strcmp(text, "all") != 0 ? text : "0-";
    do {
        struct metric_frame_range *range = APPEND(command->map_ranges, maps->range_count);
        maps->ranges = command->map_ranges;
        if (!range)
            return FAIL_MEMORY(error);
        if (!take_range(&rest, range))
            return FAIL(error, METRIC_ERR_ARGUMENT,
                        "--%s cannot be \"%s\"; it is worst, worst=N, all, or like 0,10-20,100-",
                        name, text);
    } while (*rest++);
    return METRIC_OK;
}

metric_status command_parse_map_block(void *target, const char *name, const char *text,
                                      metric_error *error)
{
    static const char *const sides[] = {"8", "16", "32", "64", NULL};
    struct command *command = target;
    uint32_t index;
    TRY(flags_parse_choice(name, text, sides, &index, error));
    command->maps.block = 8U << index;
    return METRIC_OK;
}
