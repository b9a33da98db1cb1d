// An encoder follows a change of light late or only in part, so a frame of a fade can resemble
// another frame of the reference more than its own. An offset therefore needs things that move, or
// a flicker whose pattern fits in one place only.
#include "run/offset_search.h"

#include "run/sync_check.h"

#include <math.h>

enum {
    FOLLOWED_FRAMES = 2,
    LEAST_FLICKER_FRAMES = 20
};

// Gains are differences of metric_sync_mismatch(). The search ends once the frames together gain
// CERTAIN over the neighbouring offsets.
#define MOST_GAIN 0.5
#define CERTAIN 10.0
// A flicker must correlate this well at its offset, and better than at any other by the lead.
#define FLICKER_CORRELATION 0.7
#define FLICKER_LEAD 0.3
// The light changes if the contrast varies by more than this share.
#define STEADY_LIGHT 0.01

double metric_offset_gain(const struct thumbnail *frame, const struct thumbnail *rival,
                          const struct thumbnail *best)
{
    const double gain = metric_sync_mismatch(frame, best) - metric_sync_mismatch(frame, rival);
    return MAX(MIN(gain, MOST_GAIN), -MOST_GAIN);
}

// How much better offset `rival` explains the encode's frames than `best` does, for each frame
// that both can be tried on. Comparing the same frames keeps an easy scene from deciding.
static double advantage(const struct opening *reference, const struct opening *encode, int rival,
                        int best, int *frames)
{
    const int first = MAX(-MIN(rival, best), 0);
    const int end = MIN(encode->count, reference->count - MAX(rival, best));
    double sum = 0;
    for (int i = first; i < end; i++)
        sum += metric_offset_gain(&encode->frames[i], &reference->frames[i + rival],
                                  &reference->frames[i + best]);
    *frames = end - first;
    return *frames > 1 ? sum / *frames : -INFINITY;
}

// The root mean square of the cells, which grows in step with the light.
static double contrast_of(const struct thumbnail *thumbnail)
{
    return sqrt(metric_thumbnail_distance(thumbnail, &(struct thumbnail){0}));
}

// Whether two frames differ by more than their light. A change of light alone puts them exactly as
// far apart as their contrasts are. The rounding of samples adds a little, which is discounted.
static bool moves(const struct thumbnail *before, const struct thumbnail *after)
{
    const double distance = metric_thumbnail_distance(before, after),
                 light = contrast_of(before) - contrast_of(after);
    return distance > 2 * light * light + SYNC_NOISE_FLOOR;
}

// The encode's frames that the reference also has at an offset.
struct overlap {
    int first, end;
};

// An overlap of less than a quarter of the shorter file counts as none.
static struct overlap overlap_at(const struct opening *reference, const struct opening *encode,
                                 int offset)
{
    const struct overlap both = {MAX(-offset, 0), MIN(encode->count, reference->count - offset)};
    return (both.end - both.first) * 4 < MIN(encode->count, reference->count) ? (struct overlap){0}
                                                                              : both;
}

// A picture that sticks resembles some stretch of the reference best, but follows none.
static bool follows(const struct opening *reference, const struct opening *encode, int offset)
{
    const struct overlap both = overlap_at(reference, encode, offset);
    int frames = 0;
    for (int i = both.first + 1; i < both.end && frames < FOLLOWED_FRAMES; i++) {
        const struct thumbnail *own = &encode->frames[i], *other = &reference->frames[i + offset];
        frames +=
            metric_thumbnails_move_alike(own - 1, own, other - 1, other) && moves(other - 1, other);
    }
    return frames == FOLLOWED_FRAMES;
}

// Sets each frame's change of contrast from the one before. Returns whether the light changes.
static bool trace_light(const struct opening *opening, float steps[MOST_FRAMES])
{
    double last = 0, least = INFINITY, most = 0;
    for (int i = 0; i < opening->count; i++) {
        const double contrast = contrast_of(&opening->frames[i]);
        steps[i] = (float)(contrast - last);
        last = contrast;
        least = MIN(least, contrast);
        most = MAX(most, contrast);
    }
    return most - least > STEADY_LIGHT * most + sqrt(SYNC_NOISE_FLOOR);
}

static double correlate(const float *own, const float *other, struct overlap both, int offset)
{
    double product = 0, own_power = 0, other_power = 0;
    for (int i = both.first + 1; i < both.end; i++) {
        product += (double)own[i] * other[i + offset];
        own_power += (double)own[i] * own[i];
        other_power += (double)other[i + offset] * other[i + offset];
    }
    return both.end - both.first >= LEAST_FLICKER_FRAMES && product > 0
               ? product / sqrt(own_power * other_power)
               : 0;
}

static struct found_offset find_by_light(const struct opening *reference,
                                         const struct opening *encode)
{
    float own[MOST_FRAMES] = {0}, other[MOST_FRAMES] = {0};
    if (!trace_light(reference, other))
        return (struct found_offset){0};
    trace_light(encode, own);
    int found = 0;
    double best = 0, second = 0;
    for (int offset = -MAX_ALIGN_OFFSET; offset <= MAX_ALIGN_OFFSET; offset++) {
        const double fit = correlate(own, other, overlap_at(reference, encode, offset), offset);
        second = MAX(second, MIN(fit, best));
        found = fit > best ? offset : found;
        best = MAX(best, fit);
    }
    if (best > FLICKER_CORRELATION && best - second > FLICKER_LEAD)
        return (struct found_offset){.offset = found};
    return (struct found_offset){.hidden = true};
}

struct found_offset metric_offset_find(const struct opening *reference,
                                       const struct opening *encode)
{
    int best = 0, frames;
    for (int step = 1; step <= 2 * MAX_ALIGN_OFFSET; step++) {
        const int rival = step % 2 ? (step + 1) / 2 : -step / 2;
        if (advantage(reference, encode, rival, best, &frames) > GAIN_MARGIN &&
            follows(reference, encode, rival))
            best = rival;
    }
    if (!follows(reference, encode, best))
        return find_by_light(reference, encode);
    struct found_offset found = {.offset = best, .certain = true};
    for (int side = -1; side <= 1; side += 2) {
        const double loss = -advantage(reference, encode, best + side, best, &frames);
        found.certain &= loss * frames > CERTAIN;
    }
    return found;
}
