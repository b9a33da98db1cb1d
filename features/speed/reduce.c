// SpEED's prescaling and reduction on the CPU. Every column is a sum of its own, so the compiler
// can put the loops over a row on vectors.
#include "speed/speed.h"

// One source sample of every entry of an axis.
struct sources {
    const uint32_t *indices;
    const float *weights;
};

static struct sources sources_of(const struct metric_job *job, int axis, size_t entries, int source)
{
    const uint32_t *table = (const uint32_t *)job->planes[axis].data + 2 * (size_t)source * entries;
    return (struct sources){table, (const float *)(table + entries)};
}

// Adds a row of the picture, or of the difference, times a tap. With `replaces`, `out` counts as 0.
SPECIALISED void add_row_as(bool wide, bool difference, bool replaces, const struct speed *speed,
                            const struct metric_job *job, int y, float tap, float *restrict out)
{
    const void *restrict row = plane_row(&job->planes[SPEED_PICTURE], y);
    const void *restrict other = difference ? plane_row(&job->planes[SPEED_SUBTRAHEND], y) : row;
    const int middle = speed->args.middle;
    const float unit = speed->args.unit;
    for (size_t x = 0, width = (size_t)speed->picture_width; x < width; x++) {
        const int sample = wide ? ((const uint16_t *)row)[x] : ((const uint8_t *)row)[x];
        const int zero = !difference ? middle
                         : wide      ? ((const uint16_t *)other)[x]
                                     : ((const uint8_t *)other)[x];
        out[x] = (replaces ? 0 : out[x]) + tap * ((float)(sample - zero) * unit);
    }
}

SPECIALISED void add_row(bool replaces, const struct speed *speed, const struct metric_job *job,
                         int y, float tap, float *out)
{
    if (speed->wide && speed->difference)
        add_row_as(true, true, replaces, speed, job, y, tap, out);
    else if (speed->wide)
        add_row_as(true, false, replaces, speed, job, y, tap, out);
    else if (speed->difference)
        add_row_as(false, true, replaces, speed, job, y, tap, out);
    else
        add_row_as(false, false, replaces, speed, job, y, tap, out);
}

static void add_sources(struct sources columns, const float *restrict row, float row_weight,
                        size_t entries, float *restrict out)
{
    for (size_t i = 0; i < entries; i++)
        out[i] += row[columns.indices[i]] * (columns.weights[i] * row_weight);
}

// The prescaled row of one entry, at the columns' entries. `memory` has room for a row and two
// such.
static const float *prescale_row(const struct speed *speed, const struct metric_job *job,
                                 size_t entry, float *memory)
{
    const speed_args *args = &speed->args;
    const size_t entries = (size_t)args->width * (size_t)args->taps;
    float *prescaled = memory, *weights = prescaled + entries, *row = weights + entries;
    memset(prescaled, 0, 2 * entries * sizeof *prescaled);
    for (int down = 0; down < args->sources; down++) {
        const struct sources rows =
            sources_of(job, SPEED_ROWS, (size_t)args->height * (size_t)args->taps, down);
        add_row(true, speed, job, (int)rows.indices[entry], 1, row);
        for (int across = 0; across < args->sources; across++) {
            const struct sources columns = sources_of(job, SPEED_COLUMNS, entries, across);
            add_sources(columns, row, rows.weights[entry], entries, prescaled);
            for (size_t i = 0; speed->normalises && i < entries; i++)
                weights[i] += columns.weights[i] * rows.weights[entry];
        }
    }
    for (size_t i = 0; speed->normalises && i < entries; i++)
        prescaled[i] /= weights[i];
    return prescaled;
}

// The vertical filter for one row of the result, at the columns' entries.
static void filter_down(const struct speed *speed, const struct metric_job *job, int y,
                        float *restrict down, float *memory)
{
    const speed_args *args = &speed->args;
    const float *taps = job->planes[SPEED_TAPS].data;
    const size_t entries = (size_t)args->width * (size_t)args->taps,
                 first = (size_t)y * (size_t)args->taps;
    if (args->sources > 1) {
        memset(down, 0, entries * sizeof *down);
        for (int tap = 0; tap < args->taps; tap++) {
            const float *restrict prescaled = prescale_row(speed, job, first + (size_t)tap, memory);
            for (size_t i = 0; i < entries; i++)
                down[i] += taps[tap] * prescaled[i];
        }
        return;
    }
    // Filtering whole rows and then picking is faster than picking from each.
    const uint32_t *rows = job->planes[SPEED_ROWS].data, *columns = job->planes[SPEED_COLUMNS].data;
    add_row(true, speed, job, (int)rows[first], taps[0], memory);
    for (int tap = 1; tap < args->taps; tap++)
        add_row(false, speed, job, (int)rows[first + (size_t)tap], taps[tap], memory);
    for (size_t i = 0; i < entries; i++)
        down[i] = memory[columns[i]];
}

static void reduce(const void *context, const struct metric_job *job)
{
    const struct speed *speed = context;
    const speed_args *args = &speed->args;
    const float *taps = job->planes[SPEED_TAPS].data;
    float *down = job->local;
    const int top = (int)job->item * SPEED_STRIP_ROWS;
    for (int y = top; y < MIN(top + SPEED_STRIP_ROWS, args->height); y++) {
        filter_down(speed, job, y, down, down + (size_t)args->width * (size_t)args->taps);
        for (int x = 0; x < args->width; x++) {
            float across = 0;
            for (int tap = 0; tap < args->taps; tap++)
                across += taps[tap] * down[x * args->taps + tap];
            memcpy((uint8_t *)job->sums + (size_t)(y * args->width + x) * sizeof across, &across,
                   sizeof across);
        }
    }
}

const struct speed_reducer DSP_NAME(metric_speed_reducer) = {reduce};
