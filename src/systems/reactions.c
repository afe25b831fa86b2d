#include "systems/reactions.h"

#include "geometry/double3.h"

// Far past any force that the speed caps let matter, and far from overflow.
#define LOAD_LIMIT 1e30f

// Where a body would end with nothing in its way, and the accelerations that lead there.
typedef struct m3FreePath {
    m3Twist velocity;
    float linearDrive, angularDrive;
} m3FreePath;

void m3Reactions_Reserve(m3Reactions* reactions, m3Memory* memory, m3Dynamics* dynamics) {
    int32_t capacity = dynamics->bodySlots.capacity;
    *reactions = (m3Reactions){.dynamics = dynamics};
    M3_RESERVE_STATE(memory, reactions->reactions, capacity, &reactions->end);
    M3_RESERVE(memory, reactions->paths, capacity);
    m3Bitset_Reserve(&reactions->known, memory, capacity);
    m3Bitset_ReserveScratch(&reactions->watched, memory, capacity);
}

m3Reaction* m3Reactions_Add(m3Reactions* reactions, int32_t slot) {
    while (reactions->end <= slot) {
        reactions->reactions[reactions->end++] = (m3Reaction){0};
    }
    m3Bitset_Add(&reactions->known, slot);
    return reactions->reactions + slot;
}

static bool isKnown(const m3Reactions* reactions, int32_t slot) {
    const m3Slots* slots = &reactions->dynamics->bodySlots;
    return m3Bitset_Has(&reactions->known, slot) && m3Slots_IsLive(slots, slot) &&
           reactions->reactions[slot].generation == slots->generations[slot];
}

static bool canBeHeld(const m3Dynamics* dynamics, const m3Body* body) {
    bool can = body->jointCount > 0;
    for (int32_t s = body->firstShape; !can && s != M3_NONE; s = dynamics->shapes[s].next) {
        can = dynamics->shapes[s].contactCount > 0;
    }
    return can;
}

m3Reaction m3Reactions_Watch(m3Reactions* reactions, int32_t slot) {
    const m3Dynamics* dynamics = reactions->dynamics;
    bool wasKnown = isKnown(reactions, slot);
    m3Reaction* reaction = m3Reactions_Add(reactions, slot);
    if (!wasKnown) {
        *reaction = (m3Reaction){.generation = dynamics->bodySlots.generations[slot]};
    } else if (!canBeHeld(dynamics, dynamics->bodies + slot)) {
        reaction->hold = (m3Twist){0};
    }
    m3Reaction expected = *reaction;
    if (!m3Bitset_Has(&reactions->watched, slot)) {
        m3Bitset_Add(&reactions->watched, slot);
        reaction->pull = (m3Twist){0};
    }
    return expected;
}

static m3Vec3 heldSum(m3Vec3 a, m3Vec3 b) {
    return m3ClampLength(m3Add(a, b), M3_REACTION_LIMIT);
}

void m3Reactions_Pull(m3Reactions* reactions, int32_t slot, m3Twist pull) {
    m3Twist* sum = &reactions->reactions[slot].pull;
    *sum = (m3Twist){heldSum(sum->linear, pull.linear), heldSum(sum->angular, pull.angular)};
}

static void pullByForces(m3Reactions* reactions, float sign) {
    for (int32_t slot = 0; m3Bitset_Next(&reactions->watched, &slot); ++slot) {
        m3Twist free = m3FreeAcceleration(reactions->dynamics, reactions->dynamics->bodies + slot);
        m3Reactions_Pull(reactions, slot,
                         (m3Twist){m3Scale(sign, free.linear), m3Scale(sign, free.angular)});
    }
}

void m3Reactions_OpenPulls(m3Reactions* reactions) {
    pullByForces(reactions, -1.0f);
}

void m3Reactions_ClosePulls(m3Reactions* reactions) {
    pullByForces(reactions, 1.0f);
}

static m3Vec3 gravityOn(const m3Dynamics* dynamics, const m3Body* body) {
    return m3Unlocked(m3Scale(body->gravityScale, dynamics->settings.gravity), body->locks);
}

