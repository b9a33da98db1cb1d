#include "base/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_ENTRY_BYTES = 64 << 20
};

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 32;
}

// It guards against accidents; the folder is the user's own. Each new scorer hashes its shaders, so
// it takes whole words.
uint64_t metric_hash_bytes(uint64_t hash, const void *data, size_t size)
{
    const uint8_t *bytes = data;
    size_t at = 0;
    for (uint64_t word; at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        hash = mix(hash, word);
    }
    for (; at < size; at++)
        hash = mix(hash, bytes[at]);
    return mix(hash, size);
}

void metric_cache_init(struct cache *cache, uint64_t identity)
{
    const char *base = getenv("XDG_CACHE_HOME"), *below = "";
    if (!base || base[0] != '/') {
        base = getenv("HOME");
        below = "/.cache";
    }
    cache->identity = identity;
    if (!base || base[0] != '/' ||
        snprintf(cache->folder, sizeof cache->folder, "%s%s/libmetric", base, below) >=
            (int)sizeof cache->folder)
        cache->folder[0] = '\0';
}

// Returns the seed of the entry's checksum, so that one entry cannot pass for another.
static uint64_t locate(const struct cache *cache, const char *kind, uint64_t key,
                       char path[PATH_MAX])
{
    const uint64_t name = metric_hash_bytes(cache->identity, &key, sizeof key);
    snprintf(path, PATH_MAX, "%s/%016" PRIx64 ".%.16s", cache->folder, name, kind);
    return metric_hash_bytes(name, kind, strlen(kind));
}

// An entry is its data, then the data's checksum.
static void *read_entry(int file, uint64_t seed, size_t *size)
{
    struct stat facts;
    uint64_t checksum;
    if (fstat(file, &facts) || !S_ISREG(facts.st_mode) || facts.st_size < (off_t)sizeof checksum ||
        facts.st_size > MAX_ENTRY_BYTES)
        return NULL;
    uint8_t *data = malloc((size_t)facts.st_size);
    *size = (size_t)facts.st_size - sizeof checksum;
    if (data && read(file, data, (size_t)facts.st_size) == facts.st_size) {
        memcpy(&checksum, data + *size, sizeof checksum);
        if (checksum == metric_hash_bytes(seed, data, *size))
            return data;
    }
    free(data);
    return NULL;
}

void *metric_cache_load(const struct cache *cache, const char *kind, uint64_t key, size_t *size)
{
    char path[PATH_MAX];
    const uint64_t seed = locate(cache, kind, key, path);
    const int file = cache->folder[0] ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    void *data = file < 0 ? NULL : read_entry(file, seed, size);
    if (file >= 0)
        close(file);
    if (!data)
        *size = 0;
    return data;
}

static void make_folders(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

metric_status metric_cache_store(const struct cache *cache, const char *kind, uint64_t key,
                                 const void *data, size_t size, metric_error *error)
{
    if (!cache->folder[0])
        return FAIL(error, METRIC_ERR_IO, "there is no cache folder; set XDG_CACHE_HOME or HOME");
    char path[PATH_MAX], temporary[PATH_MAX];
    const uint64_t checksum = metric_hash_bytes(locate(cache, kind, key, path), data, size);
    // Writing past this limit would raise a signal that ends the program.
    struct rlimit limit;
    if (!getrlimit(RLIMIT_FSIZE, &limit) && limit.rlim_cur < size + sizeof checksum)
        return FAIL(error, METRIC_ERR_IO, "the limit on file size is too low for the cache");

    make_folders(path);
    snprintf(temporary, sizeof temporary, "%s/new-XXXXXX", cache->folder);
    const int file = mkostemp(temporary, O_CLOEXEC);
    if (file < 0)
        return FAIL(error, METRIC_ERR_IO, "cannot write to %s: %s", cache->folder, strerror(errno));
    const bool whole = write(file, data, size) == (ssize_t)size &&
                       write(file, &checksum, sizeof checksum) == sizeof checksum;
    if (!close(file) && whole && !rename(temporary, path))
        return METRIC_OK;
    unlink(temporary);
    return FAIL(error, METRIC_ERR_IO, "cannot write %s", path);
}
