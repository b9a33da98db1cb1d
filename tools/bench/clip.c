#include "bench/clip.h"

#include <stdlib.h>
#include <string.h>

bool clip_create_scorer(const struct clip *clip, metric_device *device, uint32_t flags,
                        uint32_t shape, metric_scorer **scorer, metric_error *error)
{
    struct metric_scorer_params params = clip->params;
    params.flags |= flags;
    params.shape = shape ? shape : params.shape;
    return metric_scorer_create(device, &params, scorer, error) == METRIC_OK;
}

bool clip_open(struct clip *clip, const struct settings *settings, metric_error *error)
{
    *clip = (struct clip){0};
    if (metric_files_open(&settings->params, &clip->files, error) != METRIC_OK)
        return false;
    clip->params = *metric_files_scorer_params(clip->files);
    if (clip->params.encodes < settings->params.encode_count)
        return TROUBLE(error, "the encodes need the reference in different forms; time them apart");
    // Each of the many scorers would repeat the same warnings.
    clip->params.warn = NULL;
    clip->pictures_per_frame = 1 + clip->params.encodes;
    return true;
}

bool clip_load(struct clip *clip, metric_device *device, uint32_t frames, metric_error *error)
{
    metric_scorer *scorer = NULL;
    if (!clip_create_scorer(clip, device, 0, 0, &scorer, error))
        return false;
    const uint32_t planes = metric_scorer_planes(scorer);
    metric_scorer_destroy(&scorer);
    metric_status status = metric_files_start(clip->files, device, planes, error);
    const uint32_t count = clip->pictures_per_frame;
    clip->pictures = allocate((size_t)frames * count, sizeof(metric_picture *));
    metric_picture *const *pictures;
    while (status == METRIC_OK && clip->frames < frames &&
           (status = metric_files_read(clip->files, &pictures, error)) == METRIC_OK) {
        for (uint32_t i = 0; i < count; i++) {
            if (!pictures[i])
                return TROUBLE(error, "the encodes differ in length");
        }
        for (uint32_t i = 0; i < count; i++)
            clip->pictures[clip->frames * count + i] = metric_picture_ref(pictures[i]);
        clip->frames++;
    }
    return status >= 0 && (clip->frames || TROUBLE(error, "the inputs have no frames"));
}

void clip_free(struct clip *clip)
{
    for (uint32_t i = 0; i < clip->frames * clip->pictures_per_frame; i++)
        metric_picture_unref(&clip->pictures[i]);
    free(clip->pictures);
    metric_files_close(&clip->files);
}

static void append(struct recording *recording, const void *data, size_t size)
{
    recording->bytes = reallocate(recording->bytes, recording->size + size, 1);
    memcpy(recording->bytes + recording->size, data, size);
    recording->size += size;
}

static bool drain(const struct clip *clip, metric_scorer *scorer, struct recording *recording,
                  metric_error *error)
{
    const size_t encodes = clip->pictures_per_frame - 1;
    const struct metric_frame *frame;
    metric_status status;
    while ((status = metric_scorer_receive(scorer, false, &frame, error)) == METRIC_OK) {
        if (!recording)
            continue;
        append(recording, frame->sums,
               encodes * metric_scorer_sum_count(scorer) * sizeof(uint64_t));
        append(recording, frame->scores,
               encodes * metric_scorer_output_count(scorer) * sizeof(double));
    }
    return status > 0;
}

bool clip_send(const struct clip *clip, metric_scorer *scorer, uint64_t frames,
               struct recording *recording, metric_error *error)
{
    for (uint64_t i = 0; i < frames; i++) {
        metric_picture **pictures = &clip->pictures[i % clip->frames * clip->pictures_per_frame];
        if (metric_scorer_send(scorer, pictures[0], &pictures[1], error) != METRIC_OK ||
            !drain(clip, scorer, recording, error))
            return false;
    }
    return true;
}

bool clip_play(const struct clip *clip, metric_scorer *scorer, uint64_t frames,
               struct recording *recording, metric_error *error)
{
    return clip_send(clip, scorer, frames, recording, error) &&
           metric_scorer_flush(scorer, error) == METRIC_OK && drain(clip, scorer, recording, error);
}

bool clip_record(const struct clip *clip, metric_device *device, uint32_t shape, uint32_t repeats,
                 struct recording *recording, metric_error *error)
{
    metric_scorer *scorer = NULL;
    const bool played =
        clip_create_scorer(clip, device, METRIC_SCORER_KEEP_SUMS, shape, &scorer, error) &&
        clip_play(clip, scorer, (uint64_t)repeats * clip->frames, recording, error);
    metric_scorer_destroy(&scorer);
    return played;
}

bool clip_check(const struct clip *clip, metric_device *device, uint32_t shape,
                const struct recording *expected, bool *right, metric_error *error)
{
    struct recording got = {0};
    const bool played = clip_record(clip, device, shape, 1, &got, error);
    *right = played && got.bytes && got.size == expected->size &&
             !memcmp(got.bytes, expected->bytes, got.size);
    free(got.bytes);
    return played;
}
