// Model files, prediction and pooling.
#include "model/model.h"
#include "os/path.h"
#include "tests/harness.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// With gamma 0 the raw score is the weight, whatever the features are.
#define REGRESSOR(lines)                                                                           \
    "\"model\": \"svm_type nu_svr\\nkernel_type rbf\\ngamma 0\\nrho 0\\ntotal_sv 1\\nSV\\n" lines  \
    "\""
#define MEMBER(type, weight, more)                                                                 \
    "{\"model_dict\": {\"model_type\": \"" type "\", \"norm_type\": \"none\", "                    \
    "\"feature_names\": [\"psnr_y\"], " REGRESSOR(weight) more "}}"
// A later member of a JSON object replaces an earlier one of the same name.
#define MODEL(more) MEMBER("LIBSVMNUSVR", "50", ", " more)
#define BOOTSTRAP(key, weight) "\"" key "\": " MEMBER("BOOTSTRAP_LIBSVMNUSVR", weight, "")

static metric_status load_text(const char *text, uint32_t flags, metric_model **model)
{
    char path[] = "/tmp/model-XXXXXX";
    const int file = mkstemp(path);
    assert_int_equal(write(file, text, strlen(text)), strlen(text));
    close(file);
    const metric_status status =
        metric_model_load(METRIC_MODEL_PARAMS(.path = path, .flags = flags), model, &last_error);
    unlink(path);
    return status;
}

// The scorer keeps the model alive.
static struct outcome score_tiny(metric_model *model)
{
    metric_device *device = open_cpu(0, 1);
    struct clip clip = clip_read("tiny", TINY, 3);
    struct outcome outcome =
        start_scoring(device, TINY, METRIC_SCORER_PARAMS(.models = &model, .model_count = 1));
    metric_model_destroy(&model);
    metric_device_close(&device);
    for (uint32_t f = 0; f < clip.frames; f++)
        assert_ok(
            metric_scorer_send(outcome.scorer, clip.reference[f], &clip.encode[f], &last_error));
    finish_scoring(&outcome);
    clip_free(&clip);
    return outcome;
}

static void transforms_and_clips_follow_the_file_and_the_flags(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        uint32_t flags;
        double score;
    } cases[] = {
        {MODEL("\"score_clip\": [0, 40]"), 0, 40},
        {MODEL("\"score_clip\": [60, 100]"), METRIC_MODEL_DISABLE_CLIP, 50},
        {MODEL("\"score_transform\": {\"p0\": 1, \"p1\": 2}"), 0, 50},
        {MODEL("\"score_transform\": {\"p0\": 1, \"p1\": 2, \"p2\": null}"),
         METRIC_MODEL_ENABLE_TRANSFORM, 101},
        {MODEL("\"score_transform\": {\"enabled\": true, \"p2\": 0.5, \"out_lte_in\": \"true\"}"),
         0, 50},
        {MODEL("\"score_transform\": {\"enabled\": true, \"p0\": 3, \"out_gte_in\": \"true\"}"), 0,
         50},
        {MODEL("\"score_transform\": {\"enabled\": true, \"knots\": [[0, 0], [40, 20], [60, 60], "
               "[99, 61]]}"),
         0, 40},
        {MODEL("\"score_transform\": {\"enabled\": true, \"knots\": [[0, 0], [10, 1], [20, 21]]}"),
         0, 81},
        {MODEL("\"norm_type\": \"linear_rescale\", \"slopes\": [4, 1], \"intercepts\": [10, 0]"), 0,
         10},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        metric_model *model = NULL;
        assert_ok(load_text(cases[i].text, cases[i].flags, &model));
        struct outcome outcome = score_tiny(model);
        assert_exactly(score_of(&outcome, 0, "vmaf"), cases[i].score);
        outcome_free(&outcome);
    }
}

static void a_collection_leaves_member_0_out_of_its_statistics(void **state)
{
    (void)state;
    metric_model *model = NULL;
    assert_ok(load_text(
        "{" BOOTSTRAP("2", "10") "," BOOTSTRAP("0", "99") "," BOOTSTRAP("1", "30") "}", 0, &model));
    struct outcome outcome = score_tiny(model);
    assert_exactly(score_of(&outcome, 0, "vmaf"), 99);
    assert_exactly(score_of(&outcome, 0, "vmaf_0002"), 10);
    assert_exactly(score_of(&outcome, 0, "vmaf_bagging"), 20);
    require_same(score_of(&outcome, 0, "vmaf_stddev"), 10, 1e-9, __FILE__, __LINE__);
    assert_nearly(score_of(&outcome, 0, "vmaf_ci_p95_lo"), 10.5);
    assert_nearly(score_of(&outcome, 0, "vmaf_ci_p95_hi"), 29.5);
    outcome_free(&outcome);
}

