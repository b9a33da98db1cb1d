// libvmaf's pictures, held by libmetric's.
#ifndef METRIC_COMPAT_LIBVMAF_PICTURE_H
#define METRIC_COMPAT_LIBVMAF_PICTURE_H

#include "compat/libvmaf/log.h"
#include "os/thread.h"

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

// The preallocated pictures. Only the caller's share is counted: the scorer holds whole batches,
// and would starve a caller who allowed for a few pictures.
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

// A reference of its own to what `pic` shows.
int metric_vmaf_picture_share(const VmafPicture *pic, metric_picture **picture);

#endif
