#include "diff/heat.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// The CPU's results for one frame, kept until every run has been compared with them.
struct expected {
    struct expected *next;
    uint32_t readers_left;
    uint64_t *sums;
    double *scores;
    float **maps; // by encode and map: the blocks, the least and the greatest; NULL past an end
};

static size_t encode_count(const struct heat *heat)
{
    return heat->inputs->count - 1;
}

metric_scorer **heat_add_trial(struct heat *heat, struct verdict *verdict, uint32_t run)
{
    heat->trials = reallocate(heat->trials, heat->trial_count + 1, sizeof *heat->trials);
    heat->trials[heat->trial_count] = (struct trial){.verdict = verdict, .run = run};
    return &heat->trials[heat->trial_count++].scorer;
}

static void note(const struct heat *heat, const struct trial *trial, uint64_t frame, size_t encode,
                 char *what)
{
    verdict_note(trial->verdict,
                 format_text("run %u, frame %" PRIu64 " of %s: %s", trial->run, frame,
                             heat->inputs->all[1 + encode].source.path, what));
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

static void compare_maps(const struct heat *heat, const struct trial *trial,
                         const struct expected *expected, uint64_t frame)
{
    for (uint32_t i = 0; i < encode_count(heat) * heat->maps; i++) {
        const uint32_t encode = i / heat->maps, row = heat->first_map_row + i % heat->maps;
        const struct metric_map *map = metric_scorer_map(trial->scorer, encode, i % heat->maps);
        float *theirs = copy_map(map);
        const float *ours = expected->maps[i];
        if (!ours != !theirs) {
            trial->verdict->tallies[row].mismatches++;
            note(heat, trial, frame, encode,
                 format_text("only one side has the %s", trial->verdict->tallies[row].name));
        }
        for (uint32_t v = 0; ours && theirs && v < map->columns * map->rows + 2; v++) {
            if (verdict_compare(trial->verdict, row, ours[v], theirs[v]) ||
                trial->verdict->first_difference)
                continue;
            char *name = name_value(map, v);
            note(heat, trial, frame, encode,
                 format_text("%s is %.9g, and on the CPU %.9g", name, theirs[v], ours[v]));
            free(name);
        }
        free(theirs);
    }
}

static void compare_sums(const struct heat *heat, const struct trial *trial,
                         const struct expected *expected, const struct metric_frame *frame)
{
    struct tally *tally = &trial->verdict->tallies[heat->sum_row];
    for (size_t i = 0; i < encode_count(heat) * heat->sums; i++, tally->compared++) {
        const uint64_t ours = expected->sums[i], theirs = frame->sums[i];
        if (ours == theirs)
            continue;
        tally->mismatches++;
        tally->largest = MAX(tally->largest, (double)(MAX(ours, theirs) - MIN(ours, theirs)));
        if (trial->verdict->first_difference)
            continue;
        char name[128];
        metric_scorer_name_sum(heat->baseline, (uint32_t)(i % heat->sums), name, sizeof name);
        note(heat, trial, frame->index, i / heat->sums,
             format_text("the sum \"%s\" is %" PRIu64 ", and on the CPU %" PRIu64, name, theirs,
                         ours));
    }
}

static void compare_scores(const struct heat *heat, const struct trial *trial,
                           const struct expected *expected, const struct metric_frame *frame)
{
    for (size_t i = 0; i < encode_count(heat) * heat->outputs; i++) {
        const uint32_t row = (uint32_t)(i % heat->outputs);
        if (!verdict_compare(trial->verdict, row, expected->scores[i], frame->scores[i]))
            note(heat, trial, frame->index, i / heat->outputs,
                 format_text("%s is %.17g, and on the CPU %.17g", trial->verdict->tallies[row].name,
                             frame->scores[i], expected->scores[i]));
    }
}

static void *copy_of(const void *data, size_t count, size_t size)
{
    return memcpy(allocate(count, size), data, count * size);
}

static void expect(struct heat *heat, const struct metric_frame *frame)
{
    const size_t encodes = encode_count(heat);
    struct expected *added = allocate(1, sizeof *added);
    added->readers_left = heat->trial_count;
    added->sums = copy_of(frame->sums, encodes * heat->sums, sizeof(uint64_t));
    added->scores = copy_of(frame->scores, encodes * heat->outputs, sizeof(double));
    added->maps = allocate(encodes * heat->maps, sizeof *added->maps);
    for (uint32_t i = 0; i < encodes * heat->maps; i++)
        added->maps[i] =
            copy_map(metric_scorer_map(heat->baseline, i / heat->maps, i % heat->maps));
    *(heat->oldest ? &heat->newest->next : &heat->oldest) = added;
    heat->newest = added;
}

static void drop_oldest(struct heat *heat)
{
    struct expected *oldest = heat->oldest;
    heat->oldest = oldest->next;
    heat->dropped++;
    for (size_t i = 0; i < encode_count(heat) * heat->maps; i++)
        free(oldest->maps[i]);
    free(oldest->maps);
    free(oldest->sums);
    free(oldest->scores);
    free(oldest);
}

static bool compare_ready(struct heat *heat, metric_error *error)
{
    const struct metric_frame *frame;
    metric_status status;
    while ((status = metric_scorer_receive(heat->baseline, false, &frame, error)) == METRIC_OK)
        expect(heat, frame);
    for (struct trial *trial = heat->trials;
         status >= 0 && trial < heat->trials + heat->trial_count; trial++) {
        struct expected *expected = heat->oldest;
        for (uint64_t skip = heat->dropped; expected && skip < trial->received; skip++)
            expected = expected->next;
        for (; expected &&
               (status = metric_scorer_receive(trial->scorer, false, &frame, error)) == METRIC_OK;
             expected = expected->next) {
            compare_maps(heat, trial, expected, frame->index);
            compare_sums(heat, trial, expected, frame);
            compare_scores(heat, trial, expected, frame);
            expected->readers_left--;
            trial->received++;
        }
    }
    while (heat->oldest && !heat->oldest->readers_left)
        drop_oldest(heat);
    return status >= 0;
}

bool heat_feed(struct heat *heat, bool flush, metric_error *error)
{
    for (uint32_t t = 0; t <= heat->trial_count; t++) {
        metric_scorer *scorer = t < heat->trial_count ? heat->trials[t].scorer : heat->baseline;
        if ((flush ? metric_scorer_flush(scorer, error)
                   : metric_scorer_send(scorer, heat->inputs->all[0].frame.picture,
                                        heat->inputs->encodes, error)) != METRIC_OK)
            return false;
    }
    return compare_ready(heat, error) &&
           (!flush || !heat->oldest || FAIL(error, "a run gave fewer frames than the CPU did"));
}

void heat_compare_aggregates(const struct heat *heat, uint32_t first_row)
{
    for (size_t i = 0; i < heat->trial_count * encode_count(heat); i++) {
        const struct trial *trial = &heat->trials[i / encode_count(heat)];
        const uint32_t e = (uint32_t)(i % encode_count(heat));
        const char *name;
        double expected, got = 0;
        for (uint32_t a = 0; (name = metric_scorer_aggregate(heat->baseline, e, a, &expected));
             a++) {
            if (first_row + a == trial->verdict->count)
                verdict_add_tally(trial->verdict, name);
            metric_scorer_aggregate(trial->scorer, e, a, &got);
            if (!verdict_compare(trial->verdict, first_row + a, expected, got))
                verdict_note(trial->verdict,
                             format_text("run %u: %s is %.17g, and on the CPU %.17g", trial->run,
                                         name, got, expected));
        }
    }
}

void heat_free(struct heat *heat)
{
    while (heat->oldest)
        drop_oldest(heat);
    for (uint32_t t = 0; t < heat->trial_count; t++)
        metric_scorer_destroy(&heat->trials[t].scorer);
    free(heat->trials);
    metric_scorer_destroy(&heat->baseline);
}
