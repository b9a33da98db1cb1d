#include "diff/verdict.h"

#include <math.h>
#include <stdlib.h>

uint32_t verdict_add_tally(struct verdict *verdict, const char *name)
{
    verdict->tallies = reallocate(verdict->tallies, verdict->count + 1, sizeof *verdict->tallies);
    verdict->tallies[verdict->count] = (struct tally){.name = format_text("%s", name)};
    return verdict->count++;
}

bool verdict_compare(struct verdict *verdict, uint32_t tally, double expected, double got)
{
    struct tally *row = &verdict->tallies[tally];
    const bool equal = (isnan(expected) && isnan(got)) || expected == got;
    const double difference = equal ? 0 : isnan(expected - got) ? INFINITY : fabs(expected - got);
    const bool agrees = verdict->places == EXACT
                            ? equal && (isnan(got) || !signbit(expected) == !signbit(got))
                            : difference <= 0.5 * pow(10, -verdict->places);
    row->largest = MAX(row->largest, difference);
    row->compared++;
    row->mismatches += !agrees;
    return agrees;
}

void verdict_note(struct verdict *verdict, char *difference)
{
    if (verdict->first_difference)
        free(difference);
    else
        verdict->first_difference = difference;
}

bool verdicts_pass(const struct verdicts *verdicts)
{
    for (uint32_t v = 0; v < verdicts->count; v++) {
        if (verdicts->all[v].first_difference)
            return false;
    }
    return true;
}

void verdicts_free(struct verdicts *verdicts)
{
    for (struct verdict *verdict = verdicts->all; verdicts->count; verdict++, verdicts->count--) {
        for (uint32_t t = 0; t < verdict->count; t++)
            free(verdict->tallies[t].name);
        free(verdict->tallies);
        free(verdict->subject);
        free(verdict->baseline);
        free(verdict->first_difference);
    }
    free(verdicts->all);
}
