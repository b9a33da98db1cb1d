// Files and folders by name. Paths are UTF-8. A function that returns an int gives 0 or an errno.
#ifndef METRIC_OS_PATH_H
#define METRIC_OS_PATH_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#ifdef _WIN32
#define PATH_SEPARATORS "/\\"
// Any user can create /usr there, so nothing may be loaded from it unasked.
#define PATH_HAS_UNIX_FOLDERS false
#else
#define PATH_SEPARATORS "/"
#define PATH_HAS_UNIX_FOLDERS true
#endif

static inline bool path_is_separator(char character)
{
    return character && strchr(PATH_SEPARATORS, character);
}

enum file_kind {
    FILE_REGULAR,
    FILE_FOLDER,
    FILE_PIPE,
    FILE_OTHER
};

struct file_info {
    enum file_kind kind;
    uint64_t size;
    uint64_t volume, node; // Together these identify the file, whatever its name.
    uint32_t permissions;
    int64_t used; // It was last read or written then, in seconds since some fixed moment.
};

static inline bool file_info_is_same(const struct file_info *a, const struct file_info *b)
{
    return a->volume == b->volume && a->node == b->node;
}

int metric_path_info(const char *path, struct file_info *info);
int metric_descriptor_info(int descriptor, struct file_info *info);
int metric_stdio_info(FILE *file, struct file_info *info);

// Returns the part of the path after its last separator.
const char *metric_path_name(const char *path);
// Returns the path with links, "." and ".." resolved, or NULL if memory runs out. The file need not
// exist. The result's separators are slashes on every system. The caller frees it.
char *metric_path_resolve(const char *path);
// Returns true if the paths are spelt alike, which on Windows is in any case. Follows no links.
bool metric_path_is_same(const char *a, const char *b);

// Returns 0 if this process may write the file or, for a folder, create files in it.
int metric_path_check_writable(const char *path);
// Gives `visit` each name in the folder, "." and ".." too, until it returns false.
int metric_path_list(const char *folder, bool (*visit)(void *context, const char *name),
                     void *context);
// Creates each missing folder that comes before a separator in `path`.
int metric_path_make_folders(const char *path);
// As metric_path_make_folders(), but only their owner can enter the new folders.
int metric_path_make_private_folders(const char *path);

// Overwrites a part of an existing file. Several threads can write different parts at once.
int metric_path_write_at(const char *path, uint64_t offset, const void *data, size_t size);

// Takes fopen()'s modes "r", "w" and "wx". The file is binary, and child processes do not inherit
// it.
FILE *metric_path_open(const char *path, const char *mode);
// Returns a random path in the same folder, for a temporary file, or NULL if memory runs out. The
// caller frees it.
char *metric_path_name_temporary(const char *path);
// Opens a new file in the system's temporary folder, to be written and read back. It disappears
// when it is closed or the process ends. Returns NULL for any failure.
FILE *metric_stdio_open_temporary(void);
// Does nothing on file systems that have no permissions.
void metric_stdio_set_permissions(FILE *file, uint32_t permissions);
// Waits until the flushed contents are on the disk.
int metric_stdio_sync(FILE *file);
// Renames `from` over `to`. Readers of `to` see the old file or the new one, never a mixture.
int metric_path_replace(const char *from, const char *to);
void metric_path_remove(const char *path);

#endif
