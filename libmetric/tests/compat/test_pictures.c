// Pictures: their layout, who owns them, and the preallocated ones.
#include "support.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static VmafPicture painted(enum VmafPixelFormat format, unsigned bpc, unsigned w, unsigned h,
                           bool encode)
{
    VmafPicture pic;
    assert_done(vmaf_picture_alloc(&pic, format, bpc, w, h));
    paint(&pic, 0, encode);
    return pic;
}

static void assert_blank(const VmafPicture *pic)
{
    for (int p = 0; p < 3; p++) {
        assert_int_equal((uintptr_t)pic->data[p] % 32, 0);
        for (ptrdiff_t i = 0; i < pic->stride[p] * pic->h[p]; i++)
            assert_int_equal(((const uint8_t *)pic->data[p])[i], 0);
    }
}

static void pictures_have_libvmaf_s_layout(void **state)
{
    (void)state;
    static const struct {
        enum VmafPixelFormat format;
        unsigned bpc, chroma_w, chroma_h;
        ptrdiff_t stride, chroma_stride;
    } cases[] = {
        {VMAF_PIX_FMT_YUV420P, 8, 32, 16, 96, 32},
        {VMAF_PIX_FMT_YUV422P, 10, 32, 33, 192, 64},
        {VMAF_PIX_FMT_YUV444P, 16, 65, 33, 192, 192},
        {VMAF_PIX_FMT_YUV400P, 8, 0, 0, 96, 0},
    };
    VmafPicture pic;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_done(vmaf_picture_alloc(&pic, cases[i].format, cases[i].bpc, 65, 33));
        assert_int_equal(pic.stride[0], cases[i].stride);
        assert_int_equal(pic.stride[2], cases[i].chroma_stride);
        assert_int_equal(pic.w[2], cases[i].chroma_w);
        assert_int_equal(pic.h[2], cases[i].chroma_h);
        assert_int_equal(!pic.data[2], !cases[i].chroma_w);
        assert_blank(&pic);
        assert_done(vmaf_picture_unref(&pic));
        assert_memory_equal(&pic, &(VmafPicture){0}, sizeof pic);
        assert_refused(vmaf_picture_unref(&pic));
    }
    assert_refused(vmaf_picture_alloc(&pic, VMAF_PIX_FMT_UNKNOWN, 8, 64, 48));
    assert_refused(vmaf_picture_alloc(&pic, VMAF_PIX_FMT_YUV420P, 7, 64, 48));
    assert_refused(vmaf_picture_alloc(&pic, VMAF_PIX_FMT_YUV420P, 17, 64, 48));
}

// The pool of a running context has this layout for the first width, but not for the second.
static void recycled_pictures_are_blank_and_outlive_the_context(void **state)
{
    (void)state;
    for (unsigned w = 128; w <= 160; w += 32) {
        VmafContext *vmaf = open_context(0);
        assert_done(vmaf_use_feature(vmaf, "psnr", NULL));
        VmafPicture pair[2];
        for (unsigned index = 0; index < 8; index++) {
            for (int side = 0; side < 2; side++) {
                assert_done(vmaf_picture_alloc(&pair[side], VMAF_PIX_FMT_YUV420P, 8, w, 16));
                assert_int_equal(pair[side].stride[0], w);
                assert_blank(&pair[side]);
                paint(&pair[side], 0, side);
            }
            assert_done(vmaf_read_pictures(vmaf, &pair[0], &pair[1], index));
            assert_true(feature_at(vmaf, "psnr_cr", index) == feature_at(vmaf, "psnr_cr", 0));
        }
        assert_done(vmaf_picture_alloc(&pair[0], VMAF_PIX_FMT_YUV420P, 8, w, 16));
        assert_done(vmaf_close(vmaf));
        assert_blank(&pair[0]);
        assert_done(vmaf_picture_unref(&pair[0]));
    }
}

static double score_pair(const char *feature, const char *key, VmafPicture ref, VmafPicture dist)
{
    VmafContext *vmaf = open_context(0);
    assert_done(vmaf_use_feature(vmaf, feature, NULL));
    assert_done(vmaf_read_pictures(vmaf, &ref, &dist, 0));
    const double score = feature_at(vmaf, key, 0);
    assert_done(vmaf_close(vmaf));
    return score;
}

static void odd_sizes_score_the_chroma_that_there_is(void **state)
{
    (void)state;
    const enum VmafPixelFormat format = VMAF_PIX_FMT_YUV420P;
    assert_score(score_pair("psnr", "psnr_cb", painted(format, 8, 65, 33, false),
                            painted(format, 8, 65, 33, true)),
                 34.687341);
    assert_score(score_pair("psnr", "psnr_y", painted(format, 10, 65, 33, false),
                            painted(format, 10, 65, 33, true)),
                 34.896489);
}

