// A whole job, from opening a device to closing it, in which anything may fail.
#ifndef METRIC_TESTS_FAULTS_JOB_H
#define METRIC_TESTS_FAULTS_JOB_H

#include "tests/driver/driver.h"
#include "tests/harness.h"

#include <metric/vulkan.h>

struct job {
    struct metric_device_params device;
    struct metric_scorer_params scorer; // without the format, the model and the plugin
    const char *model, *plugin;         // paths, or NULL
    // If set, the job runs on this device, and takes its encodes from there.
    const struct metric_vulkan_params *borrowed;
    const struct metric_vulkan_source *sources;
    uint32_t conversions; // Each encode goes through a converter, unchanged, this many times.
    struct clip clip;
    struct outcome wanted;
};

struct ending {
    metric_status status;
    uint32_t frames; // that were received
    bool used_gpu;   // to the end
    uint32_t converted_on_gpu;
    metric_error warning; // the last one
};

// Scores the clip on the CPU, for `wanted`.
void job_prepare(struct job *job, struct metric_format format, uint32_t frames);
void job_free(struct job *job);
// Fails the test unless every frame that comes is right, and either all come or `last_error` says
// why not.
struct ending job_run(const struct job *job);

// The simulated driver's controls, which start afresh; or NULL without lavapipe.
struct simulation *simulation_open(void);

#endif
