#include "media/rgb.h"

#include "media/matrix.h"
#include "media/profile.h"
#include "result/names.h"

#include <math.h>
#include <stdlib.h>

enum {
    GREEN,
    BLUE,
    RED,
    ALPHA,
    WHITE = 65535,
    FRACTION_BITS = 24,
    SPAN = 256 // A profile is applied to this many pixels at a time.
};

// Turns YUV into RGB whose white is `top`. The chroma that it takes is in sixteenths.
struct yuv_factors {
    int64_t black, middle, luma, red, blue, green_by_cb, green_by_cr, top;
    bool centred_across, centred_down; // Whether chroma lies between two luma samples.
};

static bool is_known(uint32_t matrix)
{
    return matrix == METRIC_MATRIX_BT709 || matrix == METRIC_MATRIX_BT470BG ||
           matrix == METRIC_MATRIX_SMPTE170M || matrix == METRIC_MATRIX_BT2020_NCL;
}

static struct yuv_factors find_factors(const struct source *source, metric_range range,
                                       uint32_t matrix, uint32_t depth, uint32_t top)
{
    const struct luma_weights weights =
        metric_matrix_weights(is_known(matrix) ? matrix : METRIC_MATRIX_SMPTE170M);
    const double red = weights.red, blue = weights.blue, green = 1 - red - blue;
    const bool full = range == METRIC_RANGE_FULL;
    const double one = ldexp(top, FRACTION_BITS), all = (1U << depth) - 1,
                 chroma = one / 16 / (full ? all : 224U << (depth - 8));
    // Image formats centre their chroma, and video puts it on the left.
    const uint32_t siting = source->input.colour.chroma_location;
    return (struct yuv_factors){
        .black = full ? 0 : 16 << (depth - 8),
        .middle = 16 << (depth - 1),
        .luma = llround(one / (full ? all : 219U << (depth - 8))),
        .red = llround(chroma * 2 * (1 - red)),
        .blue = llround(chroma * 2 * (1 - blue)),
        .green_by_cb = llround(chroma * 2 * (1 - blue) * blue / green),
        .green_by_cr = llround(chroma * 2 * (1 - red) * red / green),
        .top = top,
        .centred_across =
            source->holds_images || siting == METRIC_CHROMA_CENTER || siting == METRIC_CHROMA_TOP,
        .centred_down = siting != METRIC_CHROMA_TOP_LEFT && siting != METRIC_CHROMA_TOP,
    };
}

static uint32_t sample_at(const void *row, uint32_t x, bool wide)
{
    return wide ? ((const uint16_t *)row)[x] : ((const uint8_t *)row)[x];
}

// Enlarges one row of a chroma plane linearly, as image decoders do. The result is in sixteenths.
static void enlarge_chroma(const metric_picture *picture, const struct yuv_factors *factors,
                           uint32_t plane, uint32_t y, uint32_t *to)
{
    const struct metric_format *format = metric_picture_format(picture);
    const bool wide = format->depth > 8;
    uint32_t width, height;
    metric_plane_size(format, plane, &width, &height);
    const struct chroma_neighbours down =
        chroma_neighbours_of(y, height, format->layout == METRIC_LAYOUT_420, factors->centred_down);
    const void *near = row_of(&metric_picture_planes(picture)[plane], down.own),
               *far = row_of(&metric_picture_planes(picture)[plane], down.other);
    for (uint32_t x = 0; x < format->width; x++) {
        const struct chroma_neighbours across = chroma_neighbours_of(
            x, width, format->layout != METRIC_LAYOUT_444, factors->centred_across);
        const uint32_t weight = across.quarters;
        to[x] = (4 - down.quarters) * ((4 - weight) * sample_at(near, across.own, wide) +
                                       weight * sample_at(near, across.other, wide)) +
                down.quarters * ((4 - weight) * sample_at(far, across.own, wide) +
                                 weight * sample_at(far, across.other, wide));
    }
}

static uint32_t round_and_clip(int64_t value, int64_t top)
{
    return (uint32_t)MIN((MAX(value, 0) + (1 << (FRACTION_BITS - 1))) >> FRACTION_BITS, top);
}

static void read_yuv_row(const metric_picture *picture, const struct yuv_factors *factors,
                         uint32_t y, uint32_t *const rows[])
{
    const struct metric_format *format = metric_picture_format(picture);
    const bool grey = format->layout == METRIC_LAYOUT_400;
    for (uint32_t plane = 1; !grey && plane < 3; plane++)
        enlarge_chroma(picture, factors, plane, y, rows[plane]);
    const void *samples = row_of(metric_picture_planes(picture), y);
    for (uint32_t x = 0; x < format->width; x++) {
        const int64_t luma =
            (sample_at(samples, x, format->depth > 8) - factors->black) * factors->luma;
        const int64_t cb = grey ? 0 : rows[1][x] - factors->middle,
                      cr = grey ? 0 : rows[2][x] - factors->middle;
        rows[GREEN][x] = round_and_clip(
            luma - cb * factors->green_by_cb - cr * factors->green_by_cr, factors->top);
        rows[BLUE][x] = round_and_clip(luma + cb * factors->blue, factors->top);
        rows[RED][x] = round_and_clip(luma + cr * factors->red, factors->top);
    }
}

static void rescale_row(uint32_t *row, uint32_t width, uint32_t old_top, uint32_t top)
{
    for (uint32_t x = 0; old_top != top && x < width; x++)
        row[x] = (row[x] * top + old_top / 2) / old_top;
}

