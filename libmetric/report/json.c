#include "report/json.h"

#include "base/error.h"
#include "report/escape.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

json_t *metric_json_text(const char *text)
{
    if (!text)
        return json_null();
    char *repaired = metric_repair_utf8(text);
    json_t *value = repaired ? json_string(repaired) : NULL;
    free(repaired);
    return value;
}

json_t *metric_json_number(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *metric_json_append(json_t *list, json_t *item)
{
    if (!json_array_append_new(list, item))
        return list;
    json_decref(list);
    return NULL;
}

json_t *metric_json_base64(const char *prefix, const void *data, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const uint8_t *bytes = data;
    const size_t start = strlen(prefix), length = start + (size + 2) / 3 * 4;
    char *text = malloc(length + 1);
    if (text)
        memcpy(text, prefix, start + 1);
    for (size_t at = 0; text && at < size; at += 3) {
        uint32_t group = 0;
        for (size_t i = at; i < at + 3; i++)
            group = group << 8 | (i < size ? bytes[i] : 0);
        for (size_t i = 0; i < 4; i++)
            text[start + at / 3 * 4 + i] =
                (char)(at + i <= size ? digits[group >> (18 - 6 * i) & 63] : '=');
    }
    json_t *value = text ? json_stringn_nocheck(text, length) : NULL;
    free(text);
    return value;
}

json_t *metric_json_list(const void *subject, uint32_t count,
                         json_t *(*pack)(const void *subject, uint32_t index))
{
    json_t *list = json_array();
    for (uint32_t i = 0; list && i < count; i++)
        list = metric_json_append(list, pack(subject, i));
    return list;
}

json_t *metric_json_add(json_t *object, const char *key, json_t *value)
{
    char *repaired = metric_repair_utf8(key);
    const bool added = !json_object_set_new(object, repaired, value);
    free(repaired);
    if (added)
        return object;
    json_decref(object);
    return NULL;
}

json_t *metric_json_join(json_t *object, json_t *more)
{
    if (!json_object_update_new(object, more))
        return object;
    json_decref(object);
    return NULL;
}

static json_t *pack_text_at(const void *subject, uint32_t index)
{
    return metric_json_text(((const char *const *)subject)[index]);
}

json_t *metric_json_texts(const char *const texts[], uint32_t count)
{
    return metric_json_list(texts, count, pack_text_at);
}

struct destination {
    FILE *out;
    int indent;
};

// Jansson leaves markup, DEL and the C1 controls as they are. They can occur only inside strings,
// so they can be escaped here without parsing.
static int put_escaped(const char *text, size_t size, void *context)
{
    const struct destination *to = context;
    size_t plain_from = 0;
    for (size_t i = 0; i < size; i++) {
        const uint8_t byte = (uint8_t)text[i];
        const bool is_c1 = byte == 0xc2 && i + 1 < size && (uint8_t)text[i + 1] < 0xa0;
        if (!is_c1 && byte != '<' && byte != '>' && byte != '&' && byte != 0x7f && byte != '\n')
            continue;
        fwrite(text + plain_from, 1, i - plain_from, to->out);
        i += is_c1;
        if (byte == '\n')
            fprintf(to->out, "\n%*s", to->indent, "");
        else
            fprintf(to->out, "\\u%04x", (uint8_t)text[i]);
        plain_from = i + 1;
    }
    fwrite(text + plain_from, 1, size - plain_from, to->out);
    return 0;
}

metric_status metric_json_write(FILE *out, json_t *root, size_t flags, int indent,
                                metric_error *error)
{
    const bool written =
        root && !json_dump_callback(root, put_escaped, &(struct destination){out, indent}, flags);
    json_decref(root);
    return written ? METRIC_OK : FAIL_MEMORY(error);
}
