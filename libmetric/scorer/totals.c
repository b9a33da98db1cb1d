#include "scorer/totals.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct metric_total *metric_totals_create(const struct plan *plan)
{
    return calloc((size_t)plan->encodes * (1 + plan->sum_count), sizeof(struct metric_total));
}

// Maps are no part of any aggregate.
static bool is_totalled(const struct plan *plan, const struct plan_sums *run, uint32_t encode)
{
    const struct plan_group *group = &plan->groups[run->group];
    if (group->total_count && run->first != group->first_sum + group->first_total)
        return false;
    return group->feature->summarize && group->encodes >> encode & 1 && !run->is_map;
}

void metric_totals_clear(const struct plan *plan, struct metric_total *totals)
{
    for (uint32_t e = 0; e < plan->encodes; e++) {
        struct metric_total *own = totals_of(plan, totals, e);
        own[0] = (struct metric_total){0};
        for (const struct plan_sums *run = plan->sums; run < plan->sums + plan->sum_range_count;
             run++) {
            if (is_totalled(plan, run, e))
                memset(&own[1 + run->first], 0, run->count * sizeof *own);
        }
    }
}

void metric_totals_add_frame(const struct plan *plan, struct metric_total *totals, uint32_t encode,
                             const uint64_t *sums)
{
    totals = totals_of(plan, totals, encode);
    sums += (size_t)encode * plan->sum_count;
    totals[0].low++;
    for (const struct plan_sums *run = plan->sums; run < plan->sums + plan->sum_range_count;
         run++) {
        const uint32_t count = is_totalled(plan, run, encode) ? run->count : 0;
        for (uint32_t i = run->first; i < run->first + count; i++)
            total_add(&totals[1 + i], (struct metric_total){sums[i], 0});
    }
}

struct metric_total *metric_totals_find(const struct plan *plan, struct metric_total *totals,
                                        uint32_t encode, uint32_t index,
                                        char name[SUM_NAME_CAPACITY])
{
    if (encode >= plan->encodes)
        return NULL;
    totals = totals_of(plan, totals, encode);
    snprintf(name, SUM_NAME_CAPACITY, "frames");
    if (!index--)
        return totals;
    for (const struct plan_sums *run = plan->sums; run < plan->sums + plan->sum_range_count;
         run++) {
        const uint32_t count = is_totalled(plan, run, encode) ? run->count : 0;
        if (index < count) {
            metric_plan_name_sum(plan, run->first + index, name, SUM_NAME_CAPACITY);
            return &totals[1 + run->first + index];
        }
        index -= count;
    }
    return NULL;
}
