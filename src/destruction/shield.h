// What shields a place from a blast with occlusion.
//
// A ray decides. So that a carve need not cast one for each cell, it first lists boxes around all
// that outlasts the blast, and traces only the parts of rays that pass through those.
#pragma once

#include "destruction/touch.h"

// Whether something that outlasts the blast lies between it and a point: a static or kinematic
// shape, or `own`, which may be M3_NONE. Only the shapes that have drafts are being carved.
bool m3IsShielded(const m3Destruction* destruction, const m3ExplosionDef* def, m3Pos3 point,
                  int32_t own);

enum {
    M3_MOST_BLOCKERS = 1024
};

typedef struct m3Blocker {
    m3Vec3 center, half; // of its box, from the blast
    float radius;        // of the ball around that
    float start;         // nothing in it that is nearer to the blast than this outlasts it
    int32_t shape;
} m3Blocker;

typedef struct m3Blockers {
    int32_t count; // past the most, the list is not used and every ray is cast
    m3Blocker items[M3_MOST_BLOCKERS];
} m3Blockers;

// Once the shapes to be carved have their drafts.
void m3FindBlockers(const m3Destruction* destruction, const m3ExplosionDef* def,
                    m3Blockers* blockers);

// The cells of a spot for whose centres m3IsShielded is true. Those are all within `reach` of the
// blast.
m3Brick m3ShieldedCells(const m3Destruction* destruction, const m3ExplosionDef* def,
                        m3Blockers* blockers, const m3Spot* spot, float reach);
