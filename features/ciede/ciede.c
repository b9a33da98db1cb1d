// The mean CIEDE2000 colour difference, on a logarithmic scale: declaration and score.
#include "ciede/ciede.h"

#include <math.h>

extern const struct metric_shader metric_ciede_difference_shader;

enum {
    STRIP_ROWS = 16
};

static const struct metric_feature_output outputs[] = {{.name = "ciede2000"}};

struct ciede {
    ciede_args args;
    bool wide;
    const struct ciede_dsp *dsp;
};

static void ciede_run(const void *args, const struct metric_job *job)
{
    const struct ciede *ciede = args;
    const int top = (int)job->item * STRIP_ROWS;
    uint64_t sum = 0;
    for (int y = top; y < MIN(top + STRIP_ROWS, ciede->args.height); y++)
        sum += ciede->dsp->row_difference(&ciede->args, job->planes, y, ciede->wide);
    metric_sum_add(job, 0, sum);
}

// Samples are taken to have limited range.
static ciede_args describe(const struct metric_format *format)
{
    const double step = 1 << (format->depth - 8);
    return (ciede_args){
        .width = (int)format->width,
        .height = (int)format->height,
        .chroma_shift_x = format->layout != METRIC_LAYOUT_444,
        .chroma_shift_y = format->layout == METRIC_LAYOUT_420,
        .black = (float)(16 * step),
        .luma_scale = (float)(1 / (219 * step)),
        .neutral = (float)(128 * step),
        .chroma_scale = (float)(1 / (224 * step)),
    };
}

static metric_status declare(metric_plan *plan, void *state)
{
    struct ciede *ciede = state;
    const struct metric_format *format = &plan->format;
    if (format->layout == METRIC_LAYOUT_400)
        return plan->refuse(plan, METRIC_ERR_FORMAT,
                            "ciede needs chroma, which 4:0:0 pictures lack");
    *ciede = (struct ciede){describe(format), format->depth > 8,
                            CHOOSE_DSP(metric_ciede_dsp, plan->isa)};
    struct metric_pass pass = {
        .name = "ciede",
        .shader = &metric_ciede_difference_shader,
        .constants = {ciede->wide},
        .width = format->width,
        .height = format->height,
        .args = &ciede->args,
        .args_size = sizeof ciede->args,
        .first_sum = plan->sums(plan, 1, "ciede difference"),
    };
    for (uint32_t p = 0; p < 3; p++) {
        pass.bindings[CIEDE_REFERENCE + p].buffer = plan->input(plan, METRIC_REFERENCE, p, 0);
        pass.bindings[CIEDE_ENCODE + p].buffer = plan->input(plan, METRIC_ENCODE, p, 0);
    }
    plan->pass(plan, &pass);
    declare_kernel_like(plan, &pass, ciede_run, ciede,
                        (uint32_t)divide_up(ciede->args.height, STRIP_ROWS), 0);
    return METRIC_OK;
}

static uint32_t finish(const void *state, const struct metric_request *request,
                       const struct metric_window *window, double *scores)
{
    (void)request;
    const struct ciede *ciede = state;
    const double total = (double)window->encode[0][0] / CIEDE_UNIT;
    scores[0] = 45 - 20 * log10(total / ((double)ciede->args.width * ciede->args.height));
    return 0;
}

const struct metric_feature metric_ciede_feature = {
    .size = sizeof metric_ciede_feature,
    .name = "ciede",
    .outputs = outputs,
    .output_count = COUNT_OF(outputs),
    .state_size = sizeof(struct ciede),
    .declare = declare,
    .finish = finish,
};
