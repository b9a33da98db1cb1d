#include "run/black_bars.h"

#include "result/names.h"
#include "run/framing.h"
#include "run/inputs.h"

#include <stdlib.h>

// The search ends after so many frames with a picture, or so many in all.
enum {
    LIT_FRAMES = 100,
    MOST_FRAMES = 1500,
    BLACK_MARGIN = 8, // A row or column is black if its mean is within this many 8-bit levels.
    EDGE_SAMPLES = 4  // Coding smears the picture's edge by up to this many samples.
};

// The lit part of one axis, which is empty while `end` is 0.
struct extent {
    uint32_t first, end;
};

static void include(struct extent *extent, uint32_t position)
{
    extent->first = extent->end ? MIN(extent->first, position) : position;
    extent->end = MAX(extent->end, position + 1);
}

// Widens the extents to the lit rows and columns of this picture, and returns whether it has any.
static bool measure(const metric_picture *picture, uint32_t black, uint32_t columns[],
                    struct extent *x_extent, struct extent *y_extent)
{
    const struct metric_format *format = metric_picture_format(picture);
    const uint64_t limit = (uint64_t)(black + BLACK_MARGIN) << (format->depth - 8);
    bool lit = false;
    for (uint32_t y = 0; y < format->height; y++) {
        const void *row = row_of(metric_picture_planes(picture), y);
        uint64_t sum = 0;
        for (uint32_t x = 0; x < format->width; x++) {
            const uint32_t sample =
                format->depth > 8 ? ((const uint16_t *)row)[x] : ((const uint8_t *)row)[x];
            columns[x] = (y ? columns[x] : 0) + sample;
            sum += sample;
        }
        if (sum > limit * format->width)
            include(y_extent, y);
        lit |= sum > limit * format->width;
    }
    for (uint32_t x = 0; x < format->width; x++) {
        if (columns[x] > limit * format->height)
            include(x_extent, x);
    }
    return lit;
}

static metric_status search(struct inputs *inputs, uint32_t columns[],
                            struct metric_rectangle *picture, metric_error *error)
{
    const uint32_t black = inputs->tracks[0].input.colour.range == METRIC_RANGE_FULL ? 0 : 16;
    struct extent x = {0}, y = {0};
    TRY(metric_inputs_start(inputs, NULL, METRIC_PLANE_Y, (struct read_range){.end = MOST_FRAMES},
                            error));
    metric_status status = METRIC_OK;
    for (uint32_t index = 0, lit = 0; status == METRIC_OK && lit < LIT_FRAMES; index++) {
        TRY(metric_options_poll(inputs->options, error));
        status = metric_inputs_advance(inputs, 0, index, error);
        lit +=
            status == METRIC_OK && measure(inputs->all[0]->frame.picture, black, columns, &x, &y);
    }
    *picture =
        (struct metric_rectangle){y.end ? x.end - x.first : 0, y.end - y.first, x.first, y.first};
    return status < 0 ? status : METRIC_OK;
}

metric_status metric_black_bars_find(const struct options *options,
                                     const struct metric_input *reference,
                                     struct metric_rectangle *picture, metric_error *error)
{
    const struct track whole = {
        .input = *reference,
        .preparation = {.format = reference->format, .skip = options->params.skip_reference}};
    uint32_t *columns;
    TRY(ALLOCATE(columns, reference->format.width, error));
    struct inputs *inputs = NULL;
    metric_status status = metric_inputs_reopen(options, &whole, 1, &inputs, error);
    if (status == METRIC_OK)
        status = search(inputs, columns, picture, error);
    metric_inputs_destroy(&inputs);
    free(columns);
    return status;
}

// Moves a span of one axis so that it covers the lit part, and returns whether it can. A span that
// is longer than the lit part, as in a dark scene, stays as near the middle as it may.
static bool cover(uint32_t *start, uint32_t length, uint32_t lit_start, uint32_t lit_length,
                  uint32_t side)
{
    if (lit_length > length + 2 * EDGE_SAMPLES)
        return false;
    if (lit_length >= length)
        *start = lit_start + (lit_length - length) / 2;
    else
        *start = MIN(MAX(*start + length, lit_start + lit_length) - length, lit_start);
    *start = MIN(*start + *start % 2, side - length) / 2 * 2;
    return true;
}

struct metric_rectangle metric_black_bars_crop(const struct pair_plan *plan,
                                               struct metric_rectangle picture)
{
    const struct metric_format *whole = &plan->reference.input.format;
    const struct metric_format own = cropped_format(&plan->encode.input, &plan->encode.preparation);
    struct track cropped = plan->reference;
    // An encode that was not scaled tells the size best, and bars on one axis only are the next
    // guess.
    const bool has_lit_size = abs((int)own.width - (int)picture.width) <= 2 * EDGE_SAMPLES &&
                              abs((int)own.height - (int)picture.height) <= 2 * EDGE_SAMPLES &&
                              own.width <= whole->width && own.height <= whole->height;
    const struct metric_rectangle guesses[] = {
        has_lit_size ? (struct metric_rectangle){own.width, own.height, picture.x, picture.y}
                     : (struct metric_rectangle){0},
        picture,
        metric_framing_fit(&plan->reference, &plan->encode),
    };
    for (size_t g = 0; picture.width && g < COUNT_OF(guesses); g++) {
        struct metric_rectangle *crop = &cropped.preparation.crop;
        *crop = guesses[g];
        if (crop->width && cover(&crop->x, crop->width, picture.x, picture.width, whole->width) &&
            cover(&crop->y, crop->height, picture.y, picture.height, whole->height) &&
            metric_framing_agrees(&cropped, &plan->encode))
            return *crop;
    }
    return (struct metric_rectangle){0};
}
