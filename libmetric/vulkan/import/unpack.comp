// Copies a plane to the executor's layout: takes Cb or Cr from their pairs, and moves samples down
// to the low bits. C twin: picture/picture_copy.c. With a step of 1 it can work in place.
// Grid: x over runs of UNPACK_BYTES; y over rows. It reads nothing beyond a row's last sample.
//! shape 128 32 4 0
#version 450
#include "metric/pass.glsl"
#include "vulkan/import/unpack_layout.h"

METRIC_ARGUMENTS(unpack_args)
METRIC_POINTER(unpack_out, writeonly, uvec4, 16);

uint gather_word(plane from, uint byte_x, uint y)
{
    const bool wide = args.sample_bytes == 2u;
    uint word = 0u;
    for (uint b = 0u; b < 4u && byte_x + b < args.row_bytes; b += args.sample_bytes)
        word |= metric_sample(from, int(((byte_x + b) >> uint(wide)) * args.step), int(y), wide) << 8u * b;
    return word;
}

void main()
{
    const uint lane = gl_LocalInvocationID.x;
    const uint byte_x = (gl_WorkGroupID.x * TILE_X + lane % TILE_X) * UNPACK_BYTES;
    const uint y = gl_WorkGroupID.y * TILE_Y + lane / TILE_X;
    if (byte_x >= args.row_bytes || y >= args.rows)
        return;
    const plane from = plane(args.from, args.from_stride);
    uvec4 words;
    if (args.aligned != 0u && args.step == 1u && byte_x + UNPACK_BYTES <= args.row_bytes)
        words = metric_u32x4(metric_at(from, int(byte_x), int(y))).value;
    else
        words = uvec4(gather_word(from, byte_x, y), gather_word(from, byte_x + 4u, y),
                      gather_word(from, byte_x + 8u, y), gather_word(from, byte_x + 12u, y));
    words = words >> args.shift & uvec4((0xffffu >> args.shift) * 0x10001u);
    unpack_out(metric_at(plane(args.to, args.to_stride), int(byte_x), int(y))).value = words;
}
