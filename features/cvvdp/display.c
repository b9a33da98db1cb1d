// The display model: how large a pixel looks, and how much light each signal gives.
#include "cvvdp/cvvdp.h"

#include <float.h>
#include <math.h>

enum {
    AUTO,
    FHD,
    UHD,
    HDR_PQ,
    HDR_HLG
};

const char *const metric_cvvdp_displays[] = {
    "auto", "standard_fhd", "standard_4k", "standard_hdr_pq", "standard_hdr_hlg", NULL};

// Each field has the unit of the option of its name.
struct display {
    double width, height, diagonal, distance;
    double peak, contrast, ambient, reflectivity;
};

static const struct display presets[] = {
    [FHD] = {1920, 1080, 24, 0.6, 200, 1000, 250, 0.005},
    [UHD] = {3840, 2160, 30, 0.7472, 200, 1000, 250, 0.005},
    [HDR_PQ] = {3840, 2160, 30, 0.7472, 1500, 1e6, 10, 0.005},
    [HDR_HLG] = {3840, 2160, 30, 0.7472, 1500, 1e6, 10, 0.005},
};

// Replaces a value by an option's, if that is set. Returns false if it is below `least`.
static bool override(metric_plan *plan, int option, double least, double *value)
{
    const double given = plan->options[0][option];
    if (given == -1)
        return true;
    *value = given;
    if (given < least)
        plan->refuse(plan, METRIC_ERR_OPTION, "cvvdp's option %s must be at least %g, not %g",
                     plan->feature->options[option].name, least, given);
    return given >= least;
}

static metric_status apply_options(metric_plan *plan, struct display *display, double *ppd)
{
    if (!override(plan, CVVDP_DISPLAY_WIDTH, 1, &display->width) ||
        !override(plan, CVVDP_DISPLAY_HEIGHT, 1, &display->height) ||
        !override(plan, CVVDP_DIAGONAL, 1e-3, &display->diagonal) ||
        !override(plan, CVVDP_DISTANCE, 1e-3, &display->distance) ||
        !override(plan, CVVDP_PEAK, 0.01, &display->peak) ||
        !override(plan, CVVDP_CONTRAST, 1, &display->contrast) ||
        !override(plan, CVVDP_AMBIENT, 0, &display->ambient) ||
        !override(plan, CVVDP_REFLECTIVITY, 0, &display->reflectivity))
        return METRIC_ERR_OPTION;
    const double pitch = 0.0254 * display->diagonal / hypot(display->width, display->height);
    *ppd = M_PI / (360 * atan(pitch / (2 * display->distance)));
    if (!override(plan, CVVDP_PPD, 2, ppd))
        return METRIC_ERR_OPTION;
    if (*ppd < 2 || *ppd > 400)
        return plan->refuse(plan, METRIC_ERR_OPTION,
                            "cvvdp needs 2 to 400 pixels per degree, but this display has %g",
                            *ppd);
    return METRIC_OK;
}

// The planes are achromatic, red-green and violet-yellow.
static void find_opponent_matrix(const struct metric_linear *linear, float matrix[9])
{
    static const double bt709[3][3] = {{0.23320121, 0.72883079, 0.08899587},
                                       {0.12762077, -0.08706809, -0.03677739},
                                       {-0.21482251, -0.62625369, 0.85140333}};
    static const double bt2020[3][3] = {{0.29477483, 0.67974253, 0.07651423},
                                        {0.22341268, -0.16993705, -0.04971408},
                                        {-0.29411088, -0.66890885, 0.97361063}};
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++)
            matrix[3 * i + j] = (float)(linear->tags.primaries == METRIC_PRIMARIES_BT2020
                                            ? bt2020[i][j]
                                            : bt709[i][0] * linear->to_bt709[0][j] +
                                                  bt709[i][1] * linear->to_bt709[1][j] +
                                                  bt709[i][2] * linear->to_bt709[2][j]);
    }
}

static metric_status describe_light(metric_plan *plan, const struct display *display,
                                    struct cvvdp_side *side)
{
    const double black = display->peak / display->contrast;
    const bool pq = side->linear.tags.transfer == METRIC_TRANSFER_PQ;
    side->args = (cvvdp_light_args){
        .linear = side->linear.args,
        .gain = pq ? 100 : (float)(display->peak - black),
        .least = pq ? 0.005F : 0,
        .most = pq ? (float)display->peak : FLT_MAX,
        .black = (float)(black + display->ambient * display->reflectivity / M_PI),
    };
    find_opponent_matrix(&side->linear, side->args.opponent);
    if (side->linear.tags.transfer != METRIC_TRANSFER_HLG)
        return METRIC_OK;
    double gamma = 1.2;
    if (display->peak > 1000 && display->ambient == 0)
        return plan->refuse(plan, METRIC_ERR_OPTION,
                            "cvvdp needs some ambient light to show HLG above 1000 cd/m2");
    if (display->peak > 1000)
        gamma = 1.2 + 0.42 * log10(display->peak / 1000) - 0.07623 * log10(display->ambient / 5);
    // A higher power of the darkest light would be too small for a float.
    if (gamma > 3)
        return plan->refuse(plan, METRIC_ERR_OPTION,
                            "cvvdp cannot show HLG in so little ambient light");
    side->args.hlg_exponent = (float)(gamma - 1);
    return METRIC_OK;
}

metric_status metric_cvvdp_set_up_display(metric_plan *plan, struct cvvdp *cvvdp)
{
    int preset = (int)plan->options[0][CVVDP_DISPLAY];
    const struct metric_colour hdr = {.matrix = METRIC_MATRIX_BT2020_NCL,
                                      .transfer = preset == HDR_PQ ? METRIC_TRANSFER_PQ
                                                                   : METRIC_TRANSFER_HLG};
    const uint32_t flags = METRIC_LINEAR_DISPLAY | METRIC_LINEAR_SCENE_HLG |
                           (plan->options[0][CVVDP_BT1886] != 0 ? 0 : METRIC_LINEAR_SRGB_VIDEO);
    metric_status status = METRIC_OK;
    for (enum metric_side s = METRIC_REFERENCE; status == METRIC_OK && s <= METRIC_ENCODE; s++)
        status =
            plan->linear(plan, s, flags, preset >= HDR_PQ ? &hdr : NULL, &cvvdp->sides[s].linear);
    const uint32_t transfer = cvvdp->sides[METRIC_REFERENCE].linear.tags.transfer;
    if (preset == AUTO)
        preset = transfer == METRIC_TRANSFER_PQ    ? HDR_PQ
                 : transfer == METRIC_TRANSFER_HLG ? HDR_HLG
                                                   : UHD;
    struct display display = presets[preset];
    if (status == METRIC_OK)
        status = apply_options(plan, &display, &cvvdp->ppd);
    for (int s = 0; status == METRIC_OK && s < 2; s++)
        status = describe_light(plan, &display, &cvvdp->sides[s]);
    plan->setting(plan, "display", "%s", metric_cvvdp_displays[preset]);
    plan->setting(plan, "ppd", "%g", cvvdp->ppd);
    return status;
}
