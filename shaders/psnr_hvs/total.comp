// The running sum of a plane's terms, from what terms.comp has tabulated. C twin: total_run().
//
// It steps from group to group on the sum's bits. Only a group that raises the sum's exponent is
// added term by term; terms lie between 2^-55 and 2^35, so that happens some 110 times at most.
//
// Grid: one workgroup. Its invocations share the loads, and then all work out the same sum.
// The loops take PSNR_HVS_BURST items a turn, which keeps the largest plane within the 65,535 turns
// after which lavapipe gives up.
#version 450
#include "metric/float.glsl"
#include "metric/reduce.glsl"
#include "psnr_hvs/layout.h"

//! shape 128 1 1 0
//! shape 64 1 1 0
//! shape 32 1 1 0 software
METRIC_ARGUMENTS(psnr_hvs_args)

shared uvec2 steps[THREADS];
shared uvec4 staged[16 * PSNR_HVS_GROUP];

// For an even and an odd sum.
uvec2 load_step(plane terms, int group, uint exponent)
{
    int at = PSNR_HVS_AT_STEPS + 8 * int(exponent % PSNR_HVS_EXPONENTS);
    uvec2 step = metric_u32x2(metric_at(terms, at, group)).value;
    uint top = metric_word(terms, PSNR_HVS_AT_TOP, group);
    if (top == 0u || exponent > top + PSNR_HVS_EXPONENTS)
        return uvec2(0u);
    return exponent > top ? min(step, 1u << 23) : uvec2(1u << 23);
}

// Adds up to THREADS groups while the exponent stays, and returns how many.
int step_over_groups(plane terms, int first, inout uint total)
{
    int lane = int(gl_LocalInvocationIndex), taken = 0;
    uint exponent = total >> 23, limit = exponent + 1u << 23, reached = total;
    steps[lane] = first + lane < args.groups ? load_step(terms, first + lane, exponent) : uvec2(0u);
    barrier();
    // No step is above 1 << 23, so a burst cannot wrap round.
    for (int at = 0; at < THREADS && reached < limit; at += PSNR_HVS_BURST) {
        [[unroll]] for (int i = 0; i < PSNR_HVS_BURST; i++) {
            uvec2 step = steps[at + i];
            reached += (reached & 1u) != 0u ? step.y : step.x;
            total = reached < limit ? reached : total;
            taken += reached < limit ? 1 : 0;
        }
    }
    barrier();
    return taken;
}

precise float add_quad(float sum, int at)
{
    vec4 quad = uintBitsToFloat(staged[at]);
    return sum + quad.x + quad.y + quad.z + quad.w;
}

uint add_each_term(plane terms, int group, uint total)
{
    int quads = int(metric_word(terms, PSNR_HVS_AT_COUNT, group)) / 4;
    for (int i = int(gl_LocalInvocationIndex); i < quads; i += THREADS)
        staged[i] = metric_u32x4(metric_at(terms, PSNR_HVS_AT_TERMS + 16 * i, group)).value;
    barrier();
    float sum = uintBitsToFloat(total);
    for (int at = 0; at < quads; at += PSNR_HVS_BURST / 4)
        sum = add_quad(add_quad(add_quad(add_quad(sum, at), at + 1), at + 2), at + 3);
    return floatBitsToUint(sum);
}

void main()
{
    plane terms = metric_bound(PSNR_HVS_TERMS);
    uint total = 0u;
    for (int group = 0; group < args.groups;) {
        int taken = step_over_groups(terms, group, total);
        group += taken;
        if (taken < THREADS)
            total = add_each_term(terms, group++, total);
    }
    if (gl_LocalInvocationIndex == 0u)
        metric_sum_store(0u, total);
}
