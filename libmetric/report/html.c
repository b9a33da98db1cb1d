// One page that needs nothing else. Users' text enters only as JSON, which the script shows as
// text.
#include "base/memory.h"
#include "report/jpeg.h"
#include "report/palette.h"
#include "report/writers.h"
#include "result/statistics.h"

#include <stdlib.h>

// The build makes these from the files in page/.
extern const char metric_page_markup[], metric_page_style[], metric_page_script[];

static json_t *pack_base64(const void *data, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const uint8_t *bytes = data;
    const size_t length = (size + 2) / 3 * 4;
    char *text = malloc(length + 1);
    for (size_t at = 0; text && at < size; at += 3) {
        uint32_t group = 0;
        for (size_t i = at; i < at + 3; i++)
            group = group << 8 | (i < size ? bytes[i] : 0);
        for (size_t i = 0; i < 4; i++)
            text[at / 3 * 4 + i] =
                (char)(at + i <= size ? digits[group >> (18 - 6 * i) & 63] : '=');
    }
    json_t *value = text ? json_stringn_nocheck(text, length) : NULL;
    free(text);
    return value;
}

static json_t *pack_floats(const double *first, size_t count, size_t stride)
{
    float *values = calloc(count + 1, sizeof *values);
    for (size_t i = 0; values && i < count; i++)
        values[i] = (float)first[i * stride];
    json_t *packed = values ? pack_base64(values, count * sizeof *values) : NULL;
    free(values);
    return packed;
}

static json_t *pack_picture(const struct metric_pair *pair, const metric_picture *picture)
{
    size_t size;
    uint8_t *jpeg = metric_jpeg_encode(picture, pair->reference, &size);
    json_t *packed = jpeg ? pack_base64(jpeg, size) : NULL;
    free(jpeg);
    return packed;
}

static json_t *pack_map(const void *subject, uint32_t index)
{
    const struct metric_map *map = ((const struct metric_still *)subject)->maps[index];
    const struct colour_scale scale = colour_scale_of(map);
    return json_pack("{so so si si si so so so}", "name", metric_json_text(map->name), "meaning",
                     metric_json_text(map->meaning ? map->meaning : ""), "columns", map->columns,
                     "rows", map->rows, "block", map->block, "best", metric_json_number(scale.best),
                     "worst", metric_json_number(scale.worst), "values",
                     pack_base64(map->values, sizeof(float) * map->columns * map->rows));
}

static json_t *pack_still(const void *subject, uint32_t index)
{
    const struct metric_pair *pair = subject;
    const struct metric_still *still = pair->stills[index];
    const struct metric_format *format = metric_picture_format(still->encode);
    return json_pack("{sI si si so so so}", "row", (json_int_t)still->row, "width", format->width,
                     "height", format->height, "reference", pack_picture(pair, still->reference),
                     "encode", pack_picture(pair, still->encode), "maps",
                     metric_json_list(still, still->map_count, pack_map));
}

static json_t *pack_metric(const struct metric_pair *pair, uint32_t output)
{
    struct digest digest;
    if (metric_pair_digest(pair, output, &digest, NULL) != METRIC_OK)
        return NULL;
    return json_pack(
        "{so sb so so so so so so so}", "key", metric_json_text(pair->outputs[output]->name),
        "main", output == pair->main_output, "kbps", metric_json_number(pair->kilobits_per_second),
        "mean", metric_json_number(digest.pooled.mean), "harmonic",
        metric_json_number(digest.pooled.harmonic_mean), "p5", metric_json_number(digest.p5), "p1",
        metric_json_number(digest.p1), "min", metric_json_number(digest.pooled.min), "scores",
        pack_floats(pair->scores + output, pair->rows, pair->stride));
}

static json_t *pack_metrics(const struct metric_result *result, const struct metric_pair *pair)
{
    json_t *list = json_array();
    for (uint32_t o = 0; o < pair->output_count; o++) {
        if (metric_pair_is_headline(result, pair, o) &&
            json_array_append_new(list, pack_metric(pair, o))) {
            json_decref(list);
            return NULL;
        }
    }
    return list;
}

static json_t *pack_input(const struct metric_input *input, uint64_t frames)
{
    return json_pack("{so ss si si sI}", "path", metric_json_text(input->name), "codec",
                     input->codec, "width", input->format.width, "height", input->format.height,
                     "frames", (json_int_t)frames);
}

static json_t *pack_encode(const void *subject, uint32_t index)
{
    const struct metric_result *result = subject;
    const struct metric_pair *pair = result->pairs[index];
    const struct metric_preparation *preparation = pair->encode->preparation;
    return metric_json_join(
        pack_input(pair->encode->input, pair->frames),
        json_pack("{so sb sb si so so}", "scaler", metric_pack_scaler(preparation),
                  "rangeConverted", preparation->new_range != 0, "mismatched", pair->mismatched,
                  "slips", pair->sync_errors, "metrics", pack_metrics(result, pair), "stills",
                  metric_json_list(pair, pair->still_count, pack_still)));
}

static json_t *pack_model(const void *subject, uint32_t index)
{
    return metric_json_text(((const struct metric_result *)subject)->models[index]->text);
}

static json_t *pack_colour(const void *subject, uint32_t index)
{
    (void)subject;
    const uint8_t *colour = palette_stops[index];
    return json_pack("[iii]", colour[0], colour[1], colour[2]);
}

static json_t *pack_data(const struct metric_result *result)
{
    // The longest pair has the times of all the others' rows.
    const struct metric_pair *longest = result->pairs[0];
    for (uint32_t p = 1; p < result->pair_count; p++)
        longest = result->pairs[p]->frames > longest->frames ? result->pairs[p] : longest;
    char device[METRIC_DEVICE_TEXT_SIZE] = "";
    if (result->device_count)
        metric_device_describe(result->devices[0], device, sizeof device);
    return json_pack("{ss sI so so so so so so}", "version", metric_version(), "step",
                     (json_int_t)longest->step, "device", metric_json_text(device), "models",
                     metric_json_list(result, result->model_count, pack_model), "reference",
                     pack_input(longest->reference->input, longest->frames), "seconds",
                     pack_floats(longest->seconds, longest->rows, 1), "palette",
                     metric_json_list(NULL, PALETTE_STOPS, pack_colour), "encodes",
                     metric_json_list(result, result->pair_count, pack_encode));
}

metric_status metric_write_html(FILE *out, const void *subject, metric_error *error)
{
    fprintf(out, "%s<style>\n%s</style>\n<script type=\"application/json\" id=\"data\">",
            metric_page_markup, metric_page_style);
    TRY(metric_json_write(out, pack_data(subject), JSON_COMPACT | JSON_REAL_PRECISION(10), 0,
                          error));
    fprintf(out, "</script>\n<script>\n%s</script>\n", metric_page_script);
    return METRIC_OK;
}
