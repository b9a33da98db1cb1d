// A parsed SPIR-V module, with what the audit needs to know about each id.
#ifndef METRIC_AUDIT_MODULE_H
#define METRIC_AUDIT_MODULE_H

#include "core/support.h"

#include <metric/layout.h>
#include <spirv/unified1/spirv.h>

enum {
    SHADER_CONSTANT_COUNT = METRIC_ID_PASS + METRIC_MAX_PASS_CONSTANTS
};

struct instruction {
    SpvOp opcode;
    uint32_t word_count;
    const uint32_t *words;
    uint32_t type, result; // 0 if it has none
};

struct module_id {
    struct instruction definition;
    const char *name;
    bool explicit_layout, block;
    bool known; // a scalar constant whose value follows
    uint32_t value;
    uint64_t bytes; // of a type, without padding
};

struct module {
    uint32_t *words; // a copy, with the specialisation applied
    size_t word_count;
    struct instruction *instructions;
    uint32_t instruction_count;
    struct module_id *ids;
    struct spv_context_t *context;
};

// Validates as spirv-val does, and parses. `module` starts zeroed; free it even if this fails.
metric_status module_open(struct module *module, const uint32_t *words, size_t word_count,
                          metric_error *error);
// Works out all constants and the sizes of all types for one specialisation, and validates that.
metric_status module_specialise(struct module *module,
                                const uint32_t constants[SHADER_CONSTANT_COUNT],
                                metric_error *error);
void module_free(struct module *module);

// In rules.c: fails with the first of the shader rules that the module breaks.
metric_status module_audit(const struct module *module, metric_error *error);
bool module_has_capability(const struct module *module, SpvCapability capability);
void module_count_accesses(const struct module *module, uint32_t *loads, uint32_t *atomics);

#endif
