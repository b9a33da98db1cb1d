#include "result/curves.h"

#include "result/bd_rate.h"
#include "result/encodes.h"
#include "result/names.h"

#include <math.h>
#include <stdlib.h>

// Frame rates that differ by less than this share are one rate, as a container has rounded it.
#define RATE_TOLERANCE 5e-4

// One group's points for one key.
struct group_points {
    const char *name;
    struct rate_point *used, *hull;
    uint32_t used_count, hull_count;
    metric_error flaw; // This says why the points cannot give a BD-rate. It is empty if they can.
};

struct comparison {
    struct result *result;
    const struct log *log;
    struct group_points anchor, tested;
    struct metric_curve *curves;
    uint32_t curve_count;
};

// Whether an encode ends before the reference, or starts later in it than another encode does.
static bool covers_part(const struct metric_result *result, const struct metric_encode *encode)
{
    const struct metric_pair *pair = result->pairs[encode->first_pair];
    bool partial = pair->mismatched && pair->encode->length < pair->reference->length;
    for (uint32_t p = 0; !pair->folder && p < result->pair_count; p++)
        partial |=
            result->pairs[p]->reference->preparation->skip < pair->reference->preparation->skip;
    return partial;
}

// How many of the reference's frames make a second, if the encode's frame rate is believed.
static double implied_frame_rate(const struct metric_result *result,
                                 const struct metric_encode *encode)
{
    const struct metric_pair *pair = result->pairs[encode->first_pair];
    return assumed_frame_rate(pair->encode->input) *
           MAX(pair->reference->preparation->frame_step, 1) /
           MAX(pair->encode->preparation->frame_step, 1);
}

static const struct metric_encode *first_with_bit_rate(const struct metric_result *result)
{
    for (uint32_t e = 0; e < result->encode_count; e++) {
        if (result->encodes[e]->kilobits_per_second > 0)
            return result->encodes[e];
    }
    return NULL;
}

// Encoders label the same frames with different rates if their source or their stream states none.
// This is the factor that brings an encode's bit rate to the first encode's time.
static double time_scale(const struct metric_result *result, const struct metric_encode *encode)
{
    const struct metric_encode *first = first_with_bit_rate(result);
    if (!first || !(encode->kilobits_per_second > 0))
        return 1;
    const double scale = implied_frame_rate(result, first) / implied_frame_rate(result, encode);
    return fabs(scale - 1) > RATE_TOLERANCE ? scale : 1;
}

static void announce_time_scales(const struct metric_result *result, const struct log *log)
{
    for (uint32_t e = 0; e < result->encode_count; e++) {
        const struct metric_encode *encode = result->encodes[e];
        const double scale = time_scale(result, encode);
        if (scale != 1)
            metric_warn(log,
                        "%s plays the same frames at another rate than %s, so hulls and BD-rates "
                        "take its %.5g kbit/s as %.5g",
                        encode->name, first_with_bit_rate(result)->name,
                        encode->kilobits_per_second, encode->kilobits_per_second * scale);
    }
}

// Returns whether all of the group's encodes have one size.
static bool gather_points(const struct result *whole, const char *key, struct group_points *group)
{
    const struct metric_result *result = &whole->view;
    const struct metric_encode *first = NULL;
    bool one_size = true;
    for (uint32_t e = 0; e < result->encode_count; e++) {
        const struct metric_encode *encode = result->encodes[e];
        if (!same_text(encode->group, group->name))
            continue;
        first = first ? first : encode;
        one_size &= encode->width == first->width && encode->height == first->height;
        const struct metric_figures *figures = metric_encode_figures(encode, key);
        const double rate = encode_rate(result, encode) * time_scale(result, encode);
        if (metric_encode_lacks_images(whole, encode))
            metric_explain(&group->flaw, "%s has images that could not be scored", encode->name);
        else if (covers_part(result, encode))
            metric_explain(&group->flaw, "%s covers only part of the reference", encode->name);
        if (!(rate > 0))
            metric_explain(&group->flaw, "%s has no bit rate", encode->name);
        else if (!figures || !isfinite(figures->mean))
            metric_explain(&group->flaw, "%s has no finite mean", encode->name);
        else
            group->used[group->used_count++] = (struct rate_point){
                rate, figures->lower_is_better ? -figures->mean : figures->mean, e};
    }
    return one_size;
}

