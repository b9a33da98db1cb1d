#include "run/folders.h"

#include "media/ascii.h"
#include "os/clock.h"
#include "os/host.h"
#include "run/image_pair.h"
#include "run/like_warnings.h"

#include <stdlib.h>

enum {
    MAX_PAIRS_AHEAD = 16 // Each holds its decoded images while it waits.
};

struct planned_pair {
    const char *reference, *encode;
    uint32_t folder; // Among the encodes' folders.
};

struct folder_run {
    const metric_files *files;
    struct result *result;
    struct planned_pair *planned;
    uint32_t planned_count;
    struct image_pair *ahead[MAX_PAIRS_AHEAD]; // Pair n is at n % ahead_count.
    uint32_t ahead_count;
    struct devices devices;
    struct like_warnings warnings;
    struct texts failures, failed_folders;
    metric_status first_failure;
};

bool metric_folders_are_given(const struct options *options)
{
    struct file_info info;
    return !(options->params.flags & METRIC_FILES_AS_STORED) &&
           !metric_path_info(options->params.reference, &info) && info.kind == FILE_FOLDER;
}

metric_status metric_folders_adapt_options(struct options *options, metric_error *error)
{
    const struct metric_files_params *params = &options->params;
    if (params->shard_count || params->maps || params->frame_map_count || params->shots ||
        params->skip_reference || params->skip_encodes || params->flags & METRIC_FILES_ALIGN)
        return FAIL(error, METRIC_ERR_ARGUMENT,
                    "shards, maps, shots, skipped frames and --align are not for folders");
    struct metric_report_params *reports = &options->reports;
    if (!reports->path)
        return METRIC_OK;
    const char *dot = strrchr(reports->path, '.');
    const bool csv = dot && equals_in_any_case(dot, ".csv"),
               json = dot && equals_in_any_case(dot, ".json");
    const bool fits = reports->format == METRIC_REPORT_JSON  ? !csv
                      : reports->format == METRIC_REPORT_CSV ? csv
                                                             : !reports->format && (csv || json);
    if (!fits || reports->summary || strstr(reports->path, "{name}"))
        return FAIL(error, METRIC_ERR_ARGUMENT,
                    "folders have one report, the summary; name one .json or .csv file for it");
    reports->summary = reports->path;
    reports->path = NULL;
    return METRIC_OK;
}

metric_status metric_folders_list(struct folders *folders, const struct options *options,
                                  struct texts *read_files, metric_error *error)
{
    const struct metric_files_params *params = &options->params;
    for (uint32_t f = 0; f <= params->encode_count; f++) {
        struct image_list *list = &folders->lists[f];
        TRY(metric_image_list_read(list, f ? params->encodes[f - 1] : params->reference, error));
        for (uint32_t i = 0; i < list->count; i++)
            TRY(metric_texts_add(read_files, list->all[i].path, error));
    }
    return METRIC_OK;
}

void metric_folders_free(struct folders *folders)
{
    for (size_t f = 0; f < COUNT_OF(folders->lists); f++)
        metric_image_list_free(&folders->lists[f]);
}

// A bad original fails once for each folder, and is named once.
static metric_status note_failure(struct folder_run *run, uint32_t folder, metric_status status,
                                  const metric_error *cause, metric_error *error)
{
    TRY(metric_texts_add(&run->failed_folders, run->files->options.params.encodes[folder], error));
    if (!run->failures.count)
        run->first_failure = status;
    for (uint32_t f = 0; f < run->failures.count; f++) {
        if (!strcmp(run->failures.items[f], cause->message))
            return METRIC_OK;
    }
    return metric_texts_add(&run->failures, cause->message, error);
}

// Finds the one image in `others` that has the key of the one image `image`.
static metric_status find_partner(const struct image_list *own, const struct listed_image *image,
                                  const struct image_list *others, const char *folder,
                                  const struct listed_image **partner, metric_error *error)
{
    *partner = metric_image_list_find(others, image->key);
    if (!*partner)
        return FAIL(error, METRIC_ERR_INPUT, "%s has no partner in %s", image->path, folder);
    const struct listed_image *firsts[] = {metric_image_list_find(own, image->key), *partner};
    for (size_t side = 0; side < COUNT_OF(firsts); side++) {
        const struct listed_image *second =
            metric_image_list_namesake(side ? others : own, firsts[side]);
        if (second)
            return FAIL(error, METRIC_ERR_INPUT,
                        "%s and %s differ only in their extensions, so neither has a partner",
                        firsts[side]->path, second->path);
    }
    return METRIC_OK;
}

static metric_status plan_folder(struct folder_run *run, const struct folders *folders,
                                 uint32_t folder, metric_error *error)
{
    const struct metric_files_params *params = &run->files->options.params;
    const struct image_list *originals = &folders->lists[0], *encodes = &folders->lists[1 + folder];
    const struct listed_image *partner;
    metric_error cause;
    for (uint32_t i = 0; i < originals->count; i++) {
        if (find_partner(originals, &originals->all[i], encodes, params->encodes[folder], &partner,
                         &cause) != METRIC_OK) {
            TRY(note_failure(run, folder, METRIC_ERR_INPUT, &cause, error));
            continue;
        }
        struct planned_pair *planned = APPEND(run->planned, run->planned_count);
        if (!planned)
            return FAIL_MEMORY(error);
        *planned = (struct planned_pair){originals->all[i].path, partner->path, folder};
    }
    for (uint32_t i = 0; i < encodes->count; i++) {
        if (find_partner(encodes, &encodes->all[i], originals, params->reference, &partner,
                         &cause) != METRIC_OK)
            TRY(note_failure(run, folder, METRIC_ERR_INPUT, &cause, error));
    }
    return METRIC_OK;
}

