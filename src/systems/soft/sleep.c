// A soft body sleeps and wakes with the bodies that it is tied to or near, as an island does.
//
// While it is restless it keeps them awake, and while one of them moves it stays awake. So it meets
// a sleeping body only when both are at rest, and can take that body to be fixed.
#include "systems/probe.h"
#include "systems/soft/anchor.h"
#include "systems/soft/solver.h"

typedef struct Company {
    const m3SoftBodies* softs;
    const m3SoftBody* soft;
    float dt, reach;
    bool wakes; // else it only looks for a body that moves
    bool isFound;
} Company;

static bool meetShape(int32_t slot, void* context) {
    Company* company = context;
    const m3SoftBody* soft = company->soft;
    m3Dynamics* dynamics = company->softs->destruction->dynamics;
    const m3Shape* shape = dynamics->shapes + slot;
    const m3Body* body = dynamics->bodies + shape->body;
    m3Probe probe = {
        .categoryBits = soft->categoryBits, .maskBits = soft->maskBits, .ignoredBody = M3_NONE};
    if (!m3Probe_Sees(&probe, shape) ||
        (!company->wakes && !m3Bitset_Has(&dynamics->activeBodies, shape->body))) {
        return true;
    }
    float travel = company->dt * m3Length(body->linearVelocity);
    m3Bounds around = m3GrowBounds(m3ShapeBounds(dynamics, shape), company->reach + travel);
    const m3Particle* particles = m3ParticlesOf(company->softs, soft);
    for (int32_t i = 0; i < soft->particleCount; ++i) {
        if (m3BoundsOverlap(&around, &(m3Bounds){particles[i].position, particles[i].position})) {
            company->isFound = true;
            if (company->wakes) {
                m3WakeBody(dynamics, shape->body);
            }
            return company->wakes;
        }
    }
    return true;
}

static bool meetShapes(const m3SoftBodies* softs, const m3SoftBody* soft, float dt, bool wakes) {
    const m3Particle* particles = m3ParticlesOf(softs, soft);
    float fastest = 0.0f;
    for (int32_t i = 0; wakes && i < soft->particleCount; ++i) {
        fastest = m3Max(fastest, m3LengthSquared(m3Add(particles[i].velocity, particles[i].kick)));
    }
    float reach = soft->radius + M3_SOFT_MARGIN + 0.5f * soft->longestLink + dt * sqrtf(fastest);
    Company company = {softs, soft, dt, reach, wakes, false};
    m3Bounds around = m3GrowBounds(soft->bounds, reach);
    m3VisitShapes(softs->destruction->dynamics, &around, m3_movingShapes, meetShape, &company);
    return company.isFound;
}

static bool isRestless(const m3SoftBody* soft) {
    return !soft->isAsleep && soft->restTime == 0.0f;
}

// An anchor that holds nothing goes, and one that has been moved by hand wakes its soft body.
static void reviewAnchor(m3SoftBodies* softs, int32_t slot) {
    const m3Dynamics* dynamics = softs->destruction->dynamics;
    m3SoftBody* soft = softs->bodies + softs->anchors[slot].softBody;
    m3Particle* particle = m3ParticlesOf(softs, soft) + softs->anchors[slot].particle;
    m3Vec3 local;
    int32_t body = m3AnchoredBody(softs, slot, &local);
    if (body == M3_NONE) {
        m3ReleaseParticle(softs, particle);
        m3WakeSoftBody(soft);
        return;
    }
    m3Vec3 gap =
        m3SubPos(m3WorldPoint(m3PoseOf(dynamics->bodies + body), local), particle->position);
    if (m3MaxComponent(m3AbsEach(gap)) > 0.1f * M3_LINEAR_SLOP) {
        m3WakeSoftBody(soft);
    }
}

static void wakeAnchored(m3SoftBodies* softs, int32_t slot) {
    m3Vec3 local;
    if (isRestless(softs->bodies + softs->anchors[slot].softBody)) {
        m3WakeBody(softs->destruction->dynamics, m3AnchoredBody(softs, slot, &local));
    }
}

static void noteMovingAnchor(m3SoftBodies* softs, int32_t slot) {
    m3Vec3 local;
    softs->scratch->movers[softs->anchors[slot].softBody].hasCompany |= m3Bitset_Has(
        &softs->destruction->dynamics->activeBodies, m3AnchoredBody(softs, slot, &local));
}

static void forEachAnchor(m3SoftBodies* softs, void (*visit)(m3SoftBodies* softs, int32_t slot)) {
    for (int32_t slot = 0; slot < softs->anchorSlots.end; ++slot) {
        if (m3Slots_IsLive(&softs->anchorSlots, slot)) {
            visit(softs, slot);
        }
    }
}

static void fallAsleep(const m3SoftBodies* softs, m3SoftBody* soft) {
    soft->isAsleep = true;
    for (int32_t i = 0; i < soft->particleCount; ++i) {
        m3ParticlesOf(softs, soft)[i].velocity = M3_ZERO_VEC3;
    }
}

void m3SoftBodies_Rouse(m3SoftBodies* softs, float dt) {
    bool allowsSleep = softs->destruction->dynamics->settings.enableSleep;
    const m3Character* character;
    for (int32_t next = 0; (character = m3Characters_NextStriding(softs->characters, &next));) {
        const m3Dynamics* dynamics = softs->destruction->dynamics;
        m3Bounds bounds = m3ShapeBounds(dynamics, m3CapsuleOf(dynamics, character));
        m3SoftBodies_Wake(softs, &bounds);
    }
    forEachAnchor(softs, reviewAnchor);
    forEachAnchor(softs, wakeAnchored);
    for (int32_t slot = 0; slot < softs->slots.end; ++slot) {
        softs->scratch->movers[slot].hasCompany = false;
        if (m3Slots_IsLive(&softs->slots, slot) && isRestless(softs->bodies + slot)) {
            meetShapes(softs, softs->bodies + slot, dt, true);
        }
    }
    forEachAnchor(softs, noteMovingAnchor);
    for (int32_t slot = 0; slot < softs->slots.end; ++slot) {
        m3SoftBody* soft = softs->bodies + slot;
        if (!m3Slots_IsLive(&softs->slots, slot) || soft->restTime < M3_TIME_TO_SLEEP) {
            continue;
        }
        if (!allowsSleep || !soft->enableSleep || softs->scratch->movers[slot].hasCompany ||
            meetShapes(softs, soft, dt, false)) {
            soft->isAsleep = false;
        } else if (!soft->isAsleep) {
            fallAsleep(softs, soft);
        }
    }
}
