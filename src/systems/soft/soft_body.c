#include "systems/soft/soft_body.h"

#include <string.h>

#include "core/hash.h"
#include "destruction/blast.h"
#include "systems/soft/anchor.h"
#include "systems/soft/solver.h"

void m3SoftBodies_Reserve(m3SoftBodies* softs, m3Memory* memory, m3Destruction* destruction,
                          const m3Characters* characters, const m3WorldDef* def) {
    *softs = (m3SoftBodies){.destruction = destruction,
                            .characters = characters,
                            .particleCapacity = def->softParticleCapacity,
                            .elementCapacity = def->softElementCapacity};
    m3Slots_Reserve(&softs->slots, memory, def->softBodyCapacity);
    m3Slots_Reserve(&softs->anchorSlots, memory, def->softAnchorCapacity);
    M3_RESERVE_STATE(memory, softs->bodies, def->softBodyCapacity, &softs->slots.end);
    M3_RESERVE_STATE(memory, softs->anchors, def->softAnchorCapacity, &softs->anchorSlots.end);
    M3_RESERVE_STATE(memory, softs->particles, softs->particleCapacity, &softs->particleCount);
    M3_RESERVE_STATE(memory, softs->elements, softs->elementCapacity, &softs->elementCount);
    m3PinBank_Reserve(&destruction->pins.banks[m3_softPins], memory, def->softAnchorCapacity);

    m3SoftScratch scratch;
    M3_BORROW(memory, scratch.movers, def->softBodyCapacity);
    M3_BORROW(memory, scratch.points, softs->particleCapacity);
    M3_BORROW(memory, scratch.airs, softs->particleCapacity);
    M3_BORROW(memory, scratch.chain, m3MinInt(softs->particleCapacity, M3_MAX_SOFT_PARTICLES));
    M3_BORROW(memory, scratch.touches, M3_TOUCHES_PER_PARTICLE * softs->particleCapacity);
    M3_BORROW(memory, scratch.mounts, def->softAnchorCapacity);

    // No soft body is made during a step, so its edges are sorted where the proxies go.
    size_t proxyBytes = (size_t)def->bodyCapacity * sizeof *scratch.proxies;
    size_t edgeBytes = M3_EDGES_PER_ELEMENT * (size_t)softs->elementCapacity * sizeof(m3Keyed);
    void* shared = m3Borrow(memory, proxyBytes > edgeBytes ? proxyBytes : edgeBytes, 1);
    scratch.proxies = shared;
    scratch.edges = shared;
    m3Bitset_ReserveScratch(&scratch.hasProxy, memory, def->bodyCapacity);
    if (M3_RESERVE(memory, softs->scratch, 1)) {
        *softs->scratch = scratch;
    }
}

void m3RefreshSoftBounds(const m3SoftBodies* softs, m3SoftBody* soft) {
    const m3Particle* particles = m3ParticlesOf(softs, soft);
    m3Bounds bounds = {particles[0].position, particles[0].position};
    for (int32_t i = 1; i < soft->particleCount; ++i) {
        bounds = m3JoinBounds(bounds, (m3Bounds){particles[i].position, particles[i].position});
    }
    soft->bounds = bounds;
}

void m3ClaimRuns(m3SoftBodies* softs, int32_t slot) {
    m3SoftBody* soft = softs->bodies + slot;
    soft->firstParticle = softs->particleCount;
    soft->firstElement = softs->elementCount;
    softs->particleCount += soft->particleCount;
    softs->elementCount += m3ElementCountOf(soft);

    const m3Element* links = m3ElementsOf(softs, soft, m3_linkElement);
    soft->digest = m3HashBytes(M3_HASH_SEED, links, (size_t)m3ElementCountOf(soft) * sizeof *links);
    soft->isChain = soft->counts[m3_linkElement] == soft->particleCount - 1;
    soft->longestLink = 0.0f;
    for (int32_t i = 0; i < soft->counts[m3_linkElement]; ++i) {
        soft->isChain &= links[i].particles[0] == i && links[i].particles[1] == i + 1;
        soft->longestLink = m3Max(soft->longestLink, links[i].rest);
    }
    m3RefreshSoftBounds(softs, soft);
}

