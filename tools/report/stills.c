#include "report/stills.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOMENTS = 3
};

static size_t capacity(const struct stills *stills)
{
    return stills->frame_count ? stills->frame_count : MOMENTS;
}

void stills_hold(struct stills *stills, const struct inputs *inputs)
{
    stills->encodes = inputs->count - 1;
    if (!stills->worst)
        stills->worst = allocate(stills->encodes * capacity(stills), sizeof *stills->worst);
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
    for (uint32_t m = 0; m < still->map_count; m++)
        free((void *)still->maps[m].values);
    free(still->maps);
}

// The entry that a new frame competes with: one from the same second, or else the least bad.
static size_t find_rival(const struct stills *stills, const struct still *worst,
                         const struct table *table, size_t row)
{
    size_t at = 0;
    while (
        at + 1 < capacity(stills) && worst[at].encode &&
        (stills->frame_count || floor(table->seconds[row]) != floor(table->seconds[worst[at].row])))
        at++;
    return at;
}

void stills_judge(struct stills *stills, const struct table *table, uint32_t output)
{
    const size_t row = table->rows - 1, held = 1 + stills->encodes;
    for (uint32_t e = 0; e < stills->encodes; e++) {
        struct still *worst = &stills->worst[e * capacity(stills)];
        const double score = series_at(table_series(table, e, output), row);
        size_t at = find_rival(stills, worst, table, row);
        if (!stills->waiting[1 + e] || isnan(score) ||
            (worst[at].encode && !table_is_worse(table, output, score, worst[at].score)))
            continue;
        release(&worst[at]);
        for (; at && table_is_worse(table, output, score, worst[at - 1].score); at--)
            worst[at] = worst[at - 1];
        worst[at] = (struct still){row,
                                   score,
                                   metric_picture_ref(stills->waiting[0]),
                                   metric_picture_ref(stills->waiting[1 + e]),
                                   NULL,
                                   0};
    }
    for (size_t i = 0; i < held; i++)
        metric_picture_unref(&stills->waiting[i]);
    stills->waiting_count -= held;
    memmove(stills->waiting, stills->waiting + held,
            stills->waiting_count * sizeof(metric_picture *));
}

struct still *stills_at(const struct stills *stills, uint32_t encode, size_t index)
{
    if (!stills || encode >= stills->encodes || index >= capacity(stills))
        return NULL;
    struct still *still = &stills->worst[encode * capacity(stills) + index];
    return still->encode ? still : NULL;
}

void still_add_map(struct still *still, const struct metric_map *map)
{
    const size_t count = (size_t)map->columns * map->rows;
    still->maps = reallocate(still->maps, still->map_count + 1, sizeof *map);
    still->maps[still->map_count] = *map;
    still->maps[still->map_count++].values =
        memcpy(allocate(count, sizeof(float)), map->values, count * sizeof(float));
}

void stills_free(struct stills *stills)
{
    for (size_t i = 0; i < stills->waiting_count; i++)
        metric_picture_unref(&stills->waiting[i]);
    free(stills->waiting);
    for (size_t s = 0; s < stills->encodes * capacity(stills); s++)
        release(&stills->worst[s]);
    free(stills->worst);
}
