// Searches for the constant offset between each encode and the reference.
#include "score/slips.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// More frames are read only while the start, such as a black leader, leaves the answer open.
enum {
    REACH = 150,
    FIRST_FRAMES = 2 * REACH,
    MOST_FRAMES = 8 * FIRST_FRAMES,
    FOLLOWED_FRAMES = 2
};

// In the units of mismatch(): what a frame must gain on average for an offset to beat a smaller
// one, and what all frames must gain together for the search to end.
#define MARGIN 0.05
#define CERTAIN 10.0
// No single frame decides: in a still scene, one can match by chance.
#define MOST_GAIN 0.5

struct opening {
    struct thumbnail frames[MOST_FRAMES];
    int count;
};

static bool read_opening(struct lane *lane, struct opening *opening, int wanted,
                         metric_error *error)
{
    while (opening->count < wanted) {
        struct lane_frame frame;
        const enum step step = lane_take(lane, &frame, error);
        if (step != STEP_FRAME)
            return step == STEP_END;
        metric_picture_unref(&frame.picture);
        opening->frames[opening->count++] = frame.thumbnail;
    }
    return true;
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
        const double gain = mismatch(&encode->frames[i], &reference->frames[i + best]) -
                            mismatch(&encode->frames[i], &reference->frames[i + rival]);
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
        frames += thumbnails_move_alike(&encode->frames[i - 1], &encode->frames[i],
                                        &reference->frames[i + offset - 1],
                                        &reference->frames[i + offset]);
    return frames == FOLLOWED_FRAMES;
}

static int find_offset(const struct opening *reference, const struct opening *encode, bool *certain)
{
    int best = 0, frames;
    for (int step = 1; step <= 2 * REACH; step++) {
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

static bool find_offsets(const struct inputs *probe, int offsets[], metric_error *error)
{
    struct opening *openings = allocate(probe->count, sizeof *openings);
    bool read = true, certain = false;
    for (int wanted = FIRST_FRAMES; read && !certain && wanted <= MOST_FRAMES; wanted *= 2) {
        for (uint32_t i = 0; read && i < probe->count; i++)
            read = read_opening(probe->all[i].lane, &openings[i], wanted, error);
        certain = true;
        for (uint32_t i = 1; read && i < probe->count; i++)
            offsets[i] = find_offset(&openings[0], &openings[i], &certain);
        certain |= openings[0].count < wanted;
    }
    free(openings);
    return read;
}

bool align_inputs(struct inputs *inputs, metric_error *error)
{
    for (uint32_t i = 0; i < inputs->count; i++) {
        if (!inputs->all[i].source.stream.seekable)
            return FAIL(error, "--align reads the inputs twice, and %s is not a file",
                        inputs->all[i].source.path);
    }
    struct input_settings settings = *inputs->settings;
    settings.frame_limit = MOST_FRAMES;
    struct inputs probe;
    int offsets[1 + METRIC_MAX_ENCODES] = {0}, latest = 0;
    const bool found = inputs_open(&probe, &settings, error) &&
                       inputs_start(&probe, NULL, METRIC_PLANE_Y, error) &&
                       find_offsets(&probe, offsets, error);
    inputs_close(&probe);
    for (uint32_t i = 1; i < inputs->count; i++)
        latest = MAX(latest, offsets[i]);
    for (uint32_t i = 0; found && i < inputs->count; i++) {
        inputs->all[i].skip += (uint64_t)(latest - offsets[i]);
        if (i && (latest || offsets[i]))
            warning("%s is aligned with an offset of %+d: %d of its frames and %d of the "
                    "reference's are skipped",
                    inputs->all[i].source.path, offsets[i], latest - offsets[i], latest);
    }
    return found;
}
