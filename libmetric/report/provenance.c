// Says in a JSON report how its scores were made.
#include "report/writers.h"
#include "result/names.h"

static json_t *pack_format(const struct metric_format *format, uint32_t range)
{
    return json_pack("{si si ss si ss}", "width", format->width, "height", format->height, "layout",
                     metric_layout_names[format->layout], "depth", format->depth, "range",
                     metric_range_names[range]);
}

static json_t *pack_colour(const struct metric_colour *colour)
{
    return json_pack("{ss ss ss}", "matrix", metric_matrix_name(colour->matrix), "transfer",
                     metric_transfer_name(colour->transfer), "primaries",
                     metric_primaries_name(colour->primaries));
}

json_t *metric_pack_preparation(const struct metric_preparation *preparation)
{
    const struct metric_rectangle *crop = &preparation->crop;
    const uint32_t matrix =
        preparation->new_matrix ? preparation->new_matrix : preparation->rgb_matrix;
    return json_pack("{so so ss? ss? sb sf sf}", "crop",
                     crop->width ? json_pack("{si si si si}", "width", crop->width, "height",
                                             crop->height, "x", crop->x, "y", crop->y)
                                 : json_null(),
                     "scaler", metric_pack_scaler(preparation), "new_range",
                     preparation->new_range ? metric_range_names[preparation->new_range] : NULL,
                     "new_matrix", matrix ? metric_matrix_name(matrix) : NULL, "to_srgb",
                     preparation->to_srgb, "frame_step",
                     preparation->frame_step ? preparation->frame_step : 1, "frame_phase",
                     preparation->frame_phase);
}

json_t *metric_pack_mismatches(const struct metric_pair *pair)
{
    const char *names[32];
    uint32_t count = 0;
    for (uint32_t bit = 0; metric_mismatch_names[bit]; bit++) {
        if (pair->encode->preparation->mismatches >> bit & 1)
            names[count++] = metric_mismatch_names[bit];
    }
    return metric_json_texts(names, count);
}

static json_t *pack_side(const struct metric_pair_side *side)
{
    const struct metric_input *input = side->input;
    json_t *object =
        json_pack("{so ss}", "path", metric_json_text(input->name), "codec", input->codec);
    object = metric_json_join(object, pack_format(&input->format, input->colour.range));
    object = metric_json_join(object, pack_colour(&input->colour));
    object = metric_json_join(object,
                              json_pack("{sb so}", "interlaced", input->interlaced, "preparation",
                                        metric_pack_preparation(side->preparation)));
    if (input->decoder)
        object = metric_json_join(
            object, json_pack("{so so}", "decoder", metric_json_text(input->decoder),
                              "libav_version", metric_json_text(input->libav_version)));
    return metric_json_join(
        object,
        json_pack("{sb sI so}", "rotated", input->rotated, "frames_skipped",
                  (json_int_t)side->preparation->skip, "frames",
                  side->length_known ? json_integer((json_int_t)side->length) : json_null()));
}

static json_t *pack_scored(const struct metric_pair *pair)
{
    return metric_json_join(
        pack_format(&pair->encode->preparation->format, pair->reference->input->colour.range),
        json_pack("{sI sI}", "frames", (json_int_t)pair->frames, "subsample",
                  (json_int_t)pair->step));
}

// CAMBI is told the coded format of an encode that was scaled or made deeper, unless its options
// say otherwise.
static json_t *pack_coded_format(const struct metric_pair *pair)
{
    const struct metric_format *coded = &pair->encode->preparation->coded;
    bool has_cambi = false;
    for (uint32_t o = 0; o < pair->output_count; o++)
        has_cambi |= pair->outputs[o]->feature && !strcmp(pair->outputs[o]->feature, "cambi");
    if (!has_cambi || !coded->width)
        return json_object();
    return json_pack("{s{si si si}}", "cambi", "enc_width", coded->width, "enc_height",
                     coded->height, "enc_bitdepth", coded->depth);
}

// Groups the settings by feature. A report without any has no such key.
static json_t *pack_settings(const struct metric_pair *pair)
{
    if (!pair->setting_count)
        return json_object();
    json_t *features = json_object();
    for (uint32_t s = 0; s < pair->setting_count; s++) {
        const struct metric_setting *setting = pair->settings[s];
        if (!json_object_get(features, setting->feature))
            json_object_set_new(features, setting->feature, json_object());
        if (json_object_set_new(json_object_get(features, setting->feature), setting->name,
                                metric_json_text(setting->value))) {
            json_decref(features);
            return NULL;
        }
    }
    return json_pack("{so}", "settings", features);
}

static json_t *pack_model(const void *subject, uint32_t index)
{
    const struct metric_model_info *model = ((const struct metric_result *)subject)->models[index];
    return json_pack("{so so}", "name", metric_json_text(model->name), "model",
                     metric_json_text(model->text));
}

json_t *metric_pack_models(const struct metric_result *result)
{
    return metric_json_list(result, result->model_count, pack_model);
}

static json_t *pack_device(const void *subject, uint32_t index)
{
    const struct metric_device_info *device =
        ((const struct metric_result *)subject)->devices[index];
    return json_pack("{ss so so}", "backend", backend_name(device), "device",
                     metric_json_text(device->name), "driver", metric_json_text(device->driver));
}

json_t *metric_pack_scaler(const struct metric_preparation *preparation)
{
    const char *scaler = preparation->scaler;
    return scaler ? json_sprintf("%s%s", scaler, scaler_suffix(scaler)) : json_null();
}

json_t *metric_pack_provenance(const struct metric_result *result, const struct metric_pair *pair)
{
    json_t *object = json_pack("{si ss so so so so}", "format_version", REPORT_FORMAT_VERSION,
                               "version", metric_version(), "reference", pack_side(pair->reference),
                               "encode", pack_side(pair->encode), "scored", pack_scored(pair),
                               "scaler", metric_pack_scaler(pair->encode->preparation));
    object = metric_json_join(object, pack_coded_format(pair));
    object = metric_json_join(object, pack_settings(pair));
    object =
        metric_json_join(object, json_pack("{so}", "mismatches", metric_pack_mismatches(pair)));
    object = metric_json_join(
        object,
        json_pack("{sb so so}", "range_converted", pair->encode->preparation->new_range != 0,
                  "models", metric_pack_models(result), "features",
                  metric_json_texts(result->features, result->feature_count)));
    object =
        metric_json_join(object, json_pack("{so so sb}", "reference_filter",
                                           metric_json_text(result->reference_filter),
                                           "encode_filter", metric_json_text(result->encode_filter),
                                           "no_film_grain", result->no_film_grain));
    if (result->device_count)
        object = metric_json_join(object, pack_device(result, 0));
    if (result->device_count > 1)
        object = metric_json_join(
            object, json_pack("{so}", "devices",
                              metric_json_list(result, result->device_count, pack_device)));
    return object;
}
