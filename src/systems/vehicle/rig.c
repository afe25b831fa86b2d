#include "systems/vehicle/rig.h"

#include "systems/vehicle/road.h"

enum {
    PASSES = 12
};

// What it takes to spin a wheel and its part of the drivetrain, as a share of the mass on it.
#define SPINNING_SHARE 0.08f

// No ground is given more than this many times its own weight, which its contacts can bear.
#define MAX_LOAD_RATIO 40.0f

// How fast a bike takes up a lean, in 1/s, and the cosine of the lean at which it has fallen.
#define LEAN_RATE 8.0f
#define FALLEN_COSINE 0.3f

static m3RigBody rigBodyOf(const m3Body* body, float unit) {
    return (m3RigBody){body->linearVelocity, body->angularVelocity,
                       m3Scale(unit, m3InverseMassOf(body)),
                       m3ScaleM(unit, m3InverseInertiaOf(body))};
}

static int32_t groundBodyOf(const m3Dynamics* dynamics, const m3Wheel* wheel) {
    return m3IsOnGround(wheel) ? dynamics->shapes[wheel->ground.index1 - 1].body : M3_NONE;
}

static bool yields(const m3Rig* rig, const m3Body* ground) {
    return ground->type == m3_dynamicBody && !m3IsLitterTo(rig->body, ground);
}

static m3RigBody* findGround(m3Rig* rig, int32_t index) {
    int32_t slot = groundBodyOf(rig->dynamics, rig->vehicle->wheels + index);
    const m3Body* body = rig->dynamics->bodies + slot;
    if (!yields(rig, body)) {
        return &rig->firm;
    }
    int32_t first = 0;
    while (groundBodyOf(rig->dynamics, rig->vehicle->wheels + first) != slot) {
        first += 1;
    }
    rig->grounds[first] = rigBodyOf(body, rig->body->mass);
    return rig->grounds + first;
}

static float mobilityOf(const m3RigBody* body, m3Vec3 direction, m3Vec3 turn) {
    return m3Dot(direction, m3MulEach(body->inverseMass, direction)) +
           m3Dot(turn, m3MulMV(body->inverseInertia, turn));
}

// Where a wheel meets the ground, from each centre of mass.
typedef struct Footing {
    const m3RigBody* ground;
    m3Vec3 arms[2];
    m3Vec3 drift;
} Footing;

static m3RigAxis axisOf(const m3Rig* rig, const Footing* footing, m3Vec3 direction, float force) {
    m3RigAxis axis = {
        .direction = direction,
        .turns = {m3Cross(footing->arms[0], direction), m3Cross(footing->arms[1], direction)},
        .drift = m3Dot(footing->drift, direction),
        .impulse = force * rig->dt};
    axis.mobility = mobilityOf(&rig->chassis, direction, axis.turns[0]) +
                    mobilityOf(footing->ground, direction, axis.turns[1]);
    return axis;
}

// The velocity of a wheel's ground, but for that of a body which the rig moves.
static m3Vec3 driftUnder(const m3Rig* rig, const m3Wheel* wheel) {
    const m3Body* body = rig->dynamics->bodies + groundBodyOf(rig->dynamics, wheel);
    m3ProbeHit hit = {wheel->ground.index1 - 1, 0.0f, wheel->point, wheel->normal};
    m3Vec3 belt = m3SurfaceAt(rig->dynamics, &hit).velocity;
    return body->type == m3_kinematicBody
               ? m3Add(belt, m3ComingVelocity(body, wheel->point, rig->dt))
               : belt;
}

static void setFooting(m3Rig* rig, int32_t index) {
    const m3Wheel* wheel = rig->vehicle->wheels + index;
    const m3Body* under = rig->dynamics->bodies + groundBodyOf(rig->dynamics, wheel);
    m3RigWheel* own = rig->wheels + index;
    own->ground = findGround(rig, index);
    Footing footing = {
        own->ground, {m3SubPos(wheel->point, rig->body->center)}, driftUnder(rig, wheel)};
    if (own->ground != &rig->firm) {
        footing.arms[1] = m3SubPos(wheel->point, under->center);
    }
    m3Vec3 normal = wheel->normal;
    own->support = axisOf(rig, &footing, normal, wheel->support);

    // The tyre's forces act from a point that is raised towards the centre of mass.
    float rise = (rig->vehicle->leverage - 1.0f) * m3Dot(footing.arms[0], rig->up);
    footing.arms[0] = m3MulAdd(footing.arms[0], rise, rig->up);
    m3Vec3 ahead = m3Normalize(m3Across(rig->forward, normal));
    m3Vec3 heading = m3Normalize(m3MulAdd(ahead, wheel->steerTangent, m3Cross(ahead, normal)));
    own->traction = axisOf(rig, &footing, heading, wheel->traction);
    own->cornering = axisOf(rig, &footing, m3Cross(heading, normal), wheel->cornering);
    own->roadSpeed = m3Rig_SpeedAlong(rig, own->ground, &own->traction);
}

