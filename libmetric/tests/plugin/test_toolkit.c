// The shader toolkit on a Vulkan device, through a registry of its own. It needs no other file.
//
// The order of contending atomics is open, so each gives back what it found. They were atomic and
// right only if the values that they left are those that were found, and the last.
#include "common/kernel.h"
#include "tests/harness.h"
#include "tests/plugin/layout.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

extern const struct metric_shader contend32_shader, contend64_shader, tile_shader;

enum task {
    TASK_32,
    TASK_64,
    TASK_TILE // and one more for each further border
};

enum operation {
    OPERATION_add,
    OPERATION_sub,
    OPERATION_min,
    OPERATION_max,
    OPERATION_store
};

#define DESCRIBE_FORM(number, operation, components) {OPERATION_##operation, components},
static const struct {
    enum operation operation;
    int components;
} forms[] = {FORMS(DESCRIBE_FORM)};

// What a workgroup's operands are.
enum diet {
    EIGHTHS, // of either sign, whose sums are exact in float32
    RISING,  // so that min or max changes the element every time
    FALLING,
    ZEROS, // of either sign
    NEGATIVE_ZEROS,
    SPECIALS, // NaN, infinities and zeros among the eighths
    NANS,
    SMALL,    // around float16's subnormals
    LARGE,    // around float16's largest
    ANY_BITS, // subnormals too; not for sums, whose rounding is the device's
    DIET_COUNT
};

// Each diet with each form, and with all forms mixed; starting from a number, -0, and NaN.
enum {
    MIXED = COUNT_OF(forms),
    WORKGROUPS = DIET_COUNT * (MIXED + 1) * 3
};

static uint64_t encode(double value, int bits)
{
    return bits == 64 ? double_bits(value) : float_bits((float)value);
}

static double decode(uint64_t word, int bits)
{
    const union {
        uint64_t word;
        double value;
    } wide = {word};
    const union {
        uint32_t word;
        float value;
    } narrow = {(uint32_t)word};
    return bits == 64 ? wide.value : narrow.value;
}

static double pick(enum diet diet, uint32_t lane, int bits, uint64_t *random)
{
    static const double specials[] = {NAN, -NAN, INFINITY, -INFINITY, 0.0, -0.0};
    const uint32_t r = next_random(random);
    const double eighths = ((int)(r % 4001) - 2000) / 8.0;
    uint64_t any = ((uint64_t)next_random(random) << 32 | r) >> (64 - bits);
    // This file's conversions would change a signalling NaN.
    if (isnan(decode(any, bits)))
        any |= encode(NAN, bits);
    // clang-format off
    switch (diet) {
    case RISING: return lane - 100.0;
    case FALLING: return 100.0 - lane;
    case ZEROS: return specials[4 + r % 2];
    case NEGATIVE_ZEROS: return -0.0;
    case SPECIALS: return r >> 16 & 3 ? eighths : specials[r % COUNT_OF(specials)];
    case NANS: return specials[r % 2];
    case SMALL: return ldexp(eighths, -23 + (int)(r >> 16 & 3));
    case LARGE: return eighths * 264;
    case ANY_BITS: return decode(r % 4 ? any : any >> 12 | (any & 1) << (bits - 1), bits);
    default: return eighths;
    }
    // clang-format on
}

static void fill_row(uint64_t row[ROW_LENGTH], uint32_t workgroup, int bits)
{
    const enum diet diet = workgroup % DIET_COUNT;
    const uint32_t chosen = workgroup / DIET_COUNT % (MIXED + 1);
    uint64_t random = workgroup + 1;
    for (uint32_t lane = 0; lane <= CONTENDERS; lane++, row += STEP_LENGTH) {
        row[0] = chosen == MIXED ? next_random(&random) % MIXED : chosen;
        if (diet == ANY_BITS && forms[row[0]].operation <= OPERATION_sub)
            row[0] += 2;
        for (int c = 0; c < MOST_COMPONENTS; c++)
            row[1 + c] = encode(pick(diet, lane, bits, &random), bits);
    }
    const uint32_t start = workgroup / DIET_COUNT / (MIXED + 1);
    if (start)
        row[1 - STEP_LENGTH] = encode(start == 1 ? -0.0 : NAN, bits);
}

