#include "result/stills.h"

#include "result/statistics.h"

#include <stdlib.h>
#include <string.h>

static void store_maps(struct storage *storage, metric_scorer *drawn, struct metric_still *still)
{
    while (metric_scorer_map(drawn, 0, still->map_count))
        still->map_count++;
    const struct metric_map **maps =
        metric_storage_adopt(storage, calloc(still->map_count + 1, sizeof(struct metric_map *)));
    for (uint32_t m = 0; maps && m < still->map_count; m++) {
        struct metric_map map = *metric_scorer_map(drawn, 0, m);
        map.name = metric_storage_text(storage, map.name);
        map.meaning = metric_storage_text(storage, map.meaning);
        map.values =
            metric_storage_copy(storage, map.values, sizeof(float) * map.columns * map.rows);
        maps[m] = metric_storage_copy(storage, &map, sizeof map);
    }
    still->maps = maps;
}

static void hold_picture(struct result *result, const metric_picture *picture)
{
    metric_picture **slot =
        metric_array_grow(&result->pictures, &result->picture_count, sizeof(metric_picture *));
    if (slot)
        *slot = metric_picture_ref((metric_picture *)picture);
    result->storage.failed |= !slot;
}

static void release_picture(struct result *result, const metric_picture *picture)
{
    uint32_t at = 0;
    while (result->pictures[at] != picture)
        at++;
    metric_picture_unref(&result->pictures[at]);
    result->pictures[at] = result->pictures[--result->picture_count];
}

static void drop_still(struct result *result, struct metric_pair *pair, uint32_t index)
{
    const struct metric_still **list = (const struct metric_still **)pair->stills;
    release_picture(result, list[index]->reference);
    release_picture(result, list[index]->encode);
    for (pair->still_count--; index < pair->still_count; index++)
        list[index] = list[index + 1];
}

bool metric_result_admit_still(struct result *result, uint32_t index, uint32_t output,
                               uint32_t most)
{
    const struct metric_pair *pair = result->pairs[index];
    if (!pair->folder)
        return true;
    const struct metric_output *judge = pair->outputs[output];
    struct metric_pair *least_bad = NULL;
    double least_bad_score = pair_score(pair, 0, output);
    uint32_t kept = 0, least_bad_still = 0;
    for (uint32_t p = 0; p < result->view.pair_count; p++) {
        struct metric_pair *other = result->pairs[p];
        for (uint32_t s = 0; other && other->folder && s < other->still_count; s++) {
            const struct metric_still *still = other->stills[s];
            if (strcmp(other->folder, pair->folder) != 0 ||
                strcmp(other->outputs[still->output]->name, judge->name) != 0)
                continue;
            kept++;
            const double score = pair_score(other, still->row, still->output);
            if (metric_output_is_worse(judge, least_bad_score, score)) {
                least_bad = other;
                least_bad_score = score;
                least_bad_still = s;
            }
        }
    }
    if (kept >= most && least_bad)
        drop_still(result, least_bad, least_bad_still);
    return kept < most || least_bad;
}

metric_status metric_result_add_still(struct result *result, uint32_t index,
                                      struct metric_still still, metric_scorer *drawn,
                                      metric_error *error)
{
    struct storage *storage = &result->storage;
    struct metric_pair *pair = result->pairs[index];
    still.size = sizeof still;
    hold_picture(result, still.reference);
    hold_picture(result, still.encode);
    if (drawn)
        store_maps(storage, drawn, &still);
    // A pair has only a few stills, so each gets a new list.
    const struct metric_still **list =
        metric_storage_adopt(storage, calloc(pair->still_count + 1, sizeof(struct metric_still *)));
    if (!list)
        return FAIL_MEMORY(error);
    for (uint32_t s = 0; s < pair->still_count; s++)
        list[s] = pair->stills[s];
    list[pair->still_count++] = metric_storage_copy(storage, &still, sizeof still);
    pair->stills = list;
    return metric_storage_check(storage, error);
}
