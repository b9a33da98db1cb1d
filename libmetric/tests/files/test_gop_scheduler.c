// The scheduler gives the frames of a single decoder. It is built from the scheduler's own sources,
// so that the thread sanitizer's build, which otherwise has no libav, can run it too.
#include "media/gop_scheduler.h"
#include "tests/harness.h"

#include <libavutil/adler32.h>
#include <libavutil/opt.h>

enum {
    FRAMES = 200,
    SIDE = 64
};

struct coded_clip {
    AVCodecParameters *video;
    AVPacket *packets[FRAMES];
    int count;
};

// These stand in for hardware.c with a "hardware" that is libav's software.
const AVCodec *metric_hardware_find_codec(const struct hardware *hardware, enum AVCodecID id)
{
    (void)hardware;
    return avcodec_find_decoder(id);
}

metric_status metric_hardware_attach(struct hardware *hardware, AVCodecContext *codec,
                                     metric_error *error)
{
    (void)hardware, (void)codec, (void)error;
    return METRIC_OK;
}

metric_status metric_hardware_take(const struct decoding *decoding, const AVCodecContext *codec,
                                   AVFrame *frame, metric_error *error)
{
    (void)decoding, (void)codec, (void)frame, (void)error;
    return METRIC_OK;
}

metric_status metric_pictures_check_size(long long width, long long height, metric_error *error)
{
    (void)error;
    return width == SIDE && height == SIDE ? METRIC_OK : METRIC_ERR_INPUT;
}

static void paint(AVFrame *frame, int number)
{
    assert_true(av_frame_make_writable(frame) >= 0);
    for (int p = 0; p < 3; p++) {
        for (int i = 0, side = p ? SIDE / 2 : SIDE; i < side * side; i++)
            frame->data[p][i / side * frame->linesize[p] + i % side] =
                (uint8_t)((i % side + number) * (i / side + 3) / 8);
    }
    frame->pts = number;
}

static void encode(struct coded_clip *clip, const char *settings)
{
    const AVCodec *kind = avcodec_find_encoder_by_name("libx264");
    assert_non_null(kind);
    AVCodecContext *codec = avcodec_alloc_context3(kind);
    AVFrame *frame = av_frame_alloc();
    frame->width = frame->height = codec->width = codec->height = SIDE;
    frame->format = codec->pix_fmt = AV_PIX_FMT_YUV420P;
    codec->time_base = (AVRational){1, 25};
    codec->thread_count = 1;
    av_opt_set(codec->priv_data, "x264-params", settings, 0);
    assert_true(avcodec_open2(codec, kind, NULL) >= 0 && av_frame_get_buffer(frame, 0) >= 0);
    *clip = (struct coded_clip){avcodec_parameters_alloc(), {0}, 0};
    AVPacket *packet = av_packet_alloc();
    for (int n = 0; n <= FRAMES; n++) {
        paint(frame, n);
        assert_true(avcodec_send_frame(codec, n < FRAMES ? frame : NULL) >= 0);
        while (avcodec_receive_packet(codec, packet) >= 0)
            clip->packets[clip->count++] = av_packet_clone(packet);
    }
    assert_true(avcodec_parameters_from_context(clip->video, codec) >= 0);
    av_packet_free(&packet);
    av_frame_free(&frame);
    avcodec_free_context(&codec);
}

// Returns a checksum of the frames in their order. Sets *most_ahead to the largest number of
// packets that were taken ahead of the frames.
static uint32_t decode(const struct coded_clip *clip, struct gop_scheduler_params params,
                       int *most_ahead)
{
    params.codec.video = clip->video;
    params.codec.time_base = (AVRational){1, 25};
    params.first_time = AV_NOPTS_VALUE;
    struct gop_scheduler *scheduler;
    assert_ok(metric_gop_scheduler_create(&params, &scheduler, NULL));
    uint32_t checksum = 1;
    int sent = 0, frames = *most_ahead = 0;
    AVFrame *frame;
    for (metric_status status;
         (status = metric_gop_scheduler_receive(scheduler, &frame, NULL)) != METRIC_END;) {
        if (status == METRIC_AGAIN) {
            assert_ok(metric_gop_scheduler_send(
                scheduler, sent < clip->count ? clip->packets[sent++] : NULL, NULL));
            *most_ahead = MAX(*most_ahead, sent - frames);
            continue;
        }
        assert_ok(status);
        assert_int_equal(frame->pts, frames++);
        for (ptrdiff_t y = 0; y < SIDE; y++)
            checksum = av_adler32_update(checksum, frame->data[0] + y * frame->linesize[0], SIDE);
        av_frame_free(&frame);
    }
    metric_gop_scheduler_destroy(&scheduler);
    assert_int_equal(frames, FRAMES);
    return checksum;
}

static void compare(const char *settings, bool splits)
{
    static struct hardware hardware;
    struct coded_clip clip;
    encode(&clip, settings);
    int ahead;
    const uint32_t expected =
        decode(&clip, (struct gop_scheduler_params){.max_decoders = 1}, &ahead);
    for (uint32_t way = 0; way < 8; way++) {
        const struct gop_scheduler_params params = {
            .codec = {.threads = 1, .hardware = way & 1 ? &hardware : NULL},
            .max_decoders = way & 2 ? 8 : 3,
            .window = way & 4 ? 70 : 5};
        assert_int_equal(decode(&clip, params, &ahead), expected);
        // Each decoder holds a few frames of its own.
        assert_true(ahead <= (int)params.window + 30);
        assert_true(!splits || params.window < 70 || ahead > 50);
    }
    for (int p = 0; p < clip.count; p++)
        av_packet_free(&clip.packets[p]);
    avcodec_parameters_free(&clip.video);
}

static void gops_side_by_side_give_the_same_frames(void **state)
{
    (void)state;
    compare("keyint=25:scenecut=0:b-adapt=0", true);
    compare("keyint=4:scenecut=0", true);
}

static void video_without_entry_points_stays_within_its_window(void **state)
{
    (void)state;
    compare("keyint=infinite:scenecut=0", false);
    compare("keyint=25:scenecut=0:b-adapt=0:open-gop=1", false);
}

int main(void)
{
    av_log_set_level(AV_LOG_ERROR);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gops_side_by_side_give_the_same_frames),
        cmocka_unit_test(video_without_entry_points_stays_within_its_window),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
