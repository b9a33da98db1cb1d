// Models, collections, overloads and options.
#include "support.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ADM2 "VMAF_integer_feature_adm2_score"
#define MEMBER(key, weight)                                                                        \
    "\"" key "\": {\"model_dict\": {\"model_type\": \"BOOTSTRAP_LIBSVMNUSVR\", "                   \
    "\"norm_type\": \"linear_rescale\", \"slopes\": [0.01, 1], \"intercepts\": [0, 0], "           \
    "\"score_clip\": [0, 100], \"feature_names\": [\"" ADM2 "\"], \"model\": "                     \
    "\"svm_type nu_svr\\nkernel_type rbf\\ngamma 9\\nnr_class 2\\ntotal_sv 1\\nrho "               \
    "0\\nSV\\n" weight " 1:1\\n\"}}"
static const char collection_text[] =
    "{" MEMBER("0", "0.5") ", " MEMBER("1", "0.6") ", " MEMBER("2", "0.8") "}";

static VmafModelConfig unnamed = {0};

static VmafContext *score_two_frames(VmafModel *model, VmafModelCollection *collection)
{
    VmafContext *vmaf = open_context(0);
    assert_done(collection ? vmaf_use_features_from_model_collection(vmaf, collection)
                           : vmaf_use_features_from_model(vmaf, model));
    read_frames(vmaf, 0, 2);
    assert_done(flush(vmaf));
    return vmaf;
}

static void load_collection(VmafModel **model, VmafModelCollection **collection)
{
    const char *path = scratch_file(collection_text);
    assert_refused(vmaf_model_load_from_path(model, &unnamed, path));
    assert_done(vmaf_model_collection_load_from_path(model, collection, &unnamed, path));
    unlink(path);
}

static void loading_fails_on_the_wrong_kind_or_name(void **state)
{
    (void)state;
    VmafModel *model;
    VmafModelCollection *collection;
    assert_done(vmaf_close(open_context(0)));
    assert_refused(vmaf_model_collection_load_from_path(&model, &collection, &unnamed, TOY_MODEL));
    assert_refused(vmaf_model_load_from_path(&model, &unnamed, TESTDATA "/none.json"));
    assert_refused(vmaf_model_load(&model, &unnamed, "none"));
    assert_refused(vmaf_model_collection_load(&model, &collection, &unnamed, "none"));
    vmaf_model_destroy(NULL);
    vmaf_model_collection_destroy(NULL);
}

static void built_in_models_heed_their_flags(void **state)
{
    (void)state;
    VmafModel *plain, *phone, *first;
    VmafModelCollection *collection;
    if (!HAVE_MODELS)
        skip();
    assert_done(vmaf_model_load(&plain, &unnamed, "vmaf_v0.6.1"));
    VmafModelConfig config = {"phone",
                              VMAF_MODEL_FLAG_ENABLE_TRANSFORM | VMAF_MODEL_FLAG_DISABLE_CLIP};
    assert_done(vmaf_model_load(&phone, &config, "vmaf_v0.6.1"));
    assert_refused(vmaf_model_load(&first, &unnamed, "vmaf_b_v0.6.3"));
    assert_done(vmaf_model_collection_load(&first, &collection, &unnamed, "vmaf_b_v0.6.3"));
    VmafContext *vmaf = score_two_frames(plain, NULL);
    assert_score(model_at(vmaf, plain, 0), 95.989835);
    assert_score(model_at(vmaf, phone, 1), 111.564698);
    VmafModelCollectionScore score;
    assert_done(vmaf_score_at_index_model_collection(vmaf, collection, &score, 0));
    assert_score(score.bootstrap.stddev, 3.800300);
    assert_done(vmaf_close(vmaf));
    vmaf_model_destroy(plain);
    vmaf_model_destroy(phone);
    vmaf_model_destroy(first);
    vmaf_model_collection_destroy(collection);
}

static void a_model_need_not_outlive_its_registration_or_precede_the_flush(void **state)
{
    (void)state;
    VmafContext *vmaf = open_context(0);
    VmafModel *model = load_toy(NULL);
    assert_done(vmaf_use_features_from_model(vmaf, model));
    assert_done(vmaf_use_features_from_model(vmaf, model));
    vmaf_model_destroy(model);
    read_frames(vmaf, 0, 2);
    assert_done(flush(vmaf));
    model = load_toy("late");
    assert_refused(vmaf_feature_score_at_index(vmaf, "late", &(double){0}, 1));
    assert_score(model_at(vmaf, model, 1), 83.043637);
    assert_score(feature_at(vmaf, "late", 1), 83.043637);
    assert_refused(vmaf_score_at_index(vmaf, model, &(double){0}, 2));
    assert_done(vmaf_close(vmaf));
    vmaf_model_destroy(model);
}

