#include "dynamics/colours.h"
#include "dynamics/moving.h"

static m3Edge* edgeAt(m3Dynamics* dynamics, int32_t edge) {
    m3Slots_Touch(&dynamics->contactSlots, edge >> 1);
    return &dynamics->contacts[edge >> 1].edges[edge & 1];
}

int32_t m3AddContact(m3Dynamics* dynamics, int32_t shapeA, int32_t shapeB) {
    int32_t slot = m3Slots_Take(&dynamics->contactSlots);
    m3Contact* contact = &dynamics->contacts[slot];
    *contact = (m3Contact){.bodyA = dynamics->shapes[shapeA].body,
                           .bodyB = dynamics->shapes[shapeB].body,
                           .hasSensor = dynamics->shapes[shapeA].isSensor ||
                                        dynamics->shapes[shapeB].isSensor,
                           .shapes = {shapeA, shapeB}};
    for (int32_t side = 0; side < 2; ++side) {
        m3Shape* shape = m3ChangeShapeCache(dynamics, contact->shapes[side]);
        contact->edges[side] = (m3Edge){M3_NONE, shape->firstEdge};
        if (shape->firstEdge != M3_NONE) {
            edgeAt(dynamics, shape->firstEdge)->previous = 2 * slot + side;
        }
        shape->firstEdge = 2 * slot + side;
        shape->contactCount += 1;
    }
    if (contact->hasSensor) {
        m3Bitset_Add(&dynamics->sensorContacts, slot);
    }
    m3UpdateContactActivity(dynamics, slot);
    return slot;
}

void m3ReleaseManifolds(m3Dynamics* dynamics, m3Contact* contact, int32_t kept) {
    m3Body* a = m3ChangeBody(dynamics, contact->bodyA);
    m3Body* b = m3ChangeBody(dynamics, contact->bodyB);
    for (int32_t i = kept; i < contact->colouredCount; ++i) {
        m3FlipColour(a, b, m3BucketColour(contact->buckets[i]));
        if (i > 0) {
            m3MarkManifoldSlot(dynamics, contact->spares[i - 1]);
            dynamics->spares.released[dynamics->spares.releasedCount++] = contact->spares[i - 1];
        }
    }
    contact->colouredCount = contact->manifoldCount = (uint8_t)kept;
    if (kept == 0) {
        int32_t slot = (int32_t)(contact - dynamics->contacts);
        m3Bitset_Remove(&dynamics->contactsWithManifolds, slot);
        m3MarkManifoldSlot(dynamics, slot);
    }
}

void m3RemoveContact(m3Dynamics* dynamics, int32_t slot) {
    m3Contact* contact = &dynamics->contacts[slot];
    if (contact->manifoldCount > 0) {
        m3WakeBody(dynamics, contact->bodyA);
        m3WakeBody(dynamics, contact->bodyB);
        m3ReleaseManifolds(dynamics, contact, 0);
    }
    m3SetTouching(dynamics, contact, false);
    for (int32_t side = 0; side < 2; ++side) {
        m3Shape* shape = m3ChangeShapeCache(dynamics, contact->shapes[side]);
        m3Edge edge = contact->edges[side];
        if (edge.previous == M3_NONE) {
            shape->firstEdge = edge.next;
        } else {
            edgeAt(dynamics, edge.previous)->next = edge.next;
        }
        if (edge.next != M3_NONE) {
            edgeAt(dynamics, edge.next)->previous = edge.previous;
        }
        shape->contactCount -= 1;
    }
    m3Bitset_Remove(contact->hasSensor ? &dynamics->sensorContacts : &dynamics->activeContacts,
                    slot);
    m3Slots_Give(&dynamics->contactSlots, slot);
}

void m3RemoveContactsOf(m3Dynamics* dynamics, int32_t shape) {
    while (dynamics->shapes[shape].firstEdge != M3_NONE) {
        m3RemoveContact(dynamics, dynamics->shapes[shape].firstEdge >> 1);
    }
}

int32_t m3FindContact(const m3Dynamics* dynamics, int32_t shape1, int32_t shape2) {
    bool fromFirst = dynamics->shapes[shape1].contactCount < dynamics->shapes[shape2].contactCount;
    int32_t edge = dynamics->shapes[fromFirst ? shape1 : shape2].firstEdge;
    while (edge != M3_NONE &&
           m3FarShape(dynamics->contacts, edge) != (fromFirst ? shape2 : shape1)) {
        edge = m3NextEdge(dynamics->contacts, edge);
    }
    return edge == M3_NONE ? M3_NONE : edge >> 1;
}
