// Prescales a plane, filters it, and keeps one sample of 16 on each axis. C twin: reduce.c.
//
// Each invocation makes one kept sample, adding in the very order that the CPU does. The prescaled
// plane is never stored. TILE_X * TILE_Y is THREADS.
#version 450
#include "metric/float.glsl"
#include "metric/reduce.glsl"
#include "speed/layout.h"

//! shape 64 16 4 0
//! shape 32 32 1 0 software
//! constant WIDE 0 1
//! constant DIFFERENCE 0 1
//! constant SOURCES 1 2 4
layout(constant_id = METRIC_ID_PASS + 0) const int WIDE = 0;
layout(constant_id = METRIC_ID_PASS + 1) const int DIFFERENCE = 0;
layout(constant_id = METRIC_ID_PASS + 2) const int SOURCES = 1;
METRIC_ARGUMENTS(speed_args)

int index_at(plane axis, int entries, int entry, int source)
{
    return int(metric_word(axis, 4 * (2 * source * entries + entry), 0));
}

float weight_at(plane axis, int entries, int entry, int source)
{
    return uintBitsToFloat(metric_word(axis, 4 * ((2 * source + 1) * entries + entry), 0));
}

void main()
{
    int lane = int(gl_LocalInvocationIndex);
    int x = int(gl_WorkGroupID.x) * TILE_X + lane % TILE_X, y = int(gl_WorkGroupID.y) * TILE_Y + lane / TILE_X;
    if (x >= args.width || y >= args.height)
        return;
    plane picture = metric_bound(SPEED_PICTURE), subtrahend = metric_bound(SPEED_SUBTRAHEND);
    plane taps = metric_bound(SPEED_TAPS), columns = metric_bound(SPEED_COLUMNS), rows = metric_bound(SPEED_ROWS);
    int column_entries = args.width * args.taps, row_entries = args.height * args.taps;

    precise float across = 0.0;
    for (int column_tap = 0; column_tap < args.taps; column_tap++) {
        int column = x * args.taps + column_tap;
        precise float down = 0.0;
        for (int row_tap = 0; row_tap < args.taps; row_tap++) {
            int row = y * args.taps + row_tap;
            precise float prescaled = 0.0;
            [[unroll]] for (int i = 0; i < SOURCES * SOURCES; i++) {
                int from_x = index_at(columns, column_entries, column, i % SOURCES);
                int from_y = index_at(rows, row_entries, row, i / SOURCES);
                int zero = DIFFERENCE != 0 ? int(metric_sample(subtrahend, from_x, from_y, WIDE != 0)) : args.middle;
                precise float value = float(int(metric_sample(picture, from_x, from_y, WIDE != 0)) - zero) * args.unit;
                precise float weight = weight_at(columns, column_entries, column, i % SOURCES) *
                                       weight_at(rows, row_entries, row, i / SOURCES);
                prescaled += SOURCES == 1 ? value : value * weight;
            }
            down += uintBitsToFloat(metric_word(taps, 4 * row_tap, 0)) * prescaled;
        }
        across += uintBitsToFloat(metric_word(taps, 4 * column_tap, 0)) * down;
    }
    // Vulkan may give a zero either sign.
    metric_sum_store(y * args.width + x, across == 0.0 ? 0u : floatBitsToUint(across));
}