static void overloads_change_later_contexts(void **state)
{
    (void)state;
    VmafModel *model = load_toy(NULL);
    VmafContext *before = score_two_frames(model, NULL);
    assert_done(
        vmaf_model_feature_overload(model, "float_motion", OPTIONS("motion_force_zero", "1")));
    assert_done(vmaf_model_feature_overload(model, "none", OPTIONS("a", "b")));
    assert_done(vmaf_model_feature_overload(model, "psnr", OPTIONS("enable_mse", "true")));
    assert_done(vmaf_model_feature_overload(model, "adm", OPTIONS("adm_enhn_gain_limit", "2")));
    assert_done(vmaf_model_feature_overload(model, "adm", OPTIONS("adm_enhn_gain_limit", "1.0")));
    VmafContext *after = score_two_frames(model, NULL);
    assert_score(feature_at(before, ADM2, 1), 0.994588);
    assert_score(feature_at(after, "integer_adm2_egl_1", 1), 0.991079);
    assert_score(model_at(after, model, 1), 83.021640);
    assert_refused(vmaf_score_at_index(before, model, &(double){0}, 1));

    assert_done(vmaf_model_feature_overload(model, "vif", OPTIONS("vif_enhn_gain_limit", "0")));
    VmafContext *refusing = open_context(0);
    assert_refused(vmaf_use_features_from_model(refusing, model));
    assert_done(vmaf_model_feature_overload(model, "vif", OPTIONS("vif_enhn_gain_limit", "3")));
    assert_done(vmaf_use_features_from_model(refusing, model));
    vmaf_model_destroy(model);
    assert_done(vmaf_close(before));
    assert_done(vmaf_close(after));
    assert_done(vmaf_close(refusing));
}

static void a_collection_scores_all_but_member_0(void **state)
{
    (void)state;
    VmafModel *model;
    VmafModelCollection *collection;
    load_collection(&model, &collection);
    assert_done(vmaf_model_collection_feature_overload(model, &collection, "adm",
                                                       OPTIONS("adm_enhn_gain_limit", "1")));
    VmafContext *vmaf = score_two_frames(model, collection);
    VmafModelCollectionScore score;
    assert_done(
        vmaf_score_pooled_model_collection(vmaf, collection, VMAF_POOL_METHOD_MAX, &score, 0, 1));
    assert_int_equal(score.type, VMAF_MODEL_COLLECTION_SCORE_BOOTSTRAP);
    assert_score(score.bootstrap.bagging_score, 69.959939);
    assert_score(score.bootstrap.stddev, 9.994277);
    assert_score(score.bootstrap.ci.p95.lo, 60.465376);
    assert_score(score.bootstrap.ci.p95.hi, 79.454502);
    assert_refused(vmaf_feature_score_at_index(vmaf, "vmaf", &(double){0}, 0));
    assert_score(model_at(vmaf, model, 0), 49.971385);
    char *report = report_of(vmaf, VMAF_OUTPUT_FORMAT_CSV);
    assert_non_null(strstr(
        report,
        ",vmaf_0001,vmaf_0002,vmaf_bagging,vmaf_stddev,vmaf_ci_p95_lo,vmaf_ci_p95_hi,vmaf,\n"));
    free(report);
    // libvmaf fails when it is asked again.
    assert_done(vmaf_score_at_index_model_collection(vmaf, collection, &score, 1));
    assert_true(score.bootstrap.ci.p95.lo == feature_at(vmaf, "vmaf_ci_p95_lo", 1));
    assert_done(vmaf_close(vmaf));
    vmaf_model_collection_destroy(collection);
    vmaf_model_destroy(model);
}

static void models_predict_from_imports_alone(void **state)
{
    (void)state;
    VmafContext *vmaf = open_context(0);
    VmafModel *model = load_toy(NULL);
    assert_done(vmaf_import_feature_score(vmaf, ADM2, 0.9, 7));
    assert_refused(vmaf_import_feature_score(vmaf, ADM2, 0.8, 7));
    assert_done(vmaf_import_feature_score(vmaf, "VMAF_integer_feature_motion2_score", 3, 7));
    assert_refused(vmaf_score_at_index(vmaf, model, &(double){0}, 7));
    assert_done(vmaf_import_feature_score(vmaf, "VMAF_integer_feature_vif_scale0_score", 0.5, 7));
    assert_score(model_at(vmaf, model, 7), 80.451156);
    assert_done(vmaf_import_feature_score(vmaf, "vmaf", 123, 2));
    assert_score(model_at(vmaf, model, 2), 123);
    assert_done(vmaf_close(vmaf));
    vmaf_model_destroy(model);
}

static void options_are_checked_at_registration(void **state)
{
    (void)state;
    VmafContext *vmaf = open_context(0);
    assert_refused(vmaf_use_feature(vmaf, "none", NULL));
    assert_refused(vmaf_use_feature(vmaf, "psnr=enable_mse=true", NULL));
    assert_done(vmaf_use_feature(vmaf, "null", NULL));
    assert_done(vmaf_use_feature(
        vmaf, "psnr",
        OPTIONS("enable_chroma", "true", "enable_chroma", "false", "other", "x:enable_mse=true")));
    assert_done(vmaf_use_feature(vmaf, "psnr", OPTIONS("enable_mse", "true")));
    read_frames(vmaf, 0, 1);
    assert_report(vmaf, VMAF_OUTPUT_FORMAT_CSV, "Frame,psnr_y,\n0,34.786279,\n");
    // libvmaf frees the dictionary here, though the caller must.
    VmafFeatureDictionary *dict = OPTIONS("debug", "1");
    assert_refused(vmaf_use_feature(vmaf, "vif", dict));
    assert_done(vmaf_feature_dictionary_free(&dict));
    assert_null(dict);
    assert_done(vmaf_feature_dictionary_free(&dict));
    assert_done(vmaf_close(vmaf));
}

