// Command lines in GNU style, from tables that also give the help text.
#ifndef TOOLS_COMMON_FLAGS_H
#define TOOLS_COMMON_FLAGS_H

#include "common/messages.h"

#include <stdio.h>

struct words {
    const char **items;
    uint32_t count;
};

void words_add(struct words *words, const char *word);

enum flag_kind {
    FLAG_SWITCH, // sets a bool
    FLAG_TEXT,   // sets a const char *
    FLAG_LIST,   // adds to a struct words
    FLAG_NUMBER, // sets a uint32_t
    FLAG_MASK,   // likewise, and a negative number wraps
    FLAG_WORD,   // sets a const char * to the flag's own name
    FLAG_CALL,   // calls `parse`
};

// A table ends with a NULL name. A flag without help is left out of the help text.
struct flag {
    const char *name;
    char letter;
    enum flag_kind kind;
    void *target;
    const char *argument, *help;
    bool (*parse)(void *target, const char *name, const char *text, metric_error *error);
};

// `tables` ends with NULL. With `lenient`, an unknown flag is only a warning.
bool flags_parse(const struct flag *const tables[], int argc, char **argv, bool lenient,
                 struct words *positional, metric_error *error);
void flags_print_help(FILE *out, const char *introduction, const struct flag *const tables[]);

// Sets *index to the position of `text` among the NULL-terminated `choices`.
bool parse_choice(const char *flag, const char *text, const char *const choices[], uint32_t *index,
                  metric_error *error);

#endif
