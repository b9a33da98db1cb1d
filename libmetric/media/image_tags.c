#include "media/image_tags.h"

#include <string.h>

enum {
    EXIF_ENTRY_BYTES = 12,
    EXIF_ORIENTATION = 0x112,
    JPEG_MARKER = 0xff,
    JPEG_END = 0xd9,
    JPEG_SCAN = 0xda,
    JPEG_APP2 = 0xe2
};

static void read_exif(const uint8_t *bytes, size_t size, struct image_tags *tags)
{
    // Some writers keep the prefix that Exif has in a JPEG file.
    if (size >= 6 && !memcmp(bytes, "Exif\0", 6)) {
        bytes += 6;
        size -= 6;
    }
    const bool big = size && bytes[0] == 'M';
    uint64_t at = size >= 8 ? read_number(bytes + 4, 4, big) : size;
    uint64_t entries = at + 2 <= size ? read_number(bytes + at, 2, big) : 0;
    for (at += 2; entries-- && at + EXIF_ENTRY_BYTES <= size; at += EXIF_ENTRY_BYTES) {
        const uint64_t value = read_number(bytes + at + 8, 2, big);
        if (read_number(bytes + at, 2, big) == EXIF_ORIENTATION && value <= 8)
            tags->orientation = (uint32_t)value;
    }
}

static void read_chunk(const uint8_t *type, const uint8_t *body, size_t size,
                       struct image_tags *tags)
{
    if (!memcmp(type, "eXIf", 4) || !memcmp(type, "EXIF", 4))
        read_exif(body, size, tags);
    tags->srgb |= !memcmp(type, "sRGB", 4);
    if (!memcmp(type, "gAMA", 4) && size == 4)
        tags->gamma = (uint32_t)read_number(body, 4, true);
    for (size_t i = 0; !memcmp(type, "cHRM", 4) && size == 32 && i < 8; i++)
        tags->chromaticities[i] = (uint32_t)read_number(body + 4 * i, 4, true);
    if (!memcmp(type, "cICP", 4) && size == 4) {
        tags->primaries = body[0];
        tags->transfer = body[1];
        tags->is_limited = !body[3];
    }
}

void metric_image_tags_read(const uint8_t *bytes, size_t size, struct image_tags *tags)
{
    // A PNG chunk has its length, its type, its body and a checksum. A WebP chunk has its type, its
    // length, and a body that is padded to an even length.
    const bool webp = size >= 12 && !memcmp(bytes, "RIFF", 4);
    uint64_t at = webp ? 12 : size >= 8 && !memcmp(bytes, "\x89PNG", 4) ? 8 : 0;
    while (at + 8 <= size) {
        const uint64_t length = read_number(bytes + at + (webp ? 4 : 0), 4, !webp);
        if (at + 8 + length > size)
            return;
        read_chunk(bytes + at + (webp ? 0 : 4), bytes + at + 8, length, tags);
        at += 8 + length + (webp ? length % 2 : 4);
    }
}

struct jpeg_findings metric_jpeg_inspect(const uint8_t *bytes, size_t size)
{
    struct jpeg_findings found = {0};
    // The segments before the scan are stepped over, since a thumbnail has an end marker too.
    size_t at = 2;
    while (at + 8 <= size && bytes[at] == JPEG_MARKER && bytes[at + 1] != JPEG_SCAN) {
        found.has_attachments |= bytes[at + 1] == JPEG_APP2 && !memcmp(bytes + at + 4, "MPF", 4);
        at += bytes[at + 1] == JPEG_MARKER ? 1 : 2 + read_number(bytes + at + 2, 2, true);
    }
    size_t end = size;
    while (end >= at + 2 && (bytes[end - 2] != JPEG_MARKER || bytes[end - 1] != JPEG_END))
        end--;
    found.is_cut_off = end < at + 2;
    return found;
}
