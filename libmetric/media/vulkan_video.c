// The route to any vendor's decoders, through Vulkan Video on the device that scores.
#include "media/vulkan_video.h"

#if HAVE_VULKAN_VIDEO

#define VK_NO_PROTOTYPES
#include <metric/vulkan.h>

#include <libavutil/hwcontext_vulkan.h>
#include <libavutil/pixdesc.h>

// What libav's device context needs of ours. It keeps our device open as long as libav uses it.
struct lender {
    metric_device *device;
    const struct metric_vulkan_shared *shared;
    atomic_uint decoders; // How many have been given a queue.
};

static AVHWDeviceContext *context_of(const struct hardware *hardware)
{
    return (AVHWDeviceContext *)hardware->context->data;
}

// ---- A queue for each decoder ----

// Every decoder of libav's takes the first decode queues, and so would leave most of a GPU's
// engines idle. We therefore answer its requests for queues ourselves. Vulkan's functions have no
// argument for our context, so the thread that is about to open a decoder keeps it here.
static _Thread_local struct {
    const struct metric_vulkan_shared *shared;
    uint32_t decode_queue;
} opening;

static PFN_vkVoidFunction find_real_function(VkDevice device, const char *name)
{
    const struct metric_vulkan_shared *shared = opening.shared;
    return ((PFN_vkGetDeviceProcAddr)shared->get_instance_proc_addr(
        shared->instance, "vkGetDeviceProcAddr"))(device, name);
}

static VKAPI_ATTR void VKAPI_CALL get_queue2(VkDevice device, const VkDeviceQueueInfo2 *asked,
                                             VkQueue *queue)
{
    VkDeviceQueueInfo2 given = *asked;
    if (asked->queueFamilyIndex != opening.shared->compute_family)
        given.queueIndex = opening.decode_queue;
    ((PFN_vkGetDeviceQueue2)find_real_function(device, "vkGetDeviceQueue2"))(device, &given, queue);
}