static void floating_point_extractors_answer_to_both_names(void **state)
{
    (void)state;
    VmafContext *vmaf = open_context(0);
    assert_done(vmaf_use_feature(vmaf, "float_vif", NULL));
    assert_done(vmaf_use_feature(vmaf, "float_motion", NULL));
    read_frames(vmaf, 0, 2);
    assert_done(flush(vmaf));
    assert_true(feature_at(vmaf, "vif_scale0", 1) > 0 && feature_at(vmaf, "motion2", 1) > 0);
    assert_score(feature_at(vmaf, "VMAF_feature_vif_scale0_score", 1),
                 feature_at(vmaf, "vif_scale0", 1));
    assert_score(feature_at(vmaf, "VMAF_feature_motion2_score", 1), feature_at(vmaf, "motion2", 1));
    assert_done(vmaf_close(vmaf));
}

// The headers are those that libvmaf writes.
static void float_motion_s_columns_are_in_libvmaf_s_order(void **state)
{
    (void)state;
    static const char *const headers[] = {"Frame,float_psnr,motion2,motion,float_ansnr,"
                                          "float_anpsnr,motion3,",
                                          "Frame,motion2,motion,motion3,float_psnr,float_ansnr,"
                                          "float_anpsnr,"};
    for (unsigned threads = 0; threads < 2; threads++) {
        VmafContext *vmaf = open_context(threads);
        assert_done(vmaf_use_feature(vmaf, "float_psnr", NULL));
        assert_done(vmaf_use_feature(vmaf, "float_motion", NULL));
        assert_done(vmaf_use_feature(vmaf, "float_ansnr", NULL));
        read_frames(vmaf, 0, 3);
        assert_done(flush(vmaf));
        char *report = report_of(vmaf, VMAF_OUTPUT_FORMAT_CSV);
        report[strcspn(report, "\n")] = '\0';
        assert_string_equal(report, headers[threads]);
        free(report);
        assert_done(vmaf_close(vmaf));
    }
}

struct worker {
    pthread_t thread;
    VmafModel *model;
    double scores[10];
};

static void *score_in_short_contexts(void *context)
{
    struct worker *worker = context;
    for (int i = 0; i < 10; i++) {
        VmafContext *vmaf = score_two_frames(worker->model, NULL);
        vmaf_score_at_index(vmaf, worker->model, &worker->scores[i], 1);
        vmaf_close(vmaf);
    }
    return NULL;
}

static void threads_share_a_model(void **state)
{
    (void)state;
    VmafModel *model = load_toy(NULL);
    struct worker workers[4] = {0};
    for (struct worker *worker = workers; worker < workers + 4; worker++) {
        worker->model = model;
        assert_done(pthread_create(&worker->thread, NULL, score_in_short_contexts, worker));
    }
    for (struct worker *worker = workers; worker < workers + 4; worker++) {
        pthread_join(worker->thread, NULL);
        for (int i = 0; i < 10; i++)
            assert_score(worker->scores[i], 83.043637);
    }
    vmaf_model_destroy(model);
}

static void logged_names_stay_text(void **state)
{
    (void)state;
    VmafContext *vmaf;
    assert_done(vmaf_init(&vmaf, (VmafConfiguration){.log_level = VMAF_LOG_LEVEL_ERROR}));
    const char *path = scratch_file("");
    FILE *log = fopen(path, "w+");
    assert_non_null(log);
    fflush(stderr);
    const int usual = dup(STDERR_FILENO);
    dup2(fileno(log), STDERR_FILENO);
    const int code = vmaf_use_feature(vmaf, "a\033[2J\nb", NULL);
    fflush(stderr);
    dup2(usual, STDERR_FILENO);
    close(usual);
    char line[256] = "";
    rewind(log);
    assert_non_null(fgets(line, sizeof line, log));
    fclose(log);
    unlink(path);
    assert_refused(code);
    assert_non_null(strstr(line, "a?[2J?b"));
    vmaf_close(vmaf);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loading_fails_on_the_wrong_kind_or_name),
        cmocka_unit_test(built_in_models_heed_their_flags),
        cmocka_unit_test(a_model_need_not_outlive_its_registration_or_precede_the_flush),
        cmocka_unit_test(overloads_change_later_contexts),
        cmocka_unit_test(a_collection_scores_all_but_member_0),
        cmocka_unit_test(models_predict_from_imports_alone),
        cmocka_unit_test(floating_point_extractors_answer_to_both_names),
        cmocka_unit_test(float_motion_s_columns_are_in_libvmaf_s_order),
        cmocka_unit_test(threads_share_a_model),
        cmocka_unit_test(options_are_checked_at_registration),
        cmocka_unit_test(logged_names_stay_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
