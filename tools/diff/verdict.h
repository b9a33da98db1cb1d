// What a comparison found, and its three printed forms.
#ifndef TOOLS_DIFF_VERDICT_H
#define TOOLS_DIFF_VERDICT_H

#include "common/messages.h"

#include <stdio.h>

enum {
    EXACT = -1
};

struct tally {
    char *name;
    double largest; // absolute difference; infinite if one side has no number
    uint64_t compared, mismatches;
};

// One device against the CPU, or one report against another.
struct verdict {
    char *subject, *baseline;
    struct metric_device_info device; // zeroed for reports
    int places;                       // decimals that must agree, or EXACT
    uint32_t runs;
    struct tally *tallies;
    uint32_t count;
    char *first_difference;
};

struct verdicts {
    struct verdict *all;
    uint32_t count;
};

// Adds a row and returns its index.
uint32_t verdict_add_tally(struct verdict *verdict, const char *name);
// False for a mismatch. Two NaNs are equal.
bool verdict_compare(struct verdict *verdict, uint32_t tally, double expected, double got);
// Takes the text over, and keeps it if it is the first.
void verdict_note(struct verdict *verdict, char *difference);
bool verdicts_pass(const struct verdicts *verdicts);
void verdicts_free(struct verdicts *verdicts);

// print.c: each takes a struct verdicts.
void write_verdicts_text(FILE *out, const void *context);
void write_verdicts_json(FILE *out, const void *context);
void write_verdicts_junit(FILE *out, const void *context);

#endif