static metric_status start_pair(struct folder_run *run, uint32_t index, metric_error *error)
{
    if (index >= run->planned_count)
        return METRIC_OK;
    return metric_image_pair_create(run->files, run->planned[index].reference,
                                    run->planned[index].encode,
                                    &run->ahead[index % run->ahead_count], error);
}

// Sets *alone if a failure is the pair's own, so that the other pairs can go on.
static metric_status score_pair(struct folder_run *run, uint32_t index, bool *alone,
                                metric_error *error)
{
    const struct options *options = &run->files->options;
    struct image_pair *pair = run->ahead[index % run->ahead_count];
    const uint32_t folder = run->planned[index].folder;
    *alone = true;
    TRY(metric_image_pair_await(pair, error));
    *alone = false;
    if (!run->devices.count)
        TRY(metric_devices_open(&run->devices, options,
                                metric_run_workload(pair->runs) * run->planned_count, error));
    const metric_status opened = metric_image_pair_open(pair, &run->devices, error);
    // A request that is wrong in itself shows with the first pair.
    *alone = opened == METRIC_ERR_FORMAT || run->result->view.pair_count;
    TRY(opened);
    *alone = false;
    TRY(metric_run_check_gate(pair->runs, pair->run_count, error));
    *alone = true;
    TRY(metric_image_pair_score(pair, error));
    *alone = false;
    TRY(metric_like_warnings_add(&run->warnings, &pair->files.options.warnings,
                                 (const char *[]){pair->reference, pair->encode}, &options->log,
                                 error));
    return metric_image_pair_fill_result(
        pair, options->params.encodes[folder],
        options->params.groups ? options->params.groups[folder] : NULL, run->result, error);
}

static metric_status score_pairs(struct folder_run *run, metric_error *error)
{
    const struct options *options = &run->files->options;
    const uint32_t threads =
        options->device.threads ? options->device.threads : metric_host_core_count();
    run->ahead_count = MAX(MIN(threads + 1, MAX_PAIRS_AHEAD), 2);
    metric_options_show_progress(options, 0, run->planned_count);
    for (uint32_t i = 0; i < run->ahead_count; i++)
        TRY(start_pair(run, i, error));
    for (uint32_t i = 0; i < run->planned_count; i++) {
        bool alone;
        metric_error cause;
        const metric_status status = score_pair(run, i, &alone, &cause);
        if (status != METRIC_OK &&
            (!alone || status == METRIC_ERR_CANCELLED || status == METRIC_ERR_MEMORY))
            return FAIL(error, status, "%s", cause.message);
        if (status != METRIC_OK)
            TRY(note_failure(run, run->planned[i].folder, status, &cause, error));
        metric_image_pair_destroy(&run->ahead[i % run->ahead_count]);
        TRY(start_pair(run, i + run->ahead_count, error));
        metric_options_show_progress(options, i + 1, run->planned_count);
    }
    return METRIC_OK;
}

static metric_status run_folders(struct folder_run *run, const struct folders *folders,
                                 metric_error *error)
{
    const struct options *options = &run->files->options;
    struct metric_result *view = &run->result->view;
    for (uint32_t f = 0; f < options->params.encode_count; f++)
        TRY(plan_folder(run, folders, f, error));
    const double started = metric_clock_seconds();
    TRY(score_pairs(run, error));
    if (!view->pair_count && run->failures.count)
        return FAIL(error, run->first_failure, "no pair of images can be scored; for one, %s",
                    run->failures.items[0]);
    view->frames_per_second = view->pair_count / (metric_clock_seconds() - started);
    metric_like_warnings_finish(&run->warnings, &options->log);
    view->failures =
        metric_storage_texts(&run->result->storage, run->failures.items, run->failures.count);
    view->failure_count = run->failures.count;
    run->result->failed_folders = metric_storage_texts(
        &run->result->storage, run->failed_folders.items, run->failed_folders.count);
    run->result->failed_folder_count = run->failed_folders.count;
    return metric_storage_check(&run->result->storage, error);
}

metric_status metric_folders_score(const struct folders *folders, const metric_files *files,
                                   struct result *result, metric_error *error)
{
    struct folder_run run = {.files = files, .result = result};
    const metric_status status = run_folders(&run, folders, error);
    for (uint32_t i = 0; i < run.ahead_count; i++)
        metric_image_pair_destroy(&run.ahead[i]);
    metric_devices_close(&run.devices);
    metric_like_warnings_free(&run.warnings);
    metric_texts_free(&run.failures);
    metric_texts_free(&run.failed_folders);
    free(run.planned);
    return status;
}
