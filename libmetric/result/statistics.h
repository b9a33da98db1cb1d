// Figures drawn from a pair's scores.
#ifndef METRIC_RESULT_STATISTICS_H
#define METRIC_RESULT_STATISTICS_H

#include <metric/result.h>

static inline double pair_score(const struct metric_pair *pair, size_t row, uint32_t output)
{
    return pair->scores[row * pair->stride + output];
}

// Returns the index of the pair's output with this name, or the number of its outputs if there is
// none. The pairs of one result can have different outputs.
uint32_t metric_pair_find_output(const struct metric_pair *pair, const char *name);

// The values are NaN for a pair without rows.
struct metric_pooled metric_pair_pool(const struct metric_pair *pair, uint32_t output);

// The figures that the table and the page show for one output.
struct digest {
    struct metric_pooled pooled;
    double p5, p1;
};

metric_status metric_pair_digest(const struct metric_pair *pair, uint32_t output,
                                 struct digest *digest, metric_error *error);

// Whether the table and the page show this output. They show the models' scores, and the first
// output of each feature that was asked for by name.
bool metric_pair_is_headline(const struct metric_result *result, const struct metric_pair *pair,
                             uint32_t output);

// Whether `score` is worse than `other`. Lower is worse, except for CAMBI.
bool metric_output_is_worse(const struct metric_output *output, double score, double other);

// The rows that fall into one whole second of the clip.
struct moment {
    double second, mean;
    size_t worst_row;
};

// Finds the seconds with the main output's worst means, worst first. Returns how many there are.
size_t metric_pair_worst_seconds(const struct metric_pair *pair, struct moment moments[],
                                 size_t capacity);

#endif
