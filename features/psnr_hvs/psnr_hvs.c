// PSNR of DCT coefficients, with contrast sensitivity and masking: declaration and scores.
//
// A plane's error is one float32 running sum of all its terms. Its rounding moves the score by up
// to 0.01 dB, so it is reproduced: one step lists the terms in parallel, and another sums them in
// order.
#include "psnr_hvs/psnr_hvs.h"

#include <math.h>

extern const struct metric_shader metric_psnr_hvs_terms_shader, metric_psnr_hvs_total_shader;

enum {
    MAX_DEPTH = 12,
    STRIP_ROWS = 4,   // of blocks
    GRID_WIDTH = 4096 // groups; a dispatch may be no wider than 65535
};

static const struct metric_feature_output outputs[] = {
    {.name = "psnr_hvs_y"}, {.name = "psnr_hvs_cb"}, {.name = "psnr_hvs_cr"}, {.name = "psnr_hvs"}};

struct psnr_hvs_plane {
    psnr_hvs_args args;
    int down;
    bool wide;
    const struct psnr_hvs_dsp *dsp;
};

// Sum p has the bits of plane p's running sum.
struct psnr_hvs {
    struct psnr_hvs_plane planes[3];
    uint32_t depth;
};

// On the CPU, each row of blocks has one of these as its row of the terms' buffer.
struct term_list {
    uint32_t count;
    float terms[];
};

static void terms_run(const void *args, const struct metric_job *job)
{
    const struct psnr_hvs_plane *plane = args;
    const int first = (int)job->item * STRIP_ROWS;
    for (int row = first; row < MIN(first + STRIP_ROWS, plane->down); row++) {
        struct term_list *list = plane_row(&job->planes[PSNR_HVS_TERMS], row);
        list->count = plane->dsp->list_terms(job->planes, row * PSNR_HVS_PITCH, plane->args.across,
                                             plane->wide, list->terms);
    }
}

static void total_run(const void *args, const struct metric_job *job)
{
    const struct psnr_hvs_plane *plane = args;
    float total = 0;
    for (int row = 0; row < plane->down; row++) {
        const struct term_list *list = plane_row(&job->planes[PSNR_HVS_TERMS], row);
        for (uint32_t i = 0; i < list->count; i++)
            total += list->terms[i];
    }
    metric_sum_add(job, 0, float_bits(total));
}

static metric_status check_format(metric_plan *plan)
{
    const struct metric_format *format = &plan->format;
    if (format->layout == METRIC_LAYOUT_400)
        return plan->refuse(plan, METRIC_ERR_FORMAT,
                            "psnr_hvs needs chroma, which 4:0:0 pictures lack");
    if (format->depth > MAX_DEPTH)
        return plan->refuse(plan, METRIC_ERR_FORMAT,
                            "psnr_hvs needs a bit depth of at most %d, not %u", MAX_DEPTH,
                            format->depth);
    const uint32_t width = format->layout == METRIC_LAYOUT_444 ? 8 : 16;
    const uint32_t height = format->layout == METRIC_LAYOUT_420 ? 16 : 8;
    if (format->width < width || format->height < height)
        return plan->refuse(plan, METRIC_ERR_FORMAT,
                            "psnr_hvs needs a picture size of at least %ux%u, not %ux%u", width,
                            height, format->width, format->height);
    return METRIC_OK;
}