static void a_struct_can_be_cropped(void **state)
{
    (void)state;
    const enum VmafPixelFormat format = VMAF_PIX_FMT_YUV400P;
    VmafPicture ref = painted(format, 8, 100, 48, false), dist = painted(format, 8, 100, 48, true);
    ref.w[0] = dist.w[0] = 40;
    assert_true(score_pair("psnr", "psnr_y", ref, dist) ==
                score_pair("psnr", "psnr_y", painted(format, 8, 40, 48, false),
                           painted(format, 8, 40, 48, true)));
}

static void refused_pictures_stay_the_caller_s(void **state)
{
    (void)state;
    VmafContext *vmaf = open_context(0);
    assert_done(vmaf_use_feature(vmaf, "psnr", NULL));
    read_frames(vmaf, 0, 1);
    const enum VmafPixelFormat usual = VMAF_PIX_FMT_YUV420P;
    VmafPicture pairs[][2] = {
        {painted(usual, 8, 64, 48, false), painted(usual, 8, 64, 32, true)},
        {painted(usual, 8, 32, 48, false), painted(usual, 8, 32, 48, true)},
        {painted(usual, 8, 64, 48, false), painted(VMAF_PIX_FMT_YUV444P, 8, 64, 48, true)},
        {painted(usual, 8, 64, 48, false), painted(usual, 10, 64, 48, true)},
    };
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
        assert_refused(vmaf_read_pictures(vmaf, &pairs[i][0], NULL, 1));
        assert_refused(vmaf_read_pictures(vmaf, &pairs[i][0], &pairs[i][1], 1));
        assert_done(vmaf_picture_unref(&pairs[i][0]));
        assert_done(vmaf_picture_unref(&pairs[i][1]));
    }
    read_frames(vmaf, 1, 2);
    assert_done(vmaf_close(vmaf));
}

static const VmafPictureConfiguration two_pictures = {{64, 48, 8, VMAF_PIX_FMT_YUV420P}, 2};

static void two_preallocated_pictures_are_enough(void **state)
{
    (void)state;
    VmafContext *vmaf = open_context(2), *plain = open_context(2);
    VmafPicture pair[2];
    assert_refused(vmaf_fetch_preallocated_picture(vmaf, &pair[0]));
    assert_refused(
        vmaf_preallocate_pictures(vmaf, (VmafPictureConfiguration){two_pictures.pic_params, 0}));
    assert_refused(vmaf_preallocate_pictures(vmaf, (VmafPictureConfiguration){.pic_cnt = 2}));
    assert_done(vmaf_preallocate_pictures(vmaf, two_pictures));
    assert_done(vmaf_use_feature(vmaf, "motion", NULL));
    assert_done(vmaf_use_feature(plain, "motion", NULL));
    for (unsigned index = 0; index < 20; index++) {
        for (int side = 0; side < 2; side++) {
            assert_done(vmaf_fetch_preallocated_picture(vmaf, &pair[side]));
            paint(&pair[side], index, side);
        }
        assert_done(vmaf_read_pictures(vmaf, &pair[0], &pair[1], index));
    }
    read_frames(plain, 0, 20);
    assert_done(flush(vmaf));
    assert_done(flush(plain));
    char *wanted = report_of(plain, VMAF_OUTPUT_FORMAT_CSV);
    assert_report(vmaf, VMAF_OUTPUT_FORMAT_CSV, wanted);
    free(wanted);
    assert_done(vmaf_close(vmaf));
    assert_done(vmaf_close(plain));
}

struct holder {
    VmafPicture pictures[2];
    atomic_int returned;
};

static void *return_slowly(void *context)
{
    struct holder *holder = context;
    for (int i = 0; i < 2; i++) {
        nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
        holder->returned++;
        vmaf_picture_unref(&holder->pictures[i]);
    }
    return NULL;
}

static void fetching_and_closing_wait_for_pictures(void **state)
{
    (void)state;
    VmafContext *vmaf = open_context(0);
    assert_done(vmaf_preallocate_pictures(vmaf, two_pictures));
    struct holder holder = {0};
    for (int i = 0; i < 2; i++)
        assert_done(vmaf_fetch_preallocated_picture(vmaf, &holder.pictures[i]));
    pthread_t thread;
    assert_done(pthread_create(&thread, NULL, return_slowly, &holder));
    VmafPicture third;
    assert_done(vmaf_fetch_preallocated_picture(vmaf, &third));
    assert_true(holder.returned >= 1);
    assert_done(vmaf_picture_unref(&third));
    assert_done(vmaf_close(vmaf));
    assert_int_equal(holder.returned, 2);
    pthread_join(thread, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pictures_have_libvmaf_s_layout),
        cmocka_unit_test(recycled_pictures_are_blank_and_outlive_the_context),
        cmocka_unit_test(odd_sizes_score_the_chroma_that_there_is),
        cmocka_unit_test(a_struct_can_be_cropped),
        cmocka_unit_test(refused_pictures_stay_the_caller_s),
        cmocka_unit_test(fetching_and_closing_wait_for_pictures),
        cmocka_unit_test(two_preallocated_pictures_are_enough),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
