#include <stdatomic.h>

#include "dynamics/dynamics.h"
#include "dynamics/solver/solver.h"

// A walk over the contacts of all of a body's shapes, and then over its joints.
typedef struct Walk {
    const m3Dynamics* dynamics;
    int32_t nextShape, nextEdge, nextJointEnd;
    int32_t contact; // the one that it has reached
    int32_t farBody;
} Walk;

static Walk startWalk(const m3Dynamics* dynamics, int32_t body) {
    const m3Body* start = &dynamics->bodies[body];
    return (Walk){dynamics, start->firstShape, M3_NONE, start->firstJointEnd, M3_NONE, M3_NONE};
}

static inline bool nextContact(Walk* walk) {
    while (walk->nextEdge == M3_NONE) {
        if (walk->nextShape == M3_NONE) {
            return false;
        }
        const m3Shape* shape = &walk->dynamics->shapes[walk->nextShape];
        walk->nextEdge = shape->firstEdge;
        walk->nextShape = shape->next;
    }
    walk->contact = walk->nextEdge >> 1;
    const m3Contact* contact = &walk->dynamics->contacts[walk->contact];
    walk->farBody = walk->nextEdge & 1 ? contact->bodyA : contact->bodyB;
    walk->nextEdge = m3NextEdge(walk->dynamics->contacts, walk->nextEdge);
    return true;
}

static inline bool nextEngagedJoint(Walk* walk) {
    const m3Joints* joints = &walk->dynamics->joints;
    while (walk->nextJointEnd != M3_NONE) {
        int32_t end = walk->nextJointEnd;
        walk->nextJointEnd = m3NextEnd(joints, end);
        if (joints->joints[end >> 1].colour != M3_NO_COLOUR) {
            walk->farBody = m3FarBody(joints, end);
            return true;
        }
    }
    return false;
}

static inline bool nextLink(Walk* walk) {
    while (nextContact(walk)) {
        if (walk->dynamics->contacts[walk->contact].manifoldCount > 0) {
            return true;
        }
    }
    return nextEngagedJoint(walk);
}

void m3UpdateContactActivity(m3Dynamics* dynamics, int32_t slot) {
    const m3Contact* contact = &dynamics->contacts[slot];
    m3Scratch* scratch = &dynamics->scratch;
    m3Slots_Touch(&dynamics->contactSlots, slot);
    if (contact->hasSensor) {
        return;
    }
    if (!m3Bitset_Has(&dynamics->activeBodies, contact->bodyA) &&
        !m3Bitset_Has(&dynamics->activeBodies, contact->bodyB)) {
        m3Bitset_Remove(&dynamics->activeContacts, slot);
    } else if (!m3Bitset_Has(&dynamics->activeContacts, slot)) {
        m3Bitset_Add(&dynamics->activeContacts, slot);
        if (scratch->isColliding) {
            scratch->activeContacts[scratch->activeContactCount++] = slot;
        }
    }
}

static bool isActive(const m3Body* body) {
    if (body->type == m3_dynamicBody) {
        return body->isEnabled && !body->isAsleep;
    }
    return body->isEnabled &&
           (body->hasTarget || !m3IsZero(body->linearVelocity) || !m3IsZero(body->angularVelocity));
}

void m3UpdateActivity(m3Dynamics* dynamics, int32_t slot) {
    const m3Body* body = m3ChangeBody(dynamics, slot);
    bool active = isActive(body);
    if (active == m3Bitset_Has(&dynamics->activeBodies, slot)) {
        return;
    }
    if (active) {
        m3Bitset_Add(&dynamics->activeBodies, slot);
    } else {
        m3Bitset_Remove(&dynamics->activeBodies, slot);
    }
    if (body->type == m3_dynamicBody) {
        dynamics->awakeBodyCount += active ? 1 : -1;
    }
    m3UpdateJointActivity(dynamics, slot);
    for (Walk walk = startWalk(dynamics, slot); nextContact(&walk);) {
        m3UpdateContactActivity(dynamics, walk.contact);
        if (body->type == m3_kinematicBody) {
            dynamics->contacts[walk.contact].slack = 0.0f; // its axes are no longer the same ones
        }
    }
}

