// Quality maps for the metric command: the files of --maps, and the overlays of the page.
#ifndef TOOLS_MAPS_MAPS_H
#define TOOLS_MAPS_MAPS_H

#include "maps/choice.h"
#include "maps/files.h"
#include "maps/painter.h"
#include "report/stills.h"

enum {
    MAPS_FLAG_CAPACITY = 6
};

// Starts zeroed.
struct maps {
    const char *folder; // NULL without --maps
    struct frame_choice frames;
    struct map_folder output;
    struct painter painter;
    struct stills worst;
    uint64_t end; // the index after the last frame seen
};

void maps_list_flags(struct maps *maps, struct flag flags[MAPS_FLAG_CAPACITY]);
// Whether the flags fit together.
bool maps_check(const struct maps *maps, metric_error *error);
bool maps_want_worst(const struct maps *maps);

// Without --maps, these draw and allocate nothing.
bool maps_open(struct maps *maps, const struct settings *settings, const struct inputs *inputs,
               metric_device *device, metric_error *error);
uint32_t maps_planes(const struct maps *maps);
// For each frame in turn, while the inputs hold it.
bool maps_see(struct maps *maps, uint64_t index, metric_error *error);
// After each row of scores.
void maps_judge(struct maps *maps, const struct table *table);

// After a whole run: writes the worst frames' maps, and gives the page's `stills`, if any, theirs.
bool maps_finish(struct maps *maps, struct stills *stills, metric_error *error);
void maps_close(struct maps *maps);

#endif
