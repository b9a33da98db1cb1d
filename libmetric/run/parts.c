#include "run/parts.h"

#include "os/path.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_LISTED = 20
};

// A long title's parts need not fit in memory together, so a file's body is read again later.
static metric_status load_header(struct named_part *named, const struct options *options,
                                 metric_error *error)
{
    const struct cancel cancel = {options->params.cancelled, options->params.context};
    TRY(metric_part_load(&named->part, named->path, cancel.requested ? &cancel : NULL, error));
    struct file_info info;
    if (strcmp(named->path, "-") != 0 && !metric_path_info(named->path, &info) &&
        info.kind == FILE_REGULAR) {
        free(named->part.loaded);
        named->part.loaded = NULL;
    }
    return METRIC_OK;
}

static bool are_of_one_run(const struct part *part, const struct part *other, metric_error *error)
{
    do {
        if (!metric_part_jobs_agree(part->job, other->job, error))
            return false;
        part = part->next;
        other = other->next;
    } while (part && other);
    metric_explain(error, "it has other encodes");
    return !part && !other;
}

// The run that most of the parts belong to decides which of them is foreign.
static metric_status check_same_run(const struct parts *parts, metric_error *error)
{
    // This is the majority vote of Boyer and Moore.
    const struct named_part *all = parts->all;
    uint32_t typical = 0, lead = 0;
    for (uint32_t p = 0; p < parts->count; p++) {
        typical = lead ? typical : p;
        lead = are_of_one_run(&all[p].part, &all[typical].part, error) ? lead + 1 : lead - 1;
    }
    for (uint32_t p = 0; p < parts->count; p++) {
        if (!are_of_one_run(&all[p].part, &all[typical].part, error))
            return FAIL(error, METRIC_ERR_PART, "%s is foreign, from another run than %s: %s",
                        all[p].path, all[typical].path, error->message);
    }
    return METRIC_OK;
}

static void compare_plugins(const struct parts *parts, const struct log *log)
{
    const struct named_part *first = parts->all, *named = first, *end = first + parts->count;
    while (named < end && json_equal(first->part.plugins, named->part.plugins))
        named++;
    if (named < end && first->part.plugins && named->part.plugins)
        metric_warn(
            log,
            "%s and %s were made with different plugin files; unless those are builds of the "
            "same code, their scores do not belong together",
            first->path, named->path);
}

static int compare_shards(const void *a, const void *b)
{
    const struct named_part *first = a, *second = b;
    return (first->part.index > second->part.index) - (first->part.index < second->part.index);
}

static metric_status check_complete(const struct parts *parts, metric_error *error)
{
    const uint32_t shards = parts->all[0].part.count;
    for (const struct named_part *named = parts->all + 1; named < parts->all + parts->count;
         named++) {
        if (named->part.index == named[-1].part.index)
            return FAIL(error, METRIC_ERR_PART,
                        "shard %u/%u is repeated: it is given as %s and as %s", named->part.index,
                        shards, named[-1].path, named->path);
    }
    const uint32_t missing = shards - parts->count;
    metric_explain(error, "%u of the %u parts %s missing: shard", missing, shards,
                   missing == 1 ? "is" : "are");
    for (uint32_t index = 0, present = 0; index < shards && index - present < MAX_LISTED; index++) {
        if (present < parts->count && parts->all[present].part.index == index)
            present++;
        else
            metric_explain_more(error, "%s %u/%u", index > present ? "," : "", index, shards);
    }
    if (missing > MAX_LISTED)
        metric_explain_more(error, " and more");
    return missing ? METRIC_ERR_PART : METRIC_OK;
}

static metric_status check_seam(const struct named_part *earlier, const struct named_part *later,
                                uint32_t section, metric_error *error)
{
    const struct part *first = part_section(&earlier->part, section),
                      *second = part_section(&later->part, section);
    for (uint32_t i = 0; i < second->input_count; i++) {
        const bool ended = first->inputs[i].track.frames < first->end - first->begin;
        if (first->inputs[i].next_seam != second->inputs[i].first_seam ||
            (ended && second->inputs[i].track.frames))
            return FAIL(error, METRIC_ERR_SEAM,
                        "%s and %s disagree on frame %" PRIu64
                        " of %s. Either they read different files, or the "
                        "stream is damaged or spliced and a seek miscounted: then make the parts "
                        "again with --no-seek",
                        earlier->path, later->path, second->begin,
                        second->inputs[i].track.input.path);
    }
    return METRIC_OK;
}

// What a decoder makes of damage depends on all that it has seen, which a seek leaves out.
static metric_status check_damage(const struct parts *parts, uint32_t section, metric_error *error)
{
    bool damaged[1 + METRIC_MAX_ENCODES] = {0};
    for (const struct named_part *named = parts->all; named < parts->all + parts->count; named++) {
        const struct part *part = part_section(&named->part, section);
        for (uint32_t i = 0; i < part->input_count; i++) {
            const struct part_input *input = &part->inputs[i];
            if (damaged[i] && input->read_from && input->track.input.damaged)
                return FAIL(error, METRIC_ERR_SEAM,
                            "%s is damaged in several shards, and %s was reached by a seek, so its "
                            "scores may differ from a whole run's: make the parts again with "
                            "--no-seek",
                            input->track.input.path, named->path);
            damaged[i] |= input->track.input.damaged;
        }
    }
    return METRIC_OK;
}

static metric_status check_seams(const struct parts *parts, uint32_t section, metric_error *error)
{
    const struct named_part *earlier = NULL;
    for (const struct named_part *named = parts->all; named < parts->all + parts->count; named++) {
        if (part_section(&named->part, section)->begin == part_section(&named->part, section)->end)
            continue;
        if (earlier)
            TRY(check_seam(earlier, named, section, error));
        earlier = named;
    }
    return check_damage(parts, section, error);
}

metric_status metric_parts_gather(struct parts *parts, const struct options *options,
                                  metric_error *error)
{
    TRY(ALLOCATE(parts->all, options->params.part_count, error));
    while (parts->count < options->params.part_count) {
        struct named_part *named = &parts->all[parts->count];
        named->path = options->params.parts[parts->count++];
        TRY(load_header(named, options, error));
    }
    TRY(check_same_run(parts, error));
    qsort(parts->all, parts->count, sizeof *parts->all, compare_shards);
    compare_plugins(parts, &options->log);
    TRY(check_complete(parts, error));
    for (uint32_t s = 0; s < part_section_count(&parts->all[0].part); s++)
        TRY(check_seams(parts, s, error));
    return METRIC_OK;
}

void metric_parts_free(struct parts *parts)
{
    for (uint32_t p = 0; p < parts->count; p++)
        metric_part_free(&parts->all[p].part);
    free(parts->all);
}
