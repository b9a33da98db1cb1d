#include "common/model_string.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char name_characters[] = "abcdefghijklmnopqrstuvwxyz0123456789_";

// The text after KEY= if the item has this key, "" if it is the bare key, or else NULL.
static const char *value_of(const char *item, const char *key, bool may_be_bare)
{
    const size_t length = strlen(key);
    if (strncmp(item, key, length) != 0)
        return NULL;
    if (item[length] == '=')
        return item + length + 1;
    return may_be_bare && (!item[length] || item[length] == ':') ? "true" : NULL;
}

static bool is_override(const char *item)
{
    const size_t feature = strspn(item, name_characters);
    if (!feature || item[feature] != '.')
        return false;
    const size_t option = strspn(item + feature + 1, name_characters);
    return option && item[feature + 1 + option] == '=';
}

static bool starts_item(const char *text)
{
    return value_of(text, "version", false) || value_of(text, "path", false) ||
           value_of(text, "name", false) || value_of(text, "disable_clip", true) ||
           value_of(text, "enable_transform", true) || is_override(text);
}

// Paths and names may hold colons, so they end only where another item starts.
static char *end_of_item(char *item)
{
    const bool free_text = value_of(item, "path", false) || value_of(item, "name", false);
    char *colon = strchr(item, ':');
    while (colon && free_text && !starts_item(colon + 1))
        colon = strchr(colon + 1, ':');
    return colon;
}

static void set_switch(struct model_string *model, uint32_t bit, const char *value)
{
    model->params.flags &= ~bit;
    if (!strcmp(value, "true"))
        model->params.flags |= bit;
    else if (strcmp(value, "false") != 0)
        warning("\"%s\" in the model string is not true, so that switch stays off", value);
}

static bool read_item(struct model_string *model, const char *item, metric_error *error)
{
    const char *clip = value_of(item, "disable_clip", true);
    const char *transform = value_of(item, "enable_transform", true);
    if (value_of(item, "version", false))
        model->params.version = value_of(item, "version", false);
    else if (value_of(item, "path", false))
        model->params.path = value_of(item, "path", false);
    else if (value_of(item, "name", false))
        model->params.name = value_of(item, "name", false);
    else if (clip)
        set_switch(model, METRIC_MODEL_DISABLE_CLIP, clip);
    else if (transform)
        set_switch(model, METRIC_MODEL_ENABLE_TRANSFORM, transform);
    else if (is_override(item))
        words_add(&model->overrides, item);
    else if (item[0])
        return FAIL(error,
                    "\"%s\" in the model string is not version=, path=, name=, disable_clip, "
                    "enable_transform or FEATURE.OPTION=VALUE",
                    item);
    return true;
}

// A misspelt key after a path or a name would otherwise pass as part of it.
static bool check_free_text(const struct model_string *model, metric_error *error)
{
    const char *path = model->params.path, *in_path = path ? strrchr(path, ':') : NULL;
    if (in_path && access(path, F_OK) != 0 && !strpbrk(in_path, "./\\"))
        return FAIL(error, "there is no model file %s, and \"%s\" is not a key of model strings",
                    path, in_path + 1);
    const char *in_name = strrchr(model->params.name, ':');
    if (in_name)
        warning("\"%s\" is not a key of model strings, so it is part of the name", in_name + 1);
    return true;
}

bool model_string_parse(struct model_string *model, const char *text, metric_error *error)
{
    *model = (struct model_string){.text = text,
                                   .pieces = format_text("%s", text),
                                   .params = *METRIC_MODEL_PARAMS(.name = "vmaf")};
    for (char *item = model->pieces, *end; item; item = end ? end + 1 : NULL) {
        end = end_of_item(item);
        if (end)
            *end = '\0';
        if (!read_item(model, item, error))
            return false;
    }
    model->params.overrides = model->overrides.items;
    model->params.override_count = model->overrides.count;
    if (!model_string_label(model))
        return FAIL(error, "the model string \"%s\" has neither version= nor path=", text);
    return check_free_text(model, error);
}

void model_string_free(struct model_string *model)
{
    metric_model_destroy(&model->model);
    free(model->overrides.items);
    free(model->pieces);
}
