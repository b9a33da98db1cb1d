// PSNR in plain C: the definition that every other form must equal.
#include "psnr/psnr.h"

static uint64_t row_error(const void *reference, const void *encode, int first, int end, bool wide)
{
    uint64_t sum = 0;
    for (int x = first; x < end; x++) {
        const int64_t difference = row_sample(reference, x, wide) - row_sample(encode, x, wide);
        sum += (uint64_t)(difference * difference);
    }
    return sum;
}

const struct psnr_dsp metric_psnr_dsp_c = {row_error};
