// What a step writes to without marking it, which is too much to mark one item at a time.
#pragma once

#include "dynamics/dynamics.h"

// Marks the active bodies and joints, the forces of the active contacts, and the sensors'
// contacts. Whatever leaves those sets is marked as it leaves, so this can wait for a reader.
void m3MarkMoving(m3Dynamics* dynamics);

// Marks the manifolds and forces of each unsaved contact, and all the forces of one whose first
// are.
void m3MarkManifolds(m3Dynamics* dynamics);

// For a slot that no contact holds any longer, where the others would not look.
void m3MarkManifoldSlot(const m3Dynamics* dynamics, int32_t slot);
