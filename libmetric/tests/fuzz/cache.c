// An entry of the cache: as a file's bytes, and as a shader behind a checksum that is right.
#include "base/cache.h"
#include "fuzz.h"
#include "plugin/plugin.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct cache cache;
static char path[PATH_MAX];

static void remove_cache(void)
{
    unlink(path);
    rmdir(cache.folder);
}

static void create_cache(void)
{
    snprintf(cache.folder, sizeof cache.folder, "/tmp/metric-fuzz-XXXXXX");
    REQUIRE(mkdtemp(cache.folder) && !metric_cache_store(&cache, CACHE_SHADER, 0, "", 0, NULL));
    glob_t entries;
    snprintf(path, sizeof path, "%s/*", cache.folder);
    REQUIRE(!glob(path, 0, NULL, &entries));
    snprintf(path, sizeof path, "%s", entries.gl_pathv[0]);
    globfree(&entries);
    REQUIRE(!atexit(remove_cache));
}

static void overwrite(size_t at, const void *data, size_t size)
{
    FILE *file = fopen(path, "r+be");
    REQUIRE(file && !fseek(file, (long)at, SEEK_SET) && fwrite(data, 1, size, file) == size);
    REQUIRE(!fclose(file));
}

// All that the executor takes for granted of a shader.
static void use_shader(const struct checked_shader *checked, size_t size)
{
    const struct shader_facts *facts = &checked->facts;
    REQUIRE((const char *)&checked->words[checked->word_count] == (const char *)checked + size);
    REQUIRE(facts->software_shape < facts->shape_count && facts->shape_count <= MAX_SHAPES);
    for (uint32_t s = 0; s < facts->shape_count; s++)
        REQUIRE(facts->shapes[s].threads && facts->shapes[s].tile_x && facts->shapes[s].tile_y);
}

static void require_miss(void)
{
    size_t size;
    REQUIRE(!metric_cache_load(&cache, CACHE_SHADER, 0, &size) && !size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!path[0])
        create_cache();
    REQUIRE(!unlink(path) && !metric_cache_store(&cache, CACHE_SHADER, 0, data, size, NULL));
    size_t loaded_size;
    struct checked_shader *loaded = metric_cache_load(&cache, CACHE_SHADER, 0, &loaded_size);
    REQUIRE(loaded && loaded_size == size && !memcmp(loaded, data, size));
    if (metric_checked_shader_is_whole(loaded, size))
        use_shader(loaded, size);
    free(loaded);
    if (!size)
        return 0;

    const size_t at = metric_hash_bytes(HASH_SEED, data, size) % size;
    overwrite(at, &(uint8_t){data[at] ^ 1 << size % 8}, 1);
    require_miss();
    // The input as the whole file, which leaves it without its checksum.
    overwrite(at, &data[at], 1);
    REQUIRE(!truncate(path, (off_t)size));
    require_miss();
    return 0;
}
