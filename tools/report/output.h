// Files that are replaced whole or not at all.
#ifndef TOOLS_REPORT_OUTPUT_H
#define TOOLS_REPORT_OUTPUT_H

#include "common/settings.h"

#include <stdio.h>

// "-", or any other name of the file that standard output goes to.
bool output_is_stdout(const char *path);
// Whether both name one regular file, or would once it is written. "-" is standard input.
bool is_same_file(const char *path, const char *other);
// Finds out, before the work is done, most of what would stop the writing.
// An input or a model is never replaced. `more_inputs` may be NULL.
bool output_check(const char *path, const struct settings *settings,
                  const struct words *more_inputs, metric_error *error);
bool output_write(const char *path, void (*write)(FILE *out, const void *context),
                  const void *context, metric_error *error);

#endif
