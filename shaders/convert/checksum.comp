// The CRC-32 of each row of luma. C twin: metric_convert_checksums().
// Grid: x over rows.
//! shape 64 64 1 0
#version 450
#include "metric/pass.glsl"
#include "convert/layout.h"

METRIC_ARGUMENTS(inspect_args)

void main()
{
    const uint y = gl_GlobalInvocationID.x, bytes = args.width << uint(args.depth > 8u);
    if (y >= args.height)
        return;
    uint state = 0xffffffffu;
    for (uint x = 0u; x < bytes; x++) {
        state ^= metric_sample(plane(args.from, args.stride), int(x), int(y), false);
        // The steps are written out, since lavapipe limits the iterations of all loops together.
        state = checksum_step(checksum_step(checksum_step(checksum_step(state))));
        state = checksum_step(checksum_step(checksum_step(checksum_step(state))));
    }
    metric_u32_out(args.to + uint64_t(4u * y)).value = ~state;
}
