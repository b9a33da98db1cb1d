// VIF's map: a block's numerators at all scales, over its denominators.
#include "vif/vif.h"

extern const struct metric_shader metric_vif_map_shader;

static map_cell block_terms(const struct map_step *step, const struct metric_plane samples[2],
                            map_span across, map_span down)
{
    (void)step;
    uint32_t numerator = 0, denominator = 0;
    for (int y = down.first; y < down.end; y++) {
        const uint32_t *row = plane_row(samples, y);
        for (int x = across.first; x < across.end; x++) {
            numerator += row[x] & UINT16_MAX;
            denominator += row[x] >> 16;
        }
    }
    return (map_cell){numerator, denominator};
}

static void gather_terms(const void *step, const struct metric_job *job)
{
    map_gather(step, job, block_terms);
}

void metric_vif_declare_map(metric_plan *plan, struct map *map, const char *name,
                            const metric_buffer terms[VIF_SCALES])
{
    metric_map_begin(plan, map, 0, name, (map_cell){0});
    for (int s = 0; s < VIF_SCALES; s++) {
        struct map_layer layer = map_layer_of(terms[s], (int)plan->format.width >> s,
                                              (int)plan->format.height >> s, 1 << s);
        layer.shader = &metric_vif_map_shader;
        layer.run = gather_terms;
        metric_map_add_layer(plan, map, &layer);
    }
    metric_map_end(plan, map);
}
