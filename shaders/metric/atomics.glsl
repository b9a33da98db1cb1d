// Float atomics on shared memory that need no device extension: compare-and-swap on integer words.
//
//     METRIC_SHARED_FLOAT32(range, 2)     at file scope, for as many arrays as are needed
//
// declares the array, and range_load(i), range_store(i, v), range_add(i, v), range_sub(i, v),
// range_min(i, v) and range_max(i, v). Each returns what the element held. A vec2, vec3 or vec4
// stands for the elements from i on, each of which is updated on its own. They order nothing else,
// so put a barrier() after the first stores and before the last loads.
//
// min and max compare bits, and give the same result in any order on any device: -0 is below +0, a
// NaN operand changes nothing, and any number replaces a NaN, which makes NaN a good start.
// add and sub round at each step, so their result depends on the order: keep them out of scores.
// A NaN, or infinities that cancel, give the quiet NaN with no sign or payload, and only -0 + -0
// gives -0. The device chooses how to round float32 and float64, and may flush their subnormals.
#ifndef METRIC_ATOMICS_GLSL
#define METRIC_ATOMICS_GLSL

#extension GL_KHR_memory_scope_semantics : require

const int METRIC_STORE = 0, METRIC_ADD = 1, METRIC_SUB = 2, METRIC_MIN = 3, METRIC_MAX = 4;

// Defines FORMAT_combine(), the operations on bits. Vulkan lets devices assume that there is no
// NaN, infinity or signed zero, so those never reach their arithmetic.
#define METRIC_FLOAT_RULES(format, word, scalar, SIGN, INFINITE, QUIET)                            \
    word format##_rank(word a) { return (a & SIGN) != 0 ? ~a & (SIGN - 1) : a | SIGN; }            \
    word format##_sum(word a, word b)                                                              \
    {                                                                                              \
        word size_a = a & (SIGN - 1), size_b = b & (SIGN - 1);                                     \
        if (size_a > INFINITE || size_b > INFINITE || (size_a == INFINITE && (a ^ b) == SIGN))     \
            return INFINITE | QUIET;                                                               \
        if ((a ^ b) == SIGN)                                                                       \
            return word(0);                                                                        \
        if (size_a == INFINITE || size_b == 0)                                                     \
            return a;                                                                              \
        if (size_b == INFINITE || size_a == 0)                                                     \
            return b;                                                                              \
        precise scalar sum = format##_value(a) + format##_value(b);                                \
        return format##_bits(sum);                                                                 \
    }                                                                                              \
    word format##_combine(int operation, word a, word b)                                           \
    {                                                                                              \
        if (operation == METRIC_STORE)                                                             \
            return b;                                                                              \
        if (operation == METRIC_ADD || operation == METRIC_SUB)                                    \
            return format##_sum(a, operation == METRIC_SUB ? b ^ SIGN : b);                        \
        if ((b & (SIGN - 1)) > INFINITE)                                                           \
            return a;                                                                              \
        bool below = format##_rank(b) < format##_rank(a);                                          \
        return (a & (SIGN - 1)) > INFINITE || below == (operation == METRIC_MIN) ? b : a;          \
    }

#define METRIC_ATOMIC_FORMS(name, function, operation, format, scalar, vector)                     \
    scalar function(uint i, scalar v)                                                              \
    {                                                                                              \
        return format##_value(name##_update(i, operation, format##_bits(v)));                      \
    }                                                                                              \
    vector##2 function(uint i, vector##2 v)                                                        \
    {                                                                                              \
        return vector##2(function(i, v.x), function(i + 1u, v.y));                                 \
    }                                                                                              \
    vector##3 function(uint i, vector##3 v)                                                        \
    {                                                                                              \
        return vector##3(function(i, v.xy), function(i + 2u, v.z));                                \
    }                                                                                              \
    vector##4 function(uint i, vector##4 v)                                                        \
    {                                                                                              \
        return vector##4(function(i, v.xy), function(i + 2u, v.zw));                               \
    }

