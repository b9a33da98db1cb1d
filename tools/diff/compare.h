// The comparisons. They return false only for trouble, not for a difference.
#ifndef TOOLS_DIFF_COMPARE_H
#define TOOLS_DIFF_COMPARE_H

#include "common/settings.h"
#include "diff/verdict.h"

struct comparison {
    int places;
    uint32_t runs, vulkan_minor, map_block;
    struct words maps;
    bool all_devices;
    bool all_features; // adds each one that takes pictures of this format, and its maps unless some
                       // are named
};

bool compare_backends(struct settings *settings, const struct comparison *comparison,
                      struct verdicts *verdicts, metric_error *error);
bool compare_reports(const char *first, const char *second, int places, struct verdicts *verdicts,
                     metric_error *error);
// Prints a row of the table of drivers for each device.
bool run_self_test(const struct settings *settings, const struct comparison *comparison,
                   bool *passed, metric_error *error);

#endif
