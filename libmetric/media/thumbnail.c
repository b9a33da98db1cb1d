#include "media/thumbnail.h"

#include <string.h>

// A sample of each cell's rows is enough, and keeps this far cheaper than reading the picture.
enum {
    ROWS_PER_CELL = 8
};

static void add_row(uint16_t *restrict columns, const void *restrict row,
                    const struct metric_format *format)
{
    // Twelve bits of each sample leave room for the sum.
    const uint32_t width = format->width, spare = 16 - format->depth;
    for (uint32_t x = 0; format->depth == 8 && x < width; x++)
        columns[x] += (uint16_t)(((const uint8_t *)row)[x] << 4);
    for (uint32_t x = 0; format->depth > 8 && x < width; x++)
        columns[x] += (uint16_t)(((const uint16_t *)row)[x] << spare) >> 4;
}

void metric_thumbnail_make(const metric_picture *picture, struct thumbnail *thumbnail)
{
    const struct metric_format *format = metric_picture_format(picture);
    const uint32_t width = format->width, sampled = THUMBNAIL_ROWS * ROWS_PER_CELL;
    int32_t total = 0;
    for (uint32_t row = 0; row < THUMBNAIL_ROWS; row++) {
        uint16_t columns[METRIC_MAX_SIDE];
        memset(columns, 0, width * sizeof columns[0]);
        for (uint32_t k = row * ROWS_PER_CELL; k < (row + 1) * ROWS_PER_CELL; k++)
            add_row(columns,
                    row_of(metric_picture_planes(picture),
                           (2 * k + 1) * format->height / (2 * sampled)),
                    format);
        for (uint32_t column = 0; column < THUMBNAIL_COLUMNS; column++) {
            const uint32_t left = column * width / THUMBNAIL_COLUMNS;
            const uint32_t right = MAX((column + 1) * width / THUMBNAIL_COLUMNS, left + 1);
            uint32_t sum = 0;
            for (uint32_t x = left; x < right; x++)
                sum += columns[x];
            const uint32_t mean = sum / ((right - left) * ROWS_PER_CELL);
            total += thumbnail->cells[row * THUMBNAIL_COLUMNS + column] = (int16_t)mean;
        }
    }
    for (int i = 0; i < THUMBNAIL_CELLS; i++)
        thumbnail->cells[i] = (int16_t)(thumbnail->cells[i] - total / THUMBNAIL_CELLS);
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
