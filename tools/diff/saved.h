// Reads a saved report, ours or libvmaf's, in any of the four formats.
#ifndef TOOLS_DIFF_SAVED_H
#define TOOLS_DIFF_SAVED_H

#include "common/diagnostic.h"

// A value's place is its frame's number, or one of these.
enum {
    PLACE_MIN = -5,
    PLACE_MAX,
    PLACE_MEAN,
    PLACE_HARMONIC_MEAN,
    PLACE_AGGREGATE
};

// The name of a negative place is at the index place - PLACE_MIN.
extern const char *const place_names[];

struct saved_value {
    int64_t place;
    uint32_t key;
    double value; // Any value that is not finite becomes NaN, since JSON cannot tell those apart.
};

struct saved {
    struct saved_value *values;
    size_t count, capacity;
    bool has_pooled; // Whether the format holds pooled and aggregate values.
};

// Adds new keys to `keys`, which owns them, and numbers the values' keys by that list.
// `earlier` is the report that brought the keys so far, or NULL.
bool saved_read(const char *path, struct string_list *keys, const struct saved *earlier,
                struct saved *saved, metric_error *error);

#endif
