#include "diff/comparison.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// The CPU's results for one frame, kept until every run has been compared with them.
struct expected {
    struct expected *next;
    uint32_t readers_left;
    uint64_t *sums;
    double *scores;
    // Each encode's maps in turn. A map holds its blocks, then its minimum and its maximum. It is
    // NULL once the encode has ended.
    float **maps;
};

metric_scorer **comparison_add_run(struct comparison *comparison, struct diff_result *result,
                                   uint32_t number)
{
    comparison->runs =
        reallocate(comparison->runs, comparison->run_count + 1, sizeof *comparison->runs);
    comparison->runs[comparison->run_count] =
        (struct vulkan_run){.result = result, .number = number};
    return &comparison->runs[comparison->run_count++].scorer;
}

static void note(const struct comparison *comparison, const struct vulkan_run *run, uint64_t frame,
                 size_t encode, char *what)
{
    diff_result_note(run->result,
                     format_text("run %u, frame %" PRIu64 " of %s: %s", run->number, frame,
                                 metric_files_input(comparison->files, 1 + (uint32_t)encode)->name,
                                 what));
    free(what);
}

static float *copy_map(const struct metric_map *map)
{
    if (!map)
        return NULL;
    const size_t blocks = (size_t)map->columns * map->rows;
    float *copy = memcpy(allocate(blocks + 2, sizeof *copy), map->values, blocks * sizeof *copy);
    copy[blocks] = map->min;
    copy[blocks + 1] = map->max;
    return copy;
}

static char *name_value(const struct metric_map *map, uint32_t index)
{
    const uint32_t column = index % map->columns, row = index / map->columns;
    if (row >= map->rows)
        return format_text("the %s map's %s", map->name,
                           index == map->columns * map->rows ? "minimum" : "maximum");
    return format_text("the %s map's block in column %u and row %u, at sample %u,%u,", map->name,
                       column, row, column * map->block, row * map->block);
}

static void compare_maps(const struct comparison *comparison, const struct vulkan_run *run,
                         const struct expected *expected, uint64_t frame)
{
    for (uint32_t i = 0; i < comparison->encodes * comparison->maps; i++) {
        const uint32_t encode = i / comparison->maps,
                       row = comparison->first_map_row + i % comparison->maps;
        const struct metric_map *map = metric_scorer_map(run->scorer, encode, i % comparison->maps);
        float *theirs = copy_map(map);
        const float *ours = expected->maps[i];
        if (!ours != !theirs) {
            run->result->tallies[row].mismatches++;
            note(comparison, run, frame, encode,
                 format_text("only one side has the %s", run->result->tallies[row].name));
        }
        for (uint32_t v = 0; ours && theirs && v < map->columns * map->rows + 2; v++) {
            if (diff_result_compare(run->result, row, ours[v], theirs[v]) ||
                run->result->first_difference)
                continue;
            char *name = name_value(map, v);
            note(comparison, run, frame, encode,
                 format_text("%s is %.9g, and on the CPU %.9g", name, theirs[v], ours[v]));
            free(name);
        }
        free(theirs);
    }
}

static void compare_sums(const struct comparison *comparison, const struct vulkan_run *run,
                         const struct expected *expected, const struct metric_frame *frame)
{
    struct tally *tally = &run->result->tallies[comparison->sum_row];
    for (size_t i = 0; i < comparison->encodes * comparison->sums; i++, tally->compared++) {
        const uint64_t ours = expected->sums[i], theirs = frame->sums[i];
        if (ours == theirs)
            continue;
        tally->mismatches++;
        tally->largest = MAX(tally->largest, (double)(MAX(ours, theirs) - MIN(ours, theirs)));
        if (run->result->first_difference)
            continue;
        char name[128];
        metric_scorer_name_sum(comparison->baseline, (uint32_t)(i % comparison->sums), name,
                               sizeof name);
        note(comparison, run, frame->index, i / comparison->sums,
             format_text("the sum \"%s\" is %" PRIu64 ", and on the CPU %" PRIu64, name, theirs,
                         ours));
    }
}

static void compare_scores(const struct comparison *comparison, const struct vulkan_run *run,
                           const struct expected *expected, const struct metric_frame *frame)
{
    for (size_t i = 0; i < comparison->encodes * comparison->outputs; i++) {
        const uint32_t row = (uint32_t)(i % comparison->outputs);
        if (!diff_result_compare(run->result, row, expected->scores[i], frame->scores[i]))
            note(comparison, run, frame->index, i / comparison->outputs,
                 format_text("%s is %.17g, and on the CPU %.17g", run->result->tallies[row].name,
                             frame->scores[i], expected->scores[i]));
    }
}

