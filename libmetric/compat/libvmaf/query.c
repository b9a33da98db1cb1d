// Reads, predicts and pools a context's scores.
#include "compat/libvmaf/context.h"

#include <stdlib.h>

struct range {
    enum VmafPoolingMethod method;
    unsigned low, high;
};

// A missing score is not logged, because live callers poll.
static int look_up(struct stream *stream, const char *name, unsigned index, double *value)
{
    if (metric_vmaf_scores_get(&stream->scores, name, index, value))
        return 0;
    CHECK(metric_vmaf_stream_settle(stream, index));
    return metric_vmaf_scores_get(&stream->scores, name, index, value) ? 0 : -EINVAL;
}

// `room` takes the inputs, then the scores.
static int predict_in(double *room, struct stream *stream, const VmafModel *model, unsigned index)
{
    for (uint32_t i = 0; i < model->inputs.count; i++) {
        const int code = look_up(stream, model->inputs.names[i], index, &room[i]);
        if (code) {
            metric_vmaf_log_message(VMAF_LOG_LEVEL_ERROR,
                                    "the model \"%s\" finds no %s for picture %u",
                                    model->outputs.names[0], model->inputs.names[i], index);
            return code;
        }
    }
    double *scores = room + model->inputs.count;
    metric_error error;
    CHECK(code_of(metric_model_predict(model->native, room, scores, model->outputs.count, &error),
                  &error));
    // A collection leaves member 0 to the model that was loaded with it.
    for (uint32_t o = model->members > 1; o < model->outputs.count; o++) {
        struct column *column = metric_vmaf_scores_column(&stream->scores, model->outputs.names[o]);
        CHECK(metric_vmaf_scores_put(&stream->scores, column, index, scores[o]));
        column->late = true;
    }
    return 0;
}

// Stores the model's scores for an index, unless they are there already.
static int predict(struct stream *stream, const VmafModel *model, unsigned index)
{
    const char *last = model->outputs.names[model->outputs.count - 1];
    if (metric_vmaf_scores_get(&stream->scores, last, index, &(double){0}))
        return 0;
    CHECK(code_of(model->status, &model->cause));
    double *room = calloc(model->inputs.count + model->outputs.count, sizeof *room);
    const int code = room ? predict_in(room, stream, model, index) : -ENOMEM;
    free(room);
    return code;
}

static int pool(struct stream *stream, const char *name, struct range range, double *score)
{
    if (range.method < VMAF_POOL_METHOD_MIN || range.method > VMAF_POOL_METHOD_HARMONIC_MEAN)
        return REFUSE("unknown pooling method %d", (int)range.method);
    CHECK(metric_vmaf_stream_settle(stream, range.high));
    struct metric_pooled pooled;
    if (!metric_vmaf_scores_pool(&stream->scores, metric_vmaf_scores_find(&stream->scores, name),
                                 range.low, range.high, &pooled))
        return REFUSE("%s lacks scores from picture %u to %u", name, range.low, range.high);
    const double values[] = {pooled.min, pooled.max, pooled.mean, pooled.harmonic_mean};
    *score = values[range.method - VMAF_POOL_METHOD_MIN];
    return 0;
}

// Gives the model's last `count` scores: at `range.low`, or pooled.
static int score_model(struct stream *stream, const VmafModel *model, struct range range,
                       bool pooled, double *const scores[], uint32_t count)
{
    for (uint64_t index = range.low; index <= range.high; index++) {
        if (!pooled || scores_select(&stream->scores, index))
            CHECK(predict(stream, model, (unsigned)index));
    }
    char *const *names = &model->outputs.names[model->outputs.count - count];
    for (uint32_t i = 0; i < count; i++)
        CHECK(pooled ? pool(stream, names[i], range, scores[i])
                     : look_up(stream, names[i], range.low, scores[i]));
    return 0;
}

static int score_single(VmafContext *vmaf, const VmafModel *model, struct range range, bool pooled,
                        double *score)
{
    if (!vmaf || !model || !score)
        return -EINVAL;
    RETURN_LOCKED(vmaf, score_model(&vmaf->stream, model, range, pooled, &score, 1));
}

static int score_collection(VmafContext *vmaf, const VmafModelCollection *collection,
                            struct range range, bool pooled, VmafModelCollectionScore *score)
{
    if (!vmaf || !collection || !score)
        return -EINVAL;
    score->type = VMAF_MODEL_COLLECTION_SCORE_BOOTSTRAP;
    double *const figures[STATISTIC_COUNT] = {&score->bootstrap.bagging_score,
                                              &score->bootstrap.stddev, &score->bootstrap.ci.p95.lo,
                                              &score->bootstrap.ci.p95.hi};
    RETURN_LOCKED(vmaf, score_model(&vmaf->stream, &collection->all, range, pooled, figures,
                                    STATISTIC_COUNT));
}

int vmaf_score_at_index(VmafContext *vmaf, VmafModel *model, double *score, unsigned index)
{
    return score_single(vmaf, model, (struct range){.low = index, .high = index}, false, score);
}

int vmaf_score_pooled(VmafContext *vmaf, VmafModel *model, enum VmafPoolingMethod method,
                      double *score, unsigned low, unsigned high)
{
    return score_single(vmaf, model, (struct range){method, low, high}, true, score);
}

int vmaf_score_at_index_model_collection(VmafContext *vmaf, VmafModelCollection *collection,
                                         VmafModelCollectionScore *score, unsigned index)
{
    return score_collection(vmaf, collection, (struct range){.low = index, .high = index}, false,
                            score);
}

int vmaf_score_pooled_model_collection(VmafContext *vmaf, VmafModelCollection *collection,
                                       enum VmafPoolingMethod method,
                                       VmafModelCollectionScore *score, unsigned low, unsigned high)
{
    return score_collection(vmaf, collection, (struct range){method, low, high}, true, score);
}

int vmaf_feature_score_at_index(VmafContext *vmaf, const char *name, double *score, unsigned index)
{
    if (!vmaf || !name || !score)
        return -EINVAL;
    RETURN_LOCKED(vmaf, look_up(&vmaf->stream, name, index, score));
}

int vmaf_feature_score_pooled(VmafContext *vmaf, const char *name, enum VmafPoolingMethod method,
                              double *score, unsigned low, unsigned high)
{
    if (!vmaf || !name || !score)
        return -EINVAL;
    RETURN_LOCKED(vmaf, pool(&vmaf->stream, name, (struct range){method, low, high}, score));
}