#if HAVE_LIBAV
// The samples' white is `top`. Those of 8 bits are converted at 8 bits, as an RGB file's are.
static void apply_profile(const struct profile *profile, uint32_t *const rows[], uint32_t width,
                          uint32_t top)
{
    static const int order[] = {RED, GREEN, BLUE};
    const bool wide = top > UINT8_MAX;
    for (int c = 0; wide && c < 3; c++)
        rescale_row(rows[c], width, top, WHITE);
    uint8_t bytes[SPAN][4] = {{0}};
    uint16_t words[SPAN][4] = {{0}};
    for (uint32_t start = 0; start < width; start += SPAN) {
        const uint32_t count = MIN(width - start, SPAN);
        for (uint32_t x = 0; x < count; x++) {
            for (int c = 0; c < 3; c++) {
                words[x][c] = (uint16_t)rows[order[c]][start + x];
                bytes[x][c] = (uint8_t)words[x][c];
            }
        }
        metric_profile_apply(profile, wide ? (void *)words : bytes, count, wide);
        for (uint32_t x = 0; x < count; x++) {
            for (int c = 0; c < 3; c++)
                rows[order[c]][start + x] = wide ? words[x][c] : bytes[x][c];
        }
    }
    for (int c = 0; wide && c < 3; c++)
        rescale_row(rows[c], width, WHITE, top);
}
#endif

static void read_row(const metric_picture *picture, uint32_t plane, uint32_t y, uint32_t top,
                     uint32_t *to)
{
    const struct metric_format *format = metric_picture_format(picture);
    const void *from = row_of(&metric_picture_planes(picture)[plane], y);
    for (uint32_t x = 0; x < format->width; x++)
        to[x] = sample_at(from, x, format->depth > 8);
    rescale_row(to, format->width, (1U << format->depth) - 1, top);
}

// With `alpha`, the samples have 16 bits and are blended onto a grey of `tenths` of white.
static void write_row(const uint32_t *from, const uint32_t *alpha, uint64_t tenths,
                      const struct metric_format *format, void *to)
{
    for (uint32_t x = 0; x < format->width; x++) {
        uint64_t value = from[x];
        if (alpha)
            value = (10 * value * alpha[x] + WHITE * tenths * (WHITE - alpha[x]) +
                     UINT64_C(5) * WHITE) /
                    (UINT64_C(10) * WHITE);
        if (format->depth > 8)
            ((uint16_t *)to)[x] = (uint16_t)value;
        else
            ((uint8_t *)to)[x] = (uint8_t)value;
    }
}

static void render(const struct source *source, metric_range range,
                   const struct metric_preparation *preparation, const struct pending_frame *frame,
                   const metric_picture *to, uint32_t *const rows[])
{
    const struct metric_input *input = &source->input;
    const metric_picture *from = frame->picture, *alpha = frame->alpha;
    const struct metric_format *own = metric_picture_format(from),
                               *format = metric_picture_format(to);
    // A decoder would round 8-bit YUV to 8-bit RGB, whatever it is compared with.
    const uint32_t top = (1U << format->depth) - 1, own_top = own->depth > 8 ? top : UINT8_MAX;
    const struct yuv_factors factors =
        find_factors(source, range, input->colour.matrix, own->depth, own_top);
    for (uint32_t y = 0; y < own->height; y++) {
        if (!input->rgb)
            read_yuv_row(from, &factors, y, rows);
#if HAVE_LIBAV
        if (frame->profile)
            apply_profile(frame->profile, rows, own->width, own_top);
#endif
        if (alpha)
            read_row(alpha, 0, y, WHITE, rows[ALPHA]);
        for (uint32_t p = 0; p < 3; p++) {
            if (input->rgb)
                read_row(from, p, y, top, rows[p]);
            else
                rescale_row(rows[p], own->width, own_top, top);
            for (uint32_t b = 0; b * own->height < format->height; b++)
                write_row(rows[p], alpha ? rows[ALPHA] : NULL, preparation->backgrounds[b], format,
                          row_of(&metric_picture_planes(to)[p], b * own->height + y));
        }
    }
}

metric_status metric_rgb_render(const struct source *source, metric_range range,
                                const struct metric_preparation *preparation,
                                struct pending_frame *frame, metric_error *error)
{
    const struct metric_input *input = &source->input;
    metric_picture **picture = &frame->picture;
    const struct metric_format own = *metric_picture_format(*picture);
    const struct metric_format format = {own.width,
                                         own.height * MAX(preparation->background_count, 1U),
                                         preparation->format.depth, METRIC_LAYOUT_444};
    if (input->rgb && own.depth == format.depth && !preparation->background_count)
        return METRIC_OK;
    if (own.depth > format.depth)
        return FAIL(error, METRIC_ERR_INPUT, "its bit depth rises to %u in mid-stream", own.depth);
    const uint32_t matrix = input->colour.matrix;
    if (!input->rgb && own.layout != METRIC_LAYOUT_400 && matrix && !is_known(matrix))
        return FAIL(error, METRIC_ERR_FORMAT,
                    "its matrix %s cannot be turned into RGB for the colour metrics; convert it "
                    "with a filter",
                    metric_matrix_name(matrix));
    uint32_t *memory;
    TRY(ALLOCATE(memory, (size_t)4 * own.width, error));
    uint32_t *rows[4];
    for (size_t r = 0; r < COUNT_OF(rows); r++)
        rows[r] = memory + r * own.width;
    metric_picture *rendered = NULL;
    const metric_status status =
        metric_pictures_allocate(&format, METRIC_PLANES_ALL, &rendered, error);
    if (status == METRIC_OK)
        render(source, range, preparation, frame, rendered, rows);
    free(memory);
    metric_picture_unref(picture);
    *picture = rendered;
    return status;
}
