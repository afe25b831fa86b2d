#include "dynamics/dynamics.h"

// A touch can end only once between two narrow phases, and can begin only once in one.
void m3Events_Reserve(m3Events* events, m3Memory* memory, int32_t bodies, int32_t pairs) {
    *events = (m3Events){0};
    M3_RESERVE(memory, events->contacts, 2 * (size_t)pairs);
    M3_RESERVE(memory, events->ending, pairs);
    M3_RESERVE(memory, events->moves, bodies);
}

static m3ContactEvent eventOf(const m3Dynamics* dynamics, const m3Contact* contact,
                              m3TouchType type) {
    return (m3ContactEvent){
        type, m3ShapeIdOf(dynamics, contact->shapes[0]), m3ShapeIdOf(dynamics, contact->shapes[1]),
        m3BodyIdOf(dynamics, contact->bodyA), m3BodyIdOf(dynamics, contact->bodyB)};
}

void m3ReportBegin(m3Dynamics* dynamics, const m3Contact* contact) {
    m3Events* events = &dynamics->events;
    events->contacts[events->contactCount++] = eventOf(dynamics, contact, m3_touchBegin);
}

void m3ReportEnd(m3Dynamics* dynamics, const m3Contact* contact) {
    m3Events* events = &dynamics->events;
    events->ending[events->endingCount++] = eventOf(dynamics, contact, m3_touchEnd);
}

void m3PublishEndedContacts(m3Dynamics* dynamics) {
    m3Events* events = &dynamics->events;
    m3Keyed* order = dynamics->scratch.keyed;
    for (int32_t i = 0; i < events->endingCount; ++i) {
        const m3ContactEvent* event = &events->ending[i];
        order[i] = (m3Keyed){m3PairKey(event->shapeA.index1, event->shapeB.index1), i};
    }
    m3SortKeyed(order, events->endingCount);
    for (int32_t i = 0; i < events->endingCount; ++i) {
        events->contacts[events->contactCount++] = events->ending[order[i].value];
    }
    events->endingCount = 0;
}
