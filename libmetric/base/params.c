#include "base/params.h"

#include "base/memory.h"

#include <string.h>

enum {
    // No struct of ours comes near this size, so a larger one is an uninitialised field.
    MAX_PARAMS_BYTES = 4096
};

metric_status metric_params_read(void *ours, size_t size, const void *theirs, metric_error *error)
{
    memset(ours, 0, size);
    if (!theirs)
        return METRIC_OK;
    const size_t their_size = *(const size_t *)theirs;
    if (their_size < sizeof(size_t) || their_size > MAX_PARAMS_BYTES)
        return FAIL(error, METRIC_ERR_ARGUMENT, "the parameters' size field is not set");
    for (size_t i = size; i < their_size; i++) {
        if (((const char *)theirs)[i])
            return FAIL(error, METRIC_ERR_ARGUMENT, "the parameters need a newer libmetric");
    }
    memcpy(ours, theirs, MIN(size, their_size));
    return METRIC_OK;
}
