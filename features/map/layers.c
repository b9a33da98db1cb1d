// Lays a map's blocks over the layers, and declares the steps that gather them.
#include "map/map.h"

#include <math.h>
#include <stdio.h>

extern const struct metric_shader metric_map_mean_shader;

static map_cell mean_terms(const struct map_step *step, const struct metric_plane samples[2],
                           map_span across, map_span down)
{
    int64_t sum = 0;
    for (int y = down.first; y < down.end; y++) {
        const float *row = plane_row(samples, y);
        for (int x = across.first; x < across.end; x++)
            sum += (int32_t)(row[x] * step->args.unit);
    }
    return (map_cell){sum / map_area(across, down) * step->args.weight, 0};
}

static void gather_means(const void *step, const struct metric_job *job)
{
    map_gather(step, job, mean_terms);
}

// The number of samples whose centres lie before a position.
static int samples_before(const struct map_axis *axis, int position)
{
    const int count = (int)ceil((position - axis->start) / axis->step - 0.5);
    return MIN(MAX(count, 0), axis->count);
}

static void fill_spans(map_span *spans, int blocks, int block, const struct map_axis *axis)
{
    for (int b = 0; b < blocks; b++) {
        spans[b] = (map_span){b ? samples_before(axis, b * block) : 0,
                              b + 1 < blocks ? samples_before(axis, (b + 1) * block) : axis->count};
        if (spans[b].first < spans[b].end)
            continue;
        const int nearest = (int)floor(((b + 0.5) * block - axis->start) / axis->step);
        spans[b].first = MIN(MAX(nearest, 0), axis->count - 1);
        spans[b].end = spans[b].first + 1;
    }
}

void metric_map_begin(metric_plan *plan, struct map *map, uint32_t index, const char *name,
                      map_cell start)
{
    const int columns = divide_up((int)plan->format.width, (int)plan->map_block);
    const int rows = divide_up((int)plan->format.height, (int)plan->map_block);
    *map = (struct map){
        .name = name,
        .args = {.start = start, .columns = columns, .rows = rows},
        .cells = plan->scratch(plan, METRIC_ENCODE, (uint32_t)(columns * sizeof(map_cell)),
                               (uint32_t)rows),
        .first_sum = plan->map(plan, index),
    };
}

void metric_map_add_layer(metric_plan *plan, struct map *map, const struct map_layer *layer)
{
    const int columns = map->args.columns, rows = map->args.rows;
    metric_buffer table;
    map_span *spans = plan->table(plan, (size_t)(columns + rows) * sizeof *spans, &table);
    if (!spans)
        return;
    fill_spans(spans, columns, (int)plan->map_block, &layer->across);
    fill_spans(spans + columns, rows, (int)plan->map_block, &layer->down);

    struct map_step *step = &map->steps[map->args.layer];
    *step = (struct map_step){map->args, layer->context};
    step->args.weight = layer->weight;
    step->args.unit = layer->unit;
    char name[48];
    snprintf(name, sizeof name, "%s map, layer %d", map->name, map->args.layer++);
    const struct metric_pass pass = {
        .name = name,
        .shader = layer->shader ? layer->shader : &metric_map_mean_shader,
        .constants = {layer->constant},
        .width = (uint32_t)columns,
        .height = (uint32_t)rows,
        .args = &step->args,
        .args_size = sizeof step->args,
        .first_sum = map->first_sum,
        .bindings = {[MAP_CELLS] = {map->cells, true},
                     [MAP_SPANS] = {table, false},
                     [MAP_SAMPLES] = {layer->samples[0], false},
                     [MAP_OTHER_SAMPLES] = {layer->samples[1], false}},
    };
    plan->pass(plan, &pass);
    declare_kernel_like(plan, &pass, layer->shader ? layer->run : gather_means, step,
                        (uint32_t)rows, 0);
}
