#include "report/jpeg.h"

#include "base/memory.h"

#include <libyuv.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <jpeglib.h>

enum {
    QUALITY = 95,
    MAX_SHOWN_SIDE = 1920
};

// Fills `shown` with eight bits of the plane at the given size, or with grey if the picture lacks
// it.
static bool show_plane(const metric_picture *picture, uint32_t index, uint8_t *shown, int width,
                       int height)
{
    const struct metric_format *format = metric_picture_format(picture);
    struct metric_plane plane = metric_picture_planes(picture)[index];
    if (!plane.data)
        return memset(shown, 128, (size_t)width * (size_t)height);
    uint32_t columns, rows;
    metric_plane_size(format, index, &columns, &rows);
    uint8_t *narrow = NULL;
    if (format->depth > 8) {
        if (!(narrow = malloc((size_t)columns * rows)))
            return false;
        Convert16To8Plane(plane.data, (int)plane.stride / 2, narrow, (int)columns,
                          1 << (24 - format->depth), (int)columns, (int)rows);
        plane = (struct metric_plane){narrow, columns};
    }
    ScalePlane(plane.data, (int)plane.stride, (int)columns, (int)rows, shown, width, width, height,
               kFilterBox);
    free(narrow);
    return true;
}

static const struct YuvConstants *matrix_for(const struct metric_pair_side *side)
{
    const struct metric_input *input = side->input;
    const uint32_t matrix = input->rgb ? side->preparation->rgb_matrix : input->colour.matrix;
    const bool full = input->colour.range == METRIC_RANGE_FULL;
    if (matrix == METRIC_MATRIX_BT2020_NCL || matrix == METRIC_MATRIX_BT2020_CL)
        return full ? &kYuvV2020Constants : &kYuv2020Constants;
    // Untagged video is taken as players take it, by its size.
    const bool is_601 = matrix == METRIC_MATRIX_BT470BG || matrix == METRIC_MATRIX_SMPTE170M;
    if (matrix == METRIC_MATRIX_BT709 || (!is_601 && !input->rgb && input->format.height > 576))
        return full ? &kYuvF709Constants : &kYuvH709Constants;
    return full ? &kYuvJPEGConstants : &kYuvI601Constants;
}

struct compressor {
    struct jpeg_compress_struct jpeg;
    struct jpeg_error_mgr errors;
    jmp_buf on_error;
    unsigned char *data;
    unsigned long size;
};

// By default libjpeg ends the process on an error.
static void leave_libjpeg(j_common_ptr jpeg)
{
    longjmp(((struct compressor *)jpeg)->on_error, 1);
}

static bool compress(struct compressor *self, uint8_t *pixels, int width, int height)
{
    struct jpeg_compress_struct *jpeg = &self->jpeg;
    jpeg->err = jpeg_std_error(&self->errors);
    self->errors.error_exit = leave_libjpeg;
    if (setjmp(self->on_error))
        return false;
    jpeg_create_compress(jpeg);
    jpeg_mem_dest(jpeg, &self->data, &self->size);
    jpeg->image_width = (JDIMENSION)width;
    jpeg->image_height = (JDIMENSION)height;
    jpeg->input_components = 4;
    jpeg->in_color_space = JCS_EXT_BGRX;
    jpeg_set_defaults(jpeg);
    jpeg_set_quality(jpeg, QUALITY, TRUE);
    jpeg->comp_info[0].h_samp_factor = jpeg->comp_info[0].v_samp_factor = 1;
    jpeg_start_compress(jpeg, TRUE);
    for (size_t y = 0; y < (size_t)height; y++)
        jpeg_write_scanlines(jpeg, (JSAMPROW[]){pixels + y * 4 * (size_t)width}, 1);
    jpeg_finish_compress(jpeg);
    return true;
}

uint8_t *metric_jpeg_encode(const metric_picture *picture, const struct metric_pair_side *reference,
                            size_t *size)
{
    const struct metric_format *format = metric_picture_format(picture);
    const uint32_t side = MAX(MAX(format->width, format->height), MAX_SHOWN_SIDE);
    const int width = (int)MAX(format->width * MAX_SHOWN_SIDE / side, 1);
    const int height = (int)MAX(format->height * MAX_SHOWN_SIDE / side, 1);
    const size_t area = (size_t)width * (size_t)height;
    // The output has room for libjpeg-turbo's worst case, so libjpeg never replaces it with its
    // own.
    struct compressor compressor = {.size = 6 * round_up(width, 8) * round_up(height, 8) + 2048};
    uint8_t *planes = malloc(3 * area), *pixels = malloc(4 * area);
    uint8_t *output = compressor.data = malloc(compressor.size);
    bool done = planes && pixels && output;
    for (uint32_t p = 0; done && p < 3; p++)
        done = show_plane(picture, p, planes + p * area, width, height);
    if (done) {
        I444ToARGBMatrix(planes, width, planes + area, width, planes + 2 * area, width, pixels,
                         4 * width, matrix_for(reference), width, height);
        done = compress(&compressor, pixels, width, height);
        jpeg_destroy_compress(&compressor.jpeg);
    }
    free(planes);
    free(pixels);
    if (!done)
        free(output);
    *size = compressor.size;
    return done ? output : NULL;
}
