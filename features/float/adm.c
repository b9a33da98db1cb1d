// float_adm, the detail loss and added impairments in floats: options, declaration and scores.
#include "common/adm_model.h"
#include "float/steps.h"

#include <math.h>

extern const struct metric_shader metric_float_mask_shader, metric_float_wavelet_shader;

enum {
    OPTION_HARMONIC,
    OPTION_BYPASS_MASKING,
    OPTION_DIAGONAL_SCALE,
    OPTION_CSF_MODE,
    OPTION_SCALE,
    OPTION_DETAIL_WEIGHT,
    OPTION_GAIN_LIMIT,
    OPTION_FACTORS, // for H and V at each level, then for D
    OPTION_MIN = OPTION_FACTORS + 2 * ADM_MODEL_LEVELS,
    OPTION_NOISE_WEIGHT,
    OPTION_VIEW_DISTANCE,
    OPTION_POWER,
    OPTION_DISPLAY_HEIGHT,
    OPTION_SKIP_AIM_LEVEL,
    OPTION_SKIP_SCALE0,
    OPTION_DEBUG,
};

#define FACTOR_OPTION(tag, bands, level)                                                           \
    NUMBER_OPTION("adm_" #tag #level, #tag #level, REAL, VARIANT, -1, -1, 10,                      \
                  "unless negative, the weight of " bands " at level " #level)
#define FACTOR_OPTIONS(tag, bands)                                                                 \
    FACTOR_OPTION(tag, bands, 0), FACTOR_OPTION(tag, bands, 1), FACTOR_OPTION(tag, bands, 2),      \
        FACTOR_OPTION(tag, bands, 3)
static const struct metric_option options[] = {
    BOOL_OPTION("adm_adm3_apply_hm", "aah", FINISH, "make adm3 the harmonic mean of adm2 and aim"),
    NUMBER_OPTION("adm_bypass_cm", "bcm", INT, VARIANT, 0, 0, 1, "1 turns contrast masking off"),
    NUMBER_OPTION("adm_csf_diag_scale", "scfd", REAL, VARIANT, 1, 0, 50,
                  "in mode 1, a factor on the diagonal band's weight"),
    NUMBER_OPTION("adm_csf_mode", "csf", INT, VARIANT, 0, 0, 9,
                  "contrast sensitivity: 1 Barten, 2 the original ADM's, any other Watson"),
    NUMBER_OPTION("adm_csf_scale", "scf", REAL, VARIANT, 1, 0, 50,
                  "in mode 1, a factor on the other bands' weights"),
    NUMBER_OPTION("adm_dlm_weight", "dlmw", REAL, FINISH, 0.5, 0, 1, "adm2's share of adm3"),
    NUMBER_OPTION("adm_enhn_gain_limit", "egl", REAL, VARIANT, 100, 1, 100,
                  "the most that sharpening can gain; NEG models use 1"),
    FACTOR_OPTIONS(f1s, "the horizontal and vertical bands"),
    FACTOR_OPTIONS(f2s, "the diagonal band"),
    NUMBER_OPTION("adm_min_val", "min", REAL, FINISH, 0, 0, 1, "a floor under adm3"),
    NUMBER_OPTION("adm_noise_weight", "nw", REAL, FINISH, 0.03125, 0, 1500,
                  "the noise added to each band"),
    NUMBER_OPTION("adm_norm_view_dist", "nvd", REAL, VARIANT, 3, 0.75, 24,
                  "the viewing distance in display heights"),
    NUMBER_OPTION("adm_p_norm", "apn", REAL, SHAPE, 3, 1, 20, "the order of the norm of a band"),
    NUMBER_OPTION("adm_ref_display_height", "rdf", INT, VARIANT, 1080, 1, 4320,
                  "the display's height in pixels"),
    NUMBER_OPTION("adm_skip_aim_scale", "sasc", INT, FINISH, -1, 0, 3,
                  "a level to leave out of aim"),
    BOOL_OPTION("adm_skip_scale0", "ssz", FINISH, "leave the finest level out"),
    OUTPUT_OPTION("debug", "also report the numerators and denominators"),
};

// They are in the order of ADM_OUT_*.
#define SCORE(x)                                                                                   \
    {                                                                                              \
        .name = (x), .model_name = "VMAF_feature_" x "_score"                                      \
    }
#define PARTS(s)                                                                                   \
    {.name = "adm_num_scale" #s},                                                                  \
    {                                                                                              \
        .name = "adm_den_scale" #s                                                                 \
    }
static const struct metric_feature_output outputs[] = {
    SCORE("adm2"),
    SCORE("aim"),
    SCORE("adm3"),
    SCORE("adm_scale0"),
    SCORE("adm_scale1"),
    SCORE("adm_scale2"),
    SCORE("adm_scale3"),
    {.name = "adm", .unsuffixed = true},
    {.name = "adm_num"},
    {.name = "adm_den"},
    PARTS(0),
    PARTS(1),
    PARTS(2),
    PARTS(3),
};

// The variants share the wavelet transform.
struct float_adm {
    struct float_step wavelets[ADM_MODEL_LEVELS], masks[METRIC_MAX_VARIANTS][ADM_MODEL_LEVELS];
};

// Returns the eye's sensitivity to a band.
static float factor_of(const double *values, int level, int diagonal)
{
    const double given = values[OPTION_FACTORS + diagonal * ADM_MODEL_LEVELS + level];
    const float resolution =
        (float)(values[OPTION_VIEW_DISTANCE] * values[OPTION_DISPLAY_HEIGHT] * M_PI / 180);
    if (given >= 0)
        return (float)given;
    if (values[OPTION_CSF_MODE] == 1)
        return metric_adm_barten(level, resolution,
                                 values[diagonal ? OPTION_DIAGONAL_SCALE : OPTION_SCALE]);
    if (values[OPTION_CSF_MODE] != 2)
        return metric_adm_watson(level, diagonal, resolution);
    // Mode 2 has the original ADM's curve, which takes a diagonal frequency as 1 / 0.7 times as
    // high.
    const double straight = resolution / (float)(2 << level);
    const double frequency = diagonal ? (float)(straight / 0.7) : straight;
    return (float)((0.31 + 0.69 * frequency) * exp(-0.29 * frequency));
}

static struct float_step mask_step(const double *values, int level, float_source band)
{
    const int left = adm_margin(band.width), top = adm_margin(band.height);
    float_mask_args args = {.source = band,
                            .left = left,
                            .top = top,
                            .columns = band.width - 2 * left,
                            .rows = band.height - 2 * top,
                            .limit = (float)values[OPTION_GAIN_LIMIT],
                            .masking = values[OPTION_BYPASS_MASKING] ? 0 : (float)(1.0 / 30)};
    for (int b = 0; b < FLOAT_ADM_BANDS; b++) {
        // A smaller factor could make a product denormal.
        const float factor = factor_of(values, level, b / 2);
        args.factors[b] = factor < 0x1p-40F ? 0 : factor;
    }
    return (struct float_step){.source = band,
                               .width = args.columns,
                               .height = args.rows,
                               .mask = args,
                               .power = (float)values[OPTION_POWER]};
}

static metric_status declare(metric_plan *plan, void *state)
{
#define NAMES(s)                                                                                   \
    {                                                                                              \
        "float_adm wavelet " #s, "float_adm level " #s, "float_adm level " #s " again"             \
    }
    static const char *const names[][1 + METRIC_MAX_VARIANTS] = {NAMES(0), NAMES(1), NAMES(2),
                                                                 NAMES(3)};
    struct float_adm *adm = state;
    if (require_size(plan, "float_adm", 17) != METRIC_OK)
        return METRIC_ERR_FORMAT;
    // No shader can reproduce the C library's powf.
    const bool on_gpu = plan->options[0][OPTION_POWER] == 3;
    struct float_planes planes = metric_float_luma(plan);
    for (int s = 0; s < ADM_MODEL_LEVELS; s++) {
        struct float_step *wavelet = &adm->wavelets[s];
        *wavelet = (struct float_step){.source = planes.source,
                                       .width = divide_up(planes.source.width, 2),
                                       .height = divide_up(planes.source.height, 2),
                                       .filter.count = 4};
        const struct metric_pass transform = {.name = names[s][0],
                                              .shader =
                                                  on_gpu ? &metric_float_wavelet_shader : NULL,
                                              .args = &wavelet->source,
                                              .args_size = sizeof wavelet->source};
        metric_float_declare_planes(plan, wavelet, transform, PLANE_KERNEL(plan, wavelet),
                                    1 + FLOAT_ADM_BANDS, &planes);
        for (uint32_t v = 0; v < plan->variant_count; v++) {
            struct float_step *mask = &adm->masks[v][s];
            *mask = mask_step(plan->options[v], s, planes.source);
            const struct metric_pass pass = {.name = names[s][1 + v],
                                             .shader = on_gpu ? &metric_float_mask_shader : NULL,
                                             .args = &mask->mask,
                                             .args_size = sizeof mask->mask};
            metric_float_declare_terms(plan, mask, pass, TERM_KERNEL(plan, mask), FLOAT_ADM_KINDS,
                                       &planes);
        }
    }
    metric_float_declare_cost(plan, 4e-9);
    return METRIC_OK;
}

static bool reports(const void *state, const double *values, uint32_t output)
{
    (void)state;
    return output < ADM_OUT_DEBUG || values[OPTION_DEBUG];
}

static struct adm_level_scores score_level(const struct float_step *mask, const double *values,
                                           const uint64_t *sums)
{
    const float root = (float)(1 / values[OPTION_POWER]);
    const float noise =
        powf((float)(mask->width * mask->height * values[OPTION_NOISE_WEIGHT]), root);
    struct adm_level_scores scores = {0};
    for (int b = 0; b < FLOAT_ADM_BANDS; b++) {
        scores.kept += powf(metric_float_total(mask, sums, FLOAT_ADM_KEPT + b), root) + noise;
        scores.pristine +=
            powf(metric_float_total(mask, sums, FLOAT_ADM_PRISTINE + b), root) + noise;
        scores.extra += powf(metric_float_total(mask, sums, FLOAT_ADM_EXTRA + b), root);
    }
    return scores;
}

static uint32_t finish(const void *state, const struct metric_request *request,
                       const struct metric_window *window, double *scores)
{
    const struct float_adm *adm = state;
    const double *values = request->options;
    struct adm_level_scores levels[ADM_MODEL_LEVELS] = {ADM_SKIPPED_LEVEL};
    double extra = 0, pristine = 0;
    for (int s = 0; s < ADM_MODEL_LEVELS; s++) {
        if (s > 0 || !values[OPTION_SKIP_SCALE0])
            levels[s] = score_level(&adm->masks[request->variant][s], values, window->encode[0]);
        if (s != values[OPTION_SKIP_AIM_LEVEL]) {
            extra += levels[s].extra;
            pristine += levels[s].pristine;
        }
    }
    const float_source *picture = &adm->wavelets[0].source;
    metric_adm_score_detail(levels, picture->width * picture->height, scores);
    const double adm2 = scores[ADM_OUT_ADM2], weight = values[OPTION_DETAIL_WEIGHT];
    const double aim = scores[ADM_OUT_DEN] == 0 || pristine == 0 ? 0 : MIN(extra / pristine, 1);
    const double adm3 = values[OPTION_HARMONIC] ? 2 * adm2 * aim / (adm2 + aim)
                                                : adm2 * weight + (1 - aim) * (1 - weight);
    scores[ADM_OUT_AIM] = aim;
    scores[ADM_OUT_ADM3] = MAX(adm3, values[OPTION_MIN]);
    return 0;
}

const struct metric_feature metric_float_adm_feature = {
    .size = sizeof metric_float_adm_feature,
    .name = "float_adm",
    .options = options,
    .option_count = COUNT_OF(options),
    .outputs = outputs,
    .output_count = COUNT_OF(outputs),
    .state_size = sizeof(struct float_adm),
    .declare = declare,
    .reports = reports,
    .finish = finish,
};
