// The colour front end against known values. The colour metrics' twin tests cover its shaders.
#include "linear/linear.h"
#include "plan/plan.h"
#include "tests/harness.h"

#include <math.h>

static const struct metric_option options[] = {METRIC_OPTION_CHROMA_LOCATION, METRIC_OPTION_MATRIX,
                                               METRIC_OPTION_PRIMARIES, METRIC_OPTION_RANGE,
                                               METRIC_OPTION_TRANSFER};

static metric_status declare(metric_plan *plan, void *state)
{
    plan->kernel(plan, &(struct metric_kernel){.name = "none"});
    return plan->linear(plan, METRIC_ENCODE, 0, NULL, state);
}

static const struct metric_feature feature = {
    .name = "light",
    .options = options,
    .option_count = COUNT_OF(options),
    .state_size = sizeof(struct metric_linear),
    .declare = declare,
    .heeds_colour = true,
};

// Plans the feature with one option set, unless `key` is NULL.
static metric_status make_plan(struct plan *plan, struct metric_format format,
                               struct metric_colour tags, const char *key, const char *value)
{
    *plan = (struct plan){.format = format, .encodes = 1, .colours = {{0}, tags}};
    struct request request;
    metric_request_init(&request, &feature);
    if (key)
        assert_ok(metric_request_set(&request, &(struct setting){.key = key, .value = value}, NULL,
                                     &last_error));
    assert_ok(metric_plan_add(plan, &request, false, &(uint32_t){0}, &last_error));
    return metric_plan_build(plan, &(struct plan_machine){.threads = 1}, &last_error);
}

static void assert_pixel(const struct plan *plan, const struct metric_plane *planes, int x, int y,
                         const float wanted[3])
{
    const struct metric_linear *linear = plan->groups[0].state;
    float rgb[3][16];
    linear->row(linear, planes, y, x & ~1, 1 + x % 2, (float *const[]){rgb[0], rgb[1], rgb[2]});
    for (int c = 0; c < 3; c++)
        assert_exactly(rgb[c][x % 2], wanted[c]);
}

static void curves_have_known_tables(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        uint32_t checksum;
    } cases[] = {{"bt709", 0x8e713e92},       {"bt2020-12", 0x8e713e92},
                 {"gamma22", 0xe94acf94},     {"gamma28", 0xd827e393},
                 {"smpte2084", 0x0b4abd88},   {"arib-std-b67", 0x909c52ba},
                 {"iec61966-2-1", 0x82ecadef}};
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        struct plan plan;
        assert_ok(make_plan(&plan, TINY, (struct metric_colour){0}, "transfer", cases[c].name));
        const struct metric_linear *linear = plan.groups[0].state;
        uint32_t checksum = 0;
        for (size_t i = 0; i <= (size_t)linear->args.highest * METRIC_LINEAR_STEPS; i++)
            checksum += float_bits(linear->curve[2 * i]);
        assert_int_equal(checksum, cases[c].checksum);
        metric_plan_free(&plan);
    }
}

static void single_pixels_have_known_light(void **state)
{
    (void)state;
    static const struct {
        uint32_t depth, matrix, transfer;
        uint16_t samples[3];
        float light[3];
    } cases[] = {
        {8, METRIC_MATRIX_BT709, 0, {81, 90, 240}, {1.2141329F, 0.0034774975F, -6.491508e-5F}},
        {8, METRIC_MATRIX_SMPTE170M, 0, {120, 120, 140}, {0.2381538F, 0.14628647F, 0.1187797F}},
        {8, METRIC_MATRIX_RGB, 0, {128, 10, 255}, {1, 0.21586055F, 0.00303527F}},
        {10,
         METRIC_MATRIX_BT2020_NCL,
         METRIC_TRANSFER_PQ,
         {500, 450, 600},
         {3.6422582F, 0.5710652F, 0.22569755F}},
        {10,
         METRIC_MATRIX_BT2020_NCL,
         METRIC_TRANSFER_HLG,
         {500, 450, 600},
         {0.9638383F, 0.4225978F, 0.27818957F}},
    };
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        const struct metric_format format = {1, 1, cases[c].depth, METRIC_LAYOUT_444};
        const struct metric_colour tags = {.matrix = cases[c].matrix,
                                           .transfer = cases[c].transfer};
        struct clip clip = clip_generate(format, 1, FLAT, 0);
        for (uint32_t p = 0; p < 3; p++)
            set_sample(clip.encode[0], p, 0, 0, cases[c].samples[p]);
        struct plan plan;
        assert_ok(make_plan(&plan, format, tags, NULL, NULL));
        assert_pixel(&plan, metric_picture_planes(clip.encode[0]), 0, 0, cases[c].light);
        metric_plan_free(&plan);
        clip_free(&clip);
    }
}

static void chroma_is_enlarged(void **state)
{
    (void)state;
    struct clip clip = clip_read("scene8", SCENE(8), 1);
    struct plan plan;
    assert_ok(make_plan(&plan, SCENE(8), (struct metric_colour){0}, NULL, NULL));
    assert_pixel(&plan, metric_picture_planes(clip.reference[0]), 161, 121,
                 (const float[]){0.010081353F, 0.062208712F, 0.0059100757F});
    metric_plan_free(&plan);
    clip_free(&clip);
}

static void primaries_have_known_matrices(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        double row[3];
    } cases[] = {{"bt709", {1, 0, 0}},
                 {"bt470bg", {1.0440432, -0.0440432, 0}},
                 {"smpte170m", {0.9395421, 0.0501814, 0.0102766}},
                 {"bt2020", {1.6604910, -0.5876411, -0.0728499}},
                 {"smpte432", {1.2249402, -0.2249402, 0}}};
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        struct plan plan;
        assert_ok(make_plan(&plan, TINY, (struct metric_colour){0}, "primaries", cases[c].name));
        const struct metric_linear *linear = plan.groups[0].state;
        for (int i = 0; i < 3; i++)
            assert_true(fabs(linear->to_bt709[0][i] - cases[c].row[i]) < 1e-7);
        metric_plan_free(&plan);
    }
}

static void an_unsupported_tag_is_refused_unless_overridden(void **state)
{
    (void)state;
    const struct metric_colour tags = {.matrix = METRIC_MATRIX_BT2020_CL};
    struct plan plan;
    assert_fails(make_plan(&plan, TINY, tags, NULL, NULL), METRIC_ERR_FORMAT, "light=matrix=");
    metric_plan_free(&plan);
    assert_fails(make_plan(&plan, TINY, tags, "matrix", "gbr"), METRIC_ERR_FORMAT, "subsampled");
    metric_plan_free(&plan);
    assert_ok(make_plan(&plan, TINY, tags, "matrix", "bt2020nc"));
    assert_string_equal(plan.settings[2].view.name, "encode_primaries");
    assert_string_equal(plan.settings[2].view.value, "bt2020");
    metric_plan_free(&plan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(curves_have_known_tables),
        cmocka_unit_test(single_pixels_have_known_light),
        cmocka_unit_test(chroma_is_enlarged),
        cmocka_unit_test(primaries_have_known_matrices),
        cmocka_unit_test(an_unsupported_tag_is_refused_unless_overridden),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
