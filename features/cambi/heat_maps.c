// Writes each scale's banding values as raw 16-bit video. Every frame has its own place in a file,
// so frames can be written in any order, by any thread.
#include "cambi/cambi.h"
#include "os/path.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>

// With several encodes, each has a folder of its own, numbered from 1.
static void name_map(const struct cambi *cambi, uint32_t encode, int scale, char path[PATH_MAX])
{
    const cambi_scale_args *args = &cambi->sides[METRIC_ENCODE].scales[scale].args;
    char subfolder[16] = "";
    if (cambi->map_subfolders)
        snprintf(subfolder, sizeof subfolder, "%u/", encode + 1);
    snprintf(path, PATH_MAX, "%s/%scambi_heatmap_scale_%d_%dx%d_16b.gray", cambi->map_folder,
             subfolder, scale, args->width, args->height);
}

// Returns 0 or an errno.
static int create_empty(const char *path)
{
    const int cause = metric_path_make_folders(path);
    if (cause)
        return cause;
    FILE *file = metric_path_open(path, "w");
    return file && !fclose(file) ? 0 : errno;
}

metric_status metric_cambi_create_maps(metric_plan *plan, struct cambi *cambi)
{
    cambi->map_folder = strdup(plan->path);
    if (!cambi->map_folder)
        return plan->refuse(plan, METRIC_ERR_MEMORY, "out of memory");
    cambi->map_subfolders = plan->encode_count > 1;
    for (uint32_t e = 0; e < plan->encode_count; e++) {
        for (int scale = 0; scale < CAMBI_SCALES && plan->encodes >> e & 1; scale++) {
            char path[PATH_MAX];
            name_map(cambi, e, scale, path);
            const int cause = create_empty(path);
            if (cause)
                return plan->refuse(plan, cause == ENOMEM ? METRIC_ERR_MEMORY : METRIC_ERR_IO,
                                    "cannot write the heat map %s: %s", path, strerror(cause));
        }
    }
    const cambi_scale_args *finest = &cambi->sides[METRIC_ENCODE].scales[0].args;
    plan->finish_memory(plan, (size_t)finest->width * (size_t)finest->height * sizeof(uint16_t));
    return METRIC_OK;
}

static void fill_map(const struct cambi *cambi, const cambi_scale_args *args, const uint64_t *sums,
                     uint16_t *map)
{
    const uint32_t window = 2 * (uint32_t)args->radius + 1,
                   peak = cambi->top_weight * window * window / 4;
    const double factor = window == 1 ? 0 : 65535.0 / peak;
    for (int y = 0; y < args->height; y++) {
        const uint8_t *row =
            (const uint8_t *)&sums[CAMBI_MAP + (size_t)y * (size_t)((args->width + 1) / 2)];
        for (size_t x = 0; x < (size_t)args->width; x++) {
            float value;
            memcpy(&value, row + x * sizeof value, sizeof value);
            *map++ = (uint16_t)MIN(factor * value, 65535);
        }
    }
}

bool metric_cambi_write_maps(const struct cambi *cambi, const struct metric_window *window)
{
    for (int s = 0; s < CAMBI_SCALES; s++) {
        const struct cambi_scale *scale = &cambi->sides[METRIC_ENCODE].scales[s];
        const size_t size =
            (size_t)scale->args.width * (size_t)scale->args.height * sizeof(uint16_t);
        fill_map(cambi, &scale->args, window->encode[0] + scale->first_sum, window->memory);
        char path[PATH_MAX];
        name_map(cambi, window->encode_index, s, path);
        if (metric_path_write_at(path, window->index * size, window->memory, size))
            return false;
    }
    return true;
}
