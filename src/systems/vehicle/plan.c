#include "systems/vehicle/plan.h"

#include <string.h>

#include "core/trig.h"

// In m/s.
#define TOP_SPEED 40.0f
#define TANK_TOP_SPEED 15.0f

// Of all the shares that balance about the centre of mass, the most even: those that lie in a plane
// over the wheels' places. The small spread that is added lets wheels in one line have an answer.
static void shareWeight(m3Plan* plan, int32_t count, float right, float ahead) {
    double xx = 1e-6, xz = 0.0, zz = 1e-6;
    for (int32_t i = 0; i < count; ++i) {
        xx += (double)plan->right[i] * plan->right[i];
        xz += (double)plan->right[i] * plan->ahead[i];
        zz += (double)plan->ahead[i] * plan->ahead[i];
    }
    double spread = 1e-4 * (xx + zz);
    xx += spread, zz += spread;
    double determinant = xx * zz - xz * xz;
    double slopeX = (zz * right - xz * ahead) / determinant;
    double slopeZ = (xx * ahead - xz * right) / determinant;
    for (int32_t i = 0; i < count; ++i) {
        double share = 1.0 / count + slopeX * plan->right[i] + slopeZ * plan->ahead[i];
        plan->share[i] = (float)m3MinDouble(m3MaxDouble(share, 0.2 / count), 1.0);
    }
}

static void findPivot(m3Plan* plan, const m3Vehicle* vehicle) {
    float sum = 0.0f, count = 0.0f;
    for (int32_t i = 0; i < vehicle->wheelCount; ++i) {
        sum += vehicle->wheels[i].steers ? 0.0f : plan->ahead[i];
        count += vehicle->wheels[i].steers ? 0.0f : 1.0f;
    }
    plan->pivot = sum / m3Max(count, 1.0f);
    for (int32_t i = 0; i < vehicle->wheelCount; ++i) {
        if (vehicle->wheels[i].steers) {
            plan->wheelbase = m3Max(plan->wheelbase, m3Abs(plan->ahead[i] - plan->pivot));
        }
    }
}

m3Plan m3PlanOf(const m3Vehicle* vehicle, m3Vec3 centerOfMass) {
    m3Plan plan = {0};
    m3Vec3 mean = M3_ZERO_VEC3;
    float each = 1.0f / (float)vehicle->wheelCount, radii = 0.0f, driven = 0.0f;
    for (int32_t i = 0; i < vehicle->wheelCount; ++i) {
        const m3Wheel* wheel = vehicle->wheels + i;
        mean = m3MulAdd(mean, each, wheel->mount);
        radii += wheel->isDriven ? wheel->radius : 0.0f;
        driven += wheel->isDriven ? 1.0f : 0.0f;
    }
    plan.driveRadius = driven > 0.0f ? radii / driven : vehicle->wheels[0].radius;
    for (int32_t i = 0; i < vehicle->wheelCount; ++i) {
        m3Vec3 place = m3InvRotate(vehicle->frame, m3Sub(vehicle->wheels[i].mount, mean));
        plan.right[i] = place.x;
        plan.ahead[i] = -place.z;
        plan.halfTrack += each * m3Abs(place.x);
    }
    m3Vec3 center = m3InvRotate(vehicle->frame, m3Sub(centerOfMass, mean));
    shareWeight(&plan, vehicle->wheelCount, center.x, -center.z);
    findPivot(&plan, vehicle);
    return plan;
}

static m3Wheel wheelOf(const m3WheelDef* def) {
    float travel = def->suspensionLength > 0.0f ? def->suspensionLength : def->radius;
    return (m3Wheel){.mount = def->position,
                     .radius = def->radius,
                     .width = def->width > 0.0f ? def->width : 0.7f * def->radius,
                     .travel = travel,
                     .stiffness = def->stiffness,
                     .dampingRatio = def->dampingRatio,
                     .friction = def->friction,
                     .isAttached = true,
                     .length = travel};
}

