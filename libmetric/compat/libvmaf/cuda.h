// Lends pictures in memory that CUDA's callers can write, and makes libmetric's pictures of them.
#ifndef METRIC_COMPAT_LIBVMAF_CUDA_H
#define METRIC_COMPAT_LIBVMAF_CUDA_H

#include "compat/libvmaf/stream.h"

#include <libvmaf/libvmaf_cuda.h>

// Fails if a context has claimed the state before.
int metric_vmaf_cuda_claim(VmafCudaState *state);

// These take NULL for a context that has no state.
void metric_vmaf_cuda_release(VmafCudaState *state);
int metric_vmaf_cuda_preallocate(VmafCudaState *state, struct stream *stream,
                                 const VmafCudaPictureConfiguration *config);
int metric_vmaf_cuda_fetch(VmafCudaState *state, VmafPicture *pic);
// Makes libmetric's pictures of a pair of which either picture is lent. The caller releases `pair`,
// even after a failure.
int metric_vmaf_cuda_share(VmafCudaState *state, const VmafPicture *ref, const VmafPicture *dist,
                           struct pair *pair);

// Tells whether this is a DEVICE or HOST_PINNED picture of any state.
bool metric_vmaf_cuda_is_lent(const VmafPicture *pic);

#endif
