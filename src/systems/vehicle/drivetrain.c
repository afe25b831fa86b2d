// From the driver's commands to the wheels: steering, gearbox, engine, differentials and brakes.
#include "systems/vehicle/rig.h"

// What an engine that is left to the chassis's mass gives in first gear, in m/s^2.
#define USUAL_PULL 6.0f

// As shares of maxRpm: where it shifts up, and the most that a shift down may bring it to.
#define UPSHIFT 0.9f
#define DOWNSHIFT 0.7f

// In m/s. Under this, throttle against the motion pulls instead of braking, and brakes may lock.
#define CREEP_SPEED 1.0f

// Anti-lock brakes hold a tread to these shares of the road's speed. The rear slips less, and so
// keeps more of its sideways grip.
#define FRONT_ROLLING 0.85f
#define REAR_ROLLING 0.93f

// A limited differential hands this share of one side's torque to the other, which makes it 3 to 1.
#define SLIP_LIMIT 0.5f

// Traction control drives with no more than this share of a tyre's friction circle.
#define TRACTION_SHARE 0.9f

// Every wheel points along its own circle about one centre (Ackermann's geometry), so none scrubs.
void m3Rig_Steer(m3Rig* rig) {
    m3Vehicle* vehicle = rig->vehicle;
    const m3Plan* plan = &rig->plan;
    float most = vehicle->steerSpeed * rig->dt, speed = m3Max(m3Abs(rig->speed), 1e-3f);
    vehicle->steer = m3Clamp(vehicle->commands.steer, vehicle->steer - most, vehicle->steer + most);

    float fastest = vehicle->maxCornering > 0.0f ? vehicle->maxCornering / speed : M3_SPEED_LIMIT;
    if (vehicle->type == m3_tankVehicle) {
        rig->turning = vehicle->steer * m3Min(vehicle->turnRate, fastest);
        return;
    }
    float tightest = plan->wheelbase > 1e-3f ? vehicle->steerTangent / plan->wheelbase : 0.0f;
    float curvature = vehicle->steer * m3Min(tightest, fastest / speed);
    rig->turning = curvature * rig->speed;
    for (int32_t i = 0; i < vehicle->wheelCount; ++i) {
        if (vehicle->wheels[i].steers && vehicle->wheels[i].isAttached) {
            vehicle->wheels[i].steerTangent = curvature * (plan->ahead[i] - plan->pivot) /
                                              m3Max(1.0f - curvature * plan->right[i], 0.2f);
        }
    }
}

static float ratioOf(const m3Vehicle* vehicle, int32_t gear) {
    return vehicle->gears[m3MaxInt(gear, 1) - 1];
}

// The speed of the treads at which the engine reaches maxRpm.
static float topSpeedIn(const m3Vehicle* vehicle, const m3Plan* plan, int32_t gear) {
    float spin = vehicle->maxRpm * (M3_PI / 30.0f);
    float ratio = m3Max(ratioOf(vehicle, gear) * vehicle->finalDrive, 1e-12f);
    return m3Clamp(spin * plan->driveRadius / ratio, 1e-6f, M3_SPEED_LIMIT);
}

static bool pulls(const m3Wheel* wheel) {
    return wheel->isDriven && wheel->isAttached;
}

// The share of the engine's torque that each driven wheel gets.
static float driveShare(const m3Vehicle* vehicle) {
    int32_t count = 0;
    for (int32_t i = 0; i < vehicle->wheelCount; ++i) {
        count += pulls(vehicle->wheels + i);
    }
    return 1.0f / (float)m3MaxInt(count, 1);
}

// As a share of maxRpm.
static float revsOf(const m3Vehicle* vehicle, const m3Plan* plan) {
    float sum = 0.0f;
    for (int32_t i = 0; i < vehicle->wheelCount; ++i) {
        sum += pulls(vehicle->wheels + i) ? vehicle->wheels[i].treadSpeed : 0.0f;
    }
    return m3Abs(sum) * driveShare(vehicle) / topSpeedIn(vehicle, plan, vehicle->gear);
}

float m3EngineRpm(const m3Vehicle* vehicle) {
    m3Plan plan = m3PlanOf(vehicle, M3_ZERO_VEC3);
    return revsOf(vehicle, &plan) * vehicle->maxRpm;
}

// It goes by the road's speed, so that a spinning wheel does not run it through the gears.
static int32_t chooseGear(const m3Rig* rig, float throttle) {
    const m3Vehicle* vehicle = rig->vehicle;
    int32_t gear = m3MaxInt(vehicle->gear, 1);
    if (throttle < 0.0f || (throttle == 0.0f && vehicle->gear < 0)) {
        return -1;
    }
    if (vehicle->commands.gear > 0) {
        return vehicle->commands.gear;
    }
    while (gear < vehicle->gearCount &&
           rig->speed > UPSHIFT * topSpeedIn(vehicle, &rig->plan, gear)) {
        gear += 1;
    }
    while (gear > 1 && rig->speed < DOWNSHIFT * topSpeedIn(vehicle, &rig->plan, gear - 1)) {
        gear -= 1;
    }
    return gear;
}