// Forwards, over the mean of the ground under its wheels.
static float speedOverGround(const m3Rig* rig) {
    m3Vec3 sum = M3_ZERO_VEC3;
    float count = 0.0f;
    for (int32_t i = 0; i < rig->vehicle->wheelCount; ++i) {
        const m3Wheel* wheel = rig->vehicle->wheels + i;
        if (m3IsOnGround(wheel)) {
            const m3Body* body = rig->dynamics->bodies + groundBodyOf(rig->dynamics, wheel);
            sum = m3Add(sum, driftUnder(rig, wheel));
            sum = yields(rig, body) ? m3Add(sum, m3VelocityAt(body, wheel->point)) : sum;
            count += 1.0f;
        }
    }
    return m3Dot(m3MulAdd(rig->body->linearVelocity, -1.0f / m3Max(count, 1.0f), sum),
                 rig->forward);
}

static void setShafts(m3Rig* rig) {
    const m3Vehicle* vehicle = rig->vehicle;
    float masses[M3_MAX_VEHICLE_WHEELS] = {0};
    for (int32_t i = 0; i < vehicle->wheelCount; ++i) {
        int32_t shaft = vehicle->type == m3_tankVehicle ? rig->plan.right[i] > 0.0f : i;
        float mass = vehicle->wheels[i].isAttached ? SPINNING_SHARE * rig->plan.share[i] : 0.0f;
        rig->wheels[i].shaft = shaft;
        masses[shaft] += mass;
        rig->shaftSpeeds[shaft] += mass * vehicle->wheels[i].treadSpeed;
    }
    for (int32_t shaft = 0; shaft < M3_MAX_VEHICLE_WHEELS; ++shaft) {
        rig->shaftMobilities[shaft] = masses[shaft] > 0.0f ? 1.0f / masses[shaft] : 0.0f;
        rig->shaftSpeeds[shaft] *= rig->shaftMobilities[shaft];
    }
}

// A bike's rider sets its rate of roll, so the wheels meet a chassis that cannot roll. The lean
// that is aimed for is the one at which weight and cornering add up along the bike.
typedef struct Balance {
    m3Vec3 response; // of the spin to an impulse about the forward axis; zero with no rider
    float rate;
} Balance;

static Balance takeBalance(m3Rig* rig, m3Vec3 gravity) {
    const m3Vehicle* vehicle = rig->vehicle;
    m3Vec3 sky = m3Normalize(m3Neg(gravity));
    m3Vec3 response = m3MulMV(rig->chassis.inverseInertia, rig->forward);
    float mobility = m3Dot(response, rig->forward);
    bool isRidden =
        vehicle->type == m3_bikeVehicle && m3Dot(rig->up, sky) > FALLEN_COSINE && mobility > 1e-12f;
    for (int32_t i = 0; i < vehicle->wheelCount; ++i) {
        isRidden &= vehicle->wheels[i].isAttached;
    }
    if (!isRidden) {
        return (Balance){0};
    }
    // A rider leans for no more of a turn than was steered, or a skid would feed on itself.
    float turning = m3Clamp(-m3Dot(rig->body->angularVelocity, sky), m3Min(rig->turning, 0.0f),
                            m3Max(rig->turning, 0.0f));
    float tangent = m3Clamp(turning * rig->speed / rig->gravity, -1.2f, 1.2f);
    float lean = -m3Dot(m3Cross(rig->forward, rig->up), sky);
    float error = tangent / sqrtf(1.0f + tangent * tangent) - lean;
    m3Vec3 unit = m3Scale(1.0f / mobility, response);
    m3Mat3 lost = {m3Scale(-response.x, unit), m3Scale(-response.y, unit),
                   m3Scale(-response.z, unit)};
    rig->chassis.inverseInertia = m3AddMM(rig->chassis.inverseInertia, lost);
    return (Balance){response, error * m3Min(LEAN_RATE, 0.5f / rig->dt)};
}

// The angular impulse about the forward axis that gives this spin the rider's rate of roll.
static float riderImpulse(const m3Rig* rig, const Balance* balance, m3Vec3 spin) {
    return m3IsZero(balance->response) ? 0.0f
                                       : (balance->rate - m3Dot(spin, rig->forward)) /
                                             m3Dot(balance->response, rig->forward);
}

