#include "report/map_files.h"

#include "base/memory.h"
#include "os/path.h"
#include "report/output.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "raw maps are little-endian");

// Returns a path that ends with a slash, for the caller to free, or NULL if memory runs out.
static char *folder_of(const struct map_folder *folder, uint32_t encode)
{
    return folder->encodes > 1 ? metric_print_text("%s/%u/", folder->params->folder, encode + 1)
                               : metric_print_text("%s/", folder->params->folder);
}

metric_status metric_map_folder_create(const struct map_folder *folder, metric_error *error)
{
    for (uint32_t e = 0; e < folder->encodes; e++) {
        char *path = folder_of(folder, e);
        int cause = path ? metric_path_make_folders(path) : ENOMEM;
        cause = cause ? cause : metric_path_check_writable(path);
        free(path);
        if (cause)
            return FAIL(error, cause == ENOMEM ? METRIC_ERR_MEMORY : METRIC_ERR_IO,
                        "cannot write maps into %s: %s", folder->params->folder, strerror(cause));
    }
    return METRIC_OK;
}

static metric_status write_values(FILE *out, const void *subject, metric_error *error)
{
    (void)error;
    const struct metric_map *map = ((const struct map_image *)subject)->map;
    fwrite(map->values, sizeof(float), (size_t)map->columns * map->rows, out);
    return METRIC_OK;
}

static metric_status write_file(const struct map_folder *folder, uint32_t encode,
                                const struct map_image *image, const char *ending, output_fn write,
                                metric_error *error)
{
    const char *name = image->map->name;
    char *own = folder_of(folder, encode);
    char *path =
        own ? metric_print_text("%s%s_%06" PRIu64 "%s", own, name, image->frame, ending) : NULL;
    // A plugin's name for its map must not lead out of the folder.
    for (size_t i = 0; path && name[i]; i++)
        path[strlen(own) + i] = (char)(isalnum((unsigned char)name[i]) ? name[i] : '_');
    struct output_set set = {.note_temporary = folder->reports->note_temporary,
                             .context = folder->reports->context};
    metric_status status =
        path ? metric_output_check(path, folder->inputs, folder->input_count, error)
             : FAIL_MEMORY(error);
    if (status == METRIC_OK)
        status = metric_output_write(&set, path, write, image, error);
    free(path);
    free(own);
    return metric_output_finish(&set, status, error);
}

metric_status metric_map_folder_write(const struct map_folder *folder, uint32_t encode,
                                      const struct map_image *image, metric_error *error)
{
    char ending[32];
    snprintf(ending, sizeof ending, "_%ux%u.f32", image->map->columns, image->map->rows);
    if (folder->params->files != METRIC_MAP_FILES_PNG)
        TRY(write_file(folder, encode, image, ending, write_values, error));
    if (folder->params->files != METRIC_MAP_FILES_RAW)
        TRY(write_file(folder, encode, image, ".png", metric_map_image_write, error));
    return METRIC_OK;
}
