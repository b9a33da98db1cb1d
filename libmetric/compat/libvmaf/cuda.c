#include "compat/libvmaf/cuda.h"

#include "vulkan/import/cuda_intake.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_DEVICE_PICTURES = CUDA_SLOTS - 1 // The last slot receives chroma.
};

struct VmafCudaState {
    // The context holds one reference, and each lent picture holds one. Closing cannot wait for
    // the pictures, because FFmpeg never gives back those of a read that failed.
    atomic_uint references;
    atomic_bool claimed;
    struct cuda_driver driver;
    void *context;
    int primary_device;
    bool retains_primary;
    char uuid[sizeof((struct metric_device_info){0}).uuid];

    enum VmafCudaPicturePreallocationMethod method;
    VmafPicture layout;         // Each picture is this, with pointers added.
    metric_cuda_intake *intake; // DEVICE pictures are its slots.
    struct cuda_slot *chroma;   // A caller may write chroma, so all of it goes here, unread.
};

// A picture that the caller holds. vmaf_picture_unref() frees it as its first member.
struct loan {
    VmafRef ref;
    struct cuda_slot *slot; // A DEVICE picture has this.
    void *pinned;           // A HOST_PINNED picture has this.
};

static metric_status find_context(VmafCudaState *self, metric_error *error)
{
    const struct cuda_driver *driver = &self->driver;
    metric_status status = metric_cuda_driver_open(&self->driver, error);
    if (status == METRIC_OK && !self->context) {
        int result = driver->cuDeviceGet(&self->primary_device, 0);
        if (!result)
            result = driver->cuDevicePrimaryCtxRetain(&self->context, self->primary_device);
        self->retains_primary = !result;
        status = metric_cuda_check(driver, result, "open its first GPU", error);
    }
    TRY(status);
    TRY(metric_cuda_enter(driver, self->context, error));
    status = metric_cuda_current_uuid(driver, self->uuid, error);
    metric_cuda_leave(driver);
    return status;
}

int vmaf_cuda_state_init(VmafCudaState **cu_state, VmafCudaConfiguration cfg)
{
    if (!cu_state)
        return -EINVAL;
    VmafCudaState *self = *cu_state = calloc(1, sizeof *self);
    if (!self)
        return -ENOMEM;
    atomic_init(&self->references, 1);
    self->context = cfg.cu_ctx;
    metric_error error;
    const int code = code_of(find_context(self, &error), &error);
    if (code) {
        metric_vmaf_cuda_release(self);
        *cu_state = NULL;
    }
    return code;
}

int metric_vmaf_cuda_claim(VmafCudaState *state)
{
    return atomic_exchange(&state->claimed, true) ? REFUSE("a CUDA state serves only one context")
                                                  : 0;
}

void metric_vmaf_cuda_release(VmafCudaState *state)
{
    if (!state || atomic_fetch_sub(&state->references, 1) > 1)
        return;
    metric_cuda_intake_destroy(&state->intake);
    if (state->retains_primary)
        state->driver.cuDevicePrimaryCtxRelease_v2(state->primary_device);
    metric_cuda_driver_close(&state->driver);
    free(state);
}

static int share_device_memory(VmafCudaState *self, struct stream *stream)
{
    const struct metric_format format = metric_vmaf_picture_format(&self->layout);
    metric_device *device;
    metric_error error;
    CHECK(metric_vmaf_requests_check_luma_only(&stream->requests, format));
    CHECK(metric_vmaf_placement_demand(&stream->placement, self->uuid, &device));
    const struct metric_cuda_intake_params *params =
        METRIC_CUDA_INTAKE_PARAMS(.context = self->context, .format = format,
                                  .planes = METRIC_PLANE_Y);
    CHECK(code_of(metric_cuda_intake_create(device, params, &self->intake, &error), &error));
    const int code = code_of(metric_cuda_slot_claim(self->intake, &self->chroma, &error), &error);
    if (code)
        metric_cuda_intake_destroy(&self->intake);
    else
        stream->requests.luma_only = format;
    return code;
}

int metric_vmaf_cuda_preallocate(VmafCudaState *state, struct stream *stream,
                                 const VmafCudaPictureConfiguration *config)
{
    const enum VmafCudaPicturePreallocationMethod method = config->pic_prealloc_method;
    if (method == VMAF_CUDA_PICTURE_PREALLOCATION_METHOD_NONE)
        return 0;
    if ((unsigned)method > VMAF_CUDA_PICTURE_PREALLOCATION_METHOD_HOST_PINNED)
        return REFUSE("the preallocation method %d is unknown", (int)method);
    if (!state)
        return REFUSE("no CUDA state has been imported");
    if (state->method || stream->format.width)
        return REFUSE("CUDA's pictures are preallocated once, before any picture is read");
    CHECK(metric_vmaf_picture_lay_out(&state->layout, config->pic_params.pix_fmt,
                                      config->pic_params.bpc, config->pic_params.w,
                                      config->pic_params.h));
    if (method == VMAF_CUDA_PICTURE_PREALLOCATION_METHOD_DEVICE)
        CHECK(share_device_memory(state, stream));
    state->method = method;
    return 0;
}

