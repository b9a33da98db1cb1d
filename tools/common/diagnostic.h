// What the two diagnostic commands, metric-diff and metric-bench, share. Every failure gives them
// the same exit code, so their functions return false with a message, and not a status.
#ifndef TOOLS_COMMON_DIAGNOSTIC_H
#define TOOLS_COMMON_DIAGNOSTIC_H

#include "base/memory.h"
#include "common/settings.h"
#include "common/terminal.h"

enum {
    EXIT_EQUAL,
    EXIT_DIFFERENT,
    EXIT_TROUBLE
};

// Explains a failure, and gives false.
#define TROUBLE(error, ...) (metric_explain(error, __VA_ARGS__), false)

// Catches signals, silences libav, and reads the command's own flags and the shared ones. It prints
// the help or the version if that is asked for. Free the settings even if this fails.
bool diagnostic_start(struct settings *settings, const char *introduction, struct flag_table own,
                      int argc, char **argv, metric_error *error);
// Prints the error unless the work is `done`, and returns the exit code.
int diagnostic_end(bool done, bool equal, metric_error *error);

// The parameters of the one device that the flags describe.
struct metric_device_params diagnostic_device_params(const struct settings *settings);

// These end the program if memory runs out. The caller frees what they return.
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull)); // The memory is zeroed.
void *reallocate(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
char *format_text(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));
char *describe_device(const struct metric_device_info *info);
void append_string(struct string_list *list, const char *item);

#endif
