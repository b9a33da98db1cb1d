// Just enough Y4M for the examples: 8 bits and 4:2:0.
#ifndef EXAMPLES_Y4M_H
#define EXAMPLES_Y4M_H

#include <metric/metric.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static metric_error error;

// The examples give up at the first failure.
static inline void check(metric_status status)
{
    if (status < 0) {
        fprintf(stderr, "%s\n", error.message);
        exit(EXIT_FAILURE);
    }
}

static inline void require(bool condition, const char *subject, const char *complaint)
{
    snprintf(error.message, sizeof error.message, "%s %s", subject, complaint);
    check(condition ? METRIC_OK : METRIC_ERR_ARGUMENT);
}

static inline FILE *y4m_open(const char *path, struct metric_format *format)
{
    char header[256];
    FILE *file = fopen(path, "rb");
    require(file && fgets(header, sizeof header, file), path, "cannot be read");
    const char *width = strstr(header, " W"), *height = strstr(header, " H");
    const char *colour = strstr(header, " C");
    require(width && height &&
                (!colour || (!strncmp(colour, " C420", 5) && strncmp(colour, " C420p1", 7) != 0)),
            path, "is not Y4M with 8 bits and 4:2:0");
    *format = (struct metric_format){(uint32_t)strtoul(width + 2, NULL, 10),
                                     (uint32_t)strtoul(height + 2, NULL, 10), 8, METRIC_LAYOUT_420};
    return file;
}

// Reads straight into a picture of the pool. NULL at the end of the file.
static inline metric_picture *y4m_read(FILE *file, metric_picture_pool *pool)
{
    char marker[256];
    if (!fgets(marker, sizeof marker, file))
        return NULL;
    metric_picture *picture;
    check(metric_picture_pool_get(pool, &picture, &error));
    bool whole = true;
    for (uint32_t p = 0; p < 3; p++) {
        const struct metric_plane *plane = &metric_picture_planes(picture)[p];
        uint32_t width, height;
        metric_plane_size(metric_picture_format(picture), p, &width, &height);
        for (uint32_t y = 0; y < height; y++)
            whole &= fread((uint8_t *)plane->data + y * plane->stride, width, 1, file) == 1;
    }
    require(whole, "a file", "ends inside a frame");
    return picture;
}

#endif