// A word holds PACKED elements; MASK covers one. NAME_update() takes and gives an element's bits.
#define METRIC_SHARED_FLOATS(name, count, format, word, PACKED, MASK, scalar, vector)              \
    shared word name[((count) + PACKED - 1) / PACKED];                                             \
    word name##_word(uint i) { return atomicLoad(name[i / PACKED], gl_ScopeWorkgroup, 0, 0); }     \
    word name##_update(uint i, int operation, word operand)                                        \
    {                                                                                              \
        uint shift = i % PACKED * 16u;                                                             \
        word seen = name##_word(i), expected, held;                                                \
        do {                                                                                       \
            expected = seen;                                                                       \
            held = expected >> shift & MASK;                                                       \
            word change = (held ^ format##_combine(operation, held, operand)) << shift;            \
            if (change != 0)                                                                       \
                seen = atomicCompSwap(name[i / PACKED], expected, expected ^ change);              \
        } while (seen != expected);                                                                \
        return held;                                                                               \
    }                                                                                              \
    scalar name##_load(uint i)                                                                     \
    {                                                                                              \
        return format##_value(name##_word(i) >> i % PACKED * 16u & MASK);                          \
    }                                                                                              \
    METRIC_ATOMIC_FORMS(name, name##_store, METRIC_STORE, format, scalar, vector)                  \
    METRIC_ATOMIC_FORMS(name, name##_add, METRIC_ADD, format, scalar, vector)                      \
    METRIC_ATOMIC_FORMS(name, name##_sub, METRIC_SUB, format, scalar, vector)                      \
    METRIC_ATOMIC_FORMS(name, name##_min, METRIC_MIN, format, scalar, vector)                      \
    METRIC_ATOMIC_FORMS(name, name##_max, METRIC_MAX, format, scalar, vector)

uint metric_f32_bits(float value)
{
    return floatBitsToUint(value);
}

float metric_f32_value(uint bits)
{
    return uintBitsToFloat(bits);
}

// Rounds to nearest, ties to even, and keeps subnormals; packHalf2x16() promises neither.
uint metric_f16_bits(float value)
{
    uint bits = floatBitsToUint(value), sign = bits >> 16 & 0x8000u, size = bits & 0x7fffffffu;
    if (size > 0x7f800000u)
        return sign | 0x7e00u;
    // 113 is float32's biased exponent of the smallest normal float16.
    uint exponent = size >> 23, shift = 13u;
    if (exponent >= 113u) {
        size -= 112u << 23;
    } else {
        size = size & 0x7fffffu | 0x800000u;
        shift = min(126u - exponent, 25u);
    }
    return sign | min((size + (1u << (shift - 1u)) - 1u + (size >> shift & 1u)) >> shift, 0x7c00u);
}

float metric_f16_value(uint bits)
{
    uint size = bits & 0x7fffu;
    precise float subnormal = float(size) * (1.0 / 16777216.0);
    uint wide = size >= 0x7c00u  ? size << 13 | 0x7f800000u
                : size >= 0x400u ? (size << 13) + (112u << 23)
                                 : floatBitsToUint(subnormal);
    return uintBitsToFloat((bits & 0x8000u) << 16 | wide);
}

METRIC_FLOAT_RULES(metric_f32, uint, float, 0x80000000u, 0x7f800000u, 0x400000u)
METRIC_FLOAT_RULES(metric_f16, uint, float, 0x8000u, 0x7c00u, 0x200u)

#define METRIC_SHARED_FLOAT32(name, count)                                                         \
    METRIC_SHARED_FLOATS(name, count, metric_f32, uint, 1, ~0u, float, vec)

// Two elements in a word. Values come and go as `float`, so the device needs no 16-bit arithmetic.
#define METRIC_SHARED_FLOAT16(name, count)                                                         \
    METRIC_SHARED_FLOATS(name, count, metric_f16, uint, 2, 0xffffu, float, vec)

#endif