static void *copy_of(const void *data, size_t count, size_t size)
{
    return memcpy(allocate(count, size), data, count * size);
}

static void add_expected(struct comparison *comparison, const struct metric_frame *frame)
{
    const size_t encodes = comparison->encodes;
    struct expected *added = allocate(1, sizeof *added);
    added->readers_left = comparison->run_count;
    added->sums = copy_of(frame->sums, encodes * comparison->sums, sizeof(uint64_t));
    added->scores = copy_of(frame->scores, encodes * comparison->outputs, sizeof(double));
    added->maps = allocate(encodes * comparison->maps, sizeof *added->maps);
    for (uint32_t i = 0; i < encodes * comparison->maps; i++)
        added->maps[i] = copy_map(
            metric_scorer_map(comparison->baseline, i / comparison->maps, i % comparison->maps));
    *(comparison->oldest ? &comparison->newest->next : &comparison->oldest) = added;
    comparison->newest = added;
}

static void drop_oldest(struct comparison *comparison)
{
    struct expected *oldest = comparison->oldest;
    comparison->oldest = oldest->next;
    comparison->dropped++;
    for (size_t i = 0; i < comparison->encodes * comparison->maps; i++)
        free(oldest->maps[i]);
    free(oldest->maps);
    free(oldest->sums);
    free(oldest->scores);
    free(oldest);
}

static bool compare_ready(struct comparison *comparison, metric_error *error)
{
    const struct metric_frame *frame;
    metric_status status;
    while ((status = metric_scorer_receive(comparison->baseline, false, &frame, error)) ==
           METRIC_OK)
        add_expected(comparison, frame);
    for (struct vulkan_run *run = comparison->runs;
         status >= 0 && run < comparison->runs + comparison->run_count; run++) {
        struct expected *expected = comparison->oldest;
        for (uint64_t skip = comparison->dropped; expected && skip < run->received; skip++)
            expected = expected->next;
        for (; expected &&
               (status = metric_scorer_receive(run->scorer, false, &frame, error)) == METRIC_OK;
             expected = expected->next) {
            compare_maps(comparison, run, expected, frame->index);
            compare_sums(comparison, run, expected, frame);
            compare_scores(comparison, run, expected, frame);
            expected->readers_left--;
            run->received++;
        }
    }
    while (comparison->oldest && !comparison->oldest->readers_left)
        drop_oldest(comparison);
    return status >= 0;
}

bool comparison_feed(struct comparison *comparison, metric_picture *const pictures[],
                     metric_error *error)
{
    const bool flush = !pictures;
    for (uint32_t t = 0; t <= comparison->run_count; t++) {
        metric_scorer *scorer =
            t < comparison->run_count ? comparison->runs[t].scorer : comparison->baseline;
        if ((flush ? metric_scorer_flush(scorer, error)
                   : metric_scorer_send(scorer, pictures[0], pictures + 1, error)) != METRIC_OK)
            return false;
    }
    return compare_ready(comparison, error) &&
           (!flush || !comparison->oldest ||
            TROUBLE(error, "a run gave fewer frames than the CPU did"));
}

void comparison_compare_aggregates(const struct comparison *comparison, uint32_t first_row)
{
    for (size_t i = 0; i < comparison->run_count * comparison->encodes; i++) {
        const struct vulkan_run *run = &comparison->runs[i / comparison->encodes];
        const uint32_t e = (uint32_t)(i % comparison->encodes);
        const char *name;
        double expected, got = 0;
        for (uint32_t a = 0;
             (name = metric_scorer_aggregate(comparison->baseline, e, a, &expected)); a++) {
            if (first_row + a == run->result->count)
                diff_result_add_tally(run->result, name);
            metric_scorer_aggregate(run->scorer, e, a, &got);
            if (!diff_result_compare(run->result, first_row + a, expected, got))
                diff_result_note(run->result,
                                 format_text("run %u: %s is %.17g, and on the CPU %.17g",
                                             run->number, name, got, expected));
        }
    }
}

void comparison_free(struct comparison *comparison)
{
    while (comparison->oldest)
        drop_oldest(comparison);
    for (uint32_t t = 0; t < comparison->run_count; t++)
        metric_scorer_destroy(&comparison->runs[t].scorer);
    free(comparison->runs);
    metric_scorer_destroy(&comparison->baseline);
}
