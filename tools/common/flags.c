#include "common/flags.h"

#include "base/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    HELP_COLUMN = 28
};

metric_status string_list_add(struct string_list *list, const char *item, metric_error *error)
{
    const char **added = APPEND(list->items, list->count);
    if (!added)
        return FAIL_MEMORY(error);
    *added = item;
    return METRIC_OK;
}

metric_status string_list_add_all(struct string_list *list, const char *const items[],
                                  uint32_t count, metric_error *error)
{
    for (uint32_t i = 0; i < count; i++) {
        if (!items || !items[i])
            return FAIL(error, METRIC_ERR_ARGUMENT, "a list in the parameters lacks a string");
        TRY(string_list_add(list, items[i], error));
    }
    return METRIC_OK;
}

metric_status flags_parse_choice(const char *name, const char *text, const char *const choices[],
                                 uint32_t *index, metric_error *error)
{
    for (uint32_t i = 0; choices[i]; i++) {
        if (!strcmp(text, choices[i])) {
            *index = i;
            return METRIC_OK;
        }
    }
    metric_explain(error, "--%s cannot be \"%s\"; it is one of:", name, text);
    for (; *choices; choices++)
        metric_explain_more(error, " %s", *choices);
    return METRIC_ERR_ARGUMENT;
}

// A number is decimal, hexadecimal after 0x, or octal after a 0, because libvmaf reads it so.
static metric_status parse_number(const struct flag *flag, void *target, const char *text,
                                  metric_error *error)
{
    char *end;
    errno = 0;
    const long long number = strtoll(text, &end, 0);
    const long long least = flag->kind == FLAG_MASK ? INT32_MIN : 0;
    if (end == text || *end || errno || number < least || number > UINT32_MAX)
        return FAIL(error, METRIC_ERR_ARGUMENT,
                    "--%s needs a whole number from 0 to %u, not \"%s\"", flag->name, UINT32_MAX,
                    text);
    if (flag->kind == FLAG_NUMBER64)
        *(uint64_t *)target = (uint64_t)number;
    else
        *(uint32_t *)target = (uint32_t)number;
    return METRIC_OK;
}

// A flag that an argument names, and the variable that it sets. Both are NULL if there is none.
struct match {
    const struct flag *flag;
    void *target;
};

static metric_status apply(struct match match, const char *text, metric_error *error)
{
    const struct flag *flag = match.flag;
    switch (flag->kind) {
    case FLAG_SWITCH:
        *(bool *)match.target = true;
        break;
    case FLAG_BITS:
        *(uint32_t *)match.target |= flag->value;
        break;
    case FLAG_CONSTANT:
        *(uint32_t *)match.target = flag->value;
        break;
    case FLAG_TEXT:
        *(const char **)match.target = text;
        break;
    case FLAG_LIST:
        return string_list_add(match.target, text, error);
    case FLAG_NUMBER:
    case FLAG_NUMBER64:
    case FLAG_MASK:
        return parse_number(flag, match.target, text, error);
    case FLAG_CHOICE:
        return flags_parse_choice(flag->name, text, flag->choices, match.target, error);
    case FLAG_CALL:
        return flag->parse(match.target, flag->name, text, error);
    case FLAG_IGNORED:
        break;
    }
    return METRIC_OK;
}

static struct match find_letter(const struct flag_table *table, char letter)
{
    for (; table->flags; table++) {
        for (const struct flag *flag = table->flags; flag->name; flag++) {
            if (flag->letter == letter)
                return (struct match){flag, (char *)table->base + flag->offset};
        }
    }
    return (struct match){0};
}

