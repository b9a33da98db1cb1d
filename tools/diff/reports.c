// Compares two saved reports, value by value. What only one of them has is a mismatch.
#include "diff/compare.h"
#include "diff/saved.h"

#include <math.h>
#include <stdlib.h>

// By frame, with the pooled values last, so that the first difference is the earliest.
static int order(const void *a, const void *b)
{
    const struct saved_value *first = a, *second = b;
    if (first->place != second->place)
        return (uint64_t)first->place < (uint64_t)second->place ? -1 : 1;
    return (first->key > second->key) - (first->key < second->key);
}

static void note(struct verdict *verdict, const struct saved_value *value, char *what)
{
    const char *key = verdict->tallies[value->key].name;
    verdict_note(verdict,
                 value->place < 0
                     ? format_text("%s of %s %s", place_names[value->place - PLACE_MIN], key, what)
                     : format_text("frame %lld: %s %s", (long long)value->place, key, what));
    free(what);
}

static void merge(struct verdict *verdict, const struct saved saved[2])
{
    const bool pooled = saved[0].has_pooled && saved[1].has_pooled;
    const struct saved_value *a = saved[0].values, *b = saved[1].values;
    const struct saved_value *a_end = a + saved[0].count, *b_end = b + saved[1].count;
    while (a < a_end || b < b_end) {
        const int side = a == a_end ? 1 : b == b_end ? -1 : order(a, b);
        const struct saved_value *value = side > 0 ? b : a;
        if (value->place < 0 && !pooled)
            return;
        if (side) {
            verdict->tallies[value->key].mismatches++;
            verdict->tallies[value->key].largest = INFINITY;
            note(verdict, value,
                 format_text("is only in %s", side < 0 ? verdict->subject : verdict->baseline));
        } else if (!verdict_compare(verdict, a->key, b->value, a->value)) {
            note(verdict, value, format_text("is %.17g against %.17g", a->value, b->value));
        }
        a += side <= 0;
        b += side >= 0;
    }
}

// Such as an aggregate, when the other report is a CSV.
static void drop_uncompared(struct verdict *verdict)
{
    uint32_t kept = 0;
    for (uint32_t t = 0; t < verdict->count; t++) {
        if (verdict->tallies[t].compared || verdict->tallies[t].mismatches)
            verdict->tallies[kept++] = verdict->tallies[t];
        else
            free(verdict->tallies[t].name);
    }
    verdict->count = kept;
}

bool compare_reports(const char *first, const char *second, int places, struct verdicts *verdicts,
                     metric_error *error)
{
    struct words keys = {0};
    struct saved saved[2] = {0};
    const bool read =
        saved_read(first, &keys, &saved[0], error) && saved_read(second, &keys, &saved[1], error);
    struct verdict *verdict = verdicts->all = allocate(verdicts->count = 1, sizeof *verdict);
    *verdict = (struct verdict){.subject = format_text("%s", first),
                                .baseline = format_text("%s", second),
                                .places = places};
    for (uint32_t k = 0; k < keys.count; k++) {
        verdict_add_tally(verdict, keys.items[k]);
        free((char *)keys.items[k]);
    }
    if (read && verdict->tallies) {
        for (int i = 0; i < 2; i++)
            qsort(saved[i].values, saved[i].count, sizeof *saved[i].values, order);
        merge(verdict, saved);
        drop_uncompared(verdict);
    }
    free(keys.items);
    free(saved[0].values);
    free(saved[1].values);
    return read;
}
