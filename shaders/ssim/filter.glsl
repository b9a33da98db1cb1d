// What SSIM's filters share: samples as floats, the border, and the weighted sum.
#ifndef SSIM_FILTER_GLSL
#define SSIM_FILTER_GLSL

#include "metric/pass.glsl"
#include "common/lanes.glsl"
#include "ssim/layout.h"

layout(constant_id = METRIC_ID_PASS) const int SAMPLE_BYTES = 1;

// Mirrors with the edge repeated. Far outside, it gives some index that is safe to load.
int reflect_index(int i, int size)
{
    i = max(i, -1 - i);
    return max(min(i, 2 * size - 1 - i), 0);
}

float level_of(uint bits, float unit)
{
    precise float level = SAMPLE_BYTES == 2 ? float(bits) * unit : float(bits);
    return SAMPLE_BYTES == 4 ? uintBitsToFloat(bits) : level;
}

float load_level(plane p, int x, int y, float unit)
{
    if (SAMPLE_BYTES == 4)
        return uintBitsToFloat(metric_word(p, 4 * x, y));
    return level_of(metric_sample(p, x, y, SAMPLE_BYTES == 2), unit);
}

void store_level(plane p, int x, int y, float level)
{
    metric_u32_out(metric_at(p, 4 * x, y)).value = floatBitsToUint(level);
}

// A sum with about twice a float's precision. `high` starts at an offset above any total, so what
// an addition rounds away can be had exactly, and `low` collects it.
struct sum {
    float high, low;
};

sum sum_start(float offset, float weight, float value)
{
    precise float term = weight * value, high = offset + term, low = term - (high - offset);
    return sum(high, low);
}

sum sum_add(sum before, float weight, float value)
{
    sum added = sum_start(before.high, weight, value);
    precise float low = before.low + added.low;
    return sum(added.high, low);
}

float sum_end(sum total, float offset)
{
    precise float value = (total.high - offset) + total.low;
    return value;
}

#endif
