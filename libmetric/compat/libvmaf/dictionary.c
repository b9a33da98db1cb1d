#include "compat/libvmaf/dictionary.h"

#include "os/text.h"

#include <stdlib.h>
#include <string.h>

static size_t key_length(const char *entry)
{
    return strcspn(entry, "=");
}

int metric_vmaf_dictionary_put(VmafFeatureDictionary *dict, const char *prefix, const char *entry,
                               bool *changed)
{
    char **entries = realloc(dict->entries, (dict->count + 1) * sizeof *entries), *text;
    if (!entries)
        return -ENOMEM;
    dict->entries = entries;
    if (asprintf(&text, "%s%s", prefix, entry) < 0)
        return -ENOMEM;
    uint32_t at = 0;
    while (at < dict->count && strncmp(entries[at], text, key_length(text) + 1) != 0)
        at++;
    if (at == dict->count)
        entries[dict->count++] = NULL;
    *changed |= !entries[at] || strcmp(entries[at], text) != 0;
    free(entries[at]);
    entries[at] = text;
    return 0;
}

void metric_vmaf_dictionary_clear(VmafFeatureDictionary *dict)
{
    for (uint32_t i = 0; i < dict->count; i++)
        free(dict->entries[i]);
    free(dict->entries);
    *dict = (VmafFeatureDictionary){0};
}

int vmaf_feature_dictionary_set(VmafFeatureDictionary **dict, const char *key, const char *value)
{
    if (!dict || !key || !value)
        return -EINVAL;
    if (!*dict)
        *dict = calloc(1, sizeof **dict);
    char *entry;
    if (!*dict || asprintf(&entry, "%s=%s", key, value) < 0)
        return -ENOMEM;
    // No option has a "=" in its name, so such a key must stay an unknown one.
    for (size_t i = 0; key[i]; i++)
        entry[i] = key[i] == '=' ? '?' : key[i];
    const int code = metric_vmaf_dictionary_put(*dict, "", entry, &(bool){false});
    free(entry);
    return code;
}

int vmaf_feature_dictionary_free(VmafFeatureDictionary **dict)
{
    if (!dict)
        return -EINVAL;
    if (*dict)
        metric_vmaf_dictionary_clear(*dict);
    free(*dict);
    *dict = NULL;
    return 0;
}

bool metric_vmaf_extractor_exists(const char *extractor)
{
    return metric_feature_output(extractor, 0);
}

bool metric_vmaf_extractor_has_option(const char *extractor, const char *entry)
{
    const size_t length = key_length(entry);
    struct metric_option_info option = {.size = sizeof option};
    for (uint32_t i = 0; metric_feature_option(extractor, i, &option); i++) {
        if (strlen(option.name) == length && !strncmp(option.name, entry, length))
            return true;
    }
    metric_vmaf_log_message(VMAF_LOG_LEVEL_WARNING, "%s has no option \"%.*s\"; it is ignored",
                            extractor, (int)length, entry);
    return false;
}