static bool isChosen(m3WheelChoice choice, bool anySaysYes, bool byDefault) {
    return choice == m3_wheelYes || (choice == m3_wheelAuto && !anySaysYes && byDefault);
}

static void assignWheels(m3Vehicle* vehicle, const m3VehicleDef* def) {
    bool anySteers = false, anyIsDriven = false;
    for (int32_t i = 0; i < def->wheelCount; ++i) {
        vehicle->wheels[i] = wheelOf(def->wheels + i);
        anySteers |= def->wheels[i].steer == m3_wheelYes;
        anyIsDriven |= def->wheels[i].drive == m3_wheelYes;
    }
    m3Plan plan = m3PlanOf(vehicle, M3_ZERO_VEC3);
    if (def->type == m3_autoVehicle) {
        bool isInLine = plan.halfTrack < 0.1f * plan.driveRadius;
        vehicle->type = isInLine ? m3_bikeVehicle : m3_carVehicle;
    }
    for (int32_t i = 0; i < def->wheelCount; ++i) {
        m3Wheel* wheel = vehicle->wheels + i;
        bool isFront = plan.ahead[i] > 0.5f * wheel->radius;
        wheel->steers =
            vehicle->type != m3_tankVehicle && isChosen(def->wheels[i].steer, anySteers, isFront);
        wheel->isDriven = isChosen(def->wheels[i].drive, anyIsDriven, true);
    }
}

static int32_t copyList(float* to, const float* given, int32_t count, const float usual[5]) {
    memcpy(to, count > 0 ? given : usual, sizeof *to * (size_t)(count > 0 ? count : 5));
    return count > 0 ? count : 5;
}

static void fitDrivetrain(m3Vehicle* vehicle, const m3VehicleDef* def) {
    static const float petrol[] = {0.8f, 0.9f, 1.0f, 1.0f, 0.8f};
    static const float gears[] = {3.4f, 2.1f, 1.45f, 1.05f, 0.8f};
    vehicle->torquePointCount =
        copyList(vehicle->torqueCurve, def->torqueCurve, def->torquePointCount, petrol);
    vehicle->gearCount = copyList(vehicle->gears, def->gears, def->gearCount, gears);
    if (def->finalDrive == 0.0f) {
        float topSpeed = vehicle->type == m3_tankVehicle ? TANK_TOP_SPEED : TOP_SPEED;
        float topSpin = topSpeed / m3PlanOf(vehicle, M3_ZERO_VEC3).driveRadius;
        vehicle->finalDrive =
            def->maxRpm * (M3_PI / 30.0f) / (topSpin * vehicle->gears[vehicle->gearCount - 1]);
    }
}

void m3DesignVehicle(m3Vehicle* vehicle, const m3VehicleDef* def) {
    m3SinCos lock = m3SinCosOf((double)def->maxSteerAngle);
    *vehicle = (m3Vehicle){
        .chassis = def->chassis,
        .type = (uint8_t)def->type,
        .differential = (uint8_t)def->differential,
        .centerDifferential = (uint8_t)def->centerDifferential,
        .enableAntiLock = def->enableAntiLock,
        .enableTractionControl = def->enableTractionControl,
        .frame = m3NormalizeQuat(def->localRotation),
        .categoryBits = def->categoryBits,
        .maskBits = def->maskBits,
        .steerTangent = (float)(lock.sine / lock.cosine),
        .steerSpeed = def->steerSpeed,
        .maxCornering = def->maxCornering,
        .turnRate = def->turnRate,
        .leverage = def->leverage,
        .brakeTorque = def->brakeTorque,
        .rollingResistance = def->rollingResistance,
        .engineTorque = def->engineTorque,
        .engineBraking = def->engineBraking,
        .maxRpm = def->maxRpm,
        .finalDrive = def->finalDrive,
        .shiftTime = def->shiftTime,
        .wheelCount = def->wheelCount,
        .gear = 1,
    };
    assignWheels(vehicle, def);
    fitDrivetrain(vehicle, def);
}
