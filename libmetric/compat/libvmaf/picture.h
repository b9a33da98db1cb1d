// libvmaf's pictures, held by libmetric's.
#ifndef METRIC_COMPAT_LIBVMAF_PICTURE_H
#define METRIC_COMPAT_LIBVMAF_PICTURE_H

#include "compat/libvmaf/log.h"
#include "os/thread.h"

// vmaf_picture_alloc() has no context, so running contexts offer their pools to the whole process.
// Its pictures are then recycled, and a GPU reads them with no further copy.
struct offer {
    struct offer *next;
    metric_picture_pool *pool;
    struct metric_format format;
};

void metric_vmaf_offer_make(struct offer *offer, metric_device *device,
                            const struct metric_format *format);
void metric_vmaf_offer_withdraw(struct offer *offer);

// The preallocated pictures. Only the caller's share is counted: the scorer holds whole batches,
// and would starve a caller who allowed for a few pictures.
struct allowance {
    metric_mutex lock;
    metric_condition returned;
    VmafPictureConfiguration config;
    unsigned lent;
};

void metric_vmaf_allowance_init(struct allowance *allowance);
int metric_vmaf_allowance_set(struct allowance *allowance, VmafPictureConfiguration config);
int metric_vmaf_allowance_fetch(struct allowance *allowance, VmafPicture *pic);
// Waits for the pictures that are lent.
void metric_vmaf_allowance_destroy(struct allowance *allowance);

// A reference of its own to what `pic` shows.
int metric_vmaf_picture_share(const VmafPicture *pic, metric_picture **picture);

#endif
