#include "os/path.h"

#include "os/process.h"
#include "os/system.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

static int describe(int failed, const struct stat *facts, struct file_info *info)
{
    if (failed)
        return errno;
    *info = (struct file_info){.kind = S_ISREG(facts->st_mode)    ? FILE_REGULAR
                                       : S_ISDIR(facts->st_mode)  ? FILE_FOLDER
                                       : S_ISFIFO(facts->st_mode) ? FILE_PIPE
                                                                  : FILE_OTHER,
                               .size = (uint64_t)facts->st_size,
                               .volume = (uint64_t)facts->st_dev,
                               .node = facts->st_ino,
                               .permissions = facts->st_mode & 0777,
                               .used = facts->st_atime > facts->st_mtime ? facts->st_atime
                                                                         : facts->st_mtime};
    return 0;
}

int metric_path_info(const char *path, struct file_info *info)
{
    struct stat facts;
    return describe(stat(path, &facts), &facts, info);
}

int metric_descriptor_info(int descriptor, struct file_info *info)
{
    struct stat facts;
    return describe(fstat(descriptor, &facts), &facts, info);
}

char *metric_system_real_path(const char *path)
{
    return realpath(path, NULL);
}

bool metric_path_is_same(const char *a, const char *b)
{
    return !strcmp(a, b);
}

bool metric_system_random(uint64_t *number)
{
    return !getentropy(number, sizeof *number);
}

int metric_path_list(const char *folder, bool (*visit)(void *context, const char *name),
                     void *context)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return errno;
    const struct dirent *entry;
    do {
        errno = 0;
        entry = readdir(listing);
    } while (entry && visit(context, entry->d_name));
    const int failure = entry ? 0 : errno;
    closedir(listing);
    return failure;
}

int metric_path_check_writable(const char *path)
{
    struct stat facts;
    const bool is_folder = !stat(path, &facts) && S_ISDIR(facts.st_mode);
    return access(path, is_folder ? W_OK | X_OK : W_OK) ? errno : 0;
}

static int make_folders(const char *path, mode_t permissions)
{
    char *copy = strdup(path);
    int cause = copy ? 0 : ENOMEM;
    for (char *slash = copy; !cause && *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        cause = mkdir(copy, permissions) && errno != EEXIST ? errno : 0;
        *slash = '/';
    }
    free(copy);
    return cause;
}

int metric_path_make_folders(const char *path)
{
    return make_folders(path, 0777);
}

int metric_path_make_private_folders(const char *path)
{
    return make_folders(path, 0700);
}

int metric_path_write_at(const char *path, uint64_t offset, const void *data, size_t size)
{
    const int file = open(path, O_WRONLY | O_CLOEXEC);
    if (file < 0)
        return errno;
    const ssize_t written = pwrite(file, data, size, (off_t)offset);
    const int cause = written < 0 ? errno : (size_t)written < size ? ENOSPC : 0;
    return close(file) && !cause ? errno : cause;
}

FILE *metric_path_open(const char *path, const char *mode)
{
    char full_mode[8];
    snprintf(full_mode, sizeof full_mode, "%se", mode);
    return fopen(path, full_mode);
}

// tmpfile() would not do: glibc's ignores TMPDIR, and child processes inherit its file.
FILE *metric_stdio_open_temporary(void)
{
    const char *folder = metric_process_trusted_variable("TMPDIR");
    char *path;
    if (asprintf(&path, "%s/metric-XXXXXX", folder && *folder ? folder : "/tmp") < 0)
        return NULL;
    const int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor >= 0)
        unlink(path);
    free(path);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w+");
    if (!file && descriptor >= 0)
        close(descriptor);
    return file;
}

void metric_stdio_set_permissions(FILE *file, uint32_t permissions)
{
    fchmod(fileno(file), (mode_t)permissions);
}

int metric_stdio_sync(FILE *file)
{
    return fsync(fileno(file)) && errno != EINVAL ? errno : 0;
}

int metric_path_replace(const char *from, const char *to)
{
    return rename(from, to) ? errno : 0;
}

void metric_path_remove(const char *path)
{
    unlink(path);
}