static void pushShafts(m3Rig* rig, const m3Coupling* coupling, float impulse) {
    for (int32_t shaft = 0; shaft < M3_MAX_VEHICLE_WHEELS; ++shaft) {
        rig->shaftSpeeds[shaft] += impulse * coupling->weights[shaft] * rig->shaftMobilities[shaft];
    }
}

// The ground is not given the last step's impulses: whatever holds it up is taken to bear those
// again, and it yields only to their change. So a vehicle rests on a bridge or a raft without
// sinking or creeping, though the rig knows nothing of piers or water.
static void warmStart(m3Rig* rig) {
    for (int32_t i = 0; i < rig->vehicle->wheelCount; ++i) {
        m3RigWheel* own = rig->wheels + i;
        const m3RigAxis* axes[] = {&own->support, &own->traction, &own->cornering};
        for (int32_t k = 0; k < 3; ++k) {
            m3RigBody_Push(&rig->chassis, axes[k]->direction, axes[k]->turns[0], axes[k]->impulse);
        }
        if (rig->vehicle->wheels[i].isAttached) {
            own->brake.impulse = m3Clamp(rig->vehicle->wheels[i].braking * rig->dt,
                                         own->brake.lower, own->brake.upper);
            rig->shaftSpeeds[own->shaft] +=
                rig->shaftMobilities[own->shaft] * (own->brake.impulse - own->traction.impulse);
        }
    }
    for (int32_t i = 0; i < rig->couplingCount; ++i) {
        m3Clutch* clutch = &rig->couplings[i].clutch;
        clutch->impulse =
            m3Clamp(rig->vehicle->couplings[i] * rig->dt, clutch->lower, clutch->upper);
        pushShafts(rig, rig->couplings + i, clutch->impulse);
    }
}

static void solveCoupling(m3Rig* rig, m3Coupling* coupling) {
    float speed = 0.0f, mobility = 0.0f;
    for (int32_t shaft = 0; shaft < M3_MAX_VEHICLE_WHEELS; ++shaft) {
        float weight = coupling->weights[shaft];
        speed += weight * rig->shaftSpeeds[shaft];
        mobility += weight * weight * rig->shaftMobilities[shaft];
    }
    m3Clutch* clutch = &coupling->clutch;
    float wanted = mobility > 0.0f ? clutch->impulse + (clutch->target - speed) / mobility : 0.0f;
    float impulse = m3Clamp(wanted, clutch->lower, clutch->upper);
    pushShafts(rig, coupling, impulse - clutch->impulse);
    clutch->impulse = impulse;
}

// Every other pass runs backwards, so that neither side is favoured and the vehicle runs straight.
static void solve(m3Rig* rig) {
    int32_t count = rig->vehicle->wheelCount;
    for (int32_t pass = 0; pass < PASSES; ++pass) {
        for (int32_t i = 0; i < count; ++i) {
            m3Rig_SolveSpring(rig, pass & 1 ? count - 1 - i : i);
        }
        for (int32_t i = 0; i < rig->couplingCount; ++i) {
            solveCoupling(rig, rig->couplings + i);
        }
        for (int32_t i = 0; i < count; ++i) {
            int32_t index = pass & 1 ? count - 1 - i : i;
            if (rig->vehicle->wheels[index].isAttached) {
                m3Rig_SolveTyre(rig, index);
            }
        }
    }
}

// Sizes at opposite limits can overflow the solve. What comes of that is dropped.
static float kept(float value, float limit) {
    return m3Abs(value) <= limit ? value : 0.0f;
}

void m3PressGround(m3Dynamics* dynamics, const m3Wheel* wheel, m3Vec3 force) {
    m3Body* body = dynamics->bodies + groundBodyOf(dynamics, wheel);
    if (m3IsAwakeDynamic(body)) {
        float weight = body->mass * m3Max(m3Length(dynamics->settings.gravity), 10.0f);
        const double wide[] = {force.x, force.y, force.z};
        m3PressBody(body, m3HoldLength(wide, MAX_LOAD_RATIO * weight),
                    m3SubPos(wheel->point, body->center), M3_ZERO_VEC3);
    }
}

