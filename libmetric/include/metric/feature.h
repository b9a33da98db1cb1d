/** The contract between a feature and the engines.
 *
 *  A feature is options, integer sums for each frame, and one host function from sums to scores.
 *  CPU kernels and GPU passes produce the same sums; integer addition ignores order, so threads,
 *  SIMD and GPUs give the same bits. Features keep no state between frames and make no Vulkan
 *  calls.
 *
 *  With several encodes, whatever depends on the reference alone (scratch on the reference's side,
 *  and its sums) is written for encode 0 only. Where an array has to reach `finish`, it takes the
 *  place of sums, with one writer for each element.
 *
 *  Built plugins depend on this file and on layout.h. So structs only grow past their old size,
 *  never into tail padding, and zero means the old behaviour. metric_binding, metric_slot, the
 *  limits on bindings, variants and constants, and all enum values never change.
 */
#ifndef METRIC_FEATURE_H
#define METRIC_FEATURE_H

#include <metric/layout.h>
#include <metric/metric.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    METRIC_MAX_OPTIONS = 24,
    METRIC_MAX_OUTPUTS = 32,
    METRIC_MAX_MAPS = 4,
    METRIC_MAX_REACH = 2,
    METRIC_MAX_NOTICES = 8
};

// ---- Options and outputs ----

enum metric_option_type {
    METRIC_OPTION_BOOL,
    METRIC_OPTION_INT,
    METRIC_OPTION_REAL,
    METRIC_OPTION_CHOICE, ///< the value is an index into `choices`
    METRIC_OPTION_PATH,   ///< the value is 1 if it is set; at most one for each feature
};

/** What two requests that differ in an option can still share. */
enum metric_option_class {
    METRIC_CLASS_FINISH,  ///< all the sums
    METRIC_CLASS_VARIANT, ///< the kernels and passes, which then fill sums for each variant
    METRIC_CLASS_SHAPE,   ///< nothing
};

struct metric_option {
    const char *name;
    const char *tag; ///< shows in the outputs' names when the value is not the default; or NULL
    const char *help;
    enum metric_option_type type;
    enum metric_option_class sharing;
    double initial, min, max;
    bool adds_outputs;          ///< a switch that changes no value, so requests for it are united
    const char *const *choices; ///< ends with NULL
};

struct metric_feature_output {
    const char *name;
    const char *model_name; ///< what model files call it; NULL if they use `name`
    bool late;              ///< libvmaf's reports list it after the other features' outputs
    bool aggregate;         ///< one value for the clip, from `summarize`
    bool unsuffixed;        ///< its name takes no tags
    bool immediate;         ///< later frames do not change it, although the feature reaches ahead
};

struct metric_feature_map {
    const char *name;
    const char *meaning;
    bool higher_is_better;
};

/** Something that `finish` can find in a frame. */
struct metric_notice {
    const char *text;
    metric_status status; ///< METRIC_OK gives one warning at the end, with a count; others fail
};

// ---- Buffers, kernels and passes ----

enum metric_side {
    METRIC_REFERENCE,
    METRIC_ENCODE
};

/** A handle from the plan; 0 is none. */
typedef uint32_t metric_buffer;

struct metric_binding {
    metric_buffer buffer;
    bool writes;
};

/** One piece of a kernel's work on one pair of pictures. */
struct metric_job {
    struct metric_plane planes[METRIC_MAX_BINDINGS];
    uint64_t *sums; ///< from the kernel's first sum on; add with metric_sum_add()
    void *local;    ///< 64-byte aligned; keeps its contents from encode to encode of one item
    uint32_t item;
    uint32_t encode; ///< counts those that this declaration is for
};

static inline void metric_sum_add(const struct metric_job *job, uint32_t index, uint64_t value)
{
    __atomic_fetch_add(&job->sums[index], value, __ATOMIC_RELAXED);
}

struct metric_kernel {
    const char *name;
    void (*run)(const void *args, const struct metric_job *job);
    const void *args; ///< must live in the feature's state
    uint32_t items;   ///< pieces that can run in any order, on any thread
    size_t local_size;
    uint32_t first_sum;
    struct metric_binding bindings[METRIC_MAX_BINDINGS];
    bool reads_sums; ///< waits for the earlier steps that have the same first sum
};

/** Values for METRIC_ID_THREADS to METRIC_ID_SHAPE_EXTRA. */
struct metric_shape {
    uint32_t threads, tile_x, tile_y, extra;
};

/** Made by the audit, which tries every shape with every permitted set of constants. Its fields are
 *  not for features to read. */
struct metric_shader {
    const uint32_t *words;
    size_t word_count;
    const struct metric_shape *shapes;
    uint32_t shape_count;
    uint32_t software_shape; ///< the one that a software device compiles fastest
    uint32_t permitted[METRIC_MAX_PASS_CONSTANTS]; ///< bit v is set if the constant may be v
    uint32_t loads, atomics;
    /// Declares rounding to even. On a device without it, the feature runs on the CPU.
    bool rounds_to_even;
    /// Needs float64 and 64-bit shared atomics. On a device without them, the feature runs on the
    /// CPU.
    bool needs_float64;
    const uint32_t *shared_bytes; ///< for each shape, the most that it takes
};

struct metric_pass {
    const char *name;
    const struct metric_shader *shader;
    uint32_t constants[METRIC_MAX_PASS_CONSTANTS];
    uint32_t shape;         ///< the default, from 0
    uint32_t width, height; ///< the engine covers this area with the shape's tiles
    const void *args;       ///< copied
    size_t args_size;
    uint32_t first_sum;
    struct metric_binding bindings[METRIC_MAX_BINDINGS];
    bool reads_sums; ///< waits for the earlier steps that have the same first sum
};

// ---- The plan ----

