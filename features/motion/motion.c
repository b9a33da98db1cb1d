// How much the reference changes from frame to frame: options, declaration and scores.
#include "motion/motion.h"
#include "common/motion_blend.h"

extern const struct metric_shader metric_motion_distance_shader;

enum {
    STRIP_ROWS = 64,
    // The row has a whole vector on each side, which keeps it aligned, and a border after that.
    MARGIN = 16,
    SPARE_SAMPLES = 2 * MARGIN + MOTION_RADIUS
};

enum {
    OPTION_DEBUG,
    OPTION_BLEND_FACTOR,
    OPTION_BLEND_OFFSET,
    OPTION_FIVE_FRAMES,
    OPTION_FORCE_ZERO,
    OPTION_FPS_WEIGHT,
    OPTION_MAX,
    OPTION_MOVING_AVERAGE,
};

static const struct metric_option options[] = {
    OUTPUT_OPTION("debug", "also report integer_motion"),
    NUMBER_OPTION("motion_blend_factor", "mbf", REAL, FINISH, 1, 0, 1,
                  "motion3's slope above the offset"),
    NUMBER_OPTION("motion_blend_offset", "mbo", REAL, FINISH, 40, 0, 1000,
                  "where that slope begins"),
    BOOL_OPTION("motion_five_frame_window", "mffw", SHAPE, "compare frames that are two apart"),
    BOOL_OPTION("motion_force_zero", "force_0", FINISH, "score every frame as 0"),
    NUMBER_OPTION("motion_fps_weight", "mfw", REAL, FINISH, 1, 0, 5, "a factor on the distance"),
    NUMBER_OPTION("motion_max_val", "mmxv", REAL, FINISH, 10000, 0, 10000, "a cap on all outputs"),
    BOOL_OPTION("motion_moving_average", "mma", FINISH, "average motion3 over two frames"),
};

enum {
    OUT_DISTANCE,
    OUT_DEBUG,
    OUT_MOTION2,
    OUT_MOTION3
};

static const struct metric_feature_output outputs[] = {
    {.name = "VMAF_integer_feature_motion_sad_score", .immediate = true},
    {.name = "integer_motion",
     .model_name = "VMAF_integer_feature_motion_score",
     .immediate = true},
    {.name = "integer_motion2", .model_name = "VMAF_integer_feature_motion2_score", .late = true},
    {.name = "integer_motion3", .model_name = "VMAF_integer_feature_motion3_score", .late = true},
};

struct motion {
    motion_args args;
    int lag;
    const struct motion_dsp *dsp;
};

static void motion_run(const void *args, const struct metric_job *job)
{
    const struct motion *motion = args;
    const int width = motion->args.width, height = motion->args.height;
    const int top = (int)job->item * STRIP_ROWS;
    int32_t *row = (int32_t *)job->local + MARGIN;
    uint64_t sum = 0;
    for (int y = top; y < MIN(top + STRIP_ROWS, height); y++) {
        struct motion_rows rows;
        for (int k = 0; k < MOTION_TAPS; k++) {
            const int source = mirror(y + k - MOTION_RADIUS, height);
            rows.earlier[k] = plane_row(&job->planes[MOTION_EARLIER], source);
            rows.later[k] = plane_row(&job->planes[MOTION_LATER], source);
        }
        motion->dsp->filter_down(&rows, width, motion->args.depth, row);
        for (int k = 1; k <= MOTION_RADIUS; k++) {
            row[-k] = row[k];
            row[width - 1 + k] = row[width - 1 - k];
        }
        sum += motion->dsp->sum_across(row, width);
    }
    metric_sum_add(job, 0, sum);
}

