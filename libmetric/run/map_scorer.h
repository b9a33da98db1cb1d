// Draws the quality maps of single pairs of pictures, with the options of the run's models and
// features. It has scorers of its own, so the frames that get no maps pay nothing.
#ifndef METRIC_RUN_MAP_SCORER_H
#define METRIC_RUN_MAP_SCORER_H

#include "run/inputs.h"

// It starts zeroed.
struct map_scorer {
    const struct inputs *inputs;
    struct texts features, maps;
    // Encodes with the same coded format use the scorer of the first of them.
    metric_scorer *scorers[METRIC_MAX_ENCODES];
};

// Draws the maps that the run's options name, or else every map that suits the pictures; it warns
// to `log` about those that it leaves out. Close it even if this fails.
metric_status metric_map_scorer_open(struct map_scorer *self, const struct inputs *inputs,
                                     metric_device *device, const struct log *log,
                                     metric_error *error);
// The planes that it reads, or 0 if it is not open.
uint32_t metric_map_scorer_planes(const struct map_scorer *self);
// Sets `drawn` to the scorer on which metric_scorer_map() now gives the maps, as those of encode 0.
metric_status metric_map_scorer_draw(struct map_scorer *self, uint32_t encode,
                                     metric_picture *reference, metric_picture *picture,
                                     metric_scorer **drawn, metric_error *error);
void metric_map_scorer_close(struct map_scorer *self);

#endif
