#include "input/y4m.h"

#include <stdlib.h>
#include <string.h>

static bool parse_colour_space(const char *tag, struct y4m_header *header, metric_error *error)
{
    static const struct {
        const char *name;
        metric_layout layout;
    } layouts[] = {{"420", METRIC_LAYOUT_420},
                   {"422", METRIC_LAYOUT_422},
                   {"411", METRIC_LAYOUT_422},
                   {"444", METRIC_LAYOUT_444},
                   {"mono", METRIC_LAYOUT_400}};
    struct metric_format *format = &header->video.format;
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        if (strncasecmp(tag, layouts[i].name, strlen(layouts[i].name)) != 0)
            continue;
        const char *rest = tag + strlen(layouts[i].name);
        format->layout = layouts[i].layout;
        format->depth = 8;
        header->quarter_chroma = !strcmp(layouts[i].name, "411");
        header->alpha = !strcasecmp(tag, "444alpha");
        // Where the chroma is sited changes no sample.
        if (!rest[0] || header->alpha || !strcasecmp(rest, "jpeg") || !strcasecmp(rest, "mpeg2") ||
            !strcasecmp(rest, "paldv"))
            return true;
        char *end;
        const long depth = strtol(rest + (rest[0] == 'p' || rest[0] == 'P'), &end, 10);
        format->depth = (uint32_t)depth;
        if (!*end && depth >= 8 && depth <= 16)
            return true;
    }
    return FAIL(error, "its Y4M header has the unsupported format C%.40s", tag);
}

static long long parse_side(const char *text)
{
    char *end;
    const long long side = strtoll(text, &end, 10);
    return *end ? 0 : side;
}

static double parse_rate(const char *text)
{
    char *end;
    const long long frames = strtoll(text, &end, 10);
    const long long seconds = *end == ':' ? strtoll(end + 1, NULL, 10) : 1;
    return frames > 0 && seconds > 0 ? (double)frames / (double)seconds : 0;
}

bool y4m_parse_header(char *line, struct y4m_header *header, metric_error *error)
{
    static const char subsampling[] = "XYSCSS=";
    *header = (struct y4m_header){.video = {.codec = "y4m", .range = RANGE_LIMITED}};
    const char *colour_space = NULL, *fallback = "420";
    long long width = 0, height = 0;
    char *rest;
    strtok_r(line, " \t\r", &rest);
    for (const char *tag; (tag = strtok_r(NULL, " \t\r", &rest));) {
        if (tag[0] == 'W')
            width = parse_side(tag + 1);
        else if (tag[0] == 'H')
            height = parse_side(tag + 1);
        else if (tag[0] == 'F')
            header->video.rate = parse_rate(tag + 1);
        else if (tag[0] == 'C')
            colour_space = tag + 1;
        else if (!strncmp(tag, subsampling, strlen(subsampling)))
            fallback = tag + strlen(subsampling);
        else if (!strcmp(tag, "XCOLORRANGE=FULL"))
            header->video.range = RANGE_FULL;
    }
    if (!check_picture_size(width, height, error))
        return false;
    header->video.format.width = (uint32_t)width;
    header->video.format.height = (uint32_t)height;
    return parse_colour_space(colour_space ? colour_space : fallback, header, error);
}
