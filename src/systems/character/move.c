// A move is taken in strides of half a radius. Each goes up, then across, then down, so that
// gravity never drags a character along a slope that it can stand on, and walking never lifts it up
// one that it cannot.
#include "systems/character/move.h"

enum {
    MAX_STRIDES = 256,
    MAX_SLIDES = 6
};

// In m/s. A long move is a leap of the host's, and no reason to fire a pebble across the world.
#define MAX_PUSH_SPEED 10.0f

// A pushed body that is slower than this, in m/s, is stuck.
#define YIELD_SPEED 0.05f

// Brings the point that was hit up to the character's speed, as far as the effort lasts. The push
// is level with the body's centre, so that a crate slides and does not topple. Returns whether the
// body is light and giving way, and so is to be pushed on and not climbed.
static bool push(const m3Walker* walker, const m3ProbeHit* hit, m3Effort* effort) {
    int32_t slot = walker->dynamics->shapes[hit->shape].body;
    const m3Body* body = walker->dynamics->bodies + slot;
    bool isUnderfoot =
        m3Walker_IsGrounded(walker) && walker->dynamics->shapes[walker->ground.shape].body == slot;
    if (!effort || body->type != m3_dynamicBody || isUnderfoot) {
        return false;
    }
    m3Vec3 direction = m3Normalize(m3Across(m3Neg(hit->normal), walker->up));
    m3Vec3 arm = m3Across(m3SubPos(hit->point, body->center), walker->up);
    m3Pos3 point = m3Offset(body->center, arm);
    float speed =
        m3Dot(m3Sub(m3VelocityAt(body, point), walker->character->groundVelocity), direction);
    float lag = m3Dot(effort->velocity, direction) - speed;
    float mobility = m3MobilityAt(body, point, direction);
    bool isStuck = walker->character->wasPushing && !effort->hasPushed && speed < YIELD_SPEED;
    if (lag > 0.0f && mobility > 0.0f && effort->impulse > 0.0f) {
        float impulse = m3Min(lag / mobility, effort->impulse);
        m3PushBody(walker->dynamics, effort->counters, slot, m3Scale(impulse, direction), arm,
                   M3_ZERO_VEC3);
        effort->impulse -= impulse;
    }
    effort->hasPushed = true;
    return body->mass < walker->character->mass && !isStuck;
}

// Moves it across by `way`, up the slopes that it can stand on and along all else, which it takes
// for upright walls. Returns whether a wall was in the way that might be a step.
static bool slide(m3Walker* walker, m3Vec3 way, m3Effort* effort) {
    m3Vec3 wanted = way, ramp = walker->up, lastWall = M3_ZERO_VEC3;
    bool mayClimb = false;
    m3ProbeHit hit;
    for (int32_t i = 0; i < MAX_SLIDES; ++i) {
        float rise = m3Max(-m3Dot(way, ramp) / m3Dot(walker->up, ramp), 0.0f);
        if (!m3Walker_Advance(walker, m3MulAdd(way, rise, walker->up), &hit)) {
            break;
        }
        way = m3Scale(1.0f - hit.fraction, way);
        if (m3Walker_CanStandOn(walker, hit.normal)) {
            ramp = hit.normal;
            continue;
        }
        mayClimb |= !push(walker, &hit, effort);
        m3Vec3 wall = m3Normalize(m3Across(hit.normal, walker->up));
        way = m3Across(way, wall);
        bool isCornered = m3Dot(way, lastWall) < -1e-3f * m3Length(way);
        if (m3IsZero(wall) || isCornered || m3Dot(way, wanted) <= 1e-6f * m3Dot(wanted, wanted)) {
            break;
        }
        lastWall = wall;
    }
    return mayClimb;
}

static float heightOver(const m3Walker* walker, m3Pos3 point, m3Pos3 base) {
    return (float)m3HeightAlong(walker->up, base, point);
}

// A cliff of cells is a flight of low steps, so a step's height alone does not tell them apart. A
// ray starts a step above the edge, and goes on at the steepest slope for about a radius.
static bool isFootOfCliff(const m3Walker* walker, const m3ProbeHit* edge) {
    const m3Character* character = walker->character;
    const m3Shape* shapes = walker->dynamics->shapes;
    float cosine = character->slopeCosine, sine = sqrtf(1.0f - cosine * cosine);
    m3Vec3 ahead = m3Normalize(m3Across(m3SubPos(edge->point, walker->pose.position), walker->up));
    m3Vec3 slope = m3MulAdd(m3Scale(cosine, ahead), sine, walker->up);
    m3Pos3 start =
        m3Offset(edge->point, m3Scale(character->stepHeight + M3_TOUCH_DISTANCE, walker->up));
    m3ProbeHit hit;
    return m3HasCells(shapes + edge->shape) &&
           m3Probe_Cast(&walker->probe, NULL, (m3Pose){start, M3_IDENTITY_QUAT},
                        m3Scale(1.5f * walker->capsule.radius, slope), &hit) &&
           shapes[hit.shape].body == shapes[edge->shape].body;
}