static metric_status declare(metric_plan *plan, void *state)
{
    struct motion *motion = state;
    const struct metric_format *format = &plan->format;
    if (require_size(plan, "motion", 3) != METRIC_OK)
        return METRIC_ERR_FORMAT;
    const uint32_t lag = plan->options[0][OPTION_FIVE_FRAMES] ? 2 : 1;
    *motion = (struct motion){{(int)format->width, (int)format->height, (int)format->depth},
                              (int)lag,
                              CHOOSE_DSP(metric_motion_dsp, plan->isa)};
    plan->reach(plan, lag, lag);
    const struct metric_pass pass = {
        .name = "motion",
        .shader = &metric_motion_distance_shader,
        .constants = {format->depth > 8},
        .width = format->width,
        .height = format->height,
        .args = &motion->args,
        .args_size = sizeof motion->args,
        .first_sum = plan->sums(plan, 1, "motion distance at lag %u", lag),
        .bindings = {[MOTION_EARLIER] = {plan->input(plan, METRIC_REFERENCE, 0, lag), false},
                     [MOTION_LATER] = {plan->input(plan, METRIC_REFERENCE, 0, 0), false}},
    };
    plan->pass(plan, &pass);
    declare_kernel_like(plan, &pass, motion_run, motion,
                        (uint32_t)divide_up(motion->args.height, STRIP_ROWS),
                        (format->width + SPARE_SAMPLES) * sizeof(int32_t));
    return METRIC_OK;
}

static bool reports(const void *state, const double *values, uint32_t output)
{
    (void)state;
    return output != OUT_DEBUG || values[OPTION_DEBUG];
}

// One request's view of the frames round one frame. Frames are named by their offset from it.
struct view {
    const struct motion *motion;
    const double *options;
    const struct metric_window *window;
};

static int64_t index_at(const struct view *view, int offset)
{
    return (int64_t)view->window->index + offset;
}

// The sum is 0 for the first frames, which have nothing to differ from.
static double distance(const struct view *view, int offset)
{
    const uint64_t *sums = view->window->reference[offset];
    if (!sums || view->options[OPTION_FORCE_ZERO])
        return 0;
    const double samples = (double)view->motion->args.width * view->motion->args.height;
    // The sum is in 256ths of an 8-bit level.
    const double weighted = (double)sums[0] / 256 / samples * view->options[OPTION_FPS_WEIGHT];
    return MIN(weighted, view->options[OPTION_MAX]);
}

static double motion2(const struct view *view, int offset)
{
    const int lag = view->motion->lag;
    if (index_at(view, offset) < lag)
        return 0;
    if (!view->window->reference[offset + 1])
        return distance(view, offset);
    const double after = distance(view, offset + 1);
    if (lag == 2 && index_at(view, offset) == 2)
        return after;
    const double before = distance(view, offset + 1 - lag);
    return MIN(before, after);
}

static double blended(const struct view *view, int offset)
{
    // The first frames borrow the first distance that there is.
    const int missing = view->motion->lag - (int)MIN(index_at(view, offset), view->motion->lag);
    const double x = missing ? distance(view, offset + missing) : motion2(view, offset);
    const double blend =
        motion_blend(x, view->options[OPTION_BLEND_FACTOR], view->options[OPTION_BLEND_OFFSET]);
    return MIN(blend, view->options[OPTION_MAX]);
}

static uint32_t finish(const void *state, const struct metric_request *request,
                       const struct metric_window *window, double *scores)
{
    const struct view view = {state, request->options, window};
    scores[OUT_DISTANCE] = scores[OUT_DEBUG] = distance(&view, 0);
    scores[OUT_MOTION2] = motion2(&view, 0);
    scores[OUT_MOTION3] = blended(&view, 0);
    if (request->options[OPTION_MOVING_AVERAGE] && index_at(&view, 0) >= view.motion->lag)
        scores[OUT_MOTION3] = (scores[OUT_MOTION3] + blended(&view, -1)) / 2;
    return 0;
}

const struct metric_feature metric_motion_feature = {
    .size = sizeof metric_motion_feature,
    .name = "motion",
    .options = options,
    .option_count = COUNT_OF(options),
    .outputs = outputs,
    .output_count = COUNT_OF(outputs),
    .state_size = sizeof(struct motion),
    .every_frame = true,
    .declare = declare,
    .reports = reports,
    .finish = finish,
};
