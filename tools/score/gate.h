// --fail-below: conditions that every encode must meet.
#ifndef TOOLS_SCORE_GATE_H
#define TOOLS_SCORE_GATE_H

#include "report/report.h"

enum statistic {
    STAT_MEAN,
    STAT_HARMONIC_MEAN,
    STAT_MIN,
    STAT_PERCENTILE
};

struct condition {
    const char *text;
    int key_length; // of the KEY that begins the text; 0 for the first model
    enum statistic statistic;
    double percent, least;
    uint32_t output;
};

struct gate {
    struct condition *conditions;
    uint32_t count;
};

// A flag's parser; `target` is the gate.
bool gate_add(void *target, const char *flag, const char *text, metric_error *error);
// Finds each condition's output, before any frame is scored.
bool gate_bind(struct gate *gate, const struct table *table, metric_error *error);
// Names each miss.
void gate_judge(const struct gate *gate, const struct report *report,
                const struct listener *misses);

#endif
