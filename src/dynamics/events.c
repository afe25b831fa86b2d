#include <stdatomic.h>

#include "dynamics/dynamics.h"
#include "dynamics/manifold.h"
#include "dynamics/solver/solver.h"

// A touch can end only once between two narrow phases, and can begin only once in one.
// The solver runs after the ends are published and before the hits are found.
void m3Events_Reserve(m3Events* events, m3Memory* memory, int32_t bodies, int32_t pairs) {
    *events = (m3Events){0};
    M3_RESERVE_STATE(memory, events->touches, 2 * (size_t)pairs, &events->touchCount);
    M3_RESERVE_STATE(memory, events->ending, pairs, &events->endingCount, .isBorrowed = true);
    M3_RESERVE_STATE(memory, events->hits, pairs, &events->hitCount, .isBorrowed = true);
    M3_RESERVE_STATE(memory, events->moves, bodies, &events->moveCount);
}

static m3ContactEvent eventOf(const m3Dynamics* dynamics, const m3Contact* contact,
                              m3TouchType type) {
    bool swap = dynamics->shapes[contact->shapes[1]].isSensor;
    int32_t a = contact->shapes[swap], b = contact->shapes[!swap];
    return (m3ContactEvent){type, m3ShapeIdOf(dynamics, a), m3ShapeIdOf(dynamics, b),
                            m3BodyIdOf(dynamics, dynamics->shapes[a].body),
                            m3BodyIdOf(dynamics, dynamics->shapes[b].body)};
}

void m3SetTouching(m3Dynamics* dynamics, m3Contact* contact, bool isTouching) {
    m3Events* events = &dynamics->events;
    if (isTouching == contact->isTouching) {
        return;
    }
    contact->isTouching = isTouching;
    if (!contact->hasSensor) {
        dynamics->touchingCount += isTouching ? 1 : -1;
    }
    if (isTouching) {
        events->touches[events->touchCount++] = eventOf(dynamics, contact, m3_touchBegin);
    } else {
        events->ending[events->endingCount++] =
            (m3Ending){eventOf(dynamics, contact, m3_touchEnd), contact->hasSensor};
    }
}

void m3PublishEnds(m3Dynamics* dynamics, bool ofSensors) {
    m3Events* events = &dynamics->events;
    m3Keyed* order = dynamics->scratch.keyed;
    int32_t count = 0;
    for (int32_t i = 0; i < events->endingCount; ++i) {
        const m3ContactEvent* event = &events->ending[i].event;
        if (events->ending[i].isOfSensor == ofSensors) {
            order[count++] = (m3Keyed){m3PairKey(event->shapeA.index1, event->shapeB.index1), i};
        }
    }
    m3SortKeyed(order, count);
    for (int32_t i = 0; i < count; ++i) {
        events->touches[events->touchCount++] = events->ending[order[i].value].event;
    }
    int32_t left = 0;
    for (int32_t i = 0; i < events->endingCount; ++i) {
        if (events->ending[i].isOfSensor != ofSensors) {
            events->ending[left++] = events->ending[i];
        }
    }
    events->endingCount = left;
}

static m3Vec3 velocityAt(const m3Dynamics* dynamics, int32_t slot, m3Pos3 point) {
    const m3Body* body = &dynamics->bodies[slot];
    m3Velocity velocity = {.linear = body->linearVelocity, .angular = body->angularVelocity};
    if (body->hasTarget) {
        velocity =
            dynamics->solver->velocities[dynamics->solver->records[M3_FIRST_BODY_RECORD + slot]];
    }
    return m3Add(velocity.linear, m3Cross(velocity.angular, m3SubPos(point, body->center)));
}

// A contact's hit is at the fastest point of the manifolds that pushed.
static bool findHit(const m3Dynamics* dynamics, int32_t slot, m3HitEvent* hit) {
    const m3Contact* contact = &dynamics->contacts[slot];
    hit->speed = dynamics->settings.hitEventThreshold;
    hit->impulse = 0.0f;
    for (int32_t i = 0; i < contact->manifoldCount; ++i) {
        m3WorldManifold manifold = m3PlaceManifold(dynamics, slot, i);
        hit->impulse += manifold.impulse;
        for (int32_t j = 0; j < manifold.pointCount && manifold.impulse > 0.0f; ++j) {
            m3Pos3 point = manifold.points[j];
            float speed =
                m3Dot(manifold.normal, m3Sub(velocityAt(dynamics, contact->bodyA, point),
                                             velocityAt(dynamics, contact->bodyB, point)));
            if (speed > hit->speed) {
                hit->point = point;
                hit->normal = manifold.normal;
                hit->speed = speed;
            }
        }
    }
    return hit->speed > dynamics->settings.hitEventThreshold;
}

typedef struct HitSearch {
    const m3Dynamics* dynamics;
    _Atomic int32_t count; // in scratch.keyed
} HitSearch;

static void searchHits(int32_t begin, int32_t end, void* context) {
    HitSearch* search = context;
    const m3Dynamics* dynamics = search->dynamics;
    for (int32_t i = begin; i < end; ++i) {
        int32_t slot = dynamics->scratch.activeContacts[i];
        const m3Contact* contact = &dynamics->contacts[slot];
        m3HitEvent hit;
        if (contact->manifoldCount > 0 &&
            (dynamics->shapes[contact->shapes[0]].enableHitEvents ||
             dynamics->shapes[contact->shapes[1]].enableHitEvents) &&
            findHit(dynamics, slot, &hit)) {
            dynamics->scratch.keyed[search->count++] = (m3Keyed){m3ContactKey(contact), slot};
        }
    }
}

void m3ReportHits(m3Dynamics* dynamics, m3Crew* crew) {
    HitSearch search = {dynamics, 0};
    if (dynamics->hitShapeCount > 0) {
        m3Crew_For(crew, dynamics->scratch.activeContactCount, 128, searchHits, &search);
    }
    m3Events* events = &dynamics->events;
    events->hitCount = search.count;
    m3SortKeyed(dynamics->scratch.keyed, events->hitCount);
    for (int32_t i = 0; i < events->hitCount; ++i) {
        int32_t slot = dynamics->scratch.keyed[i].value;
        m3ContactEvent pair = eventOf(dynamics, &dynamics->contacts[slot], m3_touchBegin);
        events->hits[i] = (m3HitEvent){
            .shapeA = pair.shapeA, .shapeB = pair.shapeB, .bodyA = pair.bodyA, .bodyB = pair.bodyB};
        findHit(dynamics, slot, &events->hits[i]);
    }
}