static void shift(m3Rig* rig, float throttle) {
    m3Vehicle* vehicle = rig->vehicle;
    int32_t gear = chooseGear(rig, throttle);
    vehicle->shiftLeft = m3Max(vehicle->shiftLeft - rig->dt, 0.0f);
    if (gear != vehicle->gear) {
        vehicle->shiftLeft = m3Abs(rig->speed) > CREEP_SPEED ? vehicle->shiftTime : 0.0f;
        vehicle->gear = gear;
    }
}

// The impulse at the treads of the engine's peak torque, in the present gear.
static float peakPull(const m3Rig* rig) {
    const m3Vehicle* vehicle = rig->vehicle;
    float ratio = ratioOf(vehicle, vehicle->gear);
    float pull = vehicle->engineTorque > 0.0f ? vehicle->engineTorque / rig->body->mass * ratio *
                                                    vehicle->finalDrive / rig->plan.driveRadius
                                              : USUAL_PULL * ratio / vehicle->gears[0];
    return m3Min(pull, M3_ACCELERATION_LIMIT) * rig->dt;
}

static float torqueShare(const m3Vehicle* vehicle, float revs) {
    int32_t last = vehicle->torquePointCount - 1;
    float place = m3Clamp(revs, 0.0f, 1.0f) * (float)last;
    int32_t below = m3FloorToInt(place);
    float low = vehicle->torqueCurve[below], high = vehicle->torqueCurve[m3MinInt(below + 1, last)];
    return low + (place - (float)below) * (high - low);
}

static m3Coupling* addCoupling(m3Rig* rig, float target, float lower, float upper) {
    m3Coupling* coupling = rig->couplings + rig->couplingCount++;
    *coupling = (m3Coupling){.clutch = {target, lower, upper, 0.0f}};
    return coupling;
}

// Equal weights give every driven wheel the same torque, and the engine their mean speed: that is
// an open differential. The engine pulls until that mean reaches its limit.
static void addEngine(m3Rig* rig, float pull) {
    const m3Vehicle* vehicle = rig->vehicle;
    float top = topSpeedIn(vehicle, &rig->plan, vehicle->gear);
    m3Coupling* engine =
        addCoupling(rig, pull < 0.0f ? -top : top, m3Min(pull, 0.0f), m3Max(pull, 0.0f));
    for (int32_t i = 0; i < vehicle->wheelCount; ++i) {
        engine->weights[rig->wheels[i].shaft] +=
            pulls(vehicle->wheels + i) ? driveShare(vehicle) : 0;
    }
}

// Null for an open one, which needs no coupling.
static m3Coupling* addDifferential(m3Rig* rig, uint8_t kind, float pull, float share) {
    if (kind == m3_openDifferential) {
        return NULL;
    }
    float hold = kind == m3_lockedDifferential ? m3Abs(pull) + 10.0f * rig->gravity * rig->dt
                                               : SLIP_LIMIT * share * m3Abs(pull);
    return addCoupling(rig, 0.0f, -hold, hold);
}

// Each driven wheel is tied to the first on its axle, and each axle to the first axle.
static void addDifferentials(m3Rig* rig, float pull) {
    const m3Vehicle* vehicle = rig->vehicle;
    int32_t axles[M3_MAX_VEHICLE_WHEELS], firstAxle = M3_NONE;
    float sizes[M3_MAX_VEHICLE_WHEELS] = {0};
    for (int32_t i = 0; i < vehicle->wheelCount; ++i) {
        axles[i] = pulls(vehicle->wheels + i) ? i : M3_NONE;
        for (int32_t k = 0; k < i && axles[i] == i; ++k) {
            float apart = m3Abs(rig->plan.ahead[i] - rig->plan.ahead[k]);
            axles[i] = axles[k] == k && apart < 0.5f * vehicle->wheels[k].radius ? k : i;
        }
        if (axles[i] != M3_NONE) {
            sizes[axles[i]] += 1.0f;
            firstAxle = firstAxle == M3_NONE ? i : firstAxle;
        }
    }
    for (int32_t i = firstAxle + 1; i < vehicle->wheelCount; ++i) {
        uint8_t kind = axles[i] == i ? vehicle->centerDifferential : vehicle->differential;
        float share = driveShare(vehicle) * (axles[i] == i ? sizes[i] : 1.0f);
        m3Coupling* tie = axles[i] == M3_NONE ? NULL : addDifferential(rig, kind, pull, share);
        if (tie && axles[i] != i) {
            tie->weights[i] = 1.0f;
            tie->weights[axles[i]] = -1.0f;
        }
        for (int32_t k = 0; tie && axles[i] == i && k < vehicle->wheelCount; ++k) {
            tie->weights[k] = axles[k] == i           ? 1.0f / sizes[i]
                              : axles[k] == firstAxle ? -1.0f / sizes[firstAxle]
                                                      : 0.0f;
        }
    }
}