// Up, across and down. It counts only if that ends on a tread within the step height.
static bool climb(m3Walker* walker, m3Vec3 way) {
    const m3Walker start = *walker;
    float limit = walker->character->stepHeight;
    m3ProbeHit hit;
    m3Walker_Advance(walker, m3Scale(limit + M3_TOUCH_DISTANCE, walker->up), &hit);
    slide(walker, way, NULL);
    float raised = heightOver(walker, walker->pose.position, start.pose.position);
    if (!m3Walker_Advance(walker, m3Scale(-raised - M3_TOUCH_DISTANCE, walker->up), &hit) ||
        !(m3Walker_CanStandOn(walker, hit.normal) || m3Walker_IsStep(walker, &hit, limit)) ||
        isFootOfCliff(walker, &hit)) {
        return false;
    }
    // A step at the top of a ramp is as high as it stands over that ramp.
    walker->ground = hit;
    float overRamp = (float)m3HeightAlong(start.ground.normal, start.ground.point, hit.point) /
                     m3Max(m3Dot(start.ground.normal, walker->up), 0.05f);
    return m3Min(overRamp, heightOver(walker, hit.point, start.ground.point)) <=
           limit + M3_TOUCH_DISTANCE;
}

static void goAcross(m3Walker* walker, m3Vec3 way, bool isOnFoot, m3Effort* effort) {
    m3Walker climber = *walker;
    if (slide(walker, way, effort) && isOnFoot && climb(&climber, way)) {
        m3Vec3 gain = m3SubPos(climber.pose.position, walker->pose.position);
        if (m3Dot(gain, way) > 0.01f * m3LengthSquared(way)) {
            *walker = climber;
        }
    }
}

// Under a sloping roof it slides on; under a flat one it stops.
static void goUp(m3Walker* walker, float distance) {
    m3Vec3 way = m3Scale(distance, walker->up);
    m3ProbeHit hit;
    if (m3Walker_Advance(walker, way, &hit) && !m3Walker_CanStandOn(walker, m3Neg(hit.normal))) {
        m3Walker_Advance(walker, m3Across(m3Scale(1.0f - hit.fraction, way), hit.normal), &hit);
    }
}

// Keeps it on the ground that it has walked over. The drop is measured between the points that it
// stands on, since a round foot has sunk part of the way before it leaves an edge.
static void snap(m3Walker* walker, m3Vec3 way) {
    const m3Character* character = walker->character;
    m3Pos3 left = walker->ground.point;
    bool isLeaving = m3Dot(way, m3SubPos(walker->pose.position, left)) > 0.0f;
    float rise =
        isLeaving ? m3Min(character->snapDistance, character->stepHeight) : character->stepHeight;
    m3Walker trial = *walker;
    m3Walker_FeelGround(walker, rise);
    if (m3Walker_IsGrounded(walker)) {
        return;
    }
    m3Walker_Descend(&trial, character->snapDistance + M3_TOUCH_DISTANCE, rise);
    if (m3Walker_IsGrounded(&trial) && heightOver(walker, left, trial.ground.point) <=
                                           character->snapDistance + M3_TOUCH_DISTANCE) {
        *walker = trial;
    }
}

static void stride(m3Walker* walker, m3Vec3 across, float upward, m3Effort* effort) {
    bool isOnFoot = m3Walker_IsGrounded(walker) && upward <= 0.0f;
    if (upward > 0.0f) {
        goUp(walker, upward);
    }
    goAcross(walker, across, isOnFoot, effort);
    if (isOnFoot) {
        snap(walker, across);
    } else {
        walker->ground.shape = M3_NONE;
    }
    if (!m3Walker_IsGrounded(walker) && upward < 0.0f) {
        m3Walker_Descend(walker, -upward, 0.0f);
    }
    if (!m3Walker_IsGrounded(walker)) {
        m3Walker_FeelGround(walker, 0.0f);
    }
}

void m3Walker_Move(m3Walker* walker, m3Vec3 displacement, m3Effort* effort) {
    // Rounding leaves a level move a trace of height when up is not along an axis.
    float upward = m3Dot(displacement, walker->up);
    upward = m3Abs(upward) > 1e-5f * m3Length(displacement) ? upward : 0.0f;
    m3Vec3 across = m3Across(displacement, walker->up);
    float strides = 2.0f * m3Length(across) / walker->capsule.radius;
    int32_t count = 1 + m3FloorToInt(m3Min(strides, (float)(MAX_STRIDES - 1)));
    for (int32_t i = 0; i < count; ++i) {
        if (!m3Walker_Recover(walker)) {
            walker->ground.shape = M3_NONE;
            return;
        }
        stride(walker, m3Scale(1.0f / (float)count, across), upward / (float)count, effort);
    }
}

