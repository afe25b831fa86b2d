// What a step does to characters: their weight, and their ride on whatever moves.
#include "systems/character/characters.h"

#include "systems/character/move.h"

// Feet keep their hold on a dynamic body through a change of its speed up to this, in m/s.
#define MAX_JOLT 4.0f

// A dynamic body that is lighter than this share of the character is litter, and carries nobody.
#define LEAST_PLATFORM_SHARE 0.1f

// No body is given a load of more than this many times its own weight, which its contacts can bear.
#define MAX_LOAD_RATIO 20.0f

void m3Characters_Reserve(m3Characters* characters, m3Memory* memory, m3Dynamics* dynamics,
                          int32_t capacity) {
    characters->dynamics = dynamics;
    m3Slots_Reserve(&characters->slots, memory, capacity);
    M3_RESERVE_STATE(memory, characters->characters, capacity, &characters->slots.end);
    M3_RESERVE(memory, characters->rides, capacity);
}

static m3Character* walkingAt(const m3Characters* characters, int32_t slot) {
    m3Character* character = characters->characters + slot;
    return m3Slots_IsLive(&characters->slots, slot) && m3CanWalk(characters->dynamics, character)
               ? character
               : NULL;
}

const m3Character* m3Characters_NextStriding(const m3Characters* characters, int32_t* slot) {
    while (*slot < characters->slots.end) {
        const m3Character* character = walkingAt(characters, (*slot)++);
        if (character && !m3IsZero(character->stride)) {
            return character;
        }
    }
    return NULL;
}

static bool isLitter(const m3Character* character, const m3Body* body) {
    return body->type == m3_dynamicBody && body->mass < LEAST_PLATFORM_SHARE * character->mass;
}

// The velocity at which the character goes along with a platform that has this one. After a jolt
// its feet slip, and catch up no faster than friction would have them.
static m3Vec3 rideVelocity(const m3Walker* walker, const m3Body* platform, m3Vec3 velocity,
                           float dt) {
    const m3Character* character = walker->character;
    if (platform->type != m3_dynamicBody) {
        return m3ClampLength(velocity, M3_SPEED_LIMIT);
    }
    if (isLitter(character, platform)) {
        return M3_ZERO_VEC3;
    }
    m3Vec3 jolt = m3Sub(velocity, character->groundVelocity);
    if (character->hasRidden && m3Length(jolt) > MAX_JOLT) {
        float grip = dt * m3Length(walker->dynamics->settings.gravity);
        velocity = m3Add(character->groundVelocity, m3ClampLength(jolt, grip));
        velocity = m3Across(velocity, walker->up);
    }
    return m3ClampLength(velocity, M3_SPEED_LIMIT);
}

// A rider's load is m (g + a), where a is the platform's upward acceleration, which the load itself
// changes. Each step goes the share M / (m + M) of the way there: that is exact at once for a
// platform of mass M that nothing holds, and converges for one that something does.
static void weigh(const m3Walker* walker, m3Body* platform, float acceleration) {
    m3Character* character = walker->character;
    float mass = m3Min(character->mass, MAX_LOAD_RATIO * platform->mass);
    float gravity = -m3Dot(walker->dynamics->settings.gravity, walker->up);
    float wanted = mass * m3Clamp(gravity + acceleration, -M3_ACCELERATION_LIMIT, 3.0f * gravity);
    float mobility = m3MobilityAt(platform, walker->ground.point, walker->up);
    float load = character->load + (wanted - character->load) / (1.0f + mass * mobility);
    character->load = m3Clamp(load, 0.0f, m3Clamp(3.0f * mass * gravity, 0.0f, M3_FORCE_LIMIT));
}

static m3Pos3 footOf(const m3Walker* walker) {
    return m3WorldPoint(walker->pose, walker->capsule.center1);
}

// A rider that followed the last creep of a body that is coming to rest would keep it awake.
static bool isSettling(const m3Dynamics* dynamics, const m3Body* platform) {
    float speed =
        m3Length(platform->linearVelocity) + platform->reach * m3Length(platform->angularVelocity);
    return platform->type == m3_dynamicBody && platform->enableSleep &&
           dynamics->settings.enableSleep && speed < 0.5f * platform->sleepThreshold;
}

