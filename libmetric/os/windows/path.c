#include "os/path.h"

#include "os/system.h"
#include "os/windows/win32.h"

#include <bcrypt.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <wchar.h>

// Pipes and devices lie on no volume, so they get these numbers in place of one.
static const uint64_t BY_HANDLE = UINT64_MAX, BY_NAME = UINT64_MAX - 1;

static int64_t seconds_of(FILETIME time)
{
    return (int64_t)(((uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime) / 10000000);
}

// Wine tells no more than the size of a file that it has inherited as a standard stream.
static int describe_by_size(HANDLE file, struct file_info *info)
{
    LARGE_INTEGER size;
    if (!GetFileSizeEx(file, &size))
        return metric_win32_errno();
    *info = (struct file_info){.kind = FILE_REGULAR,
                               .size = (uint64_t)size.QuadPart,
                               .volume = BY_HANDLE,
                               .node = (uintptr_t)file};
    return 0;
}

static int describe(HANDLE file, struct file_info *info)
{
    const DWORD type = GetFileType(file);
    if (type != FILE_TYPE_DISK) {
        *info = (struct file_info){.kind = type == FILE_TYPE_PIPE ? FILE_PIPE : FILE_OTHER,
                                   .volume = BY_HANDLE,
                                   .node = (uintptr_t)file};
        return type == FILE_TYPE_UNKNOWN ? EBADF : 0;
    }
    BY_HANDLE_FILE_INFORMATION facts;
    if (!GetFileInformationByHandle(file, &facts))
        return describe_by_size(file, info);
    const int64_t accessed = seconds_of(facts.ftLastAccessTime),
                  written = seconds_of(facts.ftLastWriteTime);
    *info = (struct file_info){
        .kind = facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? FILE_FOLDER : FILE_REGULAR,
        .size = (uint64_t)facts.nFileSizeHigh << 32 | facts.nFileSizeLow,
        .volume = facts.dwVolumeSerialNumber,
        .node = (uint64_t)facts.nFileIndexHigh << 32 | facts.nFileIndexLow,
        .used = accessed > written ? accessed : written};
    return 0;
}

// Opening a named pipe only to look at it would use up its writer's connection.
static bool is_device(const char *path, enum file_kind *kind)
{
    wchar_t wide[PATH_MAX];
    if (metric_win32_path(path, wide) || wcsncmp(wide, L"\\\\.\\", 4) != 0 ||
        (wide[4] && wide[5] == L':'))
        return false;
    *kind = _wcsnicmp(wide + 4, L"pipe\\", 5) ? FILE_OTHER : FILE_PIPE;
    return true;
}

int metric_path_info(const char *path, struct file_info *info)
{
    enum file_kind kind;
    if (is_device(path, &kind)) {
        *info = (struct file_info){.kind = kind, .volume = BY_NAME};
        return 0;
    }
    HANDLE file;
    int cause = metric_win32_open(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, &file);
    if (cause)
        return cause;
    cause = describe(file, info);
    CloseHandle(file);
    return cause;
}

int metric_descriptor_info(int descriptor, struct file_info *info)
{
    return describe(win32_handle(descriptor), info);
}

// Follows links and junctions. Some drivers cannot tell where a handle leads, and then the absolute
// form of the path has to do.
static int find_final_path(const char *path, wchar_t wide[PATH_MAX])
{
    enum file_kind kind;
    if (is_device(path, &kind))
        return metric_win32_path(path, wide);
    HANDLE file;
    const int cause = metric_win32_open(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, &file);
    if (cause)
        return cause;
    const DWORD length = GetFinalPathNameByHandleW(file, wide, PATH_MAX, 0);
    CloseHandle(file);
    return !length ? metric_win32_path(path, wide) : length < PATH_MAX ? 0 : ENAMETOOLONG;
}

char *metric_system_real_path(const char *path)
{
    wchar_t wide[PATH_MAX], *start = wide;
    const int cause = find_final_path(path, wide);
    if (cause) {
        errno = cause;
        return NULL;
    }
    if (!wcsncmp(wide, L"\\\\?\\UNC\\", 8))
        *(start += 6) = L'\\';
    else if (!wcsncmp(wide, L"\\\\?\\", 4) && wide[5] == L':')
        start += 4;
    for (wchar_t *at = start; (at = wcschr(at, L'\\'));)
        *at = L'/';
    return metric_win32_to_utf8(start);
}

bool metric_path_is_same(const char *a, const char *b)
{
    wchar_t wide_a[PATH_MAX], wide_b[PATH_MAX];
    if (metric_win32_path(a, wide_a) || metric_win32_path(b, wide_b))
        return !strcmp(a, b);
    return CompareStringOrdinal(wide_a, -1, wide_b, -1, TRUE) == CSTR_EQUAL;
}

bool metric_system_random(uint64_t *number)
{
    return !BCryptGenRandom(NULL, (UCHAR *)number, sizeof *number, BCRYPT_USE_SYSTEM_PREFERRED_RNG);
}

int metric_path_list(const char *folder, bool (*visit)(void *context, const char *name),
                     void *context)
{
    wchar_t pattern[PATH_MAX];
    int cause = metric_win32_path(folder, pattern);
    if (cause)
        return cause;
    const size_t length = wcslen(pattern);
    wmemcpy(pattern + length - (pattern[length - 1] == L'\\'), L"\\*", 3);
    WIN32_FIND_DATAW entry;
    HANDLE listing = FindFirstFileW(pattern, &entry);
    if (listing == INVALID_HANDLE_VALUE)
        return metric_win32_errno();
    for (bool goes_on = true; goes_on;) {
        char *name = metric_win32_to_utf8(entry.cFileName);
        cause = name ? 0 : ENOMEM;
        goes_on = name && visit(context, name);
        free(name);
        if (goes_on && !FindNextFileW(listing, &entry)) {
            cause = GetLastError() == ERROR_NO_MORE_FILES ? 0 : metric_win32_errno();
            goes_on = false;
        }
    }
    FindClose(listing);
    return cause;
}

int metric_path_check_writable(const char *path)
{
    enum file_kind kind;
    if (is_device(path, &kind))
        return 0;
    // For a folder, this right is the one to add a file.
    HANDLE file;
    const int cause = metric_win32_open(path, FILE_WRITE_DATA, OPEN_EXISTING, &file);
    if (!cause)
        CloseHandle(file);
    return cause;
}

int metric_path_make_folders(const char *path)
{
    char *copy = strdup(path);
    if (!copy)
        return ENOMEM;
    // A drive or a server cannot be created, so only the last folder's outcome counts.
    int cause = 0;
    for (char *end = copy; *end && (end = strpbrk(end + 1, PATH_SEPARATORS));) {
        const char after = end[1];
        end[1] = '\0';
        wchar_t wide[PATH_MAX];
        cause = metric_win32_path(copy, wide);
        if (!cause && GetFileAttributesW(wide) == INVALID_FILE_ATTRIBUTES &&
            !CreateDirectoryW(wide, NULL))
            cause = metric_win32_errno();
        end[1] = after;
    }
    free(copy);
    return cause == EEXIST ? 0 : cause;
}

// New folders inherit their rights, and those in a user's profile are private already.
int metric_path_make_private_folders(const char *path)
{
    return metric_path_make_folders(path);
}

int metric_path_write_at(const char *path, uint64_t offset, const void *data, size_t size)
{
    HANDLE file;
    int cause = metric_win32_open(path, GENERIC_WRITE, OPEN_EXISTING, &file);
    if (cause)
        return cause;
    DWORD written = 0;
    for (size_t done = 0; !cause && done < size; done += written) {
        OVERLAPPED position = win32_position(offset + done);
        if (!WriteFile(file, (const char *)data + done, win32_piece(size - done), &written,
                       &position))
            cause = metric_win32_errno();
    }
    CloseHandle(file);
    return cause;
}

// _wfopen() would not do: msvcrt.dll lacks the mode "x", and its files cannot be renamed while
// open.
FILE *metric_path_open(const char *path, const char *mode)
{
    const bool reads = mode[0] == 'r';
    const DWORD creation = reads ? OPEN_EXISTING : strchr(mode, 'x') ? CREATE_NEW : CREATE_ALWAYS;
    HANDLE handle;
    const int cause =
        metric_win32_open(path, reads ? GENERIC_READ : GENERIC_WRITE, creation, &handle);
    if (cause) {
        errno = cause;
        return NULL;
    }
    const int descriptor = _open_osfhandle((intptr_t)handle, _O_NOINHERIT);
    FILE *file = descriptor < 0 ? NULL : _fdopen(descriptor, reads ? "rb" : "wb");
    if (descriptor < 0)
        CloseHandle(handle);
    else if (!file)
        _close(descriptor);
    return file;
}

// tmpfile() would not do: msvcrt.dll's uses the drive's root folder, which few users may write.
FILE *metric_stdio_open_temporary(void)
{
    wchar_t folder[MAX_PATH + 1], path[MAX_PATH];
    const DWORD length = GetTempPathW(MAX_PATH + 1, folder);
    if (!length || length > MAX_PATH || !GetTempFileNameW(folder, L"met", 0, path))
        return NULL;
    // "D" deletes the file when it is closed, and "N" keeps it from child processes.
    FILE *file = _wfopen(path, L"w+bDN");
    if (!file)
        DeleteFileW(path);
    return file;
}

// A new file inherits its folder's rights.
void metric_stdio_set_permissions(FILE *file, uint32_t permissions)
{
    (void)file, (void)permissions;
}

int metric_stdio_sync(FILE *file)
{
    return FlushFileBuffers(win32_handle(fileno(file))) ? 0 : metric_win32_errno();
}

int metric_path_replace(const char *from, const char *to)
{
    wchar_t wide_from[PATH_MAX], wide_to[PATH_MAX];
    int cause = metric_win32_path(from, wide_from);
    if (!cause)
        cause = metric_win32_path(to, wide_to);
    if (cause)
        return cause;
    // Windows refuses while a reader has either file open, as a virus scanner briefly does with
    // every new one. The pauses add up to about two seconds.
    for (DWORD pause = 1; !MoveFileExW(wide_from, wide_to, MOVEFILE_REPLACE_EXISTING); pause *= 2) {
        cause = metric_win32_errno();
        if (cause != EACCES || pause > 1024)
            return cause;
        Sleep(pause);
    }
    return 0;
}

void metric_path_remove(const char *path)
{
    wchar_t wide[PATH_MAX];
    if (!metric_win32_path(path, wide))
        DeleteFileW(wide);
}
