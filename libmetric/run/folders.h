// Scores folders of images against a folder of originals, pair by pair on one open device.
#ifndef METRIC_RUN_FOLDERS_H
#define METRIC_RUN_FOLDERS_H

#include "run/files.h"
#include "run/image_list.h"

// Whether the reference is a folder.
bool metric_folders_are_given(const struct options *options);
// Refuses what suits only video, and makes the report that -o names the summary.
metric_status metric_folders_adapt_options(struct options *options, metric_error *error);

// The reference's list comes first. It starts zeroed.
struct folders {
    struct image_list lists[MAX_INPUTS];
};

// Lists the folders, and adds every file in them to `read_files`.
metric_status metric_folders_list(struct folders *folders, const struct options *options,
                                  struct texts *read_files, metric_error *error);
// The requests must be loaded. A pair that fails is listed in the result, and the others go on.
metric_status metric_folders_score(const struct folders *folders, const metric_files *files,
                                   struct result *result, metric_error *error);
void metric_folders_free(struct folders *folders);

#endif
