#include "media/profile.h"

#include <lcms2.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum {
    // Writers mark sRGB with a gamma of 1/2.2, and FFmpeg marks a video's frames with 1/1.961.
    SRGB_GAMMA = 45455,
    VIDEO_GAMMA = 50994,
    GAMMA_TOLERANCE = 500,
    GRID_STEPS = 16 // A profile is tried on a grid of colours with this many levels a channel.
};

struct profile {
    cmsContext context;
    cmsHTRANSFORM transforms[2]; // For 8 and for 16 bits.
    uint32_t checksum;
};

static bool is_near(uint32_t gamma, uint32_t usual)
{
    return llabs((long long)gamma - usual) <= GAMMA_TOLERANCE;
}

static cmsHPROFILE open_tags(cmsContext context, const struct image_tags *tags)
{
    static const uint32_t of_srgb[8] = {31270, 32900, 64000, 33000, 30000, 60000, 15000, 6000};
    static const double srgb_curve[] = {2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045};
    const uint32_t *given = tags->chromaticities[1] ? tags->chromaticities : of_srgb;
    cmsCIExyY points[4];
    for (size_t p = 0; p < 4; p++)
        points[p] =
            (cmsCIExyY){(double)given[2 * p] / PNG_UNIT, (double)given[2 * p + 1] / PNG_UNIT, 1};
    cmsToneCurve *curve = is_near(tags->gamma, SRGB_GAMMA)
                              ? cmsBuildParametricToneCurve(context, 4, srgb_curve)
                              : cmsBuildGamma(context, (double)PNG_UNIT / tags->gamma);
    if (!curve)
        return NULL;
    cmsHPROFILE opened = cmsCreateRGBProfileTHR(context, &points[0],
                                                &(cmsCIExyYTRIPLE){points[1], points[2], points[3]},
                                                (cmsToneCurve *[]){curve, curve, curve});
    cmsFreeToneCurve(curve);
    return opened;
}

static bool create_transforms(struct profile *profile, cmsHPROFILE from)
{
    // A grey profile reads the red channel alone.
    const uint32_t pixel = cmsGetColorSpace(from) == cmsSigGrayData
                               ? COLORSPACE_SH(PT_GRAY) | CHANNELS_SH(1) | EXTRA_SH(3)
                               : COLORSPACE_SH(PT_RGB) | CHANNELS_SH(3) | EXTRA_SH(1);
    cmsHPROFILE to = cmsCreate_sRGBProfileTHR(profile->context);
    // At 16 bits the optimiser would use a coarse table, which is far off in the shadows.
    for (uint32_t wide = 0; to && wide < 2; wide++)
        profile->transforms[wide] =
            cmsCreateTransformTHR(profile->context, from, pixel | BYTES_SH(1 + wide), to,
                                  wide ? TYPE_RGBA_16 : TYPE_RGBA_8, INTENT_RELATIVE_COLORIMETRIC,
                                  cmsFLAGS_NOCACHE | (wide ? cmsFLAGS_NOOPTIMIZE : 0));
    if (to)
        cmsCloseProfile(to);
    return profile->transforms[0] && profile->transforms[1];
}

// Sets the checksum, and returns whether any colour moves by more than rounding would explain.
static bool try_on_grid(struct profile *profile, bool grey)
{
    bool moves = false;
    for (int i = 0; i < GRID_STEPS * GRID_STEPS * GRID_STEPS; i++) {
        uint8_t before[4] = {0}, after[4];
        for (int c = 0, rest = i; c < 3; c++, rest /= grey ? 1 : GRID_STEPS)
            before[c] = (uint8_t)(rest % GRID_STEPS * 255 / (GRID_STEPS - 1));
        memcpy(after, before, sizeof after);
        metric_profile_apply(profile, after, 1, false);
        // sRGB's curve is steep near black, where the rounding of a profile's primaries shows.
        for (int c = 0; c < 3; c++)
            moves |= abs(after[c] - before[c]) > (before[c] || grey ? 1 : 4);
        profile->checksum = (uint32_t)crc32_z(profile->checksum, after, 3);
    }
    profile->checksum |= 1;
    return moves;
}

metric_status metric_profile_create(const void *icc, size_t size, const struct image_tags *tags,
                                    struct profile **profile, metric_error *error)
{
    if (!size && (tags->srgb || !tags->gamma || is_near(tags->gamma, VIDEO_GAMMA)))
        return METRIC_OK;
    TRY(ALLOCATE(*profile, 1, error));
    cmsContext context = (*profile)->context = cmsCreateContext(NULL, NULL);
    if (!context) {
        metric_profile_destroy(profile);
        return FAIL_MEMORY(error);
    }
    cmsHPROFILE from =
        size ? cmsOpenProfileFromMemTHR(context, icc, (uint32_t)size) : open_tags(context, tags);
    const bool usable = from && create_transforms(*profile, from);
    const bool moves = usable && try_on_grid(*profile, cmsGetColorSpace(from) == cmsSigGrayData);
    if (from)
        cmsCloseProfile(from);
    if (!moves)
        metric_profile_destroy(profile);
    return usable ? METRIC_OK
                  : FAIL(error, METRIC_ERR_INPUT, "it is damaged, or not for RGB or grey");
}

void metric_profile_destroy(struct profile **profile)
{
    for (int wide = 0; *profile && wide < 2; wide++) {
        if ((*profile)->transforms[wide])
            cmsDeleteTransform((*profile)->transforms[wide]);
    }
    if (*profile && (*profile)->context)
        cmsDeleteContext((*profile)->context);
    free(*profile);
    *profile = NULL;
}

uint32_t metric_profile_checksum(const struct profile *profile)
{
    return profile->checksum;
}

void metric_profile_apply(const struct profile *profile, void *pixels, uint32_t count, bool wide)
{
    cmsDoTransform(profile->transforms[wide], pixels, pixels, count);
}
