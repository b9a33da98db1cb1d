/** The result of scoring files, and the reports that are made from it. Part of libmetric-files.
 *
 *  A result is plain data, the same from a run and from a merge. It owns all that it points to,
 *  and any number of threads can read it. The rules at the top of <metric/metric.h> apply.
 */
#ifndef METRIC_RESULT_H
#define METRIC_RESULT_H

#include <metric/colour.h>
#include <metric/metric.h>

#ifdef __cplusplus
extern "C" {
#endif

// ---- The result ----

/** A rectangle of luma samples. One without a width stands for the whole picture. */
struct metric_rectangle {
    uint32_t width, height, x, y;
};

/** One file, as it is stored. */
struct metric_input {
    size_t size;
    const char *path;            ///< as it was given; "-" is standard input
    const char *name;            ///< what messages and reports call it
    const char *codec;           ///< libav's name for it, or "y4m" or "raw"
    struct metric_format format; ///< of the first picture, after any rotation
    struct metric_colour colour; ///< an RGB file has the range of the YUV that it becomes
    double frame_rate;           ///< 0 if the file does not tell
    double pixel_aspect;         ///< a pixel's width over its height, after rotation; 0 if untagged
    bool interlaced;
    bool rgb;
    bool image;    ///< whether it is one picture, in a format that is made for images
    bool alpha;    ///< whether it has an alpha channel, even an opaque one
    bool hdr;      ///< whether the transfer function is PQ or HLG
    bool rotated;  ///< whether it is turned or flipped as its tags ask
    bool damaged;  ///< whether it was cut off inside a frame, or decoded with errors
    bool doubtful; ///< whether something that changes its pictures could not be applied
    /** A checksum of the ICC profile or gamma chunks; 0 if there are none, or they mean sRGB. */
    uint32_t profile;
    /** In a result, what decoded it: "software", "nvdec" or "vulkan", followed by "+software" if
     *  software had to finish. These two are NULL for Y4M and raw video. */
    const char *decoder, *libav_version;
};

enum {
    METRIC_MAX_FRAME_STEP = 1000
};

/** Ways in which an encode differs from its reference that no tag says how to mend. */
enum {
    METRIC_MISMATCH_TRANSFER = 1,
    METRIC_MISMATCH_PRIMARIES = 2,
    METRIC_MISMATCH_MATRIX = 4,
    METRIC_MISMATCH_SCAN = 8,        ///< one is interlaced and the other progressive
    METRIC_MISMATCH_FRAMING = 16,    ///< another shape, or a size that is a few rows off
    METRIC_MISMATCH_FRAME_RATE = 32, ///< other rates, and frames whose pairing is a guess
};

/** What is done to one file of a pair, so that the two can be compared. It depends on that pair
 *  alone, never on the run's other encodes. */
struct metric_preparation {
    size_t size;
    struct metric_format format;  ///< the format in which the pair is scored
    struct metric_rectangle crop; ///< the part of the upright picture that is scored
    const char *scaler;           ///< NULL if the first picture needs none
    struct metric_format coded;   ///< for an encode, as in metric_scorer_params.coded_formats
    uint64_t skip;                ///< frames dropped at the start
    /** Where frames are paired by time, the file with the higher rate has a step above 1, and frame
     *  k of the scores is its frame skip + floor(k * frame_step + frame_phase). Otherwise 0. */
    double frame_step, frame_phase;
    uint32_t new_range;  ///< the metric_range that the samples are converted to, or 0
    uint32_t new_matrix; ///< the metric_matrix that YUV is converted to, or 0
    uint32_t rgb_matrix; ///< the metric_matrix that turns RGB into YUV; 0 means BT.601
    uint32_t to_srgb;    ///< 1 if the colours are converted from the file's profile, or 0
    /** Whether the picture becomes the planes G, B and R, for the colour metrics. With backgrounds,
     *  which are greys in tenths of white, it is blended onto each, one below the other. */
    bool as_rgb;
    uint8_t background_count, backgrounds[2];
    uint32_t mismatches; ///< an encode's METRIC_MISMATCH_*; each fails a gate unless it is allowed
};

/** One file of a pair. */
struct metric_pair_side {
    size_t size;
    const struct metric_input *input;
    const struct metric_preparation *preparation;
    uint64_t length;   ///< frames after the skipped ones, up to the limit on frames
    bool length_known; ///< false for a pipe that went on: it has at least `length` frames
};

/** The pictures of one of an encode's worst moments by one output. */
struct metric_still {
    size_t size;
    uint64_t row;
    const metric_picture *reference, *encode;
    const struct metric_map *const *maps;
    uint32_t map_count;
    uint32_t output; ///< the index of that output in the pair
    bool as_rgb;     ///< whether the pictures' planes are G, B and R
    bool stacked;    ///< whether each picture is there twice, on two backgrounds
};

/** A stretch of the reference between two cuts. Its frames are numbered as in the reference's
 *  file, and so include any that were skipped. */
struct metric_shot {
    size_t size;
    uint64_t first_frame, frames;
    double start, seconds; ///< when it starts in the reference's file, and how long it lasts
};

/** The rows of one pair's scores that fall into one shot. */
struct metric_shot_rows {
    size_t size;
    uint64_t first_row, rows;   ///< there are none if the pair has no scores in the shot
    double kilobits_per_second; ///< 0 if it is unknown
};

/** One encode, scored against the reference. */
struct metric_pair {
    size_t size;
    const struct metric_pair_side *reference, *encode;
    uint64_t frames; ///< how many frames were compared, before subsampling

    const struct metric_output *const *outputs;
    uint32_t output_count;
    uint32_t main_output; ///< the first model's score, or else the first output
    /** Row r is frame first_frame + r * step, counted after the skipped frames. Only a shard
     *  starts above 0, or can have no rows. */
    uint64_t rows, first_frame, step;
    const double *scores; ///< output o of row r is scores[r * stride + o]
    size_t stride;
    const double *seconds; ///< each row's time, counted from the reference's first frame

    /** Values that cover the whole clip, such as "apsnr_y". A shard has none. */
    const char *const *aggregate_names;
    const double *aggregates;
    uint32_t aggregate_count;

    uint32_t sync_errors;       ///< how often the encode was found to fall out of step
    double kilobits_per_second; ///< 0 if the encode is not compressed, and in a shard
    bool mismatched;            ///< whether the two differ in length, or one is damaged

    /** The pictures of the worst moments, which are kept only for an HTML report. They are ordered
     *  by output, and then worst first. */
    const struct metric_still *const *stills;
    uint32_t still_count;
    uint32_t miss_count;
    const char *const *misses; ///< why the encode fails the gate, a sentence each
    const char *report;        ///< the path of the report that the run wrote, or NULL

    const char *group;  ///< the name of the encode's group, or NULL
    const char *folder; ///< the folder of images that the encode is one of, as given; or NULL
    /// The coded size of the compared frames, or an image's file size; 0 if it is not compressed.
    uint64_t bytes;
    const struct metric_shot_rows *const *shots; ///< one for each of the result's shots
    const bool *aggregates_lower_is_better;      ///< one for each aggregate
    /** A checksum of small copies of the reference's compared frames. It tells one source from
     *  another, whatever their files are called. */
    uint32_t source_checksum;

    /** What the features read or assumed, such as colour tags and the frame rate. */
    const struct metric_setting *const *settings;
    uint32_t setting_count;
};

/** The statistics of one output. An aggregate has only a mean, and NaN for the others. */
struct metric_figures {
    size_t size;
    const char *key;
    double mean, harmonic_mean, min, max, p1, p5, p50, p95, p99;
    bool lower_is_better;
    bool is_aggregate;
    bool is_model;    ///< whether it is a model's score
    bool is_headline; ///< whether tables show it: a model's score, or a named feature's first
    bool is_compared; ///< whether it has curves: a model's score, or any output of a named feature
};

/** What the gate found for one of its conditions, or for one of its demands on the files. */
struct metric_verdict {
    size_t size;
    const char *condition; ///< such as "--fail-below p5=80"
    const char *message;   ///< a sentence that says what was found
    const char *key;       ///< NULL for a demand on the files, which has no numbers
    double value;
    double limit; ///< for a condition on a baseline, the worst value that passes
    bool passed;
};

/** The summary of one encode, which is a file or all of a folder's images. */
struct metric_encode {
    size_t size;
    const char *name;
    const char *group;               ///< NULL if it is in none
    uint32_t first_pair, pair_count; ///< a file has one pair, and a folder one for each image
    uint32_t width, height;          ///< as stored; 0 if a folder's images differ in size
    uint64_t frames, bytes;
    double frame_rate;                            ///< 0 if the file does not tell
    double kilobits_per_second, bits_per_pixel;   ///< each is 0 if it is unknown
    const struct metric_figures *const *figures;  ///< the main output's come first
    const struct metric_verdict *const *verdicts; ///< there are none without a gate
    /// The result's warnings, without those that concern only other encodes.
    const char *const *warnings;
    uint32_t figure_count, verdict_count, warning_count;
    bool gate_missed;
    bool on_hull; ///< whether it is on its group's hull for the main output
};

/** One group's mean scores for one key, against their rates. Its lists hold indices of the
 *  result's encodes, by rising rate. */
struct metric_curve {
    size_t size;
    const char *key;
    const char *group;      ///< NULL for the encodes that are in none
    const uint32_t *points; ///< what BD-rate uses: all encodes if they have one size, or the hull
    const uint32_t *hull;   ///< the encodes that no mixture of two others beats
    uint32_t point_count, hull_count;
    const char *anchor;  ///< the first group; NULL if this curve is not compared with one
    double bd_rate;      ///< in percent; below 0 if the group needs fewer bits; or NaN
    const char *refusal; ///< why a curve that has an anchor has no BD-rate, or NULL
};

struct metric_model_info {
    size_t size;
    const char *text;  ///< the model string
    const char *name;  ///< the name of its output
    const char *label; ///< its version or its path
    uint32_t checksum; ///< its file's checksum; 0 if it is built in, or came through a pipe
};

struct metric_result {
    size_t size;
    const struct metric_pair *const *pairs; ///< one for each encode, in the order given
    const struct metric_model_info *const *models;
    const char *const *features;                     ///< as they were requested
    const struct metric_device_info *const *devices; ///< those that really scored
    const char *const *warnings;
    const char *const *files; ///< all that was read; no report replaces one of these
    uint32_t pair_count, model_count, feature_count, device_count, warning_count, file_count;
    double frames_per_second; ///< the speed of scoring, without start-up
    bool gate_missed;         ///< whether any pair has misses
    bool threaded;            ///< whether a number of threads was given; libvmaf orders keys by it
    bool is_shard;            ///< whether it covers only one shard's range
    bool resumed; ///< a shard's part was already finished, so there is nothing here but warnings

    // What is concluded from the pairs. A shard has none of it.
    bool by_bits_per_pixel; ///< whether the encodes are images, so that curves use that rate
    bool shots_given;       ///< whether the shots are the caller's, and were not searched for
    uint32_t encode_count, shot_count, curve_count;
    const struct metric_encode *const *encodes;
    const struct metric_shot *const *shots;   ///< in order; images have none
    const struct metric_curve *const *curves; ///< for each key, the groups in the order given

    const char *encode_filter; ///< the filter graph that ran over each encode, or NULL
    bool no_film_grain;        ///< whether the decoders left out synthetic grain
    /** A sentence for each file in the folders that could not be scored. The pairs lack those. */
    const char *const *failures;
    uint32_t failure_count;
    const char *reference_filter; ///< the filter graph that ran over the reference, or NULL
};

METRIC_API void metric_result_destroy(struct metric_result **result);

// ---- Statistics and gates ----

typedef enum metric_statistic {
    METRIC_STATISTIC_MEAN = 0,
    METRIC_STATISTIC_HARMONIC_MEAN = 1,
    METRIC_STATISTIC_MIN = 2,
    METRIC_STATISTIC_PERCENTILE = 3,
    METRIC_STATISTIC_MAX = 4,
    METRIC_STATISTIC_AGGREGATE = 5, ///< in a condition: the key is an aggregate, such as "apsnr_y"
} metric_statistic;

/** A statistic of one output over a pair's rows. `percent` is read only for a percentile. */
METRIC_API metric_status metric_pair_statistic(const struct metric_pair *pair, uint32_t output,
                                               metric_statistic statistic, double percent,
                                               double *value, metric_error *error);

typedef enum metric_bound {
    METRIC_BOUND_AT_LEAST = 0,
    METRIC_BOUND_AT_MOST = 1,
    METRIC_BOUND_MAX_DROP = 2, ///< at most `limit` worse than in the baseline
} metric_bound;

/** One condition of a gate: a bound on a statistic, which every encode must keep. An encode that is
 *  mismatched or out of step fails any gate. */
struct metric_condition {
    size_t size;
    const char *key;  ///< the output; NULL means the first model's score
    const char *text; ///< what messages call the condition; NULL lets the library choose
    double percent;   ///< 0 to 100, for a percentile
    double limit;
    uint32_t statistic; ///< a metric_statistic
    uint32_t bound;     ///< a metric_bound
};
#define METRIC_CONDITION(...)                                                                      \
    (&(struct metric_condition){.size = sizeof(struct metric_condition), __VA_ARGS__})

// ---- Reports ----

typedef enum metric_report_format {
    METRIC_REPORT_BY_EXTENSION = 0, ///< XML unless the path ends in .json, .csv or .sub
    METRIC_REPORT_XML = 1,
    METRIC_REPORT_JSON = 2,
    METRIC_REPORT_CSV = 3,
    METRIC_REPORT_SUB = 4,
} metric_report_format;

enum {
    /** Adds nothing to libvmaf's bytes, lists APSNR for unmeasured chroma as libvmaf does, and
     * takes `path` literally, with XML as its default format. */
    METRIC_REPORT_AS_LIBVMAF = 1,
};

/** Where to write each report. Any path may be NULL, or "-" for standard output. No file is
 *  replaced until all are written. */
struct metric_report_params {
    size_t size;
    const char *path;    ///< each encode's scores; "{name}" stands for the encode's name
    const char *html;    ///< one HTML page for the whole run
    const char *table;   ///< the table that people read; left out if another report goes there
    const char *summary; ///< the run's summary: CSV if the path ends in .csv, and otherwise JSON
    const char *junit;   ///< the gate's verdicts, as JUnit XML
    /** Optional. It is called before a temporary file is made, and again once that is gone, with
     *  the same pointer, so that a signal handler can remove it. */
    void (*note_temporary)(void *context, const char *path, bool exists);
    void *context;
    uint32_t format;    ///< a metric_report_format, for `path`
    uint32_t precision; ///< significant digits, up to 17; 0 means libvmaf's six decimals
    uint32_t flags;     ///< METRIC_REPORT_AS_LIBVMAF
    uint32_t reserved;
};
#define METRIC_REPORT_PARAMS(...)                                                                  \
    (&(struct metric_report_params){.size = sizeof(struct metric_report_params), __VA_ARGS__})

/** Writes reports of a whole run or a merge. A page has pictures only if the run wrote one too. */
METRIC_API metric_status metric_result_write(const struct metric_result *result,
                                             const struct metric_report_params *params,
                                             metric_error *error);

#ifdef __cplusplus
}
#endif

#endif
