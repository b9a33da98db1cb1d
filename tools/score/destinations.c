#include "score/destinations.h"

#include "report/output.h"

#include <stdlib.h>
#include <string.h>

static const char placeholder[] = "{name}";

// Encodes are named as briefly as tells them apart.
enum naming {
    BY_STEM,
    BY_FILE,
    BY_POSITION
};

static char *name_of(const char *path, uint32_t position, enum naming naming)
{
    const char *slash = strrchr(path, '/'), *file = slash ? slash + 1 : path,
               *dot = strrchr(file, '.');
    if (!strcmp(path, "-"))
        file = "stdin";
    const int length =
        (int)(naming != BY_FILE && dot && dot > file ? (size_t)(dot - file) : strlen(file));
    return naming == BY_POSITION ? format_text("%.*s-%u", length, file, position + 1)
                                 : format_text("%.*s", length, file);
}

static char *expand(const char *pattern, const char *name)
{
    char *path = format_text("%s", "");
    for (const char *found; *pattern; pattern = found ? found + strlen(placeholder) : "") {
        found = strstr(pattern, placeholder);
        char *longer = found ? format_text("%s%.*s%s", path, (int)(found - pattern), pattern, name)
                             : format_text("%s%s", path, pattern);
        free(path);
        path = longer;
    }
    return path;
}

// False if two encodes get the same path.
static bool expand_all(struct destinations *destinations, const struct input_settings *input,
                       enum naming naming)
{
    bool distinct = true;
    for (uint32_t e = 0; e < input->encode_count; e++) {
        char *name = name_of(input->encodes[e], e, naming);
        free(destinations->paths[e]);
        destinations->paths[e] = expand(destinations->pattern, name);
        free(name);
        for (uint32_t earlier = 0; earlier < e; earlier++)
            distinct &= strcmp(destinations->paths[earlier], destinations->paths[e]) != 0;
    }
    return distinct;
}

bool destinations_expand(struct destinations *destinations, const struct settings *settings,
                         metric_error *error)
{
    if (!destinations->pattern)
        return true;
    if (!destinations->format) {
        const char *dot = strrchr(destinations->pattern, '.');
        destinations->format = dot && !settings->as_libvmaf ? dot + 1 : "xml";
    }
    if (settings->as_libvmaf) {
        destinations->paths[0] = format_text("%s", destinations->pattern);
        return true;
    }
    for (enum naming naming = BY_STEM; naming <= BY_POSITION; naming++) {
        if (expand_all(destinations, &settings->input, naming))
            return true;
    }
    return FAIL(error, "with several encodes, the path after -o needs %s in it", placeholder);
}

bool destinations_check(const struct destinations *destinations, const struct settings *settings,
                        const struct words *parts, metric_error *error)
{
    const char *html = destinations->html;
    for (uint32_t e = 0; e < METRIC_MAX_ENCODES && destinations->paths[e]; e++) {
        const char *path = destinations->paths[e];
        if (!output_check(path, settings, parts, error))
            return false;
        if (html && (is_same_file(path, html) || !strcmp(path, html)))
            return FAIL(error, "-o and --html name the same output, %s", path);
    }
    return !html || output_check(html, settings, parts, error);
}

bool destinations_use_stdout(const struct destinations *destinations)
{
    return (destinations->paths[0] && output_is_stdout(destinations->paths[0])) ||
           (destinations->html && output_is_stdout(destinations->html));
}

bool destinations_write(const struct destinations *destinations, struct report report,
                        metric_error *error)
{
    static const struct {
        const char *name;
        void (*write)(FILE *, const void *);
    } formats[] = {
        {"json", write_json}, {"csv", write_csv}, {"sub", write_sub}, {"xml", write_xml}};
    for (uint32_t e = 0; e < METRIC_MAX_ENCODES && destinations->paths[e]; e++) {
        size_t f = 0;
        while (f + 1 < COUNT_OF(formats) && strcasecmp(formats[f].name, destinations->format) != 0)
            f++;
        report.encode = e;
        if (!output_write(destinations->paths[e], formats[f].write, &report, error))
            return false;
    }
    return !destinations->html || output_write(destinations->html, write_html, &report, error);
}

void destinations_free(struct destinations *destinations)
{
    for (uint32_t e = 0; e < METRIC_MAX_ENCODES; e++)
        free(destinations->paths[e]);
}