m3Twist m3FreeAcceleration(const m3Dynamics* dynamics, const m3Body* body) {
    m3Body falling = *body;
    falling.linearVelocity = gravityOn(dynamics, body);
    falling.angularVelocity = M3_ZERO_VEC3;
    m3Motion sum = m3MotionAfterImpulse(&falling, body->force, M3_ZERO_VEC3, body->torque);
    return (m3Twist){m3HoldLength(sum.linear, M3_REACTION_LIMIT),
                     m3HoldLength(sum.angular, M3_REACTION_LIMIT)};
}

static m3Vec3 heldLoad(m3Vec3 a, const double b[3]) {
    return m3HoldLength((double[3]){a.x + b[0], a.y + b[1], a.z + b[2]}, LOAD_LIMIT);
}

void m3AddLoad(m3Body* body, const double force[3], const double torque[3]) {
    body->force = heldLoad(body->force, force);
    body->torque = heldLoad(body->torque, torque);
}

// A touch may wake a sleeper in the middle of the step, too late for water or a rope to act on it.
// So for that long it is lent the load that kept it at rest.
static void lendLoad(const m3Dynamics* dynamics, m3Body* body, const m3Reaction* reaction) {
    m3Double3 linear = m3Widen(m3Add(gravityOn(dynamics, body), reaction->hold.linear));
    m3Mat3 unitInertia = m3RotateTensor(body->rotation, body->unitInertia);
    m3Double3 angular = m3Widen(m3MulMV(unitInertia, reaction->hold.angular));
    double mass = -(double)body->mass;
    m3AddLoad(body, (double[3]){mass * linear.x, mass * linear.y, mass * linear.z},
              (double[3]){mass * angular.x, mass * angular.y, mass * angular.z});
}

static m3FreePath freePathOf(const m3Dynamics* dynamics, const m3Body* body, m3Twist pull,
                             float dt) {
    m3Twist free = m3FreeAcceleration(dynamics, body);
    float pulled = m3Length(m3Add(gravityOn(dynamics, body), pull.linear));
    return (m3FreePath){{m3MulAdd(body->linearVelocity, dt, free.linear),
                         m3MulAdd(body->angularVelocity, dt, free.angular)},
                        m3Max(m3Length(free.linear), m3IsZero(pull.linear) ? 0.0f : pulled),
                        m3Max(m3Length(free.angular), m3Length(pull.angular))};
}

void m3Reactions_BeginStep(m3Reactions* reactions, float dt) {
    const m3Dynamics* dynamics = reactions->dynamics;
    for (int32_t slot = 0; m3Bitset_Next(&reactions->known, &slot); ++slot) {
        m3Body* body = dynamics->bodies + slot;
        const m3Reaction* reaction = reactions->reactions + slot;
        if (m3Bitset_Has(&reactions->watched, slot)) {
            reactions->paths[slot] = freePathOf(dynamics, body, reaction->pull, dt);
        } else if (isKnown(reactions, slot) && body->isAsleep) {
            lendLoad(dynamics, body, reaction);
        } else {
            m3Bitset_Remove(&reactions->known, slot);
        }
    }
}

// Only what resists the drive is expected again: a blow is over in one step.
static m3Vec3 holdOf(m3Vec3 velocity, m3Vec3 freeVelocity, float drive, float dt) {
    return m3ClampLength(m3Scale(1.0f / dt, m3Sub(velocity, freeVelocity)),
                         m3Min(drive, M3_REACTION_LIMIT));
}

void m3Reactions_EndStep(m3Reactions* reactions, float dt) {
    for (int32_t slot = 0; m3Bitset_Next(&reactions->known, &slot); ++slot) {
        m3Body* body = reactions->dynamics->bodies + slot;
        const m3FreePath* path = reactions->paths + slot;
        if (!m3Bitset_Has(&reactions->watched, slot)) {
            body->force = body->torque = M3_ZERO_VEC3;
        } else if (!body->isAsleep) {
            reactions->reactions[slot].hold = (m3Twist){
                holdOf(body->linearVelocity, path->velocity.linear, path->linearDrive, dt),
                holdOf(body->angularVelocity, path->velocity.angular, path->angularDrive, dt)};
        }
    }
    m3Bitset_Clear(&reactions->watched);
}
