#include "score/job.h"

#include "report/output.h"
#include "score/command.h"
#include "score/listings.h"
#include "score/merge.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// The result, and what it points into.
struct keeper {
    struct job_result result;
    struct table table;
    struct destinations destinations;
};

struct job {
    const struct job_params *params;
    struct keeper *keeper;
    struct command command;
    struct run run;
    struct parts parts;

    pthread_mutex_t warning_lock;
    struct listener listener;
    const struct listener *outer_listener;
    locale_t locale, outer_locale;
};

static void add_text(void *context, const char *text)
{
    struct job_texts *texts = context;
    texts->items = reallocate(texts->items, texts->count + 1, sizeof *texts->items);
    texts->items[texts->count++] = format_text("%s", text);
}

static void take_warning(void *context, const char *message)
{
    struct job *job = context;
    pthread_mutex_lock(&job->warning_lock);
    add_text(&job->keeper->result.warnings, message);
    if (job->params->warn)
        job->params->warn(job->params->context, message);
    pthread_mutex_unlock(&job->warning_lock);
}

// Closed even if this fails.
static bool open_job(struct job *job, const struct job_params *params, metric_error *error)
{
    *job = (struct job){.params = params,
                        .keeper = allocate(1, sizeof *job->keeper),
                        .listener = {take_warning, job}};
    pthread_mutex_init(&job->warning_lock, NULL);
    job->outer_listener = messages_listen(&job->listener);
    job->locale = newlocale(LC_ALL_MASK, "C", NULL);
    job->outer_locale = uselocale(job->locale);
    const struct command *command = &job->command;
    const bool parsed = command_parse(&job->command, params, error);
    job->run = (struct run){.settings = &job->command.settings,
                            .caller = params,
                            .maps = &job->command.maps,
                            .align = command->align,
                            .keep_stills = command->destinations.html && !command->merge,
                            .quiet = command->quiet};
    return parsed;
}

static struct job_result *close_job(struct job *job)
{
    run_close(&job->run);
    command_free(&job->command);
    parts_free(&job->parts);
    uselocale(job->outer_locale);
    if (job->locale)
        freelocale(job->locale);
    messages_listen(job->outer_listener);
    pthread_mutex_destroy(&job->warning_lock);
    return &job->keeper->result;
}

// Moves the scores and the reports' paths to the result.
static void keep_result(struct job *job)
{
    struct run *run = &job->run;
    struct keeper *keeper = job->keeper;
    struct job_result *result = &keeper->result;
    const struct report report = run_report(run);
    for (uint32_t e = 0; e < run->table.encodes; e++) {
        result->frames[e] = run_frames(run, 1 + e);
        result->formats[e] = report_input(&report, e)->source.video.format;
        result->kilobits_per_second[e] = run->is_shard ? 0 : report_bit_rate(&report, e);
        result->reports[e] = job->command.destinations.paths[e];
    }
    keeper->destinations = job->command.destinations;
    keeper->table = run->table;
    job->command.destinations = (struct destinations){0};
    run->table = (struct table){0};
    const struct table *table = &keeper->table;
    result->encodes = table->encodes;
    result->output_count = table->outputs;
    result->outputs = table->keys;
    result->rows = table->rows;
    result->first_frame = table_rows_before(table, run->begin) * table->step;
    result->step = table->step;
    result->scores = table->scores;
    result->seconds = table->seconds;
    result->aggregate_count = run->is_shard ? 0 : table->aggregate_count;
    result->aggregate_names = (const char *const *)table->aggregate_names;
    result->aggregates = table->aggregates;
}

static enum job_outcome deliver(struct job *job, metric_error *error)
{
    const struct command *command = &job->command;
    const struct destinations *destinations = &command->destinations;
    if (command->settings.as_libvmaf)
        totals_add_absent_chroma(&job->run.table);
    struct report report = run_report(&job->run);
    report.precision = command->precision;
    if (!destinations_write(destinations, report, error))
        return JOB_CANNOT_SCORE;
    if (job->params->prints && command->settings.as_libvmaf) {
        if (isatty(STDERR_FILENO) && !(command->quiet && destinations->pattern))
            write_libvmaf_summary(stderr, &report);
    } else if (job->params->prints && !command->quiet && !destinations_use_stdout(destinations) &&
               !output_write("-", write_summary, &report, error)) {
        return JOB_CANNOT_SCORE;
    }
    struct job_texts *misses = &job->keeper->result.misses;
    gate_judge(&command->gate, &report, &(struct listener){add_text, misses});
    keep_result(job);
    return misses->count ? JOB_GATE_MISSED : JOB_DONE;
}

