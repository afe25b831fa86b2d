// The systems of one world that sit on top of its bodies.
//
// They read the bodies and cells, and act on them only by pushes, so the solver knows nothing of
// them. They name a body or a shape by its id, which goes stale by itself, and hold on to a cell
// by a pin (destruction/pins.h), which follows it by itself. What is left for them to do after a
// change, they do in m3Systems_Settle.
#pragma once

#include "destruction/destruction.h"
#include "systems/character/characters.h"
#include "systems/debris.h"
#include "systems/fire/fire.h"
#include "systems/soft/anchor.h"
#include "systems/vehicle/vehicles.h"
#include "systems/water/water.h"

typedef struct m3Systems {
    m3Dynamics* dynamics;
    m3Destruction* destruction; // its `counters` are the world's
    m3Reactions reactions;
    m3SoftBodies softBodies;
    m3Waters waters;
    m3Smoke smoke;
    m3Fire fire;
    m3Debris debris;
    m3Characters characters;
    m3Vehicles vehicles;
} m3Systems;

// The caller then looks at memory->failed. The destruction must stay where it is.
void m3Systems_Reserve(m3Systems* systems, m3Memory* memory, m3Destruction* destruction,
                       const m3WorldDef* def);

// Before the bodies move: the forces and impulses of this step.
void m3Systems_BeginStep(m3Systems* systems, float dt, int32_t substeps);

// After they have moved: whatever follows them.
void m3Systems_EndStep(m3Systems* systems, float dt);

// An explosion, from start to end: on the bodies and cells, on soft bodies, and its dust.
void m3Systems_Explode(m3Systems* systems, const m3ExplosionDef* def, m3Admission admission);

// Catches up with the cells, shapes and bodies that have gone or been moved by hand since the last
// call. Every op ends with it, so no stored state ever waits for it.
void m3Systems_Settle(m3Systems* systems);
