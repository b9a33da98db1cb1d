#include "common/presets.h"

#include <string.h>

static const char ssim[] = "float_ssim=enable_db=true:clip_db=true";

static bool apply_aom(struct settings *settings, uint32_t version, metric_error *error)
{
    struct words *features = &settings->features;
    words_add(features, "psnr=reduced_hbd_peak=true:enable_apsnr=true:min_sse=0.5");
    words_add(features, "ciede");
    words_add(features, ssim);
    words_add(features, "float_ms_ssim=enable_db=true:clip_db=true");
    words_add(features, "psnr_hvs");
    if (version >= 3)
        words_add(features, "cambi");
    // The first such request is replaced, even if it is the user's own.
    for (uint32_t i = 0; version >= 7 && i < features->count; i++) {
        if (!strncmp(features->items[i], ssim, strlen("float_ssim"))) {
            features->items[i] = "float_ssim=scale=1:enable_db=true:clip_db=true";
            break;
        }
    }
    return settings_add_model(settings, "version=vmaf_v0.6.1", error) &&
           settings_add_model(settings, "version=vmaf_v0.6.1neg:name=vmaf_neg", error);
}

static bool apply_netflix(struct settings *settings, metric_error *error)
{
    words_add(&settings->features, "psnr=enable_chroma=true:enable_apsnr=true");
    words_add(&settings->features, ssim);
    words_add(&settings->features, "cambi");
    return settings_add_model(settings, "version=vmaf_4k_v0.6.1", error) &&
           settings_add_model(settings, "version=vmaf_4k_v0.6.1neg:name=vmaf_neg", error);
}

bool preset_apply(struct settings *settings, const char *flag, const char *version,
                  metric_error *error)
{
    static const char *const aom[] = {"v1.0", "v2.0", "v3.0", "v4.0", "v5.0", "v6.0", "v7.0", NULL};
    static const char *const netflix[] = {"v1.0", NULL};
    const bool is_aom = !strcmp(flag, "aom_ctc");
    uint32_t index;
    if (!parse_choice(flag, version, is_aom ? aom : netflix, &index, error))
        return false;
    return is_aom ? apply_aom(settings, index + 1, error) : apply_netflix(settings, error);
}
