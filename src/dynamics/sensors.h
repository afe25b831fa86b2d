// Sensors. A sensor and a shape near it have a contact like any pair, but it never gets a manifold:
// it only knows whether the two overlap, so it pushes nothing, links no island and wakes nobody.
#pragma once

#include "core/crew.h"
#include "dynamics/contact.h"

// Tests the pairs that may have changed, and reports those that did. After the contacts' events.
void m3UpdateSensors(m3Dynamics* dynamics, m3Crew* crew);
