#include "run/align.h"

#include "run/sync_check.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// More frames are read only while the start, such as a black leader, leaves the answer open.
enum {
    MAX_OFFSET = 150,
    FIRST_FRAMES = 2 * MAX_OFFSET,
    MOST_FRAMES = 8 * FIRST_FRAMES,
    FOLLOWED_FRAMES = 2
};

// Gains are differences of metric_sync_mismatch(). An offset beats a smaller one if the frames gain
// MARGIN on average, and the search ends once they gain CERTAIN together.
#define MARGIN 0.05
#define CERTAIN 10.0
// No single frame decides: in a still scene, one can match by chance.
#define MOST_GAIN 0.5

// The thumbnails of a file's first frames.
struct opening {
    struct thumbnail frames[MOST_FRAMES];
    int count;
};

static metric_status read_opening(struct reader *reader, struct opening *opening, int wanted,
                                  metric_error *error)
{
    while (opening->count < wanted) {
        struct reader_frame frame;
        const metric_status status = metric_reader_take(reader, &frame, error);
        if (status != METRIC_OK)
            return status == METRIC_END ? METRIC_OK : status;
        metric_picture_unref(&frame.picture);
        opening->frames[opening->count++] = frame.thumbnail;
    }
    return METRIC_OK;
}

// How much better offset `rival` explains the encode's frames than `best` does, for each frame
// that both can be tried on. Comparing the same frames keeps an easy scene from deciding.
static double advantage(const struct opening *reference, const struct opening *encode, int rival,
                        int best, int *frames)
{
    const int first = MAX(-MIN(rival, best), 0);
    const int end = MIN(encode->count, reference->count - MAX(rival, best));
    double sum = 0;
    for (int i = first; i < end; i++) {
        const double gain = metric_sync_mismatch(&encode->frames[i], &reference->frames[i + best]) -
                            metric_sync_mismatch(&encode->frames[i], &reference->frames[i + rival]);
        sum += MAX(MIN(gain, MOST_GAIN), -MOST_GAIN);
    }
    *frames = end - first;
    return *frames > 1 ? sum / *frames : -INFINITY;
}

// A picture that sticks resembles some stretch of the reference best, but follows none. The two
// must also overlap for a quarter of their length.
static bool follows(const struct opening *reference, const struct opening *encode, int offset)
{
    const int end = MIN(encode->count, reference->count - offset);
    if ((end - MAX(-offset, 0)) * 4 < MIN(encode->count, reference->count))
        return false;
    int frames = 0;
    for (int i = MAX(-offset, 0) + 1; i < end && frames < FOLLOWED_FRAMES; i++)
        frames += metric_thumbnails_move_alike(&encode->frames[i - 1], &encode->frames[i],
                                               &reference->frames[i + offset - 1],
                                               &reference->frames[i + offset]);
    return frames == FOLLOWED_FRAMES;
}

static int find_offset(const struct opening *reference, const struct opening *encode, bool *certain)
{
    int best = 0, frames;
    for (int step = 1; step <= 2 * MAX_OFFSET; step++) {
        const int rival = step % 2 ? (step + 1) / 2 : -step / 2;
        if (advantage(reference, encode, rival, best, &frames) > MARGIN &&
            follows(reference, encode, rival))
            best = rival;
    }
    for (int side = -1; side <= 1; side += 2) {
        const double loss = -advantage(reference, encode, best + side, best, &frames);
        *certain &= loss * frames > CERTAIN;
    }
    return best;
}

static metric_status find_offsets(struct inputs *again, struct opening openings[], int offsets[],
                                  metric_error *error)
{
    TRY(metric_inputs_start(again, NULL, METRIC_PLANE_Y, (struct read_range){.end = MOST_FRAMES},
                            error));
    bool certain = false;
    for (int wanted = FIRST_FRAMES; !certain && wanted <= MOST_FRAMES; wanted *= 2) {
        for (uint32_t i = 0; i < again->count; i++) {
            TRY(metric_options_poll(again->options, error));
            TRY(read_opening(again->all[i].reader, &openings[i], wanted, error));
        }
        certain = true;
        for (uint32_t i = 1; i < again->count; i++)
            offsets[i] = find_offset(&openings[0], &openings[i], &certain);
        certain |= openings[0].count < wanted;
    }
    return METRIC_OK;
}

static void apply_offsets(struct inputs *inputs, const int offsets[])
{
    int latest = 0;
    for (uint32_t i = 1; i < inputs->count; i++)
        latest = MAX(latest, offsets[i]);
    for (uint32_t i = 0; i < inputs->count; i++) {
        inputs->tracks[i].preparation.skip += (uint64_t)(latest - offsets[i]);
        if (i && (latest || offsets[i]))
            metric_warn(&inputs->options->log,
                        "%s is aligned with an offset of %+d: %d of its frames and %d of the "
                        "reference's are skipped",
                        inputs->tracks[i].input.name, offsets[i], latest - offsets[i], latest);
    }
}

metric_status metric_align_inputs(struct inputs *inputs, metric_error *error)
{
    for (uint32_t i = 0; i < inputs->count; i++) {
        if (!inputs->all[i].source.stream.seekable)
            return FAIL(error, METRIC_ERR_INPUT,
                        "--align reads the inputs twice, and %s is not a file",
                        inputs->tracks[i].input.name);
    }
    struct opening *openings;
    TRY(ALLOCATE(openings, inputs->count, error));
    struct inputs again;
    int offsets[MAX_INPUTS] = {0};
    // The run itself will warn about whatever is wrong with the frames that it scores.
    const struct log silent = {0};
    metric_status status = metric_inputs_open(&again, inputs->options, &silent, error);
    again.frame_limit = UINT64_MAX;
    if (status == METRIC_OK)
        status = find_offsets(&again, openings, offsets, error);
    if (status == METRIC_OK)
        apply_offsets(inputs, offsets);
    metric_inputs_close(&again);
    free(openings);
    return status;
}
