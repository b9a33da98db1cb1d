// A feature with a value for each of its options. These functions need the C locale.
#ifndef METRIC_PLAN_REQUEST_H
#define METRIC_PLAN_REQUEST_H

#include "base/log.h"
#include "base/memory.h"
#include "plan/registry.h"

enum {
    SUFFIX_CAPACITY = 512,
    PATH_CAPACITY = 2048
};

struct request {
    const struct metric_feature *feature;
    double options[METRIC_MAX_OPTIONS];
    char path[PATH_CAPACITY];
};

struct setting {
    const char *key, *value;
    bool exact;     // skips the rounding to six digits, as a string in a model file does
    bool lenient;   // an unknown key is a warning
    bool from_file; // a model file must not make us write anywhere
};

void metric_request_init(struct request *request, const struct metric_feature *feature);
metric_status metric_request_set(struct request *request, const struct setting *setting,
                                 const struct log *log, metric_error *error);
void metric_request_clear_path(struct request *request);
// Reads "name" or "name=key=value:key=value".
metric_status metric_request_parse(struct request *request, const struct registry *registry,
                                   const char *text, bool lenient, const struct log *log,
                                   metric_error *error);

// What follows each output's name. With the feature, it identifies an instance.
void metric_request_suffix(const struct request *request, char suffix[SUFFIX_CAPACITY]);
// Joins a later request for the same instance into the first.
metric_status metric_request_unite(struct request *first, const struct request *later,
                                   metric_error *error);
bool metric_requests_agree(const struct request *a, const struct request *b,
                           enum metric_option_class sharing);

#endif
