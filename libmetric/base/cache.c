#include "base/cache.h"

#include "os/path.h"
#include "os/process.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_ENTRY_BYTES = 64 << 20
};

const char *const metric_cache_extensions[CACHE_KINDS] = {
    [CACHE_PIPELINE] = "pipeline", [CACHE_SHADER] = "shader", [CACHE_SHAPE] = "shape",
    [CACHE_SPEEDUP] = "speedup",   [CACHE_START] = "start",   [CACHE_VERDICT] = "verdict"};

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 32;
}

// The hash only has to catch accidents, since the cache folder belongs to the user. Every new
// scorer hashes its shaders, so for speed the loop takes 8 bytes at a time.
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
    cache->identity = identity;
    cache->is_pruned = false;
    if (!metric_process_cache_folder(cache->folder, sizeof cache->folder))
        cache->folder[0] = '\0';
}

// Writes an entry's path, and returns the seed of its checksum. The seed depends on the entry's
// name, so that one entry cannot be mistaken for another.
static uint64_t locate(const struct cache *cache, enum cache_kind kind, uint64_t key,
                       char path[PATH_MAX])
{
    const uint64_t name = metric_hash_bytes(cache->identity, &key, sizeof key);
    const char *extension = metric_cache_extensions[kind];
    snprintf(path, PATH_MAX, "%s/%016" PRIx64 ".%.16s", cache->folder, name, extension);
    return metric_hash_bytes(name, extension, strlen(extension));
}

// An entry is its data, then the data's checksum.
static void *read_entry(const char *path, uint64_t seed, size_t *size)
{
    struct file_info info;
    uint64_t checksum;
    if (metric_path_info(path, &info) || info.kind != FILE_REGULAR || info.size < sizeof checksum ||
        info.size > MAX_ENTRY_BYTES)
        return NULL;
    FILE *file = metric_path_open(path, "r");
    if (!file)
        return NULL;
    uint8_t *data = malloc(info.size);
    const bool whole = data && fread(data, info.size, 1, file);
    fclose(file);
    *size = info.size - sizeof checksum;
    if (whole) {
        memcpy(&checksum, data + *size, sizeof checksum);
        if (checksum == metric_hash_bytes(seed, data, *size))
            return data;
    }
    free(data);
    return NULL;
}

void *metric_cache_load(const struct cache *cache, enum cache_kind kind, uint64_t key, size_t *size)
{
    char path[PATH_MAX];
    const uint64_t seed = locate(cache, kind, key, path);
    void *data = cache->folder[0] ? read_entry(path, seed, size) : NULL;
    if (!data)
        *size = 0;
    return data;
}

double metric_cache_load_number(const struct cache *cache, enum cache_kind kind, uint64_t key)
{
    double number = 0;
    size_t size;
    void *stored = metric_cache_load(cache, kind, key, &size);
    if (stored && size == sizeof number)
        memcpy(&number, stored, size);
    free(stored);
    return number > 0 ? number : 0;
}

// Returns 0 or an errno.
static int write_entry(const char *path, const void *data, size_t size, uint64_t checksum)
{
    FILE *file = metric_path_open(path, "wx");
    if (!file)
        return errno;
    metric_stdio_set_permissions(file, 0600);
    const bool whole =
        fwrite(data, 1, size, file) == size && fwrite(&checksum, sizeof checksum, 1, file);
    const int cause = whole ? 0 : errno;
    return fclose(file) ? errno : cause;
}

metric_status metric_cache_store(struct cache *cache, enum cache_kind kind, uint64_t key,
                                 const void *data, size_t size, metric_error *error)
{
    if (!cache->folder[0])
        return FAIL(error, METRIC_ERR_IO, "there is no cache folder; set " CACHE_FOLDER_VARIABLES);
    char path[PATH_MAX];
    const uint64_t checksum = metric_hash_bytes(locate(cache, kind, key, path), data, size);
    if (metric_process_file_size_limit() < size + sizeof checksum)
        return FAIL(error, METRIC_ERR_IO, "the limit on file size is too low for the cache");

    struct file_info old;
    if (metric_path_info(path, &old) && !atomic_exchange(&cache->is_pruned, true))
        metric_cache_prune(cache->folder);
    char *temporary = metric_path_name_temporary(path);
    if (!temporary)
        return FAIL_MEMORY(error);
    int cause = metric_path_make_private_folders(path);
    if (!cause)
        cause = write_entry(temporary, data, size, checksum);
    if (!cause)
        cause = metric_path_replace(temporary, path);
    if (cause)
        metric_path_remove(temporary);
    free(temporary);
    if (cause)
        return FAIL(error, METRIC_ERR_IO, "cannot write to %s: %s", cache->folder, strerror(cause));
    return METRIC_OK;
}
