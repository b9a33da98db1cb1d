// The route to NVIDIA's decoders. libav loads their library at run time.
#include "media/hardware.h"

#include <metric/cuda.h>

#include <libavutil/hwcontext.h>
#include <stdio.h>

// libav's header needs only these two types of CUDA's toolkit.
#define CUDA_VERSION 0
typedef void *CUcontext, *CUstream;
#include <libavutil/hwcontext_cuda.h>

// CUDA's name for a stream of the calling thread's own, so that no decoder waits for another.
// NOLINTNEXTLINE(performance-no-int-to-ptr)
static void *const thread_stream = (void *)2;

static AVCUDADeviceContext *cuda_of(const struct hardware *hardware)
{
    return ((AVHWDeviceContext *)hardware->context->data)->hwctx;
}

static metric_status open_cuda(struct hardware *hardware, metric_error *error)
{
    int ordinal;
    TRY(metric_cuda_find_device(hardware->device, &ordinal, &hardware->memory, error));
    char name[16];
    snprintf(name, sizeof name, "%d", ordinal);
    const int result =
        av_hwdevice_ctx_create(&hardware->context, AV_HWDEVICE_TYPE_CUDA, name, NULL, 0);
    if (result < 0)
        return FAIL(error, METRIC_ERR_NO_DEVICE, "libav cannot use CUDA: %s", av_err2str(result));
    cuda_of(hardware)->stream = thread_stream;
    return METRIC_OK;
}

static metric_status create_intake(const struct hardware *hardware,
                                   const struct metric_format *format, uint32_t planes,
                                   void **intake, metric_error *error)
{
    return metric_cuda_intake_create(
        hardware->device,
        METRIC_CUDA_INTAKE_PARAMS(.context = cuda_of(hardware)->cuda_ctx, .format = *format,
                                  .planes = planes, .flags = METRIC_CUDA_SEMIPLANAR),
        (metric_cuda_intake **)intake, error);
}

static metric_status take(void *intake, const AVFrame *frame, metric_picture **picture,
                          metric_error *error)
{
    const struct metric_plane planes[3] = {{frame->data[0], frame->linesize[0]},
                                           {frame->data[1], frame->linesize[1]}};
    return metric_cuda_intake_take(intake, planes, thread_stream, picture, error);
}

static void destroy_intake(void *intake)
{
    metric_cuda_intake *self = intake;
    metric_cuda_intake_destroy(&self);
}

const struct route metric_nvdec_route = {
    "nvdec", "nvdec+software", AV_PIX_FMT_CUDA, open_cuda, create_intake, take, destroy_intake,
    NULL};
