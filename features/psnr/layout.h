#ifndef PSNR_LAYOUT_H
#define PSNR_LAYOUT_H

#include "map/layout.h"

// Bindings
#define PSNR_REFERENCE 0
#define PSNR_ENCODE 1

METRIC_STRUCT(psnr_args)
{
    int32_t width, height;
};

#endif