// One that was placed a little above the floor starts on it.
static void land(m3Walker* walker) {
    m3Walker trial = *walker;
    m3Walker_Descend(&trial, walker->character->snapDistance, 0.0f);
    if (m3Walker_IsGrounded(&trial)) {
        *walker = trial;
    }
}

void m3MoveCharacter(m3Dynamics* dynamics, m3Counters* counters, m3Character* character,
                     m3Vec3 displacement, float dt) {
    m3Walker walker = m3StartWalker(dynamics, character);
    if (character->isNew && !m3Walker_IsGrounded(&walker) &&
        m3Dot(displacement, walker.up) <= 0.0f) {
        land(&walker);
    }
    m3Vec3 velocity = m3Scale(1.0f / dt, m3Across(displacement, walker.up));
    m3Effort effort = {counters, character->pushForce * dt, m3ClampLength(velocity, MAX_PUSH_SPEED),
                       false};
    m3Pos3 start = walker.pose.position;
    m3Walker_Move(&walker, displacement, &effort);
    character->stride = m3ClampLength(
        m3Add(character->stride, m3SubPos(walker.pose.position, start)), walker.capsule.radius);
    m3Walker_Finish(&walker);
    character->isNew = false;
    character->wasPushing = effort.hasPushed;
}

void m3WalkCharacter(m3Dynamics* dynamics, m3Counters* counters, m3Character* character,
                     m3Vec3 velocity, float jumpSpeed, float dt) {
    const m3Walker start = m3StartWalker(dynamics, character);
    const m3Body* body = m3BodyOfCharacter(dynamics, character);
    m3Vec3 up = start.up, air = character->airVelocity, carried = character->groundVelocity;
    bool wasGrounded = m3Walker_IsGrounded(&start), jumps = wasGrounded && jumpSpeed > 0.0f;
    if (wasGrounded) {
        air = jumps ? m3MulAdd(carried, jumpSpeed, up) : M3_ZERO_VEC3;
    }

    // With half the step's gain in speed, the points of a jump lie on its parabola.
    m3Vec3 gain = m3Scale(dt * body->gravityScale * m3Dot(dynamics->settings.gravity, up), up);
    m3Vec3 mean = m3Add(m3Across(velocity, up), m3MulAdd(air, 0.5f, gain));
    m3Vec3 displacement = m3ClampLength(m3Scale(dt, mean), M3_OFFSET_LIMIT);
    m3MoveCharacter(dynamics, counters, character, displacement, dt);

    air = m3Add(wasGrounded && !jumps ? carried : air, gain);
    float rose = heightOver(&start, body->position, start.pose.position);
    if (m3Dot(air, up) > 0.0f && rose < 0.5f * m3Dot(displacement, up)) {
        air = m3Across(air, up); // it has hit its head
    }
    character->airVelocity = character->ground.index1 != 0
                                 ? M3_ZERO_VEC3
                                 : m3ClampLength(air, dynamics->settings.maxLinearSpeed);
}

void m3PlaceCharacter(m3Dynamics* dynamics, m3Character* character, m3Pos3 position) {
    m3Walker walker = m3StartWalker(dynamics, character);
    walker.pose.position = position;
    walker.ground.shape = M3_NONE;
    m3Walker_FeelGround(&walker, 0.0f);
    m3Walker_Finish(&walker);
    character->isNew = true;
    character->hasRidden = false;
    character->airVelocity = character->groundVelocity = character->stride = M3_ZERO_VEC3;
}

bool m3CrouchCharacter(m3Dynamics* dynamics, m3Character* character, bool isCrouched) {
    if (isCrouched == character->isCrouched) {
        return true;
    }
    m3Walker walker = m3StartWalker(dynamics, character), head = walker;
    float change = character->standHalfHeight - character->crouchHalfHeight;
    m3ProbeHit hit;
    if (!isCrouched && m3Walker_Advance(&head, m3Scale(2.0f * change, walker.up), &hit)) {
        return false;
    }
    float halfHeight = isCrouched ? character->crouchHalfHeight : character->standHalfHeight;
    m3Slots_Touch(&dynamics->shapeSlots, character->shape.index1 - 1);
    m3Reshape(dynamics, character->shape.index1 - 1, m3_capsuleShape,
              m3UprightCapsule(m3CapsuleOf(dynamics, character)->geometry.size, halfHeight));
    walker.pose.position =
        m3Offset(walker.pose.position, m3Scale(isCrouched ? -change : change, walker.up));
    m3Walker_Finish(&walker);
    character->isCrouched = isCrouched;
    return true;
}
