// libvmaf's pictures, held by libmetric's.
#ifndef METRIC_COMPAT_LIBVMAF_PICTURE_H
#define METRIC_COMPAT_LIBVMAF_PICTURE_H

#include "compat/libvmaf/log.h"
#include "os/thread.h"

struct VmafRef {
    metric_picture *picture; // This is NULL if the pixels are in CUDA's memory.
    // These two are NULL unless the picture is preallocated.
    void *lender;
    void (*give_back)(VmafRef *ref);
};

static inline int plane_count(const VmafPicture *pic)
{
    return pic->pix_fmt == VMAF_PIX_FMT_YUV400P ? 1 : 3;
}

static inline size_t plane_bytes(const VmafPicture *pic, int plane)
{
    return (size_t)pic->stride[plane] * pic->h[plane];
}

// Fills in all but the pointers.
int metric_vmaf_picture_lay_out(VmafPicture *pic, enum VmafPixelFormat pix_fmt, unsigned bpc,
                                unsigned w, unsigned h);
struct metric_format metric_vmaf_picture_format(const VmafPicture *pic);

// vmaf_picture_alloc() has no context, so running contexts share their pools with the whole
// process. Its pictures are then recycled, and a GPU reads them with no further copy.
struct shared_pool {
    struct shared_pool *next;
    metric_picture_pool *pool;
    struct metric_format format;
};

void metric_vmaf_shared_pool_create(struct shared_pool *shared, metric_device *device,
                                    const struct metric_format *format);
void metric_vmaf_shared_pool_destroy(struct shared_pool *shared);

// Limits how many preallocated pictures are out at once. Only the caller's are counted: the scorer
// holds whole batches, and would starve a caller who allowed for a few pictures.
struct picture_quota {
    metric_mutex lock;
    metric_condition returned;
    VmafPictureConfiguration config;
    unsigned lent;
};

void metric_vmaf_quota_init(struct picture_quota *quota);
int metric_vmaf_quota_set(struct picture_quota *quota, VmafPictureConfiguration config);
int metric_vmaf_quota_fetch(struct picture_quota *quota, VmafPicture *pic);
// Waits for the pictures that are lent.
void metric_vmaf_quota_destroy(struct picture_quota *quota);

// Gives the caller a new reference to a libmetric picture with the pixels of `pic`.
int metric_vmaf_picture_share(const VmafPicture *pic, metric_picture **picture);

#endif
