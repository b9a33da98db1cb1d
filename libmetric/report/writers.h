// The writers of reports. They read a result and nothing else.
#ifndef METRIC_REPORT_WRITERS_H
#define METRIC_REPORT_WRITERS_H

#include "report/json.h"

#include <metric/result.h>

enum {
    REPORT_FORMAT_VERSION = 1
};

// What a report of one encode's scores is made from.
struct pair_report {
    const struct metric_result *result;
    const struct metric_pair *pair;
    const struct metric_report_params *params;
    metric_report_format format; // Never METRIC_REPORT_BY_EXTENSION.
};

// Each is an output_fn. The first takes a struct pair_report, the others a struct metric_result.
metric_status metric_write_pair_report(FILE *out, const void *subject, metric_error *error);
metric_status metric_write_table(FILE *out, const void *subject, metric_error *error);
metric_status metric_write_html(FILE *out, const void *subject, metric_error *error);

// The "libmetric" member of a JSON report, which says how the scores were made.
json_t *metric_pack_provenance(const struct metric_result *result, const struct metric_pair *pair);
// What is done to one file beyond its skip, and the names of a pair's mismatches.
json_t *metric_pack_preparation(const struct metric_preparation *preparation);
json_t *metric_pack_mismatches(const struct metric_pair *pair);
// A preparation's scaler with its flags, or null.
json_t *metric_pack_scaler(const struct metric_preparation *preparation);

#endif
