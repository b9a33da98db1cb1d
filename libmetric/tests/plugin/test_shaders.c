// A plugin's shaders: compiled, refused with file, line and reason, and cached.
#include "tests/plugin/sample.h"

#include <fcntl.h>
#include <glob.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SHADER(declarations, statement) SAMPLE_START(declarations) statement SAMPLE_END
#define GOOD SHADER("#include \"more.h\"", "")
#define EXTENSION(name) "#extension " name " : require"

#define assert_refused(words) assert_fails(sample_try(0), METRIC_ERR_PLUGIN, words)
#define assert_glsl_refused(glsl, words) (sample_reset(glsl), assert_refused(words))

static char folder[] = "/tmp/metric-test-XXXXXX";

static size_t list_cache(glob_t *entries)
{
    char pattern[64];
    snprintf(pattern, sizeof pattern, "%s/libmetric/*", folder);
    return glob(pattern, 0, NULL, entries) ? 0 : entries->gl_pathc;
}

// Returns how many entries there were.
static size_t empty_cache(void)
{
    glob_t entries = {0};
    const size_t count = list_cache(&entries);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(unlink(entries.gl_pathv[i]), 0);
    globfree(&entries);
    return count;
}

static void compile_errors_name_file_and_line(void **state)
{
    (void)state;
    assert_glsl_refused(SHADER("", "v = w;"), "src/row.comp:7: error: 'w' : undeclared identifier");
    assert_glsl_refused(SHADER("#include \"absent.h\"", ""),
                        "src/row.comp:5: error: '#include' : the plugin does not embed it");
    assert_glsl_refused(SHADER("#include \"row.comp\"", ""), "src/row.comp:");
    sample_reset(GOOD);
    set_contents(&sample.include, "\nwhat;", 6);
    assert_refused("src/more.h:2: error");
    set_contents(&sample.include, "#include \"more.h\"\n", 18);
    assert_refused("nested too deeply");
}

static void forbidden_constructs_name_file_and_line(void **state)
{
    (void)state;
    assert_glsl_refused(SHADER("", "v = uint(sqrt(double(x)));"),
                        "src/row.comp:7: it uses float64");
    assert_glsl_refused(SHADER("shared uint big[THREADS * 257];", "big[x] = x; v = big[args];"),
                        "src/row.comp:7: it has 32896 bytes of shared memory");
    assert_glsl_refused(SHADER("", "uint own[600]; own[x] = x; v = own[args];"),
                        "src/row.comp:7: it has 2400 bytes of Function or Private storage");
    assert_glsl_refused(
        SHADER(EXTENSION("GL_KHR_shader_subgroup_arithmetic"), "v = subgroupAdd(x);"),
        "src/row.comp:7: it uses a subgroup operation");
    assert_glsl_refused(SHADER("layout(binding = 0) buffer b { uint u; };", "v = u;"),
                        "src/row.comp:7: it has a descriptor binding");
    assert_glsl_refused(SHADER(EXTENSION("GL_EXT_shader_explicit_arithmetic_types_float16"),
                               "v = uint(float16_t(x) * 0.3hf);"),
                        "src/row.comp:7: it computes with 16-bit floats");
    assert_glsl_refused(
        SHADER(
            EXTENSION("GL_EXT_shader_atomic_int64") "\n//! needs float64\n"
                                                    "METRIC_POINTER(wide, coherent, uint64_t, 8);",
            "atomicAdd(wide(METRIC_SLOT.sums).value, 1ul);"),
        "src/row.comp:9: it uses a 64-bit atomic outside shared memory");
    assert_glsl_refused(
        SHADER(EXTENSION(
                   "GL_EXT_spirv_intrinsics") "\nspirv_execution_mode("
                                              "extensions = "
                                              "[\"SPV_KHR_subgroup_uniform_control_flow\"], 4421);",
               ""),
        "it needs the extension SPV_KHR_subgroup_uniform_control_flow");
    assert_glsl_refused(SHADER("layout(local_size_y = 2) in;", ""), "not THREADS by 1 by 1");
}

static void shared_memory_is_counted_for_each_shape_with_its_padding(void **state)
{
    (void)state;
    sample_reset(SHADER("//! shape 64 64 1 0\nstruct s { uint a; uvec3 b; uint c; };"
                        "shared s one[THREADS]; shared uvec3 two[5];",
                        "one[x].c = two[x].y = x; v = one[args].c + two[args].y;"));
    metric_plugin *plugin = NULL;
    assert_ok(metric_plugin_create(NULL, &sample.manifest, 0, &plugin, &last_error));
    const uint32_t *bytes = ((struct plugin *)plugin)->shaders[0].shader.shared_bytes;
    assert_int_equal(bytes[0], 32 * 32 + 5 * 16);
    assert_int_equal(bytes[1], 64 * 32 + 5 * 16);
    metric_plugin_unload(&plugin);
}

// The audit would refuse the unrolled loop if the optimiser had dropped its marks.
static void exact_floats_stay_precise(void **state)
{
#define EXACT "#include \"metric/float.glsl\""
#define POWERS(qualifier)                                                                          \
    qualifier " float f = x; [[unroll]] for (int i = 0; i < 4; i++) f = f * f + 0.5; v = f < 0.0 " \
              "? 1 : 0;"
    assert_glsl_refused(SHADER(EXACT, POWERS("")), "src/row.comp:7: it declares its rounding, but");
    sample_reset(SHADER(EXACT, POWERS("precise")));
    sample_check_score(*state, 0);
}

