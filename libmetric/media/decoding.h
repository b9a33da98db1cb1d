// How a run wants its compressed files decoded. This header needs no libav.
#ifndef METRIC_MEDIA_DECODING_H
#define METRIC_MEDIA_DECODING_H

#include "media/pictures.h"
#include "os/process.h"

// A GPU's video decoders, which all of a run's files share.
struct hardware;

// Zeros mean software.
struct decoding {
    struct hardware *hardware;
    bool insists;   // Whether what the hardware cannot decode is an error, or is left to software.
    bool on_device; // Whether frames may stay in the GPU's memory.
    const struct target *target;
    uint32_t files;  // How many files share the hardware.
    double share;    // The file's part of the memory, or 0 for all.
    uint64_t frames; // How many frames are wanted at most, or 0 if that is unknown.
    uint32_t verify; // n > 0 compares every n-th frame of the hardware's with software's.
};

struct hardware_params {
    metric_device *device;
    uint32_t decoder;      // A metric_decoder. With AUTO, the first route that works is taken.
    uint64_t memory_limit; // The device's bytes that the user allows, or 0.
};

// Whether a test has asked for the route of simulated_route.c.
static inline bool metric_hardware_is_simulated(void)
{
    return metric_process_trusted_variable("METRIC_TEST_DECODER");
}

// Gives METRIC_ERR_NO_DEVICE, and says why, if this machine or this build lacks the route.
metric_status metric_hardware_open(const struct hardware_params *params, struct hardware **opened,
                                   metric_error *error);
// The sources that use it must have been closed.
void metric_hardware_close(struct hardware **hardware);

#endif
