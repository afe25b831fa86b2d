// Impact damage: what hard contacts do to fragile volumes. See docs/impact-damage.md.
//
// Before the solver, a contact whose energy pays for the cells in the striker's way *yields*: its
// impulse is capped at what takes just that energy. After the solver, every contact that took a
// hard blow cracks the cells around it. Both only ever take energy from the bodies, and chips fly
// on a share of what was taken. Nothing here lasts past the step.
#pragma once

#include "core/memory.h"

typedef struct m3Destruction m3Destruction;
typedef struct m3Damage m3Damage;

m3Damage* m3Damage_Reserve(m3Memory* memory, int32_t bodies);

// For m3BeforeSolve, with the m3Destruction as its context.
void m3Damage_BeforeSolve(void* context, float dt, int32_t substeps);

// Straight after the bodies have moved: breaks the cells.
void m3Damage_AfterStep(m3Destruction* destruction);
