// For shaders whose floats must equal the CPU's. Vulkan rounds sums and products correctly, but in
// a direction of the device's choice unless one is declared. Mark every such value `precise`, and
// leave division, roots and fma alone.
#ifndef METRIC_FLOAT_GLSL
#define METRIC_FLOAT_GLSL

#extension GL_EXT_spirv_intrinsics : require

// The capability and the execution mode RoundingModeRTE, for 32 bits.
spirv_execution_mode(capabilities = [4467], 4462, 32);

#endif
