#include "score/parts.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    MAX_LISTED = 20
};

// A long title's parts need not fit in memory together, so a file's body is read again later.
static bool load_header(struct named_part *named, metric_error *error)
{
    struct stat facts;
    if (!part_load(&named->part, named->path, error))
        return false;
    if (strcmp(named->path, "-") != 0 && !stat(named->path, &facts) && S_ISREG(facts.st_mode)) {
        free(named->part.loaded);
        named->part.loaded = NULL;
    }
    return true;
}

// The run that most of the parts belong to decides which of them is foreign.
static bool check_kinship(const struct parts *parts, metric_error *error)
{
    const struct named_part *typical = parts->all, *end = parts->all + parts->count;
    uint32_t lead = 0;
    for (const struct named_part *named = parts->all; named < end; named++) {
        typical = lead ? typical : named;
        lead = part_jobs_agree(named->part.job, typical->part.job, error) ? lead + 1 : lead - 1;
    }
    for (const struct named_part *named = parts->all; named < end; named++) {
        if (!part_jobs_agree(named->part.job, typical->part.job, error))
            return FAIL(error, "%s is foreign, from another run than %s: %s", named->path,
                        typical->path, error->message);
    }
    return true;
}

static void compare_plugins(const struct parts *parts)
{
    const struct named_part *first = parts->all, *named = first, *end = first + parts->count;
    while (named < end && json_equal(first->part.plugins, named->part.plugins))
        named++;
    if (named < end && first->part.plugins && named->part.plugins)
        warning("%s and %s were made with different plugin files; unless those are builds of the "
                "same code, their scores do not belong together",
                first->path, named->path);
}

static int compare_shards(const void *a, const void *b)
{
    const struct named_part *first = a, *second = b;
    return (first->part.index > second->part.index) - (first->part.index < second->part.index);
}

static bool check_complete(const struct parts *parts, metric_error *error)
{
    const uint32_t shards = parts->all[0].part.count;
    for (const struct named_part *named = parts->all + 1; named < parts->all + parts->count;
         named++) {
        if (named->part.index == named[-1].part.index)
            return FAIL(error, "shard %u/%u is repeated: it is given as %s and as %s",
                        named->part.index, shards, named[-1].path, named->path);
    }
    const uint32_t missing = shards - parts->count;
    explain_failure(error, "%u of the %u parts %s missing: shard", missing, shards,
                    missing == 1 ? "is" : "are");
    for (uint32_t index = 0, present = 0; index < shards && index - present < MAX_LISTED; index++) {
        if (present < parts->count && parts->all[present].part.index == index)
            present++;
        else
            explain_failure(error, "%s%s %u/%u", error->message, index > present ? "," : "", index,
                            shards);
    }
    return missing > MAX_LISTED ? FAIL(error, "%s and more", error->message) : !missing;
}

bool parts_gather(struct parts *parts, const struct words *paths, metric_error *error)
{
    if (!resize(&parts->all, paths->count, sizeof *parts->all, error))
        return false;
    while (parts->count < paths->count) {
        struct named_part *named = &parts->all[parts->count];
        named->path = paths->items[parts->count++];
        if (!load_header(named, error))
            return false;
    }
    if (!check_kinship(parts, error))
        return false;
    qsort(parts->all, parts->count, sizeof *parts->all, compare_shards);
    compare_plugins(parts);
    return check_complete(parts, error);
}

static bool check_seam(const struct named_part *earlier, const struct named_part *later,
                       metric_error *error)
{
    const struct part *first = &earlier->part, *second = &later->part;
    for (uint32_t i = 0; i < second->input_count; i++) {
        const bool ended = (uint64_t)first->inputs[i].frames < first->end - first->begin;
        if (first->inputs[i].next_seam != second->inputs[i].first_seam ||
            (ended && second->inputs[i].frames))
            return FAIL(error,
                        "%s and %s disagree on frame %" PRIu64
                        " of %s. Either they read different files, or the "
                        "stream is damaged or spliced and a seek miscounted: then make the parts "
                        "again with --no-seek",
                        earlier->path, later->path, second->begin, second->inputs[i].path);
    }
    return true;
}

bool parts_check_seams(const struct parts *parts, metric_error *error)
{
    const struct named_part *earlier = NULL;
    for (const struct named_part *named = parts->all; named < parts->all + parts->count; named++) {
        if (named->part.begin == named->part.end)
            continue;
        if (earlier && !check_seam(earlier, named, error))
            return false;
        earlier = named;
    }
    return true;
}

void parts_free(struct parts *parts)
{
    for (uint32_t p = 0; p < parts->count; p++)
        part_free(&parts->all[p].part);
    free(parts->all);
}
