// A scorer for one model, and the loop that feeds it.
#ifndef EXAMPLES_SCORING_H
#define EXAMPLES_SCORING_H

#include "y4m.h"

// With a NULL path, the model is vmaf_v0.6.1.
static inline metric_scorer *create_scorer(metric_device *device, struct metric_format format,
                                           const char *model_path, uint32_t encodes)
{
    metric_model *model;
    metric_scorer *scorer;
    check(metric_model_load(METRIC_MODEL_PARAMS(.path = model_path), &model, &error));
    const struct metric_scorer_params *params =
        METRIC_SCORER_PARAMS(.format = format, .models = &model, .model_count = 1,
                             .encodes = encodes);
    check(metric_scorer_create(device, params, &scorer, &error));
    metric_model_destroy(&model); // the scorer keeps it alive
    return scorer;
}

// The model's score is one output among those of its features.
static inline double score_of(const metric_scorer *scorer, const struct metric_frame *frame,
                              uint32_t encode)
{
    uint32_t output = 0;
    while (metric_scorer_output(scorer, output)->model != 0)
        output++;
    return frame->scores[encode * metric_scorer_output_count(scorer) + output];
}

// Takes both pictures, and prints the scores that are final by now. If either is NULL, it ends the
// clip and returns false.
static inline bool score_pair(metric_scorer *scorer, metric_picture *reference,
                              metric_picture *encode)
{
    const bool more = reference && encode;
    check(more ? metric_scorer_send(scorer, reference, &encode, &error)
               : metric_scorer_flush(scorer, &error));
    metric_picture_unref(&reference);
    metric_picture_unref(&encode);
    const struct metric_frame *frame;
    metric_status status;
    while ((status = metric_scorer_receive(scorer, false, &frame, &error)) == METRIC_OK)
        printf("%llu %f\n", (unsigned long long)frame->index, score_of(scorer, frame, 0));
    check(status);
    return more;
}

#endif
