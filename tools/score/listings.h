// --list-devices and --list-features.
#ifndef TOOLS_SCORE_LISTINGS_H
#define TOOLS_SCORE_LISTINGS_H

#include "common/settings.h"

bool list_devices(const struct settings *settings, metric_error *error);
void list_features(void);

#endif
