#include "tests/faults/allocator.h"

#include <errno.h>
#include <locale.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_BLOCKS = 1 << 16
};

struct allocator allocator;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const void *blocks[MAX_BLOCKS];

static bool fails(void)
{
    const long call = ++allocator.calls;
    const bool failing = allocator.point && (call == allocator.point ||
                                             (allocator.stays_out && call > allocator.point));
    if (failing)
        errno = ENOMEM;
    return failing;
}

static void *counted(void *memory)
{
    pthread_mutex_lock(&lock);
    if (memory && allocator.live == MAX_BLOCKS)
        abort();
    if (memory)
        blocks[allocator.live++] = memory;
    pthread_mutex_unlock(&lock);
    return memory;
}

// Blocks from before the count began, or from other libraries, are not there.
static void forget(const void *memory)
{
    pthread_mutex_lock(&lock);
    long at = allocator.live;
    while (at && blocks[at - 1] != memory)
        at--;
    if (at)
        blocks[at - 1] = blocks[--allocator.live];
    pthread_mutex_unlock(&lock);
}

// Declares real_NAME and wrapped_NAME, under the symbols that the linker's --wrap expects.
#define WRAP(name)                                                                                 \
    __typeof__(name) real_##name __asm__("__real_" #name);                                         \
    __typeof__(name) wrapped_##name __asm__("__wrap_" #name)

WRAP(aligned_alloc);
WRAP(asprintf);
WRAP(calloc);
WRAP(free);
WRAP(malloc);
WRAP(newlocale);
WRAP(pthread_create);
WRAP(realloc);
WRAP(realpath);
WRAP(strdup);
WRAP(strndup);
WRAP(vasprintf);

void *wrapped_aligned_alloc(size_t alignment, size_t size)
{
    return fails() ? NULL : counted(real_aligned_alloc(alignment, size));
}

int wrapped_vasprintf(char **text, const char *format, va_list args)
{
    const int length = fails() ? -1 : real_vasprintf(text, format, args);
    if (length >= 0)
        counted(*text);
    return length;
}

int wrapped_asprintf(char **text, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const int length = wrapped_vasprintf(text, format, args);
    va_end(args);
    return length;
}

void *wrapped_calloc(size_t count, size_t size)
{
    return fails() ? NULL : counted(real_calloc(count, size));
}

void wrapped_free(void *memory)
{
    forget(memory);
    real_free(memory);
}

void *wrapped_malloc(size_t size)
{
    return fails() ? NULL : counted(real_malloc(size));
}

locale_t wrapped_newlocale(int mask, const char *name, locale_t base)
{
    return fails() ? (locale_t)0 : real_newlocale(mask, name, base);
}

int wrapped_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                           void *(*run)(void *), void *context)
{
    return fails() ? EAGAIN : real_pthread_create(thread, attributes, run, context);
}

void *wrapped_realloc(void *memory, size_t size)
{
    if (fails())
        return NULL;
    forget(memory);
    return counted(real_realloc(memory, size));
}

char *wrapped_realpath(const char *path, char *resolved)
{
    if (resolved)
        return real_realpath(path, resolved);
    return fails() ? NULL : counted(real_realpath(path, NULL));
}

char *wrapped_strdup(const char *text)
{
    return fails() ? NULL : counted(real_strdup(text));
}

char *wrapped_strndup(const char *text, size_t size)
{
    return fails() ? NULL : counted(real_strndup(text, size));
}
