#ifndef FEATURES_PSNR_H
#define FEATURES_PSNR_H

#include "common/kernel.h"
#include "psnr/layout.h"

struct psnr_dsp {
    // The squared error of the samples from `first` up to `end`.
    uint64_t (*row_error)(const void *reference, const void *encode, int first, int end, bool wide);
};

extern const struct psnr_dsp metric_psnr_dsp_c, metric_psnr_dsp_avx2, metric_psnr_dsp_avx512;

#endif
