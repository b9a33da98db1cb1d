// A picture's thumbnail and its rows' checksums, on the CPU.
#include "common/kernel.h"
#include "convert/convert.h"

_Static_assert(THUMBNAIL_GRID_X == METRIC_THUMBNAIL_COLUMNS &&
                   THUMBNAIL_GRID_Y == METRIC_THUMBNAIL_ROWS,
               "The shader's grid is the public one.");

static void add_row(uint16_t *restrict columns, const void *restrict row,
                    const struct metric_format *format)
{
    const uint32_t width = format->width, depth = format->depth;
    for (uint32_t x = 0; depth == 8 && x < width; x++)
        columns[x] += (uint16_t)thumbnail_level(((const uint8_t *)row)[x], 8);
    for (uint32_t x = 0; depth > 8 && x < width; x++)
        columns[x] += (uint16_t)thumbnail_level(((const uint16_t *)row)[x], depth);
}

void metric_convert_thumbnail(const struct metric_format *format, const struct metric_plane *luma,
                              int16_t *means)
{
    for (uint32_t row = 0; row < THUMBNAIL_GRID_Y; row++) {
        uint16_t columns[METRIC_MAX_SIDE];
        memset(columns, 0, format->width * sizeof columns[0]);
        for (uint32_t k = row * THUMBNAIL_CELL_ROWS; k < (row + 1) * THUMBNAIL_CELL_ROWS; k++)
            add_row(columns, plane_row(luma, (int)thumbnail_row(k, format->height)), format);
        for (uint32_t column = 0; column < THUMBNAIL_GRID_X; column++) {
            const uint16_t *cell = columns + thumbnail_left(column, format->width);
            const uint32_t count = thumbnail_columns(column, format->width);
            uint32_t sum = 0;
            for (uint32_t x = 0; x < count; x++)
                sum += cell[x];
            *means++ = (int16_t)(sum / (count * THUMBNAIL_CELL_ROWS));
        }
    }
}

void metric_convert_checksums(const struct metric_format *format, const struct metric_plane *luma,
                              uint32_t *checksums)
{
    const uint32_t bytes = format->width << (format->depth > 8);
    for (uint32_t y = 0; y < format->height; y++) {
        const uint8_t *row = plane_row(luma, (int)y);
        uint32_t state = UINT32_MAX;
        for (uint32_t x = 0; x < bytes; x++) {
            state ^= row[x];
            for (int bit = 0; bit < 8; bit++)
                state = checksum_step(state);
        }
        checksums[y] = ~state;
    }
}
