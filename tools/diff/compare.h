// The three modes of metric-diff. Each returns false only for trouble, not for a difference.
#ifndef TOOLS_DIFF_COMPARE_H
#define TOOLS_DIFF_COMPARE_H

#include "common/diagnostic.h"
#include "diff/diff_result.h"

struct diff_options {
    int places;
    uint32_t runs, vulkan_minor, map_block;
    struct string_list maps;
    bool all_devices;
    // Whether to add every feature that takes pictures of this format. Unless some maps are named,
    // the maps of those features are added too.
    bool all_features;
};

// The settings must be finished.
bool compare_backends(const struct settings *settings, const struct diff_options *options,
                      struct diff_results *results, metric_error *error);
bool compare_reports(const char *first, const char *second, int places,
                     struct diff_results *results, metric_error *error);
// Prints a row of the table of drivers for each device.
bool run_self_test(const struct settings *settings, const struct diff_options *options,
                   bool *passed, metric_error *error);

#endif