void m3RemoveSoftBody(m3SoftBodies* softs, int32_t slot) {
    const m3SoftBody* gone = softs->bodies + slot;
    m3Particle* particles = m3ParticlesOf(softs, gone);
    m3Element* elements = m3ElementsOf(softs, gone, m3_linkElement);
    m3Bounds around = m3GrowBounds(gone->bounds, gone->radius);
    m3WakeInBounds(softs->destruction->dynamics, &around);
    for (int32_t i = 0; i < gone->particleCount; ++i) {
        m3ReleaseParticle(softs, particles + i);
    }
    m3Slots_Give(&softs->slots, slot);

    int32_t elementCount = m3ElementCountOf(gone);
    softs->particleCount -= gone->particleCount;
    softs->elementCount -= elementCount;
    memmove(particles, particles + gone->particleCount,
            (size_t)(softs->particleCount - gone->firstParticle) * sizeof *particles);
    memmove(elements, elements + elementCount,
            (size_t)(softs->elementCount - gone->firstElement) * sizeof *elements);
    for (int32_t other = 0; other < softs->slots.end; ++other) {
        m3SoftBody* soft = softs->bodies + other;
        if (m3Slots_IsLive(&softs->slots, other) && soft->firstParticle > gone->firstParticle) {
            soft->firstParticle -= gone->particleCount;
            soft->firstElement -= elementCount;
        }
    }
}

double m3EnclosedVolume(const m3SoftBodies* softs, const m3SoftBody* soft) {
    const m3Particle* particles = m3ParticlesOf(softs, soft);
    const m3Element* triangles = m3ElementsOf(softs, soft, m3_triangleElement);
    double sum = 0.0;
    for (int32_t i = 0; i < soft->counts[m3_triangleElement]; ++i) {
        m3Double3 corners[3];
        for (int32_t k = 0; k < 3; ++k) {
            corners[k] =
                m3Between(particles[0].position, particles[triangles[i].particles[k]].position);
        }
        sum += m3DotD(m3CrossD(corners[0], corners[1]), corners[2]);
    }
    return sum / 6.0;
}

void m3SoftBodies_Wake(m3SoftBodies* softs, const m3Bounds* bounds) {
    for (int32_t slot = 0; slot < softs->slots.end; ++slot) {
        if (m3Slots_IsLive(&softs->slots, slot)) {
            m3SoftBody* soft = softs->bodies + slot;
            m3Bounds around = m3GrowBounds(soft->bounds, soft->radius + M3_SOFT_MARGIN);
            if (!bounds || m3BoundsOverlap(bounds, &around)) {
                m3WakeSoftBody(soft);
            }
        }
    }
}

void m3KickParticle(m3Particle* particle, m3Double3 impulse) {
    if (!particle->isPinned) {
        m3Double3 sum = m3MulAddD(m3Widen(particle->kick), 1.0 / particle->mass, impulse);
        particle->kick = m3HoldSpeed(sum, M3_SPEED_LIMIT);
    }
}

static void pushParticles(const m3SoftBodies* softs, m3SoftBody* soft, const m3Blast* blast) {
    const m3ExplosionDef* def = blast->def;
    double full = (double)def->softPush * def->impulsePerArea * M3_PI * soft->radius * soft->radius;
    m3Particle* particles = m3ParticlesOf(softs, soft);
    for (int32_t i = 0; i < soft->particleCount; ++i) {
        m3Double3 away = m3Between(def->position, particles[i].position);
        float distance = (float)m3LengthD(away);
        if (distance <= def->radius + def->falloff && m3IsInCone(blast, blast->axis, away) &&
            !(def->occlusion && m3IsShielded(softs->destruction, def, particles[i].position))) {
            m3KickParticle(particles + i,
                           m3ScaleD(full * m3BlastStrength(def, distance), m3NormalizeD(away)));
            m3WakeSoftBody(soft);
        }
    }
}

void m3SoftBodies_Explode(m3SoftBodies* softs, const m3ExplosionDef* def) {
    m3Blast blast = m3MakeBlast(def);
    m3Bounds range =
        m3GrowBounds((m3Bounds){def->position, def->position}, def->radius + def->falloff);
    for (int32_t slot = 0; def->softPush > 0.0f && slot < softs->slots.end; ++slot) {
        if (m3Slots_IsLive(&softs->slots, slot) &&
            m3BoundsOverlap(&range, &softs->bodies[slot].bounds)) {
            pushParticles(softs, softs->bodies + slot, &blast);
        }
    }
}
