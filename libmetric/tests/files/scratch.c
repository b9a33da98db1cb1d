#include "tests/files/scratch.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char folder[32];
static unsigned removed_files;

// A moving pattern at 64x48 divided by `shrink`, with its levels rounded down to `step`.
static void write_clip(const char *path, unsigned shrink, unsigned step)
{
    FILE *out = fopen(path, "wb");
    assert_non_null(out);
    fprintf(out, "YUV4MPEG2 W%u H%u F25:1 Ip A1:1 C420jpeg\n", 64 / shrink, 48 / shrink);
    for (unsigned frame = 0; frame < LADDER_FRAMES; frame++) {
        fputs("FRAME\n", out);
        for (unsigned y = 0; y < 48 + 24; y += shrink) {
            for (unsigned x = 3 * frame; x < 3 * frame + 64; x += shrink)
                fputc((int)(16 + (x * x / 19 + x * y / 17) % 200 / step * step), out);
        }
    }
    assert_int_equal(fclose(out), 0);
}

int scratch_enter(void **state)
{
    (void)state;
    snprintf(folder, sizeof folder, "/tmp/metric-files-XXXXXX");
    if (!mkdtemp(folder) || chdir(folder))
        return -1;
    write_clip("reference.y4m", 1, 1);
    write_clip("same.y4m", 1, 9);
    write_clip("small.y4m", 2, 5);
    return 0;
}

int scratch_leave(void **state)
{
    (void)state;
    remove_tree(folder);
    return chdir("/");
}

struct metric_files_params ladder_params(void)
{
    static const char *const encodes[] = {"same.y4m", "small.y4m"};
    static const char *const model = "path=" TESTDATA "/toy_model.json";
    static const char *const feature = "psnr=enable_apsnr=true";
    static const struct metric_device_params cpu = {
        .size = sizeof cpu, .backend = METRIC_BACKEND_CPU, .threads = 2};
    return *METRIC_FILES_PARAMS(.reference = "reference.y4m", .encodes = encodes, .encode_count = 2,
                                .models = &model, .model_count = 1, .features = &feature,
                                .feature_count = 1, .device_params = &cpu,
                                .scaler = metric_files_scaler(0));
}

char *read_whole_file(const char *path, size_t *size)
{
    struct stat facts;
    if (stat(path, &facts))
        fail_msg("%s is missing", path);
    char *bytes = calloc((size_t)facts.st_size + 1, 1);
    FILE *in = fopen(path, "rb");
    assert_true(bytes && in);
    *size = fread(bytes, 1, (size_t)facts.st_size, in);
    fclose(in);
    return bytes;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts, (void)place;
    removed_files += kind != FTW_DP;
    return remove(path);
}

unsigned remove_tree(const char *path)
{
    removed_files = 0;
    assert_int_equal(nftw(path, remove_entry, 4, FTW_DEPTH | FTW_PHYS), 0);
    return removed_files;
}

static void assert_same_pair(const struct metric_pair *got, const struct metric_pair *wanted)
{
    assert_int_equal(got->frames, wanted->frames);
    assert_int_equal(got->rows, wanted->rows);
    assert_int_equal(got->output_count, wanted->output_count);
    assert_int_equal(got->aggregate_count, wanted->aggregate_count);
    assert_int_equal(got->miss_count, wanted->miss_count);
    assert_int_equal(got->still_count, wanted->still_count);
    assert_string_equal(got->encode->input->name, wanted->encode->input->name);
    for (uint32_t o = 0; o < got->output_count; o++)
        assert_string_equal(got->outputs[o]->name, wanted->outputs[o]->name);
    for (uint64_t r = 0; r < got->rows; r++)
        assert_memory_equal(got->scores + r * got->stride, wanted->scores + r * wanted->stride,
                            got->output_count * sizeof(double));
    assert_memory_equal(got->seconds, wanted->seconds, got->rows * sizeof(double));
    assert_memory_equal(got->aggregates, wanted->aggregates, got->aggregate_count * sizeof(double));
}

void assert_same_result(const struct metric_result *got, const struct metric_result *wanted)
{
    assert_int_equal(got->pair_count, wanted->pair_count);
    assert_int_equal(got->gate_missed, wanted->gate_missed);
    assert_int_equal(got->warning_count, wanted->warning_count);
    for (uint32_t w = 0; w < got->warning_count; w++)
        assert_string_equal(got->warnings[w], wanted->warnings[w]);
    for (uint32_t p = 0; p < got->pair_count; p++)
        assert_same_pair(got->pairs[p], wanted->pairs[p]);
}
