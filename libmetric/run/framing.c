#include "run/framing.h"

#include "result/names.h"

#include <math.h>

enum {
    ROUNDING_SAMPLES = 2, // Scaling rounds a side to an even number.
    BLOCK_SAMPLES = 16    // Encoders pad or crop a side by no more than this.
};

static struct metric_format size_of(const struct track *track)
{
    return cropped_format(&track->input, &track->preparation);
}

static double pixel_aspect(const struct track *track)
{
    return track->input.pixel_aspect > 0 ? track->input.pixel_aspect : 1;
}

static double display_aspect(const struct track *track)
{
    return size_of(track).width * pixel_aspect(track) / size_of(track).height;
}

static bool is_near(uint32_t a, uint32_t b)
{
    const uint32_t difference = MAX(a, b) - MIN(a, b);
    return difference <= BLOCK_SAMPLES && difference * 10 <= MAX(a, b);
}

static bool is_near_size(const struct track *a, const struct track *b)
{
    return is_near(size_of(a).width, size_of(b).width) &&
           is_near(size_of(a).height, size_of(b).height);
}

bool metric_framing_agrees(const struct track *reference, const struct track *encode)
{
    const struct metric_format ours = size_of(reference), theirs = size_of(encode);
    if (same_size(&ours, &theirs))
        return true;
    const double stretch = fabs(display_aspect(encode) / display_aspect(reference) - 1);
    // Pixels of another shape that make up for the size exactly show that it was scaled.
    if (is_near_size(reference, encode))
        return pixel_aspect(reference) != pixel_aspect(encode) && stretch < 1e-3;
    const uint32_t shortest = MIN(MIN(ours.width, ours.height), MIN(theirs.width, theirs.height));
    return stretch * shortest <= ROUNDING_SAMPLES;
}

static uint32_t nearest_even(double side)
{
    return (uint32_t)fmin(fmax(2 * round(side / 2), 2), METRIC_MAX_SIDE);
}

static struct metric_rectangle centre(const struct track *outer, uint32_t width, uint32_t height)
{
    const struct metric_format size = size_of(outer);
    width = MIN(width, size.width);
    height = MIN(height, size.height);
    return (struct metric_rectangle){width, height,
                                     outer->preparation.crop.x + (size.width - width) / 4 * 2,
                                     outer->preparation.crop.y + (size.height - height) / 4 * 2};
}

struct metric_rectangle metric_framing_fit(const struct track *outer, const struct track *inner)
{
    const struct metric_format size = size_of(outer);
    const double stretch = display_aspect(inner) / display_aspect(outer);
    return stretch > 1 ? centre(outer, size.width, nearest_even(size.height / stretch))
                       : centre(outer, nearest_even(size.width * stretch), size.height);
}

struct metric_rectangle metric_framing_guess_crop(const struct track *reference,
                                                  const struct track *encode, bool *of_encode)
{
    const struct metric_format ours = size_of(reference), theirs = size_of(encode);
    const bool near = is_near_size(reference, encode);
    *of_encode = theirs.width >= ours.width && theirs.height >= ours.height &&
                 (near || theirs.width == ours.width || theirs.height == ours.height);
    // Encoders pad at the right and the bottom.
    if (near && *of_encode)
        return (struct metric_rectangle){ours.width, ours.height, encode->preparation.crop.x,
                                         encode->preparation.crop.y};
    if (near)
        return centre(reference, theirs.width, theirs.height);
    return *of_encode ? metric_framing_fit(encode, reference)
                      : metric_framing_fit(reference, encode);
}

void metric_framing_fill_display(const struct track *track, uint32_t lines,
                                 struct metric_format *format)
{
    const double aspect = display_aspect(track), stretch = fmax(aspect, 1 / aspect);
    const double longer = fmin(lines * 16.0 / 9, lines * stretch);
    format->width = nearest_even(aspect >= 1 ? longer : longer / stretch);
    format->height = nearest_even(aspect >= 1 ? longer / stretch : longer);
}
