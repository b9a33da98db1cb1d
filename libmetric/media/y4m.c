#include "media/y4m.h"

#include "media/ascii.h"

#include <stdlib.h>
#include <string.h>

static metric_status parse_colour_space(const char *tag, struct y4m_header *header,
                                        metric_error *error)
{
    static const struct {
        const char *name;
        metric_layout layout;
    } layouts[] = {{"420", METRIC_LAYOUT_420},
                   {"422", METRIC_LAYOUT_422},
                   {"411", METRIC_LAYOUT_422},
                   {"444", METRIC_LAYOUT_444},
                   {"mono", METRIC_LAYOUT_400}};
    struct metric_format *format = &header->format;
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        if (!starts_in_any_case(tag, layouts[i].name))
            continue;
        const char *rest = tag + strlen(layouts[i].name);
        format->layout = layouts[i].layout;
        format->depth = 8;
        header->quarter_chroma = !strcmp(layouts[i].name, "411");
        header->alpha = equals_in_any_case(tag, "444alpha");
        // These suffixes only say where the chroma is sited, which changes no sample.
        if (!rest[0] || header->alpha || equals_in_any_case(rest, "jpeg") ||
            equals_in_any_case(rest, "mpeg2") || equals_in_any_case(rest, "paldv"))
            return METRIC_OK;
        char *end;
        const long depth = strtol(rest + (rest[0] == 'p' || rest[0] == 'P'), &end, 10);
        format->depth = (uint32_t)depth;
        if (!*end && depth >= 8 && depth <= 16)
            return METRIC_OK;
    }
    return FAIL(error, METRIC_ERR_INPUT, "its Y4M header has the unsupported format C%.40s", tag);
}

static long long parse_side(const char *text)
{
    char *end;
    const long long side = strtoll(text, &end, 10);
    return *end ? 0 : side;
}

static double parse_ratio(const char *text)
{
    char *end;
    const long long above = strtoll(text, &end, 10);
    const long long below = *end == ':' ? strtoll(end + 1, NULL, 10) : 1;
    return above > 0 && below > 0 ? (double)above / (double)below : 0;
}

// Cuts the next word off the front of *rest. Returns NULL if there is none.
static char *next_word(char **rest)
{
    static const char spaces[] = " \t\r";
    char *word = *rest + strspn(*rest, spaces), *end = word + strcspn(word, spaces);
    *rest = *end ? end + 1 : end;
    *end = '\0';
    return *word ? word : NULL;
}

metric_status metric_y4m_parse_header(char *line, struct y4m_header *header, metric_error *error)
{
    static const char subsampling[] = "XYSCSS=";
    *header = (struct y4m_header){.range = METRIC_RANGE_LIMITED};
    const char *colour_space = NULL, *fallback = "420";
    long long width = 0, height = 0;
    next_word(&line);
    for (const char *tag; (tag = next_word(&line));) {
        if (tag[0] == 'W')
            width = parse_side(tag + 1);
        else if (tag[0] == 'H')
            height = parse_side(tag + 1);
        else if (tag[0] == 'F')
            header->frame_rate = parse_ratio(tag + 1);
        else if (tag[0] == 'A')
            header->pixel_aspect = parse_ratio(tag + 1);
        else if (tag[0] == 'I')
            header->scan = tag[1];
        else if (tag[0] == 'C')
            colour_space = tag + 1;
        else if (!strncmp(tag, subsampling, strlen(subsampling)))
            fallback = tag + strlen(subsampling);
        else if (!strcmp(tag, "XCOLORRANGE=FULL"))
            header->range = METRIC_RANGE_FULL;
    }
    TRY(metric_pictures_check_size(width, height, error));
    header->format.width = (uint32_t)width;
    header->format.height = (uint32_t)height;
    return parse_colour_space(colour_space ? colour_space : fallback, header, error);
}
