// Brings a picture to another size and chroma layout, at its own depth.
#ifndef TOOLS_INPUT_SCALER_H
#define TOOLS_INPUT_SCALER_H

#include "input/pictures.h"

// Those that this build has; ends with NULL.
extern const char *const scaler_names[];

// The scaler to use when none is named, or NULL if the user has to choose.
const char *scaler_default(bool resizes);
// The name with its library and flags, for reports; the caller frees it.
char *scaler_describe(const char *name);

// Fills the planes that `to` has. `workspace` starts as NULL and is the calling thread's own.
bool scaler_run(const char *name, const metric_picture *from, const metric_picture *to,
                void **workspace, metric_error *error);
void scaler_free_workspace(void *workspace);

#endif
