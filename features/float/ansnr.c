// float_ansnr, the ratio of a blurred reference to its difference from a more blurred encode.
#include "float/steps.h"

#include <math.h>

extern const struct metric_shader metric_float_ansnr_shader;

static const struct metric_feature_output outputs[] = {{.name = "float_ansnr"},
                                                       {.name = "float_anpsnr"}};

struct float_ansnr {
    struct float_step step;
    struct metric_format format;
};

static metric_status declare(metric_plan *plan, void *state)
{
    // Each blur is symmetric, so a quarter of it is listed. The divisors are the whole blurs' sums.
    static const double quarters[2][9] = {{4, 2, 0, 2, 1}, {127, 52, 12, 52, 31, 7, 12, 7, 2}};
    static const double divisors[2] = {16, 571};
    struct float_ansnr *ansnr = state;
    if (require_size(plan, "float_ansnr", 3) != METRIC_OK)
        return METRIC_ERR_FORMAT;
    const struct float_planes planes = metric_float_luma(plan);
    *ansnr = (struct float_ansnr){{.source = planes.source,
                                   .width = planes.source.width,
                                   .height = planes.source.height,
                                   .filter.count = 5,
                                   .ansnr.source = planes.source},
                                  plan->format};
    float_ansnr_args *args = &ansnr->step.ansnr;
    for (size_t i = 0; i < COUNT_OF(args->kernels); i++)
        args->kernels[i] = (float)(quarters[i / 9][i % 9] / divisors[i / 9]);
    const struct metric_pass pass = {.name = "float_ansnr",
                                     .shader = &metric_float_ansnr_shader,
                                     .args = args,
                                     .args_size = sizeof *args};
    metric_float_declare_terms(plan, &ansnr->step, pass, TERM_KERNEL(plan, ansnr),
                               FLOAT_ANSNR_KINDS, &planes);
    metric_float_declare_cost(plan, 2.5e-9);
    return METRIC_OK;
}

static uint32_t finish(const void *state, const struct metric_request *request,
                       const struct metric_window *window, double *scores)
{
    (void)request;
    const struct float_ansnr *ansnr = state;
    const struct metric_format *format = &ansnr->format;
    const float signal = metric_float_total(&ansnr->step, window->encode[0], FLOAT_ANSNR_SIGNAL);
    const float noise = metric_float_total(&ansnr->step, window->encode[0], FLOAT_ANSNR_NOISE);
    const double peak = float_peak(format), cap = float_decibel_cap(format);
    const double decibels =
        10 * log10(peak * peak * format->width * format->height / MAX(noise, 1e-10));
    scores[0] = noise == 0 ? cap : 10 * log10((double)(signal / noise));
    scores[1] = MIN(decibels, cap);
    return 0;
}

const struct metric_feature metric_float_ansnr_feature = {
    .size = sizeof metric_float_ansnr_feature,
    .name = "float_ansnr",
    .outputs = outputs,
    .output_count = COUNT_OF(outputs),
    .state_size = sizeof(struct float_ansnr),
    .declare = declare,
    .finish = finish,
};
