// Repeats the clip for a long time, checks every repeat, and watches the memory.
#include "bench/clip.h"
#include "os/clock.h"
#include "os/process.h"

#include <stdlib.h>
#include <string.h>

enum {
    // The first repeat, the last and those between have different neighbours, so they score
    // differently.
    KINDS_OF_REPEAT = 3,
    PROGRESS_LINES = 10
};

struct soak {
    struct recording expected, got;
    uint64_t repeats, checked, wrong;
};

static void check_whole_repeats(struct soak *soak)
{
    const size_t size = soak->expected.size / KINDS_OF_REPEAT;
    for (; soak->got.size >= size; soak->checked++) {
        const size_t kind = (soak->checked > 0) + (soak->checked == soak->repeats - 1);
        soak->wrong += memcmp(soak->got.bytes, soak->expected.bytes + kind * size, size) != 0;
        soak->got.size -= size;
        memmove(soak->got.bytes, soak->got.bytes + size, soak->got.size);
    }
}

static bool play(struct soak *soak, const struct clip *clip, metric_scorer *scorer,
                 metric_error *error)
{
    const double start = metric_clock_seconds();
    for (uint64_t done = 1; done <= soak->repeats; done++) {
        if (!clip_send(clip, scorer, clip->frames, &soak->got, error) ||
            (done == soak->repeats && !clip_play(clip, scorer, 0, &soak->got, error)))
            return false;
        check_whole_repeats(soak);
        if (done * PROGRESS_LINES % soak->repeats >= PROGRESS_LINES)
            continue;
        printf("soak     %llu frames in %.1f s; peak memory %.1f MiB\n",
               (unsigned long long)done * clip->frames, metric_clock_seconds() - start,
               (double)metric_process_peak_memory() / (1 << 20));
        fflush(stdout);
    }
    return true;
}

bool soak(const struct clip *clip, metric_device *device, metric_device *plain, uint64_t frames,
          bool *right, metric_error *error)
{
    if (clip->frames < 2 || clip->params.subsample > 1)
        return TROUBLE(error, "--soak needs two pairs or more, and no --subsample");
    struct soak self = {.repeats =
                            MAX((frames + clip->frames - 1) / clip->frames, KINDS_OF_REPEAT)};
    metric_scorer *scorer = NULL;
    const bool played =
        clip_record(clip, plain, 0, KINDS_OF_REPEAT, &self.expected, error) &&
        clip_create_scorer(clip, device, METRIC_SCORER_KEEP_SUMS, 0, &scorer, error) &&
        play(&self, clip, scorer, error);
    *right = !self.wrong && self.checked == self.repeats;
    if (played)
        printf("check    %llu of %llu repeats equal plain C's sums and scores\n",
               (unsigned long long)(self.checked - self.wrong), (unsigned long long)self.repeats);
    metric_scorer_destroy(&scorer);
    free(self.expected.bytes);
    free(self.got.bytes);
    return played;
}
