// The build step that audits a shader in every specialisation, and writes it as C.
//
// usage: pack-shader SOURCE SPIRV OUTPUT SYMBOL [LAYOUT_HEADER]
//
// Lines of the source say what it can run with:
//     //! shape THREADS TILE_X TILE_Y EXTRA [software]
//     //! constant NAME VALUE...        one line for each of the pass's constants, in order
#include "audit/module.h"

#include <metric/feature.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_SHAPES = 16,
    MAX_WORDS = 1 << 20
};

struct packed {
    struct metric_shader shader;
    struct metric_shape shapes[MAX_SHAPES];
    uint32_t constant_count;
    uint32_t words[MAX_WORDS];
};

static metric_status read_shape(struct packed *packed, char *text, metric_error *error)
{
    uint32_t values[4];
    for (size_t i = 0; i < COUNT_OF(values); i++)
        values[i] = (uint32_t)strtoul(text, &text, 10);
    if (!values[0] || !values[1] || !values[2] || packed->shader.shape_count == MAX_SHAPES)
        return FAIL(error, METRIC_ERR_ARGUMENT, "a shape has a size of 0, or there are too many");
    if (strstr(text, "software"))
        packed->shader.software_shape = packed->shader.shape_count;
    packed->shapes[packed->shader.shape_count++] =
        (struct metric_shape){values[0], values[1], values[2], values[3]};
    return METRIC_OK;
}

static metric_status read_constant(struct packed *packed, char *text, metric_error *error)
{
    uint32_t permitted = 0;
    text += strcspn(text, " ");
    for (char *end;; text = end) {
        const unsigned long value = strtoul(text, &end, 10);
        if (end == text || value > 31)
            break;
        permitted |= 1U << value;
    }
    if (!permitted || *text != '\n' || packed->constant_count == METRIC_MAX_PASS_CONSTANTS)
        return FAIL(error, METRIC_ERR_ARGUMENT, "a constant needs values from 0 to 31");
    packed->shader.permitted[packed->constant_count++] = permitted;
    return METRIC_OK;
}

static metric_status read_source(struct packed *packed, const char *path, metric_error *error)
{
    static const char shape[] = "//! shape ", constant[] = "//! constant ";
    FILE *file = fopen(path, "re");
    if (!file)
        return FAIL(error, METRIC_ERR_IO, "cannot be read");
    for (uint32_t c = 0; c < METRIC_MAX_PASS_CONSTANTS; c++)
        packed->shader.permitted[c] = 1;
    metric_status status = METRIC_OK;
    for (char line[256]; status == METRIC_OK && fgets(line, sizeof line, file);) {
        if (!strncmp(line, shape, strlen(shape)))
            status = read_shape(packed, line + strlen(shape), error);
        else if (!strncmp(line, constant, strlen(constant)))
            status = read_constant(packed, line + strlen(constant), error);
    }
    fclose(file);
    if (status == METRIC_OK && !packed->shader.shape_count)
        return FAIL(error, METRIC_ERR_ARGUMENT, "it lists no shape");
    return status;
}

static metric_status read_words(struct packed *packed, const char *path, metric_error *error)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return FAIL(error, METRIC_ERR_IO, "cannot read %s", path);
    packed->shader.word_count = fread(packed->words, sizeof(uint32_t), MAX_WORDS, file);
    fclose(file);
    return METRIC_OK;
}

// The n-th specialisation, counting through the shapes first; false past the last.
static bool specialisation(const struct packed *packed, uint32_t n, uint32_t *constants)
{
    const struct metric_shape *shape = &packed->shapes[n % packed->shader.shape_count];
    constants[METRIC_ID_THREADS] = shape->threads;
    constants[METRIC_ID_TILE_X] = shape->tile_x;
    constants[METRIC_ID_TILE_Y] = shape->tile_y;
    constants[METRIC_ID_SHAPE_EXTRA] = shape->extra;
    n /= packed->shader.shape_count;
    constants[METRIC_ID_SHUFFLE] = n % 2;
    n /= 2;
    for (uint32_t c = 0; c < METRIC_MAX_PASS_CONSTANTS; c++) {
        uint32_t values = packed->shader.permitted[c];
        const uint32_t count = (uint32_t)__builtin_popcount(values);
        for (uint32_t skip = n % count; skip; skip--)
            values &= values - 1;
        constants[METRIC_ID_PASS + c] = (uint32_t)__builtin_ctz(values);
        n /= count;
    }
    return n == 0;
}

