// Converts and halves rows of cones, for every instruction set.
#include "common/lanes.h"
#include "cones/cones.h"

#include "cones/formula.h"

enum {
    RUN = 512 // This many pixels are converted at a time.
};

static void convert_row(const struct cones_conversion *conversion, const struct metric_job *job,
                        int y)
{
    const cones_convert_args args = conversion->args;
    const struct metric_plane *picture = metric_history_planes(&job->planes[CONES_PICTURE], 0);
    _Alignas(64) float red[RUN], green[RUN], blue[RUN];
    for (int left = 0; left < args.size.width; left += RUN) {
        const int count = MIN(RUN, args.size.width - left);
        conversion->linear->row(conversion->linear, picture, args.top + y, left, count,
                                (float *const[]){red, green, blue});
        for (int cone = 0; cone < CONE_COUNT; cone++) {
            float *to = plane_row(&job->planes[CONES_FULL], cone * args.size.height + y);
            for (int x = 0; x < count; x += LANES)
                store_floats(to + left + x,
                             CONE_RESPONSE(args, cone, load_floats(red + x), load_floats(green + x),
                                           load_floats(blue + x)));
        }
    }
}

SPECIALISED vfloat halve_lanes(const float *top, const float *bottom)
{
    const vfloat a = load_floats(top), b = load_floats(top + LANES);
    const vfloat c = load_floats(bottom), d = load_floats(bottom + LANES);
    return mean_of_four(even_lanes(a, b), odd_lanes(a, b), even_lanes(c, d), odd_lanes(c, d));
}

// An odd last column or row is repeated.
static void halve_row(cones_size size, const struct metric_job *job, int y)
{
    const cones_size half = cones_half_size(size);
    const struct metric_plane *full = &job->planes[CONES_FULL];
    for (int cone = 0; cone < CONE_COUNT; cone++) {
        const float *top = plane_row(full, cone * size.height + 2 * y);
        const float *bottom = plane_row(full, cone * size.height + MIN(2 * y + 1, size.height - 1));
        float *to = plane_row(&job->planes[CONES_HALF], cone * half.height + y);
        int x = 0;
        for (; 2 * (x + LANES) <= size.width; x += LANES)
            store_floats(to + x, halve_lanes(top + 2 * x, bottom + 2 * x));
        if (x == half.width)
            continue;
        float ends[2][2 * LANES];
        for (int i = 0; i < 2 * LANES; i++) {
            ends[0][i] = top[MIN(2 * x + i, size.width - 1)];
            ends[1][i] = bottom[MIN(2 * x + i, size.width - 1)];
        }
        store_floats(to + x, halve_lanes(ends[0], ends[1]));
    }
}

const struct cones_dsp DSP_NAME(metric_cones_dsp) = {convert_row, halve_row};
