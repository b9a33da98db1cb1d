// Tells the user what the preparation does to each file, and what it cannot mend.
#ifndef METRIC_RUN_ANNOUNCE_H
#define METRIC_RUN_ANNOUNCE_H

#include "result/result.h"

// `reads_chroma` tells whether any feature does.
void metric_announce_preparation(const struct track tracks[], uint32_t count, bool reads_chroma,
                                 const struct log *log);
// Warns about each HDR file. It is for runs that have a model.
void metric_announce_hdr(const struct track tracks[], uint32_t count, const struct log *log);
// Warns about each encode that is not as long as the reference.
void metric_announce_lengths(const struct track tracks[], uint32_t count, const struct log *log);

#endif