// Its body goes along during the step, or the platform would run into it.
static void beginRide(m3Walker* walker, m3Ride* ride, float dt) {
    m3Dynamics* dynamics = walker->dynamics;
    int32_t slot = dynamics->shapes[walker->ground.shape].body;
    m3Body* platform = dynamics->bodies + slot;
    m3Vec3 belt = m3SurfaceAt(dynamics, &walker->ground).velocity;
    m3PressBody(platform, m3Scale(-walker->character->load, walker->up),
                m3SubPos(walker->ground.point, platform->center), M3_ZERO_VEC3);

    m3Vec3 foot = m3LocalPoint(m3PoseOf(platform), footOf(walker));
    *ride = (m3Ride){true,
                     walker->pose.position,
                     m3BodyIdOf(dynamics, slot),
                     m3PoseOf(platform),
                     walker->ground,
                     foot,
                     belt};
    m3Vec3 velocity = m3ComingVelocity(platform, footOf(walker), dt);
    if (!isSettling(dynamics, platform)) {
        m3SetVelocities(dynamics, walker->probe.ignoredBody,
                        rideVelocity(walker, platform, m3Add(velocity, belt), dt), M3_ZERO_VEC3);
    }
}

void m3Characters_BeginStep(m3Characters* characters, float dt) {
    for (int32_t slot = 0; slot < characters->slots.end; ++slot) {
        m3Character* character = walkingAt(characters, slot);
        characters->rides[slot].isRiding = false;
        if (character) {
            character->lastDt = dt;
            m3Walker walker = m3StartWalker(characters->dynamics, character);
            if (m3Walker_IsGrounded(&walker)) {
                beginRide(&walker, characters->rides + slot, dt);
            }
        }
    }
}

void m3Characters_LeaveFootprints(const m3Characters* characters, m3Stress* stress) {
    for (int32_t slot = 0; slot < characters->slots.end; ++slot) {
        const m3Character* character = walkingAt(characters, slot);
        if (character && character->ground.index1 != 0) {
            m3Vec3 weight = m3Scale(character->mass, characters->dynamics->settings.gravity);
            m3LeaveFootprint(stress,
                             (m3Footprint){character->ground.index1 - 1, character->groundPoint,
                                           character->groundNormal, weight});
        }
    }
}

// Of a turn, only the part about the character's own up.
static m3Quat turnedWith(const m3Walker* walker, m3Quat from, m3Quat to) {
    m3Quat turn = m3MulQuat(to, m3Conjugate(from));
    float sine = m3Dot((m3Vec3){turn.x, turn.y, turn.z}, walker->up);
    return m3Abs(sine) > 1e-6f
               ? m3NormalizeQuat(m3MulQuat(walker->pose.rotation, (m3Quat){0, sine, 0, turn.w}))
               : walker->pose.rotation;
}

// The carry is swept, so that a platform takes nobody through a wall or a roof. The platform itself
// is already where it is going, and must not stand in the way.
static void carry(m3Walker* walker, int32_t platform, m3Vec3 way) {
    m3ProbeHit hit;
    walker->ground.point = m3Offset(walker->ground.point, way);
    walker->carrier = platform;
    for (int32_t i = 0; i < 3 && m3Walker_Advance(walker, way, &hit); ++i) {
        m3Vec3 normal = m3Abs(m3Dot(hit.normal, walker->up)) >= walker->character->slopeCosine
                            ? hit.normal
                            : m3Normalize(m3Across(hit.normal, walker->up));
        way = m3Across(m3Scale(1.0f - hit.fraction, way), normal);
    }
    walker->carrier = M3_NONE;
}

static void endRide(m3Walker* walker, const m3Ride* ride, float dt) {
    m3Dynamics* dynamics = walker->dynamics;
    m3Character* character = walker->character;
    m3SetVelocities(dynamics, walker->probe.ignoredBody, M3_ZERO_VEC3, M3_ZERO_VEC3);
    walker->pose.position = ride->start;
    int32_t slot = m3FindBody(dynamics, ride->platform);
    if (slot == M3_NONE) {
        m3Walker_FeelGround(walker, character->stepHeight);
        return;
    }
    walker->ground = ride->ground;
    m3Body* platform = dynamics->bodies + slot;
    m3Vec3 moved = m3SubPos(m3WorldPoint(m3PoseOf(platform), ride->foot),
                            m3WorldPoint(ride->platformPose, ride->foot));
    m3Vec3 velocity = rideVelocity(walker, platform, m3MulAdd(ride->belt, 1.0f / dt, moved), dt);
    if (platform->type == m3_dynamicBody) {
        weigh(walker, platform, m3Dot(m3Sub(velocity, character->groundVelocity), walker->up) / dt);
    } else {
        character->load = 0.0f;
    }
    character->groundVelocity = velocity;
    if (!isSettling(dynamics, platform) && !isLitter(character, platform)) {
        walker->pose.rotation = turnedWith(walker, ride->platformPose.rotation, platform->rotation);
        carry(walker, slot, m3Scale(dt, m3Sub(velocity, ride->belt)));
    }
    m3Walker_Move(walker, m3Scale(dt, m3Across(ride->belt, walker->up)), NULL);
}

