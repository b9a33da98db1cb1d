// What every pass starts with: its shape, its arguments, and loads from its bindings.
#ifndef METRIC_PASS_GLSL
#define METRIC_PASS_GLSL

#extension GL_EXT_buffer_reference : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_explicit_arithmetic_types_int32 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_KHR_shader_subgroup_shuffle : require

#include "metric/layout.h"

layout(local_size_x_id = METRIC_ID_THREADS) in;
layout(constant_id = METRIC_ID_THREADS) const int THREADS = 1;
layout(constant_id = METRIC_ID_TILE_X) const int TILE_X = 1;
layout(constant_id = METRIC_ID_TILE_Y) const int TILE_Y = 1;

// Declares `args`, of a type from the feature's layout.h.
#define METRIC_ARGUMENTS(type)                                                                     \
    layout(push_constant, std430) uniform metric_push { uint64_t metric_slots; type args; };       \
    uint64_t metric_first_slot() { return metric_slots; }
uint64_t metric_first_slot();

#define METRIC_POINTER(name, access, type, alignment)                                              \
    layout(buffer_reference, std430, buffer_reference_align = alignment) access buffer name { type value; }
METRIC_POINTER(metric_u8, readonly, uint8_t, 1);
METRIC_POINTER(metric_u16, readonly, uint16_t, 2);
METRIC_POINTER(metric_u32, readonly, uint, 4);
METRIC_POINTER(metric_u32x2, readonly, uvec2, 8);
METRIC_POINTER(metric_u32x4, readonly, uvec4, 16);
METRIC_POINTER(metric_u16_out, writeonly, uint16_t, 2);
METRIC_POINTER(metric_u32_out, writeonly, uint, 4);

layout(buffer_reference, std430, buffer_reference_align = 8) readonly buffer metric_slot_list {
    metric_slot at[];
};
#define METRIC_SLOT metric_slot_list(metric_first_slot()).at[gl_WorkGroupID.z]

struct plane {
    uint64_t base;
    uint stride;
};

plane metric_bound(int binding)
{
    return plane(METRIC_SLOT.bindings[binding].base, METRIC_SLOT.bindings[binding].stride);
}

// What depends on the reference alone is written for the first encode only.
bool metric_is_first_encode()
{
    return METRIC_SLOT.encode == 0u;
}

// No buffer reaches 4 GiB, so offsets take 32 bits.
uint64_t metric_at(plane p, int byte_x, int y)
{
    return p.base + uint64_t(uint(y) * p.stride + uint(byte_x));
}

// `wide` samples have 16 bits, the others 8.
uint metric_sample(plane p, int x, int y, bool wide)
{
    if (wide)
        return uint(metric_u16(metric_at(p, 2 * x, y)).value);
    return uint(metric_u8(metric_at(p, x, y)).value);
}

uint metric_word(plane p, int byte_x, int y)
{
    return metric_u32(metric_at(p, byte_x, y)).value;
}

// The index-th sample of a word.
uint metric_unpack(uint word, int index, bool wide)
{
    return wide ? word >> (16 * index) & 0xffffu : word >> (8 * index) & 0xffu;
}

// Mirrors without repeating the edge. Far outside, it gives some index that is safe to load.
int metric_mirror(int i, int size)
{
    i = abs(i);
    return max(min(i, 2 * size - 2 - i), 0);
}

// The high word of a product, rounded to nearest.
uint metric_high_rounded(uint a, uint b)
{
    return uint((uint64_t(a) * uint64_t(b) + 0x80000000ul) >> 32);
}

#endif
