// Lets several streams read all the bytes of one pipe, each at its own pace and on any thread.
#ifndef METRIC_MEDIA_TEE_H
#define METRIC_MEDIA_TEE_H

#include <metric/metric.h>

// One reader's place in the pipe. The bytes between the slowest reader and the fastest are held in
// memory, so the readers must keep roughly in step.
struct tee_reader;

// Makes the first reader of a pipe that has not been read yet. Every byte is kept for further
// readers until metric_tee_seal() is called.
metric_status metric_tee_create(struct tee_reader **reader, metric_error *error);
// Makes a further reader, which starts at the pipe's first byte.
metric_status metric_tee_add(struct tee_reader *other, struct tee_reader **reader,
                             metric_error *error);
void metric_tee_seal(struct tee_reader *reader);
void metric_tee_close(struct tee_reader **reader);

// From now on this reader takes only bytes that another has read, unless all the others follow too.
// A reader that merely counts frames would otherwise run ahead, and fill the memory.
void metric_tee_follow(struct tee_reader *reader);

enum tee_state {
    TEE_READY,      // A read gives bytes or the end at once.
    TEE_NEEDS_PIPE, // The reader has to wait for the pipe.
    TEE_FOLLOWING   // It has to wait for another reader.
};
enum tee_state metric_tee_state(struct tee_reader *reader);

// As metric_input_read(), but it never waits: with nothing to give, it returns EAGAIN.
int metric_tee_read(struct tee_reader *reader, int descriptor, void *to, size_t size, size_t *got);

#endif
