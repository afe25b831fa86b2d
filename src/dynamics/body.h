// Bodies.
//
// The fields marked "stored" are a body's durable state. The others are derived from those and
// from its shapes, by the functions here, and a restore derives them again.
#pragma once

#include <mortar/mortar.h>

#include "core/math.h"

typedef struct m3Dynamics m3Dynamics;

// The bits of m3Body.locks, along the world's axes.
enum {
    m3_lockLinearX = 1 << 0,
    m3_lockAngularX = 1 << 3,
    m3_allLocks = 63
};

// A slick body has its friction back after this many seconds, or sooner by the share of this many
// times its reach that it has travelled.
#define M3_MAX_SLICK_TIME 1.0f
#define M3_SLICK_REACHES 6.0f

typedef struct m3Body {
    // What the narrow phase reads, in one cache line.
    _Alignas(64) m3Pos3 center; // of mass, in the world
    m3Quat rotation;            // stored
    m3Vec3 linearVelocity;      // stored; of the centre of mass
    float reach;                // from the centre of mass to its farthest point
    uint8_t type;               // stored; an m3BodyType
    uint8_t locks;              // stored
    bool isAsleep;              // stored; only a dynamic body, and only with its whole island
    bool isEnabled;             // stored
    float slickTime;            // stored; for how much longer, at most, it meets no friction

    // Stored.
    m3Pos3 position; // of the origin
    m3Vec3 angularVelocity;
    m3Vec3 force, torque; // for the next step; zero unless it is dynamic, enabled and awake
    float gravityScale, linearDamping, angularDamping;
    float sleepThreshold;
    float restTime; // how long it has been slower than its threshold, up to M3_TIME_TO_SLEEP
    bool enableSleep, enableBullet, enableFastRotation;
    bool hasTarget; // only a kinematic body

    // From its shapes. Only a dynamic body has mass.
    float mass;
    float innerRadius; // the least of its shapes'
    m3Vec3 localCenter;
    m3Mat3 inverseInertia; // in its own frame
    m3Mat3 unitInertia;    // central inertia over mass

    int32_t firstShape, lastShape; // linked in slot order, which is the order of the mass sums
    int32_t shapeCount;
    int32_t firstJointEnd, jointCount; // see dynamics/joints/joint.h
    uint64_t colours;                  // those of its manifolds and joints; see dynamics/colours.h

    m3Pose target; // stored; zeroed unless hasTarget
} m3Body;

// With a power of two, the same line of every body would compete for a few of the cache's sets.
_Static_assert(sizeof(m3Body) == 320, "a body is five cache lines");

// The host's words for a body, each zeroed after its end. They are stored, and not hashed.
typedef struct m3BodyLabel {
    char name[M3_MAX_BODY_NAME_BYTES + 1];
    char tags[M3_MAX_BODY_TAGS_BYTES + 1];
} m3BodyLabel;

static inline m3Pose m3PoseOf(const m3Body* body) {
    return (m3Pose){body->position, body->rotation};
}

// The velocity of the point of a body that is at `point`.
static inline m3Vec3 m3VelocityAt(const m3Body* body, m3Pos3 point) {
    return m3Add(body->linearVelocity,
                 m3Cross(body->angularVelocity, m3SubPos(point, body->center)));
}

// Zeroes the components that the lowest three bits of `locks` name.
static inline m3Vec3 m3Unlocked(m3Vec3 v, int32_t locks) {
    return (m3Vec3){locks & 1 ? 0.0f : v.x, locks & 2 ? 0.0f : v.y, locks & 4 ? 0.0f : v.z};
}

// Takes a slot, which the caller has seen to be free, for a body with these stored fields.
int32_t m3AddBody(m3Dynamics* dynamics, const m3Body* stored);

// Makes it a body with no shapes, contacts or joints.
void m3AttachBody(m3Dynamics* dynamics, int32_t slot);

// For a body whose shapes and joints have been removed.
void m3RemoveBody(m3Dynamics* dynamics, int32_t slot);

// Sets its pose by its centre of mass, within the position limit, and nothing else.
void m3PlaceCenter(m3Body* body, m3Pos3 center, m3Quat rotation);

// Each of these wakes the bodies around it.
void m3TeleportBody(m3Dynamics* dynamics, int32_t slot, m3Pose pose);
void m3SetBodyType(m3Dynamics* dynamics, int32_t slot, m3BodyType type);
void m3EnableBody(m3Dynamics* dynamics, int32_t slot, bool enable);

// Sets both velocities, less what the locks forbid. Anything that is not zero wakes the body.
void m3SetVelocities(m3Dynamics* dynamics, int32_t slot, m3Vec3 linear, m3Vec3 angular);

// Velocities in double, since an impulse on a light body can leave float range.
typedef struct m3Motion {
    double linear[3], angular[3];
} m3Motion;

// What a dynamic body's velocities would be after an impulse at `arm` from its centre of mass, and
// an angular impulse.
m3Motion m3MotionAfterImpulse(const m3Body* body, m3Vec3 impulse, m3Vec3 arm, m3Vec3 angular);

// m3SetVelocities, to as much of a motion as the speed limit allows.
void m3SetMotion(m3Dynamics* dynamics, int32_t slot, const m3Motion* motion);

// A point that is outside the world, drawn in towards the origin until it is not.
static inline m3Pos3 m3HoldPosition(m3Pos3 p) {
    double most = m3MaxDouble(fabs(p.x), m3MaxDouble(fabs(p.y), fabs(p.z)));
    if (most > M3_POSITION_LIMIT) {
        return (m3Pos3){p.x / most * M3_POSITION_LIMIT, p.y / most * M3_POSITION_LIMIT,
                        p.z / most * M3_POSITION_LIMIT};
    }
    return p;
}

// Sets the fields that follow from its shapes.
void m3DeriveMass(const m3Dynamics* dynamics, m3Body* body);

// The same after a change to them. Where the centre of mass moves, the linear velocity becomes
// that of the point it moves to.
void m3UpdateMass(m3Dynamics* dynamics, int32_t slot);

// How an impulse changes its velocities, in the world's axes, locks included.
m3Vec3 m3InverseMassOf(const m3Body* body);
m3Mat3 m3InverseInertiaOf(const m3Body* body);

// In its own frame, if it had this much more moment about every axis.
m3Mat3 m3InverseInertiaWith(const m3Body* body, float moment);
