// A picture as a JPEG that is good enough to judge an encode by.
#include "report/stills.h"

#include <libyuv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <jpeglib.h>

enum {
    QUALITY = 95,
    MAX_SHOWN_SIDE = 1920
};

// Eight bits of the plane at the given size; grey if the picture lacks it.
static uint8_t *shown_plane(const metric_picture *picture, uint32_t index, int width, int height)
{
    const struct metric_format *format = metric_picture_format(picture);
    struct metric_plane plane = metric_picture_planes(picture)[index];
    uint8_t *shown = allocate((size_t)width, (size_t)height), *narrow = NULL;
    if (!plane.data)
        return memset(shown, 128, (size_t)width * (size_t)height);
    uint32_t columns, rows;
    metric_plane_size(format, index, &columns, &rows);
    if (format->depth > 8) {
        narrow = allocate(columns, rows);
        Convert16To8Plane(plane.data, (int)plane.stride / 2, narrow, (int)columns,
                          1 << (24 - format->depth), (int)columns, (int)rows);
        plane = (struct metric_plane){narrow, columns};
    }
    ScalePlane(plane.data, (int)plane.stride, (int)columns, (int)rows, shown, width, width, height,
               kFilterBox);
    free(narrow);
    return shown;
}

// Untagged video is taken as players take it, by its size.
static const struct YuvConstants *matrix_for(const struct video *video)
{
    const bool full = video->range == RANGE_FULL;
    const bool by_size =
        video->matrix == MATRIX_UNKNOWN && !video->rgb && video->format.height > 576;
    if (video->matrix == MATRIX_2020)
        return full ? &kYuvV2020Constants : &kYuv2020Constants;
    if (video->matrix == MATRIX_709 || by_size)
        return full ? &kYuvF709Constants : &kYuvH709Constants;
    return full ? &kYuvJPEGConstants : &kYuvI601Constants;
}

static uint8_t *compress(uint8_t *pixels, int width, int height, size_t *size)
{
    struct jpeg_compress_struct jpeg;
    struct jpeg_error_mgr errors;
    jpeg.err = jpeg_std_error(&errors);
    jpeg_create_compress(&jpeg);
    unsigned char *data = NULL;
    unsigned long length = 0;
    jpeg_mem_dest(&jpeg, &data, &length);
    jpeg.image_width = (JDIMENSION)width;
    jpeg.image_height = (JDIMENSION)height;
    jpeg.input_components = 4;
    jpeg.in_color_space = JCS_EXT_BGRX;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, QUALITY, TRUE);
    jpeg.comp_info[0].h_samp_factor = jpeg.comp_info[0].v_samp_factor = 1;
    jpeg_start_compress(&jpeg, TRUE);
    for (size_t y = 0; y < (size_t)height; y++)
        jpeg_write_scanlines(&jpeg, (JSAMPROW[]){pixels + y * 4 * (size_t)width}, 1);
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    *size = length;
    return data;
}

uint8_t *encode_jpeg(const metric_picture *picture, const struct video *video, size_t *size)
{
    const struct metric_format *format = metric_picture_format(picture);
    const uint32_t side = MAX(MAX(format->width, format->height), MAX_SHOWN_SIDE);
    const int width = (int)MAX(format->width * MAX_SHOWN_SIDE / side, 1);
    const int height = (int)MAX(format->height * MAX_SHOWN_SIDE / side, 1);
    uint8_t *planes[3], *pixels = allocate(4 * (size_t)width, (size_t)height);
    for (uint32_t p = 0; p < 3; p++)
        planes[p] = shown_plane(picture, p, width, height);
    I444ToARGBMatrix(planes[0], width, planes[1], width, planes[2], width, pixels, 4 * width,
                     matrix_for(video), width, height);
    uint8_t *jpeg = compress(pixels, width, height, size);
    for (uint32_t p = 0; p < 3; p++)
        free(planes[p]);
    free(pixels);
    return jpeg;
}
