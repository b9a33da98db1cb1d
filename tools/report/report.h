// A finished run, as all the writers see it.
#ifndef TOOLS_REPORT_REPORT_H
#define TOOLS_REPORT_REPORT_H

#include "common/settings.h"
#include "report/sheet.h"
#include "report/stills.h"
#include "report/table.h"

enum {
    REPORT_FORMAT_VERSION = 1
};

struct report {
    const struct settings *settings;
    const struct inputs *inputs;
    const struct metric_device_info *device; // the first of those that scored
    uint32_t device_count;
    const struct table *table;
    const struct stills *stills;
    uint32_t main_output; // the first model's score, or else the first output
    uint32_t precision;   // significant digits; 0 for libvmaf's six decimals
    uint32_t encode;      // the one that a libvmaf-style report is about
    double fps;
};

static inline const char *report_key(const struct report *report, uint32_t output)
{
    return report->table->keys[output].name;
}

static inline const struct input *report_input(const struct report *report, uint32_t encode)
{
    return &report->inputs->all[1 + encode];
}

// Each takes a struct report. formats.c has libvmaf's four.
void write_xml(FILE *out, const void *context);
void write_json(FILE *out, const void *context);
void write_csv(FILE *out, const void *context);
void write_sub(FILE *out, const void *context);
void write_summary(FILE *out, const void *context);
// What libvmaf's command prints for someone at a terminal.
void write_libvmaf_summary(FILE *out, const void *context);
void write_html(FILE *out, const void *context);

// provenance.c: how the scores were made, as a JSON object two spaces in.
void write_provenance(FILE *out, const struct report *report);

// summary.c
struct digest {
    double kilobits_per_second; // 0 if the encode is not compressed
    struct metric_pooled pooled;
    double p5, p1;
};
double report_bit_rate(const struct report *report, uint32_t encode);
struct digest report_digest(const struct report *report, uint32_t encode, uint32_t output);
// Whether the summary and the page show this output.
bool report_is_headline(const struct report *report, uint32_t output);
// The rate that times are worked out with.
double assumed_rate(const struct video *video);

#endif
