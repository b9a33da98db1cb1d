#include "score/shard.h"

#include "report/output.h"
#include "score/part_header.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool shard_parse(void *target, const char *flag, const char *text, metric_error *error)
{
    // Decimal even with leading zeros, which scripts add to keep names in order.
    static const char digits[] = "0123456789";
    const size_t first = strspn(text, digits);
    const size_t second = text[first] == '/' ? strspn(text + first + 1, digits) : 0;
    const bool formed = first && second && !text[first + 1 + second];
    const unsigned long long index = strtoull(text, NULL, 10),
                             count = formed ? strtoull(text + first + 1, NULL, 10) : 0;
    if (index >= count || count > PART_MAX_SHARDS)
        return FAIL(error, "--%s needs I/N, with I from 0 to N - 1 and N at most %d, not \"%s\"",
                    flag, PART_MAX_SHARDS, text);
    struct shard *shard = target;
    shard->index = (uint32_t)index;
    shard->count = (uint32_t)count;
    return true;
}

bool shard_count_frames(struct run *run, uint64_t *frames, metric_error *error)
{
    struct inputs *inputs = &run->inputs;
    for (uint32_t i = 0; i < inputs->count; i++) {
        if (!inputs->all[i].source.stream.seekable)
            return FAIL(error,
                        "%s is not a file, and a shard has to know its length and seek in it",
                        inputs->all[i].source.path);
    }
    if (writes_heat_maps(run->settings))
        return FAIL(error,
                    "heatmaps_path writes one file for the whole clip, so it cannot be sharded");
    if (!inputs_measure(inputs, error))
        return false;
    *frames = MIN(inputs_expected_frames(inputs), PART_MAX_FRAMES);
    return true;
}

bool shard_plan(const struct shard *shard, struct run *run, metric_error *error)
{
    if (!shard_count_frames(run, &run->expected, error))
        return false;
    part_range(shard->index, shard->count, run->expected, &run->begin, &run->end);
    // Each seam vouches for the next shard's count, so the first must be sure of its own.
    run->inputs.seeks = !shard->no_seek && run->begin;
    run->traces = allocate(run->inputs.count, sizeof *run->traces);
    for (uint32_t i = 0; i < run->inputs.count; i++) {
        if (!trace_start(&run->traces[i], &run->inputs.all[i], error))
            return false;
    }
    return true;
}

static bool has_sought(const struct part *part)
{
    bool sought = false;
    for (uint32_t i = 0; i < part->input_count; i++)
        sought |= part->inputs[i].read_from != 0;
    return sought;
}

bool shard_is_finished(const struct shard *shard, const struct run *run, const char *path)
{
    struct stat facts;
    if (output_is_stdout(path) || stat(path, &facts) || !S_ISREG(facts.st_mode))
        return false;
    struct part part;
    json_t *job = part_header_job(run, shard->count), *plugins = part_header_plugins(run);
    metric_error ignored;
    const bool finished =
        part_load(&part, path, &ignored) && job && part.index == shard->index &&
        !strcmp(part.made_by, metric_version()) && part_jobs_agree(part.job, job, &ignored) &&
        json_equal(part.plugins, plugins) && !(shard->no_seek && has_sought(&part));
    json_decref(job);
    json_decref(plugins);
    part_free(&part);
    return finished;
}

// A merge has limits, and is too late a place to learn of them.
static bool is_readable(const char *header, metric_error *error)
{
    struct part part = {0};
    const bool parsed = part_header_parse(&part, header, strlen(header), error);
    part_free(&part);
    return parsed || FAIL_IN(error, "this job does not fit in a part");
}

bool shard_write(const struct shard *shard, const struct run *run, const char *path,
                 metric_error *error)
{
    const struct table *table = &run->table;
    struct part_contents contents = {
        .header = part_header_text(run, shard->index, shard->count),
        .blocks = {{run->totals.values,
                    sizeof(struct metric_total) * run->totals.count * table->encodes},
                   {table->seconds, sizeof(double) * table->rows},
                   {table->scores, sizeof(double) * table->rows * table->encodes * table->outputs}},
    };
    for (uint32_t i = 0; i < run->inputs.count; i++)
        contents.blocks[PART_THUMBNAILS + i] = (struct part_block){
            run->traces[i].thumbnails, sizeof(struct thumbnail) * run->traces[i].frames};
    const bool written = (contents.header || FAIL(error, "out of memory")) &&
                         is_readable(contents.header, error) &&
                         output_write(path, part_write, &contents, error);
    free(contents.header);
    return written;
}
