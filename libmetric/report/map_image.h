// A quality map as a colour PNG of the picture's own size, above a labelled scale.
#ifndef METRIC_REPORT_MAP_IMAGE_H
#define METRIC_REPORT_MAP_IMAGE_H

#include <metric/metric.h>

#include <stdio.h>

struct map_image {
    const struct metric_map *map;
    struct metric_format format;
    uint64_t frame;
};

// An output_fn for a struct map_image.
metric_status metric_map_image_write(FILE *out, const void *subject, metric_error *error);

#endif
