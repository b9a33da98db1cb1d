// Sums of 128 bits, for integers that are added up over a whole clip.
#ifndef METRIC_BASE_TOTAL_H
#define METRIC_BASE_TOTAL_H

#include <metric/metric.h>

static inline void total_add(struct metric_total *sum, struct metric_total term)
{
    sum->low += term.low;
    sum->high += term.high + (sum->low < term.low);
}

#endif
