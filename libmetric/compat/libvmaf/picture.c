#include "compat/libvmaf/picture.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    ROW_SAMPLES = 32,
    ALIGNMENT = 64
};

static metric_mutex shared_pools_lock = METRIC_MUTEX_INITIALIZER;
static struct shared_pool *shared_pools;

void metric_vmaf_shared_pool_create(struct shared_pool *shared, metric_device *device,
                                    const struct metric_format *format)
{
    metric_vmaf_shared_pool_destroy(shared);
    if (metric_picture_pool_create(device, format, METRIC_PLANES_ALL, &shared->pool, NULL))
        return;
    shared->format = *format;
    metric_mutex_lock(&shared_pools_lock);
    shared->next = shared_pools;
    shared_pools = shared;
    metric_mutex_unlock(&shared_pools_lock);
}

void metric_vmaf_shared_pool_destroy(struct shared_pool *shared)
{
    if (!shared->pool)
        return;
    metric_mutex_lock(&shared_pools_lock);
    struct shared_pool **link = &shared_pools;
    while (*link != shared)
        link = &(*link)->next;
    *link = shared->next;
    metric_mutex_unlock(&shared_pools_lock);
    metric_picture_pool_destroy(&shared->pool);
}

struct metric_format metric_vmaf_picture_format(const VmafPicture *pic)
{
    static const metric_layout layouts[] = {METRIC_LAYOUT_420, METRIC_LAYOUT_422, METRIC_LAYOUT_444,
                                            METRIC_LAYOUT_400};
    return (struct metric_format){pic->w[0], pic->h[0], pic->bpc,
                                  layouts[pic->pix_fmt - VMAF_PIX_FMT_YUV420P]};
}

static size_t sample_bytes(const VmafPicture *pic)
{
    return pic->bpc > 8 ? 2 : 1;
}

// libvmaf rounds the size of chroma down, and libmetric rounds it up.
static bool chroma_is_whole(const VmafPicture *pic)
{
    const struct metric_format format = metric_vmaf_picture_format(pic);
    uint32_t width, height;
    metric_plane_size(&format, 1, &width, &height);
    return width == pic->w[1] && height == pic->h[1];
}

int metric_vmaf_picture_lay_out(VmafPicture *pic, enum VmafPixelFormat pix_fmt, unsigned bpc,
                                unsigned w, unsigned h)
{
    if (pix_fmt < VMAF_PIX_FMT_YUV420P || pix_fmt > VMAF_PIX_FMT_YUV400P || bpc < 8 || bpc > 16)
        return REFUSE("a picture needs a known pixel format and 8 to 16 bits");
    if (!w || !h || w > METRIC_MAX_SIDE || h > METRIC_MAX_SIDE)
        return REFUSE("the picture size %ux%u is outside 1 to %d a side", w, h, METRIC_MAX_SIDE);
    *pic = (VmafPicture){.pix_fmt = pix_fmt, .bpc = bpc};
    for (int p = 0; p < plane_count(pic); p++) {
        pic->w[p] = p && pix_fmt != VMAF_PIX_FMT_YUV444P ? w / 2 : w;
        pic->h[p] = p && pix_fmt == VMAF_PIX_FMT_YUV420P ? h / 2 : h;
        pic->stride[p] = (ptrdiff_t)(round_up(pic->w[p], ROW_SAMPLES) * sample_bytes(pic));
    }
    return 0;
}

// Points `pic` at the result, which is NULL unless a shared pool has this very layout.
static metric_picture *take_from_shared_pool(VmafPicture *pic, bool zeroed)
{
    const struct metric_format format = metric_vmaf_picture_format(pic);
    metric_picture *picture = NULL;
    metric_mutex_lock(&shared_pools_lock);
    for (struct shared_pool *shared = shared_pools; shared && !picture; shared = shared->next) {
        if (!memcmp(&shared->format, &format, sizeof format))
            metric_picture_pool_get(shared->pool, &picture, NULL);
    }
    metric_mutex_unlock(&shared_pools_lock);
    for (int p = 0; picture && p < 3; p++) {
        if (metric_picture_planes(picture)[p].stride != pic->stride[p])
            metric_picture_unref(&picture);
    }
    for (int p = 0; picture && p < plane_count(pic); p++) {
        pic->data[p] = metric_picture_planes(picture)[p].data;
        memset(pic->data[p], 0, zeroed ? plane_bytes(pic, p) : 0);
    }
    return picture;
}

// Points `pic` at new memory, which the result owns. The result has chroma only if that is whole.
static metric_picture *allocate_zeroed(VmafPicture *pic, const struct metric_format *format)
{
    uint8_t *memory = calloc(1, plane_bytes(pic, 0) + 2 * plane_bytes(pic, 1) + ALIGNMENT);
    if (!memory)
        return NULL;
    struct metric_plane planes[3] = {0};
    uint8_t *next = memory + -(uintptr_t)memory % ALIGNMENT;
    for (int p = 0; p < plane_count(pic); next += plane_bytes(pic, p++)) {
        pic->data[p] = next;
        if (!p || chroma_is_whole(pic))
            planes[p] = (struct metric_plane){next, pic->stride[p]};
    }
    metric_picture *picture = NULL;
    if (metric_picture_wrap(format, planes, free, memory, &picture, NULL))
        free(memory);
    return picture;
}

static int allocate(VmafPicture *pic, const VmafPictureConfiguration *config, bool zeroed)
{
    VmafPicture made;
    CHECK(metric_vmaf_picture_lay_out(&made, config->pic_params.pix_fmt, config->pic_params.bpc,
                                      config->pic_params.w, config->pic_params.h));
    const struct metric_format format = metric_vmaf_picture_format(&made);
    metric_picture *picture = chroma_is_whole(&made) ? take_from_shared_pool(&made, zeroed) : NULL;
    if (!picture)
        picture = allocate_zeroed(&made, &format);
    made.ref = picture ? malloc(sizeof *made.ref) : NULL;
    if (!made.ref) {
        metric_picture_unref(&picture);
        return -ENOMEM;
    }
    *made.ref = (VmafRef){.picture = picture};
    *pic = made;
    return 0;
}

