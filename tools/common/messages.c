#include "common/messages.h"

#include "common/interrupts.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static struct {
    const char *error_prefix, *warning_prefix;
    int fatal_code;
    bool status_shown; // guarded by stderr's lock
} messages = {"error: ", "warning: ", 1, false};

static _Thread_local const struct listener *thread_listener;

void messages_init(const char *error_prefix, const char *warning_prefix, int fatal_code)
{
    messages.error_prefix = error_prefix;
    messages.warning_prefix = warning_prefix;
    messages.fatal_code = fatal_code;
    interrupts_catch();
}

void explain_failure(metric_error *error, const char *format, ...)
{
    // The old message may be among the arguments.
    metric_error cause;
    va_list args;
    va_start(args, format);
    vsnprintf(cause.message, sizeof cause.message, format, args);
    va_end(args);
    *error = cause;
}

bool flush_stdout(metric_error *error)
{
    errno = 0;
    return !(fflush(stdout) || ferror(stdout)) ||
           FAIL(error, "cannot write to standard output: %s", strerror(errno ? errno : EIO));
}

void show_status(const char *line)
{
    flockfile(stderr);
    if (messages.status_shown || line[0])
        fprintf(stderr, "\r%s\033[K", line);
    messages.status_shown = line[0];
    funlockfile(stderr);
}

static void print_message(const char *prefix, char *text)
{
    // A file's name must not steer the terminal.
    for (char *c = text; *c; c++) {
        if (((unsigned char)*c < ' ' && *c != '\n') || *c == 0x7f)
            *c = '?';
    }
    flockfile(stderr);
    show_status("");
    fprintf(stderr, "%s%s\n", prefix, text);
    funlockfile(stderr);
}

void print_error(const metric_error *error)
{
    metric_error copy = *error;
    print_message(messages.error_prefix, copy.message);
}

void print_warning(void *context, const char *message)
{
    (void)context;
    metric_error copy;
    explain_failure(&copy, "%s", message);
    print_message(messages.warning_prefix, copy.message);
}

void warning(const char *format, ...)
{
    metric_error text;
    va_list args;
    va_start(args, format);
    vsnprintf(text.message, sizeof text.message, format, args);
    va_end(args);
    if (thread_listener)
        thread_listener->warn(thread_listener->context, text.message);
    else
        print_warning(NULL, text.message);
}

const struct listener *messages_listen(const struct listener *listener)
{
    const struct listener *before = thread_listener;
    thread_listener = listener;
    return before;
}

struct errand {
    void (*work)(void *context);
    void *context;
    const struct listener *listener;
};

static void *run_errand(void *context)
{
    const struct errand errand = *(struct errand *)context;
    free(context);
    thread_listener = errand.listener;
    errand.work(errand.context);
    return NULL;
}

bool thread_start(pthread_t *thread, void (*work)(void *context), void *context)
{
    struct errand *errand = allocate(1, sizeof *errand);
    *errand = (struct errand){work, context, thread_listener};
    if (!pthread_create(thread, NULL, run_errand, errand))
        return true;
    free(errand);
    return false;
}

void warn_for_library(void *context, const char *message)
{
    (void)context;
    warning("%s", message);
}

static void *checked(void *memory)
{
    if (memory)
        return memory;
    print_error(&(metric_error){"out of memory"});
    _exit(messages.fatal_code);
}

void *allocate(size_t count, size_t size)
{
    return checked(calloc(MAX(count, 1), MAX(size, 1)));
}

void *reallocate(void *memory, size_t count, size_t size)
{
    return checked(reallocarray(memory, MAX(count, 1), MAX(size, 1)));
}

char *format_text(const char *format, ...)
{
    char *text;
    va_list args;
    va_start(args, format);
    const int length = vasprintf(&text, format, args);
    va_end(args);
    return checked(length < 0 ? NULL : text);
}

bool resize(void *array, size_t count, size_t size, metric_error *error)
{
    void *memory;
    memcpy(&memory, array, sizeof memory);
    memory = reallocarray(memory, MAX(count, 1), MAX(size, 1));
    if (!memory)
        return FAIL(error, "out of memory");
    memcpy(array, &memory, sizeof memory);
    return true;
}

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

int compare_doubles(const void *a, const void *b)
{
    const double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}