static void trace_group(const struct result *result, const char *key, const char *name,
                        struct group_points *group)
{
    *group = (struct group_points){.name = name, .used = group->used, .hull = group->hull};
    const bool one_size = gather_points(result, key, group);
    metric_rate_points_sort(group->used, group->used_count);
    memcpy(group->hull, group->used, group->used_count * sizeof *group->hull);
    group->hull_count = metric_rate_points_keep_hull(group->hull, group->used_count);
    if (!one_size) {
        group->used_count = group->hull_count;
        memcpy(group->used, group->hull, group->hull_count * sizeof *group->used);
    }
    if (!name || group->flaw.message[0])
        return;
    const uint32_t fall = metric_rate_points_find_fall(group->used, group->used_count);
    if (group->used_count < BD_RATE_MIN_POINTS)
        metric_explain(&group->flaw, "it needs at least four points, and %s%s has %u",
                       one_size ? "" : "the hull of ", name, group->used_count);
    else if (fall)
        metric_explain(&group->flaw,
                       "the curve of %s is not monotonic: %s has at least the bits of %s, but is "
                       "no better",
                       name, result->encodes[group->used[fall].encode]->name,
                       result->encodes[group->used[fall - 1].encode]->name);
}

static const uint32_t *store_indices(struct storage *storage, const struct rate_point points[],
                                     uint32_t count)
{
    uint32_t *indices = metric_storage_adopt(storage, calloc(count + 1, sizeof *indices));
    for (uint32_t p = 0; indices && p < count; p++)
        indices[p] = points[p].encode;
    return indices;
}

static void compare_with_anchor(struct comparison *comparison, const struct metric_figures *figures,
                                struct metric_curve *curve)
{
    const struct group_points *anchor = &comparison->anchor, *tested = &comparison->tested;
    const char *flaw = anchor->flaw.message[0] ? anchor->flaw.message : tested->flaw.message;
    curve->anchor = anchor->name;
    if (!flaw[0])
        curve->bd_rate =
            metric_bd_rate(anchor->used, anchor->used_count, tested->used, tested->used_count);
    if (!isnan(curve->bd_rate))
        return;
    flaw = flaw[0] ? flaw : "the scores of the two groups do not overlap";
    curve->refusal = metric_storage_text(&comparison->result->storage, flaw);
    if (figures->is_headline)
        metric_warn(comparison->log, "%s gets no BD-rate against %s for %s: %s", tested->name,
                    anchor->name, figures->key, flaw);
}

static bool starts_group(const struct metric_result *result, uint32_t encode)
{
    uint32_t first = 0;
    while (!same_text(result->encodes[first]->group, result->encodes[encode]->group))
        first++;
    return first == encode;
}

static metric_status add_key(struct comparison *comparison, const struct metric_figures *figures,
                             metric_error *error)
{
    struct result *result = comparison->result;
    const bool is_main = !comparison->curve_count;
    for (uint32_t e = 0; e < result->view.encode_count; e++) {
        if (!starts_group(&result->view, e))
            continue;
        struct group_points *group = e ? &comparison->tested : &comparison->anchor;
        trace_group(result, figures->key, result->encodes[e]->group, group);
        struct metric_curve *curve = APPEND(comparison->curves, comparison->curve_count);
        if (!curve)
            return FAIL_MEMORY(error);
        *curve = (struct metric_curve){
            .size = sizeof *curve,
            .key = figures->key,
            .group = group->name,
            .points = store_indices(&result->storage, group->used, group->used_count),
            .hull = store_indices(&result->storage, group->hull, group->hull_count),
            .point_count = group->used_count,
            .hull_count = group->hull_count,
            .bd_rate = NAN,
        };
        for (uint32_t p = 0; is_main && p < group->hull_count; p++)
            result->encodes[group->hull[p].encode]->on_hull = true;
        if (e)
            compare_with_anchor(comparison, figures, curve);
    }
    return METRIC_OK;
}

static metric_status add_keys(struct comparison *comparison, metric_error *error)
{
    struct result *result = comparison->result;
    const struct metric_figures *figures;
    for (struct key_cursor at = {0}; (figures = metric_result_next_key(&result->view, &at));) {
        if (figures->is_compared)
            TRY(add_key(comparison, figures, error));
    }
    result->view.curves = metric_storage_list(&result->storage, comparison->curves,
                                              comparison->curve_count, sizeof *comparison->curves);
    result->view.curve_count = comparison->curve_count;
    return metric_storage_check(&result->storage, error);
}

metric_status metric_result_add_curves(struct result *result, const struct log *log,
                                       metric_error *error)
{
    const size_t count = result->view.encode_count;
    struct rate_point *points;
    TRY(ALLOCATE(points, 4 * count, error));
    struct comparison comparison = {
        .result = result,
        .log = log,
        .anchor = {.used = points, .hull = points + count},
        .tested = {.used = points + 2 * count, .hull = points + 3 * count},
    };
    announce_time_scales(&result->view, log);
    const metric_status status = add_keys(&comparison, error);
    free(comparison.curves);
    free(points);
    return status;
}
