// Joints, and their place in the graph of bodies.
//
// A joint gives each of its bodies an anchor and a frame, and measures seven axes between them (see
// dynamics/joints/kinds.h). It is *engaged* while it has something to do: both its ends are on
// enabled bodies, one of them dynamic, and it holds an axis. Only then does it have a colour, and
// link an island.
//
// An end is named by 2 * joint + side. One whose cell has left its body is *loose*: it is on no
// body, and unless it is fastened to another first, the next step breaks the joint.
#pragma once

#include "core/bitset.h"
#include "core/slots.h"
#include "dynamics/body.h"
#include "dynamics/contact.h"
#include "dynamics/joints/kinds.h"

// In N or N m. It keeps what a joint stores finite, whatever the step met.
#define M3_JOINT_FORCE_LIMIT 1e30f

// The colour of a joint that is not engaged.
#define M3_NO_COLOUR UINT8_MAX

// An axis has a force for each part that can act on it at once.
enum {
    m3_stopForce,  // of its lock or its limit
    m3_driveForce, // of its spring or its servo
    m3_motorForce,
    M3_AXIS_FORCES
};

typedef struct m3Joint {
    // What a step reads and writes of every joint comes first.
    _Alignas(64) int32_t bodies[2]; // M3_NONE at a loose end
    m3Edge edges[2];                // a body lists its ends from the highest down
    m3Vec3 anchors[2];              // stored; from the body's origin, in its axes; zero if loose
    m3Vec3 force, torque;           // cache; on B, in the world's axes, about B's anchor
    float forces[M3_AXIS_FORCES * M3_AXIS_COUNT]; // cache; by part, then by axis
    float targets[M3_AXIS_COUNT];                 // stored; where a lock, spring or servo aims
    m3JointLayout layout;
    uint8_t colour; // cache
    bool isBroken;  // only within a step

    // Stored. What its type does not use is ignored.
    uint8_t type;            // an m3JointType
    uint8_t locked, limited; // axes, as bits; only a generic joint chooses its locks
    uint8_t motorAxis;
    uint8_t pinned, loose; // sides, as bits; a pinned end follows a cell, and only it comes loose
    bool collideConnected, enableMotor, enableSpring, enableSteering;
    m3Quat frames[2];    // in the body's axes, or in the world's if loose
    m3BodyId bodyIds[2]; // at a loose end, of the body that it was on
    float lowers[M3_AXIS_COUNT], uppers[M3_AXIS_COUNT];
    float motorSpeed, maxMotorEffort;
    float hertz, dampingRatio;
    float maxForce, maxTorque; // of a motor joint, or of steering
    float breakForce, breakTorque;
    float ratio;
    float slip;        // how far a gear has turned out of step, in radians of A
    m3Pos3 grounds[2]; // a pulley's
} m3Joint;

typedef struct m3Joints {
    m3Slots slots;
    m3Joint* joints;
    m3Bitset active;     // the engaged joints that have an active body
    m3Bitset pinnedEnds; // loose ones too
    bool hasChanged;     // the active joints or their layouts, since the solver last dealt them
    bool mayBeLoose;
    m3JointEvent* events;
    int32_t eventCount;
} m3Joints;

void m3Joints_Reserve(m3Joints* joints, m3Memory* memory, int32_t capacity);

static inline m3JointId m3JointIdOf(const m3Joints* joints, int32_t slot) {
    return (m3JointId){slot + 1, joints->slots.generations[slot]};
}

static inline int32_t m3NextEnd(const m3Joints* joints, int32_t end) {
    return joints->joints[end >> 1].edges[end & 1].next;
}

static inline int32_t m3FarBody(const m3Joints* joints, int32_t end) {
    return joints->joints[end >> 1].bodies[~end & 1];
}

// Takes a slot, which the caller has seen to be free, for a joint with these stored fields and
// `bodies`. This and each change below wake the bodies.
int32_t m3AddJoint(m3Dynamics* dynamics, const m3Joint* stored);
void m3RemoveJoint(m3Dynamics* dynamics, int32_t slot);
void m3RemoveJointsOf(m3Dynamics* dynamics, int32_t body);

// Replaces a joint with a copy of it whose settings differ.
void m3ChangeJoint(m3Dynamics* dynamics, int32_t slot, const m3Joint* changed);

void m3LoosenEnd(m3Dynamics* dynamics, int32_t end);

// Puts a loose end on a body, with its anchor at a point in the world, unless the joint would then
// pass a limit or have one body at both ends. Says whether it did.
bool m3FastenEnd(m3Dynamics* dynamics, int32_t end, int32_t body, m3Pos3 anchor, bool isPinned);

// After a body has been enabled or disabled, and while it still has the type that it had then.
void m3ReviewJointsOf(m3Dynamics* dynamics, int32_t body);

// After a body has entered or left the active set.
void m3UpdateJointActivity(m3Dynamics* dynamics, int32_t body);

void m3WakeJointedTo(m3Dynamics* dynamics, int32_t body);

// For a body that has become much lighter, which the forces that held it would fling.
void m3ForgetJointForces(m3Dynamics* dynamics, int32_t body);

// Whether a motor on a body is running, and has not stalled. However slowly, that is not rest.
bool m3IsMotorDriven(const m3Dynamics* dynamics, const m3Body* body);

// Whether a joint between two bodies keeps them from colliding.
bool m3AreKeptApart(const m3Dynamics* dynamics, int32_t body1, int32_t body2);

// A step's first and last work on joints. The first breaks those with a loose end, and wakes what a
// moving kinematic body is jointed to. The last removes those that the solver broke.
void m3BeginJointStep(m3Dynamics* dynamics);
void m3RemoveBrokenJoints(m3Dynamics* dynamics);

// For a restore, which wakes nothing. The first links a joint whose stored fields are sound to its
// bodies. The second gives it its stored colour, or any if it is given M3_NONE. Both return null,
// or the reason why the state is not sound.
const char* m3RestoreJoint(m3Dynamics* dynamics, int32_t slot);
const char* m3RestoreJointColour(m3Dynamics* dynamics, int32_t slot, int32_t colour);
