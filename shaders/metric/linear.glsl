// From samples to linear light, with the bits of metric_linear.row(); see <metric/linear.h>. `args`
// and `table` come from plan->linear(), and `wide` samples have 16 bits.
//
// Range: enlarged chroma is below 2^31 for any 16-bit samples.
#ifndef METRIC_LINEAR_GLSL
#define METRIC_LINEAR_GLSL

#include "metric/float.glsl"
#include "metric/history.glsl"

// Catmull-Rom's weights in 128ths for luma position 2k + odd, on chroma from k - 2 + odd on.
ivec4 metric_chroma_weights(bool between, int odd)
{
    if (between)
        return odd != 0 ? ivec4(-9, 111, 29, -3) : ivec4(-3, 29, 111, -9);
    return odd != 0 ? ivec4(-8, 72, 72, -8) : ivec4(0, 0, 128, 0);
}

int metric_chroma_dot(ivec4 weights, ivec4 samples)
{
    ivec4 terms = weights * samples;
    return terms.x + terms.y + terms.z + terms.w;
}

// Four samples from column x on, all of which lie in the row. Two wide loads replace four.
ivec4 metric_chroma_run(plane p, int x, int y, bool wide)
{
    if (wide) {
        uint first = metric_word(p, 2 * x & ~3, y), last = metric_word(p, 2 * x + 6 & ~3, y);
        uint middle = metric_word(p, 2 * x + 2 & ~3, y);
        uvec2 words = (x & 1) != 0 ? uvec2(first >> 16 | middle << 16, middle >> 16 | last << 16)
                                   : uvec2(first, last);
        return ivec4(words.x & 0xffffu, words.x >> 16, words.y & 0xffffu, words.y >> 16);
    }
    uint64_t words =
        uint64_t(metric_word(p, x + 3 & ~3, y)) << 32 | uint64_t(metric_word(p, x & ~3, y));
    uint word = uint(words >> 8 * (x & 3));
    return ivec4(word & 0xffu, word >> 8 & 0xffu, word >> 16 & 0xffu, word >> 24);
}

ivec4 metric_chroma_clamped(plane p, int x, int y, int last_x, bool wide)
{
    ivec4 samples;
    [[unroll]] for (int i = 0; i < 4; i++)
        samples[i] = int(metric_sample(p, clamp(x + i, 0, last_x), y, wide));
    return samples;
}

// 2^14 times the Cb and Cr of one pixel.
ivec2 metric_chroma_at(metric_linear_args args, metric_picture from, int x, int y, bool wide)
{
    if ((args.form & METRIC_LINEAR_HALF_X) == 0)
        return ivec2(metric_sample(from.cb, x, y, wide), metric_sample(from.cr, x, y, wide)) << 14;
    int halved = int((args.form & METRIC_LINEAR_HALF_Y) != 0), odd = y & halved;
    ivec4 across = metric_chroma_weights((args.form & METRIC_LINEAR_BETWEEN_X) != 0, x & 1);
    ivec4 down = metric_chroma_weights((args.form & METRIC_LINEAR_BETWEEN_Y) != 0, odd);
    ivec4 rows = clamp((y >> halved) - 2 + odd + ivec4(0, 1, 2, 3), 0, args.height - 1 >> halved);
    int left = (x >> 1) - 2 + (x & 1), last_x = args.width - 1 >> 1;
    ivec4 cb = ivec4(0), cr = ivec4(0);
    if (left >= 0 && left + 3 <= last_x) {
        [[unroll]] for (int i = 0; i < 4; i++) {
            cb += down[i] * metric_chroma_run(from.cb, left, rows[i], wide);
            cr += down[i] * metric_chroma_run(from.cr, left, rows[i], wide);
        }
    } else {
        [[unroll]] for (int i = 0; i < 4; i++) {
            cb += down[i] * metric_chroma_clamped(from.cb, left, rows[i], last_x, wide);
            cr += down[i] * metric_chroma_clamped(from.cr, left, rows[i], last_x, wide);
        }
    }
    return ivec2(metric_chroma_dot(across, cb), metric_chroma_dot(across, cr));
}

// 2^14 times one chroma plane of a 4:2:0 picture, at the 2x2 pixels from (2k, 2l) on.
ivec4 metric_chroma_quad(metric_linear_args args, plane p, int k, int l, bool wide)
{
    int last_x = args.width - 1 >> 1, last_y = args.height - 1 >> 1;
    bool between_x = (args.form & METRIC_LINEAR_BETWEEN_X) != 0;
    bool between_y = (args.form & METRIC_LINEAR_BETWEEN_Y) != 0;
    ivec2 rows[5];
    [[unroll]] for (int i = 0; i < 5; i++) {
        int y = clamp(l - 2 + i, 0, last_y);
        int first = int(metric_sample(p, clamp(k - 2, 0, last_x), y, wide));
        ivec4 rest = k >= 1 && k + 2 <= last_x ? metric_chroma_run(p, k - 1, y, wide)
                                               : metric_chroma_clamped(p, k - 1, y, last_x, wide);
        rows[i] = ivec2(
            metric_chroma_dot(metric_chroma_weights(between_x, 0), ivec4(first, rest.xyz)),
            metric_chroma_dot(metric_chroma_weights(between_x, 1), rest));
    }
    ivec4 even = metric_chroma_weights(between_y, 0), odd = metric_chroma_weights(between_y, 1);
    return ivec4(even.x * rows[0] + even.y * rows[1] + even.z * rows[2] + even.w * rows[3],
                 odd.x * rows[1] + odd.y * rows[2] + odd.z * rows[3] + odd.w * rows[4]);
}

