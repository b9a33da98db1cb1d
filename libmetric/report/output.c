#include "report/output.h"

#include "base/memory.h"
#include "os/path.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct temporary_file {
    char *path;        // The contents are written to this path first.
    char *destination; // The file is then renamed to this resolved path.
};

static metric_status cannot_write(const char *path, int cause, metric_error *error)
{
    return FAIL(error, cause == ENOMEM ? METRIC_ERR_MEMORY : METRIC_ERR_IO,
                "cannot write the output %s: %s", path, strerror(cause));
}

bool metric_output_is_stdout(const char *path)
{
    struct file_info ours, theirs;
    return !strcmp(path, "-") ||
           (!metric_path_info(path, &theirs) && !metric_stdio_info(stdout, &ours) &&
            file_info_is_same(&ours, &theirs));
}

metric_status metric_output_is_same(const char *path, const char *other, bool *same,
                                    metric_error *error)
{
    struct file_info first, second;
    if (!metric_path_info(path, &first)) {
        const int cause = strcmp(other, "-") != 0 ? metric_path_info(other, &second)
                                                  : metric_stdio_info(stdin, &second);
        *same = first.kind == FILE_REGULAR && !cause && file_info_is_same(&first, &second);
        return METRIC_OK;
    }
    char *a = metric_path_resolve(path), *b = metric_path_resolve(other);
    const bool resolved = a && b;
    *same = resolved && metric_path_is_same(a, b) && strcmp(path, "-") != 0;
    free(a);
    free(b);
    return resolved ? METRIC_OK : FAIL_MEMORY(error);
}

// Returns the errno that writing the file would probably give, or 0.
static int foresee_failure(const char *path)
{
    struct file_info info;
    const int missing = metric_path_info(path, &info);
    if (!metric_path_name(path)[0] || (!missing && info.kind == FILE_FOLDER))
        return path[0] ? EISDIR : ENOENT;
    int cause = !missing ? metric_path_check_writable(path) : missing == ENOENT ? 0 : missing;
    if (cause || (!missing && info.kind != FILE_REGULAR))
        return cause;
    char *folder = metric_path_resolve(path);
    if (!folder)
        return ENOMEM;
    folder[metric_path_name(folder) - folder] = '\0';
    cause = metric_path_check_writable(folder[0] ? folder : ".");
    free(folder);
    return cause;
}

metric_status metric_output_check(const char *path, const char *const inputs[], uint32_t count,
                                  metric_error *error)
{
    for (uint32_t i = 0; i < count; i++) {
        bool same;
        TRY(metric_output_is_same(path, inputs[i], &same, error));
        if (same)
            return FAIL(error, METRIC_ERR_IO, "the output %s is the same file as an input", path);
    }
    const int cause = metric_output_is_stdout(path) ? 0 : foresee_failure(path);
    return cause ? cannot_write(path, cause, error) : METRIC_OK;
}

// Opens a new file beside the one that `path` leads to. Returns NULL, with errno set, on a failure.
static FILE *open_temporary(struct output_set *set, const char *path)
{
    char *destination = metric_path_resolve(path);
    char *name = destination ? metric_path_name_temporary(destination) : NULL;
    struct temporary_file *file = name ? APPEND(set->files, set->count) : NULL;
    if (!file) {
        free(name);
        free(destination);
        errno = ENOMEM;
        return NULL;
    }
    *file = (struct temporary_file){name, destination};
    if (set->note_temporary)
        set->note_temporary(set->context, name, true);
    return metric_path_open(name, "wx");
}

metric_status metric_output_write(struct output_set *set, const char *path, output_fn write,
                                  const void *subject, metric_error *error)
{
    struct file_info old;
    const bool exists = !metric_path_info(path, &old), is_stdout = metric_output_is_stdout(path);
    const bool in_place = is_stdout || (exists && old.kind != FILE_REGULAR);
    FILE *out = is_stdout  ? stdout
                : in_place ? metric_path_open(path, "w")
                           : open_temporary(set, path);
    if (!out)
        return cannot_write(path, errno, error);
    if (exists && !in_place)
        metric_stdio_set_permissions(out, old.permissions);
    errno = 0;
    const metric_status status = write(out, subject, error);
    int cause = fflush(out) || ferror(out) ? (errno ? errno : EIO) : 0;
    if (!cause && status == METRIC_OK && !in_place)
        cause = metric_stdio_sync(out);
    if (!is_stdout && fclose(out) && !cause)
        cause = errno;
    return cause && status == METRIC_OK ? cannot_write(path, cause, error) : status;
}

metric_status metric_output_finish(struct output_set *set, metric_status status,
                                   metric_error *error)
{
    for (uint32_t f = 0; f < set->count; f++) {
        const struct temporary_file *file = &set->files[f];
        const int cause = status ? 0 : metric_path_replace(file->path, file->destination);
        if (cause)
            status = cannot_write(file->destination, cause, error);
        if (status != METRIC_OK)
            metric_path_remove(file->path);
        if (set->note_temporary)
            set->note_temporary(set->context, file->path, false);
        free(file->path);
        free(file->destination);
    }
    free(set->files);
    set->files = NULL;
    set->count = 0;
    return status;
}
