// The quality map: the bands' damage is added up from the coarsest, then averaged over each block.
#include "common/lanes.h"
#include "cvvdp/cvvdp.h"

#include "cvvdp/formula.h"

#include <stdio.h>

extern const struct metric_shader metric_cvvdp_collapse_shader, metric_cvvdp_map_shader;

// A block has at most 4096 pixels, so the sum of their losses fits 32 bits.
static map_cell block_loss(const struct map_step *step, const struct metric_plane samples[2],
                           map_span across, map_span down)
{
    (void)step;
    uint32_t sum = 0;
    for (int y = down.first; y < down.end; y++) {
        const float *row = plane_row(samples, y);
        for (int x = across.first; x < across.end; x++)
            sum += bits_of(pixel_loss(row[x])) - CVVDP_ROUNDER_BITS;
    }
    return (map_cell){(int64_t)scaled_block_loss((float)sum, (float)map_area(across, down)), 0};
}

static void gather_losses(const void *step, const struct metric_job *job)
{
    map_gather(step, job, block_loss);
}

void metric_cvvdp_declare_map(metric_plan *plan, struct cvvdp *cvvdp, const metric_buffer *damage)
{
    for (int b = cvvdp->bands - 1; b >= 0; b--) {
        const struct cvvdp_level *level = &cvvdp->levels[b];
        char name[48];
        snprintf(name, sizeof name, "cvvdp map, collapse %d", b);
        const struct metric_pass pass = {
            .name = name,
            .shader = &metric_cvvdp_collapse_shader,
            .width = (uint32_t)level->args.width,
            .height = (uint32_t)level->args.height,
            .args = &level->args,
            .args_size = sizeof level->args,
            .bindings = {[CVVDP_FROM] = {damage[b + 1], false}, [CVVDP_TO] = {damage[b], true}},
        };
        plan->pass(plan, &pass);
        declare_kernel_like(plan, &pass, CHOOSE_DSP(metric_cvvdp_band_dsp, plan->isa)->collapse,
                            level, (uint32_t)divide_up(level->args.height, CVVDP_STRIP_ROWS),
                            2 * (size_t)cvvdp_work_pitch(level->args.width) * sizeof(float));
    }
    struct map_layer layer =
        map_layer_of(damage[0], (int)plan->format.width, (int)plan->format.height, 1);
    layer.shader = &metric_cvvdp_map_shader;
    layer.run = gather_losses;
    metric_map_begin(plan, &cvvdp->map, 0, "cvvdp", (map_cell){0, INT64_C(1) << 52});
    metric_map_add_layer(plan, &cvvdp->map, &layer);
    metric_map_end(plan, &cvvdp->map);
}
