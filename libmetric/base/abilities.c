#include "base/abilities.h"

int metric_gpu_fitting_shape(const struct gpu_abilities *gpu, const struct metric_pass *pass,
                             uint32_t wanted)
{
    const struct metric_shader *shader = pass->shader;
    if ((shader->rounds_to_even && !gpu->rounds_to_even) ||
        (shader->needs_float64 && !gpu->float64) ||
        (shader->rounds_to_even && shader->needs_float64 && !gpu->rounds_float32_alone))
        return -1;
    for (uint32_t tried = 0; tried < shader->shape_count; tried++) {
        const uint32_t index = (uint32_t)(((uint64_t)wanted + tried) % shader->shape_count);
        const struct metric_shape *shape = &shader->shapes[index];
        // A shader that does not state its shared memory may use all that the audit allows.
        const uint32_t shared_bytes = shader->shared_bytes ? shader->shared_bytes[index] : 32768;
        if (shape->threads <= gpu->threads && shared_bytes <= gpu->shared_bytes &&
            pass->width <= (uint64_t)gpu->workgroups * shape->tile_x &&
            pass->height <= (uint64_t)gpu->workgroups * shape->tile_y)
            return (int)index;
    }
    return -1;
}
