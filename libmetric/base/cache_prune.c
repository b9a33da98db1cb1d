// Bounds the size of the cache's folder.
#include "base/cache.h"
#include "os/path.h"

#include <stdlib.h>
#include <string.h>

// A small entry counts as LEAST_ENTRY_BYTES, which bounds the number of entries too.
enum {
    MAX_BYTES = 256 << 20,
    PRUNED_BYTES = 192 << 20,
    LEAST_ENTRY_BYTES = 64 << 10
};

enum {
    HASH_DIGITS = 16
};

struct entry {
    char name[40];
    int64_t used;
    uint64_t bytes;
};

struct listing {
    const char *folder;
    struct entry *entries;
    uint32_t count;
    uint64_t bytes;
};

// Only our own files are removed: entries, and the temporary files of writers that were killed.
static bool is_ours(const char *name)
{
    const bool is_temporary = !strncmp(name, ".metric-", strlen(".metric-"));
    const char *hash = is_temporary ? name + strlen(".metric-") : name;
    if (strspn(hash, "0123456789abcdef") != HASH_DIGITS)
        return false;
    const char *rest = hash + HASH_DIGITS;
    if (is_temporary)
        return !*rest;
    bool known = false;
    for (enum cache_kind kind = 0; *rest == '.' && kind < CACHE_KINDS; kind++)
        known |= !strcmp(rest + 1, metric_cache_extensions[kind]);
    return known;
}

static bool add_entry(void *context, const char *name)
{
    struct listing *listing = context;
    if (!is_ours(name) || strlen(name) >= sizeof listing->entries->name)
        return true;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", listing->folder, name);
    struct file_info info;
    if (metric_path_info(path, &info) || info.kind != FILE_REGULAR)
        return true;
    struct entry *entry = APPEND(listing->entries, listing->count);
    if (!entry)
        return false;
    *entry = (struct entry){.used = info.used, .bytes = MAX(info.size, LEAST_ENTRY_BYTES)};
    memcpy(entry->name, name, strlen(name) + 1);
    listing->bytes += entry->bytes;
    return true;
}

static int compare_uses(const void *a, const void *b)
{
    const struct entry *first = a, *second = b;
    return (first->used > second->used) - (first->used < second->used);
}

void metric_cache_prune(const char *folder)
{
    struct listing listing = {.folder = folder};
    metric_path_list(folder, add_entry, &listing);
    if (listing.bytes > MAX_BYTES) {
        qsort(listing.entries, listing.count, sizeof *listing.entries, compare_uses);
        for (const struct entry *entry = listing.entries; listing.bytes > PRUNED_BYTES; entry++) {
            char path[PATH_MAX];
            snprintf(path, sizeof path, "%s/%s", folder, entry->name);
            metric_path_remove(path);
            listing.bytes -= entry->bytes;
        }
    }
    free(listing.entries);
}