static void declare_steps(metric_plan *plan, const struct psnr_hvs_plane *plane, uint32_t p,
                          metric_buffer weights)
{
    static const char *const names[3][2] = {{"hvs terms y", "hvs total y"},
                                            {"hvs terms cb", "hvs total cb"},
                                            {"hvs terms cr", "hvs total cr"}};
    const uint32_t groups = (uint32_t)plane->args.groups, block_bytes = 64 * sizeof(float);
    const uint32_t list_bytes = sizeof(struct term_list) + plane->args.across * block_bytes;
    const metric_buffer lists = plan->scratch(plan, METRIC_ENCODE, list_bytes, plane->down);
    const metric_buffer records = plan->scratch(
        plan, METRIC_ENCODE, PSNR_HVS_AT_TERMS + PSNR_HVS_GROUP * block_bytes, groups);
    struct metric_pass terms = {
        .name = names[p][0],
        .shader = &metric_psnr_hvs_terms_shader,
        .constants = {plane->wide},
        .width = MIN(groups, GRID_WIDTH),
        .height = (uint32_t)divide_up(plane->args.groups, GRID_WIDTH),
        .args = &plane->args,
        .args_size = sizeof plane->args,
        .first_sum = plan->sums(plan, 1, "%s error", outputs[p].name),
        .bindings = {[PSNR_HVS_REFERENCE] = {plan->input(plan, METRIC_REFERENCE, p, 0), false},
                     [PSNR_HVS_ENCODE] = {plan->input(plan, METRIC_ENCODE, p, 0), false},
                     [PSNR_HVS_WEIGHTS] = {weights, false},
                     [PSNR_HVS_TERMS] = {records, true}},
    };
    struct metric_pass total = {
        .name = names[p][1],
        .shader = &metric_psnr_hvs_total_shader,
        .width = 1,
        .height = 1,
        .args = &plane->args,
        .args_size = sizeof plane->args,
        .first_sum = terms.first_sum,
        .bindings = {[PSNR_HVS_TERMS] = {records, false}},
    };
    plan->pass(plan, &terms);
    plan->pass(plan, &total);
    terms.bindings[PSNR_HVS_TERMS].buffer = total.bindings[PSNR_HVS_TERMS].buffer = lists;
    declare_kernel_like(plan, &terms, terms_run, plane,
                        (uint32_t)divide_up(plane->down, STRIP_ROWS), 0);
    declare_kernel_like(plan, &total, total_run, plane, 1, 0);
}

static metric_status declare(metric_plan *plan, void *state)
{
    struct psnr_hvs *hvs = state;
    const struct metric_format *format = &plan->format;
    const metric_status status = check_format(plan);
    if (status != METRIC_OK)
        return status;
    hvs->depth = format->depth;
    for (uint32_t p = 0; p < 3; p++) {
        const int across = (int)(metric_plane_width(format, p) - 1) / PSNR_HVS_PITCH;
        const int down = (int)(metric_plane_height(format, p) - 1) / PSNR_HVS_PITCH;
        hvs->planes[p] = (struct psnr_hvs_plane){
            .args = {across, across * down, divide_up(across * down, PSNR_HVS_GROUP)},
            .down = down,
            .wide = format->depth > 8,
            .dsp = CHOOSE_DSP(metric_psnr_hvs_dsp, plan->isa),
        };
        metric_buffer weights;
        float *table = plan->table(plan, 128 * sizeof *table, &weights);
        if (!table)
            return METRIC_ERR_MEMORY;
        metric_psnr_hvs_weights(p, table);
        declare_steps(plan, &hvs->planes[p], p, weights);
    }
    return METRIC_OK;
}

static uint32_t finish(const void *state, const struct metric_request *request,
                       const struct metric_window *window, double *scores)
{
    (void)request;
    const struct psnr_hvs *hvs = state;
    const int peak = (1 << hvs->depth) - 1;
    double errors[4];
    for (int p = 0; p < 3; p++) {
        const uint32_t bits = (uint32_t)window->encode[0][p];
        float total;
        memcpy(&total, &bits, sizeof total);
        errors[p] = total / (float)(64 * hvs->planes[p].args.blocks) / (float)(peak * peak);
    }
    errors[3] = 0.8 * errors[0] + 0.1 * (errors[1] + errors[2]);
    for (int i = 0; i < 4; i++)
        scores[i] = -10 * log10(errors[i]);
    return 0;
}

const struct metric_feature metric_psnr_hvs_feature = {
    .size = sizeof metric_psnr_hvs_feature,
    .name = "psnr_hvs",
    .outputs = outputs,
    .output_count = COUNT_OF(outputs),
    .state_size = sizeof(struct psnr_hvs),
    .declare = declare,
    .finish = finish,
};
