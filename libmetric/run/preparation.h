// Decides how a reference and one encode are made comparable. The decision depends on no other
// encode. The conversion in media/ carries it out.
#ifndef METRIC_RUN_PREPARATION_H
#define METRIC_RUN_PREPARATION_H

#include "run/requests.h"

struct pair_plan {
    struct track reference, encode;
    bool are_images;         // Whether both files hold images, one or several.
    uint32_t rendition;      // See renditions.h.
    uint32_t rendition_mask; // The renditions whose features this one takes over, a bit for each.
};

// Fills in both preparations from the inputs that the probe found, apart from the pairing of
// frames. `crop` is the reference's.
metric_status metric_preparation_decide(struct pair_plan *plan, struct metric_rectangle crop,
                                        const struct metric_files_params *params,
                                        const struct requests *requests, metric_error *error);
// Returns the tags of a file's pictures once they are prepared.
struct metric_colour metric_preparation_colour(const struct track *track);
// Whether two encodes can share one reference, as it is prepared for each.
bool metric_preparation_is_same(const struct metric_preparation *a,
                                const struct metric_preparation *b);

#endif