static VKAPI_ATTR void VKAPI_CALL get_queue(VkDevice device, uint32_t family, uint32_t index,
                                            VkQueue *queue)
{
    get_queue2(device,
               &(VkDeviceQueueInfo2){VK_STRUCTURE_TYPE_DEVICE_QUEUE_INFO_2, NULL, 0, family, index},
               queue);
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL find_device_function(VkDevice device,
                                                                     const char *name)
{
    if (!strcmp(name, "vkGetDeviceQueue"))
        return (PFN_vkVoidFunction)get_queue;
    if (!strcmp(name, "vkGetDeviceQueue2"))
        return (PFN_vkVoidFunction)get_queue2;
    return find_real_function(device, name);
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL find_function(VkInstance instance, const char *name)
{
    // libav reports a function that is missing, should it ever ask from another thread.
    if (!opening.shared)
        return NULL;
    if (!strcmp(name, "vkGetDeviceProcAddr"))
        return (PFN_vkVoidFunction)find_device_function;
    return opening.shared->get_instance_proc_addr(instance, name);
}

static void choose_queue(const struct hardware *hardware)
{
    struct lender *lender = context_of(hardware)->user_opaque;
    opening.shared = lender->shared;
    opening.decode_queue = lender->decoders++ % lender->shared->decode_queue_count;
}

// ---- Lending the device ----

// libav's index is not that of the queue that it was given, but a family has only one lock.
static void lock_queue(AVHWDeviceContext *context, uint32_t family, uint32_t index)
{
    (void)index;
    const struct lender *lender = context->user_opaque;
    lender->shared->lock_queues(lender->device, family);
}

static void unlock_queue(AVHWDeviceContext *context, uint32_t family, uint32_t index)
{
    (void)index;
    const struct lender *lender = context->user_opaque;
    lender->shared->unlock_queues(lender->device, family);
}

static void free_lender(AVHWDeviceContext *context)
{
    struct lender *lender = context->user_opaque;
    metric_device_close(&lender->device);
    free(lender);
}

static void describe_queues(const struct metric_vulkan_shared *shared, AVVulkanDeviceContext *lent)
{
    const int compute = (int)shared->compute_family, decode = (int)shared->decode_family;
#if LIBAVUTIL_VERSION_INT >= AV_VERSION_INT(59, 39, 100)
    lent->qf[lent->nb_qf++] = (AVVulkanDeviceQueueFamily){
        .idx = compute, .num = 1, .flags = VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT};
    if (shared->decode_queue_count)
        lent->qf[lent->nb_qf++] = (AVVulkanDeviceQueueFamily){
            .idx = decode, .num = 1, .flags = VK_QUEUE_VIDEO_DECODE_BIT_KHR};
#else
    lent->queue_family_index = lent->queue_family_encode_index = -1;
    lent->queue_family_comp_index = lent->queue_family_tx_index = compute;
    lent->nb_comp_queues = lent->nb_tx_queues = 1;
    lent->queue_family_decode_index = shared->decode_queue_count ? decode : -1;
    lent->nb_decode_queues = shared->decode_queue_count > 0;
#endif
        // FFmpeg 9 prefers queues that lock themselves, which few drivers have.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    lent->lock_queue = lock_queue;
    lent->unlock_queue = unlock_queue;
#pragma GCC diagnostic pop
}

metric_status metric_vulkan_video_lend(struct hardware *hardware, metric_error *error)
{
    const struct metric_vulkan_shared *shared;
    TRY(metric_vulkan_device_share(hardware->device, &shared, error));
    hardware->memory = shared->memory;
    hardware->context = av_hwdevice_ctx_alloc(AV_HWDEVICE_TYPE_VULKAN);
    if (!hardware->context)
        return FAIL(error, METRIC_ERR_NO_DEVICE, "libav was built without Vulkan");
    struct lender *lender;
    TRY(ALLOCATE(lender, 1, error));
    *lender = (struct lender){.device = metric_device_ref(hardware->device), .shared = shared};
    AVHWDeviceContext *context = context_of(hardware);
    context->user_opaque = lender;
    context->free = free_lender;

    AVVulkanDeviceContext *lent = context->hwctx;
    lent->get_proc_addr = find_function;
    lent->inst = shared->instance;
    lent->phys_dev = shared->physical_device;
    lent->act_dev = shared->device;
    lent->device_features = *shared->features;
    lent->enabled_dev_extensions = shared->video_extensions;
    lent->nb_enabled_dev_extensions = (int)shared->video_extension_count;
    describe_queues(shared, lent);
    opening.shared = shared;
    const int result = av_hwdevice_ctx_init(hardware->context);
    if (result < 0)
        return FAIL(error, METRIC_ERR_NO_DEVICE, "libav cannot use the Vulkan device: %s",
                    av_err2str(result));
    return METRIC_OK;
}

static metric_status open_vulkan(struct hardware *hardware, metric_error *error)
{
    const struct metric_vulkan_shared *shared;
    TRY(metric_vulkan_device_share(hardware->device, &shared, error));
    if (!shared->decode_queue_count)
        return FAIL(error, METRIC_ERR_NO_DEVICE,
                    "%s has no Vulkan Video, or was opened without its queues",
                    metric_device_get_info(hardware->device)->name);
    return metric_vulkan_video_lend(hardware, error);
}

// ---- Taking frames ----

static metric_status create_intake(const struct hardware *hardware,
                                   const struct metric_format *format, uint32_t planes,
                                   void **intake, metric_error *error)
{
    return metric_vulkan_intake_create(
        hardware->device,
        METRIC_VULKAN_INTAKE_PARAMS(.format = *format, .planes = planes,
                                    .flags = METRIC_VULKAN_SEMIPLANAR),
        (metric_vulkan_intake **)intake, error);
}

// All copies share one queue, where a copy that waited for its frame would hold up the others.
static metric_status await_decoding(const AVHWFramesContext *frames, const AVVkFrame *image,
                                    metric_error *error)
{
    const struct lender *lender = frames->device_ctx->user_opaque;
    const struct metric_vulkan_shared *shared = lender->shared;
    const VkSemaphoreWaitInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
                                      .semaphoreCount = 1,
                                      .pSemaphores = image->sem,
                                      .pValues = image->sem_value};
    const uint64_t minute = UINT64_C(60000000000);
    const VkResult result = ((PFN_vkWaitSemaphores)shared->get_instance_proc_addr(
        shared->instance, "vkWaitSemaphores"))(shared->device, &info, minute);
    if (result != VK_SUCCESS)
        return FAIL(error, METRIC_ERR_DEVICE, "the GPU does not finish a frame: Vulkan's result %d",
                    result);
    return METRIC_OK;
}

// The caller holds the frame's lock. The decoder may use the image again, as a reference or for
// another frame, once the copy has signalled the next value of its semaphore.
static metric_status copy_image(void *intake, const AVHWFramesContext *frames, AVVkFrame *image,
                                metric_picture **picture, metric_error *error)
{
    if (image->img[1])
        return FAIL(error, METRIC_ERR_FORMAT, "the decoder puts each plane in an image of its own");
    TRY(await_decoding(frames, image, error));
    struct metric_vulkan_source source = {sizeof source,
                                          .wait = {image->sem[0], image->sem_value[0]},
                                          .signal = {image->sem[0], image->sem_value[0] + 1}};
    const int planes = MIN(av_pix_fmt_count_planes(frames->sw_format), 2);
    for (int p = 0; p < planes; p++)
        source.planes[p] = (struct metric_vulkan_plane){
            .image = image->img[0],
            .aspect = planes > 1 ? VK_IMAGE_ASPECT_PLANE_0_BIT << p : 0,
            .layout = image->layout[0]};
    TRY(metric_vulkan_intake_take(intake, &source, picture, error));
    image->sem_value[0]++;
    return METRIC_OK;
}

static metric_status take(void *intake, const AVFrame *frame, metric_picture **picture,
                          metric_error *error)
{
    AVHWFramesContext *frames = (AVHWFramesContext *)frame->hw_frames_ctx->data;
    const AVVulkanFramesContext *locks = frames->hwctx;
    AVVkFrame *image = (AVVkFrame *)frame->data[0];
    locks->lock_frame(frames, image);
    const metric_status status = copy_image(intake, frames, image, picture, error);
    locks->unlock_frame(frames, image);
    return status;
}

static void destroy_intake(void *intake)
{
    metric_vulkan_intake *self = intake;
    metric_vulkan_intake_destroy(&self);
}

const struct route metric_vulkan_route = {.name = "vulkan",
                                          .then_software = "vulkan+software",
                                          .pixels = AV_PIX_FMT_VULKAN,
                                          .open = open_vulkan,
                                          .prepare_decoder = choose_queue,
                                          .create_intake = create_intake,
                                          .take = take,
                                          .destroy_intake = destroy_intake};

#else

static metric_status refuse(struct hardware *hardware, metric_error *error)
{
    (void)hardware;
    return FAIL(error, METRIC_ERR_NO_DEVICE,
                "Vulkan Video needs a build with FFmpeg 6.1 to 9, and this one has %s",
                av_version_info());
}

const struct route metric_vulkan_route = {.name = "vulkan", .open = refuse};

#endif