static double round_to_float16(double value)
{
    if (isnan(value))
        return copysign(NAN, value);
    if (value == 0 || isinf(value))
        return value;
    const double step = ldexp(1, MAX(ilogb(value), -14) - 10);
    const double rounded = nearbyint(value / step) * step;
    return fabs(rounded) > 65504 ? copysign(INFINITY, value) : rounded;
}

static double apply(enum operation operation, double held, double operand, bool float16)
{
    if (float16)
        operand = round_to_float16(operand);
    if (operation == OPERATION_store)
        return operand;
    if (operation == OPERATION_add || operation == OPERATION_sub) {
        const double sum = operation == OPERATION_add ? held + operand : held - operand;
        return isnan(sum) ? NAN : float16 ? round_to_float16(sum) : sum;
    }
    if (isnan(operand) || isnan(held))
        return isnan(operand) ? held : operand;
    const bool below = operand < held || (operand == held && signbit(operand));
    return below == (operation == OPERATION_min) ? operand : held;
}

static int compare_words(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

static void check_element(const uint64_t *row, const uint64_t *results, int element, int bits,
                          bool float16, uint32_t workgroup)
{
    const double start = decode(row[CONTENDERS * STEP_LENGTH + 1], bits);
    uint64_t left[CONTENDERS + 1] = {encode(apply(OPERATION_store, 0, start, float16), bits)};
    uint64_t found[CONTENDERS + 1] = {results[CONTENDERS * MOST_COMPONENTS + element]};
    size_t count = 1;
    for (int lane = 0; lane < CONTENDERS; lane++, row += STEP_LENGTH) {
        if (element < 1 || element > forms[row[0]].components)
            continue;
        found[count] = results[lane * MOST_COMPONENTS + element - 1];
        left[count] = encode(apply(forms[row[0]].operation, decode(found[count], bits),
                                   decode(row[element], bits), float16),
                             bits);
        count++;
    }
    qsort(left, count, sizeof *left, compare_words);
    qsort(found, count, sizeof *found, compare_words);
    for (size_t i = 0; i < count; i++) {
        if (left[i] != found[i])
            fail_msg("float%d, workgroup %u, element %d: %" PRIx64 " was found, not %" PRIx64,
                     float16 ? 16 : bits, workgroup, element, found[i], left[i]);
    }
}

static void no_work(const void *args, const struct metric_job *job)
{
    (void)args, (void)job;
}

static metric_status declare(metric_plan *plan, void *state)
{
    (void)state;
    const int task = (int)plan->options[0][0];
    const struct metric_format *format = &plan->format;
    const toolkit_args args = {(int)format->width, (int)format->height, task - TASK_TILE,
                               format->depth > 8};
    struct metric_pass pass = {
        .name = "toolkit", .width = 1, .height = 1, .args = &args, .args_size = sizeof args};
    if (task >= TASK_TILE) {
        pass.shader = &tile_shader;
        pass.bindings[0].buffer = plan->input(plan, METRIC_REFERENCE, 0, 0);
        plan->sums(plan, (format->width + 2 * TILE_MARGIN) * (format->height + 2 * TILE_MARGIN),
                   "tile");
    } else {
        pass.shader = task == TASK_64 ? &contend64_shader : &contend32_shader;
        pass.width = WORKGROUPS;
        uint64_t(*rows)[ROW_LENGTH] =
            plan->table(plan, WORKGROUPS * sizeof *rows, &pass.bindings[0].buffer);
        for (uint32_t w = 0; rows && w < WORKGROUPS; w++)
            fill_row(rows[w], w, task == TASK_64 ? 64 : 32);
        plan->sums(plan, WORKGROUPS * 2 * RESULT_LENGTH, "result");
    }
    plan->pass(plan, &pass);
    declare_kernel_like(plan, &pass, no_work, NULL, 1, 0);
    return METRIC_OK;
}

static uint32_t finish(const void *state, const struct metric_request *request,
                       const struct metric_window *window, double *scores)
{
    (void)state, (void)request, (void)window;
    *scores = 0;
    return 0;
}

static const struct metric_feature feature = {
    .size = sizeof feature,
    .name = "toolkit",
    .options = &(const struct metric_option)NUMBER_OPTION("task", "task", INT, SHAPE, 0, 0, 9, ""),
    .option_count = 1,
    .outputs = &(const struct metric_feature_output){.name = "toolkit"},
    .output_count = 1,
    .declare = declare,
    .finish = finish,
};
const struct metric_feature *const metric_builtin_features[] = {&feature, NULL};

static struct outcome run_task(metric_device *device, const struct clip *clip, int task)
{
    char request[32];
    snprintf(request, sizeof request, "toolkit=task=%d", task);
    // The kernels here do nothing, so there is no twin to test against.
    const struct metric_scorer_params *params =
        METRIC_SCORER_PARAMS(FEATURES(request), .flags = METRIC_SCORER_NO_SELF_TEST);
    // A device without float64 leaves that task to the CPU.
    return task == TASK_64 ? score_clip_anywhere(device, clip, params)
                           : score_clip(device, clip, params);
}

static void contend(metric_device *device, int bits)
{
    struct clip clip = clip_generate(TINY, 4, FLAT, 0);
    struct outcome got = run_task(device, &clip, bits == 64 ? TASK_64 : TASK_32);
    const bool on_gpu = metric_scorer_output(got.scorer, 0)->backend == METRIC_BACKEND_VULKAN;
    const uint64_t *results = got.sums;
    assert_int_equal(got.frames, clip.frames);
    for (uint32_t w = 0; on_gpu && w < got.frames * WORKGROUPS; w++) {
        uint64_t row[ROW_LENGTH];
        fill_row(row, w % WORKGROUPS, bits);
        for (int array = 0; array < 2; array++, results += RESULT_LENGTH) {
            for (int element = 0; element < ELEMENTS; element++)
                check_element(row, results, element, bits, array && bits == 32, w % WORKGROUPS);
        }
    }
    outcome_free(&got);
    clip_free(&clip);
    // A GPU may lack float64; lavapipe has it.
    if (!on_gpu && bits == 64 && !metric_device_get_info(device)->software)
        skip();
    assert_true(on_gpu);
}

static void float32_and_float16_atomics_hold_under_contention(void **state)
{
    contend(*state, 32);
}

static void float64_atomics_hold_under_contention(void **state)
{
    contend(*state, 64);
}

static void tiles_have_their_borders(void **state)
{
    // For a picture of 5x5: the index behind each position; -1 stands for zero.
    static const int sources[][5 + 2 * TILE_MARGIN] = {{3, 2, 1, 0, 1, 2, 3, 4, 3, 2, 1},
                                                       {2, 1, 0, 0, 1, 2, 3, 4, 4, 3, 2},
                                                       {0, 0, 0, 0, 1, 2, 3, 4, 4, 4, 4},
                                                       {-1, -1, -1, 0, 1, 2, 3, 4, -1, -1, -1}};
    const size_t side = COUNT_OF(sources[0]), tile_side = 16 + 2 * TILE_MARGIN;
    assert_int_equal(tile_shader.shared_bytes[0], tile_side * tile_side * sizeof(uint32_t));
    for (uint32_t n = 0; n < 2 * COUNT_OF(sources); n++) {
        const struct metric_format format = {5, 5, n % 2 ? 16 : 8, METRIC_LAYOUT_400};
        struct clip clip = clip_generate(format, 1, NOISE, n);
        struct outcome got = run_task(*state, &clip, TASK_TILE + (int)n / 2);
        const struct metric_plane *plane = metric_picture_planes(clip.reference[0]);
        for (size_t i = 0; i < side * side; i++) {
            const int x = sources[n / 2][i % side], y = sources[n / 2][i / side];
            assert_int_equal(got.sums[i],
                             x < 0 || y < 0 ? 0 : row_sample(plane_row(plane, y), x, n % 2));
        }
        outcome_free(&got);
        clip_free(&clip);
    }
}

static int open_device(void **state)
{
    *state = open_vulkan(0);
    print_message("On %s\n", metric_device_get_info(*state)->name);
    return 0;
}

static int close_device(void **state)
{
    metric_device *device = *state;
    close_vulkan(&device);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(float32_and_float16_atomics_hold_under_contention),
        cmocka_unit_test(float64_atomics_hold_under_contention),
        cmocka_unit_test(tiles_have_their_borders),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