static void malformed_models_name_their_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "not JSON"},
        {"[]", "model_dict"},
        {MODEL("\"model_type\": \"FOREST\""), "model_type"},
        {MODEL("\"feature_names\": []"), "feature_names"},
        {MODEL("\"norm_type\": null"), "norm_type"},
        {MODEL("\"norm_type\": \"linear_rescale\", \"slopes\": [1], \"intercepts\": [0, 0]"),
         "slopes"},
        {MODEL("\"feature_opts_dicts\": [{}, {}]"), "feature_opts_dicts"},
        {MODEL("\"chroma_correction_parameter\": 120"), "adm3"},
        {MODEL("\"score_transform\": {\"knots\": [[1, 1], [0, 2]]}"), "out of order"},
        {MODEL("\"model\": \"svm_type nu_svr\\nkernel_type linear\\nSV\""), "rbf"},
        {MODEL(REGRESSOR("1 2:1")), "support vector 1"},
        {MODEL(REGRESSOR("1 1:nan")), "support vector 1"},
        {MODEL(REGRESSOR("")), "fewer"},
        {MODEL(REGRESSOR("1\\n1")), "more"},
        {"{" BOOTSTRAP("0", "1") "," BOOTSTRAP("2", "1") "}", "member 1"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        metric_model *model = NULL;
        assert_fails(load_text(cases[i][0], 0, &model), METRIC_ERR_MODEL, cases[i][1]);
        assert_null(model);
    }
}

static void overrides_reach_their_feature_and_no_other(void **state)
{
    (void)state;
    const char *const overrides[] = {"vif.vif_enhn_gain_limit=1", "float_adm.anything=1"};
    metric_model *model = NULL;
    assert_ok(
        metric_model_load(METRIC_MODEL_PARAMS(.path = TESTDATA "/toy_model.json", .name = "toy",
                                              .overrides = overrides, .override_count = 2),
                          &model, &last_error));
    struct outcome outcome = score_tiny(model);
    const double adm = score_of(&outcome, 1, "integer_adm2"),
                 motion = 0.05 * score_of(&outcome, 1, "integer_motion2");
    const double vif = score_of(&outcome, 1, "integer_vif_scale0_egl_1");
    assert_nearly(score_of(&outcome, 1, "toy"),
                  100 * (exp(-0.5 * (pow(adm - 1, 2) + pow(motion - 0.25, 2) + pow(vif - 1, 2))) -
                         0.125 * exp(-0.5 * (adm * adm + pow(motion - 0.5, 2) + vif * vif))));
    outcome_free(&outcome);
}

static struct outcome score_builtin(const char *version, uint32_t flags)
{
    metric_model *model = NULL;
    assert_ok(metric_model_load(METRIC_MODEL_PARAMS(.version = version, .flags = flags), &model,
                                &last_error));
    return score_tiny(model);
}

static void published_models_give_libvmaf_s_scores(void **state)
{
    (void)state;
    if (!metric_model_builtin(0))
        skip();
    struct outcome plain = score_builtin("vmaf_v0.6.1", 0),
                   bootstrap = score_builtin("vmaf_b_v0.6.3", 0);
    struct outcome phone = score_builtin("vmaf_v0.6.1", METRIC_MODEL_ENABLE_TRANSFORM);
    struct metric_pooled pooled;
    assert_ok(metric_pool_scores(plain.scores + plain.outputs - 1, 3, plain.outputs, &pooled,
                                 &last_error));
    assert_nearly(pooled.min, 69.8694077256358);
    assert_nearly(pooled.max, 82.72244886995352);
    assert_nearly(pooled.mean, 77.0560480049731);
    assert_nearly(pooled.harmonic_mean, 76.67745206117002);
    assert_nearly(score_of(&phone, 1, "vmaf"), 96.25791633255722);
    assert_nearly(score_of(&bootstrap, 1, "vmaf_0001"), 80.09944186716935);
    assert_nearly(score_of(&bootstrap, 1, "vmaf_bagging"), 81.17120518653198);
    assert_nearly(score_of(&bootstrap, 1, "vmaf_stddev"), 0.895000688351214);
    assert_nearly(score_of(&bootstrap, 1, "vmaf_ci_p95_lo"), 79.59631018467647);
    outcome_free(&plain);
    outcome_free(&phone);
    outcome_free(&bootstrap);
}

