// Peak signal-to-noise ratio of each plane: options, declaration and scores.
#include "psnr/psnr.h"

#include "map/map.h"

#include <float.h>
#include <math.h>

extern const struct metric_shader metric_psnr_error_shader, metric_psnr_map_shader;

enum {
    STRIP_ROWS = 256
};

enum {
    OPTION_APSNR,
    OPTION_CHROMA,
    OPTION_MSE,
    OPTION_MIN_SSE,
    OPTION_REDUCED_PEAK
};

static const struct metric_option options[] = {
    OUTPUT_OPTION("enable_apsnr", "also report the PSNR of the whole clip's error"),
    {"enable_chroma", NULL, "measure Cb and Cr too", METRIC_OPTION_BOOL, METRIC_CLASS_SHAPE, 1, 0,
     1, true, NULL},
    OUTPUT_OPTION("enable_mse", "also report the mean squared errors"),
    NUMBER_OPTION("min_sse", NULL, REAL, FINISH, 0, 0, DBL_MAX,
                  "the squared error that sets the ceiling; 0 means 6 dB a bit plus 12"),
    BOOL_OPTION("reduced_hbd_peak", NULL, FINISH, "take the peak as 255 shifted up to the depth"),
};

// Each plane has these outputs.
enum {
    OUT_PSNR,
    OUT_MSE,
    OUT_APSNR,
    OUT_PER_PLANE
};

#define PLANE(p)                                                                                   \
    {.name = "psnr_" p}, {.name = "mse_" p, .lower_is_better = true},                              \
    {                                                                                              \
        .name = "apsnr_" p, .aggregate = true                                                      \
    }
static const struct metric_feature_output outputs[] = {PLANE("y"), PLANE("cb"), PLANE("cr")};

static const struct metric_feature_map maps[] = {
    {"mse", "mean squared error of luma, in the picture's own levels", false}};

struct psnr_plane {
    psnr_args args;
    bool wide;
    const struct psnr_dsp *dsp;
};

// Sum p is the squared error of plane p.
struct psnr {
    struct psnr_plane planes[3];
    uint32_t plane_count, depth;
    struct map map;
};

static void psnr_run(const void *args, const struct metric_job *job)
{
    const struct psnr_plane *plane = args;
    const int top = (int)job->item * STRIP_ROWS;
    uint64_t sum = 0;
    for (int y = top; y < MIN(top + STRIP_ROWS, plane->args.height); y++)
        sum += plane->dsp->row_error(plane_row(&job->planes[PSNR_REFERENCE], y),
                                     plane_row(&job->planes[PSNR_ENCODE], y), 0, plane->args.width,
                                     plane->wide);
    metric_sum_add(job, 0, sum);
}

static map_cell block_error(const struct map_step *step, const struct metric_plane samples[2],
                            map_span across, map_span down)
{
    const struct psnr_plane *plane = step->context;
    uint64_t sum = 0;
    for (int y = down.first; y < down.end; y++)
        sum += plane->dsp->row_error(plane_row(&samples[0], y), plane_row(&samples[1], y),
                                     across.first, across.end, plane->wide);
    return (map_cell){(int64_t)sum, map_area(across, down)};
}

static void gather_errors(const void *step, const struct metric_job *job)
{
    map_gather(step, job, block_error);
}

static void declare_map(metric_plan *plan, struct psnr *psnr)
{
    const struct psnr_plane *luma = &psnr->planes[0];
    struct map_layer layer = map_layer_of(plan->input(plan, METRIC_REFERENCE, 0, 0),
                                          luma->args.width, luma->args.height, 1);
    layer.samples[1] = plan->input(plan, METRIC_ENCODE, 0, 0);
    layer.shader = &metric_psnr_map_shader;
    layer.constant = luma->wide;
    layer.run = gather_errors;
    layer.context = luma;
    metric_map_begin(plan, &psnr->map, 0, maps[0].name, (map_cell){0});
    metric_map_add_layer(plan, &psnr->map, &layer);
    metric_map_end(plan, &psnr->map);
}

