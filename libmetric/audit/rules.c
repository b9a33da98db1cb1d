// The shader rules. Each forbids something that a driver is known to refuse or to get wrong.
#include "audit/module.h"

#include <inttypes.h>

enum {
    MAX_PRIVATE_BYTES = 2048,
    MAX_SHARED_BYTES = 32768,
    MAX_INVOCATIONS = 256
};

#define BROKEN(...) FAIL(error, METRIC_ERR_ARGUMENT, __VA_ARGS__)

static const struct instruction *definition(const struct module *module, uint32_t id)
{
    return &module->ids[id].definition;
}

static bool is_64_bit(const struct module *module, uint32_t type)
{
    if (definition(module, type)->opcode == SpvOpTypeVector)
        type = definition(module, type)->words[2];
    return module->ids[type].bytes == 8;
}

static bool is_subgroup_operation(SpvOp opcode)
{
    return (opcode >= SpvOpGroupNonUniformElect && opcode <= SpvOpGroupNonUniformQuadSwap) ||
           (opcode >= SpvOpGroupBroadcast && opcode <= SpvOpGroupSMax);
}

static metric_status check_barrier(const struct module *module, const uint32_t *words,
                                   metric_error *error)
{
    const struct module_id *execution = &module->ids[words[1]], *memory = &module->ids[words[2]];
    const uint32_t needed =
        SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsWorkgroupMemoryMask;
    if (execution->value == SpvScopeSubgroup)
        return METRIC_OK;
    if ((module->ids[words[3]].value & needed) != needed || memory->value == SpvScopeSubgroup ||
        memory->value == SpvScopeInvocation)
        return BROKEN("a workgroup barrier lacks acquire-release on shared memory");
    return METRIC_OK;
}

static bool is_on_chip(SpvStorageClass storage)
{
    return storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate ||
           storage == SpvStorageClassWorkgroup;
}

static metric_status check_workgroup(const struct module *module, const struct instruction *mode,
                                     metric_error *error)
{
    const bool by_id = mode->words[2] == SpvExecutionModeLocalSizeId;
    if (!by_id && mode->words[2] != SpvExecutionModeLocalSize)
        return METRIC_OK;
    uint64_t invocations = 1;
    for (int axis = 3; axis < 6; axis++)
        invocations *= MIN(by_id ? module->ids[mode->words[axis]].value : mode->words[axis], 65536);
    return invocations && invocations <= MAX_INVOCATIONS
               ? METRIC_OK
               : BROKEN("a workgroup must have 1 to %d invocations", MAX_INVOCATIONS);
}

static metric_status check_instruction(const struct module *module,
                                       const struct instruction *instruction, metric_error *error)
{
    const uint32_t *words = instruction->words;
    const SpvOp opcode = instruction->opcode;
    if (opcode == SpvOpTypeFloat && words[2] == 64)
        return BROKEN("it uses float64");
    if (is_subgroup_operation(opcode) && is_64_bit(module, instruction->type))
        return BROKEN("it uses 64-bit subgroup arithmetic");
    if (opcode == SpvOpControlBarrier)
        return check_barrier(module, words, error);
    if (opcode == SpvOpTypePointer && is_on_chip(words[2]) && module->ids[words[3]].explicit_layout)
        return BROKEN("a Function, Private or Workgroup type has an explicit layout");
    if (opcode == SpvOpExecutionMode || opcode == SpvOpExecutionModeId)
        return check_workgroup(module, instruction, error);
    return METRIC_OK;
}

metric_status module_audit(const struct module *module, metric_error *error)
{
    uint64_t private_bytes = 0, shared_bytes = 0;
    for (uint32_t i = 0; i < module->instruction_count; i++) {
        const struct instruction *instruction = &module->instructions[i];
        TRY(check_instruction(module, instruction, error));
        if (instruction->opcode != SpvOpVariable || !is_on_chip(instruction->words[3]))
            continue;
        const uint64_t bytes = module->ids[definition(module, instruction->type)->words[3]].bytes;
        *(instruction->words[3] == SpvStorageClassWorkgroup ? &shared_bytes : &private_bytes) +=
            bytes;
    }
    if (private_bytes > MAX_PRIVATE_BYTES)
        return BROKEN("it has %" PRIu64 " bytes of Function or Private storage; the limit is %d, "
                      "and larger scratch belongs in a buffer",
                      private_bytes, MAX_PRIVATE_BYTES);
    if (shared_bytes > MAX_SHARED_BYTES)
        return BROKEN("it has %" PRIu64 " bytes of shared memory; the limit is %d", shared_bytes,
                      MAX_SHARED_BYTES);
    return METRIC_OK;
}

bool module_has_capability(const struct module *module, SpvCapability capability)
{
    for (uint32_t i = 0; i < module->instruction_count; i++) {
        if (module->instructions[i].opcode == SpvOpCapability &&
            module->instructions[i].words[1] == capability)
            return true;
    }
    return false;
}

void module_count_accesses(const struct module *module, uint32_t *loads, uint32_t *atomics)
{
    *loads = *atomics = 0;
    for (uint32_t i = 0; i < module->instruction_count; i++) {
        const struct instruction *instruction = &module->instructions[i];
        const SpvOp opcode = instruction->opcode;
        const bool atomic = opcode >= SpvOpAtomicExchange && opcode <= SpvOpAtomicXor;
        if (!atomic && opcode != SpvOpLoad)
            continue;
        const uint32_t pointer_type = definition(module, instruction->words[3])->type;
        const SpvStorageClass storage = definition(module, pointer_type)->words[2];
        if (storage == SpvStorageClassPhysicalStorageBuffer ||
            storage == SpvStorageClassStorageBuffer)
            ++*(atomic ? atomics : loads);
    }
}
