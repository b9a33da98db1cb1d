#include "compat/libvmaf/log.h"

#include <stdarg.h>
#include <unistd.h>

// For the whole process, because models and pictures have no context.
static _Atomic int shown_level = VMAF_LOG_LEVEL_INFO;

void metric_vmaf_log_set_level(enum VmafLogLevel level)
{
    shown_level = (int)level;
}

void metric_vmaf_log_message(enum VmafLogLevel level, const char *format, ...)
{
    static const char *const names[] = {"", "ERROR", "WARNING", "INFO", "DEBUG"};
    static const int colours[] = {0, 31, 33, 32, 34};
    if ((int)level > shown_level)
        return;
    flockfile(stderr);
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "libvmaf \033[%dm%s\033[0m ", colours[level], names[level]);
    else
        fprintf(stderr, "libvmaf %s ", names[level]);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    funlockfile(stderr);
}

void metric_vmaf_log_warning(void *context, const char *message)
{
    (void)context;
    metric_vmaf_log_message(VMAF_LOG_LEVEL_WARNING, "%s", message);
}