// libvmaf finds fault with the pictures only once it scores them, and its exit codes tell.
static enum job_outcome failed_start(const struct run *run)
{
    return run_blames_pictures(run) ? JOB_CANNOT_SCORE : JOB_CANNOT_START;
}

static enum job_outcome score_whole(struct job *job, metric_error *error)
{
    struct command *command = &job->command;
    struct run *run = &job->run;
    if (!destinations_check(&command->destinations, &command->settings, NULL, error) ||
        !run_open_inputs(run, error) || !run_open_scorers(run, error))
        return failed_start(run);
    if (!gate_bind(&command->gate, &run->table, error))
        return JOB_BAD_USAGE;
    return run_score(run, error) ? deliver(job, error) : JOB_CANNOT_SCORE;
}

static enum job_outcome score_shard(struct job *job, metric_error *error)
{
    const struct shard *shard = &job->command.shard;
    const char *path = job->command.destinations.pattern;
    struct run *run = &job->run;
    run->is_shard = true;
    if (!output_check(path, run->settings, NULL, error) || !run_open_inputs(run, error) ||
        !shard_plan(shard, run, error))
        return failed_start(run);
    job->keeper->result.resumed = shard->resume && shard_is_finished(shard, run, path);
    if (job->keeper->result.resumed)
        return JOB_DONE;
    if (!run_open_scorers(run, error))
        return failed_start(run);
    if (!run_score(run, error) || !shard_write(shard, run, path, error))
        return JOB_CANNOT_SCORE;
    keep_result(job);
    return JOB_DONE;
}

static enum job_outcome merge(struct job *job, metric_error *error)
{
    struct command *command = &job->command;
    if (!parts_gather(&job->parts, &command->positional, error))
        return JOB_CANNOT_START;
    if (!parts_check_seams(&job->parts, error))
        return JOB_SEAM_MISMATCH;
    merge_describe(&job->parts, &job->run);
    if (!destinations_expand(&command->destinations, &command->settings, error) ||
        !gate_bind(&command->gate, &job->run.table, error))
        return JOB_BAD_USAGE;
    if (!destinations_check(&command->destinations, &command->settings, &command->positional,
                            error))
        return JOB_CANNOT_START;
    return merge_scores(&job->parts, &job->run, error) &&
                   merge_aggregates(&job->parts, &job->run, error)
               ? deliver(job, error)
               : JOB_CANNOT_SCORE;
}

static bool inform(struct command *command, metric_error *error)
{
    return (!command->list_features || list_features(&command->settings, error)) &&
           (!command->list_devices || list_devices(&command->settings, error)) &&
           flush_stdout(error);
}

static enum job_outcome execute(struct job *job, metric_error *error)
{
    struct command *command = &job->command;
    if (command_only_informs(command))
        return !job->params->prints || inform(command, error) ? JOB_DONE : JOB_CANNOT_START;
    if (!command_finish(command, error))
        return JOB_BAD_USAGE;
    return command->merge         ? merge(job, error)
           : command->shard.count ? score_shard(job, error)
                                  : score_whole(job, error);
}

enum job_outcome job_run(const struct job_params *params, struct job_result **result,
                         metric_error *error)
{
    struct job job;
    const enum job_outcome outcome =
        open_job(&job, params, error) ? execute(&job, error) : JOB_BAD_USAGE;
    *result = close_job(&job);
    return outcome;
}

static void free_texts(struct job_texts *texts)
{
    for (uint32_t i = 0; i < texts->count; i++)
        free(texts->items[i]);
    free(texts->items);
}

void job_result_free(struct job_result **result)
{
    struct keeper *keeper = (struct keeper *)*result;
    *result = NULL;
    if (!keeper)
        return;
    free_texts(&keeper->result.warnings);
    free_texts(&keeper->result.misses);
    table_free(&keeper->table);
    destinations_free(&keeper->destinations);
    free(keeper);
}

bool job_probe(const struct job_params *params, struct job_probe *probe, metric_error *error)
{
    struct job job;
    const struct inputs *inputs = &job.run.inputs;
    *probe = (struct job_probe){0};
    const bool probed = open_job(&job, params, error) &&
                        settings_finish(&job.command.settings, &job.command.positional, error) &&
                        run_open_inputs(&job.run, error) &&
                        shard_count_frames(&job.run, &probe->frames, error);
    probe->format = inputs->target.format;
    for (uint32_t i = 0; i < inputs->count; i++)
        probe->rgb |= inputs->all[i].source.video.rgb;
    struct job_result *result = close_job(&job);
    job_result_free(&result);
    return probed;
}
