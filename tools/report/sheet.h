// libvmaf's four report formats, byte for byte. The drop-in library uses them too, so they neither
// allocate nor exit.
#ifndef TOOLS_REPORT_SHEET_H
#define TOOLS_REPORT_SHEET_H

#include <metric/metric.h>

#include <stdio.h>

#define LIBVMAF_VERSION "3.2.0"

// A row for each frame and a column for each key. The functions are given `context`.
struct sheet {
    const void *context;
    size_t rows;
    uint32_t columns;
    uint32_t width, height;
    uint32_t precision; // significant digits; 0 for libvmaf's six decimals
    double fps;
    const char *(*key)(const void *context, uint32_t column);
    uint64_t (*frame_number)(const void *context, size_t row);
    // These two return false where there is no value.
    bool (*score)(const void *context, size_t row, uint32_t column, double *value);
    bool (*pool)(const void *context, uint32_t column, struct metric_pooled *pooled);
    // Its name, or NULL past the last.
    const char *(*aggregate)(const void *context, uint32_t index, double *value);
    // Optional: further members of the JSON object, each after a comma.
    void (*more_json)(FILE *out, const void *context);
};

// When libvmaf is given threads, it lists these features' keys first. `feature` may be NULL.
bool leads_with_threads(const char *feature);
// As metric_scorer_aggregate(), but like libvmaf it lists APSNR for unmeasured chroma, as -inf.
const char *libvmaf_aggregate(const metric_scorer *scorer, uint32_t encode, uint32_t index,
                              double *value);

void sheet_write_xml(FILE *out, const struct sheet *sheet);
void sheet_write_json(FILE *out, const struct sheet *sheet);
void sheet_write_csv(FILE *out, const struct sheet *sheet);
void sheet_write_sub(FILE *out, const struct sheet *sheet);

#endif
