#include "result/storage.h"

#include <stdlib.h>
#include <string.h>

void *metric_storage_adopt(struct storage *storage, void *block)
{
    void **slot = block ? APPEND(storage->blocks, storage->count) : NULL;
    if (slot)
        return *slot = block;
    storage->failed = true;
    free(block);
    return NULL;
}

void *metric_storage_copy(struct storage *storage, const void *data, size_t size)
{
    void *copy = metric_storage_adopt(storage, malloc(MAX(size, 1)));
    return copy && size ? memcpy(copy, data, size) : copy;
}

const char *metric_storage_text(struct storage *storage, const char *text)
{
    return text ? metric_storage_copy(storage, text, strlen(text) + 1) : NULL;
}

const char *const *metric_storage_texts(struct storage *storage, const char *const texts[],
                                        uint32_t count)
{
    const char **copies = metric_storage_copy(storage, texts, count * sizeof *texts);
    for (uint32_t i = 0; copies && i < count; i++)
        copies[i] = metric_storage_text(storage, texts[i]);
    return copies;
}

void *metric_storage_list(struct storage *storage, const void *items, size_t count, size_t size)
{
    char *copies = metric_storage_copy(storage, items, count * size);
    void **list = copies ? metric_storage_adopt(storage, calloc(count + 1, sizeof *list)) : NULL;
    for (size_t i = 0; list && i < count; i++)
        list[i] = copies + i * size;
    return list;
}

metric_status metric_storage_check(const struct storage *storage, metric_error *error)
{
    return storage->failed ? FAIL_MEMORY(error) : METRIC_OK;
}

void metric_storage_free(struct storage *storage)
{
    for (uint32_t i = 0; i < storage->count; i++)
        free(storage->blocks[i]);
    free(storage->blocks);
    *storage = (struct storage){0};
}

metric_status metric_texts_add(struct texts *texts, const char *text, metric_error *error)
{
    char *copy = metric_print_text("%s", text);
    const char **slot = copy ? APPEND(texts->items, texts->count) : NULL;
    if (!slot) {
        free(copy);
        return FAIL_MEMORY(error);
    }
    *slot = copy;
    return METRIC_OK;
}

void metric_texts_free(struct texts *texts)
{
    for (uint32_t i = 0; i < texts->count; i++)
        free((char *)texts->items[i]);
    free(texts->items);
    *texts = (struct texts){0};
}
