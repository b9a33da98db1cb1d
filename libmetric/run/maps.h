// A run's pictures for people: the folder of quality maps, and the page's stills with their maps.
#ifndef METRIC_RUN_MAPS_H
#define METRIC_RUN_MAPS_H

#include "report/map_files.h"
#include "run/map_scorer.h"
#include "run/worst_frames.h"

// It starts zeroed. If the options ask for neither maps nor a page, it does and allocates nothing.
struct maps {
    const struct inputs *inputs;
    struct map_folder folder;
    struct map_scorer scorer;
    bool tried_scorer, lacks_scorer; // Without a folder, the scorer is opened for the first still.
    struct worst_frames for_folder, for_page;
    uint32_t output_count; // Of the ladder.
    uint64_t end;          // The index after the last frame seen.
};

// No map will replace a file in `read_files`. Close the maps even if this fails.
metric_status metric_maps_open(struct maps *maps, const struct inputs *inputs,
                               const struct table *table, const struct texts *read_files,
                               metric_device *device, metric_error *error);
// The planes that have to be read for them.
uint32_t metric_maps_planes(const struct maps *maps);
// Takes in the inputs' current frame, and writes its maps if it is in one of the ranges.
metric_status metric_maps_add_frame(struct maps *maps, uint64_t index, metric_error *error);
// Call this after each row of scores.
void metric_maps_add_row(struct maps *maps, const struct table *table);
// After a whole run: writes the worst frames' maps, and gives the result's pairs their stills.
metric_status metric_maps_finish(struct maps *maps, struct result *result, metric_error *error);
void metric_maps_close(struct maps *maps);

#endif