static void end_loan(VmafRef *ref)
{
    struct loan *loan = (struct loan *)ref;
    VmafCudaState *self = ref->lender;
    metric_cuda_slot_release(self->intake, &loan->slot);
    if (loan->pinned && metric_cuda_enter(&self->driver, self->context, NULL) == METRIC_OK) {
        self->driver.cuMemFreeHost(loan->pinned);
        metric_cuda_leave(&self->driver);
    }
    metric_vmaf_cuda_release(self);
}

bool metric_vmaf_cuda_is_lent(const VmafPicture *pic)
{
    return pic->ref && pic->ref->give_back == end_loan;
}

static VmafPicture device_picture(const VmafCudaState *self, const struct cuda_slot *slot)
{
    VmafPicture pic = self->layout;
    for (int p = 0; p < plane_count(&pic); p++) {
        const struct cuda_rows rows =
            metric_cuda_slot_rows(self->intake, p ? self->chroma : slot, 0);
        pic.data[p] = (void *)(uintptr_t)rows.address; // NOLINT(performance-no-int-to-ptr)
        pic.stride[p] = (ptrdiff_t)rows.stride;
    }
    return pic;
}

static metric_status lend_slot(VmafCudaState *self, struct loan *loan, VmafPicture *pic,
                               metric_error *error)
{
    if (atomic_load(&self->references) > MAX_DEVICE_PICTURES)
        return FAIL(error, METRIC_ERR_ARGUMENT, "the caller holds all %d of the device's pictures",
                    MAX_DEVICE_PICTURES);
    TRY(metric_cuda_slot_claim(self->intake, &loan->slot, error));
    *pic = device_picture(self, loan->slot);
    return METRIC_OK;
}

static metric_status lend_pinned(VmafCudaState *self, struct loan *loan, VmafPicture *pic,
                                 metric_error *error)
{
    const VmafPicture *layout = &self->layout;
    const size_t luma = plane_bytes(layout, 0), chroma = plane_bytes(layout, 1);
    TRY(metric_cuda_enter(&self->driver, self->context, error));
    const int result = self->driver.cuMemHostAlloc(&loan->pinned, luma + 2 * chroma, 0);
    metric_cuda_leave(&self->driver);
    TRY(metric_cuda_check(&self->driver, result, "allocate page-locked memory", error));
    *pic = *layout;
    pic->data[0] = memset(loan->pinned, 0, luma + 2 * chroma);
    for (int p = 1; p < plane_count(pic); p++)
        pic->data[p] = (uint8_t *)loan->pinned + luma + (size_t)(p - 1) * chroma;
    return METRIC_OK;
}

int metric_vmaf_cuda_fetch(VmafCudaState *state, VmafPicture *pic)
{
    if (!state || !state->method)
        return REFUSE("no CUDA pictures are preallocated");
    const VmafPicture *layout = &state->layout;
    if (state->method == VMAF_CUDA_PICTURE_PREALLOCATION_METHOD_HOST)
        return vmaf_picture_alloc(pic, layout->pix_fmt, layout->bpc, layout->w[0], layout->h[0]);
    struct loan *loan = calloc(1, sizeof *loan);
    if (!loan)
        return -ENOMEM;
    metric_error error;
    const int code =
        code_of((state->intake ? lend_slot : lend_pinned)(state, loan, pic, &error), &error);
    if (code) {
        free(loan);
        return code;
    }
    atomic_fetch_add(&state->references, 1);
    loan->ref = (VmafRef){.lender = state, .give_back = end_loan};
    pic->ref = &loan->ref;
    return 0;
}

// The caller's copies are on the default stream, which Vulkan cannot wait for by itself.
static metric_status finish_copies(const VmafCudaState *self, metric_error *error)
{
    TRY(metric_cuda_enter(&self->driver, self->context, error));
    const int result = self->driver.cuStreamSynchronize(NULL);
    metric_cuda_leave(&self->driver);
    return metric_cuda_check(&self->driver, result, "finish filling the pictures", error);
}

static int share(const VmafCudaState *self, const VmafPicture *pic, metric_picture **picture)
{
    struct cuda_slot *slot = ((struct loan *)pic->ref)->slot;
    if (!slot)
        return metric_vmaf_picture_share(pic, picture);
    const VmafPicture lent = device_picture(self, slot);
    if (pic->pix_fmt != lent.pix_fmt || pic->bpc != lent.bpc || pic->w[0] != lent.w[0] ||
        pic->h[0] != lent.h[0] || pic->data[0] != lent.data[0] || pic->stride[0] != lent.stride[0])
        return REFUSE(
            "a picture on the device must keep the format and memory it was fetched with");
    metric_error error;
    return code_of(metric_cuda_slot_take(self->intake, slot, picture, &error), &error);
}

int metric_vmaf_cuda_share(VmafCudaState *state, const VmafPicture *ref, const VmafPicture *dist,
                           struct pair *pair)
{
    if (!state || !ref->ref || !dist->ref || ref->ref->lender != state ||
        dist->ref->lender != state)
        return REFUSE("if one picture of a pair is CUDA's, both must be fetched from this context");
    metric_error error;
    CHECK(code_of(finish_copies(state, &error), &error));
    CHECK(share(state, ref, &pair->reference));
    return share(state, dist, &pair->encode);
}
