#include "diff/diff_result.h"

#include <math.h>
#include <stdlib.h>

uint32_t diff_result_add_tally(struct diff_result *result, const char *name)
{
    result->tallies = reallocate(result->tallies, result->count + 1, sizeof *result->tallies);
    result->tallies[result->count] = (struct tally){.name = format_text("%s", name)};
    return result->count++;
}

bool diff_result_compare(struct diff_result *result, uint32_t tally, double expected, double got)
{
    struct tally *row = &result->tallies[tally];
    const bool equal = (isnan(expected) && isnan(got)) || expected == got;
    const double difference = equal ? 0 : isnan(expected - got) ? INFINITY : fabs(expected - got);
    const bool agrees = result->places == EXACT
                            ? equal && (isnan(got) || !signbit(expected) == !signbit(got))
                            : difference <= 0.5 * pow(10, -result->places);
    row->largest = MAX(row->largest, difference);
    row->compared++;
    row->mismatches += !agrees;
    return agrees;
}

void diff_result_note(struct diff_result *result, char *difference)
{
    if (result->first_difference)
        free(difference);
    else
        result->first_difference = difference;
}

bool diff_results_pass(const struct diff_results *results)
{
    for (uint32_t v = 0; v < results->count; v++) {
        if (results->all[v].first_difference)
            return false;
    }
    return true;
}

void diff_results_free(struct diff_results *results)
{
    for (struct diff_result *result = results->all; results->count; result++, results->count--) {
        for (uint32_t t = 0; t < result->count; t++)
            free(result->tallies[t].name);
        free(result->tallies);
        free(result->subject);
        free(result->baseline);
        free(result->first_difference);
    }
    free(results->all);
}
