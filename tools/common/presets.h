// The models and features of the AOM's and Netflix's common test conditions.
#ifndef TOOLS_COMMON_PRESETS_H
#define TOOLS_COMMON_PRESETS_H

#include "common/settings.h"

// `flag` is "aom_ctc" or "nflx_ctc".
bool preset_apply(struct settings *settings, const char *flag, const char *version,
                  metric_error *error);

#endif
