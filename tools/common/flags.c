#include "common/flags.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_FLAGS = 96,
    FIRST_CODE = 256,
    HELP_COLUMN = 28
};

void words_add(struct words *words, const char *word)
{
    words->items = reallocate(words->items, words->count + 1, sizeof *words->items);
    words->items[words->count++] = word;
}

bool parse_choice(const char *flag, const char *text, const char *const choices[], uint32_t *index,
                  metric_error *error)
{
    explain_failure(error, "--%s cannot be \"%s\"; it is one of:", flag, text);
    for (uint32_t i = 0; choices[i]; i++) {
        if (!strcmp(text, choices[i])) {
            *index = i;
            return true;
        }
        explain_failure(error, "%s %s", error->message, choices[i]);
    }
    return false;
}

// Decimal, 0x hexadecimal or leading-0 octal, as libvmaf reads them.
static bool parse_number(const struct flag *flag, const char *text, metric_error *error)
{
    char *end;
    errno = 0;
    const long long number = strtoll(text, &end, 0);
    const long long least = flag->kind == FLAG_MASK ? INT32_MIN : 0;
    if (end == text || *end || errno || number < least || number > UINT32_MAX)
        return FAIL(error, "--%s needs a whole number from 0 to %u, not \"%s\"", flag->name,
                    UINT32_MAX, text);
    *(uint32_t *)flag->target = (uint32_t)number;
    return true;
}

static bool apply(const struct flag *flag, const char *text, metric_error *error)
{
    switch (flag->kind) {
    case FLAG_SWITCH:
        *(bool *)flag->target = true;
        return true;
    case FLAG_TEXT:
    case FLAG_WORD:
        *(const char **)flag->target = flag->kind == FLAG_TEXT ? text : flag->name;
        return true;
    case FLAG_LIST:
        words_add(flag->target, text);
        return true;
    case FLAG_CALL:
        return flag->parse(flag->target, flag->name, text, error);
    default:
        return parse_number(flag, text, error);
    }
}

struct parser {
    const struct flag *flags[MAX_FLAGS];
    struct option options[MAX_FLAGS + 1];
    char letters[2 * MAX_FLAGS + 2];
    int count;
};

static void parser_init(struct parser *parser, const struct flag *const tables[])
{
    char *letter = parser->letters;
    *letter++ = ':';
    for (; *tables; tables++) {
        for (const struct flag *flag = *tables; flag->name && parser->count < MAX_FLAGS; flag++) {
            const int code = flag->letter ? flag->letter : FIRST_CODE + parser->count;
            parser->options[parser->count] =
                (struct option){flag->name, !!flag->argument, NULL, code};
            parser->flags[parser->count++] = flag;
            if (flag->letter)
                *letter++ = flag->letter;
            if (flag->letter && flag->argument)
                *letter++ = ':';
        }
    }
}

static const struct flag *find_flag(const struct parser *parser, int code)
{
    for (int i = 0; i < parser->count; i++) {
        if (parser->options[i].val == code)
            return parser->flags[i];
    }
    return NULL;
}

static bool parse_words(const struct flag *const tables[], int argc, char **argv, bool lenient,
                        struct words *positional, metric_error *error)
{
    struct parser parser = {0};
    parser_init(&parser, tables);
    for (int code; (code = getopt_long(argc, argv, parser.letters, parser.options, NULL)) != -1;) {
        const struct flag *flag = find_flag(&parser, code);
        if (flag && !apply(flag, optarg, error))
            return false;
        if (flag)
            continue;
        const struct flag *misused = find_flag(&parser, optopt);
        if (misused)
            return FAIL(error, "--%s %s", misused->name,
                        code == ':' ? "needs a value; for help, use --help" : "takes no value");
        if (optopt)
            explain_failure(error, "unknown flag -%c", optopt);
        else
            explain_failure(error, "unknown or ambiguous flag %s", argv[optind - 1]);
        if (!lenient)
            return FAIL(error, "%s; see --help", error->message);
        warning("%s", error->message);
    }
    while (optind < argc)
        words_add(positional, argv[optind++]);
    return true;
}

bool flags_parse(const struct flag *const tables[], int argc, char **argv, bool lenient,
                 struct words *positional, metric_error *error)
{
    // getopt keeps its state in globals, and starts afresh when optind is 0.
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    optind = 0;
    const bool parsed = parse_words(tables, argc, argv, lenient, positional, error);
    pthread_mutex_unlock(&lock);
    return parsed;
}

void flags_print_help(FILE *out, const char *introduction, const struct flag *const tables[])
{
    fputs(introduction, out);
    for (; *tables; tables++) {
        fputc('\n', out);
        for (const struct flag *flag = *tables; flag->name; flag++) {
            if (!flag->help)
                continue;
            int width =
                flag->letter ? fprintf(out, "  -%c, ", flag->letter) : fprintf(out, "      ");
            width += fprintf(out, "--%s %s", flag->name, flag->argument ? flag->argument : "");
            fprintf(out, "%*s %s\n", MAX(HELP_COLUMN - width, 0), "", flag->help);
        }
    }
}
