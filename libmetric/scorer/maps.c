#include "scorer/maps.h"

#include <stdlib.h>
#include <string.h>

static metric_status request_map(struct plan *plan, const char *name, struct map_source *source,
                                 metric_error *error)
{
    const struct metric_feature *feature;
    TRY(metric_registry_find_map(&plan->registry, name, &feature, &source->map, error));
    source->instance = 0;
    while (source->instance < plan->instance_count &&
           plan->instances[source->instance].request.feature != feature)
        source->instance++;
    if (source->instance == plan->instance_count) {
        struct request request;
        metric_request_init(&request, feature);
        TRY(metric_plan_add(plan, &request, false, &source->instance, error));
    }
    // The first request for a feature is the first variant of its group.
    plan->instances[source->instance].maps |= 1U << source->map;
    return METRIC_OK;
}

// Keeps only the instances that draw a map. That renumbers them, so nothing but the maps' sources
// may refer to one. Their paths are cleared, so that they do not overwrite the main run's files.
static void drop_other_instances(struct maps *maps, struct plan *plan)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < plan->instance_count; i++) {
        if (!plan->instances[i].maps)
            continue;
        for (uint32_t m = 0; m < maps->count; m++) {
            if (maps->sources[m].instance == i)
                maps->sources[m].instance = kept;
        }
        plan->instances[kept] = plan->instances[i];
        metric_request_clear_path(&plan->instances[kept++].request);
    }
    plan->instance_count = kept;
}

metric_status metric_maps_request(struct maps *maps, struct plan *plan,
                                  const struct metric_scorer_params *params, metric_error *error)
{
    const uint32_t block = plan->map_block = params->map_block ? params->map_block : 16;
    if (block < 8 || block > 64 || block & (block - 1))
        return FAIL(error, METRIC_ERR_ARGUMENT, "a map's block must be 8, 16, 32 or 64, not %u",
                    block);
    maps->plan = plan;
    for (uint32_t m = 0; m < params->map_count; m++) {
        if (!params->maps || !params->maps[m])
            return FAIL(error, METRIC_ERR_ARGUMENT, "map %u is NULL", m);
        struct map_source *source = APPEND(maps->sources, maps->count);
        if (!source)
            return FAIL_MEMORY(error);
        TRY(request_map(plan, params->maps[m], source, error));
    }
    if (params->flags & METRIC_SCORER_MAPS_ONLY) {
        if (!maps->count)
            return FAIL(error, METRIC_ERR_OPTION, "only maps are wanted, but none is named");
        drop_other_instances(maps, plan);
    }
    maps->views = calloc((size_t)maps->count * plan->encodes + 1, sizeof *maps->views);
    return maps->views ? METRIC_OK : FAIL_MEMORY(error);
}

void metric_maps_free(struct maps *maps)
{
    free(maps->sources);
    free(maps->views);
}

size_t metric_maps_words(const struct maps *maps)
{
    return ((size_t)maps->plan->encodes * maps->count * plan_map_length(maps->plan) + 1) / 2;
}

void metric_maps_copy(const struct maps *maps, const uint64_t *sums, void *copy)
{
    const struct plan *plan = maps->plan;
    const uint32_t length = plan_map_length(plan);
    float *to = copy;
    for (uint32_t e = 0; maps->count && e < plan->encodes; e++, sums += plan->sum_count) {
        for (const struct map_source *s = maps->sources; s < maps->sources + maps->count; s++) {
            const struct plan_group *group = plan_group_of(plan, &plan->instances[s->instance], e);
            const uint64_t *from = sums + group->first_sum + group->map_sums[s->map];
            for (uint32_t i = 0; i < length; i++)
                memcpy(to++, &(uint32_t){(uint32_t)from[i]}, sizeof *to);
        }
    }
}

const struct metric_map *metric_maps_view(struct maps *maps, const void *copy, uint32_t encode,
                                          uint32_t index)
{
    const struct plan *plan = maps->plan;
    const struct map_source *source = &maps->sources[index];
    const struct metric_feature_map *declared =
        &plan->instances[source->instance].request.feature->maps[source->map];
    const size_t position = (size_t)encode * maps->count + index;
    const float *values = (const float *)copy + position * plan_map_length(plan);
    maps->views[position] = (struct metric_map){
        .size = sizeof(struct metric_map),
        .name = declared->name,
        .meaning = declared->meaning,
        .values = values + METRIC_MAP_BLOCKS,
        .min = values[METRIC_MAP_MIN],
        .max = values[METRIC_MAP_MAX],
        .columns = plan_map_blocks(plan, plan->format.width),
        .rows = plan_map_blocks(plan, plan->format.height),
        .block = plan->map_block,
        .higher_is_better = declared->higher_is_better,
    };
    return &maps->views[position];
}
