// Messages and return codes. Unlike libmetric, libvmaf prints on stderr.
#ifndef METRIC_COMPAT_LIBVMAF_LOG_H
#define METRIC_COMPAT_LIBVMAF_LOG_H

#include <libvmaf/libvmaf.h>
#include <metric/metric.h>

#include <errno.h>

// Returns a failure from the enclosing function. Use it only where there is nothing to undo.
#define CHECK(call)                                                                                \
    do {                                                                                           \
        const int checked = (call);                                                                \
        if (checked)                                                                               \
            return checked;                                                                        \
    } while (0)

#define REFUSE(...) (metric_vmaf_log_message(VMAF_LOG_LEVEL_ERROR, __VA_ARGS__), -EINVAL)

void metric_vmaf_log_set_level(enum VmafLogLevel level);
void metric_vmaf_log_message(enum VmafLogLevel level, const char *format, ...) METRIC_PRINTF(2);
// Logs libmetric's warnings, as a metric_warn_fn.
void metric_vmaf_log_warning(void *context, const char *message);

// Turns libmetric's status into libvmaf's return code, and logs a failure.
static inline int code_of(metric_status status, const metric_error *error)
{
    if (status >= METRIC_OK)
        return 0;
    metric_vmaf_log_message(VMAF_LOG_LEVEL_ERROR, "%s", error->message);
    return status == METRIC_ERR_MEMORY ? -ENOMEM : -EINVAL;
}

#endif
