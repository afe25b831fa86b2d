// What one wheel does between the chassis and the ground.
#include "systems/vehicle/rig.h"

// A tyre's sideways force for each radian of slip, over its load. With the rear stiffer than the
// front, a car that is pushed too hard runs wide and does not spin.
#define FRONT_CORNERING 15.0f
#define REAR_CORNERING 22.0f

// The fastest, in m/s, that the stop lifts a wheel out of ground that it has struck.
#define STOP_LIFT_SPEED 1.0f

static void setImpulse(m3Rig* rig, m3RigBody* ground, m3RigAxis* axis, float impulse) {
    m3RigBody_Push(&rig->chassis, axis->direction, axis->turns[0], impulse - axis->impulse);
    m3RigBody_Push(ground, axis->direction, axis->turns[1], axis->impulse - impulse);
    axis->impulse = impulse;
}

// The speed along an axis if its own impulse were taken back.
static float freeSpeed(const m3Rig* rig, const m3RigBody* ground, const m3RigAxis* axis) {
    return m3Rig_SpeedAlong(rig, ground, axis) - axis->mobility * axis->impulse;
}

// Implicit Euler on a spring that is shut by x: J = dt (k (x - dt v) - c v), where v is the speed
// at the step's end. At rest that is exactly k x, so a vehicle stands at the height that Hooke
// gives.
void m3Rig_SolveSpring(m3Rig* rig, int32_t index) {
    const m3Wheel* wheel = rig->vehicle->wheels + index;
    m3RigWheel* own = rig->wheels + index;
    if (!own->ground || own->support.mobility <= 0.0f) {
        return;
    }
    float dt = rig->dt, share = rig->plan.share[index], mobility = own->support.mobility;
    float stiffness = wheel->stiffness > 0.0f ? wheel->stiffness / rig->body->mass
                                              : 3.0f * share * rig->gravity / wheel->travel;
    stiffness = m3Min(stiffness, 1e12f);
    float damping = dt * (2.0f * wheel->dampingRatio * sqrtf(stiffness * share) + dt * stiffness);
    float speed = freeSpeed(rig, own->ground, &own->support);
    float shut = wheel->travel - m3Max(wheel->length, 0.0f);
    float spring = (dt * stiffness * shut - damping * speed) / (1.0f + damping * mobility);

    float slowest = wheel->length >= 0.0f ? -wheel->length / dt
                                          : m3Min(-0.2f * wheel->length / dt, STOP_LIFT_SPEED);
    float stop = (slowest - speed) / mobility;
    setImpulse(rig, own->ground, &own->support, m3Max(m3Max(spring, stop), 0.0f));
}

typedef struct Pair {
    float along, across;
} Pair;

static float lengthOf(Pair pair) {
    return sqrtf(pair.along * pair.along + pair.across * pair.across);
}

// The impulse within a circle that is directly against the slip that it leaves. That is
// P = -slip / (mobility + s) on each axis, for the least s >= 0 that keeps it inside. 1 / |P| is
// nearly linear in s, so Newton's method on that needs few steps (More and Sorensen, 1983).
static Pair rub(Pair slip, Pair mobility, float limit) {
    if (!(limit > 1e-12f)) {
        return (Pair){0.0f, 0.0f};
    }
    Pair soft = {m3Max(mobility.along, 1e-6f), m3Max(mobility.across, 1e-6f)};
    Pair impulse = {-slip.along / soft.along, -slip.across / soft.across};
    float length = lengthOf(impulse);
    for (int32_t i = 0; i < 4 && length > 1.001f * limit; ++i) {
        Pair unit = {impulse.along / length, impulse.across / length};
        float slope =
            unit.along * unit.along / soft.along + unit.across * unit.across / soft.across;
        float step = (length / limit - 1.0f) / slope;
        soft = (Pair){soft.along + step, soft.across + step};
        impulse = (Pair){-slip.along / soft.along, -slip.across / soft.across};
        length = lengthOf(impulse);
    }
    float scale = length > limit ? limit / length : 1.0f;
    return (Pair){scale * impulse.along, scale * impulse.across};
}

// A wheel is so much lighter than its load that its tyre and brake, taken in turn, would need
// hundreds of passes to agree. So they are solved as one: first as if the brake held its target,
// and then, if it is too weak for that, with the brake at its bound.
void m3Rig_SolveTyre(m3Rig* rig, int32_t index) {
    m3RigWheel* own = rig->wheels + index;
    m3Clutch* brake = &own->brake;
    float lightness = rig->shaftMobilities[own->shaft];
    float tread =
        rig->shaftSpeeds[own->shaft] - lightness * (brake->impulse - own->traction.impulse);
    Pair road = {0}, mobility = {0};
    float limit = 0.0f;
    if (own->ground) {
        float stiffness = rig->plan.ahead[index] > 0.0f ? FRONT_CORNERING : REAR_CORNERING;
        float give = m3Abs(own->roadSpeed) / (stiffness * m3Max(own->support.impulse, 1e-12f));
        road = (Pair){freeSpeed(rig, own->ground, &own->traction),
                      freeSpeed(rig, own->ground, &own->cornering)};
        mobility = (Pair){own->traction.mobility, own->cornering.mobility + give};
        limit = rig->vehicle->wheels[index].grip * own->support.impulse;
    }
    Pair impulse = rub((Pair){road.along - brake->target, road.across}, mobility, limit);
    float needed = (brake->target - tread) / lightness + impulse.along;
    brake->impulse = m3Clamp(needed, brake->lower, brake->upper);
    if (brake->impulse != needed) {
        mobility.along += lightness;
        impulse = rub((Pair){road.along - tread - lightness * brake->impulse, road.across},
                      mobility, limit);
    }
    rig->shaftSpeeds[own->shaft] = tread + lightness * (brake->impulse - impulse.along);
    if (own->ground) {
        setImpulse(rig, own->ground, &own->traction, impulse.along);
        setImpulse(rig, own->ground, &own->cornering, impulse.across);
    }
}
