// What a step reports. Events are no part of the state: a restore clears them.
#pragma once

#include <mortar/mortar.h>

#include "core/crew.h"
#include "core/region.h"

typedef struct m3Dynamics m3Dynamics;
typedef struct m3Contact m3Contact;

typedef struct m3Ending {
    m3ContactEvent event;
    int32_t isOfSensor;
} m3Ending;

typedef struct m3Events {
    // The contacts that began, those that ended, and then the same for sensors.
    m3ContactEvent* touches;
    int32_t touchCount, firstSensorTouch;

    // The ends that have yet to join them.
    m3Ending* ending;
    int32_t endingCount;

    m3HitEvent* hits;   // in the order of their pairs
    m3MoveEvent* moves; // in slot order
    int32_t hitCount, moveCount;
} m3Events;

void m3Events_Reserve(m3Events* events, m3Memory* memory, int32_t bodies, int32_t pairs);

// Reports a begin or an end, if that is a change.
void m3SetTouching(m3Dynamics* dynamics, m3Contact* contact, bool isTouching);

// Adds the ends of one kind to the step's events in the order of their pairs, those that the host's
// calls caused among them.
void m3PublishEnds(m3Dynamics* dynamics, bool ofSensors);

// Between solving and landing, while the bodies still have the velocities that they met with.
void m3ReportHits(m3Dynamics* dynamics, m3Crew* crew);
