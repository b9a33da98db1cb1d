// metric-bench: checks a back end's scores, then times it on frames in host memory.
#include "bench/clip.h"
#include "os/clock.h"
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
    uint32_t pairs, frames, runs, soak;
    bool tune;
    metric_device *device, *plain;
    struct clip clip;
    struct recording expected;
    bool right;
};

#define AT(member) .offset = offsetof(struct bench, member)

static const struct flag own_flags[] = {
    {"pairs", 0, FLAG_NUMBER, AT(pairs), "N", "different frames to keep in memory; default: 16"},
    {"frames", 0, FLAG_NUMBER, AT(frames), "N", "frames in a run; default: a second's worth"},
    {"runs", 0, FLAG_NUMBER, AT(runs), "N", "timed runs; default: 5"},
    {"tune", 0, FLAG_SWITCH, AT(tune), NULL,
     "first try every shape, and store the fastest right ones"},
    {"soak", 0, FLAG_NUMBER, AT(soak), "N",
     "instead, play N frames, check all, and show the memory"},
    {0},
};

static bool parse(struct bench *bench, int argc, char **argv, metric_error *error)
{
    struct settings *settings = &bench->settings;
    if (!diagnostic_start(settings, introduction, (struct flag_table){own_flags, bench}, argc, argv,
                          error))
        return false;
    if (settings_want_help_or_version(settings))
        return true;
    if (!bench->pairs || !bench->runs || bench->pairs > 10000)
        return TROUBLE(error, "--runs must be 1 or more, and --pairs from 1 to 10000");
    // The files stay open while scorers are timed, so their readers must have nothing left to
    // decode.
    uint64_t *limit = &settings->params.frame_limit;
    *limit = *limit ? MIN(*limit, bench->pairs) : bench->pairs;
    return settings_finish(settings, &terminal_log, error) == METRIC_OK;
}

static bool time_run(const struct bench *bench, uint64_t frames, double *rate, metric_error *error)
{
    metric_scorer *scorer = NULL;
    bool played = clip_create_scorer(&bench->clip, bench->device, 0, 0, &scorer, error);
    // A scorer allocates most of its memory once frames stream in.
    played = played && clip_play(&bench->clip, scorer, MIN(frames, WARMING_FRAMES), NULL, error) &&
             metric_scorer_restart(scorer, 0, error) == METRIC_OK;
    const double start = metric_clock_seconds();
    played = played && clip_play(&bench->clip, scorer, frames, NULL, error);
    *rate = (double)frames / (metric_clock_seconds() - start);
    metric_scorer_destroy(&scorer);
    return played;
}

// Chooses the number of frames in a run. The test runs also bring the device up to speed.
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
    double best = 0, median = 0;
    timed = timed &&
            metric_pool_percentile(rates, bench->runs, 1, 100, &best, error) == METRIC_OK &&
            metric_pool_percentile(rates, bench->runs, 1, 50, &median, error) == METRIC_OK;
    if (timed)
        printf("speed    best %.1f, median %.1f frames/s over %u runs of %llu frames\n", best,
               median, bench->runs, (unsigned long long)frames);
    free(rates);
    return timed;
}

static void print_setup(const struct bench *bench, int argc, char **argv)
{
    const struct metric_format *format = &bench->clip.params.format;
    char *device = describe_device(metric_device_get_info(bench->device));
    printf("command ");
    for (int i = 0; i < argc; i++) {
        putchar(' ');
        metric_put_plain_text(stdout, argv[i], "");
    }
    printf("\ndevice   %s\nclip     %u frames of %ux%u, %u bits\n", device, bench->clip.frames,
           format->width, format->height, format->depth);
    free(device);
}

// A device that auto chooses is opened again as an explicit back end. Otherwise the CPU could take
// over from a failing GPU, and be timed under the GPU's name.
static bool open_device(struct bench *bench, metric_error *error)
{
    struct metric_device_params params = diagnostic_device_params(&bench->settings);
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
    if (!clip_open(&bench->clip, &bench->settings, error) || !open_device(bench, error) ||
        !clip_load(&bench->clip, bench->device, bench->pairs, error) ||
        metric_device_open(
            METRIC_DEVICE_PARAMS(.backend = METRIC_BACKEND_CPU, .cpu_mask = UINT32_MAX),
            &bench->plain, error) != METRIC_OK)
        return false;
    print_setup(bench, argc, argv);
    if (bench->soak)
        return soak(&bench->clip, bench->device, bench->plain, bench->soak, &bench->right, error);
    if (!clip_record(&bench->clip, bench->plain, 0, 1, &bench->expected, error))
        return false;
    const bool on_gpu = metric_device_get_info(bench->device)->backend == METRIC_BACKEND_VULKAN;
    if (bench->tune && !on_gpu)
        return TROUBLE(error, "--tune needs a Vulkan device");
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
    terminal_init("metric-bench: ", "metric-bench: warning: ");
    metric_error error = {""};
    const bool done =
        parse(&bench, argc, argv, &error) &&
        (settings_want_help_or_version(&bench.settings) || execute(&bench, argc, argv, &error));
    const int code = diagnostic_end(done, bench.right, &error);
    free(bench.expected.bytes);
    clip_free(&bench.clip);
    metric_device_close(&bench.plain);
    metric_device_close(&bench.device);
    settings_free(&bench.settings);
    return code;
}
