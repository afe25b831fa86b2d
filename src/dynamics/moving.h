// What a step writes to without marking it, which is too much to mark one item at a time.
#pragma once

#include "dynamics/dynamics.h"

// Marks the active bodies and joints, the manifolds of the active contacts, and the sensors'
// contacts. Whatever leaves those sets is marked as it leaves, so this can wait for a reader.
void m3MarkMoving(m3Dynamics* dynamics);

// Marks all the manifolds of each contact that is unsaved, or whose first manifold is.
void m3MarkManifolds(m3Dynamics* dynamics);
