// The cache keeps pipelines, tunings, speeds and self-test results on disk. An entry is written
// whole and checked when read, so processes can share the cache, and a missing, damaged or
// read-only one only costs time.
#ifndef METRIC_BASE_CACHE_H
#define METRIC_BASE_CACHE_H

#include "base/memory.h"

#include <limits.h>
#include <stdatomic.h>

#define HASH_SEED 0xcbf29ce484222325U

struct cache {
    char folder[PATH_MAX - 64]; // This is empty if there is no cache.
    uint64_t identity;          // This identifies what the entries are valid for, such as a driver.
    atomic_bool is_pruned;      // Only the first new entry looks at the size of the folder.
};

enum cache_kind {
    CACHE_PIPELINE,
    CACHE_SHADER,
    CACHE_SHAPE,
    CACHE_SPEEDUP,
    CACHE_START,
    CACHE_VERDICT,
    CACHE_KINDS
};
// An entry's file has its kind as its extension.
extern const char *const metric_cache_extensions[CACHE_KINDS];

uint64_t metric_hash_bytes(uint64_t hash, const void *data, size_t size);

void metric_cache_init(struct cache *cache, uint64_t identity);
// Returns the entry, for the caller to free, or NULL.
void *metric_cache_load(const struct cache *cache, enum cache_kind kind, uint64_t key,
                        size_t *size);
// Returns an entry that holds one positive double, or 0.
double metric_cache_load_number(const struct cache *cache, enum cache_kind kind, uint64_t key);
metric_status metric_cache_store(struct cache *cache, enum cache_kind kind, uint64_t key,
                                 const void *data, size_t size, metric_error *error);

// If the folder's entries take too much room, removes those that have gone unused the longest. This
// function is in cache_prune.c.
void metric_cache_prune(const char *folder);

#endif
