// Looks in an MP4, MOV, AVIF or HEIF file for what changes the picture, since libav may pass over
// it in silence.
#ifndef METRIC_MEDIA_BOXES_H
#define METRIC_MEDIA_BOXES_H

#include "media/stream.h"

struct box_findings {
    uint32_t crop_width, crop_height; // Of a clean aperture that hides some of the picture, or 0.
    bool tiled;                       // Whether the primary image is a grid of tiles.
    bool alpha;                       // Whether there is a separate image for alpha.
};

// Needs a seekable stream, and does not move it. Only a crop of pictures of that size is found.
// Damage ends the search.
struct box_findings metric_boxes_search(const struct stream *stream, uint32_t width,
                                        uint32_t height);

#endif
