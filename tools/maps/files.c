#include "maps/files.h"

#include "maps/image.h"
#include "report/output.h"

#include <ctype.h>
#include <endian.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// It ends with a slash. The caller frees it.
static char *folder_of(const struct map_folder *folder, uint32_t encode)
{
    return folder->settings->input.encode_count > 1
               ? format_text("%s/%u/", folder->path, encode + 1)
               : format_text("%s/", folder->path);
}

bool map_folder_create(const struct map_folder *folder, metric_error *error)
{
    int cause = 0;
    for (uint32_t e = 0; !cause && e < folder->settings->input.encode_count; e++) {
        char *path = folder_of(folder, e);
        for (char *slash = strchr(path + 1, '/'); slash && !cause; slash = strchr(slash + 1, '/')) {
            *slash = '\0';
            cause = mkdir(path, 0777) && errno != EEXIST ? errno : 0;
            *slash = '/';
        }
        cause = !cause && access(path, W_OK | X_OK) ? errno : cause;
        free(path);
    }
    return !cause || FAIL(error, "cannot write maps into %s: %s", folder->path, strerror(cause));
}

struct bytes {
    uint8_t *data;
    size_t size;
};

static void put_bytes(FILE *out, const void *context)
{
    const struct bytes *bytes = context;
    fwrite(bytes->data, 1, bytes->size, out);
}

static void put_values(FILE *out, const void *context)
{
    const struct metric_map *map = context;
    for (size_t i = 0; i < (size_t)map->columns * map->rows; i++) {
        uint32_t bits;
        memcpy(&bits, &map->values[i], sizeof bits);
        fwrite(&(uint32_t){htole32(bits)}, sizeof bits, 1, out);
    }
}

// Takes the path over.
static bool write_file(const struct map_folder *folder, char *path,
                       void (*put)(FILE *, const void *), const void *context, metric_error *error)
{
    const bool written = output_check(path, folder->settings, NULL, error) &&
                         output_write(path, put, context, error);
    free(path);
    return written;
}

bool map_folder_write(const struct map_folder *folder, uint32_t encode, uint64_t frame,
                      const struct metric_map *map, metric_error *error)
{
    char *own = folder_of(folder, encode);
    char *stem = format_text("%s%s_%06" PRIu64, own, map->name, frame);
    // A plugin's name for its map must not lead elsewhere.
    for (char *c = stem + strlen(own); *c; c++)
        *c = isalnum((unsigned char)*c) ? *c : (char)'_';
    bool written = folder->files == MAP_FILES_PNG ||
                   write_file(folder, format_text("%s_%ux%u.f32", stem, map->columns, map->rows),
                              put_values, map, error);
    if (written && folder->files != MAP_FILES_RAW) {
        struct bytes png;
        png.data = map_to_png(map, &folder->format, frame, &png.size, error);
        written =
            png.data && write_file(folder, format_text("%s.png", stem), put_bytes, &png, error);
        free(png.data);
    }
    free(stem);
    free(own);
    return written;
}
