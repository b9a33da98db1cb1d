// Reads pairs of curves, each a count and then that many rates and qualities, and prints each
// pair's BD-rate.
#include "result/bd_rate.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_POINTS = 64
};

static double read_number(void)
{
    char line[64];
    return fgets(line, sizeof line, stdin) ? strtod(line, NULL) : 0;
}

static uint32_t read_curve(struct rate_point points[MAX_POINTS])
{
    const uint32_t count = (uint32_t)read_number() % MAX_POINTS;
    for (uint32_t p = 0; p < count; p++) {
        points[p].rate = read_number();
        points[p].quality = read_number();
    }
    return count;
}

int main(void)
{
    struct rate_point anchor[MAX_POINTS] = {0}, tested[MAX_POINTS] = {0};
    for (uint32_t count; (count = read_curve(anchor));)
        printf("%.17g\n", metric_bd_rate(anchor, count, tested, read_curve(tested)));
    return 0;
}
