// --list-devices and --list-features.
#ifndef TOOLS_SCORE_LISTINGS_H
#define TOOLS_SCORE_LISTINGS_H

#include "common/settings.h"

bool list_devices(const struct settings *settings, metric_error *error);
bool list_features(struct settings *settings, metric_error *error);

#endif
