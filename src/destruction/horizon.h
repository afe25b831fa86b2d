// How far one can see from a point, by direction: a cube map of distances that are never too long.
#pragma once

#include "core/math.h"

enum {
    M3_HORIZON_SIDE = 32
};

typedef struct m3Horizon {
    float nearest; // of all the distances
    float distances[6][M3_HORIZON_SIDE][M3_HORIZON_SIDE];
} m3Horizon;

void m3Horizon_Clear(m3Horizon* horizon);

// Draws it in to `distance` in every direction that meets a box, which is measured from the point.
void m3Horizon_Block(m3Horizon* horizon, m3Aabb box, float distance);

float m3Horizon_Along(const m3Horizon* horizon, m3Vec3 direction);
