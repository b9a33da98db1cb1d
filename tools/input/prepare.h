// The one preparation: a picture is scaled to the target's size and layout at its own depth, then
// shifted up to the target's depth, with its range converted if need be.
#ifndef TOOLS_INPUT_PREPARE_H
#define TOOLS_INPUT_PREPARE_H

#include "input/source.h"

struct preparation {
    const char *scaler;   // NULL for the default
    enum range new_range; // the opposite of the source's; RANGE_UNKNOWN leaves it alone
};

// What one thread keeps from picture to picture.
struct prepare_workspace {
    void *scaler;
    uint16_t *levels; // luma's table, then chroma's
    uint32_t levels_depth;
    enum range levels_range;
};

// Replaces *picture if it has to.
bool prepare_picture(const struct preparation *preparation, const struct target *target,
                     struct prepare_workspace *workspace, metric_picture **picture,
                     metric_error *error);
void prepare_workspace_free(struct prepare_workspace *workspace);

#endif
