// How the tools fail, warn and allocate.
#ifndef TOOLS_COMMON_MESSAGES_H
#define TOOLS_COMMON_MESSAGES_H

#include <metric/metric.h>
#include <pthread.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

// Names the cause, and is false.
#define FAIL(error, ...) (explain_failure(error, __VA_ARGS__), false)
// Puts "CONTEXT: " before the cause, and is false.
#define FAIL_IN(error, context) (explain_failure(error, "%s: %s", context, (error)->message), false)

void explain_failure(metric_error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

// For a command's main(): what comes before errors and warnings, and the exit code for lack of
// memory. It also catches the signals that end a command.
void messages_init(const char *error_prefix, const char *warning_prefix, int fatal_code);
void print_error(const metric_error *error);
void warning(const char *format, ...) __attribute__((format(printf, 1, 2)));
void warn_for_library(void *context, const char *message);

// Takes the warnings of one thread, and of those that it starts, in place of the terminal.
struct listener {
    metric_warn_fn warn;
    void *context;
};
// Returns the one before. NULL stands for the terminal.
const struct listener *messages_listen(const struct listener *listener);
bool thread_start(pthread_t *thread, void (*work)(void *context), void *context);
void print_warning(void *context, const char *message);

// Fails if something that was printed could not be written.
bool flush_stdout(metric_error *error);

// Shows a line on the terminal until the next one, or a message, replaces it. "" clears it.
void show_status(const char *line);

// These end the program if memory runs out. New memory from the first is zeroed.
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));
void *reallocate(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
char *format_text(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

// For an array that can be large. `array` points to its pointer, which a failure leaves as it was.
bool resize(void *array, size_t count, size_t size, metric_error *error);

double seconds_now(void);
// For qsort().
int compare_doubles(const void *a, const void *b);

#endif
