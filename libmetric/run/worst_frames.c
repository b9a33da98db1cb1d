#include "run/worst_frames.h"

#include "result/statistics.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

metric_status metric_worst_frames_add_output(struct worst_frames *worst, uint32_t output,
                                             metric_error *error)
{
    uint32_t *slot = APPEND(worst->outputs, worst->output_count);
    if (!slot)
        return FAIL_MEMORY(error);
    *slot = output;
    return METRIC_OK;
}

metric_status metric_worst_frames_init(struct worst_frames *worst, uint32_t encodes, uint32_t count,
                                       bool one_per_second, metric_error *error)
{
    worst->capacity = count;
    worst->one_per_second = one_per_second;
    TRY(ALLOCATE(worst->entries, (size_t)encodes * worst->output_count * count, error));
    worst->encodes = encodes;
    return METRIC_OK;
}

static struct worst_frame *entries_of(const struct worst_frames *worst, uint32_t encode,
                                      uint32_t judge)
{
    return &worst->entries[((size_t)encode * worst->output_count + judge) * worst->capacity];
}

metric_status metric_worst_frames_hold(struct worst_frames *worst, metric_picture *const pictures[],
                                       metric_error *error)
{
    if (!worst->encodes)
        return METRIC_OK;
    TRY(metric_array_resize(&worst->waiting, worst->waiting_count + 1 + worst->encodes,
                            sizeof(metric_picture *), error));
    for (uint32_t i = 0; i <= worst->encodes; i++)
        worst->waiting[worst->waiting_count++] =
            pictures[i] ? metric_picture_ref(pictures[i]) : NULL;
    return METRIC_OK;
}

static void release(struct worst_frame *entry)
{
    metric_picture_unref(&entry->reference);
    metric_picture_unref(&entry->encode);
}

// Returns the entry that a new frame would replace: one from the same second, or else the least
// bad.
static size_t find_replaceable(const struct worst_frames *worst, const struct worst_frame entries[],
                               const struct table *table, size_t row)
{
    size_t at = 0;
    while (at + 1 < worst->capacity && entries[at].encode &&
           !(worst->one_per_second &&
             floor(table->seconds[row]) == floor(table->seconds[entries[at].row])))
        at++;
    return at;
}

static void judge_encode(struct worst_frames *worst, const struct table *table, uint32_t encode,
                         uint32_t judge)
{
    const size_t row = table->rows - 1, index = worst->outputs[judge];
    const struct metric_output *output = &table->outputs[index];
    const double score =
        table->scores[row * table_stride(table) + (size_t)encode * table->output_count + index];
    struct worst_frame *entries = entries_of(worst, encode, judge);
    size_t at = find_replaceable(worst, entries, table, row);
    if (isnan(score) ||
        (entries[at].encode && !metric_output_is_worse(output, score, entries[at].score)))
        return;
    release(&entries[at]);
    for (; at && metric_output_is_worse(output, score, entries[at - 1].score); at--)
        entries[at] = entries[at - 1];
    entries[at] = (struct worst_frame){row, score, metric_picture_ref(worst->waiting[0]),
                                       metric_picture_ref(worst->waiting[1 + encode])};
}

void metric_worst_frames_judge(struct worst_frames *worst, const struct table *table)
{
    if (!worst->encodes)
        return;
    const size_t held = 1 + worst->encodes;
    assert(worst->waiting_count >= held);
    for (uint32_t e = 0; e < worst->encodes; e++) {
        for (uint32_t j = 0; worst->waiting[1 + e] && j < worst->output_count; j++)
            judge_encode(worst, table, e, j);
    }
    for (size_t i = 0; i < held; i++)
        metric_picture_unref(&worst->waiting[i]);
    worst->waiting_count -= held;
    memmove(worst->waiting, worst->waiting + held, worst->waiting_count * sizeof(metric_picture *));
}

const struct worst_frame *metric_worst_frames_at(const struct worst_frames *worst, uint32_t encode,
                                                 uint32_t judge, uint32_t index)
{
    if (encode >= worst->encodes || index >= worst->capacity)
        return NULL;
    const struct worst_frame *entry = &entries_of(worst, encode, judge)[index];
    return entry->encode ? entry : NULL;
}

void metric_worst_frames_free(struct worst_frames *worst)
{
    for (size_t i = 0; i < worst->waiting_count; i++)
        metric_picture_unref(&worst->waiting[i]);
    for (size_t i = 0; i < (size_t)worst->encodes * worst->output_count * worst->capacity; i++)
        release(&worst->entries[i]);
    free(worst->waiting);
    free(worst->entries);
    free(worst->outputs);
}
