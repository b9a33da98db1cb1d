// What we parse ourselves of containers and images: MP4's boxes, PNG's and WebP's chunks, JPEG's
// segments, and AV1's units.
#include "media/boxes.h"
#include "fuzz.h"
#include "media/film_grain.h"
#include "media/image_tags.h"

enum {
    SIDE = 64
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct stream stream;
    REQUIRE(metric_stream_open(&stream, fuzz_file(data, size), NULL, NULL) == METRIC_OK);
    const struct box_findings found = metric_boxes_search(&stream, SIDE, SIDE);
    REQUIRE(found.crop_width <= SIDE && found.crop_height <= SIDE && !stream.position);
    metric_stream_close(&stream);
    struct image_tags tags = {0};
    metric_image_tags_read(data, size, &tags);
    metric_jpeg_inspect(data, size);
    REQUIRE(tags.orientation <= 8);
    metric_av1_has_film_grain(data, size);
    return 0;
}
