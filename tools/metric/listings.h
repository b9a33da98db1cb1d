// Prints what --list-devices and --list-features ask for.
#ifndef TOOLS_METRIC_LISTINGS_H
#define TOOLS_METRIC_LISTINGS_H

#include "common/settings.h"

metric_status list_devices(const struct settings *settings, metric_error *error);
metric_status list_features(const struct settings *settings, metric_error *error);

#endif
