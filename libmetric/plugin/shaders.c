// Checks a plugin's files, and gets its shaders from the cache or else from the compiler.
#include "base/cache.h"
#include "plugin/plugin.h"

#include <stdlib.h>
#include <string.h>

static metric_status check_file(const struct plugin *plugin, uint32_t index, metric_error *error)
{
    const struct metric_plugin_file *file = &plugin->files[index];
    if (!file->name || !file->name[0])
        return REFUSE("file %u has no name", index);
    if (!file->begin || file->end < file->begin || file_size(file) > MAX_PLUGIN_FILE_BYTES)
        return REFUSE("the file %s must have 0 to %d bytes", file->name, MAX_PLUGIN_FILE_BYTES);
    if ((unsigned)file->kind > METRIC_FILE_SPIRV)
        return REFUSE("the file %s is of an unknown kind", file->name);
    if ((file->kind == METRIC_FILE_SPIRV) != (file->directives != NULL))
        return REFUSE("the file %s: SPIR-V needs directives, and other files take none",
                      file->name);
    for (uint32_t i = 0; i < index; i++) {
        if (!strcmp(plugin->files[i].name, file->name))
            return REFUSE("two files are called %s", file->name);
    }
    return METRIC_OK;
}

static metric_status read_files(struct plugin *plugin, metric_error *error)
{
    for (const struct metric_plugin_file *const *file = plugin->manifest.files; file && *file;
         file++) {
        if (plugin->file_count == MAX_PLUGIN_FILES)
            return REFUSE("it has more than %d files", MAX_PLUGIN_FILES);
        PLUGIN_COPY(plugin, metric_plugin_file, &plugin->files[plugin->file_count], *file, 0);
        TRY(check_file(plugin, plugin->file_count++, error));
    }
    return METRIC_OK;
}

static uint64_t hash_field(uint64_t hash, const void *data, size_t size)
{
    return metric_hash_bytes(metric_hash_bytes(hash, &size, sizeof size), data, size);
}

static uint64_t hash_file(uint64_t hash, const struct metric_plugin_file *file)
{
    hash = hash_field(hash, &file->kind, sizeof file->kind);
    hash = hash_field(hash, file->name, strlen(file->name));
    hash = hash_field(hash, file->directives, file->directives ? strlen(file->directives) : 0);
    return hash_field(hash, file->begin, file_size(file));
}

// GLSL can include any of the plugin's text files, so all of them are part of its key in the cache.
static uint64_t content_key(const struct shader_files *files)
{
    uint64_t hash = hash_file(HASH_SEED, files->shader);
    for (uint32_t i = 0; files->shader->kind == METRIC_FILE_GLSL && i < files->count; i++) {
        if (files->all[i].kind != METRIC_FILE_SPIRV)
            hash = hash_file(hash, &files->all[i]);
    }
    return hash;
}

bool metric_checked_shader_is_whole(const struct checked_shader *checked, size_t size)
{
    if (size < sizeof *checked || !checked->word_count ||
        size != checked_shader_size(checked->word_count))
        return false;
    const struct shader_facts *facts = &checked->facts;
    if (facts->shape_count > MAX_SHAPES || facts->software_shape >= facts->shape_count)
        return false;
    for (const struct metric_shape *s = facts->shapes; s < facts->shapes + facts->shape_count;
         s++) {
        if (!s->threads || !s->tile_x || !s->tile_y)
            return false;
    }
    return true;
}

static metric_status obtain(const struct compiler *compiler, struct cache *cache,
                            const struct shader_files *files, struct checked_shader **checked,
                            metric_error *error)
{
    const uint64_t key = content_key(files);
    size_t size;
    struct checked_shader *stored = metric_cache_load(cache, CACHE_SHADER, key, &size);
    if (stored && metric_checked_shader_is_whole(stored, size)) {
        *checked = stored;
        return METRIC_OK;
    }
    free(stored);
    const metric_status status = compiler->check(files, checked, error);
    if (status != METRIC_OK)
        return status == METRIC_ERR_MEMORY ? status : METRIC_ERR_PLUGIN;
    metric_cache_store(cache, CACHE_SHADER, key, *checked,
                       checked_shader_size((*checked)->word_count), NULL);
    return METRIC_OK;
}

static void describe(struct hosted_shader *hosted)
{
    const struct shader_facts *facts = &hosted->checked->facts;
    hosted->shader = (struct metric_shader){
        .words = hosted->checked->words,
        .word_count = hosted->checked->word_count,
        .shapes = facts->shapes,
        .shape_count = facts->shape_count,
        .software_shape = facts->software_shape,
        .loads = facts->loads,
        .atomics = facts->atomics,
        .rounds_to_even = facts->rounds_to_even,
        .needs_float64 = facts->needs_float64,
        .shared_bytes = facts->shared_bytes,
    };
    memcpy(hosted->shader.permitted, facts->permitted, sizeof facts->permitted);
}

metric_status metric_plugin_read_shaders(struct plugin *plugin, bool use_cache, metric_error *error)
{
    TRY(read_files(plugin, error));
    const struct compiler *compiler = NULL;
    struct cache cache = {0};
    for (uint32_t i = 0; i < plugin->file_count; i++) {
        if (plugin->files[i].kind == METRIC_FILE_INCLUDE)
            continue;
        if (!compiler) {
            TRY(metric_compiler_open(&compiler, error));
            if (use_cache)
                metric_cache_init(&cache, metric_hash_bytes(HASH_SEED, compiler->identity,
                                                            strlen(compiler->identity)));
        }
        const struct shader_files files = {&plugin->files[i], plugin->files, plugin->file_count};
        TRY(obtain(compiler, &cache, &files, &plugin->shaders[i].checked, error));
        describe(&plugin->shaders[i]);
    }
    return METRIC_OK;
}
