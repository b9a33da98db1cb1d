// What ColorVideoVDP's passes share: the levels of its pyramids, and its table of sensitivities.
#ifndef CVVDP_LEVEL_GLSL
#define CVVDP_LEVEL_GLSL

#include "metric/pass.glsl"
#include "common/lanes.glsl"
#include "cvvdp/layout.h"
#include "cvvdp/formula.h"

METRIC_POINTER(channels_out, writeonly, vec4, 16);

vec4 load_channels(plane level, int x, int y)
{
    return uintBitsToFloat(metric_u32x4(metric_at(level, 16 * x, y)).value);
}

void store_channels(plane level, int x, int y, vec4 channels)
{
    channels_out(metric_at(level, 16 * x, y)).value = channels;
}

float load_damage(plane level, int x, int y)
{
    return uintBitsToFloat(metric_word(level, 4 * x, y));
}

void store_damage(plane level, int x, int y, float damage)
{
    metric_u32_out(metric_at(level, 4 * x, y)).value = floatBitsToUint(damage);
}

// Expanding gives an even sample from three coarser ones, and an odd sample from two.
precise vec4 expand_even(vec4 before, vec4 own, vec4 after)
{
    return 0.8 * own + 0.1 * (before + after);
}

precise vec4 expand_odd(vec4 own, vec4 after)
{
    return 0.5 * (own + after);
}

precise vec4 contrasts_of(vec4 difference, float inverse_background)
{
    return min(difference * inverse_background, 1000.0);
}

vec4 sensitivities_at(plane table, float background)
{
    float position = table_position(background);
    vec4 first = load_channels(table, 2 * table_step(position), 0);
    vec4 second = load_channels(table, 2 * table_step(position) + 1, 0);
    return vec4(sensitivity_at(position, first.x, first.y), sensitivity_at(position, first.z, first.w),
                sensitivity_at(position, second.x, second.y),
                sensitivity_at(position, second.z, second.w));
}

float pixel_damage(vec4 visible, cvvdp_level_args level)
{
    float sum = CVVDP_EPSILON;
    [[unroll]] for (int c = 0; c < SPECIALISED(CVVDP_CHANNELS); c++)
        sum = add_damage(sum, visible[c], level.map_weights[c]);
    return damage_of(sum, level.map_share);
}

#endif
