// Lists the files in a folder and below it, by their relative paths without the extension.
#ifndef METRIC_RUN_IMAGE_LIST_H
#define METRIC_RUN_IMAGE_LIST_H

#include "base/memory.h"

struct listed_image {
    char *path; // It starts with the folder's.
    char *key;  // The relative path without the extension.
};

// It is sorted by key, and starts zeroed.
struct image_list {
    struct listed_image *all;
    uint32_t count;
};

// Leaves out hidden files and those that file managers keep. Free the list even if this fails.
metric_status metric_image_list_read(struct image_list *list, const char *folder,
                                     metric_error *error);
// Returns the first image with this key, or NULL. If there are several, the others follow it.
const struct listed_image *metric_image_list_find(const struct image_list *list, const char *key);
// Returns the next image if it has the same key, or else NULL.
const struct listed_image *metric_image_list_namesake(const struct image_list *list,
                                                      const struct listed_image *image);
void metric_image_list_free(struct image_list *list);

#endif
