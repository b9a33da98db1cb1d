#include "diff/verdict.h"
#include "report/escape.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static void write_table(FILE *out, const struct verdict *verdict)
{
    int width = (int)strlen("metric");
    for (uint32_t t = 0; t < verdict->count; t++)
        width = MAX(width, (int)strlen(verdict->tallies[t].name));
    put_plain_text(out, verdict->subject, "");
    fputs("\nagainst ", out);
    put_plain_text(out, verdict->baseline, "");
    if (verdict->runs)
        fprintf(out, ", %u run%s", verdict->runs, verdict->runs == 1 ? "" : "s");
    fprintf(out, verdict->places == EXACT ? ", identical bits\n" : ", to %d places\n",
            verdict->places);
    fprintf(out, "%-*s  %12s  %10s\n", width, "metric", "max_abs_diff", "mismatches");
    for (const struct tally *row = verdict->tallies; row < verdict->tallies + verdict->count;
         row++) {
        put_plain_text(out, row->name, "");
        fprintf(out, "%*s  %12.3g  %10" PRIu64 "  %s\n", width - (int)strlen(row->name), "",
                row->largest, row->mismatches, row->mismatches ? "FAIL" : "OK");
    }
    if (verdict->first_difference) {
        fputs("first difference: ", out);
        put_plain_text(out, verdict->first_difference, "");
        fputc('\n', out);
    }
}

void write_verdicts_text(FILE *out, const void *context)
{
    const struct verdicts *verdicts = context;
    for (uint32_t v = 0; v < verdicts->count; v++) {
        fputs(v ? "\n" : "", out);
        write_table(out, &verdicts->all[v]);
    }
}

static void put_member(FILE *out, const char *key, const char *text)
{
    fprintf(out, "      \"%s\": ", key);
    put_json_string(out, text);
    fputs(",\n", out);
}

static void write_json_verdict(FILE *out, const struct verdict *verdict)
{
    put_member(out, "subject", verdict->subject);
    put_member(out, "baseline", verdict->baseline);
    if (verdict->runs) {
        put_member(out, "device", verdict->device.name);
        put_member(out, "driver", verdict->device.driver);
        put_member(out, "uuid", verdict->device.uuid);
        fprintf(out, "      \"api\": \"%u.%u\",\n      \"runs\": %u,\n",
                verdict->device.vulkan_major, verdict->device.vulkan_minor, verdict->runs);
    }
    put_member(out, "first_difference", verdict->first_difference);
    fprintf(out, verdict->places == EXACT ? "      \"places\": null,\n" : "      \"places\": %d,\n",
            verdict->places);
    fputs("      \"metrics\": [", out);
    for (const struct tally *row = verdict->tallies; row < verdict->tallies + verdict->count;
         row++) {
        fprintf(out, "%s\n        {\"name\": ", row > verdict->tallies ? "," : "");
        put_json_string(out, row->name);
        fprintf(out,
                isfinite(row->largest) ? ", \"max_abs_diff\": %.17g" : ", \"max_abs_diff\": null",
                row->largest);
        fprintf(out, ", \"compared\": %" PRIu64 ", \"mismatches\": %" PRIu64 "}", row->compared,
                row->mismatches);
    }
    fputs("\n      ]\n", out);
}

void write_verdicts_json(FILE *out, const void *context)
{
    const struct verdicts *verdicts = context;
    fprintf(out, "{\n  \"format_version\": 1,\n  \"equal\": %s,\n  \"comparisons\": [",
            verdicts_pass(verdicts) ? "true" : "false");
    for (uint32_t v = 0; v < verdicts->count; v++) {
        fputs(v ? ",\n    {\n" : "\n    {\n", out);
        write_json_verdict(out, &verdicts->all[v]);
        fputs("    }", out);
    }
    fputs("\n  ]\n}\n", out);
}

static void write_suite(FILE *out, const struct verdict *verdict)
{
    uint32_t failures = 0;
    for (uint32_t t = 0; t < verdict->count; t++)
        failures += verdict->tallies[t].mismatches > 0;
    fputs("  <testsuite name=\"", out);
    put_markup_text(out, verdict->subject);
    fprintf(out, "\" tests=\"%u\" failures=\"%u\">\n", verdict->count, failures);
    for (const struct tally *row = verdict->tallies; row < verdict->tallies + verdict->count;
         row++) {
        fputs("    <testcase classname=\"metric-diff\" name=\"", out);
        put_markup_text(out, row->name);
        fputs("\">", out);
        if (row->mismatches) {
            fprintf(out, "<failure message=\"%" PRIu64 " mismatches, by up to %g\">",
                    row->mismatches, row->largest);
            put_markup_text(out, verdict->first_difference);
            fputs("</failure>", out);
        }
        fputs("</testcase>\n", out);
    }
    fputs("  </testsuite>\n", out);
}

void write_verdicts_junit(FILE *out, const void *context)
{
    const struct verdicts *verdicts = context;
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n", out);
    for (uint32_t v = 0; v < verdicts->count; v++)
        write_suite(out, &verdicts->all[v]);
    fputs("</testsuites>\n", out);
}
