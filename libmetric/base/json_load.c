#include "base/json_load.h"

#include "base/error.h"

#include <errno.h>

struct json_source {
    const char *next, *end;
    bool ran_out;
};

struct json_extent metric_json_measure(const char *text, size_t size)
{
    struct json_extent extent = {1, 0};
    bool quoted = false;
    for (size_t at = 0, depth = 0; at < size; at++) {
        const char letter = text[at];
        quoted ^= letter == '"';
        if (quoted) {
            at += letter == '\\';
            continue;
        }
        const bool opens = letter == '[' || letter == '{';
        extent.values += opens || letter == ',';
        depth += opens;
        depth -= depth && (letter == ']' || letter == '}');
        extent.depth = depth > extent.depth ? depth : extent.depth;
    }
    return extent;
}

// Jansson drops a character that it has no memory for, and carries on. Only errno tells, until the
// next number clears it, so errno is watched at every byte.
static size_t next_byte(void *buffer, size_t capacity, void *context)
{
    (void)capacity;
    struct json_source *source = context;
    source->ran_out |= errno == ENOMEM;
    if (source->ran_out || source->next == source->end)
        return 0;
    *(char *)buffer = *source->next++;
    return 1;
}

metric_status metric_json_load(const char *text, size_t size, size_t flags, json_t **root,
                               json_error_t *problem, metric_error *error)
{
    struct json_source source = {text, text + size, false};
    errno = 0;
    *root = json_load_callback(next_byte, &source, flags, problem);
    if (!source.ran_out && errno != ENOMEM)
        return METRIC_OK;
    json_decref(*root);
    *root = NULL;
    return FAIL_MEMORY(error);
}
