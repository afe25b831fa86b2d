#include "systems/soft/anchor.h"

#include "systems/probe.h"
#include "systems/soft/solver.h"

void m3AddAnchor(m3SoftBodies* softs, m3Anchor anchor, const m3Pin* pin) {
    int32_t slot = m3Slots_Take(&softs->anchorSlots);
    softs->anchors[slot] = anchor;
    m3ParticlesOf(softs, softs->bodies + anchor.softBody)[anchor.particle].anchor = slot;
    if (pin) {
        *m3PinBank_Use(m3AnchorPins(softs), slot) = *pin;
    }
}

// Whether a ball is in one of a body's shapes, and not merely on it.
static bool isBuried(const m3Dynamics* dynamics, const m3Body* body, m3Pos3 point, float radius) {
    const m3Collider ball = {m3_sphereCollider, .sphere = {M3_ZERO_VEC3, radius}};
    for (int32_t slot = body->firstShape; slot != M3_NONE; slot = dynamics->shapes[slot].next) {
        const m3Shape* shape = dynamics->shapes + slot;
        m3Bounds bounds = m3GrowBounds(m3ShapeBounds(dynamics, shape), radius);
        if (shape->isSensor || !m3BoundsOverlap(&bounds, &(m3Bounds){point, point})) {
            continue;
        }
        m3Pose frame;
        m3Collider collider = m3ColliderNear(shape, m3PoseOf(body), point, &frame);
        m3Transform place = {m3LocalPoint(frame, point), M3_IDENTITY_QUAT};
        m3Patch patches[M3_MAX_PATCHES];
        if (m3Collide(&collider, &ball, place, 0.0f, &(m3PairHint){0}, patches) > 0 &&
            patches[0].points[0].separation < -1.5f * M3_LINEAR_SLOP) {
            return true;
        }
    }
    return false;
}

void m3AttachParticle(m3SoftBodies* softs, int32_t slot, int32_t particle, int32_t body) {
    m3Dynamics* dynamics = softs->destruction->dynamics;
    const m3Body* holder = dynamics->bodies + body;
    const m3SoftBody* soft = softs->bodies + slot;
    m3Particle* particles = m3ParticlesOf(softs, soft);
    m3Pos3 point = particles[particle].position;
    m3Anchor anchor = {.softBody = slot, .particle = particle};
    m3Pin pin;
    bool isOnCell = m3PinOnBody(softs->destruction, holder, point, &pin);
    if (!isOnCell) {
        anchor.body = m3BodyIdOf(dynamics, body);
        anchor.local = m3LocalPoint(m3PoseOf(holder), point);
    }
    m3AddAnchor(softs, anchor, isOnCell ? &pin : NULL);
    m3WakeBody(dynamics, body);

    // A rope may be tied to a crate's centre. What leads there would fight the crate for ever.
    if (isBuried(dynamics, holder, point, M3_LINEAR_SLOP)) {
        float radius = soft->radius + M3_LINEAR_SLOP;
        for (int32_t i = 0; i < soft->particleCount; ++i) {
            if (isBuried(dynamics, holder, particles[i].position, radius)) {
                particles[i].buriedIn = m3BodyIdOf(dynamics, body);
            }
        }
    }
}

void m3ReleaseParticle(m3SoftBodies* softs, m3Particle* particle) {
    particle->isPinned = false;
    if (particle->anchor == M3_NONE) {
        return;
    }
    m3Vec3 local;
    int32_t body = m3AnchoredBody(softs, particle->anchor, &local);
    if (body != M3_NONE) {
        m3WakeBody(softs->destruction->dynamics, body);
    }
    m3Bitset_Remove(&m3AnchorPins(softs)->inUse, particle->anchor);
    m3Slots_Give(&softs->anchorSlots, particle->anchor);
    particle->anchor = M3_NONE;
}

int32_t m3AnchoredBody(const m3SoftBodies* softs, int32_t anchor, m3Vec3* local) {
    const m3Dynamics* dynamics = softs->destruction->dynamics;
    m3BodyId body = softs->anchors[anchor].body;
    *local = softs->anchors[anchor].local;
    if (body.index1 != 0) {
        return m3FindBody(dynamics, body);
    }
    const m3Pin* pin = m3AnchorPins(softs)->pins + anchor;
    if (pin->shape == M3_NONE) {
        return M3_NONE;
    }
    *local = m3TransformPoint(dynamics->shapes[pin->shape].local, pin->local);
    return dynamics->shapes[pin->shape].body;
}

static bool followAnchor(const m3SoftBodies* softs, m3Particle* particle) {
    m3Vec3 local;
    int32_t slot =
        particle->anchor == M3_NONE ? M3_NONE : m3AnchoredBody(softs, particle->anchor, &local);
    if (slot == M3_NONE) {
        return false;
    }
    const m3Body* body = softs->destruction->dynamics->bodies + slot;
    m3Pos3 tie = m3HoldPosition(m3WorldPoint(m3PoseOf(body), local));
    softs->anchors[particle->anchor].miss =
        m3HoldSpeed(m3Between(tie, particle->position), M3_OFFSET_LIMIT);
    particle->position = tie;
    particle->velocity =
        m3HoldSpeed(m3Widen(m3VelocityAt(body, particle->position)), M3_SPEED_LIMIT);
    return true;
}

void m3FollowAnchors(m3SoftBodies* softs) {
    for (int32_t slot = 0; softs->anchorSlots.liveCount > 0 && slot < softs->slots.end; ++slot) {
        m3SoftBody* soft = softs->bodies + slot;
        if (!m3Slots_IsLive(&softs->slots, slot) || soft->isAsleep) {
            continue;
        }
        bool anyMoved = false;
        for (int32_t i = 0; i < soft->particleCount; ++i) {
            anyMoved |= followAnchor(softs, m3ParticlesOf(softs, soft) + i);
        }
        if (anyMoved) {
            m3RefreshSoftBounds(softs, soft);
        }
    }
}
