// What libav does not pass on of a PNG, WebP or JPEG file, or only in its later versions.
#ifndef METRIC_MEDIA_IMAGE_TAGS_H
#define METRIC_MEDIA_IMAGE_TAGS_H

#include "base/memory.h"

enum {
    PNG_UNIT = 100000 // PNG stores its gamma and chromaticities as multiples of this.
};

// A zero stands for a chunk that is missing.
struct image_tags {
    uint32_t orientation;        // Exif's, from 1 to 8.
    uint32_t gamma;              // The exponent that turns light into samples.
    uint32_t chromaticities[8];  // The x and y of white, red, green and blue.
    uint8_t primaries, transfer; // The code points of a cICP chunk.
    bool is_limited;             // Whether that chunk says that the samples have limited range.
    bool srgb;
};

// Adds what the bytes say to `tags`. They are a PNG file, its chunks alone, or a WebP file.
void metric_image_tags_read(const uint8_t *bytes, size_t size, struct image_tags *tags);

struct jpeg_findings {
    bool has_attachments; // Whether a preview or a gain map follows it, as cameras save them.
    bool is_cut_off;      // Whether its end marker is missing.
};

struct jpeg_findings metric_jpeg_inspect(const uint8_t *bytes, size_t size);

// Reads an unsigned number of up to 8 bytes.
static inline uint64_t read_number(const uint8_t *bytes, size_t size, bool big_endian)
{
    uint64_t number = 0;
    for (size_t i = 0; i < size; i++)
        number = number << 8 | bytes[big_endian ? i : size - 1 - i];
    return number;
}

#endif
