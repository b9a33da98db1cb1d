// Draws the maps of single pairs of pictures, with the options of the run's models and features.
// It has scorers of its own, so the frames that get no maps pay nothing.
#ifndef TOOLS_MAPS_PAINTER_H
#define TOOLS_MAPS_PAINTER_H

#include "common/settings.h"

struct painter {
    // The caller sets these.
    const struct settings *settings;
    const struct inputs *inputs;
    struct words names; // borrowed; with none, it takes every map that suits the pictures
    uint32_t block;
    bool silent; // about the maps that it leaves out

    struct words chosen;
    metric_scorer *scorers[METRIC_MAX_ENCODES]; // encodes that were coded alike use the first's
};

// Close it even if this fails.
bool painter_open(struct painter *painter, metric_device *device, metric_error *error);
uint32_t painter_planes(const struct painter *painter);
// Returns the scorer to call metric_scorer_map() on, for its encode 0, or NULL for a failure.
metric_scorer *painter_draw(struct painter *painter, uint32_t encode, metric_picture *reference,
                            metric_picture *picture, metric_error *error);
void painter_close(struct painter *painter);

#endif
