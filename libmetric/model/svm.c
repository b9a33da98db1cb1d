// Reads a regressor in libsvm's text format.
#include "model/model.h"
#include "os/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MALFORMED(...) FAIL(error, METRIC_ERR_MODEL, "the regressor " __VA_ARGS__)

static const char blanks[] = " \t\r";

static bool read_number(const char *word, double *number)
{
    if (!word)
        return false;
    char *end;
    *number = strtod(word, &end);
    return end != word && !*end && isfinite(*number);
}

static bool is(const char *word, const char *wanted)
{
    return word && !strcmp(word, wanted);
}

static metric_status read_header(struct svm *svm, char **text, metric_error *error)
{
    bool nu_svr = false, rbf = false, gamma = false, rho = false, ended = false;
    double count = -1;
    while (*text && !ended) {
        char *rest;
        const char *key = strtok_r(strsep(text, "\n"), blanks, &rest);
        const char *value = key ? strtok_r(NULL, blanks, &rest) : NULL;
        ended = is(key, "SV");
        nu_svr |= is(key, "svm_type") && is(value, "nu_svr");
        rbf |= is(key, "kernel_type") && is(value, "rbf");
        gamma |= is(key, "gamma") && read_number(value, &svm->gamma);
        rho |= is(key, "rho") && read_number(value, &svm->rho);
        if (is(key, "total_sv") && !read_number(value, &count))
            count = -1;
    }
    if (!nu_svr || !rbf)
        return MALFORMED("must have svm_type nu_svr and kernel_type rbf");
    if (!gamma || !rho || !ended)
        return MALFORMED("lacks gamma, rho or the line SV");
    if (count < 1 || count > MAX_SUPPORT_VECTORS || count != floor(count))
        return MALFORMED("must have a total_sv from 1 to %d", MAX_SUPPORT_VECTORS);
    svm->count = (uint32_t)count;
    return METRIC_OK;
}

static bool read_vector(char *line, uint32_t inputs, double *row)
{
    char *rest;
    if (!line || !read_number(strtok_r(line, blanks, &rest), &row[0]))
        return false;
    unsigned long previous = 0;
    for (char *word; (word = strtok_r(NULL, blanks, &rest));) {
        const unsigned long index = strtoul(word, &word, 10);
        if (*word != ':' || index <= previous || index > inputs ||
            !read_number(word + 1, &row[index]))
            return false;
        previous = index;
    }
    return true;
}

static metric_status read_all(struct svm *svm, char *text, uint32_t inputs, metric_error *error)
{
    TRY(read_header(svm, &text, error));
    // This is checked first, so that a short file cannot claim much memory.
    if (!text || strlen(text) < svm->count)
        return MALFORMED("has fewer support vectors than total_sv says");
    svm->rows = calloc((size_t)svm->count * (inputs + 1), sizeof(double));
    if (!svm->rows)
        return FAIL_MEMORY(error);
    for (uint32_t i = 0; i < svm->count; i++) {
        if (!read_vector(strsep(&text, "\n"), inputs, &svm->rows[(size_t)i * (inputs + 1)]))
            return MALFORMED("lacks support vector %u, or it is not a weight and INDEX:VALUE pairs "
                             "with rising indices up to %u",
                             i + 1, inputs);
    }
    if (text && text[strspn(text, " \t\r\n")])
        return MALFORMED("has more support vectors than total_sv says");
    return METRIC_OK;
}

metric_status metric_svm_parse(struct svm *svm, const char *text, uint32_t inputs,
                               metric_error *error)
{
    char *copy = strdup(text);
    if (!copy)
        return FAIL_MEMORY(error);
    const metric_status status = read_all(svm, copy, inputs, error);
    free(copy);
    return status;
}
