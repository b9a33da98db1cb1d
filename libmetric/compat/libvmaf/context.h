// A context holds the requests, pictures and scores of one pair of clips.
#ifndef METRIC_COMPAT_LIBVMAF_CONTEXT_H
#define METRIC_COMPAT_LIBVMAF_CONTEXT_H

#include "compat/libvmaf/cuda.h"
#include "compat/libvmaf/reorder.h"

#include <time.h>

struct VmafContext {
    struct picture_quota quota;
    // This guards all below, since live callers read on one thread and query on another.
    metric_mutex lock;
    struct stream stream;
    struct reorder reorder;
    VmafCudaState *cuda; // This is NULL unless one has been imported.
    struct series pairs; // These indices have been read.
    bool flushed;
    clock_t first_read, flush_time; // The report's rate is in processor time.
};

// Makes `call` under the lock, and returns its code from the function.
#define RETURN_LOCKED(vmaf, call)                                                                  \
    do {                                                                                           \
        metric_mutex_lock(&(vmaf)->lock);                                                          \
        const int locked_code = (call);                                                            \
        metric_mutex_unlock(&(vmaf)->lock);                                                        \
        return locked_code;                                                                        \
    } while (0)

#endif
