// Memory that is aligned for the widest vectors.
#ifndef METRIC_OS_ALIGNED_H
#define METRIC_OS_ALIGNED_H

#include <stddef.h>

// The memory is aligned to 64 bytes and not cleared. Returns NULL if memory runs out.
void *metric_allocate_aligned(size_t size);
// Some systems cannot release aligned memory with free(). Accepts NULL.
void metric_free_aligned(void *memory);

#endif
