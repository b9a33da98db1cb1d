#include "maps/maps.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool parse_block(void *target, const char *name, const char *text, metric_error *error)
{
    uint32_t index;
    if (!parse_choice(name, text, (const char *const[]){"8", "16", "32", "64", NULL}, &index,
                      error))
        return false;
    *(uint32_t *)target = 8U << index;
    return true;
}

static bool parse_files(void *target, const char *name, const char *text, metric_error *error)
{
    return parse_choice(name, text, (const char *const[]){"both", "png", "raw", NULL}, target,
                        error);
}

void maps_list_flags(struct maps *maps, struct flag flags[MAPS_FLAG_CAPACITY])
{
    const struct flag table[MAPS_FLAG_CAPACITY] = {
        {"maps", 0, FLAG_TEXT, &maps->folder, "DIR", "write quality maps: where the damage is",
         NULL},
        {"map-frames", 0, FLAG_CALL, &maps->frames, "WHICH",
         "worst (the default), worst=N, all, or like 0,10-20,100-", frame_choice_parse},
        {"map-name", 0, FLAG_LIST, &maps->painter.names, "NAME",
         "adm, cambi, mse, ssim or vif; repeatable; default: all", NULL},
        {"map-block", 0, FLAG_CALL, &maps->painter.block, "N", "8, 16, 32 or 64; default: 16",
         parse_block},
        {"map-files", 0, FLAG_CALL, &maps->output.files, "KIND", "png, raw or both (the default)",
         parse_files},
    };
    memcpy(flags, table, sizeof table);
}

bool maps_check(const struct maps *maps, metric_error *error)
{
    if (maps->folder)
        return maps->folder[0] || FAIL(error, "--maps needs a folder's name");
    return !(maps->frames.given || maps->output.files || maps->painter.names.count ||
             maps->painter.block) ||
           FAIL(error, "--map-frames, --map-name, --map-block and --map-files need --maps");
}

bool maps_open(struct maps *maps, const struct settings *settings, const struct inputs *inputs,
               metric_device *device, metric_error *error)
{
    maps->painter.settings = settings;
    maps->painter.inputs = inputs;
    if (!maps->folder)
        return true;
    maps->output =
        (struct map_folder){maps->folder, maps->output.files, settings, inputs->target.format};
    maps->worst.frame_count = maps->frames.worst_count;
    return painter_open(&maps->painter, device, error) && map_folder_create(&maps->output, error);
}

uint32_t maps_planes(const struct maps *maps)
{
    return painter_planes(&maps->painter);
}

bool maps_want_worst(const struct maps *maps)
{
    return maps->folder && !maps->frames.range_count;
}

static uint64_t step_of(const struct maps *maps)
{
    return MAX(maps->output.settings->subsample, 1);
}

static bool write_pair(struct maps *maps, uint32_t encode, uint64_t index,
                       metric_picture *reference, metric_picture *picture, metric_error *error)
{
    metric_scorer *scorer = painter_draw(&maps->painter, encode, reference, picture, error);
    const struct metric_map *map;
    for (uint32_t m = 0; scorer && (map = metric_scorer_map(scorer, 0, m)); m++) {
        if (!map_folder_write(&maps->output, encode, index, map, error))
            return false;
    }
    return scorer;
}

bool maps_see(struct maps *maps, uint64_t index, metric_error *error)
{
    const struct inputs *inputs = maps->painter.inputs;
    maps->end = index + 1;
    if (maps_want_worst(maps) && index % step_of(maps) == 0)
        stills_hold(&maps->worst, inputs);
    for (uint32_t e = 0; frame_choice_lists(&maps->frames, index) && e + 1 < inputs->count; e++) {
        metric_picture *picture = inputs->all[1 + e].frame.picture;
        if (picture && !write_pair(maps, e, index, inputs->all[0].frame.picture, picture, error))
            return false;
    }
    return true;
}

void maps_judge(struct maps *maps, const struct table *table)
{
    if (maps_want_worst(maps))
        stills_judge(&maps->worst, table, table_main_output(table));
}

static bool write_worst(struct maps *maps, metric_error *error)
{
    for (uint32_t e = 0; e < maps->worst.encodes; e++) {
        const struct still *still;
        for (size_t s = 0; (still = stills_at(&maps->worst, e, s)); s++) {
            if (!write_pair(maps, e, still->row * step_of(maps), still->reference, still->encode,
                            error))
                return false;
        }
    }
    return true;
}

// A few frames take less time on the CPU than compiling the shaders for them would.
static bool open_for_page(struct painter *painter, metric_error *error)
{
    struct metric_device_params params = settings_device_params(painter->settings);
    params.backend = METRIC_BACKEND_CPU;
    params.name = NULL;
    painter->silent = true;
    metric_device *cpu = NULL;
    const bool opened =
        metric_device_open(&params, &cpu, error) == METRIC_OK && painter_open(painter, cpu, error);
    metric_device_close(&cpu);
    return opened;
}

static bool add_overlays(struct painter *painter, struct stills *stills, metric_error *error)
{
    for (uint32_t e = 0; e < stills->encodes; e++) {
        struct still *still;
        for (size_t s = 0; (still = stills_at(stills, e, s)); s++) {
            metric_scorer *scorer =
                painter_draw(painter, e, still->reference, still->encode, error);
            if (!scorer)
                return false;
            const struct metric_map *map;
            for (uint32_t m = 0; (map = metric_scorer_map(scorer, 0, m)); m++)
                still_add_map(still, map);
        }
    }
    return true;
}

bool maps_finish(struct maps *maps, struct stills *stills, metric_error *error)
{
    for (uint32_t r = 0; r < maps->frames.range_count; r++) {
        if (maps->frames.ranges[r].first >= maps->end)
            warning("there are no maps of frame %" PRIu64 ", as the frames end before it",
                    maps->frames.ranges[r].first);
    }
    if (maps_want_worst(maps) && !write_worst(maps, error))
        return false;
    if (!stills || maps->folder)
        return !stills || add_overlays(&maps->painter, stills, error);
    // Nobody asked for these, so they must not cost the report.
    metric_error trouble;
    if (!open_for_page(&maps->painter, &trouble) || !add_overlays(&maps->painter, stills, &trouble))
        warning("the page lacks quality maps: %s", trouble.message);
    return true;
}

void maps_close(struct maps *maps)
{
    stills_free(&maps->worst);
    painter_close(&maps->painter);
    free(maps->painter.names.items);
    free(maps->frames.ranges);
    *maps = (struct maps){0};
}
