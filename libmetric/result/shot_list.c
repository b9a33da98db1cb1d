#include "result/shot_list.h"

#include "base/memory.h"

#include <inttypes.h>
#include <string.h>

enum {
    MAX_DIGITS = 15,
    MAX_QUOTED = 40
};

metric_status metric_cuts_add(struct cuts *cuts, uint64_t frame, metric_error *error)
{
    uint64_t *added = APPEND(cuts->frames, cuts->count);
    if (!added)
        return FAIL_MEMORY(error);
    *added = frame;
    return METRIC_OK;
}

static const char *skip_blanks(const char *at, const char *end)
{
    while (at < end && (*at == ' ' || *at == '\t'))
        at++;
    return at;
}

static metric_status parse_line(const char *start, const char *end, struct cuts *cuts,
                                metric_error *error)
{
    const char *digits = skip_blanks(start, end), *at = digits;
    uint64_t frame = 0;
    for (; at < end && at - digits < MAX_DIGITS && *at >= '0' && *at <= '9'; at++)
        frame = 10 * frame + (uint64_t)(*at - '0');
    const char *rest = skip_blanks(at, end);
    if (rest < end && *rest != '#')
        return FAIL(error, METRIC_ERR_INPUT,
                    "\"%.*s\" is not a frame number; write one whole number on each line",
                    (int)MIN(end - digits, MAX_QUOTED), digits);
    if (at == digits)
        return METRIC_OK;
    if (cuts->count && frame <= cuts->frames[cuts->count - 1])
        return FAIL(error, METRIC_ERR_INPUT,
                    "%" PRIu64 " follows %" PRIu64 ", but the first frames of shots must rise",
                    frame, cuts->frames[cuts->count - 1]);
    if (cuts->count == SHOT_LIST_MAX_SHOTS)
        return FAIL(error, METRIC_ERR_INPUT, "a list can have at most %d shots",
                    SHOT_LIST_MAX_SHOTS);
    return metric_cuts_add(cuts, frame, error);
}

metric_status metric_shot_list_parse(const char *text, size_t size, struct cuts *cuts,
                                     metric_error *error)
{
    const char *end = text + size;
    uint32_t line = 1;
    for (const char *start = text, *stop; start < end; line++) {
        for (stop = start; stop < end && *stop != '\n' && *stop != '\r';)
            stop++;
        const metric_status status = parse_line(start, stop, cuts, error);
        if (status == METRIC_ERR_INPUT)
            metric_explain_context(error, "line %u", line);
        TRY(status);
        start = stop + MIN(end - stop, end - stop > 1 && !memcmp(stop, "\r\n", 2) ? 2 : 1);
    }
    return cuts->count ? METRIC_OK : FAIL(error, METRIC_ERR_INPUT, "it lists no frame");
}
