// Every public function follows the rule for NULL at the top of metric.h. The last test reads the
// headers, and fails if one declares a function that the tests before it have not called.
#include "base/memory.h"
#include "tests/harness.h"

#include <metric/convert.h>
#include <metric/cuda.h>
#include <metric/files.h>
#include <metric/vulkan.h>

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static const struct metric_format format = {32, 32, 8, METRIC_LAYOUT_400};

// The text of each call that has been made.
static const char *calls[512];
static size_t call_count;

static void note_call(const char *text)
{
    assert_true(call_count < COUNT_OF(calls));
    calls[call_count++] = text;
}

#define call(expression) (note_call(#expression), expression)

// The arguments stop short of `error`. The call is made with one, and without.
#define assert_refuses(function, ...)                                                              \
    do {                                                                                           \
        note_call(#function "(");                                                                  \
        last_error.message[0] = '\0';                                                              \
        assert_int_equal(function(__VA_ARGS__, &last_error), METRIC_ERR_ARGUMENT);                 \
        assert_true(last_error.message[0]);                                                        \
        assert_int_equal(function(__VA_ARGS__, NULL), METRIC_ERR_ARGUMENT);                        \
    } while (0)

// Both a missing pointer and a pointer to NULL.
#define release_nothing(function, type)                                                            \
    (note_call(#function "("), function(NULL), function(&(type *){NULL}))

static void devices_accept_null(void **state)
{
    (void)state;
    metric_device *device;
    assert_non_null(call(metric_version()));
    assert_refuses(metric_device_list, NULL, NULL);
    assert_refuses(metric_device_open, NULL, NULL);
    assert_null(call(metric_device_get_info(NULL)));
    assert_false(call(metric_device_matches(NULL, NULL)));
    call(metric_device_describe(NULL, NULL, 0));
    assert_null(call(metric_device_ref(NULL)));
    release_nothing(metric_device_close, metric_device);
    assert_false(call(metric_vulkan_enable_features(NULL)));
    assert_refuses(metric_vulkan_device_open, NULL, NULL, &device);
    assert_refuses(metric_vulkan_device_open, NULL, METRIC_VULKAN_PARAMS(.device = NULL), &device);
    assert_refuses(metric_vulkan_device_open, NULL, METRIC_VULKAN_PARAMS(.device = NULL), NULL);
}

static void converters_accept_null(void **state)
{
    (void)state;
    metric_device *device = open_cpu(0, 1);
    const struct metric_converter_params *params =
        METRIC_CONVERTER_PARAMS(.from = format, .to = format);
    struct clip clip = clip_generate(format, 1, NOISE, 1);
    metric_converter *converter;
    metric_picture *picture;
    assert_refuses(metric_converter_create, NULL, params, &converter);
    assert_refuses(metric_converter_create, device, NULL, &converter);
    assert_refuses(metric_converter_create, device, params, NULL);
    assert_ok(metric_converter_create(device, params, &converter, NULL));
    assert_refuses(metric_converter_run, NULL, clip.encode[0], &picture);
    assert_refuses(metric_converter_run, converter, NULL, &picture);
    assert_refuses(metric_converter_run, converter, clip.encode[0], NULL);
    release_nothing(metric_converter_destroy, metric_converter);
    assert_false(call(metric_picture_is_on_gpu(NULL)));
    assert_refuses(metric_picture_fetch, NULL, &picture);
    assert_refuses(metric_picture_fetch, clip.encode[0], NULL);
    assert_refuses(metric_picture_thumbnail, NULL, &(int16_t){0});
    assert_refuses(metric_picture_thumbnail, clip.encode[0], NULL);
    assert_refuses(metric_picture_row_checksums, NULL, &(uint32_t){0});
    assert_refuses(metric_picture_row_checksums, clip.encode[0], NULL);
    metric_converter_destroy(&converter);
    clip_free(&clip);
    metric_device_close(&device);
}

static void pictures_accept_null(void **state)
{
    (void)state;
    uint32_t width = 7, height = 7;
    call(metric_plane_size(NULL, 0, &width, &height));
    assert_true(width == 7 && height == 7);
    metric_plane_size(&format, 0, &width, NULL);
    metric_plane_size(&format, 0, NULL, &height);
    assert_true(width == 32 && height == 32);

    metric_device *device = open_cpu(0, 1);
    metric_picture_pool *pool;
    metric_picture *picture;
    assert_refuses(metric_picture_pool_create, NULL, &format, METRIC_PLANE_Y, &pool);
    assert_refuses(metric_picture_pool_create, device, NULL, METRIC_PLANE_Y, &pool);
    assert_refuses(metric_picture_pool_create, device, &format, METRIC_PLANE_Y, NULL);
    assert_ok(metric_picture_pool_create(device, &format, METRIC_PLANE_Y, &pool, NULL));
    assert_refuses(metric_picture_pool_get, NULL, &picture);
    assert_refuses(metric_picture_pool_get, pool, NULL);
    release_nothing(metric_picture_pool_destroy, metric_picture_pool);
    metric_picture_pool_destroy(&pool);
    metric_device_close(&device);

    const struct metric_plane planes[3] = {{0}};
    assert_refuses(metric_picture_wrap, NULL, planes, NULL, NULL, &picture);
    assert_refuses(metric_picture_wrap, &format, NULL, NULL, NULL, &picture);
    assert_refuses(metric_picture_wrap, &format, planes, NULL, NULL, NULL);
    assert_refuses(metric_picture_wrap_semiplanar, NULL, planes, NULL, NULL, &picture);
    assert_refuses(metric_picture_wrap_semiplanar, &format, NULL, NULL, NULL, &picture);
    assert_refuses(metric_picture_wrap_semiplanar, &format, planes, NULL, NULL, NULL);
    assert_refuses(metric_picture_copy, NULL, NULL);
    assert_null(call(metric_picture_planes(NULL)));
    assert_null(call(metric_picture_format(NULL)));
    assert_null(call(metric_picture_ref(NULL)));
    release_nothing(metric_picture_unref, metric_picture);
}

static void features_and_plugins_accept_null(void **state)
{
    (void)state;
    struct metric_option_info info = {.size = sizeof info};
    assert_non_null(call(metric_feature_name(0)));
    assert_null(call(metric_feature_output(NULL, 0)));
    assert_null(call(metric_feature_map(NULL, 0)));
    assert_false(call(metric_feature_option(NULL, 0, &info)));
    assert_true(metric_feature_option("psnr", 0, NULL));
    assert_refuses(metric_feature_check, NULL);

    metric_plugin *plugin;
    assert_refuses(metric_plugin_load, NULL, &plugin);
    assert_refuses(metric_plugin_load, METRIC_PLUGIN_PARAMS(.path = NULL), &plugin);
    assert_refuses(metric_plugin_load, METRIC_PLUGIN_PARAMS(.path = "plugin.so"), NULL);
    release_nothing(metric_plugin_unload, metric_plugin);
    assert_string_equal(call(metric_plugin_feature_name(NULL, 0)), metric_feature_name(0));
    assert_null(call(metric_plugin_feature_output(NULL, NULL, 0)));
    assert_null(call(metric_plugin_feature_map(NULL, NULL, 0)));
    assert_false(call(metric_plugin_feature_heeds_colour(NULL, NULL)));
    assert_false(call(metric_plugin_feature_option(NULL, NULL, 0, &info)));
}

static void models_accept_null(void **state)
{
    (void)state;
    const char *const path = TESTDATA "/toy_model.json", *const missing[] = {NULL};
    metric_model *model, *derived;
    assert_null(call(metric_model_builtin(UINT32_MAX)));
    assert_refuses(metric_model_load, METRIC_MODEL_PARAMS(.path = path), NULL);
    assert_refuses(metric_model_load, METRIC_MODEL_PARAMS(.path = path, .override_count = 1),
                   &model);
    assert_ok(metric_model_load(METRIC_MODEL_PARAMS(.path = path), &model, NULL));
    assert_refuses(metric_model_override, NULL, NULL, 0, &derived);
    assert_refuses(metric_model_override, model, NULL, 1, &derived);
    assert_refuses(metric_model_override, model, missing, 1, &derived);
    assert_refuses(metric_model_override, model, NULL, 0, NULL);

    char name[64];
    double values[16] = {0};
    assert_int_equal(call(metric_model_input_count(NULL, 0)), 0);
    assert_refuses(metric_model_name_input, NULL, 0, 0, name, sizeof name);
    assert_refuses(metric_model_name_input, model, 0, 0, NULL, sizeof name);
    assert_refuses(metric_model_predict, NULL, values, values, 1);
    assert_refuses(metric_model_predict, model, NULL, values, 1);
    assert_refuses(metric_model_predict, model, values, NULL, 1);
    assert_refuses(metric_pool_scores, NULL, 1, 1, &(struct metric_pooled){0});
    assert_refuses(metric_pool_scores, values, 1, 1, NULL);
    assert_refuses(metric_pool_percentile, NULL, 1, 1, 50, values);
    assert_refuses(metric_pool_percentile, values, 1, 1, 50, NULL);
    assert_refuses(metric_model_string_parse, NULL, NULL, NULL, &(struct metric_model_params *){0});
    assert_refuses(metric_model_string_parse, "version=vmaf_v0.6.1", NULL, NULL, NULL);
    release_nothing(metric_model_string_free, struct metric_model_params);
    assert_null(call(metric_preset_get(UINT32_MAX)));
    release_nothing(metric_model_destroy, metric_model);
    metric_model_destroy(&model);
}

static void a_missing_scorer_is_accepted(void **state)
{
    (void)state;
    struct clip clip = clip_generate(format, 1, NOISE, 1);
    const struct metric_frame *frame;
    struct metric_total total = {0};
    assert_refuses(metric_scorer_send, NULL, clip.reference[0], clip.encode);
    assert_refuses(metric_scorer_send_context, NULL, clip.reference[0], clip.encode);
    assert_refuses(metric_scorer_restart, NULL, 0);
    assert_refuses(metric_scorer_flush, NULL);
    assert_refuses(metric_scorer_receive, NULL, true, &frame);
    assert_refuses(metric_scorer_peek, NULL, 0, &frame);
    assert_refuses(metric_scorer_add_total, NULL, 0, 0, &total);
    assert_refuses(metric_scorer_store_shape, NULL, 1, 1);
    clip_free(&clip);

    assert_int_equal(call(metric_scorer_planes(NULL)), 0);
    assert_int_equal(call(metric_scorer_output_count(NULL)), 0);
    assert_int_equal(call(metric_scorer_sum_count(NULL)), 0);
    assert_null(call(metric_scorer_output(NULL, 0)));
    assert_null(call(metric_scorer_setting(NULL, 0, 0)));
    assert_null(call(metric_scorer_map(NULL, 0, 0)));
    assert_null(call(metric_scorer_aggregate(NULL, 0, 0, &(double){0})));
    assert_null(call(metric_scorer_aggregate_output(NULL, 0)));
    assert_null(call(metric_scorer_total(NULL, 0, 0, &total)));
    assert_null(call(metric_scorer_pass(NULL, 0)));
    uint32_t before = 7, after = 7;
    char name[] = "unchanged";
    call(metric_scorer_context(NULL, &before, &after));
    call(metric_scorer_name_sum(NULL, 0, name, sizeof name));
    assert_true(before == 7 && after == 7);
    assert_string_equal(name, "unchanged");
    release_nothing(metric_scorer_destroy, metric_scorer);
}

static void a_scorer_accepts_null(void **state)
{
    (void)state;
    metric_device *device = open_cpu(0, 1);
    metric_scorer *scorer;
    const struct metric_scorer_params params =
        *METRIC_SCORER_PARAMS(.format = format, FEATURES("psnr=enable_apsnr=true", "motion"));
    assert_refuses(metric_scorer_create, NULL, &params, &scorer);
    assert_refuses(metric_scorer_create, device, NULL, &scorer);
    assert_refuses(metric_scorer_create, device, &params, NULL);
    struct metric_scorer_params without_list[] = {params, params, params, params};
    without_list[0].features = NULL;
    without_list[1].model_count = without_list[2].plugin_count = without_list[3].map_count = 1;
    for (size_t i = 0; i < COUNT_OF(without_list); i++)
        assert_refuses(metric_scorer_create, device, &without_list[i], &scorer);

    // No refusal harms the scorer.
    struct clip clip = clip_generate(format, 1, NOISE, 1);
    assert_ok(metric_scorer_create(device, &params, &scorer, NULL));
    assert_refuses(metric_scorer_send, scorer, NULL, clip.encode);
    assert_refuses(metric_scorer_send, scorer, clip.reference[0], NULL);
    assert_refuses(metric_scorer_send_context, scorer, NULL, clip.encode);
    assert_ok(metric_scorer_send(scorer, clip.reference[0], clip.encode, NULL));
    assert_refuses(metric_scorer_receive, scorer, true, NULL);
    assert_refuses(metric_scorer_peek, scorer, 0, NULL);
    assert_refuses(metric_scorer_add_total, scorer, 0, 0, NULL);
    assert_ok(metric_scorer_flush(scorer, NULL));

    uint32_t before = 99, after = 99, wanted[2];
    metric_scorer_context(scorer, &wanted[0], &wanted[1]);
    metric_scorer_context(scorer, NULL, NULL);
    metric_scorer_context(scorer, &before, NULL);
    metric_scorer_context(scorer, NULL, &after);
    assert_true(before == wanted[0] && after == wanted[1]);
    metric_scorer_name_sum(scorer, 0, NULL, 64);
    assert_string_equal(metric_scorer_aggregate(scorer, 0, 0, NULL), "apsnr_y");
    assert_string_equal(metric_scorer_total(scorer, 0, 0, NULL), "frames");
    metric_scorer_destroy(&scorer);
    clip_free(&clip);
    metric_device_close(&device);
}

static void intakes_accept_null(void **state)
{
    (void)state;
    metric_device *device = open_vulkan(0);
    const struct metric_vulkan_intake_params *params =
        METRIC_VULKAN_INTAKE_PARAMS(.format = format);
    const struct metric_vulkan_source source = {.size = sizeof source};
    metric_vulkan_intake *intake;
    metric_picture *picture;
    VkBuffer buffer;
    VkSemaphore semaphore;
    assert_refuses(metric_vulkan_intake_create, NULL, params, &intake);
    assert_refuses(metric_vulkan_intake_create, device, NULL, &intake);
    assert_refuses(metric_vulkan_intake_create, device, params, NULL);
    assert_refuses(metric_vulkan_intake_take, NULL, &source, &picture);
    assert_refuses(metric_vulkan_intake_wait, NULL);
    assert_refuses(metric_vulkan_device_share, NULL, &(const struct metric_vulkan_shared *){NULL});
    assert_refuses(metric_vulkan_device_share, device, NULL);
    assert_refuses(metric_vulkan_import_buffer, NULL, -1, 64, 0, &buffer);
    assert_refuses(metric_vulkan_import_semaphore, NULL, -1, VK_SEMAPHORE_TYPE_BINARY, &semaphore);
    release_nothing(metric_vulkan_intake_destroy, metric_vulkan_intake);

    skip_without_vulkan();
    assert_ok(metric_vulkan_intake_create(device, params, &intake, NULL));
    assert_refuses(metric_vulkan_intake_take, intake, NULL, &picture);
    assert_refuses(metric_vulkan_intake_take, intake, &source, NULL);
    assert_refuses(metric_vulkan_import_buffer, intake, -1, 64, 0, NULL);
    assert_refuses(metric_vulkan_import_semaphore, intake, -1, VK_SEMAPHORE_TYPE_BINARY, NULL);
    metric_vulkan_intake_destroy(&intake);
    close_vulkan(&device);
}

static void cuda_intakes_accept_null(void **state)
{
    (void)state;
    metric_device *device = open_vulkan(0);
    const struct metric_cuda_intake_params *params = METRIC_CUDA_INTAKE_PARAMS(.format = format);
    metric_cuda_intake *intake;
    metric_picture *picture;
    int ordinal;
    assert_refuses(metric_cuda_find_device, NULL, &ordinal, NULL);
    assert_refuses(metric_cuda_find_device, device, NULL, NULL);
    assert_refuses(metric_cuda_intake_create, NULL, params, &intake);
    assert_refuses(metric_cuda_intake_create, device, NULL, &intake);
    assert_refuses(metric_cuda_intake_create, device, params, NULL);
    assert_refuses(metric_cuda_intake_create, device, params, &intake); // It has no context.
    assert_refuses(metric_cuda_intake_take, NULL, (struct metric_plane[3]){{0}}, NULL, &picture);
    release_nothing(metric_cuda_intake_destroy, metric_cuda_intake);
    close_vulkan(&device);
}

static void files_accept_null(void **state)
{
    (void)state;
    const char *const path = TESTDATA "/tiny_ref.y4m", *const missing[] = {NULL};
    const struct metric_files_params params =
        *METRIC_FILES_PARAMS(.reference = path, .encodes = &path, .encode_count = 1,
                             FEATURES("psnr"), .scorer_flags = METRIC_SCORER_NO_PREDICTION,
                             .device_params = METRIC_DEVICE_PARAMS(.backend = METRIC_BACKEND_CPU));
    struct metric_result *result;
    metric_files *files;
    assert_non_null(call(metric_files_scaler(0)));
    call(metric_files_silence_libav());
    assert_refuses(metric_files_check, NULL);
    assert_refuses(metric_files_score, NULL, &result);
    assert_refuses(metric_files_score, &params, NULL);
    assert_refuses(metric_files_merge, NULL, &result);
    assert_refuses(metric_files_merge, METRIC_FILES_PARAMS(.part_count = 1), &result);
    assert_refuses(metric_files_merge, METRIC_FILES_PARAMS(.parts = &path, .part_count = 1), NULL);
    assert_refuses(metric_files_open, NULL, &files);
    assert_refuses(metric_files_open, &params, NULL);
    struct metric_files_params bad[] = {params, params, params, params, params, params,
                                        params, params, params, params, params};
    bad[0].reference = NULL;
    bad[1].encodes = bad[2].features = NULL;
    bad[3].encodes = missing;
    bad[4].model_count = bad[5].plugin_count = bad[6].device_name_count = 1;
    bad[7].condition_count = bad[8].frame_map_count = bad[9].shard_count = 1;
    bad[10].maps = METRIC_MAP_PARAMS(.folder = NULL);
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_refuses(metric_files_score, &bad[i], &result);

    assert_null(call(metric_files_input(NULL, 0)));
    assert_null(call(metric_files_scorer_params(NULL)));
    assert_refuses(metric_files_count_frames, NULL, &(uint64_t){0});
    assert_refuses(metric_files_next_ladder, NULL);
    assert_refuses(metric_files_start, NULL, NULL, METRIC_PLANE_Y);
    assert_refuses(metric_files_read, NULL, &(metric_picture *const *){NULL});
    release_nothing(metric_files_close, metric_files);
    assert_ok(metric_files_open(&params, &files, NULL));
    assert_refuses(metric_files_count_frames, files, NULL);
    assert_ok(metric_files_start(files, NULL, METRIC_PLANE_Y, NULL));
    assert_refuses(metric_files_read, files, NULL);
    metric_files_close(&files);

    assert_ok(metric_files_score(&params, &result, NULL));
    assert_refuses(metric_pair_statistic, NULL, 0, METRIC_STATISTIC_MEAN, 0, &(double){0});
    assert_refuses(metric_pair_statistic, result->pairs[0], 0, METRIC_STATISTIC_MEAN, 0, NULL);
    assert_refuses(metric_result_write, NULL, METRIC_REPORT_PARAMS(.path = NULL));
    assert_refuses(metric_result_write, result, NULL);
    assert_ok(metric_result_write(result, METRIC_REPORT_PARAMS(.path = NULL), NULL));
    release_nothing(metric_result_destroy, struct metric_result);
    metric_result_destroy(&result);
}

// `name` includes the opening bracket.
static bool was_called(const char *name, size_t length)
{
    for (size_t i = 0; i < call_count; i++) {
        if (!strncmp(calls[i], name, length))
            return true;
    }
    return false;
}

static void assert_header_is_covered(const char *path)
{
    static char text[1 << 17];
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    assert_true(feof(file));
    fclose(file);
    unsigned declared = 0;
    for (const char *at = text; (at = strstr(at, "\nMETRIC_API")); declared++) {
        at += strcspn(at, "(");
        const char *name = at;
        while (isalnum((unsigned char)name[-1]) || name[-1] == '_')
            name--;
        if (!was_called(name, (size_t)(at + 1 - name)))
            fail_msg("add %.*s() to the tests in this file", (int)(at - name), name);
    }
    assert_true(declared > 0);
}

static void every_declared_function_was_called(void **state)
{
    (void)state;
    assert_header_is_covered(HEADERS "/metric.h");
    assert_header_is_covered(HEADERS "/convert.h");
    assert_header_is_covered(HEADERS "/cuda.h");
    assert_header_is_covered(HEADERS "/vulkan.h");
    assert_header_is_covered(HEADERS "/files.h");
    assert_header_is_covered(HEADERS "/result.h");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(devices_accept_null),
        cmocka_unit_test(pictures_accept_null),
        cmocka_unit_test(converters_accept_null),
        cmocka_unit_test(features_and_plugins_accept_null),
        cmocka_unit_test(models_accept_null),
        cmocka_unit_test(a_missing_scorer_is_accepted),
        cmocka_unit_test(a_scorer_accepts_null),
        cmocka_unit_test(intakes_accept_null),
        cmocka_unit_test(cuda_intakes_accept_null),
        cmocka_unit_test(files_accept_null),
        cmocka_unit_test(every_declared_function_was_called),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