static void keepWheel(m3Rig* rig, int32_t index) {
    m3Wheel* wheel = rig->vehicle->wheels + index;
    const m3RigWheel* own = rig->wheels + index;
    wheel->treadSpeed = kept(rig->shaftSpeeds[own->shaft], M3_SPEED_LIMIT);
    float turns = (wheel->angle + rig->dt * wheel->treadSpeed / wheel->radius) / (2.0f * M3_PI);
    wheel->angle = kept(2.0f * M3_PI * (turns - (float)m3FloorToInt(turns + 0.5f)), 4.0f);
    wheel->braking = kept(own->brake.impulse / rig->dt, M3_WHEEL_FORCE_LIMIT);
    if (!own->ground) {
        return;
    }
    float along = m3Rig_SpeedAlong(rig, own->ground, &own->traction) - wheel->treadSpeed;
    float across = m3Rig_SpeedAlong(rig, own->ground, &own->cornering);
    wheel->slip = kept(sqrtf(along * along + across * across), M3_SPEED_LIMIT);

    // Ground that sleeps wakes for a wheel that rolls on it, or whose load has changed.
    float support = kept(own->support.impulse / rig->dt, M3_WHEEL_FORCE_LIMIT);
    if (m3Abs(own->roadSpeed) + wheel->slip > rig->body->sleepThreshold ||
        m3Abs(support - wheel->support) > 0.05f * support) {
        m3WakeBody(rig->dynamics, groundBodyOf(rig->dynamics, wheel));
    }
    wheel->support = support;
    wheel->traction = kept(own->traction.impulse / rig->dt, M3_WHEEL_FORCE_LIMIT);
    wheel->cornering = kept(own->cornering.impulse / rig->dt, M3_WHEEL_FORCE_LIMIT);
}

// `coasting` is the chassis as it would end the step with no wheels and no rider.
static void press(m3Rig* rig, const m3RigBody* coasting, const Balance* balance) {
    m3Vec3 impulse = M3_ZERO_VEC3, angular = M3_ZERO_VEC3;
    float toForce = rig->body->mass / rig->dt;
    for (int32_t i = 0; i < rig->vehicle->wheelCount; ++i) {
        const m3RigWheel* own = rig->wheels + i;
        const m3RigAxis* axes[] = {&own->support, &own->traction, &own->cornering};
        m3Vec3 sum = M3_ZERO_VEC3;
        for (int32_t k = 0; k < 3; ++k) {
            sum = m3MulAdd(sum, axes[k]->impulse, axes[k]->direction);
            angular = m3MulAdd(angular, axes[k]->impulse, axes[k]->turns[0]);
        }
        impulse = m3Add(impulse, sum);
        if (own->ground) {
            m3PressGround(rig->dynamics, rig->vehicle->wheels + i, m3Scale(-toForce, sum));
        }
    }
    m3Vec3 spin = m3Add(coasting->angular, m3MulMV(coasting->inverseInertia, angular));
    angular = m3MulAdd(angular, riderImpulse(rig, balance, spin), rig->forward);
    m3PressBody(rig->body, m3Scale(toForce, impulse), M3_ZERO_VEC3, m3Scale(toForce, angular));
}

void m3DriveVehicle(m3Dynamics* dynamics, m3Vehicle* vehicle, float dt) {
    m3Body* body = m3ChassisOf(dynamics, vehicle);
    m3Vec3 gravity = m3Scale(body->gravityScale, dynamics->settings.gravity);
    m3Rig rig = {.dynamics = dynamics,
                 .vehicle = vehicle,
                 .body = body,
                 .plan = m3PlanOf(vehicle, body->localCenter),
                 .dt = dt,
                 .gravity = m3Max(m3Length(gravity), 1.0f),
                 .up = m3VehicleAxis(body, vehicle, (m3Vec3){0.0f, 1.0f, 0.0f}),
                 .forward = m3VehicleAxis(body, vehicle, (m3Vec3){0.0f, 0.0f, -1.0f}),
                 .chassis = rigBodyOf(body, body->mass)};
    m3RigBody coasting = rig.chassis;
    m3RigBody_Push(&coasting, m3MulAdd(gravity, 1.0f / body->mass, body->force),
                   m3Scale(1.0f / body->mass, body->torque), dt);

    rig.speed = speedOverGround(&rig);
    m3Rig_Steer(&rig);
    Balance balance = takeBalance(&rig, gravity);
    setShafts(&rig);
    for (int32_t i = 0; i < vehicle->wheelCount; ++i) {
        if (m3IsOnGround(vehicle->wheels + i)) {
            setFooting(&rig, i);
        }
    }
    m3Rig_Engage(&rig);

    rig.chassis.linear = coasting.linear;
    rig.chassis.angular = m3MulAdd(coasting.angular, riderImpulse(&rig, &balance, coasting.angular),
                                   balance.response);
    warmStart(&rig);
    solve(&rig);

    for (int32_t i = 0; i < vehicle->wheelCount; ++i) {
        if (vehicle->wheels[i].isAttached) {
            keepWheel(&rig, i);
        }
    }
    for (int32_t i = 0; i < M3_MAX_COUPLINGS; ++i) {
        vehicle->couplings[i] = kept(rig.couplings[i].clutch.impulse / dt, M3_WHEEL_FORCE_LIMIT);
    }
    press(&rig, &coasting, &balance);
}