static metric_status audit_all(const struct packed *packed, struct module *module,
                               metric_error *error)
{
    uint32_t constants[SHADER_CONSTANT_COUNT];
    for (uint32_t n = 0; specialisation(packed, n, constants); n++) {
        metric_status status = module_specialise(module, constants, error);
        if (status == METRIC_OK)
            status = module_audit(module, error);
        if (status == METRIC_OK)
            continue;
        explain_more(error, "; with the constants");
        for (uint32_t c = 0; c < METRIC_ID_PASS + packed->constant_count; c++)
            explain_more(error, " %u", constants[c]);
        return status;
    }
    return METRIC_OK;
}

static const char *member_name(const struct module *module, uint32_t type, uint32_t member)
{
    for (uint32_t i = 0; i < module->instruction_count; i++) {
        const uint32_t *words = module->instructions[i].words;
        if (module->instructions[i].opcode == SpvOpMemberName && words[1] == type &&
            words[2] == member)
            return (const char *)&words[3];
    }
    return "member_without_a_name";
}

// Has the C compiler compare each struct that the shader finds in memory with its C twin.
static void write_layout_checks(FILE *out, const struct module *module)
{
    for (uint32_t i = 0; i < module->instruction_count; i++) {
        const uint32_t *words = module->instructions[i].words;
        if (module->instructions[i].opcode != SpvOpMemberDecorate ||
            words[3] != SpvDecorationOffset || module->ids[words[1]].block)
            continue;
        const struct module_id *type = &module->ids[words[1]];
        const char *member = member_name(module, words[1], words[2]);
        fprintf(out,
                "_Static_assert(offsetof(struct %s, %s) == %u && sizeof(struct %s) == %u,\n"
                "               \"C and SPIR-V lay out %s.%s differently, or it has padding\");\n",
                type->name, member, words[4], type->name, (unsigned)type->bytes, type->name,
                member);
    }
}

static void write_shader(FILE *out, const struct packed *packed, const char *symbol)
{
    const struct metric_shader *shader = &packed->shader;
    fputs("static const uint32_t words[] = {", out);
    for (size_t i = 0; i < shader->word_count; i++)
        fprintf(out, "%s0x%x,", i % 12 ? "" : "\n", packed->words[i]);
    fputs("};\nstatic const struct metric_shape shapes[] = {\n", out);
    for (const struct metric_shape *s = packed->shapes; s < packed->shapes + shader->shape_count;
         s++)
        fprintf(out, "{%u, %u, %u, %u},\n", s->threads, s->tile_x, s->tile_y, s->extra);
    fprintf(out, "};\nconst struct metric_shader %s = {words, %zu, shapes, %u, %u, {", symbol,
            shader->word_count, shader->shape_count, shader->software_shape);
    for (uint32_t c = 0; c < METRIC_MAX_PASS_CONSTANTS; c++)
        fprintf(out, "0x%x,", shader->permitted[c]);
    fprintf(out, "}, %u, %u, %d, false, NULL};\n", shader->loads, shader->atomics,
            shader->rounds_to_even);
}

static metric_status pack(struct packed *packed, struct module *module, char **argv,
                          metric_error *error)
{
    TRY(read_source(packed, argv[1], error));
    TRY(read_words(packed, argv[2], error));
    TRY(module_open(module, packed->words, packed->shader.word_count, error));
    TRY(audit_all(packed, module, error));
    module_count_accesses(module, &packed->shader.loads, &packed->shader.atomics);
    packed->shader.rounds_to_even = module_has_capability(module, SpvCapabilityRoundingModeRTE);
    FILE *out = fopen(argv[3], "we");
    if (!out)
        return FAIL(error, METRIC_ERR_IO, "cannot write %s", argv[3]);
    fputs("#include <metric/feature.h>\n", out);
    if (argv[5])
        fprintf(out, "#include \"%s\"\n", argv[5]);
    write_layout_checks(out, module);
    write_shader(out, packed, argv[4]);
    const bool failed = ferror(out);
    return fclose(out) || failed ? FAIL(error, METRIC_ERR_IO, "cannot write %s", argv[3])
                                 : METRIC_OK;
}

int main(int argc, char **argv)
{
    if (argc != 5 && argc != 6) {
        fputs("usage: pack-shader SOURCE SPIRV OUTPUT SYMBOL [LAYOUT_HEADER]\n", stderr);
        return 2;
    }
    static struct packed packed;
    struct module module = {0};
    metric_error error;
    const metric_status status = pack(&packed, &module, argv, &error);
    module_free(&module);
    if (status != METRIC_OK)
        fprintf(stderr, "%s: %s\n", argv[1], error.message);
    return status != METRIC_OK;
}
