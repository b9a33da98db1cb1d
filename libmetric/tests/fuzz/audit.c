// SPIR-V, with the directives that the source in its debug information holds.
#include "fuzz.h"
#include "plugin/audit/module.h"
#include "plugin/audit/shader.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_WORDS = 1 << 12,
    MAX_AUDITED_SHAPES = 2 // more would only take longer
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct shader_facts facts;
    metric_error error = {""};
    metric_status status =
        metric_shader_read_directives(&facts, "a", (const char *)data, size, &error);
    if (status == METRIC_OK && facts.shape_count <= MAX_AUDITED_SHAPES &&
        facts.constant_count < 2) {
        struct module module = {0};
        status =
            metric_shader_audit(&facts, "a", (const uint32_t *)data, size / 4, &module, &error);
        metric_module_free(&module);
    }
    REQUIRE(status == METRIC_OK || (status == METRIC_ERR_ARGUMENT && error.message[0]));
    return 0;
}

static uint32_t length_of(uint32_t first_word)
{
    return first_word >> SpvWordCountShift;
}

// Where a random instruction starts; 0 if there is none.
static size_t pick_instruction(const uint32_t *words, size_t count, unsigned *seed)
{
    size_t picked = 0;
    for (size_t at = HEADER_WORDS, n = 1; at < count; at += length_of(words[at]), n++) {
        if (!length_of(words[at]) || length_of(words[at]) > count - at)
            break;
        if ((size_t)rand_r(seed) % n == 0)
            picked = at;
    }
    return picked;
}

static uint32_t pick_operand(const uint32_t *words, uint32_t old, unsigned *seed)
{
    const uint32_t random = (uint32_t)rand_r(seed), ids = MAX(words[3], 1);
    const uint32_t choices[] = {random % ids, random % 48, old + random % 5 - 2,
                                (1U << random % 32) - random / 32 % 2};
    return choices[(size_t)rand_r(seed) % COUNT_OF(choices)];
}

// Returns the new number of words.
static size_t mutate_instruction(uint32_t *words, size_t count, size_t capacity, unsigned *seed)
{
    const size_t at = pick_instruction(words, count, seed), length = length_of(words[at]);
    const int kind = rand_r(seed) % 8;
    if (!at)
        return count;
    if (kind == 0) {
        memmove(&words[at], &words[at + length], (count - at - length) * sizeof *words);
        return count - length;
    }
    if (kind == 1 && count + length <= capacity) {
        memmove(&words[at + length], &words[at], (count - at) * sizeof *words);
        count += length;
    }
    if (kind == 2 || length == 1) {
        words[at] += (uint32_t)(rand_r(seed) % 17 - 8);
    } else {
        uint32_t *operand = &words[at + 1 + (size_t)rand_r(seed) % (length - 1)];
        *operand = pick_operand(words, *operand, seed);
    }
    return count;
}

// Changes to bytes seldom get past the validator, behind which our own code lies.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    static uint32_t words[MAX_WORDS];
    if (size / 4 <= HEADER_WORDS || size > sizeof words || rand_r(&seed) % 4 == 0)
        return LLVMFuzzerMutate(data, size, capacity);
    memcpy(words, data, size);
    size = 4 * mutate_instruction(words, size / 4, MIN(capacity / 4, MAX_WORDS), &seed);
    memcpy(data, words, size);
    return size;
}
