#include "tests/conversions.h"

#include "base/memory.h"

#include <string.h>

// Sides that are tiny, or that stay the same, take paths of their own, so they are drawn often.
static void draw_sides(uint64_t *state, uint32_t longest, uint32_t *side, uint32_t *new_side)
{
    const uint32_t kind = next_random(state) % 8;
    *side = 1 + next_random(state) % (kind == 0 ? 10 : longest);
    *new_side = 1 + next_random(state) % (kind == 1 ? 10 : longest);
    *new_side = kind >= 6 ? *side : MAX(*new_side, *side / 12);
}

struct metric_converter_params draw_scaling(uint64_t *state, uint32_t longest_side)
{
    struct metric_converter_params params = {.filter = next_random(state) % 3};
    draw_sides(state, longest_side, &params.from.width, &params.to.width);
    draw_sides(state, longest_side, &params.from.height, &params.to.height);
    params.from.depth = params.to.depth = next_random(state) % 4 ? 8 + next_random(state) % 9 : 8;
    params.from.layout = next_random(state) % 4;
    params.to.layout =
        params.from.layout == METRIC_LAYOUT_400 ? METRIC_LAYOUT_400 : next_random(state) % 3;
    return params;
}

metric_picture *convert_once(metric_device *device, struct metric_converter_params params,
                             metric_picture *from)
{
    metric_converter *converter;
    metric_picture *converted;
    params.size = sizeof params;
    assert_ok(metric_converter_create(device, &params, &converter, &last_error));
    assert_ok(metric_converter_run(converter, from, &converted, &last_error));
    metric_converter_destroy(&converter);
    return converted;
}

void assert_same_samples(metric_picture *got, metric_picture *wanted, uint32_t seed)
{
    metric_picture *both[2];
    assert_ok(metric_picture_fetch(got, &both[0], &last_error));
    assert_ok(metric_picture_fetch(wanted, &both[1], &last_error));
    const struct metric_format *format = metric_picture_format(wanted);
    assert_memory_equal(metric_picture_format(got), format, sizeof *format);
    for (uint32_t p = 0; p < 3; p++) {
        const struct metric_plane a = metric_picture_planes(both[0])[p];
        const struct metric_plane b = metric_picture_planes(both[1])[p];
        uint32_t width, height;
        metric_plane_size(format, p, &width, &height);
        for (ptrdiff_t y = 0; y < height; y++) {
            if (memcmp((uint8_t *)a.data + y * a.stride, (uint8_t *)b.data + y * b.stride,
                       (size_t)width << (format->depth > 8)) != 0)
                fail_msg("with seed %u, row %td of plane %u differs", seed, y, p);
        }
    }
    metric_picture_unref(&both[0]);
    metric_picture_unref(&both[1]);
}
