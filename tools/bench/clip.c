#include "bench/clip.h"

#include <stdlib.h>
#include <string.h>

bool clip_create_scorer(const struct clip *clip, metric_device *device, uint32_t flags,
                        uint32_t shape, metric_scorer **scorer, metric_error *error)
{
    return settings_create_scorer(
        clip->settings, device,
        METRIC_SCORER_PARAMS(.format = clip->format, .coded_formats = clip->coded, .flags = flags,
                             .shape = shape, .encodes = clip->pictures_per_frame - 1),
        scorer, error);
}

static bool read_frames(struct clip *clip, struct inputs *inputs, metric_device *device,
                        uint32_t frames, metric_error *error)
{
    metric_scorer *scorer = NULL;
    if (!clip_create_scorer(clip, device, 0, 0, &scorer, error))
        return false;
    const uint32_t planes = metric_scorer_planes(scorer);
    metric_scorer_destroy(&scorer);
    if (!inputs_start(inputs, device, planes, error))
        return false;
    inputs_announce(inputs);
    clip->pictures = allocate((size_t)frames * inputs->count, sizeof(metric_picture *));
    enum step step = STEP_FRAME;
    while (clip->frames < frames && (step = inputs_next(inputs, error)) == STEP_FRAME) {
        for (uint32_t i = 0; i < inputs->count; i++) {
            if (!inputs->all[i].frame.picture)
                return FAIL(error, "the encodes differ in length");
        }
        for (uint32_t i = 0; i < inputs->count; i++)
            clip->pictures[clip->frames * inputs->count + i] =
                metric_picture_ref(inputs->all[i].frame.picture);
        clip->frames++;
    }
    return step != STEP_FAILED && (clip->frames || FAIL(error, "the inputs have no frames"));
}

bool clip_load(struct clip *clip, const struct settings *settings, metric_device *device,
               uint32_t frames, metric_error *error)
{
    struct inputs inputs;
    bool loaded = inputs_open(&inputs, &settings->input, error);
    *clip = (struct clip){
        .settings = settings, .format = inputs.target.format, .pictures_per_frame = inputs.count};
    memcpy(clip->coded, inputs.coded, sizeof clip->coded);
    loaded = loaded && read_frames(clip, &inputs, device, frames, error);
    inputs_close(&inputs);
    return loaded;
}

void clip_free(struct clip *clip)
{
    for (uint32_t i = 0; i < clip->frames * clip->pictures_per_frame; i++)
        metric_picture_unref(&clip->pictures[i]);
    free(clip->pictures);
}

static void append(struct answers *answers, const void *data, size_t size)
{
    answers->bytes = reallocate(answers->bytes, answers->size + size, 1);
    memcpy(answers->bytes + answers->size, data, size);
    answers->size += size;
}

static bool drain(const struct clip *clip, metric_scorer *scorer, struct answers *answers,
                  metric_error *error)
{
    const size_t encodes = clip->pictures_per_frame - 1;
    const struct metric_frame *frame;
    metric_status status;
    while ((status = metric_scorer_receive(scorer, false, &frame, error)) == METRIC_OK) {
        if (!answers)
            continue;
        append(answers, frame->sums, encodes * metric_scorer_sum_count(scorer) * sizeof(uint64_t));
        append(answers, frame->scores,
               encodes * metric_scorer_output_count(scorer) * sizeof(double));
    }
    return status > 0;
}

bool clip_send(const struct clip *clip, metric_scorer *scorer, uint64_t frames,
               struct answers *answers, metric_error *error)
{
    for (uint64_t i = 0; i < frames; i++) {
        metric_picture **pictures = &clip->pictures[i % clip->frames * clip->pictures_per_frame];
        if (metric_scorer_send(scorer, pictures[0], &pictures[1], error) != METRIC_OK ||
            !drain(clip, scorer, answers, error))
            return false;
    }
    return true;
}

bool clip_play(const struct clip *clip, metric_scorer *scorer, uint64_t frames,
               struct answers *answers, metric_error *error)
{
    return clip_send(clip, scorer, frames, answers, error) &&
           metric_scorer_flush(scorer, error) == METRIC_OK && drain(clip, scorer, answers, error);
}

bool clip_answer(const struct clip *clip, metric_device *device, uint32_t shape, uint32_t repeats,
                 struct answers *answers, metric_error *error)
{
    metric_scorer *scorer = NULL;
    const bool played =
        clip_create_scorer(clip, device, METRIC_SCORER_KEEP_SUMS, shape, &scorer, error) &&
        clip_play(clip, scorer, (uint64_t)repeats * clip->frames, answers, error);
    metric_scorer_destroy(&scorer);
    return played;
}

bool clip_check(const struct clip *clip, metric_device *device, uint32_t shape,
                const struct answers *expected, bool *right, metric_error *error)
{
    struct answers got = {0};
    const bool played = clip_answer(clip, device, shape, 1, &got, error);
    *right = played && got.bytes && got.size == expected->size &&
             !memcmp(got.bytes, expected->bytes, got.size);
    free(got.bytes);
    return played;
}