enum metric_isa {
    METRIC_ISA_C,
    METRIC_ISA_AVX2,
    METRIC_ISA_AVX512
};

struct metric_plugin_file;

/** What `declare` works with. A failed call is remembered and reported afterwards, so only
 *  `table` needs its result checked. */
typedef struct metric_plan metric_plan;
struct metric_plan {
    size_t size;
    struct metric_format format;
    enum metric_isa isa;
    uint32_t variant_count;
    const double *options[METRIC_MAX_VARIANTS]; ///< only SHAPE and VARIANT options are meaningful
    const char *path;                           ///< of the PATH option, until `declare` returns
    /** For a feature that `heeds_coded_format`: how the encodes were coded, before they were scaled
     *  to `format`; zeros if they were not. It is declared once for each that differs. */
    struct metric_format coded;
    uint32_t encode_count; ///< of the whole scorer
    uint64_t encodes;      ///< a bit for each that this declaration is for
    uint32_t maps;         ///< a bit for each of the feature's maps that is asked for
    uint32_t map_block;    ///< luma samples along a side of a map's block: 8, 16, 32 or 64

    /** A plane as it was `age` frames ago. Steps that read it are skipped until there is one. */
    metric_buffer (*input)(metric_plan *plan, enum metric_side side, uint32_t plane, uint32_t age);
    /** Rows for one frame. They take no memory unless a step that runs is bound to them. */
    metric_buffer (*scratch)(metric_plan *plan, enum metric_side side, uint32_t row_bytes,
                             uint32_t rows);
    /** Zeroed memory for `declare` to fill; read-only afterwards. NULL if there is none. */
    void *(*table)(metric_plan *plan, size_t size, metric_buffer *buffer);
    /** Adds `count` sums after the earlier ones, and returns the index of the first. */
    uint32_t (*sums)(metric_plan *plan, uint32_t count, const char *name, ...)
        __attribute__((format(printf, 3, 4)));
    /** Lets `finish` see the sums of this many frames before and after its own. */
    void (*reach)(metric_plan *plan, uint32_t behind, uint32_t ahead);
    /** Steps run in the order of these calls wherever their bindings conflict. */
    void (*kernel)(metric_plan *plan, const struct metric_kernel *kernel);
    void (*pass)(metric_plan *plan, const struct metric_pass *pass);
    /** Gives `finish` this much memory of its own. */
    void (*finish_memory)(metric_plan *plan, size_t size);
    /** One thread's time for the kernels of a frame. With it, they run instead of the passes where
     *  that costs less than uploading planes that no other feature needs. */
    void (*kernel_cost)(metric_plan *plan, double seconds);
    void (*warn)(metric_plan *plan, const char *message, ...) __attribute__((format(printf, 2, 3)));
    /** Explains a refusal, and returns `status`. */
    metric_status (*refuse)(metric_plan *plan, metric_status status, const char *message, ...)
        __attribute__((format(printf, 3, 4)));
    /** Adds the sums that hold a map, as METRIC_MAP_* says, for the first variant. Returns the
     *  index of the first. Every map that is asked for needs this call. */
    uint32_t (*map)(metric_plan *plan, uint32_t map);

    const struct metric_feature *feature; ///< the one that is being declared
    /** For plugins: the checked form of one of the manifest's shaders. See <metric/plugin.h>. */
    const struct metric_shader *(*shader)(metric_plan *plan, const struct metric_plugin_file *file);
};

/** A plane's size as it is measured: odd sizes round down. */
static inline uint32_t metric_plane_width(const struct metric_format *format, uint32_t plane)
{
    return plane && format->layout != METRIC_LAYOUT_444 ? format->width / 2 : format->width;
}

static inline uint32_t metric_plane_height(const struct metric_format *format, uint32_t plane)
{
    return plane && format->layout == METRIC_LAYOUT_420 ? format->height / 2 : format->height;
}

// ---- From sums to scores ----

struct metric_request {
    const double *options;
    uint32_t variant;
};

struct metric_window {
    uint64_t index;
    /** Both can be indexed from -behind to ahead; 0 is this frame. NULL beyond the clip. */
    const uint64_t *const *encode;
    const uint64_t *const *reference; ///< encode 0's sums, which hold the reference's own
    void *memory;                     ///< 64-byte aligned; see finish_memory
    uint32_t encode_index;            ///< among all the scorer's
};

struct metric_feature {
    size_t size;
    const char *name;
    const struct metric_option *options; ///< sorted by name, which is the order of the tags
    uint32_t option_count;
    const struct metric_feature_output *outputs;
    uint32_t output_count;
    size_t state_size;
    bool every_frame; ///< also measures the frames that subsampling leaves out
    bool heeds_coded_format;
    const struct metric_notice *notices;
    const struct metric_feature_map *maps;
    uint32_t map_count;    ///< up to METRIC_MAX_MAPS
    uint32_t notice_count; ///< up to METRIC_MAX_NOTICES

    /** Once: fills the zeroed state, and lists buffers, sums, kernels and passes. */
    metric_status (*declare)(metric_plan *plan, void *state);
    /** Optional: whether a request reports an output. */
    bool (*reports)(const void *state, const double *options, uint32_t output);
    /** For each frame, request and encode, on any thread: writes scores[output].
     *  @return a bit for each notice that applies. */
    uint32_t (*finish)(const void *state, const struct metric_request *request,
                       const struct metric_window *window, double *scores);
    /** Optional, once at the end: writes scores[output] for the aggregate outputs. */
    void (*summarize)(const void *state, const struct metric_request *request,
                      const struct metric_total *totals, uint64_t frames, double *scores);
    /** Optional: lets go of what the state holds, even after a failed `declare`. */
    void (*release)(void *state);
};

#ifdef __cplusplus
}
#endif

#endif
