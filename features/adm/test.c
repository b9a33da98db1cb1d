// ADM against known values, down to the integer sums, which show errors that scores hide.
#include "adm/adm.h"
#include "tests/harness.h"

// One level's totals for H, V and D: of the reference, of the kept part and of the extra part.
typedef uint64_t checkpoint[3][ADM_BANDS];

// Rounds and adds the row sums. The window's height and the shifts are worked out afresh.
static uint64_t total(const struct outcome *outcome, uint32_t frame,
                      const struct metric_format *format, int level, int kind, int band)
{
    static const char *const kinds[] = {"pristine", "kept", "extra"};
    const int height = divide_up((int)format->height, 2 << level),
              rows = height - MAX(height - 5, 0) / 10 * 2;
    const int bits = kind ? adm_log2_up(height) : level ? adm_log2_up(rows) : 0;
    const uint64_t *sums =
        sums_of(outcome, frame, "adm level %d, %s %c, row 0", level, kinds[kind], "HVD"[band]);
    uint64_t sum = 0;
    for (int row = 0; row < rows; row++)
        sum += (uint64_t)round_shift((int64_t)sums[row], bits);
    return sum;
}

// A total of 1 stands for one that is not known. `scores` are adm2, aim and adm3.
static void check(const char *name, struct metric_format format, uint32_t frame,
                  const char *feature, const checkpoint *levels, int level_count,
                  const double scores[3])
{
    metric_device *device = open_cpu(UINT32_MAX, 1);
    struct clip clip = clip_read(name, format, frame + 1);
    struct outcome outcome = score_clip(device, &clip, METRIC_SCORER_PARAMS(FEATURES(feature)));
    for (int i = 0; i < level_count * 3 * ADM_BANDS; i++) {
        const int level = i / 9, kind = i / 3 % 3, band = i % 3;
        if (levels[level][kind][band] != 1)
            assert_int_equal(total(&outcome, frame, &format, level, kind, band),
                             levels[level][kind][band]);
    }
    for (uint32_t o = 0; o < 3; o++)
        assert_exactly(outcome.scores[frame * outcome.outputs + o], scores[o]);
    outcome_free(&outcome);
    clip_free(&clip);
    metric_device_close(&device);
}

static void sums_at_8_bits(void **state)
{
    (void)state;
    static const checkpoint levels[] = {
        {{3452714297954, 316736212857, 76780806019},
         {3562829887326407, 326491947107844, 25880641158634},
         {10538501682682, 4542056268200, 72663756}},
        {{20548485951500, 38848112451762, 2730246740209},
         {6893717386520, 4316808228222, 6273613135},
         {1722661715350, 13852290667, 0}},
        {{516733381119091, 15436070581182, 3002914843307},
         {152600834313043, 4049358796729, 133747657265},
         {0, 0, 0}},
        {{16331558755702, 1046900435311, 1238200364668},
         {9337071192470, 611782308705, 208047707503},
         {18833207917, 0, 0}},
    };
    check("tiny", TINY, 0, "adm", levels, ADM_LEVELS,
          (double[]){0.93349390588725123, 0.055670229409611603, 0.93891183823881974});
}

static void sums_at_10_bits(void **state)
{
    (void)state;
    static const checkpoint levels[] = {
        {{16814626026080, 9537222792395, 1588141511238},
         {473001155186492, 235690161160021, 3897090159836},
         {7208902921385, 5832754828440, 1305594857}},
        {{125678184291907, 34704064048514, 3609544945198},
         {22358456230874, 5005875765054, 16062777423},
         {7420961640, 2530243337, 217833}},
        {{25911837639676, 16994814529150, 1990258247193},
         {5260216015021, 3764848627066, 53974214641},
         {468383083, 29343832, 488117}},
        {{48675113492751, 6511779015434, 6058649130214},
         {33378841556537, 4312630289471, 1304618236150},
         {2055274, 826177, 3735364}},
    };
    check("scene10", SCENE(10), 0, "adm", levels, ADM_LEVELS,
          (double[]){0.91508406814714205, 0.025995819131196984, 0.94454412450797254});
}

