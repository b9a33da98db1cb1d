// Reads command lines in GNU style, from tables that also give the help text. Reading never prints
// or exits, and keeps no global state.
#ifndef TOOLS_COMMON_FLAGS_H
#define TOOLS_COMMON_FLAGS_H

#include "base/log.h"

#include <stdio.h>

// The list owns its array, which the user frees, but not the strings.
struct string_list {
    const char **items;
    uint32_t count;
};

metric_status string_list_add(struct string_list *list, const char *item, metric_error *error);
metric_status string_list_add_all(struct string_list *list, const char *const items[],
                                  uint32_t count, metric_error *error);

// What a flag does to its target.
enum flag_kind {
    FLAG_SWITCH,   // Sets a bool.
    FLAG_BITS,     // Sets the bits of `value` in a uint32_t.
    FLAG_CONSTANT, // Sets a uint32_t to `value`.
    FLAG_TEXT,     // Sets a const char *.
    FLAG_LIST,     // Adds to a struct string_list.
    FLAG_NUMBER,   // Sets a uint32_t.
    FLAG_NUMBER64, // Sets a uint64_t, but takes the same numbers as FLAG_NUMBER.
    FLAG_MASK,     // Sets a uint32_t, and lets a negative number wrap around.
    FLAG_CHOICE,   // Sets a uint32_t to the argument's position among `choices`.
    FLAG_CALL,     // Calls `parse`.
    FLAG_IGNORED,  // Does nothing.
};

struct flag {
    const char *name;
    char letter;
    enum flag_kind kind;
    size_t offset;        // The target's place in the struct that the table fills.
    const char *argument; // What the help calls the argument; NULL if the flag takes none.
    const char *help;     // NULL leaves the flag out of the help.
    // The release that added the flag, counted from 0. An abbreviation that matches several flags
    // means the one of the earliest release, so a new flag never breaks an old abbreviation.
    uint32_t release;
    uint32_t value;
    const char *const *choices; // The list ends with NULL.
    metric_status (*parse)(void *target, const char *name, const char *text, metric_error *error);
};

// An array of flags, which ends with a NULL name, and the struct that they fill.
struct flag_table {
    const struct flag *flags;
    void *base;
};

struct flag_parser {
    const struct flag_table *tables; // The array ends with NULL flags.
    struct string_list *positional;  // Receives the arguments that are not flags.
    const struct log *unknown_flags; // If it is set, an unknown flag is only a warning to it.
};

// The arguments do not include the command's name. The targets point into them afterwards.
metric_status flags_parse(const struct flag_parser *parser, const char *const arguments[],
                          uint32_t count, metric_error *error);
// Prints a blank line, then a line for each flag.
void flags_print_help(FILE *out, const struct flag *flags);

// Sets *index to the position of `text` among `choices`, which end with NULL.
metric_status flags_parse_choice(const char *name, const char *text, const char *const choices[],
                                 uint32_t *index, metric_error *error);

#endif
