// A map as a colour PNG: the picture's own size, above a labelled scale.
#ifndef TOOLS_MAPS_IMAGE_H
#define TOOLS_MAPS_IMAGE_H

#include "common/messages.h"

// The caller frees the result. NULL for a failure.
uint8_t *map_to_png(const struct metric_map *map, const struct metric_format *format,
                    uint64_t frame, size_t *size, metric_error *error);

#endif
