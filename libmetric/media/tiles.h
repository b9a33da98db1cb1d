// AVIF and HEIF images that are stored as a grid of tiles. libav tells of them from FFmpeg 7 on.
#ifndef METRIC_MEDIA_TILES_H
#define METRIC_MEDIA_TILES_H

#include "media/demuxer.h"
#include "media/unpack.h"

// Returns the first tile's stream if the file's main image is tiled, and NULL otherwise.
AVStream *metric_tiles_first(const AVFormatContext *container);
// Decodes the tiles into the unpacking's whole image, and sets its crop. It does not move
// `demuxer`, whose video is the first tile. *matrix becomes the image's display matrix, if it has
// one.
metric_status metric_tiles_assemble(const struct demuxer *demuxer, struct unpacking *unpacking,
                                    const int32_t **matrix, metric_error *error);

#endif
