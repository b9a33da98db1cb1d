// The caller's locale changes no name, score or message, and is left as it was.
#include "tests/harness.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

// Goes through each call that reads or writes a fraction.
static struct outcome score_with_fractions(metric_device *device, const struct clip *clip)
{
    static const char *const overrides[] = {"adm.adm_enhn_gain_limit=1.25"};
    metric_model *base, *model;
    assert_ok(metric_model_load(METRIC_MODEL_PARAMS(.path = TESTDATA "/toy_model.json"), &base,
                                &last_error));
    assert_ok(metric_model_override(base, overrides, 1, &model, &last_error));
    char name[64];
    assert_ok(metric_model_name_input(model, 0, 0, name, sizeof name, &last_error));
    assert_string_equal(name, "integer_adm2_egl_1.25");
    assert_ok(metric_feature_check("cambi=topk=0.5", &last_error));
    assert_fails(metric_feature_check("cambi=topk=1.5", &last_error), METRIC_ERR_OPTION, "0.0001");
    assert_fails(metric_feature_check("cambi=topk=0,5", &last_error), METRIC_ERR_OPTION, "topk");
    const struct outcome outcome =
        score_clip(device, clip,
                   METRIC_SCORER_PARAMS(.models = &model, .model_count = 1,
                                        FEATURES("motion=motion_fps_weight=0.5")));
    assert_true(score_of(&outcome, 1, "integer_motion2_mfw_0.5") > 0);
    metric_model_destroy(&base);
    metric_model_destroy(&model);
    return outcome;
}

static void compare_with_comma(bool whole_process)
{
    // The build makes the locale, if the system has the means.
    if (!getenv("LOCPATH"))
        skip();
    struct clip clip = clip_read("tiny", TINY, 3);
    metric_device *device = open_cpu(0, 2);
    struct outcome wanted = score_with_fractions(device, &clip);
    assert_non_null(setlocale(LC_ALL, "comma"));
    const locale_t comma = duplocale(LC_GLOBAL_LOCALE);
    if (!whole_process) {
        setlocale(LC_ALL, "C");
        uselocale(comma);
    }
    struct outcome got = score_with_fractions(device, &clip);
    char half[8];
    snprintf(half, sizeof half, "%g", 0.5);
    uselocale(LC_GLOBAL_LOCALE);
    setlocale(LC_ALL, "C");
    freelocale(comma);
    assert_string_equal(half, "0,5");
    assert_same_outcome(&got, &wanted, "with a decimal comma");
    outcome_free(&got);
    outcome_free(&wanted);
    metric_device_close(&device);
    clip_free(&clip);
}

static void the_process_can_have_a_decimal_comma(void **state)
{
    (void)state;
    compare_with_comma(true);
}

static void the_thread_can_have_a_decimal_comma(void **state)
{
    (void)state;
    compare_with_comma(false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_process_can_have_a_decimal_comma),
        cmocka_unit_test(the_thread_can_have_a_decimal_comma),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
