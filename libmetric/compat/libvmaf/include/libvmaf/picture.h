/** Planar pictures. */
#ifndef LIBVMAF_PICTURE_H
#define LIBVMAF_PICTURE_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum VmafPixelFormat {
    VMAF_PIX_FMT_UNKNOWN = 0,
    VMAF_PIX_FMT_YUV420P = 1,
    VMAF_PIX_FMT_YUV422P = 2,
    VMAF_PIX_FMT_YUV444P = 3,
    VMAF_PIX_FMT_YUV400P = 4,
};

typedef struct VmafRef VmafRef;

/** Y, Cb and Cr. Above 8 bits a sample is a low-aligned uint16_t. */
typedef struct VmafPicture {
    enum VmafPixelFormat pix_fmt;
    unsigned bpc;
    unsigned w[3], h[3];
    ptrdiff_t stride[3]; ///< in bytes
    void *data[3];
    VmafRef *ref; ///< the library's own
    void *priv;   ///< the library's own
} VmafPicture;

/** A picture of zeros, with 8 to 16 bits. Rows are padded to 32 samples and aligned to 32 bytes.
 *  The size of subsampled chroma rounds down, and 4:0:0 has NULL for it. */
int vmaf_picture_alloc(VmafPicture *pic, enum VmafPixelFormat pix_fmt, unsigned bpc, unsigned w,
                       unsigned h);

/** Gives up the picture and zeroes the struct. On a zeroed struct it fails, and does no harm. */
int vmaf_picture_unref(VmafPicture *pic);

#ifdef __cplusplus
}
#endif

#endif
