// The header line of a YUV4MPEG2 stream.
#ifndef METRIC_MEDIA_Y4M_H
#define METRIC_MEDIA_Y4M_H

#include "media/source.h"

#define Y4M_MAGIC "YUV4MPEG2"

struct y4m_header {
    struct metric_format format;
    metric_range range;
    double frame_rate;   // It is 0 if the header has none.
    double pixel_aspect; // Likewise.
    char scan;           // The I tag's letter: t or b for the first field, or m for a mixture.
    bool quarter_chroma; // The file is 4:1:1, which is read as 4:2:2.
    bool alpha;          // Each frame has a fourth plane, which is skipped.
};

// Overwrites the spaces in `line`.
metric_status metric_y4m_parse_header(char *line, struct y4m_header *header, metric_error *error);

#endif