static void directives_are_read_or_refused(void **state)
{
    (void)state;
    assert_glsl_refused("void main() {}", "src/row.comp: it lists no shape");
    assert_glsl_refused(SHADER("//! shape 32 0 1 0", ""), "src/row.comp:5: a shape is");
    assert_glsl_refused(SHADER("//! shape 32 1 1 0 fast", ""), ":5: a shape can only end with");
    assert_glsl_refused(SHADER("//! constant A 0 32", ""), ":5: a constant needs a name");
    assert_glsl_refused(SHADER("//! constant 0 1", ""), ":5: a constant needs a name");
    assert_glsl_refused(SHADER("//! needs float16", ""), ":5: the only need");
#define TEN "//! constant A 0 1 2 3 4 5 6 7 8 9\n"
    assert_glsl_refused(SHADER(TEN TEN TEN TEN, ""), "more than 1024 combinations");
    sample_reset("\xef\xbb\xbf" SHADER("\t//!needs  float64 // why\r\n//! A remark.\r",
                                       "v = uint(sqrt(double(x)));"));
    assert_ok(sample_try(0));
}

static void a_pass_must_fit_its_shader(void **state)
{
    sample_reset(GOOD);
    sample.pass.args_size = 0;
    assert_fails(sample_try_scorer(*state), METRIC_ERR_PLUGIN,
                 "0 bytes of arguments, but its shader takes 4");
    sample_reset(GOOD);
    sample.pass.height = 65536;
    assert_fails(sample_try_scorer(*state), METRIC_ERR_PLUGIN, "1 to 65535 tiles");
    sample_reset(GOOD);
    sample.pass.constants[0] = 1;
    assert_fails(sample_try_scorer(*state), METRIC_ERR_ARGUMENT, "not audited");
}

static void spirv_is_validated_and_audited(void **state)
{
    sample_reset(GOOD);
    metric_plugin *source = NULL;
    assert_ok(metric_plugin_create(NULL, &sample.manifest, 0, &source, &last_error));
    struct checked_shader *compiled = ((struct plugin *)source)->shaders[0].checked;
    const size_t size = compiled->word_count * sizeof(uint32_t);
    sample.shader = (struct metric_plugin_file){.name = "row.spv", .kind = METRIC_FILE_SPIRV};
    set_contents(&sample.shader, compiled->words, size);
    assert_refused("SPIR-V needs directives");
    sample.shader.directives = "//! shape 64 64 1 0";
    sample_check_score(*state, 0);
    set_contents(&sample.shader, compiled->words, size - 4);
    assert_refused("row.spv: invalid SPIR-V");
    set_contents(&sample.shader, compiled->words, size - 1);
    assert_refused("row.spv: not SPIR-V");
    set_contents(&sample.shader, compiled->words + 1, size - 4);
    assert_refused("row.spv: not SPIR-V");
    set_contents(&sample.shader, compiled->words, size);
    sample.shader.directives = "//! shape 512 512 1 0";
    assert_refused(
        "row.spv: a workgroup must have 1 to 256 invocations (in the shape 512 512 1 0)");
    metric_plugin_unload(&source);
}

static ino_t inode_of(const char *path)
{
    struct stat facts;
    assert_int_equal(stat(path, &facts), 0);
    return facts.st_ino;
}

// Writing an entry gives it a new inode.
static void the_cache_is_used_but_never_trusted(void **state)
{
    empty_cache();
    sample_reset(GOOD);
    assert_ok(sample_try(METRIC_PLUGIN_NO_CACHE));
    assert_int_equal(empty_cache(), 0);
    assert_ok(sample_try(0));
    glob_t entries = {0};
    assert_int_equal(list_cache(&entries), 1);
    const char *path = entries.gl_pathv[0];
    for (int damage = 0; damage < 3; damage++) {
        const int file = open(path, O_WRONLY | O_CLOEXEC);
        const ino_t before = inode_of(path);
        if (damage == 1)
            assert_int_equal(pwrite(file, "damage", 6, 1000), 6);
        if (damage == 2)
            assert_int_equal(ftruncate(file, 100), 0);
        sample_check_score(*state, 0);
        assert_int_equal(inode_of(path) != before, damage > 0);
        close(file);
    }
    globfree(&entries);
    set_contents(&sample.include, "#error changed\n", 15);
    assert_refused("changed");
    assert_int_equal(empty_cache(), 1);
}

static void *load_once(void *status)
{
    metric_plugin *plugin = NULL;
    *(metric_status *)status = metric_plugin_create(NULL, &sample.manifest, 0, &plugin, NULL);
    metric_plugin_unload(&plugin);
    return NULL;
}

static void threads_can_load_at_once(void **state)
{
    (void)state;
    empty_cache();
    sample_reset(GOOD);
    pthread_t threads[4];
    metric_status statuses[COUNT_OF(threads)];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, load_once, &statuses[i]), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        pthread_join(threads[i], NULL);
        assert_int_equal(statuses[i], METRIC_OK);
    }
    assert_int_equal(empty_cache(), 1);
}

static int set_up(void **state)
{
    // The driver's own cache would stay behind in the folder.
    setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
    *state = open_vulkan(0);
    return !mkdtemp(folder) || setenv("XDG_CACHE_HOME", folder, 1);
}

static int tear_down(void **state)
{
    metric_device *device = *state;
    close_vulkan(&device);
    empty_cache();
    return chdir(folder) || rmdir("libmetric") || rmdir(folder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(compile_errors_name_file_and_line),
        cmocka_unit_test(forbidden_constructs_name_file_and_line),
        cmocka_unit_test(shared_memory_is_counted_for_each_shape_with_its_padding),
        cmocka_unit_test(exact_floats_stay_precise),
        cmocka_unit_test(directives_are_read_or_refused),
        cmocka_unit_test(a_pass_must_fit_its_shader),
        cmocka_unit_test(spirv_is_validated_and_audited),
        cmocka_unit_test(the_cache_is_used_but_never_trusted),
        cmocka_unit_test(threads_can_load_at_once),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
