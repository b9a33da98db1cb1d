// Holds back the pairs that come before their turn, as they do from a caller with several threads.
#ifndef METRIC_COMPAT_LIBVMAF_REORDER_H
#define METRIC_COMPAT_LIBVMAF_REORDER_H

#include "compat/libvmaf/stream.h"

enum {
    MAX_EARLY_PAIRS = 64
};

struct reorder {
    // A pair waits at its index modulo the length. A free place holds NULLs.
    struct pair early[MAX_EARLY_PAIRS + 1];
    uint32_t count;
};

// Gives the stream this pair, which is borrowed, and then those that waited for it.
int metric_vmaf_reorder_read(struct reorder *reorder, struct stream *stream, struct pair pair,
                             unsigned index);
// Fails if pairs still wait.
int metric_vmaf_reorder_check_empty(const struct reorder *reorder, const struct stream *stream);
void metric_vmaf_reorder_free(struct reorder *reorder);

#endif
