// Makes each allocation of a program that uses libvmaf's interface fail in turn. Its calls must
// give the right scores and report, or an error code, and leak nothing.
#include "tests/compat/support.h"
#include "tests/faults/allocator.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    FRAMES = 3
};

struct program {
    VmafContext *vmaf;
    VmafModel *model;
    VmafFeatureDictionary *options;
    VmafPicture pair[2];
    double scores[2];
};

static int set_up(struct program *program, unsigned threads)
{
    int code = vmaf_init(&program->vmaf, (VmafConfiguration){.n_threads = threads});
    if (!code)
        code = vmaf_model_load_from_path(&program->model, &(VmafModelConfig){0}, TOY_MODEL);
    if (!code)
        code = vmaf_use_features_from_model(program->vmaf, program->model);
    if (!code)
        code = vmaf_feature_dictionary_set(&program->options, "enable_apsnr", "true");
    if (!code)
        code = vmaf_use_feature(program->vmaf, "psnr", program->options);
    if (code)
        return code;
    program->options = NULL;
    return vmaf_import_feature_score(program->vmaf, "imported", 1, 0);
}

static int send_frame(struct program *program, unsigned frame)
{
    for (int side = 0; side < 2; side++) {
        const int code = vmaf_picture_alloc(&program->pair[side], VMAF_PIX_FMT_YUV420P, 8, 64, 48);
        if (code)
            return code;
        paint(&program->pair[side], frame, side);
    }
    return vmaf_read_pictures(program->vmaf, &program->pair[0], &program->pair[1], frame);
}

static int run(struct program *program, unsigned threads, const char *report)
{
    int code = set_up(program, threads);
    for (unsigned frame = 0; !code && frame < FRAMES; frame++)
        code = send_frame(program, frame);
    if (!code)
        code = flush(program->vmaf);
    if (!code)
        code = vmaf_score_pooled(program->vmaf, program->model, VMAF_POOL_METHOD_MEAN,
                                 &program->scores[0], 0, FRAMES - 1);
    if (!code)
        code = vmaf_feature_score_at_index(program->vmaf, "psnr_y", &program->scores[1], 1);
    if (!code)
        code = vmaf_write_output(program->vmaf, report, VMAF_OUTPUT_FORMAT_JSON);
    vmaf_picture_unref(&program->pair[0]);
    vmaf_picture_unref(&program->pair[1]);
    vmaf_feature_dictionary_free(&program->options);
    vmaf_model_destroy(program->model);
    vmaf_close(program->vmaf);
    return code;
}

static json_t *load_report(const char *path)
{
    json_t *report = json_load_file(path, 0, NULL);
    assert_int_equal(json_object_del(report, "fps"), 0);
    return report;
}

static void sweep(unsigned threads, bool stays_out)
{
    const char *path = scratch_file("");
    struct program wanted = {0};
    assert_done(run(&wanted, threads, path));
    json_t *wanted_report = load_report(path);
    long point = 1;
    for (bool reached = true; reached; point++) {
        struct program program = {0};
        allocator = (struct allocator){.point = point, .stays_out = stays_out};
        const int code = run(&program, threads, path);
        allocator.point = 0;
        reached = allocator.calls >= point;
        if (allocator.live || (code && (code != -ENOMEM || !reached)))
            fail_msg("point %ld: code %d, and %ld blocks leak", point, code, allocator.live);
        if (code)
            continue;
        assert_memory_equal(program.scores, wanted.scores, sizeof wanted.scores);
        json_t *report = load_report(path);
        if (!json_equal(report, wanted_report))
            fail_msg("point %ld: the report is wrong", point);
        json_decref(report);
    }
    assert_true(point > 100);
    printf("the drop-in with %u threads: %ld points\n", threads, point - 2);
    json_decref(wanted_report);
    unlink(path);
}

static void allocations_fail_in_the_drop_in(void **state)
{
    (void)state;
    for (unsigned threads = 0; threads <= 2; threads += 2) {
        sweep(threads, false);
        sweep(threads, true);
    }
}

int main(void)
{
    json_set_alloc_funcs(malloc, free);
    const struct CMUnitTest tests[] = {cmocka_unit_test(allocations_fail_in_the_drop_in)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