int vmaf_picture_alloc(VmafPicture *pic, enum VmafPixelFormat pix_fmt, unsigned bpc, unsigned w,
                       unsigned h)
{
    return pic ? allocate(pic, &(VmafPictureConfiguration){{w, h, bpc, pix_fmt}, 1}, true)
               : -EINVAL;
}

static void give_back(struct picture_quota *quota)
{
    metric_mutex_lock(&quota->lock);
    quota->lent--;
    metric_condition_broadcast(&quota->returned);
    metric_mutex_unlock(&quota->lock);
}

static void give_back_to_quota(VmafRef *ref)
{
    give_back(ref->lender);
}

int vmaf_picture_unref(VmafPicture *pic)
{
    if (!pic || !pic->ref)
        return -EINVAL;
    metric_picture_unref(&pic->ref->picture);
    if (pic->ref->give_back)
        pic->ref->give_back(pic->ref);
    free(pic->ref);
    memset(pic, 0, sizeof *pic);
    return 0;
}

// Repeats the last column and row where `to` is the larger.
static void copy_plane(const VmafPicture *to, const VmafPicture *from, const VmafPicture *sizes,
                       int plane)
{
    const size_t sample = sample_bytes(to), row = sizes->w[plane] * sample;
    for (ptrdiff_t y = 0; row && sizes->h[plane] && y < to->h[plane]; y++) {
        uint8_t *target = (uint8_t *)to->data[plane] + y * to->stride[plane];
        const ptrdiff_t source = MIN(y, sizes->h[plane] - 1) * from->stride[plane];
        memcpy(target, (const uint8_t *)from->data[plane] + source, row);
        if (to->w[plane] > sizes->w[plane])
            memcpy(target + row, target + row - sample, sample);
    }
}

// A copy is needed for chroma that is not whole, for CUDA's page-locked memory, and for a struct
// that the caller has cropped or pointed elsewhere.
static int copy_picture(const VmafPicture *pic, const VmafPicture *sizes, metric_picture **picture)
{
    const struct metric_format format = metric_vmaf_picture_format(pic);
    VmafPicture copy;
    CHECK(metric_vmaf_picture_lay_out(&copy, pic->pix_fmt, pic->bpc, pic->w[0] + pic->w[0] % 2,
                                      pic->h[0] + pic->h[0] % 2));
    *picture = allocate_zeroed(&copy, &format);
    for (int p = 0; *picture && p < plane_count(pic) && pic->data[p]; p++)
        copy_plane(&copy, pic, sizes, p);
    return *picture ? 0 : -ENOMEM;
}

int metric_vmaf_picture_share(const VmafPicture *pic, metric_picture **picture)
{
    if (!pic->ref)
        return REFUSE("a picture was not allocated by this library, or has been given up");
    VmafPicture sizes;
    CHECK(metric_vmaf_picture_lay_out(&sizes, pic->pix_fmt, pic->bpc, pic->w[0], pic->h[0]));
    if (!pic->ref->picture)
        return copy_picture(pic, &sizes, picture);
    const struct metric_format format = metric_vmaf_picture_format(pic);
    const struct metric_plane *planes = metric_picture_planes(pic->ref->picture);
    bool intact = !memcmp(metric_picture_format(pic->ref->picture), &format, sizeof format);
    for (int p = 0; p < 3; p++)
        intact &= planes[p].data == pic->data[p] && planes[p].stride == pic->stride[p];
    if (!intact)
        return copy_picture(pic, &sizes, picture);
    *picture = metric_picture_ref(pic->ref->picture);
    return 0;
}

void metric_vmaf_quota_init(struct picture_quota *quota)
{
    metric_mutex_init(&quota->lock);
    metric_condition_init(&quota->returned);
}

int metric_vmaf_quota_set(struct picture_quota *quota, VmafPictureConfiguration config)
{
    CHECK(metric_vmaf_picture_lay_out(&(VmafPicture){0}, config.pic_params.pix_fmt,
                                      config.pic_params.bpc, config.pic_params.w,
                                      config.pic_params.h));
    if (!config.pic_cnt)
        return REFUSE("a pool needs at least one picture");
    metric_mutex_lock(&quota->lock);
    quota->config = config;
    metric_condition_broadcast(&quota->returned);
    metric_mutex_unlock(&quota->lock);
    return 0;
}

int metric_vmaf_quota_fetch(struct picture_quota *quota, VmafPicture *pic)
{
    metric_mutex_lock(&quota->lock);
    while (quota->config.pic_cnt && quota->lent >= quota->config.pic_cnt)
        metric_condition_wait(&quota->returned, &quota->lock);
    const VmafPictureConfiguration config = quota->config;
    quota->lent++;
    metric_mutex_unlock(&quota->lock);
    const int code =
        config.pic_cnt ? allocate(pic, &config, false) : REFUSE("no pictures are preallocated");
    if (code)
        give_back(quota);
    else
        *pic->ref = (VmafRef){pic->ref->picture, quota, give_back_to_quota};
    return code;
}

void metric_vmaf_quota_destroy(struct picture_quota *quota)
{
    metric_mutex_lock(&quota->lock);
    while (quota->lent)
        metric_condition_wait(&quota->returned, &quota->lock);
    metric_mutex_unlock(&quota->lock);
    metric_condition_destroy(&quota->returned);
    metric_mutex_destroy(&quota->lock);
}
