// Finding features and their outputs by name.
#ifndef METRIC_CORE_REGISTRY_H
#define METRIC_CORE_REGISTRY_H

#include <metric/feature.h>

// Generated from the list in features/meson.build; ends with NULL.
extern const struct metric_feature *const builtin_features[];

metric_status registry_find(const char *name, const struct metric_feature **feature,
                            metric_error *error);
// Finds an output by the name that model files give it.
metric_status registry_find_output(const char *name, const struct metric_feature **feature,
                                   uint32_t *output, metric_error *error);

#endif
