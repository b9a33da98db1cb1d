// metric-bench: checks a back end's scores, then times it on frames in host memory.
#include "bench/clip.h"
#include "report/escape.h"

#include <stdlib.h>

// How long a run lasts unless --frames says otherwise.
#define RUN_SECONDS 1.0
#define WARMING_FRAMES 16U

static const char introduction[] =
    "usage: metric-bench REFERENCE ENCODE... [FLAG]...\n\n"
    "Loads some frames into host memory, checks their sums and scores against plain C, then times\n"
    "them from the first upload to the last score. Exits with 1 if they differ, 2 for trouble.\n";

struct bench {
    struct settings settings;
    struct words positional;
    uint32_t pairs, frames, runs, soak;
    bool tune;
    metric_device *device, *plain;
    struct clip clip;
    struct answers expected;
    bool right;
};

static bool parse(struct bench *bench, int argc, char **argv, metric_error *error)
{
    const struct flag own[] = {
        {"pairs", 0, FLAG_NUMBER, &bench->pairs, "N",
         "different frames to keep in memory; default: 16", NULL},
        {"frames", 0, FLAG_NUMBER, &bench->frames, "N",
         "frames in a run; default: a second's worth", NULL},
        {"runs", 0, FLAG_NUMBER, &bench->runs, "N", "timed runs; default: 5", NULL},
        {"tune", 0, FLAG_SWITCH, &bench->tune, NULL,
         "first try every shape, and store the fastest right ones", NULL},
        {"soak", 0, FLAG_NUMBER, &bench->soak, "N",
         "instead, play N frames, check all, and show the memory", NULL},
        {0},
    };
    struct settings *settings = &bench->settings;
    if (!settings_parse(settings, &(struct usage){introduction, own, NULL}, argc, argv,
                        &bench->positional, error))
        return false;
    if (settings_answered(settings))
        return true;
    if (!bench->pairs || !bench->runs || bench->pairs > 10000)
        return FAIL(error, "--runs must be 1 or more, and --pairs from 1 to 10000");
    return settings_finish(settings, &bench->positional, error) &&
           settings_add_default_model(settings, error);
}

static bool time_run(const struct bench *bench, uint64_t frames, double *rate, metric_error *error)
{
    metric_scorer *scorer = NULL;
    bool played = clip_create_scorer(&bench->clip, bench->device, 0, 0, &scorer, error);
    // A scorer allocates most of its memory once frames stream in.
    played = played && clip_play(&bench->clip, scorer, MIN(frames, WARMING_FRAMES), NULL, error) &&
             metric_scorer_restart(scorer, 0, error) == METRIC_OK;
    const double start = seconds_now();
    played = played && clip_play(&bench->clip, scorer, frames, NULL, error);
    *rate = (double)frames / (seconds_now() - start);
    metric_scorer_destroy(&scorer);
    return played;
}

// Also brings the device up to speed.
static bool choose_length(const struct bench *bench, uint64_t *frames, metric_error *error)
{
    double rate = 0;
    for (*frames = bench->clip.frames;; *frames *= 4) {
        if (!time_run(bench, *frames, &rate, error))
            return false;
        if (bench->frames || (double)*frames / rate > RUN_SECONDS / 10)
            break;
    }
    *frames =
        bench->frames ? bench->frames : MAX((uint64_t)(rate * RUN_SECONDS), bench->clip.frames);
    return true;
}

static bool print_speed(const struct bench *bench, uint64_t frames, metric_error *error)
{
    double *rates = allocate(bench->runs, sizeof *rates);
    bool timed = true;
    for (uint32_t r = 0; timed && r < bench->runs; r++)
        timed = time_run(bench, frames, &rates[r], error);
    qsort(rates, bench->runs, sizeof *rates, compare_doubles);
    if (timed)
        printf("speed    best %.1f, median %.1f frames/s over %u runs of %llu frames\n",
               rates[bench->runs - 1], (rates[(bench->runs - 1) / 2] + rates[bench->runs / 2]) / 2,
               bench->runs, (unsigned long long)frames);
    free(rates);
    return timed;
}

static void print_setting(const struct bench *bench, int argc, char **argv)
{
    const struct metric_format *format = &bench->clip.format;
    char *device = describe_device(metric_device_get_info(bench->device));
    printf("command ");
    for (int i = 0; i < argc; i++) {
        putchar(' ');
        put_plain_text(stdout, argv[i], "");
    }
    printf("\ndevice   %s\nclip     %u frames of %ux%u, %u bits\n", device, bench->clip.frames,
           format->width, format->height, format->depth);
    free(device);
}

// A GPU that auto has chosen is then insisted on, or the CPU could take over and be timed under its
// name.
static bool open_device(struct bench *bench, metric_error *error)
{
    struct metric_device_params params = settings_device_params(&bench->settings);
    if (metric_device_open(&params, &bench->device, error) != METRIC_OK)
        return false;
    if (params.name || metric_device_get_info(bench->device)->backend == params.backend)
        return true;
    params.backend = metric_device_get_info(bench->device)->backend;
    metric_device_close(&bench->device);
    return metric_device_open(&params, &bench->device, error) == METRIC_OK;
}

static bool execute(struct bench *bench, int argc, char **argv, metric_error *error)
{
    if (!settings_load_models(&bench->settings, error) || !open_device(bench, error) ||
        !clip_load(&bench->clip, &bench->settings, bench->device, bench->pairs, error) ||
        metric_device_open(
            METRIC_DEVICE_PARAMS(.backend = METRIC_BACKEND_CPU, .cpu_mask = UINT32_MAX),
            &bench->plain, error) != METRIC_OK)
        return false;
    print_setting(bench, argc, argv);
    if (bench->soak)
        return soak(&bench->clip, bench->device, bench->plain, bench->soak, &bench->right, error);
    if (!clip_answer(&bench->clip, bench->plain, 0, 1, &bench->expected, error))
        return false;
    const bool on_gpu = metric_device_get_info(bench->device)->backend == METRIC_BACKEND_VULKAN;
    if (bench->tune && !on_gpu)
        return FAIL(error, "--tune needs a Vulkan device");
    uint64_t frames;
    if (bench->tune &&
        (!choose_length(bench, &frames, error) ||
         !tune(&bench->clip, bench->device, &bench->expected, frames / 4 + 1, error)))
        return false;
    if (!clip_check(&bench->clip, bench->device, 0, &bench->expected, &bench->right, error))
        return false;
    printf("check    sums and scores %s\n",
           bench->right ? "equal plain C's" : "DIFFER from plain C's; nothing is timed");
    return !bench->right ||
           (choose_length(bench, &frames, error) && print_speed(bench, frames, error) &&
            (!on_gpu || print_passes(&bench->clip, bench->device, frames / 2 + 1, error)));
}

int main(int argc, char **argv)
{
    static struct bench bench = {.pairs = 16, .runs = 5, .right = true};
    messages_init("metric-bench: ", "metric-bench: warning: ", 2);
    metric_error error = {""};
    const bool done = parse(&bench, argc, argv, &error) &&
                      (settings_answered(&bench.settings) || execute(&bench, argc, argv, &error)) &&
                      flush_stdout(&error);
    if (!done)
        print_error(&error);
    free(bench.expected.bytes);
    clip_free(&bench.clip);
    metric_device_close(&bench.plain);
    metric_device_close(&bench.device);
    settings_free(&bench.settings);
    free(bench.positional.items);
    return !done ? 2 : !bench.right;
}
