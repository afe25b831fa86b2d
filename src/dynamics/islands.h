// Sleeping and waking.
//
// An island is a set of dynamic bodies linked by manifolds and joints. Islands are not stored:
// those are the graph, and a search finds an island at the moment that it may sleep or must wake.
// Its bodies are all awake or all asleep.
//
// A step costs only what is active: the awake dynamic bodies, the kinematic bodies that move, and
// the contacts of both.
#pragma once

#include "core/crew.h"
#include "dynamics/body.h"

// In seconds.
#define M3_TIME_TO_SLEEP 0.5f

// Wakes a dynamic body's island, and starts the body's time at rest again. Other bodies it leaves.
void m3WakeBody(m3Dynamics* dynamics, int32_t slot);

// Wakes every dynamic body with a shape whose bounds come within contact distance of these.
void m3WakeInBounds(m3Dynamics* dynamics, const m3Bounds* bounds);

// Wakes the dynamic bodies that the shape touches or is about to, unless it is a sensor.
void m3WakeAround(m3Dynamics* dynamics, int32_t slot);

// Puts an awake dynamic body's island to sleep, at rest.
void m3SleepIsland(m3Dynamics* dynamics, int32_t slot);

// At the end of a step, given the places in the active list of the bodies that have rested long
// enough: puts to sleep each island that has no others.
void m3SleepRestingIslands(m3Dynamics* dynamics, m3Crew* crew, const int32_t* rested,
                           int32_t count);

// Brings the active sets up to date with a body's type, velocities, target and flags.
void m3UpdateActivity(m3Dynamics* dynamics, int32_t slot);
void m3UpdateContactActivity(m3Dynamics* dynamics, int32_t slot);
