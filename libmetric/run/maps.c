#include "run/maps.h"

#include "run/devices.h"

#include <inttypes.h>

metric_status metric_maps_open(struct maps *maps, const struct inputs *inputs,
                               const struct texts *read_files, metric_device *device,
                               metric_error *error)
{
    const struct options *options = inputs->options;
    const uint32_t encodes = inputs->count - 1;
    maps->inputs = inputs;
    maps->folder =
        (struct map_folder){&options->maps, &options->reports, options->params.encode_count,
                            read_files->items, read_files->count};
    if (options->reports.html)
        TRY(metric_worst_frames_init(&maps->for_page, encodes, 0, error));
    if (options_want_worst_maps(options))
        TRY(metric_worst_frames_init(&maps->for_folder, encodes, options->maps.worst_count, error));
    if (!options->maps.folder)
        return METRIC_OK;
    TRY(metric_map_scorer_open(&maps->scorer, inputs, device, &options->log, error));
    return metric_map_folder_create(&maps->folder, error);
}

uint32_t metric_maps_planes(const struct maps *maps)
{
    return maps->for_page.encodes ? METRIC_PLANES_ALL : metric_map_scorer_planes(&maps->scorer);
}

static uint64_t step_of(const struct maps *maps)
{
    return MAX(maps->inputs->options->params.subsample, 1);
}

static metric_status write_maps(struct maps *maps, uint32_t encode, uint64_t index,
                                metric_picture *reference, metric_picture *picture,
                                metric_error *error)
{
    metric_scorer *drawn;
    TRY(metric_map_scorer_draw(&maps->scorer, encode, reference, picture, &drawn, error));
    struct map_image image = {.format = *metric_picture_format(picture), .frame = index};
    for (uint32_t m = 0; (image.map = metric_scorer_map(drawn, 0, m)); m++)
        TRY(metric_map_folder_write(&maps->folder, maps->inputs->tracks[1 + encode].position,
                                    &image, error));
    return METRIC_OK;
}

static bool is_in_ranges(const struct metric_map_params *params, uint64_t index)
{
    bool found = false;
    for (uint32_t r = 0; r < params->range_count; r++)
        found |= params->ranges[r].first <= index && index <= params->ranges[r].last;
    return found;
}

metric_status metric_maps_add_frame(struct maps *maps, uint64_t index, metric_error *error)
{
    metric_picture *const *pictures = maps->inputs->pictures;
    maps->end = index + 1;
    if (index % step_of(maps) == 0) {
        TRY(metric_worst_frames_hold(&maps->for_folder, pictures, error));
        TRY(metric_worst_frames_hold(&maps->for_page, pictures, error));
    }
    for (uint32_t e = 0; is_in_ranges(maps->folder.params, index) && e + 1 < maps->inputs->count;
         e++) {
        if (pictures[1 + e])
            TRY(write_maps(maps, e, index, pictures[0], pictures[1 + e], error));
    }
    return METRIC_OK;
}

void metric_maps_add_row(struct maps *maps, const struct table *table)
{
    metric_worst_frames_judge(&maps->for_folder, table);
    metric_worst_frames_judge(&maps->for_page, table);
}

static metric_status finish_folder(struct maps *maps, metric_error *error)
{
    const struct metric_map_params *params = maps->folder.params;
    for (uint32_t r = 0; r < params->range_count; r++) {
        if (params->ranges[r].first >= maps->end)
            metric_warn(&maps->inputs->options->log,
                        "there are no maps of frame %" PRIu64 ", as the frames end before it",
                        params->ranges[r].first);
    }
    for (uint32_t e = 0; e < maps->for_folder.encodes; e++) {
        const struct worst_frame *frame;
        for (uint32_t i = 0; (frame = metric_worst_frames_at(&maps->for_folder, e, i)); i++)
            TRY(write_maps(maps, e, frame->row * step_of(maps), frame->reference, frame->encode,
                           error));
    }
    return METRIC_OK;
}

// A few frames take less time on the CPU than compiling the shaders for them would.
static metric_status open_scorer_for_page(struct maps *maps, metric_error *error)
{
    metric_device *cpu;
    TRY(metric_devices_open_cpu(maps->inputs->options, 0, &cpu, error));
    const metric_status status =
        metric_map_scorer_open(&maps->scorer, maps->inputs, cpu, &(struct log){0}, error);
    metric_device_close(&cpu);
    return status;
}

// The pictures that the page shows are the only ones that come back from a GPU.
static metric_status add_still(struct maps *maps, bool with_maps, uint32_t index,
                               const struct worst_frame *frame, struct result *result,
                               metric_error *error)
{
    metric_picture *reference = NULL, *encode = NULL;
    metric_scorer *drawn = NULL;
    metric_status status = metric_picture_fetch(frame->reference, &reference, error);
    if (status == METRIC_OK)
        status = metric_picture_fetch(frame->encode, &encode, error);
    if (status == METRIC_OK && with_maps)
        status = metric_map_scorer_draw(&maps->scorer, index, reference, encode, &drawn, error);
    if (status == METRIC_OK)
        status = metric_result_add_still(result, maps->inputs->tracks[1 + index].position,
                                         frame->row, reference, encode, drawn, error);
    metric_picture_unref(&reference);
    metric_picture_unref(&encode);
    return status;
}

static metric_status add_stills(struct maps *maps, bool with_maps, struct result *result,
                                metric_error *error)
{
    for (uint32_t e = 0; e < maps->for_page.encodes; e++) {
        const struct worst_frame *frame;
        for (uint32_t i = 0; (frame = metric_worst_frames_at(&maps->for_page, e, i)); i++)
            TRY(add_still(maps, with_maps, e, frame, result, error));
    }
    return METRIC_OK;
}

metric_status metric_maps_finish(struct maps *maps, struct result *result, metric_error *error)
{
    TRY(finish_folder(maps, error));
    // Nobody asked for the page's maps, so pictures that suit none must not cost the report.
    metric_error cause;
    const bool needs_scorer = maps->for_page.encodes && !maps->folder.params->folder;
    const metric_status status = needs_scorer ? open_scorer_for_page(maps, &cause) : METRIC_OK;
    if (status == METRIC_ERR_MEMORY)
        return FAIL_MEMORY(error);
    const bool has_scorer = status == METRIC_OK;
    if (!has_scorer)
        metric_warn(&maps->inputs->options->log, "the page lacks quality maps: %s", cause.message);
    return add_stills(maps, has_scorer, result, error);
}

void metric_maps_close(struct maps *maps)
{
    metric_worst_frames_free(&maps->for_folder);
    metric_worst_frames_free(&maps->for_page);
    metric_map_scorer_close(&maps->scorer);
    *maps = (struct maps){0};
}
