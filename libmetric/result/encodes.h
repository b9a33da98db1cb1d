// Sums up each encode: a file, or all of a folder's images.
#ifndef METRIC_RESULT_ENCODES_H
#define METRIC_RESULT_ENCODES_H

#include "result/result.h"

// Makes the result's encodes from its pairs.
metric_status metric_result_add_encodes(struct result *result, metric_error *error);
// Gives each encode those of the result's warnings that name it, or that name no encode.
metric_status metric_result_share_warnings(struct result *result, metric_error *error);

// A statistic over the rows of all of the encode's pairs that have this output. An aggregate gives
// its value whatever the statistic.
metric_status metric_encode_statistic(const struct metric_result *result,
                                      const struct metric_encode *encode,
                                      const struct metric_condition *condition, const char *key,
                                      double *value, metric_error *error);

// Whether the encode is a folder in which an image has no partner or could not be scored.
bool metric_encode_lacks_images(const struct result *result, const struct metric_encode *encode);

// Returns NULL if the encode has no such key.
const struct metric_figures *metric_encode_figures(const struct metric_encode *encode,
                                                   const char *key);

// Walks over the keys that any of the encodes has, each once. The cursor starts zeroed. It returns
// the figures of the first encode that has the key, or NULL past the last key.
struct key_cursor {
    uint32_t encode, figure;
};
const struct metric_figures *metric_result_next_key(const struct metric_result *result,
                                                    struct key_cursor *at);

// The rate by which the result's encodes are compared; 0 if it is unknown.
static inline double encode_rate(const struct metric_result *result,
                                 const struct metric_encode *encode)
{
    return result->by_bits_per_pixel ? encode->bits_per_pixel : encode->kilobits_per_second;
}

#endif
