#include "media/boxes.h"

#include "media/image_tags.h"

#include <string.h>

enum {
    MAX_BOXES = 100000,
    MAX_DEPTH = 10,
    BODY_BYTES = 64,        // No more of a box's body is needed.
    VISUAL_ENTRY_BYTES = 78 // What a video's sample entry holds before its own boxes.
};

struct box {
    char type[5];
    uint64_t start, end;      // Of its body.
    uint8_t body[BODY_BYTES]; // Zeros follow the end of a shorter one.
};

struct search {
    uint32_t width, height;
    bool size_matches; // Whether the last picture that was described has that size.
    uint64_t primary_item;
    struct box_findings found;
};

static bool read_box(const struct stream *stream, uint64_t at, uint64_t end, struct box *box)
{
    uint8_t head[16 + BODY_BYTES] = {0};
    if (end - at < 8 ||
        metric_stream_read_at(stream, head, MIN(sizeof head, end - at), at, NULL) != METRIC_OK)
        return false;
    uint64_t size = read_number(head, 4, true);
    const uint64_t header = size == 1 ? 16 : 8;
    size = size == 1 ? read_number(head + 8, 8, true) : size ? size : end - at;
    if (size < header || size > end - at)
        return false;
    *box = (struct box){.start = at + header, .end = at + size};
    memcpy(box->type, head + 4, 4);
    memcpy(box->body, head + header, MIN(BODY_BYTES - 1, size - header));
    return true;
}

static bool is(const struct box *box, const char *type)
{
    return !strcmp(box->type, type);
}

static uint64_t field(const struct box *box, size_t at, size_t size)
{
    return read_number(box->body + at, size, true);
}

static void note_aperture(struct search *search, const struct box *box)
{
    const uint64_t width = field(box, 0, 4) / MAX(field(box, 4, 4), 1),
                   height = field(box, 8, 4) / MAX(field(box, 12, 4), 1);
    if (!search->size_matches || !width || !height || width > search->width ||
        height > search->height || (width == search->width && height == search->height))
        return;
    search->found.crop_width = (uint32_t)width;
    search->found.crop_height = (uint32_t)height;
}

// Returns how far into the body the box's own boxes start, or -1 if they do not matter.
static int visit(struct search *search, const struct box *box, const struct box *parent)
{
    static const char *const plain[] = {"moov", "trak", "mdia", "minf", "stbl", "iprp", "ipco"};
    const uint8_t version = box->body[0];
    if (is(parent, "stsd")) {
        search->size_matches =
            field(box, 24, 2) == search->width && field(box, 26, 2) == search->height;
        return VISUAL_ENTRY_BYTES;
    }
    if (is(box, "ispe"))
        search->size_matches |=
            field(box, 4, 4) == search->width && field(box, 8, 4) == search->height;
    if (is(box, "clap"))
        note_aperture(search, box);
    if (is(box, "pitm"))
        search->primary_item = field(box, 4, version ? 4 : 2);
    if (is(box, "infe") && field(box, 4, version > 2 ? 4 : 2) == search->primary_item)
        search->found.tiled |= !memcmp(box->body + (version > 2 ? 10 : 8), "grid", 4);
    if (is(box, "auxC")) {
        const char *kind = (const char *)box->body + 4;
        search->found.alpha |=
            strstr(kind, "auxiliary:alpha") || !strcmp(kind, "urn:mpeg:hevc:2015:auxid:1");
    }
    for (size_t i = 0; i < COUNT_OF(plain); i++) {
        if (is(box, plain[i]))
            return 0;
    }
    if (is(box, "iinf"))
        return version ? 8 : 6;
    return is(box, "stsd") ? 8 : is(box, "meta") && !parent->type[0] ? 4 : -1;
}

struct box_findings metric_boxes_search(const struct stream *stream, uint32_t width,
                                        uint32_t height)
{
    struct search search = {.width = width, .height = height};
    // These are the boxes around the current one. Each one's start moves past what has been seen.
    struct box open[MAX_DEPTH] = {{.end = stream->size}};
    for (int depth = 0, seen = 0; depth >= 0 && seen < MAX_BOXES; seen++) {
        struct box box, *parent = &open[depth];
        // A fragmented file describes its pictures before its first fragment.
        if (!read_box(stream, parent->start, parent->end, &box) || is(&box, "moof")) {
            depth--;
            continue;
        }
        parent->start = box.end;
        const int skip = visit(&search, &box, parent);
        if (skip >= 0 && (uint64_t)skip < box.end - box.start && depth + 1 < MAX_DEPTH) {
            box.start += (uint64_t)skip;
            open[++depth] = box;
        }
    }
    return search.found;
}
