// What light passes through: water, smoke and fire.
#pragma once

#include "render/batches.h"

typedef struct m3Effects {
    M3_LIST(m3WaterId) waters;
    M3_LIST(m3Flame) flames;
    M3_LIST(m3SmokeParticle) smoke;
} m3Effects;

// Fire also takes the lamps that are left.
void m3Effects_Add(m3Effects* effects, m3Batches* batches, const m3World* world);
void m3Effects_Free(m3Effects* effects);