void m3Characters_EndStep(m3Characters* characters, float dt) {
    for (int32_t slot = 0; slot < characters->slots.end; ++slot) {
        m3Character* character = walkingAt(characters, slot);
        characters->characters[slot].stride = M3_ZERO_VEC3;
        if (!character) {
            continue;
        }
        m3Walker walker = m3StartWalker(characters->dynamics, character);
        if (characters->rides[slot].isRiding) {
            endRide(&walker, characters->rides + slot, dt);
        } else {
            m3Walker_Move(&walker, M3_ZERO_VEC3, NULL);
        }
        m3Walker_Finish(&walker);
        character->hasRidden = true;
    }
}

static void yieldToShape(m3Walker* walker, int32_t shape, float dt) {
    const m3Body* body = walker->dynamics->bodies + walker->dynamics->shapes[shape].body;
    m3Vec3 velocity = m3VelocityAt(body, walker->pose.position), normal;
    m3Vec3 travel = m3Scale(dt, m3Sub(velocity, walker->character->groundVelocity));
    float depth, margin = m3Min(m3Length(travel), 10.0f * walker->capsule.radius);
    if (m3Walker_Touch(walker, shape, margin, &normal, &depth)) {
        m3Vec3 aside = m3Across(normal, walker->up);
        float needed = m3Min(depth + m3Dot(travel, normal), 2.0f * margin);
        if (needed > 0.0f && m3LengthSquared(aside) > 0.1f) {
            m3Walker_Move(walker, m3Scale(needed / m3LengthSquared(aside), aside), NULL);
        }
    }
}

void m3Characters_YieldTo(m3Characters* characters, int32_t body, float dt) {
    m3Dynamics* dynamics = characters->dynamics;
    const m3Body* mover = dynamics->bodies + body;
    for (int32_t slot = 0; slot < characters->slots.end; ++slot) {
        m3Character* character = walkingAt(characters, slot);
        if (!character) {
            continue;
        }
        m3Walker walker = m3StartWalker(dynamics, character);
        float reach = mover->reach + dt * m3Length(mover->linearVelocity) +
                      m3Length(walker.capsule.center1) + walker.capsule.radius;
        if (m3Length(m3SubPos(walker.pose.position, mover->center)) > reach ||
            (m3Walker_IsGrounded(&walker) && dynamics->shapes[walker.ground.shape].body == body)) {
            continue;
        }
        for (int32_t s = mover->firstShape; s != M3_NONE; s = dynamics->shapes[s].next) {
            if (m3Probe_Sees(&walker.probe, dynamics->shapes + s)) {
                yieldToShape(&walker, s, dt);
            }
        }
        m3Walker_Finish(&walker);
    }
}

void m3Characters_Settle(m3Characters* characters, const m3Bounds* bounds) {
    m3Dynamics* dynamics = characters->dynamics;
    m3Bounds near = m3GrowBounds(*bounds, M3_CHARACTER_SKIN);
    for (int32_t slot = 0; slot < characters->slots.end; ++slot) {
        m3Character* character = characters->characters + slot;
        if (!m3Slots_IsLive(&characters->slots, slot)) {
            continue;
        }
        if (m3FindShape(dynamics, character->shape) == M3_NONE) {
            m3Slots_Give(&characters->slots, slot);
            continue;
        }
        m3Bounds point = {character->groundPoint, character->groundPoint};
        m3Bounds own =
            m3JoinBounds(point, m3ShapeBounds(dynamics, m3CapsuleOf(dynamics, character)));
        if (character->ground.index1 != 0 &&
            (m3BoundsOverlap(&near, &own) || m3FindShape(dynamics, character->ground) == M3_NONE)) {
            m3Walker walker = m3StartWalker(dynamics, character);
            m3Walker_FeelGround(&walker, character->stepHeight);
            m3Walker_Finish(&walker);
        }
    }
}
