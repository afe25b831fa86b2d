// What a step writes to without marking it, which is too much to mark one item at a time.
#pragma once

#include "dynamics/dynamics.h"

// Marks the active bodies, contacts and joints, and the sensors' contacts. Whatever leaves those
// sets is marked as it leaves, so this can wait until the marks are read.
void m3MarkMoving(m3Dynamics* dynamics);

// Marks the spare manifolds of the contacts that are unsaved.
void m3MarkSpareManifolds(m3Dynamics* dynamics);