// Tracks must slip to turn a hull, and the longer it is the more. So their difference in speed
// starts at what rolling would need, and grows for as long as the hull turns too slowly.
static void addTrackSteering(m3Rig* rig) {
    float track = 2.0f * rig->plan.halfTrack, rolling = track * rig->turning;
    float lag = rig->turning + m3Dot(rig->body->angularVelocity, rig->up);
    float wanted = rig->shaftSpeeds[0] - rig->shaftSpeeds[1] + 0.3f * track * lag;
    float target = m3Clamp(wanted, m3Min(rolling, 5.0f * rolling), m3Max(rolling, 5.0f * rolling));
    float hold = 2.0f * rig->gravity * rig->dt;
    if (rig->shaftMobilities[0] > 0.0f && rig->shaftMobilities[1] > 0.0f) {
        m3Coupling* steering = addCoupling(rig, target, -hold, hold);
        steering->weights[0] = 1.0f;
        steering->weights[1] = -1.0f;
    }
}

static float fullBrake(const m3Rig* rig, int32_t index) {
    const m3Vehicle* vehicle = rig->vehicle;
    const m3Wheel* wheel = vehicle->wheels + index;
    float load = m3Max(wheel->support, rig->plan.share[index] * rig->gravity);
    float force = vehicle->brakeTorque > 0.0f
                      ? vehicle->brakeTorque / rig->body->mass / wheel->radius
                      : 1.5f * m3Max(wheel->grip, 0.7f) * load;
    return m3Min(force, M3_ACCELERATION_LIMIT) * rig->dt;
}

static m3Clutch against(float direction, float target, float least, float most) {
    return direction > 0.0f ? (m3Clutch){target, -most, -least, 0.0f}
                            : (m3Clutch){target, least, most, 0.0f};
}

// Brakes away the part of a wheel's pull that its cornering leaves no grip for, and as much of the
// rest as it takes to keep it from spinning.
static m3Clutch controlTraction(const m3Rig* rig, int32_t index, float pull, float drag) {
    const m3Wheel* wheel = rig->vehicle->wheels + index;
    float road = rig->wheels[index].roadSpeed, grip = TRACTION_SHARE * wheel->grip * wheel->support;
    float left =
        sqrtf(m3Max(grip * grip - wheel->cornering * wheel->cornering, 0.05f * grip * grip));
    float spare = m3Max(m3Abs(pull) - left * rig->dt, m3Min(drag, m3Abs(pull)));
    float slip = 0.5f + 0.08f * m3Abs(road);
    return against(pull, pull > 0.0f ? road + slip : road - slip, spare, m3Abs(pull));
}

static m3Clutch brakeOf(const m3Rig* rig, int32_t index, float pedal, float pull, float overrun) {
    const m3Vehicle* vehicle = rig->vehicle;
    const m3Wheel* wheel = vehicle->wheels + index;
    bool isFront = rig->plan.ahead[index] > 0.0f, isTrack = vehicle->type == m3_tankVehicle;
    float lever = isFront && !isTrack ? 0.0f : vehicle->commands.handbrake;
    float drag = vehicle->rollingResistance * wheel->support * rig->dt;
    float share = wheel->isDriven ? driveShare(vehicle) : 0.0f;
    float most = drag + share * overrun + m3Max(pedal, lever) * fullBrake(rig, index);
    float road = rig->wheels[index].roadSpeed;
    if (isTrack || lever > 0.0f) {
        return (m3Clutch){0.0f, -most, most, 0.0f};
    }
    if (vehicle->enableTractionControl && share * pull != 0.0f && pedal == 0.0f) {
        return controlTraction(rig, index, share * pull, drag);
    }
    if (vehicle->enableAntiLock && m3Abs(road) > CREEP_SPEED) {
        return against(road, road * (isFront ? FRONT_ROLLING : REAR_ROLLING), 0.0f, most);
    }
    return (m3Clutch){0.0f, -most, most, 0.0f};
}

void m3Rig_Engage(m3Rig* rig) {
    m3Vehicle* vehicle = rig->vehicle;
    float throttle = vehicle->commands.throttle, pedal = vehicle->commands.brake;
    if (throttle * rig->speed < 0.0f && m3Abs(rig->speed) > CREEP_SPEED) {
        pedal = m3Max(pedal, m3Abs(throttle));
        throttle = 0.0f;
    }
    shift(rig, throttle);

    float peak = vehicle->shiftLeft > 0.0f ? 0.0f : peakPull(rig);
    float pull = throttle * peak * torqueShare(vehicle, revsOf(vehicle, &rig->plan));
    addEngine(rig, pull);
    if (vehicle->type == m3_tankVehicle) {
        addTrackSteering(rig);
    } else {
        addDifferentials(rig, pull);
    }
    float overrun = throttle == 0.0f ? vehicle->engineBraking * peak : 0.0f;
    for (int32_t i = 0; i < vehicle->wheelCount; ++i) {
        rig->wheels[i].brake = brakeOf(rig, i, pedal, pull, overrun);
    }
}