// A whole name always matches. An abbreviation must fit only one flag of the earliest release that
// it fits at all.
static struct match find_name(const struct flag_table *table, const char *name, size_t length)
{
    struct match earliest = {0};
    bool ambiguous = false;
    for (; table->flags; table++) {
        for (const struct flag *flag = table->flags; flag->name; flag++) {
            const struct match match = {flag, (char *)table->base + flag->offset};
            if (strncmp(flag->name, name, length) != 0)
                continue;
            if (!flag->name[length])
                return match;
            if (!earliest.flag || flag->release < earliest.flag->release) {
                earliest = match;
                ambiguous = false;
            } else if (flag->release == earliest.flag->release) {
                ambiguous = true;
            }
        }
    }
    return ambiguous ? (struct match){0} : earliest;
}

// The arguments that have not been read yet.
struct cursor {
    const char *const *arguments;
    uint32_t count, next;
};

// `value` is the text that is attached to the flag. If it is NULL, the next argument is the value.
static metric_status take_value(struct match match, const char *value, struct cursor *cursor,
                                metric_error *error)
{
    if (!value && cursor->next == cursor->count)
        return FAIL(error, METRIC_ERR_ARGUMENT, "--%s needs a value; for help, use --help",
                    match.flag->name);
    return apply(match, value ? value : cursor->arguments[cursor->next++], error);
}

static metric_status report_unknown(const struct flag_parser *parser, const char *what,
                                    const char *flag, metric_error *error)
{
    if (!parser->unknown_flags)
        return FAIL(error, METRIC_ERR_ARGUMENT, "%s flag %s; see --help", what, flag);
    metric_warn(parser->unknown_flags, "%s flag %s", what, flag);
    return METRIC_OK;
}

static metric_status parse_long(const struct flag_parser *parser, const char *argument,
                                struct cursor *cursor, metric_error *error)
{
    const char *name = argument + 2;
    const size_t length = strcspn(name, "=");
    const char *value = name[length] ? name + length + 1 : NULL;
    const struct match match = find_name(parser->tables, name, length);
    if (!match.flag)
        return report_unknown(parser, "unknown or ambiguous", argument, error);
    if (match.flag->argument)
        return take_value(match, value, cursor, error);
    return value ? FAIL(error, METRIC_ERR_ARGUMENT, "--%s takes no value", match.flag->name)
                 : apply(match, "", error);
}

// Reads a cluster such as "-qn". A letter that takes a value ends it, as in "-qw1920".
static metric_status parse_letters(const struct flag_parser *parser, const char *argument,
                                   struct cursor *cursor, metric_error *error)
{
    for (const char *letter = argument + 1; *letter; letter++) {
        const struct match match = find_letter(parser->tables, *letter);
        if (match.flag && match.flag->argument)
            return take_value(match, letter[1] ? letter + 1 : NULL, cursor, error);
        const char flag[] = {'-', *letter, '\0'};
        TRY(match.flag ? apply(match, "", error) : report_unknown(parser, "unknown", flag, error));
    }
    return METRIC_OK;
}

metric_status flags_parse(const struct flag_parser *parser, const char *const arguments[],
                          uint32_t count, metric_error *error)
{
    struct cursor cursor = {arguments, count, 0};
    while (cursor.next < count) {
        const char *argument = arguments[cursor.next++];
        if (!strcmp(argument, "--"))
            return string_list_add_all(parser->positional, arguments + cursor.next,
                                       count - cursor.next, error);
        if (argument[0] != '-' || !argument[1])
            TRY(string_list_add(parser->positional, argument, error));
        else if (argument[1] == '-')
            TRY(parse_long(parser, argument, &cursor, error));
        else
            TRY(parse_letters(parser, argument, &cursor, error));
    }
    return METRIC_OK;
}

void flags_print_help(FILE *out, const struct flag *flags)
{
    fputc('\n', out);
    for (const struct flag *flag = flags; flag->name; flag++) {
        if (!flag->help)
            continue;
        int width = flag->letter ? fprintf(out, "  -%c, ", flag->letter) : fprintf(out, "      ");
        width += fprintf(out, "--%s %s", flag->name, flag->argument ? flag->argument : "");
        fprintf(out, "%*s %s\n", MAX(HELP_COLUMN - width, 0), "", flag->help);
    }
}
