// What shields a place from a blast with occlusion.
//
// A ray decides. So that a carve need not walk one through the cells for each cell, it first finds
// the blast's horizon: how far off, by direction, the nearest cells that outlast it may be. Only
// the part of a ray that lies beyond that is walked.
#pragma once

#include "destruction/horizon.h"
#include "destruction/touch.h"

// Whether a static or kinematic shape that outlasts the blast lies between it and a point. Only the
// shapes that have drafts are being carved.
bool m3IsShielded(const m3Destruction* destruction, const m3ExplosionDef* def, m3Pos3 point);

// Once the shapes to be carved have their drafts.
void m3FindHorizon(const m3Destruction* destruction, const m3ExplosionDef* def, m3Horizon* horizon);

// The cells of a spot whose centres are shielded, by those shapes or by its own. They are all
// within `reach` of the blast.
m3Brick m3ShieldedCells(const m3Destruction* destruction, const m3ExplosionDef* def,
                        const m3Horizon* horizon, const m3Spot* spot, float reach);