float metric_linear_curve(metric_linear_args args, plane table, float coded)
{
    float c = clamp(coded, args.lowest, args.highest);
    precise float t = abs(c) * float(METRIC_LINEAR_STEPS);
    // Adding 2^23 to a whole number leaves it in the low bits, which is faster than a conversion.
    precise float whole = floor(t), shifted = whole + 8388608.0;
    uint offset = 8u * (floatBitsToUint(shifted) & 0xfffu);
    vec2 pair = uintBitsToFloat(metric_u32x2(table.base + uint64_t(offset)).value);
    precise float light = pair.x + (t - whole) * pair.y;
    return c < 0.0 ? -light : light;
}

precise float metric_fifth_root_step(float s, float w)
{
    return w + (w * 0.2) * (1.0 - s * ((w * w) * (w * w) * w));
}

// Multiplies scene light by 10 times the fifth root of its luminance; w is that root's reciprocal.
vec3 metric_linear_show_hlg(vec3 scene)
{
    precise float s =
        max((0.2627 * scene.r + 0.678 * scene.g) + 0.0593 * scene.b, 9.094947017729282e-13);
    float w = uintBitsToFloat(0x4c2bac70u - floatBitsToUint(s) / 5u);
    w = metric_fifth_root_step(s, metric_fifth_root_step(s, metric_fifth_root_step(s, w)));
    precise vec3 shown = scene * ((10.0 * s) * ((w * w) * (w * w)));
    return shown;
}

// `others` are 2^14 times the samples of the second and third planes.
vec3 metric_linear_from(metric_linear_args args, plane table, uint first, ivec2 others)
{
    precise float y = (float(first) - args.black) * args.scale;
    precise vec3 coded = vec3(y);
    if ((args.form & METRIC_LINEAR_GBR) != 0) {
        coded.br = (vec2(others >> 14) - args.black) * args.scale;
    } else if ((args.form & METRIC_LINEAR_GREY) == 0) {
        vec2 uv = vec2(others - args.neutral);
        coded = vec3(y + args.red_v * uv.y, (y - args.green_u * uv.x) - args.green_v * uv.y,
                     y + args.blue_u * uv.x);
    }
    vec3 light = vec3(metric_linear_curve(args, table, coded.r),
                      metric_linear_curve(args, table, coded.g),
                      metric_linear_curve(args, table, coded.b));
    return (args.form & METRIC_LINEAR_HLG_DISPLAY) != 0 ? metric_linear_show_hlg(light) : light;
}

// The linear R, G and B of a pixel inside the picture.
vec3 metric_linear_pixel(metric_linear_args args, plane table, metric_picture from, int x, int y,
                         bool wide)
{
    bool grey = (args.form & METRIC_LINEAR_GREY) != 0;
    return metric_linear_from(args, table, metric_sample(from.y, x, y, wide),
                              grey ? ivec2(0) : metric_chroma_at(args, from, x, y, wide));
}

// The same for the 2x2 pixels from an even x and y on, row by row, which share their loads. A pixel
// past an odd width or height has some finite value.
void metric_linear_quad(metric_linear_args args, plane table, metric_picture from, int x, int y,
                        bool wide, out vec3 rgb[4])
{
    ivec4 xs = min(x + ivec4(0, 1, 0, 1), args.width - 1);
    ivec4 ys = min(y + ivec4(0, 0, 1, 1), args.height - 1);
    ivec4 cb = ivec4(0), cr = ivec4(0);
    if ((args.form & METRIC_LINEAR_HALF_Y) != 0) {
        cb = metric_chroma_quad(args, from.cb, x >> 1, y >> 1, wide);
        cr = metric_chroma_quad(args, from.cr, x >> 1, y >> 1, wide);
    } else if ((args.form & METRIC_LINEAR_GREY) == 0) {
        // Shifting the vectors avoids an index that is not constant.
        [[dont_unroll]] for (int i = 0; i < 4; i++) {
            ivec2 chroma = metric_chroma_at(args, from, (i & 1) != 0 ? xs.w : xs.x,
                                            i >= 2 ? ys.w : ys.x, wide);
            cb = ivec4(cb.yzw, chroma.x);
            cr = ivec4(cr.yzw, chroma.y);
        }
    }
    [[unroll]] for (int i = 0; i < 4 + 0 * THREADS; i++)
        rgb[i] = metric_linear_from(args, table, metric_sample(from.y, xs[i], ys[i], wide),
                                    ivec2(cb[i], cr[i]));
}

#endif
