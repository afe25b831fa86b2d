// The narrow phase: brings the manifolds of the active contacts up to date.
#pragma once

#include "core/crew.h"
#include "dynamics/contact.h"

// Lists the active contacts in the scratch, those that it wakes among them, and leaves the solver a
// link for each. Returns the number of manifolds that found no room.
uint64_t m3UpdateContacts(m3Dynamics* dynamics, m3Crew* crew, float dt);
