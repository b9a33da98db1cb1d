// Turns a command's arguments into those that a shell of another system would pass.
#ifndef METRIC_OS_WINDOWS_ARGUMENTS_H
#define METRIC_OS_WINDOWS_ARGUMENTS_H

#include <stdbool.h>
#include <wchar.h>

struct arguments {
    int count;
    char **texts; // These are UTF-8, and the list ends with NULL.
};

// Appends the argument or, if its last part has * or ? and matches any names, those paths in order.
// Returns false if memory runs out.
bool metric_arguments_add(struct arguments *arguments, const wchar_t *argument);

#endif
