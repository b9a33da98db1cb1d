// A picture as a JPEG that is good enough to judge an encode by.
#ifndef METRIC_REPORT_JPEG_H
#define METRIC_REPORT_JPEG_H

#include <metric/result.h>

// The pair's `reference` gives the range and the matrix. Returns memory for the caller to free, or
// NULL if there is none.
uint8_t *metric_jpeg_encode(const metric_picture *picture, const struct metric_pair_side *reference,
                            size_t *size);

#endif
