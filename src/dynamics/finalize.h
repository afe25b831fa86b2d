// The end of a step: from the solver's records back to the bodies, their bounds and their sleep.
#pragma once

#include "core/crew.h"
#include "dynamics/body.h"

// In this order.
void m3LandBodies(m3Dynamics* dynamics, m3Crew* crew, float dt);
void m3SweepFastBodies(m3Dynamics* dynamics, m3Crew* crew, float dt);
void m3MoveRefittedProxies(m3Dynamics* dynamics, m3Crew* crew);
void m3RetireStillBodies(m3Dynamics* dynamics, m3Crew* crew);
