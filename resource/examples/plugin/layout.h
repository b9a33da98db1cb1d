// What the kernel and the shader share: the arguments, and the formula in integers.
#include <metric/layout.h>

#define GMSD_ONE (1 << 18) // so the squares of 2^26 blocks fit in a sum

METRIC_STRUCT(gmsd_args)
{
    int32_t width, height, depth;
};

// From the Prewitt sums over blocks of 2x2: 12 * 256 times the gradient of 8-bit samples, < 2^21.
METRIC_FUNCTION uint64_t gmsd_magnitude(int64_t across, int64_t down, int32_t depth)
{
    uint64_t square = (across * across + down * down) << (32 - 2 * depth), root = 0;
    for (uint64_t bit = 1 << 20; bit != 0; bit >>= 1)
        root += (root + bit) * (root + bit) <= square ? bit : 0;
    return root;
}

// One minus the similarity (2ab + c) / (a^2 + b^2 + c), with c = 170, in units of GMSD_ONE.
METRIC_FUNCTION uint64_t gmsd_loss(uint64_t a, uint64_t b)
{
    uint64_t whole = a * a + b * b + 170 * (12 * 256) * (12 * 256);
    return ((a - b) * (a - b) * GMSD_ONE + whole / 2) / whole;
}
