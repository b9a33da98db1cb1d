// One run of the scorers over the inputs, or over a range of their frames.
#ifndef TOOLS_SCORE_RUN_H
#define TOOLS_SCORE_RUN_H

#include "maps/maps.h"
#include "report/report.h"
#include "score/job.h"
#include "score/relay.h"
#include "score/slips.h"
#include "score/trace.h"

struct run {
    struct settings *settings;
    const struct job_params *caller;
    struct maps *maps;
    bool align, keep_stills, quiet;

    // A shard leaves what takes the whole run to the merge, and keeps traces for it.
    bool is_shard;
    uint64_t begin, end;  // the frames to score
    uint64_t expected;    // of the whole run; 0 if unknown
    struct trace *traces; // for each input

    struct inputs inputs;
    struct devices devices;
    struct relay *relay;
    struct slips *slips;
    bool refused_pictures; // why the scorers could not be opened

    struct table table;
    struct totals totals;
    struct stills stills;
    struct roster roster;
    double seconds;
};

// Loads the models too. Close the run even if one of these fails.
bool run_open_inputs(struct run *run, metric_error *error);
bool run_open_scorers(struct run *run, metric_error *error);
// After one of those has failed: whether the cause lies in the pictures, or in the lack of any.
bool run_blames_pictures(const struct run *run);
bool run_score(struct run *run, metric_error *error);
// The frames of that input in the range.
uint64_t run_frames(const struct run *run, uint32_t input);
struct report run_report(const struct run *run);
void run_close(struct run *run);

// For a run that is put together from parts: the warnings at its start, and the work at its end.
void run_announce(const struct run *run);
void run_conclude(struct run *run);

// Whether a feature writes a file of its own for the whole clip, which pieces of it would garble.
bool writes_heat_maps(const struct settings *settings);

#endif
