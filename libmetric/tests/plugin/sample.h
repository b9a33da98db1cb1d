// A small plugin in memory, for tests to spoil: the sum of the reference's first row.
#ifndef METRIC_TESTS_PLUGIN_SAMPLE_H
#define METRIC_TESTS_PLUGIN_SAMPLE_H

#include "plugin/plugin.h"
#include "tests/harness.h"

// Lines 1 to 6 of a shader; a statement and SAMPLE_END follow.
#define SAMPLE_START(declarations)                                                                 \
    "#version 450\n"                                                                               \
    "#include \"metric/reduce.glsl\"\n"                                                            \
    "//! shape 32 32 1 0\n"                                                                        \
    "METRIC_ARGUMENTS(int)\n" declarations "\n"                                                    \
    "void main() { int x = int(gl_GlobalInvocationID.x); uint v = 0;\n"
#define SAMPLE_END                                                                                 \
    "\nmetric_sum_add_own(0, x < args ? v + metric_sample(metric_bound(0), x, 0, false) : 0); }"

// One at a time. What `declare` gives the plan is here too.
extern struct sample {
    struct metric_plugin_manifest manifest;
    struct metric_feature feature;
    const struct metric_feature *features[3];
    struct metric_option options[2];
    struct metric_feature_output outputs[2];
    struct metric_plugin_file shader, include;
    const struct metric_plugin_file *files[3];
    struct metric_kernel kernel;
    struct metric_pass pass;
    uint32_t notices; // that `finish` gives
} sample;

// Makes it whole again. Without `glsl` it has only a kernel.
void sample_reset(const char *glsl);
void set_contents(struct metric_plugin_file *file, const void *data, size_t size);
// Loads it and lets it go.
metric_status sample_try(uint32_t flags);
// Loads it and asks for a scorer.
metric_status sample_try_scorer(metric_device *device);
// Loads it, scores a picture on the device, and checks the score and where it comes from.
void sample_check_score(metric_device *device, uint32_t flags);

#endif
