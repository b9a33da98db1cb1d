// Encodes each scene with libx264, at the coarsest quantiser whose mean VMAF reaches a target.
//
//     cc encode.c $(pkg-config --cflags --libs metric x264) -o encode
//     ./encode SOURCE.y4m TARGET OUTPUT.h264 [MODEL.json]
//
// Several quantisers are tried at once, as candidates against one reference. The frames on either
// side of a scene are sent as context, so its scores are those that the finished stream will get.
#include "scoring.h"

#include <x264.h>

enum {
    CANDIDATES = 4,
    MAX_QUANTISER = 51,
    MAX_SCENE = 56,
    WINDOW = MAX_SCENE + 8, // a scene and its context
    CUT_LEVEL = 30          // the mean change of luma that starts a scene
};

struct job {
    FILE *source;
    struct metric_format format;
    metric_picture_pool *pool;
    metric_scorer *scorer;
    metric_picture *window[WINDOW];
    uint64_t frames_read;
};

struct candidate {
    int quantiser;
    x264_t *encoder;
    uint8_t *bytes;
    size_t size;
    double score;
};

// NULL past the end.
static metric_picture *source_frame(struct job *job, uint64_t index)
{
    while (job->frames_read <= index) {
        metric_picture *picture = y4m_read(job->source, job->pool);
        if (!picture)
            return NULL;
        metric_picture_unref(&job->window[job->frames_read % WINDOW]);
        job->window[job->frames_read++ % WINDOW] = picture;
    }
    return job->window[index % WINDOW];
}

static uint8_t *row_of(const metric_picture *picture, uint32_t plane, uint32_t y)
{
    const struct metric_plane *planes = metric_picture_planes(picture);
    return (uint8_t *)planes[plane].data + y * planes[plane].stride;
}

static bool starts_scene(struct job *job, uint64_t index)
{
    const metric_picture *before = source_frame(job, index - 1), *after = source_frame(job, index);
    uint64_t change = 0;
    for (uint32_t y = 0; after && y < job->format.height; y++) {
        const uint8_t *a = row_of(before, 0, y), *b = row_of(after, 0, y);
        for (uint32_t x = 0; x < job->format.width; x++)
            change += (uint64_t)abs(a[x] - b[x]);
    }
    return !after || change > (uint64_t)CUT_LEVEL * job->format.width * job->format.height;
}

static struct candidate candidate_open(const struct job *job, int quantiser)
{
    x264_param_t params;
    // With no delay, each call gives back the frame that it was given.
    x264_param_default_preset(&params, "veryfast", "zerolatency");
    params.i_width = (int)job->format.width;
    params.i_height = (int)job->format.height;
    params.i_log_level = X264_LOG_ERROR;
    params.b_full_recon = 1;
    params.rc.i_rc_method = X264_RC_CQP;
    params.rc.i_qp_constant = quantiser;
    const struct candidate candidate = {.quantiser = quantiser,
                                        .encoder = x264_encoder_open(&params)};
    require(candidate.encoder, "libx264", "refuses the source");
    return candidate;
}

// Encodes a frame, and returns what a decoder will show.
static metric_picture *candidate_encode(struct candidate *candidate, const struct job *job,
                                        const metric_picture *source)
{
    x264_picture_t in, out;
    x264_picture_init(&in);
    in.img.i_csp = X264_CSP_I420;
    in.img.i_plane = 3;
    for (uint32_t p = 0; p < 3; p++) {
        in.img.plane[p] = row_of(source, p, 0);
        in.img.i_stride[p] = (int)metric_picture_planes(source)[p].stride;
    }
    x264_nal_t *units;
    int unit_count;
    const int size = x264_encoder_encode(candidate->encoder, &units, &unit_count, &in, &out);
    require(size > 0, "libx264", "gives no frame");
    candidate->bytes = realloc(candidate->bytes, candidate->size + (size_t)size);
    require(candidate->bytes, "memory", "has run out");
    memcpy(candidate->bytes + candidate->size, units[0].p_payload, (size_t)size);
    candidate->size += (size_t)size;

    // libx264 reuses its NV12 frame at the next call, while the scorer may still be at work.
    metric_picture *decoded;
    check(metric_picture_pool_get(job->pool, &decoded, &error));
    for (uint32_t y = 0; y < job->format.height; y++)
        memcpy(row_of(decoded, 0, y), out.img.plane[0] + y * out.img.i_stride[0],
               job->format.width);
    for (uint32_t y = 0; metric_scorer_planes(job->scorer) > 1 && y < job->format.height / 2; y++) {
        for (uint32_t x = 0; x < job->format.width; x++)
            row_of(decoded, 1 + x % 2, y)[x / 2] = out.img.plane[1][y * out.img.i_stride[1] + x];
    }
    return decoded;
}

