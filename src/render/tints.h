// The views that colour a world by the engine's own state.
#pragma once

#include "render/batches.h"

typedef struct m3Tints {
    M3_LIST(m3BodyId) bodies;
    M3_LIST(m3JointId) joints;
    M3_LIST(m3ContactPoint) contacts;
    M3_LIST(m3StressReading) readings;
    m3IndexList islands; // by body's index1: another of its island, or itself
} m3Tints;

void m3Tints_Apply(m3Tints* tints, m3Stage* stage, const m3World* world, m3View view);
void m3Tints_MarkContacts(m3Tints* tints, m3Batches* batches, const m3World* world);
void m3Tints_Free(m3Tints* tints);
