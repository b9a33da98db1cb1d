// Counts the library's allocations and threads, and makes them fail. The linker diverts them here.
#ifndef METRIC_TESTS_FAULTS_ALLOCATOR_H
#define METRIC_TESTS_FAULTS_ALLOCATOR_H

#include <stdatomic.h>
#include <stdbool.h>

struct allocator {
    long point;     // the call to fail, from 1; or 0
    bool stays_out; // all later ones fail too
    atomic_long calls, live;
};

extern struct allocator allocator;

#endif
