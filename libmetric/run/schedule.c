#include "run/schedule.h"

#include "os/clock.h"
#include "run/pairing.h"
#include "run/shard.h"

struct schedule {
    const struct options *options;
    uint64_t done, expected; // Frames of all the runs together.
    double seconds;
};

// Returns the unfinished run that is furthest behind in the reference, or NULL. Serving that one
// keeps the bytes that a shared pipe has to hold few.
static struct run *choose_run(struct run runs[], uint32_t count)
{
    struct run *chosen = NULL;
    uint64_t least = UINT64_MAX;
    for (struct run *run = runs; run < runs + count; run++) {
        const uint64_t frame =
            metric_pairing_frame(&run->inputs->tracks[0].preparation, run->inputs->next_index);
        if (!run->ended && frame < least) {
            chosen = run;
            least = frame;
        }
    }
    return chosen;
}

static metric_status score_together(struct schedule *schedule, struct run runs[], uint32_t count,
                                    metric_error *error)
{
    const double started = metric_clock_seconds();
    for (uint32_t r = 0; r < count; r++)
        TRY(metric_run_start(&runs[r], error));
    for (struct run *run; (run = choose_run(runs, count));) {
        const uint64_t before = run->scored;
        TRY(metric_run_step(run, error));
        schedule->done += run->scored - before;
        if (run->scored > before)
            metric_options_show_progress(schedule->options, schedule->done, schedule->expected);
    }
    const double seconds = metric_clock_seconds() - started;
    schedule->seconds += seconds;
    for (uint32_t r = 0; r < count; r++) {
        runs[r].seconds = seconds / count;
        TRY(metric_run_finish(&runs[r], error));
    }
    return METRIC_OK;
}

metric_status metric_schedule_runs(struct run runs[], uint32_t count, struct result *result,
                                   metric_error *error)
{
    const metric_files *files = runs[0].files;
    struct schedule schedule = {.options = &files->options};
    for (uint32_t r = 0; r < count; r++)
        schedule.expected += metric_run_expected_frames(&runs[r]);
    metric_options_show_progress(schedule.options, 0, schedule.expected);
    const uint32_t together = files->ladders.has_pipes ? count : 1;
    uint64_t longest = 0;
    for (uint32_t r = 0; r < count; r++) {
        if (r % together == 0)
            TRY(score_together(&schedule, &runs[r], together, error));
        if (runs[r].notes)
            TRY(metric_shard_describe(&runs[r], error));
        TRY(metric_run_fill_result(&runs[r], result, error));
        metric_run_release(&runs[r]);
        longest = MAX(longest, runs[r].scored);
    }
    result->view.frames_per_second = schedule.seconds > 0 ? (double)longest / schedule.seconds : 0;
    metric_options_show_progress(schedule.options, schedule.done, schedule.done);
    return METRIC_OK;
}