static metric_status declare(metric_plan *plan, void *state)
{
    static const char *const names[] = {"psnr y", "psnr cb", "psnr cr"};
    struct psnr *psnr = state;
    const struct metric_format *format = &plan->format;
    const bool chroma = plan->options[0][OPTION_CHROMA] && format->layout != METRIC_LAYOUT_400;
    psnr->plane_count = chroma ? 3 : 1;
    psnr->depth = format->depth;
    for (uint32_t p = 0; p < (chroma ? 3 : 1); p++) {
        const uint32_t width = metric_plane_width(format, p),
                       height = metric_plane_height(format, p);
        if (!width || !height)
            return plan->refuse(plan, METRIC_ERR_FORMAT,
                                "psnr has no chroma to measure at the size %ux%u; set "
                                "enable_chroma=false",
                                format->width, format->height);
        struct psnr_plane *plane = &psnr->planes[p];
        *plane = (struct psnr_plane){
            {(int)width, (int)height}, format->depth > 8, CHOOSE_DSP(metric_psnr_dsp, plan->isa)};
        const struct metric_pass pass = {
            .name = names[p],
            .shader = &metric_psnr_error_shader,
            .constants = {plane->wide},
            .width = width,
            .height = height,
            .args = &plane->args,
            .args_size = sizeof plane->args,
            .first_sum = plan->sums(plan, 1, "%s squared error", names[p]),
            .bindings = {[PSNR_REFERENCE] = {plan->input(plan, METRIC_REFERENCE, p, 0), false},
                         [PSNR_ENCODE] = {plan->input(plan, METRIC_ENCODE, p, 0), false}},
        };
        plan->pass(plan, &pass);
        declare_kernel_like(plan, &pass, psnr_run, plane,
                            (uint32_t)divide_up((int)height, STRIP_ROWS), 0);
    }
    if (plan->maps)
        declare_map(plan, psnr);
    return METRIC_OK;
}

static bool reports(const void *state, const double *values, uint32_t output)
{
    const struct psnr *psnr = state;
    const uint32_t kind = output % OUT_PER_PLANE;
    return output / OUT_PER_PLANE < psnr->plane_count &&
           (kind == OUT_PSNR || values[kind == OUT_MSE ? OPTION_MSE : OPTION_APSNR]);
}

static uint64_t squared_peak(const struct psnr *psnr, const double *values)
{
    const uint64_t peak =
        values[OPTION_REDUCED_PEAK] ? 255U << (psnr->depth - 8) : (1U << psnr->depth) - 1;
    return peak * peak;
}

static uint64_t sample_count(const struct psnr_plane *plane)
{
    return (uint64_t)plane->args.width * (uint64_t)plane->args.height;
}

static uint32_t finish(const void *state, const struct metric_request *request,
                       const struct metric_window *window, double *scores)
{
    const struct psnr *psnr = state;
    const double peak = (double)squared_peak(psnr, request->options);
    const double least_error = request->options[OPTION_MIN_SSE];
    for (uint32_t p = 0; p < psnr->plane_count; p++, scores += OUT_PER_PLANE) {
        const double samples = (double)sample_count(&psnr->planes[p]);
        const double ceiling = least_error == 0 ? 6 * psnr->depth + 12
                                                : ceil(10 * log10(peak / (least_error / samples)));
        const double mse = (double)window->encode[0][p] / samples;
        const double decibels = 10 * log10(peak / MAX(mse, 1e-16));
        scores[OUT_PSNR] = MIN(decibels, ceiling);
        scores[OUT_MSE] = mse;
    }
    return 0;
}

static void summarize(const void *state, const struct metric_request *request,
                      const struct metric_total *totals, uint64_t frames, double *scores)
{
    const struct psnr *psnr = state;
    const uint64_t peak = squared_peak(psnr, request->options);
    for (uint32_t p = 0; p < psnr->plane_count; p++, scores += OUT_PER_PLANE) {
        const __uint128_t samples = (__uint128_t)sample_count(&psnr->planes[p]) * frames;
        const __uint128_t error = (__uint128_t)totals[p].high << 64 | totals[p].low;
        const double decibels =
            10 * (log10((double)peak) + log10((double)samples) - log10((double)error));
        const double ceiling = ceil(10 * log10((double)(samples * peak * 2)));
        scores[OUT_APSNR] = MIN(decibels, ceiling);
    }
}

const struct metric_feature metric_psnr_feature = {
    .size = sizeof metric_psnr_feature,
    .name = "psnr",
    .options = options,
    .option_count = COUNT_OF(options),
    .outputs = outputs,
    .output_count = COUNT_OF(outputs),
    .state_size = sizeof(struct psnr),
    .every_frame = true,
    .maps = maps,
    .map_count = COUNT_OF(maps),
    .declare = declare,
    .reports = reports,
    .finish = finish,
    .summarize = summarize,
};
