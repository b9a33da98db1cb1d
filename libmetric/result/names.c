#include "result/names.h"

const char *const metric_layout_names[] = {"420", "422", "444", "400", NULL};
const char *const metric_range_names[] = {"unknown", "limited", "full", NULL};
