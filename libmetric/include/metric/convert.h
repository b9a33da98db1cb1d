/** Bringing pictures to a scorer's format, with the same bits on the CPU and on Vulkan.
 *
 *  A converter makes a picture upright, crops it, scales each plane at the picture's own depth, and
 *  then raises its depth and changes its range. On a Vulkan device the result stays in the GPU's
 *  memory, where scorers read it in place. The rules at the top of metric.h apply here too.
 */
#ifndef METRIC_CONVERT_H
#define METRIC_CONVERT_H

#include <metric/colour.h>
#include <metric/metric.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Converts pictures of one format to another. It can be used from several threads at once. */
typedef struct metric_converter metric_converter;

/** Each gives the samples of libswscale's filter of that name, with accurate_rnd and bitexact. */
typedef enum metric_filter {
    METRIC_FILTER_BICUBIC = 0,
    METRIC_FILTER_BILINEAR = 1,
    METRIC_FILTER_LANCZOS = 2,
} metric_filter;

enum {
    METRIC_CONVERTER_ON_HOST = 1, ///< convert on the calling thread, even with a Vulkan device
    METRIC_CONVERTER_FLIP = 2,    ///< flip the picture from top to bottom before it is turned
    /// compare every picture that a GPU makes with the CPU's, and not only the first
    METRIC_CONVERTER_VERIFY = 4,
};

struct metric_converter_params {
    size_t size;
    struct metric_format from, to; ///< `to` must have at least the depth of `from`
    uint32_t planes;               ///< METRIC_PLANE_* bits of the planes to make; 0 makes all
    uint32_t degrees;              ///< turn clockwise by 0, 90, 180 or 270
    /** The part of the turned picture to keep, in luma samples; a width of 0 keeps all. In a
     *  subsampled plane the corner is rounded down. */
    uint32_t crop_x, crop_y, crop_width, crop_height;
    uint32_t filter; ///< a metric_filter
    /// The metric_range to convert to, from the opposite one; 0 keeps the range.
    uint32_t new_range;
    uint32_t flags; ///< METRIC_CONVERTER_*
    uint32_t reserved;
};
#define METRIC_CONVERTER_PARAMS(...)                                                               \
    (&(struct metric_converter_params){.size = sizeof(struct metric_converter_params), __VA_ARGS__})

/** @return METRIC_ERR_FORMAT if the conversion is beyond a converter: a quarter turn of 4:2:2
 *          chroma, enlarging by about 6900, or shrinking by about 42 (bicubic), 29 (Lanczos) or 84
 *          (bilinear). */
METRIC_API metric_status metric_converter_create(metric_device *device,
                                                 const struct metric_converter_params *params,
                                                 metric_converter **converter, metric_error *error);
/** The pictures that the converter has made stay valid. */
METRIC_API void metric_converter_destroy(metric_converter **converter);

/** Makes a new picture from one in host memory, planar or semi-planar, or from one on a GPU. On a
 *  Vulkan device this submits the work and returns; the result can be sent to a scorer at once.
 *  Leave the pixels of `from` unchanged until it is released. The CPU does the work instead once
 *  the device's memory limit is reached, and after a GPU's failure if the device may fall back.
 *  @return METRIC_ERR_MISMATCH if the GPU's picture was compared with the CPU's and differs. */
METRIC_API metric_status metric_converter_run(metric_converter *converter, metric_picture *from,
                                              metric_picture **to, metric_error *error);

// ---- Looking at a picture, wherever it is ----

/** Whether the picture is in a GPU's memory, so that metric_picture_planes() shows no planes. */
METRIC_API bool metric_picture_is_on_gpu(const metric_picture *picture);
/** Gives a picture in host memory with the same samples: a copy of one that is on a GPU, and
 *  otherwise another reference. It waits for the GPU. */
METRIC_API metric_status metric_picture_fetch(metric_picture *picture, metric_picture **fetched,
                                              metric_error *error);

enum {
    METRIC_THUMBNAIL_COLUMNS = 32,
    METRIC_THUMBNAIL_ROWS = 18
};

/** Gives the mean luma of each cell of a grid, row by row, in sixteenths of an 8-bit level. Eight
 *  rows of each cell are read. A converter on a GPU makes this with each picture, so the call then
 *  only waits until the picture is converted. The picture must not be semi-planar.
 *  @param means  room for METRIC_THUMBNAIL_COLUMNS * METRIC_THUMBNAIL_ROWS values */
METRIC_API metric_status metric_picture_thumbnail(metric_picture *picture, int16_t *means,
                                                  metric_error *error);

/** Gives zlib's CRC-32 of each row of luma, without its padding. A converter's picture on a GPU is
 *  read there, and the call waits for that. The picture must not be semi-planar.
 *  @param checksums  room for as many values as the picture has rows */
METRIC_API metric_status metric_picture_row_checksums(metric_picture *picture, uint32_t *checksums,
                                                      metric_error *error);

#ifdef __cplusplus
}
#endif

#endif
