// Converts RGB from an image's ICC profile, or its gamma and chromaticities, to sRGB.
#ifndef METRIC_MEDIA_PROFILE_H
#define METRIC_MEDIA_PROFILE_H

#include "media/image_tags.h"

struct profile;

// Uses the ICC profile if `size` is not 0, and otherwise the tags. It leaves *profile NULL if they
// say nothing, or mean sRGB. A profile that cannot be used gives METRIC_ERR_INPUT.
metric_status metric_profile_create(const void *icc, size_t size, const struct image_tags *tags,
                                    struct profile **profile, metric_error *error);
void metric_profile_destroy(struct profile **profile);

// Two profiles that convert alike have the same checksum. It is never 0.
uint32_t metric_profile_checksum(const struct profile *profile);
// Converts RGBA pixels of 8 or 16 bits in place, and leaves their alpha. Any number of threads can
// do so at once.
void metric_profile_apply(const struct profile *profile, void *pixels, uint32_t count, bool wide);

#endif