static void a_model_file_may_not_name_a_path(void **state)
{
    (void)state;
    metric_model *model = NULL;
    metric_scorer *scorer = NULL;
    metric_device *device = open_cpu(0, 1);
    assert_ok(load_text(MODEL("\"feature_names\": [\"Cambi_feature_cambi_score\"], "
                              "\"feature_opts_dicts\": [{\"heatmaps_path\": \"/dev/null\"}]"),
                        0, &model));
    assert_fails(metric_scorer_create(
                     device,
                     METRIC_SCORER_PARAMS(.format = SCENE(8), .models = &model, .model_count = 1),
                     &scorer, &last_error),
                 METRIC_ERR_MODEL, "may not set");
    metric_model_destroy(&model);
    metric_device_close(&device);
}

static void a_missing_version_is_sought_in_the_named_folder(void **state)
{
    (void)state;
    char *folder = metric_path_name_temporary("models"), family[128], paths[3][128];
    snprintf(family, sizeof family, "%s/own_v1/", folder);
    assert_int_equal(metric_path_make_folders(family), 0);
    static const char *const files[][2] = {
        {"flat", MEMBER("LIBSVMNUSVR", "41", "")},
        {"own_v1/own_v1_4k", MEMBER("LIBSVMNUSVR", "42", "")},
        {"damaged", "{"},
    };
    for (size_t f = 0; f < COUNT_OF(files); f++) {
        snprintf(paths[f], sizeof paths[f], "%s/%s.json", folder, files[f][0]);
        FILE *file = fopen(paths[f], "w");
        fputs(files[f][1], file);
        fclose(file);
    }
    // Windows has no setenv().
    static char named[128], unnamed[] = "METRIC_MODELS=";
    snprintf(named, sizeof named, "%s%s", unnamed, folder);
    putenv(named);
    metric_model *model;
    for (int m = 0; m < 2; m++) {
        const char *version = m ? "own_v1_4k" : "flat";
        assert_ok(metric_model_load(METRIC_MODEL_PARAMS(.version = version), &model, &last_error));
        struct outcome outcome = score_tiny(model);
        assert_exactly(score_of(&outcome, 0, "vmaf"), 41 + m);
        outcome_free(&outcome);
    }
    static const char *const refused[][2] = {{"damaged", "/damaged.json"},
                                             {"absent", "built-in model"},
                                             {"own_v1/own_v1_4k", "built-in model"}};
    for (size_t r = 0; r < COUNT_OF(refused); r++)
        assert_fails(
            metric_model_load(METRIC_MODEL_PARAMS(.version = refused[r][0]), &model, &last_error),
            METRIC_ERR_MODEL, refused[r][1]);
    putenv(unnamed);
    for (size_t f = 0; f < COUNT_OF(files); f++)
        unlink(paths[f]);
    rmdir(family);
    rmdir(folder);
    free(folder);
}

static void pooling_nothing_is_an_error(void **state)
{
    (void)state;
    struct metric_pooled pooled;
    assert_fails(metric_pool_scores((double[]){1}, 0, 1, &pooled, &last_error), METRIC_ERR_ARGUMENT,
                 "no scores");
}

static void percentiles_beside_an_infinity_are_infinite(void **state)
{
    (void)state;
    const double scores[] = {4, INFINITY, 2, -INFINITY, INFINITY};
    const double cases[][2] = {{0, -INFINITY}, {5, -INFINITY}, {25, 2},       {37.5, 3},
                               {50, 4},        {60, INFINITY}, {95, INFINITY}};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        double value;
        assert_ok(metric_pool_percentile(scores, 5, 1, cases[i][0], &value, &last_error));
        assert_true(value == cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(transforms_and_clips_follow_the_file_and_the_flags),
        cmocka_unit_test(a_collection_leaves_member_0_out_of_its_statistics),
        cmocka_unit_test(malformed_models_name_their_cause),
        cmocka_unit_test(overrides_reach_their_feature_and_no_other),
        cmocka_unit_test(published_models_give_libvmaf_s_scores),
        cmocka_unit_test(a_model_file_may_not_name_a_path),
        cmocka_unit_test(a_missing_version_is_sought_in_the_named_folder),
        cmocka_unit_test(pooling_nothing_is_an_error),
        cmocka_unit_test(percentiles_beside_an_infinity_are_infinite),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
