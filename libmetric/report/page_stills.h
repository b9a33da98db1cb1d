// Packs a result's stills for the page, in a bounded number of bytes.
#ifndef METRIC_REPORT_PAGE_STILLS_H
#define METRIC_REPORT_PAGE_STILLS_H

#include "report/json.h"

#include <metric/result.h>

// An object with "stills", and the "pictures" that they refer to by index.
json_t *metric_pack_stills(const struct metric_result *result);

#endif
