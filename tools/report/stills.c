#include "report/stills.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void stills_hold(struct stills *stills, const struct inputs *inputs)
{
    stills->encodes = inputs->count - 1;
    stills->waiting = reallocate(stills->waiting, stills->waiting_count + inputs->count,
                                 sizeof(metric_picture *));
    for (uint32_t i = 0; i < inputs->count; i++) {
        metric_picture *picture = inputs->all[i].frame.picture;
        stills->waiting[stills->waiting_count++] = picture ? metric_picture_ref(picture) : NULL;
    }
}

static void release(struct still *still)
{
    metric_picture_unref(&still->reference);
    metric_picture_unref(&still->encode);
}

// The entry that a new frame competes with: one from the same second, or else the least bad.
static size_t find_rival(const struct still *worst, const struct table *table, size_t row)
{
    size_t at = 0;
    while (at + 1 < STILLS_PER_ENCODE && worst[at].encode &&
           fabs(table->seconds[row] - table->seconds[worst[at].row]) >= 1)
        at++;
    return at;
}

void stills_judge(struct stills *stills, const struct table *table, uint32_t output)
{
    const size_t row = table->rows - 1, held = 1 + stills->encodes;
    for (uint32_t e = 0; e < stills->encodes; e++) {
        struct still *worst = stills->worst[e];
        const double score = series_at(table_series(table, e, output), row);
        size_t at = find_rival(worst, table, row);
        if (!stills->waiting[1 + e] || isnan(score) ||
            (worst[at].encode && worst[at].score <= score))
            continue;
        release(&worst[at]);
        for (; at && worst[at - 1].score > score; at--)
            worst[at] = worst[at - 1];
        worst[at] = (struct still){row, score, metric_picture_ref(stills->waiting[0]),
                                   metric_picture_ref(stills->waiting[1 + e])};
    }
    for (size_t i = 0; i < held; i++)
        metric_picture_unref(&stills->waiting[i]);
    stills->waiting_count -= held;
    memmove(stills->waiting, stills->waiting + held,
            stills->waiting_count * sizeof(metric_picture *));
}

void stills_free(struct stills *stills)
{
    for (size_t i = 0; i < stills->waiting_count; i++)
        metric_picture_unref(&stills->waiting[i]);
    free(stills->waiting);
    for (uint32_t e = 0; e < stills->encodes; e++) {
        for (size_t s = 0; s < STILLS_PER_ENCODE; s++)
            release(&stills->worst[e][s]);
    }
}
