// What the flags mean under the name vmaf, where that differs.
#ifndef TOOLS_SCORE_MANNERS_H
#define TOOLS_SCORE_MANNERS_H

#include "common/settings.h"

// For settings that have just been parsed. A failure is wrong usage.
bool manners_apply(struct settings *settings, metric_error *error);

#endif
