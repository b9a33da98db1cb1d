// VIF's logarithm, packed for the CPU and for the GPU.
#include "vif/vif.h"

#include <math.h>

enum {
    FIRST_MANTISSA = 32768,
    FIRST_LOG = 15 * 2048
};

uint32_t metric_vif_mantissa_log(uint32_t mantissa)
{
    // The 2^-10 stands for libvmaf's rounding to a float before it rounds to an integer.
    return (uint32_t)(2048 * log2(mantissa) + 0.5 + 0x1p-10);
}

void metric_vif_fill_log_tables(uint16_t *logs, uint32_t *steps)
{
    uint32_t previous = 0;
    for (uint32_t i = 0; i < FIRST_MANTISSA; i++) {
        const uint32_t value = metric_vif_mantissa_log(FIRST_MANTISSA + i) - FIRST_LOG;
        // Adding the mantissa's last 3 bits to an entry carries exactly where the value rises.
        if (i % 8 == 0)
            logs[i / 8] = (uint16_t)(8 * value);
        else if (value != previous)
            logs[i / 8] += 8 - i % 8;
        if (i % 16 == 0)
            steps[i / 16] = value << 16;
        else if (value != previous)
            steps[i / 16] |= 1U << i % 16;
        previous = value;
    }
}
