// The vehicles of one world.
//
// A wheel is a few rays (road.h), and has no body. Before each step the wheels' forces are solved
// against the chassis (rig.h) and laid on it, so the solver knows nothing of them. A vehicle lasts
// as long as its chassis, and a wheel as long as the pin at its mount stays on that body.
#pragma once

#include "destruction/destruction.h"
#include "systems/ground.h"

enum {
    M3_MAX_COUPLINGS = M3_MAX_VEHICLE_WHEELS + 1
};

// In m/s^2: the speed limit in the shortest step.
#define M3_WHEEL_FORCE_LIMIT 1e9f

// All stored. Forces are over the chassis's mass, in m/s^2, and start the next step's solve.
typedef struct m3Wheel {
    m3Vec3 mount; // in the chassis's frame
    float radius, width, travel;
    float stiffness, dampingRatio, friction;
    bool steers, isDriven, isAttached;

    float length;       // below its mount; below zero, the ground is past the stop
    float steerTangent; // to the right
    float treadSpeed, angle;
    m3Pose lostAt; // zeroed while it is attached

    // Zero in the air.
    m3ShapeId ground;
    m3Pos3 point;
    m3Vec3 normal;
    float grip; // the friction with that ground
    float slip;
    float support, traction, cornering;

    float braking;
} m3Wheel;

// All stored. A setting that the def may leave to the chassis's mass stays zero.
typedef struct m3Vehicle {
    m3BodyId chassis;
    uint8_t type, differential, centerDifferential;
    bool enableAntiLock, enableTractionControl;
    m3Quat frame;
    uint64_t categoryBits, maskBits;
    float steerTangent, steerSpeed, maxCornering, turnRate;
    float leverage, brakeTorque, rollingResistance;
    float engineTorque, engineBraking, maxRpm, finalDrive, shiftTime;
    int32_t torquePointCount, gearCount, wheelCount;
    float torqueCurve[M3_MAX_TORQUE_POINTS], gears[M3_MAX_GEARS];

    m3VehicleCommands commands;
    float steer;     // on its way to the command
    int32_t gear;    // from 1, or -1
    float shiftLeft; // in seconds
    float couplings[M3_MAX_COUPLINGS];
    m3Wheel wheels[M3_MAX_VEHICLE_WHEELS];
} m3Vehicle;

typedef struct m3Vehicles {
    m3Dynamics* dynamics;
    m3Destruction* destruction;
    m3Slots slots;
    m3Vehicle* vehicles;

    m3WheelEvent* events;
    int32_t eventCount;
    int32_t reportedCount; // those that the last step ended with; the rest wait for the next
} m3Vehicles;

void m3Vehicles_Reserve(m3Vehicles* vehicles, m3Memory* memory, m3Destruction* destruction,
                        int32_t capacity);

// Takes a slot, which the caller has seen to be free.
int32_t m3Vehicles_Add(m3Vehicles* vehicles, const m3VehicleDef* def);
void m3Vehicles_Remove(m3Vehicles* vehicles, int32_t slot);
void m3Vehicles_Detach(m3Vehicles* vehicles, int32_t slot, int32_t index);

void m3Vehicles_BeginStep(m3Vehicles* vehicles, float dt);
void m3Vehicles_LeaveFootprints(const m3Vehicles* vehicles, m3Stress* stress);
void m3Vehicles_EndStep(m3Vehicles* vehicles);

// Forgets the vehicles and wheels that have lost their hold, and wakes those within the bounds.
void m3Vehicles_Settle(m3Vehicles* vehicles, const m3Bounds* bounds);

m3Pose m3WheelPose(const m3Dynamics* dynamics, const m3Vehicle* vehicle, const m3Wheel* wheel);

static inline int32_t m3MountPin(int32_t slot, int32_t wheel) {
    return slot * M3_MAX_VEHICLE_WHEELS + wheel;
}

static inline m3Body* m3ChassisOf(const m3Dynamics* dynamics, const m3Vehicle* vehicle) {
    return dynamics->bodies + vehicle->chassis.index1 - 1;
}

// One of the vehicle's own directions, in the world: x is its right, y its top and -z its front.
static inline m3Vec3 m3VehicleAxis(const m3Body* chassis, const m3Vehicle* vehicle, m3Vec3 axis) {
    return m3Rotate(chassis->rotation, m3Rotate(vehicle->frame, axis));
}

static inline bool m3IsOnGround(const m3Wheel* wheel) {
    return wheel->ground.index1 != 0;
}
