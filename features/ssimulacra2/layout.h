#ifndef SSIMULACRA2_LAYOUT_H
#define SSIMULACRA2_LAYOUT_H

#include "metric/layout.h"

// Bindings: the cones of each picture, and a layer of the map.
#define SSIMULACRA2_REFERENCE 0
#define SSIMULACRA2_ENCODE 1
#define SSIMULACRA2_MAP 2

// The channels are red-green, brightness and blue-yellow.
#define SSIMULACRA2_X 0
#define SSIMULACRA2_Y 1
#define SSIMULACRA2_B 2

// The kinds of error are structure, added edges and lost edges.
#define SSIMULACRA2_ERRORS 3

// Each kind has these sums: that of the 1-norm, then three digits for the 4-norm, highest first.
#define SSIMULACRA2_ERROR_SUMS 4

// The blur reaches this far. Terms are also added as floats in groups of this many rows.
#define SSIMULACRA2_RADIUS 4
#define SSIMULACRA2_GROUP 4

// What a comparison does with the map's layer.
#define SSIMULACRA2_NO_MAP 0
#define SSIMULACRA2_STARTS_MAP 1
#define SSIMULACRA2_ADDS_TO_MAP 2

// The comparison of one channel at one scale.
METRIC_STRUCT(ssimulacra2_args)
{
    int32_t width, height;
    int32_t channel;
    // Bit e asks for the 1-norm of error e, and bit SSIMULACRA2_ERRORS + e for its 4-norm.
    uint32_t norms;
    int32_t map_use;
    float map_weights[SSIMULACRA2_ERRORS];
};

#endif
