#version 450
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_spirv_intrinsics : require
#extension GL_KHR_shader_subgroup_shuffle : require
//! shape 32 1 1 0
//! needs float64
spirv_execution_mode(capabilities = [4467], 4462, 32);
layout(local_size_x = 32) in;
layout(buffer_reference) buffer r { uint u; float f; uint8_t b; };
layout(push_constant) uniform p { r d; };
shared uint64_t s;
void main()
{
    precise float f = d.f * 3.0 + float(double(uint(d.b)) / 3.0lf);
    d.f = subgroupShuffleXor(f, 1u);
    atomicAdd(d.u, uint(atomicMax(s, 2ul)));
}
