// The pre-solve veto: contacts that the host leaves out of one step.
//
// A vetoed contact keeps its manifolds and its events, but gives no impulse and stops no sweep.
#pragma once

#include "dynamics/contact.h"

// Where a step's vetoes come from: a callback, or a list of pairs that one gave before.
typedef struct m3Vetoes {
    m3PreSolveFn* ask;
    void* context;
    const m3ShapeId* shapes; // two for each pair
    int32_t shapeCount;
} m3Vetoes;

// After the narrow phase, on the thread that called the step. A callback's vetoes are left in
// `shapes`, until the next step.
void m3ApplyVetoes(m3Dynamics* dynamics, m3Vetoes* vetoes);
