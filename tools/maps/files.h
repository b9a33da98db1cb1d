// The folder that --maps fills.
#ifndef TOOLS_MAPS_FILES_H
#define TOOLS_MAPS_FILES_H

#include "common/settings.h"

enum map_files {
    MAP_FILES_BOTH,
    MAP_FILES_PNG,
    MAP_FILES_RAW
};

struct map_folder {
    const char *path;
    uint32_t files; // a map_files
    const struct settings *settings;
    struct metric_format format;
};

// With several encodes, each has a folder of its own inside, numbered from 1.
bool map_folder_create(const struct map_folder *folder, metric_error *error);
bool map_folder_write(const struct map_folder *folder, uint32_t encode, uint64_t frame,
                      const struct metric_map *map, metric_error *error);

#endif
