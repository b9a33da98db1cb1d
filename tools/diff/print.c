#include "diff/diff_result.h"
#include "report/escape.h"
#include "report/json.h"

#include <inttypes.h>
#include <string.h>

static void write_table(FILE *out, const struct diff_result *result)
{
    int width = (int)strlen("metric");
    for (uint32_t t = 0; t < result->count; t++)
        width = MAX(width, (int)strlen(result->tallies[t].name));
    metric_put_plain_text(out, result->subject, "");
    fputs("\nagainst ", out);
    metric_put_plain_text(out, result->baseline, "");
    if (result->runs)
        fprintf(out, ", %u run%s", result->runs, result->runs == 1 ? "" : "s");
    fprintf(out, result->places == EXACT ? ", identical bits\n" : ", to %d places\n",
            result->places);
    fprintf(out, "%-*s  %12s  %10s\n", width, "metric", "max_abs_diff", "mismatches");
    for (const struct tally *row = result->tallies; row < result->tallies + result->count; row++) {
        metric_put_plain_text(out, row->name, "");
        fprintf(out, "%*s  %12.3g  %10" PRIu64 "  %s\n", width - (int)strlen(row->name), "",
                row->largest, row->mismatches, row->mismatches ? "FAIL" : "OK");
    }
    if (result->first_difference) {
        fputs("first difference: ", out);
        metric_put_plain_text(out, result->first_difference, "");
        fputc('\n', out);
    }
}

metric_status write_results_text(FILE *out, const void *subject, metric_error *error)
{
    (void)error;
    const struct diff_results *results = subject;
    for (uint32_t v = 0; v < results->count; v++) {
        fputs(v ? "\n" : "", out);
        write_table(out, &results->all[v]);
    }
    return METRIC_OK;
}

static json_t *pack_tally(const void *subject, uint32_t index)
{
    const struct tally *row = (const struct tally *)subject + index;
    return json_pack("{so so sI sI}", "name", metric_json_text(row->name), "max_abs_diff",
                     metric_json_number(row->largest), "compared", (json_int_t)row->compared,
                     "mismatches", (json_int_t)row->mismatches);
}

static json_t *pack_device(const struct diff_result *result)
{
    const struct metric_device_info *device = &result->device;
    return json_pack("{so so so so si}", "device", metric_json_text(device->name), "driver",
                     metric_json_text(device->driver), "uuid", metric_json_text(device->uuid),
                     "api", json_sprintf("%u.%u", device->vulkan_major, device->vulkan_minor),
                     "runs", (int)result->runs);
}

static json_t *pack_result(const void *subject, uint32_t index)
{
    const struct diff_result *result = (const struct diff_result *)subject + index;
    json_t *object = json_pack("{so so}", "subject", metric_json_text(result->subject), "baseline",
                               metric_json_text(result->baseline));
    int failed = result->runs ? json_object_update_new(object, pack_device(result)) : 0;
    failed |=
        json_object_set_new(object, "first_difference", metric_json_text(result->first_difference));
    failed |= json_object_set_new(
        object, "places", result->places == EXACT ? json_null() : json_integer(result->places));
    failed |= json_object_set_new(object, "metrics",
                                  metric_json_list(result->tallies, result->count, pack_tally));
    if (!failed)
        return object;
    json_decref(object);
    return NULL;
}

metric_status write_results_json(FILE *out, const void *subject, metric_error *error)
{
    const struct diff_results *results = subject;
    json_t *root =
        json_pack("{si sb so}", "format_version", 1, "equal", diff_results_pass(results),
                  "comparisons", metric_json_list(results->all, results->count, pack_result));
    TRY(metric_json_write(out, root, JSON_INDENT(2), 0, error));
    fputc('\n', out);
    return METRIC_OK;
}

static void write_suite(FILE *out, const struct diff_result *result)
{
    uint32_t failures = 0;
    for (uint32_t t = 0; t < result->count; t++)
        failures += result->tallies[t].mismatches > 0;
    fputs("  <testsuite name=\"", out);
    metric_put_markup_text(out, result->subject);
    fprintf(out, "\" tests=\"%u\" failures=\"%u\">\n", result->count, failures);
    for (const struct tally *row = result->tallies; row < result->tallies + result->count; row++) {
        fputs("    <testcase classname=\"metric-diff\" name=\"", out);
        metric_put_markup_text(out, row->name);
        fputs("\">", out);
        if (row->mismatches) {
            fprintf(out, "<failure message=\"%" PRIu64 " mismatches, by up to %g\">",
                    row->mismatches, row->largest);
            metric_put_markup_text(out, result->first_difference);
            fputs("</failure>", out);
        }
        fputs("</testcase>\n", out);
    }
    fputs("  </testsuite>\n", out);
}

metric_status write_results_junit(FILE *out, const void *subject, metric_error *error)
{
    (void)error;
    const struct diff_results *results = subject;
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n", out);
    for (uint32_t v = 0; v < results->count; v++)
        write_suite(out, &results->all[v]);
    fputs("</testsuites>\n", out);
    return METRIC_OK;
}
