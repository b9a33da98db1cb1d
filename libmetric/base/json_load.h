// Parses JSON with Jansson, and notices the failed allocations that Jansson passes over.
#ifndef METRIC_BASE_JSON_LOAD_H
#define METRIC_BASE_JSON_LOAD_H

#include <metric/metric.h>

#include <jansson.h>

// These tell what parsing a text will cost. Jansson needs up to a few hundred bytes for each value.
struct json_extent {
    size_t values, depth;
};

// Counts without parsing or allocating. An empty list or object counts as holding one value.
struct json_extent metric_json_measure(const char *text, size_t size);

// Fails only if memory runs out. Text that is not JSON gives a NULL root, and the `problem`.
metric_status metric_json_load(const char *text, size_t size, size_t flags, json_t **root,
                               json_error_t *problem, metric_error *error);

#endif
