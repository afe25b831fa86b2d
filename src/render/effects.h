// What light passes through: water, smoke and fire.
#pragma once

#include "render/batches.h"

typedef struct m3Effects {
    int unused;
} m3Effects;

static inline void m3Effects_Add(m3Effects* effects, m3Batches* batches, const m3World* world) {
    (void)effects;
    (void)batches;
    (void)world;
}
static inline void m3Effects_Free(m3Effects* effects) {
    (void)effects;
}
