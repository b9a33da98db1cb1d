// libav works on our device, and its images become pictures. Lavapipe has no decoders, so the
// images are uploaded.
#include "media/codec.h"
#include "media/vulkan_video.h"
#include "tests/harness.h"

#include <metric/convert.h>

#include <libavutil/hwcontext.h>

// The validation layer is too old for what libav asks.
static metric_device *open_device(uint32_t flags)
{
    metric_device *device = NULL;
    assert_ok(metric_device_open(METRIC_DEVICE_PARAMS(.backend = METRIC_BACKEND_VULKAN,
                                                      .flags = METRIC_DEVICE_NO_CACHE | flags),
                                 &device, &last_error));
    return device;
}

static void the_route_says_what_it_lacks(void **state)
{
    (void)state;
    struct hardware hardware = {.device = open_device(0)};
    assert_fails(metric_vulkan_route.open(&hardware, &last_error), METRIC_ERR_NO_DEVICE,
                 HAVE_VULKAN_VIDEO ? "has no Vulkan Video" : "needs a build with FFmpeg 6.1");
    metric_device_close(&hardware.device);
}

static void count_release(void *count, uint8_t *data) // NOLINT(readability-non-const-parameter)
{
    (void)data;
    ++*(int *)count;
}

static void an_old_pool_outlives_its_last_frame(void **state)
{
    (void)state;
    uint8_t sizes[2];
    int released = 0;
    struct surface_pools pools = {0};
    AVCodecContext *codec = avcodec_alloc_context3(NULL);
    codec->hw_frames_ctx = av_buffer_create(&sizes[0], 1, count_release, &released, 0);
    AVBufferRef *of_a_frame = av_buffer_ref(codec->hw_frames_ctx);
    assert_ok(metric_surface_pools_update(&pools, codec, &last_error));
    av_buffer_unref(&codec->hw_frames_ctx);
    codec->hw_frames_ctx = av_buffer_create(&sizes[1], 1, count_release, &released, 0);
    assert_ok(metric_surface_pools_update(&pools, codec, &last_error));
    av_buffer_unref(&of_a_frame);
    assert_int_equal(released, 0);
    assert_ok(metric_surface_pools_update(&pools, codec, &last_error));
    assert_int_equal(released, 1);
    assert_int_equal(pools.count, 1);
    avcodec_free_context(&codec);
    metric_surface_pools_free(&pools);
    assert_int_equal(released, 2);
}

#if HAVE_VULKAN_VIDEO

#define GREY ((struct metric_format){70, 34, 8, METRIC_LAYOUT_400})

static AVFrame *create_image(AVBufferRef *context)
{
    AVBufferRef *pool = av_hwframe_ctx_alloc(context);
    AVHWFramesContext *frames = (AVHWFramesContext *)pool->data;
    frames->format = AV_PIX_FMT_VULKAN;
    frames->sw_format = AV_PIX_FMT_GRAY8;
    frames->width = (int)GREY.width;
    frames->height = (int)GREY.height;
    assert_int_equal(av_hwframe_ctx_init(pool), 0);
    AVFrame *image = av_frame_alloc();
    assert_int_equal(av_hwframe_get_buffer(pool, image, 0), 0);
    av_buffer_unref(&pool);
    return image;
}

static void upload(const metric_picture *picture, AVFrame *image)
{
    AVFrame *frame = av_frame_alloc();
    frame->format = AV_PIX_FMT_GRAY8;
    frame->width = image->width;
    frame->height = image->height;
    assert_int_equal(av_frame_get_buffer(frame, 0), 0);
    pack_picture(picture, (struct metric_plane[3]){{frame->data[0], frame->linesize[0]}}, false);
    assert_int_equal(av_hwframe_transfer_data(image, frame, 0), 0);
    av_frame_free(&frame);
}

static void assert_same_samples(metric_picture *taken, const metric_picture *wanted)
{
    metric_picture *fetched = NULL;
    assert_ok(metric_picture_fetch(taken, &fetched, &last_error));
    for (uint32_t y = 0; y < GREY.height; y++)
        assert_memory_equal(row_of(metric_picture_planes(fetched), y),
                            row_of(metric_picture_planes(wanted), y), GREY.width);
    metric_picture_unref(&fetched);
}

// One image serves for every frame, so libav and the intake must take turns by its semaphore.
static void images_of_libav_become_pictures(void **state)
{
    (void)state;
    const struct route *route = &metric_vulkan_route;
    struct hardware hardware = {.device = open_device(METRIC_DEVICE_VIDEO_DECODE)};
    assert_ok(metric_vulkan_video_lend(&hardware, &last_error));
    void *intake = NULL;
    assert_ok(route->create_intake(&hardware, &GREY, METRIC_PLANE_Y, &intake, &last_error));
    metric_device_close(&hardware.device);
    AVFrame *image = create_image(hardware.context);
    struct clip clip = clip_generate(GREY, 4, NOISE, 0);
    metric_picture *taken[CLIP_CAPACITY] = {0};
    for (uint32_t f = 0; f < clip.frames; f++) {
        upload(clip.reference[f], image);
        assert_ok(route->take(intake, image, &taken[f], &last_error));
    }
    for (uint32_t f = 0; f < clip.frames; f++) {
        assert_same_samples(taken[f], clip.reference[f]);
        metric_picture_unref(&taken[f]);
    }
    clip_free(&clip);
    route->destroy_intake(intake);
    // Only libav's reference keeps the device open now.
    av_frame_free(&image);
    av_buffer_unref(&hardware.context);
}

#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_route_says_what_it_lacks),
        cmocka_unit_test(an_old_pool_outlives_its_last_frame),
#if HAVE_VULKAN_VIDEO
        cmocka_unit_test(images_of_libav_become_pictures),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
