// The build step that audits a shader in every specialisation, and writes it as C.
//
// usage: pack-shader SOURCE SPIRV OUTPUT SYMBOL [LAYOUT_HEADER]
#include "plugin/audit/module.h"
#include "plugin/audit/shader.h"

#include <stdio.h>

struct packed {
    struct shader_facts facts;
    size_t word_count;
    uint32_t words[MAX_SHADER_WORDS + 1];
    char source[1 << 20];
};

static metric_status read_file(const char *path, void *data, size_t capacity, size_t *size,
                               metric_error *error)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return FAIL(error, METRIC_ERR_IO, "cannot read %s", path);
    *size = fread(data, 1, capacity, file);
    const bool whole = feof(file);
    fclose(file);
    return whole ? METRIC_OK : FAIL(error, METRIC_ERR_IO, "cannot read all of %s", path);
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
    const struct shader_facts *facts = &packed->facts;
    fputs("static const uint32_t words[] = {", out);
    for (size_t i = 0; i < packed->word_count; i++)
        fprintf(out, "%s0x%x,", i % 12 ? "" : "\n", packed->words[i]);
    fputs("};\nstatic const struct metric_shape shapes[] = {\n", out);
    for (const struct metric_shape *s = facts->shapes; s < facts->shapes + facts->shape_count; s++)
        fprintf(out, "{%u, %u, %u, %u},\n", s->threads, s->tile_x, s->tile_y, s->extra);
    fputs("};\nstatic const uint32_t shared_bytes[] = {", out);
    for (uint32_t s = 0; s < facts->shape_count; s++)
        fprintf(out, "%u,", facts->shared_bytes[s]);
    fprintf(out, "};\nconst struct metric_shader %s = {words, %zu, shapes, %u, %u, {", symbol,
            packed->word_count, facts->shape_count, facts->software_shape);
    for (uint32_t c = 0; c < METRIC_MAX_PASS_CONSTANTS; c++)
        fprintf(out, "0x%x,", facts->permitted[c]);
    fprintf(out, "}, %u, %u, %u, %u, shared_bytes};\n", facts->loads, facts->atomics,
            facts->rounds_to_even, facts->needs_float64);
}

static metric_status pack(struct packed *packed, struct module *module, char **argv,
                          metric_error *error)
{
    size_t size;
    TRY(read_file(argv[1], packed->source, sizeof packed->source, &size, error));
    TRY(metric_shader_read_directives(&packed->facts, argv[1], packed->source, size, error));
    TRY(read_file(argv[2], packed->words, sizeof packed->words, &size, error));
    packed->word_count = size / sizeof *packed->words;
    TRY(metric_shader_audit(&packed->facts, argv[1], packed->words, packed->word_count, module,
                            error));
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
    metric_module_free(&module);
    if (status != METRIC_OK)
        fprintf(stderr, "%s\n", error.message);
    return status != METRIC_OK;
}
