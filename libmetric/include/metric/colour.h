/** Colour tags: what a picture's samples mean. Zero is "not tagged" in every field. */
#ifndef METRIC_COLOUR_H
#define METRIC_COLOUR_H

#include <stdint.h>

typedef enum metric_range {
    METRIC_RANGE_UNKNOWN = 0,
    METRIC_RANGE_LIMITED = 1,
    METRIC_RANGE_FULL = 2,
} metric_range;

/** The code points of ITU-T H.273, except for RGB, which is 0 there. Files may have others. */
typedef enum metric_matrix {
    METRIC_MATRIX_UNKNOWN = 0,
    METRIC_MATRIX_BT709 = 1,
    METRIC_MATRIX_BT470BG = 5,
    METRIC_MATRIX_SMPTE170M = 6,
    METRIC_MATRIX_BT2020_NCL = 9,
    METRIC_MATRIX_BT2020_CL = 10,
    METRIC_MATRIX_RGB = 256, ///< the planes are G, B and R
} metric_matrix;

/** The code points of H.273. Files may have others. */
typedef enum metric_transfer {
    METRIC_TRANSFER_UNKNOWN = 0,
    METRIC_TRANSFER_BT709 = 1,
    METRIC_TRANSFER_GAMMA22 = 4,
    METRIC_TRANSFER_GAMMA28 = 5,
    METRIC_TRANSFER_SMPTE170M = 6,
    METRIC_TRANSFER_LINEAR = 8,
    METRIC_TRANSFER_SRGB = 13,
    METRIC_TRANSFER_BT2020_10 = 14,
    METRIC_TRANSFER_BT2020_12 = 15,
    METRIC_TRANSFER_PQ = 16,
    METRIC_TRANSFER_HLG = 18,
} metric_transfer;

/** The code points of H.273. Files may have others. */
typedef enum metric_primaries {
    METRIC_PRIMARIES_UNKNOWN = 0,
    METRIC_PRIMARIES_BT709 = 1,
    METRIC_PRIMARIES_BT470BG = 5,
    METRIC_PRIMARIES_SMPTE170M = 6,
    METRIC_PRIMARIES_BT2020 = 9,
    METRIC_PRIMARIES_DISPLAY_P3 = 12,
} metric_primaries;

/** Where chroma samples lie among luma samples: H.273's code point plus one, as in FFmpeg. */
typedef enum metric_chroma_location {
    METRIC_CHROMA_UNKNOWN = 0,
    METRIC_CHROMA_LEFT = 1,
    METRIC_CHROMA_CENTER = 2,
    METRIC_CHROMA_TOP_LEFT = 3,
    METRIC_CHROMA_TOP = 4,
} metric_chroma_location;

/** Other structs embed this one, so it grows only into its reserved words. */
struct metric_colour {
    uint32_t range;           ///< a metric_range
    uint32_t matrix;          ///< a metric_matrix
    uint32_t transfer;        ///< a metric_transfer
    uint32_t primaries;       ///< a metric_primaries
    uint32_t chroma_location; ///< a metric_chroma_location
    uint32_t reserved[3];
};

#endif
