// Which reports go where.
#ifndef TOOLS_SCORE_DESTINATIONS_H
#define TOOLS_SCORE_DESTINATIONS_H

#include "report/report.h"

struct destinations {
    const char *pattern; // -o
    const char *format;  // the last of --xml, --json, --csv and --sub
    const char *html;
    char *paths[METRIC_MAX_ENCODES]; // the pattern for each encode; NULL without one
};

// Works the paths out. A failure is a mistake in the flags.
bool destinations_expand(struct destinations *destinations, const struct settings *settings,
                         metric_error *error);
// Checks that each can be written, and would overwrite no input, no part and no other report.
bool destinations_check(const struct destinations *destinations, const struct settings *settings,
                        const struct words *parts, metric_error *error);
bool destinations_use_stdout(const struct destinations *destinations);
bool destinations_write(const struct destinations *destinations, struct report report,
                        metric_error *error);
void destinations_free(struct destinations *destinations);

#endif