static void sums_with_the_options_of_vmaf_v1(void **state)
{
    (void)state;
    static const checkpoint levels[] = {
        {{1, 1, 1},
         {49217923506311, 29249344363225, 565004324266},
         {4329482020651, 2875550673986, 858344246}},
        {{1, 1, 1}, {9756020556337, 2058426643776, 6782498226}, {3728993507, 1267242659, 134427}},
        {{1, 1, 1}, {4509944262428, 3435780908522, 41718659528}, {476075553, 28671899, 459972}},
        {{1, 1, 1}, {68850694031062, 8844882659454, 1816336788793}, {4350047, 1748747, 5579645}},
    };
    check("scene10", SCENE(10), 0,
          "adm=adm_csf_mode=2:adm_dlm_weight=0.7:adm_enhn_gain_limit=1:adm_min_val=0.5:adm_noise_"
          "weight=0.02",
          levels, ADM_LEVELS,
          (double[]){0.89816313360785938, 0.022378038692470945, 0.92200078191776025});
}

static void sums_where_the_centre_term_wraps(void **state)
{
    (void)state;
    static const checkpoint levels[] = {
        {{1, 1, 1},
         {4058879876273313, 4334059010563778, 157241075901993},
         {50230918703887662, 52804384417565029, 13767915043464600}},
    };
    check("extremes8", (struct metric_format){224, 216, 8, METRIC_LAYOUT_420}, 5,
          "adm=adm_enhn_gain_limit=1", levels, 1,
          (double[]){0.38335483863470193, 0.68081481629510454, 0.35127001116979872});
}

static struct adm_weights weights_for(int mode, double height, double distance, int level)
{
    const double options[METRIC_MAX_OPTIONS] = {[ADM_OPTION_CSF_MODE] = mode,
                                                [ADM_OPTION_DISPLAY_HEIGHT] = height,
                                                [ADM_OPTION_VIEW_DISTANCE] = distance,
                                                [ADM_OPTION_SCALE] = 0.002,
                                                [ADM_OPTION_DIAGONAL_SCALE] = 0.002};
    struct adm_weights weights;
    assert_ok(metric_adm_find_weights(NULL, options, level, &weights));
    return weights;
}

static void weights_of_each_mode(void **state)
{
    (void)state;
    static const float watson[ADM_LEVELS][2] = {{0.0173815377F, 0.005890687F},
                                                {0.0319848284F, 0.0142990677F},
                                                {0.0433726609F, 0.0243969075F},
                                                {0.0456734113F, 0.0313127376F}};
    static const float barten[ADM_LEVELS] = {0.00242099306F, 0.0100844447F, 0.0292541292F,
                                             0.0539517626F};
    static const uint32_t fixed[3][ADM_LEVELS][2] = {
        {{36453, 49417}, {137373792, 61414028}, {186284160, 104783920}, {196165808, 134487184}},
        {{8833, 8254}, {63604172, 25134148}, {127311424, 62706524}, {203856320, 118429432}},
        {{4739, 4018}, {50809464, 18476950}, {107485848, 50586124}, {184468848, 102727024}}};
    for (int s = 0; s < ADM_LEVELS; s++) {
        for (int d = 0; d < 2; d++) {
            assert_exactly(weights_for(0, 1080, 3, s).factors[d], watson[s][d]);
            assert_exactly(weights_for(1, 1080, 3, s).factors[d], barten[s]);
            assert_int_equal(weights_for(0, 1080, 3, s).fixed[d], fixed[0][s][d]);
            assert_int_equal(weights_for(2, 1080, 5, s).fixed[d], fixed[1][s][d]);
            assert_int_equal(weights_for(2, 2160, 3, s).fixed[d], fixed[2][s][d]);
            assert_int_equal(weights_for(3, 2160, 1.5, s).fixed[d],
                             weights_for(3, 1080, 3, s).fixed[d]);
        }
    }
}

static void a_flat_reference_without_noise_has_defined_scores(void **state)
{
    (void)state;
    metric_device *device = open_cpu(0, 1);
    struct clip clip = clip_generate(TINY, 1, FLAT, 0);
    struct outcome outcome =
        score_clip(device, &clip, METRIC_SCORER_PARAMS(FEATURES("adm=adm_noise_weight=0")));
    assert_exactly(score_of(&outcome, 0, "integer_adm2_nw_0"), 1);
    assert_exactly(score_of(&outcome, 0, "integer_aim_nw_0"), 0);
    outcome_free(&outcome);
    clip_free(&clip);
    metric_device_close(&device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sums_at_8_bits),
        cmocka_unit_test(sums_at_10_bits),
        cmocka_unit_test(sums_with_the_options_of_vmaf_v1),
        cmocka_unit_test(sums_where_the_centre_term_wraps),
        cmocka_unit_test(weights_of_each_mode),
        cmocka_unit_test(a_flat_reference_without_noise_has_defined_scores),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
