#include "report/destinations.h"

#include "base/params.h"
#include "os/locale.h"
#include "os/path.h"
#include "os/text.h"
#include "report/output.h"
#include "report/writers.h"

#include <stdlib.h>
#include <string.h>

static const char placeholder[] = "{name}";

// Encodes are named in the first of these ways that tells them apart.
enum naming {
    BY_STEM,
    BY_FILE,
    BY_POSITION
};

metric_status metric_reports_read_params(struct metric_report_params *ours,
                                         const struct metric_report_params *theirs,
                                         metric_error *error)
{
    TRY(metric_params_read(ours, sizeof *ours, theirs, error));
    if (ours->precision > 17)
        return FAIL(error, METRIC_ERR_ARGUMENT, "--precision must be from 1 to 17");
    if (ours->format > METRIC_REPORT_SUB)
        return FAIL(error, METRIC_ERR_ARGUMENT, "there is no report format %u", ours->format);
    return METRIC_OK;
}

static char *name_encode(const char *path, uint32_t position, enum naming naming)
{
    const char *file = strcmp(path, "-") != 0 ? metric_path_name(path) : "stdin";
    const char *dot = strrchr(file, '.');
    const int length =
        (int)(naming != BY_FILE && dot && dot > file ? (size_t)(dot - file) : strlen(file));
    return naming == BY_POSITION ? metric_print_text("%.*s-%u", length, file, position + 1)
                                 : metric_print_text("%.*s", length, file);
}

// Returns the pattern with `name` for each placeholder, or NULL if memory runs out.
static char *fill_pattern(const char *pattern, const char *name)
{
    char *path = metric_print_text("%s", pattern);
    size_t done = 0;
    for (const char *found; path && (found = strstr(path + done, placeholder));) {
        char *old = path;
        path = metric_print_text("%.*s%s%s", (int)(found - old), old, name,
                                 found + strlen(placeholder));
        done = (size_t)(found - old) + strlen(name);
        free(old);
    }
    return path;
}

static metric_status name_all(const char *pattern, const char *const encodes[], uint32_t count,
                              enum naming naming, struct texts *paths, metric_error *error)
{
    metric_status status = METRIC_OK;
    for (uint32_t e = 0; status == METRIC_OK && e < count; e++) {
        char *name = name_encode(encodes[e], e, naming);
        char *path = name ? fill_pattern(pattern, name) : NULL;
        status = path ? metric_texts_add(paths, path, error) : FAIL_MEMORY(error);
        free(path);
        free(name);
    }
    return status;
}

static bool are_distinct(const struct texts *paths)
{
    bool distinct = true;
    for (uint32_t p = 0; p < paths->count; p++) {
        for (uint32_t earlier = 0; earlier < p; earlier++)
            distinct &= !metric_path_is_same(paths->items[earlier], paths->items[p]);
    }
    return distinct;
}

metric_status metric_reports_name(const struct metric_report_params *params,
                                  const char *const encodes[], uint32_t count, struct texts *paths,
                                  metric_error *error)
{
    if (!params->path)
        return METRIC_OK;
    if (params->flags & METRIC_REPORT_AS_LIBVMAF)
        return metric_texts_add(paths, params->path, error);
    for (enum naming naming = BY_STEM; naming <= BY_POSITION; naming++) {
        metric_texts_free(paths);
        TRY(name_all(params->path, encodes, count, naming, paths, error));
        if (are_distinct(paths))
            return METRIC_OK;
    }
    return FAIL(error, METRIC_ERR_ARGUMENT,
                "with several encodes, the path after -o needs %s in it", placeholder);
}

// Where a report goes, and the flag that says so.
struct destination {
    const char *flag, *path;
};
enum {
    WHOLE_RUN_FILES = 3
};

// Returns where the index-th report goes: first each encode's, then those of the whole run, except
// the table. The path may be NULL.
static struct destination destination_at(const struct metric_report_params *params,
                                         const struct texts *paths, uint32_t index)
{
    const struct destination whole[WHOLE_RUN_FILES] = {
        {"--html", params->html}, {"--summary", params->summary}, {"--junit", params->junit}};
    return index < paths->count ? (struct destination){"-o", paths->items[index]}
                                : whole[index - paths->count];
}

// The table is left out if a report has the same path. It would overwrite a report whose path names
// the same file in other words, so that is refused.
static metric_status check_table_apart(const struct metric_report_params *params,
                                       const struct texts *paths, metric_error *error)
{
    for (uint32_t p = 0; p < paths->count + WHOLE_RUN_FILES; p++) {
        const char *path = destination_at(params, paths, p).path;
        bool same = false;
        if (path && strcmp(path, params->table) != 0)
            TRY(metric_output_is_same(params->table, path, &same, error));
        if (same)
            return FAIL(error, METRIC_ERR_IO, "the table and a report name the same output, %s",
                        path);
    }
    return METRIC_OK;
}

