// A route for tests on a machine whose GPU has no decoders; METRIC_TEST_DECODER turns it on.
// Software decodes, and each frame reaches the device as NV12 or P010, as the hardware's do. If the
// variable is a number, the route fails once it has taken that many frames of one format.
#include "media/hardware.h"

#include "os/process.h"

#include <metric/convert.h>

#include <stdlib.h>

struct intake {
    metric_converter *converter;
    struct metric_format format;
    atomic_long frames_left;
};

static metric_status open_nothing(struct hardware *hardware, metric_error *error)
{
    (void)hardware, (void)error;
    return METRIC_OK;
}

static metric_status create_intake(const struct hardware *hardware,
                                   const struct metric_format *format, uint32_t planes,
                                   void **intake, metric_error *error)
{
    struct intake *self;
    TRY(ALLOCATE(self, 1, error));
    self->format = *format;
    const long frames = strtol(metric_process_trusted_variable("METRIC_TEST_DECODER"), NULL, 10);
    self->frames_left = frames > 0 ? frames : LONG_MAX;
    const metric_status status = metric_converter_create(
        hardware->device, METRIC_CONVERTER_PARAMS(.from = *format, .to = *format, .planes = planes),
        &self->converter, error);
    if (status == METRIC_OK)
        *intake = self;
    else
        free(self);
    return status;
}

static void copy_samples(const AVFrame *frame, int plane, bool wide, uint8_t *to, size_t stride)
{
    const int half = plane > 0;
    for (int y = 0; y < frame->height >> half; y++, to += stride) {
        const uint8_t *from = frame->data[plane] + (ptrdiff_t)y * frame->linesize[plane];
        for (int x = 0; x < frame->width >> half; x++) {
            const int at = (x << half) + (plane == 2);
            if (wide)
                ((uint16_t *)to)[at] = (uint16_t)(((const uint16_t *)from)[x] << 6);
            else
                to[at] = from[x];
        }
    }
}

static metric_status take(void *intake, const AVFrame *frame, metric_picture **picture,
                          metric_error *error)
{
    struct intake *self = intake;
    if (self->frames_left-- <= 0)
        return FAIL(error, METRIC_ERR_DEVICE, "the simulated decoder has failed");
    // The stride is that of 4:4:4, which a picture of luma alone may claim to be.
    const size_t stride = 2 * sample_bytes(&self->format) * self->format.width;
    uint8_t *memory;
    TRY(ALLOCATE(memory, 2 * stride * self->format.height, error));
    const struct metric_plane planes[2] = {
        {memory, (ptrdiff_t)stride}, {memory + stride * self->format.height, (ptrdiff_t)stride}};
    for (int p = 0; p < 3; p++)
        copy_samples(frame, p, self->format.depth > 8, planes[p > 0].data, stride);
    metric_picture *surface = NULL;
    metric_status status =
        metric_picture_wrap_semiplanar(&self->format, planes, free, memory, &surface, error);
    if (status == METRIC_OK)
        status = metric_converter_run(self->converter, surface, picture, error);
    else
        free(memory);
    metric_picture_unref(&surface);
    return status;
}

static void destroy_intake(void *intake)
{
    struct intake *self = intake;
    metric_converter_destroy(&self->converter);
    free(self);
}

const struct route metric_simulated_route = {"simulated",     "simulated+software",
                                             AV_PIX_FMT_NONE, open_nothing,
                                             create_intake,   take,
                                             destroy_intake,  NULL};
