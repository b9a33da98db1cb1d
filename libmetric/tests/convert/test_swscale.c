// Our scaler gives libswscale's samples, for seeded random sizes, depths, layouts and filters.
#include "media/swscale.h"
#include "tests/conversions.h"

#include <string.h>

static uint32_t case_count = 600, longest_side = 130;

static metric_picture *get_picture(metric_device *cpu, const struct metric_format *format)
{
    metric_picture_pool *pool;
    metric_picture *picture;
    assert_ok(metric_picture_pool_create(cpu, format, METRIC_PLANES_ALL, &pool, &last_error));
    assert_ok(metric_picture_pool_get(pool, &picture, &last_error));
    metric_picture_pool_destroy(&pool);
    return picture;
}

// At 11, 13 and 15 bits libswscale works at the next depth, and can overshoot.
static void clip_to_depth(const metric_picture *picture)
{
    const struct metric_format *format = metric_picture_format(picture);
    for (uint32_t p = 0; format->depth > 8 && p < 3; p++) {
        uint32_t width, height;
        metric_plane_size(format, p, &width, &height);
        for (uint32_t i = 0; i < width * height; i++) {
            uint16_t *row = row_of(&metric_picture_planes(picture)[p], i / width);
            row[i % width] = (uint16_t)MIN(row[i % width], (1U << format->depth) - 1);
        }
    }
}

static metric_picture *scale_with_swscale(metric_device *cpu,
                                          const struct metric_converter_params *params,
                                          const metric_picture *picture)
{
    static const int flags[] = {[METRIC_FILTER_BICUBIC] = SWS_BICUBIC,
                                [METRIC_FILTER_BILINEAR] = SWS_BILINEAR,
                                [METRIC_FILTER_LANCZOS] = SWS_LANCZOS};
    const struct metric_format *from = &params->from, *to = &params->to;
    // libswscale reads beyond the ends of rows, for which a pool's pictures have room.
    metric_picture *padded = get_picture(cpu, from), *scaled = get_picture(cpu, to);
    assert_ok(metric_picture_copy(picture, padded, &last_error));
    struct SwsContext *context =
        sws_getContext((int)from->width, (int)from->height, swscale_pixel_format(from),
                       (int)to->width, (int)to->height, swscale_pixel_format(to),
                       flags[params->filter] | SWSCALE_EXACT, NULL, NULL, NULL);
    assert_non_null(context);
    struct swscale_planes in = swscale_planes_of(padded), out = swscale_planes_of(scaled);
    assert_int_equal(sws_scale(context, (const uint8_t *const *)in.data, in.strides, 0,
                               (int)from->height, out.data, out.strides),
                     to->height);
    sws_freeContext(context);
    metric_picture_unref(&padded);
    clip_to_depth(scaled);
    return scaled;
}

static void compare(metric_device *cpu, struct metric_converter_params params, uint32_t seed)
{
    static const enum pattern patterns[] = {NOISE, EXTREMES, STRIPES};
    struct clip clip = clip_generate(params.from, 1, patterns[seed % COUNT_OF(patterns)], seed);
    metric_picture *wanted = scale_with_swscale(cpu, &params, clip.encode[0]);
    metric_picture *got = convert_once(cpu, params, clip.encode[0]);
    assert_same_samples(got, wanted, seed);
    metric_picture_unref(&got);
    metric_picture_unref(&wanted);
    clip_free(&clip);
}

static void random_scalings_match(void **state)
{
    (void)state;
    metric_device *cpu = open_cpu(0, 1);
    for (uint32_t seed = 0; seed < case_count; seed++)
        compare(cpu, draw_scaling(&(uint64_t){seed}, longest_side), seed);
    metric_device_close(&cpu);
}

static void extreme_scalings_match(void **state)
{
    (void)state;
    // The last of these sides differ by so little that libswscale copies the samples.
    static const uint32_t sides[][2] = {{1280, 1920}, {3840, 1920}, {1120, 40},
                                        {3, 16384},   {16384, 700}, {16383, 16384}};
    metric_device *cpu = open_cpu(0, 1);
    for (uint32_t i = 0; i < 3 * COUNT_OF(sides); i++) {
        const uint32_t *side = sides[i / 3], depth = 8 + i % 5 * 2;
        const struct metric_converter_params wide = {
            .from = {side[0], 9, depth, 0}, .to = {side[1], 8, depth, 0}, .filter = i % 3};
        const struct metric_converter_params tall = {
            .from = {9, side[0], depth, 0}, .to = {8, side[1], depth, 0}, .filter = i % 3};
        compare(cpu, wide, 2 * i);
        compare(cpu, tall, 2 * i + 1);
    }
    metric_device_close(&cpu);
}

int main(int argc, char **argv)
{
    if (argc > 1 && !strcmp(argv[1], "--slow")) {
        case_count = 4000;
        longest_side = 400;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_scalings_match),
        cmocka_unit_test(extreme_scalings_match),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
