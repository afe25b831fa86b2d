// Smoke is not in the occupancy volume, so it has a shadow map of its own, as the sun sees it.
// Puffs are added to the map in the order that sunlight meets them, and each takes what is left.
#pragma once

#include "render/batches.h"

enum {
    m3_shadeSide = 64
};

typedef struct m3SmokeShade {
    // The share of light that is stopped, and that times the mean height towards the sun where it
    // is.
    float texels[m3_shadeSide][m3_shadeSide][2];
    GLuint texture;
} m3SmokeShade;

// Shades the puffs, fills in the frame's axes of the map, and binds the map to the active unit.
void m3SmokeShade_Update(m3SmokeShade* shade, m3Batches* batches, m3FrameBlock* frame);
void m3SmokeShade_Free(m3SmokeShade* shade);
