// One vehicle's step: its chassis, wheels and ground as a small system of constraints.
//
// The unknowns are impulses over the whole step, found by Gauss-Seidel from the last step's, so
// that the velocities at its end obey the springs, the friction circles and the drivetrain. Masses
// are in units of the chassis's, which keeps any mass in float range, so an impulse is in m/s. What
// spins is a shaft, whose speed is that of its tread: each wheel is one, and so is each track of a
// tank.
#pragma once

#include "systems/vehicle/plan.h"

typedef struct m3RigBody {
    m3Vec3 linear, angular;
    m3Vec3 inverseMass;
    m3Mat3 inverseInertia;
} m3RigBody;

// A direction in which a wheel pushes the chassis, and the ground the other way.
typedef struct m3RigAxis {
    m3Vec3 direction;
    m3Vec3 turns[2]; // arm x direction, on the chassis and on the ground
    float drift;     // the speed of ground that does not yield
    float mobility;
    float impulse;
} m3RigAxis;

// An impulse between two bounds, which holds a speed at a target if it can.
typedef struct m3Clutch {
    float target, lower, upper;
    float impulse;
} m3Clutch;

typedef struct m3RigWheel {
    int32_t shaft;
    m3Clutch brake;

    m3RigBody* ground; // null in the air
    m3RigAxis support, traction, cornering;
    float roadSpeed; // along its heading, when the step begins
} m3RigWheel;

// A clutch on a weighted sum of the shafts' speeds: the engine, a differential or a tank's
// steering.
typedef struct m3Coupling {
    float weights[M3_MAX_VEHICLE_WHEELS];
    m3Clutch clutch;
} m3Coupling;

typedef struct m3Rig {
    m3Dynamics* dynamics;
    m3Vehicle* vehicle;
    m3Body* body;
    m3Plan plan;
    float dt;
    float gravity; // at least 1 m/s^2, for what is sized by the weight
    m3Vec3 up, forward;
    float speed;   // forwards, over the ground
    float turning; // the rate that the steering asks for, to the right

    m3RigBody chassis, firm;
    m3RigBody grounds[M3_MAX_VEHICLE_WHEELS]; // each at the first wheel that is on it
    m3RigWheel wheels[M3_MAX_VEHICLE_WHEELS];
    float shaftSpeeds[M3_MAX_VEHICLE_WHEELS], shaftMobilities[M3_MAX_VEHICLE_WHEELS];
    m3Coupling couplings[M3_MAX_COUPLINGS];
    int32_t couplingCount;
} m3Rig;

// Lays the forces of the coming step on an awake chassis, whose wheels have felt the road.
void m3DriveVehicle(m3Dynamics* dynamics, m3Vehicle* vehicle, float dt);

// A wheel's force on the body under it, for the coming step.
void m3PressGround(m3Dynamics* dynamics, const m3Wheel* wheel, m3Vec3 force);

// In drivetrain.c. The first turns the wheels; the second shifts, and sets the brakes and
// couplings.
void m3Rig_Steer(m3Rig* rig);
void m3Rig_Engage(m3Rig* rig);

float m3EngineRpm(const m3Vehicle* vehicle);

// In tyre.c: one pass over a wheel's spring, and over its tyre and brake.
void m3Rig_SolveSpring(m3Rig* rig, int32_t index);
void m3Rig_SolveTyre(m3Rig* rig, int32_t index);

static inline void m3RigBody_Push(m3RigBody* body, m3Vec3 direction, m3Vec3 turn, float impulse) {
    body->linear = m3MulAdd(body->linear, impulse, m3MulEach(body->inverseMass, direction));
    body->angular = m3MulAdd(body->angular, impulse, m3MulMV(body->inverseInertia, turn));
}

// How fast the chassis moves over the ground along an axis.
static inline float m3Rig_SpeedAlong(const m3Rig* rig, const m3RigBody* ground,
                                     const m3RigAxis* axis) {
    return m3Dot(m3Sub(rig->chassis.linear, ground->linear), axis->direction) +
           m3Dot(rig->chassis.angular, axis->turns[0]) - m3Dot(ground->angular, axis->turns[1]) -
           axis->drift;
}
