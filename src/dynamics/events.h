// What a step reports. Events are no part of the state: a restore clears them.
#pragma once

#include <mortar/mortar.h>

#include "core/memory.h"

typedef struct m3Dynamics m3Dynamics;
typedef struct m3Contact m3Contact;

typedef struct m3Events {
    m3ContactEvent* contacts; // the touches that began, then those that ended
    m3ContactEvent* ending;   // since the last narrow phase, in any order
    m3MoveEvent* moves;       // in slot order
    int32_t contactCount, endingCount, moveCount;
} m3Events;

void m3Events_Reserve(m3Events* events, m3Memory* memory, int32_t bodies, int32_t pairs);

void m3ReportBegin(m3Dynamics* dynamics, const m3Contact* contact);
void m3ReportEnd(m3Dynamics* dynamics, const m3Contact* contact);

// Adds the ends to the step's events in the order of their pairs, those that the host's calls
// caused among them.
void m3PublishEndedContacts(m3Dynamics* dynamics);