static metric_status check_apart(struct destination a, struct destination b, metric_error *error)
{
    if (!b.path)
        return METRIC_OK;
    bool same = !strcmp(a.path, b.path);
    if (!same)
        TRY(metric_output_is_same(a.path, b.path, &same, error));
    if (same)
        return FAIL(error, METRIC_ERR_IO, "%s and %s name the same output, %s", a.flag, b.flag,
                    a.path);
    return METRIC_OK;
}

metric_status metric_reports_check(const struct metric_report_params *params,
                                   const struct texts *paths, const char *const inputs[],
                                   uint32_t input_count, metric_error *error)
{
    const uint32_t count = paths->count + WHOLE_RUN_FILES;
    for (uint32_t p = 0; p < count; p++) {
        const struct destination destination = destination_at(params, paths, p);
        if (!destination.path)
            continue;
        TRY(metric_output_check(destination.path, inputs, input_count, error));
        for (uint32_t later = MAX(p + 1, paths->count); later < count; later++)
            TRY(check_apart(destination, destination_at(params, paths, later), error));
    }
    if (!params->table || !strcmp(params->table, "-"))
        return METRIC_OK;
    TRY(check_table_apart(params, paths, error));
    return metric_output_check(params->table, inputs, input_count, error);
}

static output_fn choose_summary_writer(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && !strcasecmp(dot, ".csv") ? metric_write_summary_csv : metric_write_summary_json;
}

static metric_report_format choose_format(const struct metric_report_params *params)
{
    static const char *const extensions[] = {
        [METRIC_REPORT_JSON] = ".json", [METRIC_REPORT_CSV] = ".csv", [METRIC_REPORT_SUB] = ".sub"};
    if (params->format)
        return (metric_report_format)params->format;
    const char *dot = params->flags & METRIC_REPORT_AS_LIBVMAF ? NULL : strrchr(params->path, '.');
    for (size_t f = METRIC_REPORT_JSON; dot && f < COUNT_OF(extensions); f++) {
        if (!strcasecmp(dot, extensions[f]))
            return (metric_report_format)f;
    }
    return METRIC_REPORT_XML;
}

static bool is_table_displaced(const struct metric_report_params *params, const struct texts *paths)
{
    bool displaced = false;
    for (uint32_t p = 0; p < paths->count + WHOLE_RUN_FILES; p++) {
        const char *path = destination_at(params, paths, p).path;
        displaced |= path && (metric_output_is_stdout(path) ? metric_output_is_stdout(params->table)
                                                            : !strcmp(path, params->table));
    }
    return displaced;
}

metric_status metric_reports_write(const struct metric_report_params *params,
                                   const struct texts *paths, const struct metric_result *result,
                                   metric_error *error)
{
    struct output_set set = {.note_temporary = params->note_temporary, .context = params->context};
    metric_status status = METRIC_OK;
    for (uint32_t p = 0; status == METRIC_OK && p < paths->count; p++) {
        const struct pair_report report = {result, result->pairs[p], params, choose_format(params)};
        status =
            metric_output_write(&set, paths->items[p], metric_write_pair_report, &report, error);
    }
    if (status == METRIC_OK && params->html)
        status = metric_output_write(&set, params->html, metric_write_html, result, error);
    if (status == METRIC_OK && params->summary)
        status = metric_output_write(&set, params->summary, choose_summary_writer(params->summary),
                                     &(struct summary){result, params->precision}, error);
    if (status == METRIC_OK && params->junit)
        status = metric_output_write(&set, params->junit, metric_write_junit, result, error);
    // The table comes after the others are in place, so that they are not lost if the terminal is
    // closed.
    TRY(metric_output_finish(&set, status, error));
    if (params->table && !is_table_displaced(params, paths))
        status = metric_output_write(&set, params->table, metric_write_table, result, error);
    return metric_output_finish(&set, status, error);
}

static metric_status write_result(const struct metric_result *result,
                                  const struct metric_report_params *params, struct texts *encodes,
                                  struct texts *paths, metric_error *error)
{
    for (uint32_t p = 0; p < result->pair_count; p++)
        TRY(metric_texts_add(encodes, result->pairs[p]->encode->input->path, error));
    TRY(metric_reports_name(params, encodes->items, encodes->count, paths, error));
    TRY(metric_reports_check(params, paths, result->files, result->file_count, error));
    return metric_reports_write(params, paths, result, error);
}

metric_status metric_result_write(const struct metric_result *result,
                                  const struct metric_report_params *params, metric_error *error)
{
    if (!result || !params)
        return FAIL(error, METRIC_ERR_ARGUMENT, "reports need a result and parameters");
    if (result->is_shard)
        return FAIL(error, METRIC_ERR_ARGUMENT, "a shard has no reports; merge the parts first");
    struct metric_report_params ours;
    TRY(metric_reports_read_params(&ours, params, error));
    struct c_locale locale;
    if (!metric_c_locale_enter(&locale))
        return FAIL_MEMORY(error);
    struct texts encodes = {0}, paths = {0};
    const metric_status status = write_result(result, &ours, &encodes, &paths, error);
    metric_texts_free(&encodes);
    metric_texts_free(&paths);
    metric_c_locale_leave(&locale);
    return status;
}