static void setAsleep(m3Dynamics* dynamics, int32_t slot, bool asleep) {
    m3Body* body = &dynamics->bodies[slot];
    body->isAsleep = asleep;
    body->restTime = 0.0f;
    if (asleep) {
        body->linearVelocity = body->angularVelocity = M3_ZERO_VEC3;
        body->force = body->torque = M3_ZERO_VEC3;
    }
    m3UpdateActivity(dynamics, slot);
}

static void setIslandAsleep(m3Dynamics* dynamics, int32_t start, bool asleep) {
    int32_t* queue = dynamics->scratch.bodyQueue;
    int32_t count = 0;
    setAsleep(dynamics, start, asleep);
    queue[count++] = start;
    for (int32_t i = 0; i < count; ++i) {
        for (Walk walk = startWalk(dynamics, queue[i]); nextLink(&walk);) {
            const m3Body* far = &dynamics->bodies[walk.farBody];
            if (far->type == m3_dynamicBody && far->isAsleep != asleep) {
                setAsleep(dynamics, walk.farBody, asleep);
                queue[count++] = walk.farBody;
            }
        }
    }
}

void m3SleepIsland(m3Dynamics* dynamics, int32_t slot) {
    setIslandAsleep(dynamics, slot, true);
}

void m3WakeBody(m3Dynamics* dynamics, int32_t slot) {
    m3Body* body = m3ChangeBody(dynamics, slot);
    body->restTime = 0.0f;
    if (body->isAsleep) {
        setIslandAsleep(dynamics, slot, false);
    }
}

typedef struct Alarm {
    m3Dynamics* dynamics;
    m3Bounds bounds;
    const m3Shape* plane; // if not null, it stands for the bounds
} Alarm;

static bool wakeIfNear(int32_t slot, void* context) {
    const Alarm* alarm = context;
    const m3Shape* shape = &alarm->dynamics->shapes[slot];
    const m3Body* body = &alarm->dynamics->bodies[shape->body];
    if (shape->isSensor || (!body->isAsleep && body->restTime == 0.0f)) {
        return true;
    }
    m3Bounds own = m3GrowBounds(m3ShapeBounds(alarm->dynamics, shape), M3_SPECULATIVE_DISTANCE);
    if (alarm->plane ? m3PlaneOverlaps(alarm->dynamics, alarm->plane, &own)
                     : m3BoundsOverlap(&alarm->bounds, &own)) {
        m3WakeBody(alarm->dynamics, shape->body);
    }
    return true;
}

void m3WakeInBounds(m3Dynamics* dynamics, const m3Bounds* bounds) {
    Alarm alarm = {dynamics, *bounds, NULL};
    m3VisitShapes(dynamics, bounds, m3_movingShapes, wakeIfNear, &alarm);
}

void m3WakeAround(m3Dynamics* dynamics, int32_t slot) {
    const m3Shape* shape = &dynamics->shapes[slot];
    if (shape->isSensor || !dynamics->bodies[shape->body].isEnabled) {
        return;
    }
    Alarm alarm = {dynamics, m3ShapeBounds(dynamics, shape),
                   shape->type == m3_planeShape ? shape : NULL};
    m3VisitShapes(dynamics, &alarm.bounds, m3_movingShapes, wakeIfNear, &alarm);
}

// Marks are zero outside m3SleepRestingIslands.
enum {
    UNSEEN,
    QUEUED,
    SETTLED
};

// Searches outward from a rested body, and stops at the first sign that its island must stay
// awake: a restless body, a moving kinematic one, or one that an earlier search left awake.
static bool hasIslandRested(m3Dynamics* dynamics, int32_t start) {
    int32_t* queue = dynamics->scratch.bodyQueue;
    uint8_t* marks = dynamics->scratch.bodyMarks;
    int32_t count = 0;
    queue[count++] = start;
    marks[start] = QUEUED;

    bool rested = true;
    for (int32_t i = 0; i < count && rested; ++i) {
        for (Walk walk = startWalk(dynamics, queue[i]); rested && nextLink(&walk);) {
            int32_t far = walk.farBody;
            if (marks[far] != QUEUED && m3Bitset_Has(&dynamics->activeBodies, far)) {
                rested = marks[far] == UNSEEN && dynamics->bodies[far].restTime >= M3_TIME_TO_SLEEP;
                marks[far] = QUEUED;
                queue[count++] = far;
            }
        }
    }
    for (int32_t i = 0; i < count; ++i) {
        marks[queue[i]] = SETTLED;
    }
    return rested;
}

