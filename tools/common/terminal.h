// How the commands show errors, warnings and progress on standard error.
#ifndef TOOLS_COMMON_TERMINAL_H
#define TOOLS_COMMON_TERMINAL_H

#include "base/log.h"

// Sets the text that comes before each error and each warning.
void terminal_init(const char *error_prefix, const char *warning_prefix);

void print_error(const char *message);
// This is a metric_warn_fn, which ignores its context. Any thread can call it.
void print_warning(void *context, const char *message);
// A log that calls print_warning().
extern const struct log terminal_log;

// Shows a line until the next one, or a message, replaces it. An empty line clears it.
void show_status(const char *line);

// Fails if something that was printed could not be written.
metric_status flush_stdout(metric_error *error);

#endif
