// The models and features of the AOM's and Netflix's common test conditions.
#include "base/memory.h"

#define SSIM "float_ssim=enable_db=true:clip_db=true"
#define AOM_FEATURES(ssim)                                                                         \
    "psnr=reduced_hbd_peak=true:enable_apsnr=true:min_sse=0.5", "ciede", ssim,                     \
        "float_ms_ssim=enable_db=true:clip_db=true", "psnr_hvs"

static const char *const aom_models[] = {"version=vmaf_v0.6.1",
                                         "version=vmaf_v0.6.1neg:name=vmaf_neg"};
static const char *const aom_v1[] = {AOM_FEATURES(SSIM)};
static const char *const aom_v3[] = {AOM_FEATURES(SSIM), "cambi"};
static const char *const aom_v7[] = {AOM_FEATURES("float_ssim=scale=1:enable_db=true:clip_db=true"),
                                     "cambi"};

static const char *const netflix_models[] = {"version=vmaf_4k_v0.6.1",
                                             "version=vmaf_4k_v0.6.1neg:name=vmaf_neg"};
static const char *const netflix_v1[] = {"psnr=enable_chroma=true:enable_apsnr=true", SSIM,
                                         "cambi"};

#define PRESET(family, version, models, features)                                                  \
    {                                                                                              \
        sizeof(struct metric_preset), family, version, models, features, COUNT_OF(models),         \
            COUNT_OF(features)                                                                     \
    }

static const struct metric_preset presets[] = {
    PRESET("aom_ctc", "v1.0", aom_models, aom_v1),
    PRESET("aom_ctc", "v2.0", aom_models, aom_v1),
    PRESET("aom_ctc", "v3.0", aom_models, aom_v3),
    PRESET("aom_ctc", "v4.0", aom_models, aom_v3),
    PRESET("aom_ctc", "v5.0", aom_models, aom_v3),
    PRESET("aom_ctc", "v6.0", aom_models, aom_v3),
    PRESET("aom_ctc", "v7.0", aom_models, aom_v7),
    PRESET("nflx_ctc", "v1.0", netflix_models, netflix_v1),
};

const struct metric_preset *metric_preset_get(uint32_t index)
{
    return index < COUNT_OF(presets) ? &presets[index] : NULL;
}
