// A video or image file of any kind, as a sequence of pictures.
#ifndef METRIC_MEDIA_SOURCE_H
#define METRIC_MEDIA_SOURCE_H

#include "base/log.h"
#include "media/decoding.h"
#include "media/stream.h"

#include <metric/files.h>

#include <stdatomic.h>

// The user's choices of how a file is read. Zeros are the defaults.
struct reading {
    const char *filter; // An FFmpeg filter graph.
    uint32_t stream;    // One more than the number of the video stream, or 0 to choose as FFmpeg.
    bool no_film_grain;
    bool semiplanar; // Whether raw video is NV12 or P010.
    // Whether alpha, profiles, a container's crop and the default stream only draw a warning.
    bool as_stored;
};

struct source {
    struct reading reading;      // It is set between opening and probing.
    struct decoding decoding;    // It is set before the first frame is found.
    struct metric_input input;   // The probe fills it in. Its `damaged` and `decoder` are not used.
    const char *_Atomic decoder; // What has decoded the frames so far, as metric_input names it.
    uint64_t frames;             // An estimate of the file's frames, or 0 if there is none.
    atomic_bool damaged;         // The file was cut off inside a frame, or decoded with errors.
    bool holds_images;           // Whether its frames are images, however many there are.
    bool bottom_field_first;     // A Y4M header says so; decoded frames tell for themselves.
    struct stream stream;
    const struct metric_image *memory; // If this is set, the stream is not open.
    const struct log *log;
    const struct source_ops *ops;
    void *state;
    struct unpacking *unpacking; // What is done to each decoded frame; NULL for Y4M and raw video.
};

// A frame that has been found, but is not yet a picture. Frames are found one at a time and in
// order; any number of threads can then complete them side by side.
struct pending_frame {
    metric_picture *picture; // Once complete, it has the source's own size and depth.
    uint64_t position;       // Where the samples are in a Y4M or raw file.
    void *decoded;           // The decoder's frame, for compressed video.
    metric_range range;      // The frame's own range, or 0 if all frames have the same.
    uint32_t rgb_matrix;     // The metric_matrix that converts an RGB file; the reader sets it.
    bool to_srgb;            // Whether to convert from the file's profile; likewise.
    // With these the picture of an RGB file has the planes G, B and R, and alpha is not blended but
    // given as a picture of its own, if the frame has any. The reader sets them.
    bool keeps_rgb, keeps_alpha;
    metric_picture *alpha;
    const struct profile *profile;  // If set, it must be applied once the picture has become RGB.
    struct orientation orientation; // The turn that a picture on the GPU still needs.
    double seconds; // The time from the first frame; negative if only the frame rate tells.
    uint64_t coded_bytes, coded_frames; // The compressed data up to and including this frame.
};

// What each kind of file implements.
struct source_ops {
    // Finds the next frame, or gives METRIC_END. With a NULL target the frame is skipped;
    // otherwise it must be completed.
    metric_status (*advance)(struct source *source, const struct target *target,
                             struct pending_frame *pending, metric_error *error);
    // Makes the frame's picture, which the caller releases even on a failure. `workspace` starts as
    // NULL and belongs to the calling thread.
    metric_status (*complete)(struct source *source, const struct target *target,
                              struct pending_frame *pending, void **workspace, metric_error *error);
    // Optional. Skips a frame faster than `advance` does, but no frame can be read afterwards.
    metric_status (*count)(struct source *source, metric_error *error);
    // Optional. See metric_source_measure(); it must be called before the first frame is found.
    metric_status (*measure)(struct source *source, metric_error *error);
    // Goes as far towards `frame` as it can while it is sure of the count, and sets `reached` to
    // the frame that comes next. It needs a seekable file in which no frame has been found yet.
    metric_status (*seek)(struct source *source, uint64_t frame, uint64_t *reached,
                          metric_error *error);
    // This is needed only if `complete` uses its workspace.
    void (*free_workspace)(void *workspace);
    void (*close)(struct source *source);
};

// Opens the file's bytes and sets the input's path and name, without waiting for a pipe's writer.
// `log` and `cancel` must outlive the source. Close it even if this fails.
metric_status metric_source_open(struct source *source, const char *path, const struct log *log,
                                 const struct cancel *cancel, metric_error *error);
// As metric_source_open(), for an image in memory, which must outlive the source.
void metric_source_open_memory(struct source *source, const struct metric_image *image,
                               const struct log *log);
// Finds out what the file holds. `raw` describes it if nothing else does, and may be NULL. A file
// that is too short for one frame gives METRIC_ERR_FORMAT; any other fault of the file gives
// METRIC_ERR_INPUT. No message of these functions names the file.
metric_status metric_source_probe(struct source *source, const struct metric_format *raw,
                                  uint32_t threads, metric_error *error);
// Makes the estimate of the frames as good as it gets without decoding. It needs a seekable file.
metric_status metric_source_measure(struct source *source, metric_error *error);
void metric_source_close(struct source *source);

// Picks one of a file's `count` video streams: the user's choice, or else `best`.
metric_status metric_reading_choose(const struct reading *reading, uint32_t count, uint32_t best,
                                    uint32_t *chosen, metric_error *error);
// Says which stream is read, if there was a choice.
void metric_source_announce_stream(const struct source *source, uint32_t count, uint32_t chosen);

// Probes the file as metric_source_probe() does, but leaves out any filter.
metric_status metric_source_start(struct source *source, const struct metric_format *raw,
                                  uint32_t threads, metric_error *error);
metric_status metric_filter_start(struct source *source, const struct metric_format *raw,
                                  uint32_t threads, metric_error *error);
// The probe calls one of these. With a NULL `raw`, the first reads a Y4M header.
metric_status metric_planar_start(struct source *source, const struct metric_format *raw,
                                  metric_error *error);
metric_status metric_memory_image_start(struct source *source, metric_error *error);
metric_status metric_decoder_start(struct source *source, uint32_t threads, metric_error *error);

#endif
