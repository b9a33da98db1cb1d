#include "media/film_grain.h"

enum {
    SEQUENCE_HEADER = 1,
    HAS_EXTENSION = 4,
    HAS_SIZE = 2
};

// film_grain_params_present is the header's last field. A one and any number of zeros follow it.
static bool last_field(const uint8_t *header, size_t size)
{
    while (size && !header[size - 1])
        size--;
    if (size < 2)
        return false;
    const unsigned bits = (unsigned)header[size - 2] << 8 | header[size - 1];
    return bits >> (__builtin_ctz(bits) + 1) & 1;
}

bool metric_av1_has_film_grain(const uint8_t *packet, size_t size)
{
    for (size_t at = 0; at < size;) {
        const uint8_t flags = packet[at];
        at = MIN(at + (flags & HAS_EXTENSION ? 2 : 1), size);
        uint64_t length = flags & HAS_SIZE ? 0 : size - at;
        for (int shift = 0, more = flags & HAS_SIZE; more && at < size && shift < 56; shift += 7) {
            length |= (uint64_t)(packet[at] & 0x7f) << shift;
            more = packet[at++] & 0x80;
        }
        if (length > size - at)
            return false;
        if ((flags >> 3 & 15) == SEQUENCE_HEADER)
            return last_field(packet + at, length);
        at += length;
    }
    return false;
}