// Encodes and scores the frames from `first` up to `end` with every candidate.
static void try_candidates(struct job *job, struct candidate candidates[CANDIDATES], uint64_t first,
                           uint64_t end)
{
    uint32_t before, after;
    metric_scorer_context(job->scorer, &before, &after);
    uint64_t index = first > before ? first - before : 0;
    check(metric_scorer_restart(job->scorer, index, &error));
    for (; index < end + after && source_frame(job, index); index++) {
        metric_picture *source = source_frame(job, index), *decoded[CANDIDATES];
        if (index < first || index >= end) {
            check(metric_scorer_send_context(job->scorer, source, NULL, &error));
            continue;
        }
        for (int c = 0; c < CANDIDATES; c++)
            decoded[c] = candidate_encode(&candidates[c], job, source);
        check(metric_scorer_send(job->scorer, source, decoded, &error));
        for (int c = 0; c < CANDIDATES; c++)
            metric_picture_unref(&decoded[c]);
    }
    check(metric_scorer_flush(job->scorer, &error));

    const struct metric_frame *frame;
    while (metric_scorer_receive(job->scorer, true, &frame, &error) == METRIC_OK) {
        for (uint32_t c = 0; c < CANDIDATES; c++)
            candidates[c].score += score_of(job->scorer, frame, c);
    }
    for (int c = 0; c < CANDIDATES; c++) {
        candidates[c].score /= (double)(end - first);
        x264_encoder_close(candidates[c].encoder);
    }
}

// Each round leaves a fifth of the quantisers. If none reaches the target, the finest is taken.
static struct candidate choose(struct job *job, uint64_t first, uint64_t end, double target)
{
    struct candidate best = {0};
    int good = 0, bad = MAX_QUANTISER + 1; // the answer is `good`, or between the two
    while (bad - good > 1) {
        struct candidate candidates[CANDIDATES];
        for (int c = 0; c < CANDIDATES; c++)
            candidates[c] =
                candidate_open(job, good + 1 + (bad - good - 1) * (c + 1) / (CANDIDATES + 1));
        try_candidates(job, candidates, first, end);
        for (struct candidate *tried = candidates; tried < candidates + CANDIDATES; tried++) {
            const bool passes = tried->quantiser < bad && tried->score >= target;
            if (passes || tried->quantiser == 1) {
                const struct candidate loser = best;
                best = *tried;
                tried->bytes = loser.bytes;
            }
            if (passes)
                good = tried->quantiser;
            else if (tried->quantiser < bad)
                bad = tried->quantiser;
            free(tried->bytes);
        }
    }
    return best;
}

int main(int argc, char **argv)
{
    require(argc == 4 || argc == 5, "usage:", "encode SOURCE.y4m TARGET OUTPUT.h264 [MODEL.json]");
    struct job job = {0};
    job.source = y4m_open(argv[1], &job.format);
    FILE *output = fopen(argv[3], "wb");
    require(output, argv[3], "cannot be written");

    metric_device *device;
    check(metric_device_open(NULL, &device, &error));
    check(metric_picture_pool_create(device, &job.format, METRIC_PLANES_ALL, &job.pool, &error));
    job.scorer = create_scorer(device, job.format, argv[4], CANDIDATES);

    puts("first frames quantiser bytes score");
    for (uint64_t first = 0, end = 1; source_frame(&job, first); first = end++) {
        while (end - first < MAX_SCENE && !starts_scene(&job, end))
            end++;
        const struct candidate best = choose(&job, first, end, strtod(argv[2], NULL));
        require(fwrite(best.bytes, best.size, 1, output) == 1, argv[3], "cannot be written");
        printf("%llu %d %d %zu %f\n", (unsigned long long)first, (int)(end - first), best.quantiser,
               best.size, best.score);
        free(best.bytes);
    }

    for (int i = 0; i < WINDOW; i++)
        metric_picture_unref(&job.window[i]);
    metric_picture_pool_destroy(&job.pool);
    metric_scorer_destroy(&job.scorer);
    metric_device_close(&device);
    fclose(job.source);
    require(!fclose(output), argv[3], "cannot be written");
    return 0;
}
