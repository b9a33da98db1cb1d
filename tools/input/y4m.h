// The header line of a YUV4MPEG2 stream.
#ifndef TOOLS_INPUT_Y4M_H
#define TOOLS_INPUT_Y4M_H

#include "input/source.h"

#define Y4M_MAGIC "YUV4MPEG2"

struct y4m_header {
    struct video video;
    bool quarter_chroma; // 4:1:1, which is given as 4:2:2
    bool alpha;          // a fourth plane follows
};

// Cuts `line` up.
bool y4m_parse_header(char *line, struct y4m_header *header, metric_error *error);

#endif
