/** The colour front end, which turns a picture's samples into linear light.
 *
 *  A feature calls plan->linear() for each side, and converts inside its own first step: a kernel
 *  with metric_linear.row(), a pass with <metric/linear.glsl>. Both give the same bits. The result
 *  is R, G and B in the picture's own primaries, where 1 is SDR white, or 100 cd/m2 for PQ and HLG.
 */
#ifndef METRIC_LINEAR_H
#define METRIC_LINEAR_H

#include <metric/feature.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The flags of plan->linear(). */
enum {
    /// Clamps R'G'B' to 0..1. Without it they are clamped to -2..2, except for PQ and HLG.
    METRIC_LINEAR_DISPLAY = 1,
    /// Shows SDR video with the sRGB curve, and not with that of BT.1886.
    METRIC_LINEAR_SRGB_VIDEO = 2,
    /// Gives HLG's scene light, from 0 to 1, and not the light of a 1000 cd/m2 display.
    METRIC_LINEAR_SCENE_HLG = 4,
};

/** The conversion of one side's pictures. Keep it in the feature's state. It never grows. */
struct metric_linear {
    /// These tags are in use: the options', else the picture's, else the defaults.
    struct metric_colour tags;
    metric_linear_args args; ///< A pass embeds these in its own arguments.
    metric_buffer table;     ///< A pass binds this table of the transfer curve.
    uint32_t wide;           ///< This is non-zero if a sample has more than 8 bits.
    /// These take linear light to BT.709 primaries and to CIE XYZ. A feature multiplies one of them
    /// into its own first matrix.
    double to_bt709[3][3], to_xyz[3][3];
    const float *curve; ///< This is the table in host memory.
    /** Converts `count` pixels of row `y`, from the even column `left` on. It may write stray
     *  finite values after them, up to the next multiple of 16. */
    void (*row)(const struct metric_linear *linear, const struct metric_plane planes[3], int y,
                int left, int count, float *const rgb[3]);
};

/* These options override the pictures' tags. A feature puts them among its own, in the order of
 * their names, and plan->linear() finds them there. */
#define METRIC_OPTION_CHROMA_LOCATION                                                              \
    METRIC_TAG_OPTION("chroma_location", "where the chroma samples lie", "left", "center",         \
                      "topleft", "top")
#define METRIC_OPTION_MATRIX                                                                       \
    METRIC_TAG_OPTION("matrix", "the matrix from R'G'B' to the planes", "gbr", "rgb", "bt709",     \
                      "bt470bg", "smpte170m", "bt2020nc")
#define METRIC_OPTION_PRIMARIES                                                                    \
    METRIC_TAG_OPTION("primaries", "the colour primaries", "bt709", "bt470bg", "smpte170m",        \
                      "bt2020", "smpte432")
#define METRIC_OPTION_RANGE                                                                        \
    METRIC_TAG_OPTION("range", "the range of the samples", "limited", "tv", "full", "pc")
#define METRIC_OPTION_TRANSFER                                                                     \
    METRIC_TAG_OPTION("transfer", "the transfer curve", "bt709", "gamma22", "gamma28",             \
                      "smpte170m", "linear", "iec61966-2-1", "bt2020-10", "bt2020-12",             \
                      "smpte2084", "arib-std-b67")

#define METRIC_TAG_OPTION(option, text, ...)                                                       \
    {                                                                                              \
        .name = (option), .help = text "; auto takes each picture's tag",                          \
        .type = METRIC_OPTION_CHOICE, .sharing = METRIC_CLASS_SHAPE,                               \
        .choices = (const char *const[]){"auto", __VA_ARGS__, NULL},                               \
    }

#ifdef __cplusplus
}
#endif

#endif
