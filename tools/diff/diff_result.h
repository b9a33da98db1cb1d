// What a comparison found, and the three forms in which that is printed.
#ifndef TOOLS_DIFF_DIFF_RESULT_H
#define TOOLS_DIFF_DIFF_RESULT_H

#include "common/diagnostic.h"

#include <stdio.h>

enum {
    EXACT = -1
};

// One row of a result: how one output, one map or the sums compare.
struct tally {
    char *name;
    double largest; // The largest absolute difference. It is infinite if one side has no number.
    uint64_t compared, mismatches;
};

// The result of comparing one device with the CPU, or one report with another.
struct diff_result {
    char *subject, *baseline;
    struct metric_device_info device; // This is zeroed when reports are compared.
    int places;                       // The number of decimals that must agree, or EXACT.
    uint32_t runs;
    struct tally *tallies;
    uint32_t count;
    char *first_difference;
};

struct diff_results {
    struct diff_result *all;
    uint32_t count;
};

// Adds a row and returns its index.
uint32_t diff_result_add_tally(struct diff_result *result, const char *name);
// Counts one pair of values in a row, and returns false for a mismatch. Two NaNs are equal.
bool diff_result_compare(struct diff_result *result, uint32_t tally, double expected, double got);
// Takes ownership of the text that describes a difference. Only the first such text is kept.
void diff_result_note(struct diff_result *result, char *difference);
bool diff_results_pass(const struct diff_results *results);
void diff_results_free(struct diff_results *results);

// Each of these is an output_fn whose subject is a struct diff_results.
metric_status write_results_text(FILE *out, const void *subject, metric_error *error);
metric_status write_results_json(FILE *out, const void *subject, metric_error *error);
metric_status write_results_junit(FILE *out, const void *subject, metric_error *error);

#endif
