// A parsed SPIR-V module, with what the audit needs to know about each id.
#ifndef METRIC_PLUGIN_AUDIT_MODULE_H
#define METRIC_PLUGIN_AUDIT_MODULE_H

#include "base/memory.h"

#include <metric/layout.h>
#include <spirv/unified1/spirv.h>

enum {
    HEADER_WORDS = 5,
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
    bool explicit_layout, block, precise;
    bool known; // a scalar constant whose value follows
    uint32_t value;
    uint64_t bytes;  // of a type, without padding
    uint64_t extent; // of a type, up to the end of its last part in an explicit layout
    uint64_t padded; // of a type, in the standard layout, which bounds what shared memory takes
    uint32_t alignment;
    uint32_t stride, last_member, last_offset;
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
metric_status metric_module_open(struct module *module, const uint32_t *words, size_t word_count,
                                 metric_error *error);
// Works out all constants and the sizes of all types for one specialisation, and validates that.
metric_status metric_module_specialise(struct module *module,
                                       const uint32_t constants[SHADER_CONSTANT_COUNT],
                                       metric_error *error);
void metric_module_free(struct module *module);

static inline const struct instruction *module_definition(const struct module *module, uint32_t id)
{
    return &module->ids[id].definition;
}

static inline const struct module_id *module_pointee(const struct module *module,
                                                     const struct instruction *variable)
{
    return &module->ids[module_definition(module, variable->type)->words[3]];
}

// Those that give a result.
static inline bool is_atomic(SpvOp opcode)
{
    return opcode == SpvOpAtomicLoad || (opcode >= SpvOpAtomicExchange && opcode <= SpvOpAtomicXor);
}

// In inspect.c.
uint32_t metric_module_scalar_type(const struct module *module, uint32_t type);
// What defines the pointer that an instruction goes through; NULL if there is none.
const struct instruction *metric_module_accessed_pointer(const struct module *module,
                                                         const struct instruction *instruction);
// The line of source behind an instruction, and its file; 0 without debug information.
uint32_t metric_module_locate(const struct module *module, const struct instruction *culprit,
                              const char **file);
bool metric_module_has_capability(const struct module *module, SpvCapability capability);
void metric_module_count_accesses(const struct module *module, uint32_t *loads, uint32_t *atomics);

// The audit of one specialisation.
struct audit {
    const struct module *module;
    uint32_t threads;
    bool float64; // the shader has declared that need
    bool rounds_to_even;
    uint32_t args_bytes, shared_bytes;
    const struct instruction *culprit; // of a failure; can be NULL
};

#define BROKEN(...) FAIL(error, METRIC_ERR_ARGUMENT, __VA_ARGS__)

// In rules.c: fails with the first rule that the module breaks, those of interface.c included.
metric_status metric_audit_rules(struct audit *audit, metric_error *error);
metric_status metric_audit_interface(struct audit *audit, metric_error *error);

#endif
