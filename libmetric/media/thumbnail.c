#include "media/thumbnail.h"

metric_status metric_thumbnail_make(metric_picture *picture, struct thumbnail *thumbnail,
                                    metric_error *error)
{
    TRY(metric_picture_thumbnail(picture, thumbnail->cells, error));
    int32_t total = 0;
    for (int i = 0; i < THUMBNAIL_CELLS; i++)
        total += thumbnail->cells[i];
    for (int i = 0; i < THUMBNAIL_CELLS; i++)
        thumbnail->cells[i] = (int16_t)(thumbnail->cells[i] - total / THUMBNAIL_CELLS);
    return METRIC_OK;
}

double metric_thumbnail_distance(const struct thumbnail *a, const struct thumbnail *b)
{
    uint64_t total = 0;
    for (int first = 0; first < THUMBNAIL_CELLS; first += THUMBNAIL_COLUMNS) {
        int32_t sum = 0; // Each square is below 2^26, so a row of them fits.
        for (int i = first; i < first + THUMBNAIL_COLUMNS; i++) {
            const int16_t difference = (int16_t)(a->cells[i] - b->cells[i]);
            sum += difference * difference;
        }
        total += (uint64_t)sum;
    }
    return (double)total / (256.0 * THUMBNAIL_CELLS);
}

bool metric_thumbnails_move_alike(const struct thumbnail *encode_before,
                                  const struct thumbnail *encode,
                                  const struct thumbnail *reference_before,
                                  const struct thumbnail *reference)
{
    struct thumbnail moved;
    for (int i = 0; i < THUMBNAIL_CELLS; i++) {
        const int cell = reference_before->cells[i] + encode->cells[i] - encode_before->cells[i];
        moved.cells[i] = (int16_t)MAX(MIN(cell, THUMBNAIL_PEAK), -THUMBNAIL_PEAK);
    }
    return metric_thumbnail_distance(&moved, reference) <
           metric_thumbnail_distance(reference_before, reference) / 2;
}
