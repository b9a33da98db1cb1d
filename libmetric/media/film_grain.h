// Tells whether an AV1 stream has synthetic film grain, which libav does not say in every version.
#ifndef METRIC_MEDIA_FILM_GRAIN_H
#define METRIC_MEDIA_FILM_GRAIN_H

#include "base/memory.h"

// Looks for a sequence header among the packet's units (OBUs).
bool metric_av1_has_film_grain(const uint8_t *packet, size_t size);

#endif
