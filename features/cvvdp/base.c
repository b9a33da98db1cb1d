// The base band, which is small and has no masking. Its means are floats, so their order is fixed:
// each row from the left, then the rows from the top.
#include "common/lanes.h"
#include "cvvdp/cvvdp.h"

#include "cvvdp/formula.h"

static float mean_background(const struct metric_plane *level, const cvvdp_level_args *args)
{
    float total = 0;
    for (int y = 0; y < args->height; y++) {
        const float *row = cvvdp_row(level, y, 0);
        float sum = 0;
        for (int x = 0; x < args->width; x++)
            sum += MAX(row[x], CVVDP_DARKEST);
        total += sum;
    }
    return total * args->reciprocal;
}

void metric_cvvdp_base(const void *state, const struct metric_job *job)
{
    const struct cvvdp_level *level = state;
    const cvvdp_level_args *args = &level->args;
    const struct metric_plane *ours = &job->planes[CVVDP_FINE], *theirs = ours + 1;
    const float background = mean_background(ours, args), position = table_position(background);
    const float inverse[2] = {reciprocal_of(background),
                              reciprocal_of(mean_background(theirs, args))};
    const float(*table)[CVVDP_CHANNELS][2] = job->planes[CVVDP_SENSITIVITY].data;
    float sensitivities[CVVDP_CHANNELS], totals[CVVDP_CHANNELS] = {0};
    for (int c = 0; c < CVVDP_CHANNELS; c++) {
        const float *entry = table[table_step(position)][c];
        sensitivities[c] = sensitivity_at(position, entry[0], entry[1]);
    }
    for (int y = 0; y < args->height; y++) {
        float sums[CVVDP_CHANNELS] = {0};
        for (int x = 0; x < args->width; x++) {
            float damage = CVVDP_EPSILON;
            for (int c = 0; c < CVVDP_CHANNELS; c++) {
                const float visible = absolute(contrast_of(cvvdp_row(theirs, y, c)[x], inverse[1]) -
                                               contrast_of(cvvdp_row(ours, y, c)[x], inverse[0])) *
                                      sensitivities[c];
                sums[c] += energy_of(visible);
                damage = add_damage(damage, visible, args->map_weights[c]);
            }
            if (level->draws)
                ((float *)plane_row(&job->planes[CVVDP_DAMAGE], y))[x] =
                    damage_of(damage, args->map_share);
        }
        for (int c = 0; c < CVVDP_CHANNELS; c++)
            totals[c] += sums[c];
    }
    for (int c = 0; c < CVVDP_CHANNELS; c++)
        job->sums[c] = float_bits(totals[c] * args->reciprocal);
}
