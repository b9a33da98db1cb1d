// Windows' shells leave wildcards to the program. The C library's own expansion would not do: it
// damages paths that start with \\?\, and lets *1.mp4 match any file by a short name such as
// ENCODE~1.MP4.
#include "os/windows/arguments.h"

#include "os/path.h"
#include "os/text.h"
#include "os/windows/win32.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

// Takes over the text, which is NULL if memory has run out.
static bool append(struct arguments *arguments, char *text)
{
    char **texts =
        text ? realloc(arguments->texts, ((size_t)arguments->count + 2) * sizeof *texts) : NULL;
    if (!texts) {
        free(text);
        return false;
    }
    texts[arguments->count++] = text;
    texts[arguments->count] = NULL;
    arguments->texts = texts;
    return true;
}

static const char *skip_character(const char *text)
{
    do
        text++;
    while ((*text & 0xc0) == 0x80);
    return text;
}

static bool matches(const char *pattern, const char *name)
{
    // After a mismatch, the last star takes one more character.
    const char *after_star = NULL, *rest = NULL;
    while (*name) {
        if (*pattern == '*') {
            after_star = ++pattern;
            rest = name;
        } else if (*pattern == '?' || tolower((uint8_t)*pattern) == tolower((uint8_t)*name)) {
            name = *pattern++ == '?' ? skip_character(name) : name + 1;
        } else if (after_star) {
            pattern = after_star;
            name = rest = skip_character(rest);
        } else {
            return false;
        }
    }
    return !pattern[strspn(pattern, "*")];
}

struct expansion {
    struct arguments *arguments;
    const char *folder, *pattern;
    bool is_complete;
};

static bool add_if_matching(void *context, const char *name)
{
    struct expansion *self = context;
    if (name[0] == '.' || !matches(self->pattern, name))
        return true;
    char *path;
    self->is_complete =
        asprintf(&path, "%s%s", self->folder, name) >= 0 && append(self->arguments, path);
    return self->is_complete;
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static bool add_matches(struct arguments *arguments, const char *text)
{
    const char *pattern = metric_path_name(text);
    if (!strpbrk(pattern, "*?"))
        return true;
    char *folder = strndup(text, (size_t)(pattern - text));
    if (!folder)
        return false;
    const int first = arguments->count;
    struct expansion expansion = {arguments, folder, pattern, true};
    const int cause = metric_path_list(folder[0] ? folder : ".", add_if_matching, &expansion);
    free(folder);
    // A listing that broke off must not pass for the whole folder.
    while (cause && arguments->count > first)
        free(arguments->texts[--arguments->count]);
    if (arguments->count > first)
        qsort(arguments->texts + first, (size_t)(arguments->count - first), sizeof(char *),
              compare_texts);
    return expansion.is_complete && cause != ENOMEM;
}

bool metric_arguments_add(struct arguments *arguments, const wchar_t *argument)
{
    char *text = metric_win32_to_utf8(argument);
    const int before = arguments->count;
    const bool is_complete = text && add_matches(arguments, text);
    if (is_complete && arguments->count == before)
        return append(arguments, text);
    free(text);
    return is_complete;
}
