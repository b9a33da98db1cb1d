#include "os/input.h"

#include "os/clock.h"
#include "os/process.h"
#include "os/windows/win32.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#ifndef CREATE_WAITABLE_TIMER_HIGH_RESOLUTION
#define CREATE_WAITABLE_TIMER_HIGH_RESOLUTION 2
#endif

enum {
    STANDARD_INPUT = 0
};

// A read at an offset moves the file's position, which all readers of standard input share. So the
// first one notes that position, and the last one puts it back.
static struct {
    SRWLOCK lock;
    uint32_t readers;
    int64_t start; // Negative unless standard input is a file.
} standard = {.lock = SRWLOCK_INIT};

static void open_standard_input(void)
{
    AcquireSRWLockExclusive(&standard.lock);
    if (!standard.readers++) {
        const bool is_file = GetFileType(win32_handle(STANDARD_INPUT)) == FILE_TYPE_DISK;
        standard.start = is_file ? _telli64(STANDARD_INPUT) : -1;
    }
    ReleaseSRWLockExclusive(&standard.lock);
}

static void close_standard_input(void)
{
    AcquireSRWLockExclusive(&standard.lock);
    if (!--standard.readers && standard.start >= 0)
        _lseeki64(STANDARD_INPUT, standard.start, SEEK_SET);
    ReleaseSRWLockExclusive(&standard.lock);
}

int metric_input_open(const char *path, int *descriptor)
{
    // Only its handle identifies a pipe, so standard input is not duplicated.
    if (!strcmp(path, "-")) {
        open_standard_input();
        *descriptor = STANDARD_INPUT;
        return 0;
    }
    HANDLE file = NULL;
    const int cause = metric_win32_open(path, GENERIC_READ, OPEN_EXISTING, &file);
    *descriptor = cause ? -1 : _open_osfhandle((intptr_t)file, _O_RDONLY | _O_NOINHERIT);
    if (!cause && *descriptor < 0)
        CloseHandle(file);
    // A program that has closed its standard input gets that number for a file.
    if (*descriptor == STANDARD_INPUT) {
        *descriptor = metric_descriptor_duplicate(STANDARD_INPUT);
        _close(STANDARD_INPUT);
    }
    return !cause && *descriptor < 0 ? EMFILE : cause;
}

// Windows has no FIFOs.
void metric_input_visit_fifo(const char *path)
{
    (void)path;
}

void metric_input_close(int descriptor)
{
    if (descriptor == STANDARD_INPUT)
        close_standard_input();
    else if (descriptor > STANDARD_INPUT)
        _close(descriptor);
}

uint64_t metric_input_offset(int descriptor)
{
    const int64_t offset = descriptor == STANDARD_INPUT ? standard.start : _telli64(descriptor);
    return offset > 0 ? (uint64_t)offset : 0;
}

// A pipe's size is fixed when it is created.
void metric_input_grow_pipe(int descriptor, size_t size)
{
    (void)descriptor, (void)size;
}

// ReadFile() knows no text mode, so the bytes come as they are whatever the descriptor's mode.
static int read_file(HANDLE file, void *to, size_t size, OVERLAPPED *position, size_t *got)
{
    DWORD count = 0;
    const bool has_read = ReadFile(file, to, win32_piece(size), &count, position);
    const DWORD code = GetLastError();
    *got = count;
    // A writer can send an empty message, which does not end the pipe. A socket, or a Unix pipe
    // under Wine, has the same file type but does end with an empty read. Neither can be peeked at.
    if (has_read)
        return !count && size && PeekNamedPipe(file, NULL, 0, NULL, NULL, NULL) ? EAGAIN : 0;
    const bool ended =
        code == ERROR_HANDLE_EOF || code == ERROR_BROKEN_PIPE || code == ERROR_PIPE_NOT_CONNECTED;
    return ended || code == ERROR_MORE_DATA ? 0 : metric_win32_errno();
}

int metric_input_read(int descriptor, void *to, size_t size, size_t *got)
{
    return read_file(win32_handle(descriptor), to, size, NULL, got);
}

int metric_input_read_at(int descriptor, void *to, size_t size, uint64_t offset, size_t *got)
{
    OVERLAPPED position = win32_position(offset);
    return read_file(win32_handle(descriptor), to, size, &position, got);
}

// Whatever cannot be peeked at counts as ready, and the read then tells of the end or the error.
static bool find_ready(const int *descriptors, bool *ready, uint32_t count)
{
    bool any = false;
    for (uint32_t i = 0; i < count; i++) {
        DWORD bytes = 0;
        ready[i] =
            descriptors[i] >= 0 &&
            (!PeekNamedPipe(win32_handle(descriptors[i]), NULL, 0, NULL, &bytes, NULL) || bytes);
        any |= ready[i];
    }
    return any;
}

// Sleep() can take 16 ms, which would hold a pipe to about 60 frames a second.
static void pause_briefly(void)
{
    HANDLE timer =
        CreateWaitableTimerExW(NULL, NULL, CREATE_WAITABLE_TIMER_HIGH_RESOLUTION, TIMER_ALL_ACCESS);
    const LARGE_INTEGER half_a_millisecond = {.QuadPart = -5000};
    if (timer && SetWaitableTimer(timer, &half_a_millisecond, 0, NULL, NULL, FALSE))
        WaitForSingleObject(timer, INFINITE);
    else
        Sleep(1);
    if (timer)
        CloseHandle(timer);
}

// Windows cannot wait for an anonymous pipe, so this polls. A writer in the middle of a frame
// refills its pipe at once, which is why the first millisecond passes without a pause.
int metric_input_wait(const int *descriptors, bool *ready, uint32_t count, int milliseconds)
{
    const double start = metric_clock_seconds();
    while (!find_ready(descriptors, ready, count)) {
        const double waited = (metric_clock_seconds() - start) * 1000;
        if (waited >= milliseconds)
            break;
        if (waited < 1)
            SwitchToThread();
        else
            pause_briefly();
    }
    return 0;
}