// Workers join sets at once. A parent is always a lower slot, and whatever a worker reads is
// still an ancestor, so the sets come out the same in any order.
static int32_t findRoot(_Atomic int32_t* parents, int32_t slot) {
    int32_t parent = atomic_load_explicit(&parents[slot], memory_order_relaxed);
    for (;;) {
        int32_t next = atomic_load_explicit(&parents[parent], memory_order_relaxed);
        if (next == parent) {
            return parent;
        }
        atomic_store_explicit(&parents[slot], next, memory_order_relaxed);
        slot = parent;
        parent = next;
    }
}

static void join(_Atomic int32_t* parents, int32_t a, int32_t b) {
    while ((a = findRoot(parents, a)) != (b = findRoot(parents, b))) {
        int32_t higher = m3MaxInt(a, b);
        if (atomic_compare_exchange_strong(&parents[higher], &higher, m3MinInt(a, b))) {
            return;
        }
    }
}

static void joinLinks(int32_t begin, int32_t end, void* context) {
    const m3Dynamics* dynamics = context;
    const m3Scratch* scratch = &dynamics->scratch;
    const m3Solver* solver = dynamics->solver;
    for (int32_t i = begin; i < end; ++i) {
        int32_t bucket = solver->linkBuckets[i];
        if (bucket == M3_NO_MANIFOLD ||
            (bucket == M3_SEE_CONTACT &&
             dynamics->contacts[scratch->activeContacts[i]].manifoldCount == 0)) {
            continue;
        }
        int32_t a = solver->links[i].bodyA - M3_FIRST_BODY_RECORD;
        int32_t b = solver->links[i].bodyB - M3_FIRST_BODY_RECORD;
        if (a >= 0 && m3Bitset_Has(&dynamics->activeBodies, a) &&
            m3Bitset_Has(&dynamics->activeBodies, b)) {
            join(scratch->bodyParents, a, b);
        }
    }
}

// One restless piece keeps a whole pile awake, and to search the pile for it on every step is slow.
// Joining the step's links, which lie in order in memory, settles such piles far sooner.
static void settleRestlessPiles(m3Dynamics* dynamics, m3Crew* crew) {
    const m3Scratch* scratch = &dynamics->scratch;
    _Atomic int32_t* parents = scratch->bodyParents;
    for (int32_t i = 0; i < scratch->activeBodyCount; ++i) {
        atomic_init(&parents[scratch->activeBodies[i]], scratch->activeBodies[i]);
    }
    m3Crew_For(crew, scratch->activeContactCount, 512, joinLinks, dynamics);
    for (int32_t i = 0; i < scratch->activeBodyCount; ++i) {
        int32_t slot = scratch->activeBodies[i];
        if (dynamics->bodies[slot].restTime < M3_TIME_TO_SLEEP) {
            scratch->bodyMarks[findRoot(parents, slot)] = SETTLED;
        }
    }
    for (int32_t i = 0; i < scratch->activeBodyCount; ++i) {
        int32_t slot = scratch->activeBodies[i];
        scratch->bodyMarks[slot] = scratch->bodyMarks[findRoot(parents, slot)];
    }
}

void m3SleepRestingIslands(m3Dynamics* dynamics, m3Crew* crew, const int32_t* rested,
                           int32_t count) {
    m3Scratch* scratch = &dynamics->scratch;
    if (count > 0) {
        settleRestlessPiles(dynamics, crew);
    }
    for (int32_t i = 0; i < count; ++i) {
        int32_t slot = scratch->activeBodies[rested[i]];
        // A joint that has just broken has started its bodies' time at rest again.
        if (scratch->bodyMarks[slot] == UNSEEN && dynamics->bodies[slot].restTime > 0.0f &&
            hasIslandRested(dynamics, slot)) {
            m3SleepIsland(dynamics, slot);
        }
    }
    for (int32_t i = 0; count > 0 && i < scratch->activeBodyCount; ++i) {
        scratch->bodyMarks[scratch->activeBodies[i]] = UNSEEN;
    }
}
