#include "report/output.h"

#include "common/interrupts.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_same_node(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool output_is_stdout(const char *path)
{
    struct stat ours, theirs;
    return !strcmp(path, "-") ||
           (!stat(path, &theirs) && !fstat(STDOUT_FILENO, &ours) && is_same_node(&ours, &theirs));
}

// The file that the path leads to, which need not exist. The caller frees it.
static char *resolve(const char *path)
{
    char *resolved = realpath(path, NULL);
    if (resolved)
        return resolved;
    char *for_folder = format_text("%s", path), *for_name = format_text("%s", path);
    char *folder = realpath(dirname(for_folder), NULL);
    resolved = folder ? format_text("%s/%s", folder, basename(for_name)) : format_text("%s", path);
    free(folder);
    free(for_folder);
    free(for_name);
    return resolved;
}

bool is_same_file(const char *path, const char *other)
{
    struct stat first, second;
    if (!stat(path, &first))
        return S_ISREG(first.st_mode) &&
               !(strcmp(other, "-") != 0 ? stat(other, &second) : fstat(STDIN_FILENO, &second)) &&
               is_same_node(&first, &second);
    char *a = resolve(path), *b = resolve(other);
    const bool same = !strcmp(a, b) && strcmp(path, "-") != 0;
    free(a);
    free(b);
    return same;
}

static bool cannot_write(const char *path, int cause, metric_error *error)
{
    return FAIL(error, "cannot write the output %s: %s", path, strerror(cause));
}

static bool is_among(const char *path, const struct words *files)
{
    bool found = false;
    for (uint32_t i = 0; files && i < files->count; i++)
        found |= is_same_file(path, files->items[i]);
    return found;
}

static bool is_input(const char *path, const struct settings *settings)
{
    bool found = settings->input.reference && is_same_file(path, settings->input.reference);
    for (uint32_t m = 0; m < settings->model_count; m++) {
        const char *model = settings->models[m].params.path;
        found |= model && is_same_file(path, model);
    }
    return found || is_among(path, &settings->encodes) || is_among(path, &settings->plugin_paths);
}

bool output_check(const char *path, const struct settings *settings,
                  const struct words *more_inputs, metric_error *error)
{
    if (is_input(path, settings) || is_among(path, more_inputs))
        return FAIL(error, "the output %s is the same file as an input", path);
    if (output_is_stdout(path))
        return true;
    struct stat facts;
    const bool exists = !stat(path, &facts);
    if (!path[0] || path[strlen(path) - 1] == '/' || (exists && S_ISDIR(facts.st_mode)))
        return cannot_write(path, path[0] ? EISDIR : ENOENT, error);
    if (exists ? access(path, W_OK) : errno != ENOENT)
        return cannot_write(path, errno, error);
    if (exists && !S_ISREG(facts.st_mode))
        return true;
    char *resolved = resolve(path);
    const int cause = access(dirname(resolved), W_OK | X_OK) ? errno : 0;
    free(resolved);
    return !cause || cannot_write(path, cause, error);
}

// Returns an errno, or 0.
static int fill(FILE *out, void (*write)(FILE *, const void *), const void *context)
{
    errno = 0;
    write(out, context);
    return fflush(out) || ferror(out) ? (errno ? errno : EIO) : 0;
}

static int write_in_place(const char *path, void (*write)(FILE *, const void *),
                          const void *context)
{
    FILE *out = fopen(path, "we");
    if (!out)
        return errno;
    const int cause = fill(out, write, context);
    return fclose(out) && !cause ? errno : cause;
}

// A name beside `path` that no other host or process will pick. mkstemp() would not do: it ignores
// the umask, and makes the file before a signal handler can know the name.
static char *name_draft(const char *path)
{
    uint64_t chance = 0;
    if (getrandom(&chance, sizeof chance, 0) < 0)
        chance = (uint64_t)(seconds_now() * 1e9);
    const char *slash = strrchr(path, '/');
    return format_text("%.*s.metric-%016" PRIx64, slash ? (int)(slash + 1 - path) : 0, path,
                       chance);
}

static int write_draft(const char *draft, const struct stat *old,
                       void (*write)(FILE *, const void *), const void *context)
{
    FILE *out = fopen(draft, "wxe");
    if (!out)
        return errno;
    // Some file systems have no modes, and that is no reason to fail.
    if (old)
        fchmod(fileno(out), old->st_mode & 0777);
    int cause = fill(out, write, context);
    if (!cause && fsync(fileno(out)) && errno != EINVAL)
        cause = errno;
    return fclose(out) && !cause ? errno : cause;
}

static int replace(const char *path, const struct stat *old, void (*write)(FILE *, const void *),
                   const void *context)
{
    char *resolved = resolve(path), *draft = name_draft(resolved);
    interrupts_note_unfinished(draft);
    int cause = write_draft(draft, old, write, context);
    if (!cause && rename(draft, resolved))
        cause = errno;
    if (cause)
        unlink(draft);
    interrupts_note_unfinished(NULL);
    free(draft);
    free(resolved);
    return cause;
}

bool output_write(const char *path, void (*write)(FILE *out, const void *context),
                  const void *context, metric_error *error)
{
    struct stat facts;
    const bool exists = !stat(path, &facts);
    int cause;
    if (output_is_stdout(path))
        cause = fill(stdout, write, context);
    else if (exists && !S_ISREG(facts.st_mode))
        cause = write_in_place(path, write, context);
    else
        cause = replace(path, exists ? &facts : NULL, write, context);
    return !cause || cannot_write(path, cause, error);
}
