// The public calls that hold, push and read a soft body's particles.
#include "systems/soft/anchor.h"
#include "world/world.h"

static m3SoftBodies* softsOf(const m3World* world) {
    return &world->state->systems.softBodies;
}

static m3SoftBody* softAt(const m3World* world, int32_t slot) {
    return softsOf(world)->bodies + slot;
}

static m3Particle* particlesAt(const m3World* world, int32_t slot) {
    return m3ParticlesOf(softsOf(world), softAt(world, slot));
}

// Null after a misuse.
static m3Particle* findParticle(const m3World* world, int32_t slot, int32_t particle) {
    int32_t count = softAt(world, slot)->particleCount;
    if (particle >= count) {
        m3Misuse(world, m3_errorInvalid, "particle", "is past the last of the soft body's %d",
                 count);
        return NULL;
    }
    return particlesAt(world, slot) + particle;
}

// The same, for a call that then cannot be refused.
static m3Particle* changeParticle(m3World* world, int32_t slot, int32_t particle) {
    m3Particle* found = findParticle(world, slot, particle);
    if (found) {
        m3WakeSoftBody(softAt(world, slot));
    }
    return found;
}

m3Result m3SoftBody_PinOp(m3World* world, int32_t softBody, int32_t particle) {
    m3Particle* found = changeParticle(world, softBody, particle);
    if (!found) {
        return m3_errorInvalid;
    }
    m3ReleaseParticle(softsOf(world), found);
    found->isPinned = true;
    found->velocity = found->kick = M3_ZERO_VEC3;
    found->loading = 1.0f;
    return m3_success;
}

m3Result m3SoftBody_AttachOp(m3World* world, int32_t softBody, int32_t particle, int32_t body) {
    m3SoftBodies* softs = softsOf(world);
    m3Particle* found = findParticle(world, softBody, particle);
    if (!found) {
        return m3_errorInvalid;
    }
    m3Vec3 local = m3LocalPoint(m3PoseOf(m3BodyAt(world, body)), found->position);
    if (m3MaxComponent(m3AbsEach(local)) > M3_OFFSET_LIMIT) {
        return m3Refuse(world, m3_errorLimit, "the particle is over %g m from the body",
                        (double)M3_OFFSET_LIMIT);
    }
    if (found->anchor == M3_NONE && m3Slots_Room(&softs->anchorSlots) == 0) {
        return m3Refuse(world, m3_errorCapacity, "the world is full: its softAnchorCapacity is %d",
                        world->def.softAnchorCapacity);
    }
    m3ReleaseParticle(softs, found);
    m3AttachParticle(softs, softBody, particle, body);
    m3WakeSoftBody(softAt(world, softBody));
    return m3_success;
}

m3Result m3SoftBody_ReleaseOp(m3World* world, int32_t softBody, int32_t particle) {
    m3Particle* found = changeParticle(world, softBody, particle);
    if (!found) {
        return m3_errorInvalid;
    }
    m3ReleaseParticle(softsOf(world), found);
    return m3_success;
}

m3Result m3SoftBody_SetParticleOp(m3World* world, int32_t softBody, int32_t particle,
                                  m3Pos3 position) {
    m3Particle* found = changeParticle(world, softBody, particle);
    if (!found) {
        return m3_errorInvalid;
    }
    if (!found->isPinned) {
        m3ReleaseParticle(softsOf(world), found);
    }
    found->position = position;
    m3RefreshSoftBounds(softsOf(world), softAt(world, softBody));
    return m3_success;
}

m3Result m3SoftBody_ApplyImpulseOp(m3World* world, int32_t softBody, int32_t particle,
                                   m3Vec3 impulse) {
    m3Particle* found = changeParticle(world, softBody, particle);
    if (!found) {
        return m3_errorInvalid;
    }
    m3KickParticle(found, m3Widen(impulse));
    return m3_success;
}

bool m3SoftBody_IsValidQuery(const m3World* world, m3SoftBodyId softBody) {
    return m3Slots_Find(&softsOf(world)->slots, softBody.index1, softBody.generation) != M3_NONE;
}

bool m3SoftBody_IsAwakeQuery(const m3World* world, int32_t softBody) {
    return !softAt(world, softBody)->isAsleep;
}

bool m3SoftBody_IsPinnedQuery(const m3World* world, int32_t softBody, int32_t particle) {
    const m3Particle* found = findParticle(world, softBody, particle);
    return found && found->isPinned;
}

m3BodyId m3SoftBody_GetAttachedBodyQuery(const m3World* world, int32_t softBody, int32_t particle) {
    const m3Particle* found = findParticle(world, softBody, particle);
    m3Vec3 local;
    int32_t body = found && found->anchor != M3_NONE
                       ? m3AnchoredBody(softsOf(world), found->anchor, &local)
                       : M3_NONE;
    return body == M3_NONE ? (m3BodyId){0} : m3BodyIdOf(m3DynamicsOf(world), body);
}

int32_t m3SoftBody_GetParticleCountQuery(const m3World* world, int32_t softBody) {
    return softAt(world, softBody)->particleCount;
}

m3Pos3 m3SoftBody_GetParticleQuery(const m3World* world, int32_t softBody, int32_t particle) {
    const m3Particle* found = findParticle(world, softBody, particle);
    return found ? found->position : (m3Pos3){0};
}

int32_t m3SoftBody_GetParticlesQuery(const m3World* world, int32_t softBody, m3Pos3* positions,
                                     int32_t capacity) {
    int32_t count = softAt(world, softBody)->particleCount;
    for (int32_t i = 0; i < m3MinInt(count, capacity); ++i) {
        positions[i] = particlesAt(world, softBody)[i].position;
    }
    return count;
}

int32_t m3SoftBody_GetVelocitiesQuery(const m3World* world, int32_t softBody, m3Vec3* velocities,
                                      int32_t capacity) {
    int32_t count = softAt(world, softBody)->particleCount;
    for (int32_t i = 0; i < m3MinInt(count, capacity); ++i) {
        velocities[i] = particlesAt(world, softBody)[i].velocity;
    }
    return count;
}

int32_t m3SoftBody_GetLinksQuery(const m3World* world, int32_t softBody, m3SoftLink* links,
                                 int32_t capacity) {
    const m3SoftBody* soft = softAt(world, softBody);
    const m3Element* elements = m3ElementsOf(softsOf(world), soft, m3_linkElement);
    for (int32_t i = 0; i < m3MinInt(soft->counts[m3_linkElement], capacity); ++i) {
        memcpy(links[i].particles, elements[i].particles, sizeof links[i].particles);
    }
    return soft->counts[m3_linkElement];
}

int32_t m3SoftBody_GetTrianglesQuery(const m3World* world, int32_t softBody,
                                     m3MeshTriangle* triangles, int32_t capacity) {
    const m3SoftBody* soft = softAt(world, softBody);
    const m3Element* elements = m3ElementsOf(softsOf(world), soft, m3_triangleElement);
    for (int32_t i = 0; i < m3MinInt(soft->counts[m3_triangleElement], capacity); ++i) {
        memcpy(triangles[i].vertices, elements[i].particles, sizeof triangles[i].vertices);
    }
    return soft->counts[m3_triangleElement];
}

m3Bounds m3SoftBody_GetBoundsQuery(const m3World* world, int32_t softBody) {
    return m3GrowBounds(softAt(world, softBody)->bounds, softAt(world, softBody)->radius);
}

float m3SoftBody_GetMassQuery(const m3World* world, int32_t softBody) {
    double mass = 0.0;
    for (int32_t i = 0; i < softAt(world, softBody)->particleCount; ++i) {
        mass += particlesAt(world, softBody)[i].mass;
    }
    return (float)mass;
}

float m3SoftBody_GetVolumeQuery(const m3World* world, int32_t softBody) {
    const m3SoftBody* soft = softAt(world, softBody);
    double volume = soft->restVolume > 0.0f ? m3EnclosedVolume(softsOf(world), soft) : 0.0;
    return (float)m3MinDouble(m3MaxDouble(volume, 0.0), FLT_MAX);
}

float m3SoftBody_GetPressureQuery(const m3World* world, int32_t softBody) {
    return softAt(world, softBody)->pressure;
}

float m3SoftBody_GetRadiusQuery(const m3World* world, int32_t softBody) {
    return softAt(world, softBody)->radius;
}

uint32_t m3SoftBody_GetColorQuery(const m3World* world, int32_t softBody) {
    return softAt(world, softBody)->color;
}

int32_t m3World_GetSoftBodiesQuery(const m3World* world, m3SoftBodyId* softBodies,
                                   int32_t capacity) {
    const m3Slots* slots = &softsOf(world)->slots;
    for (int32_t slot = 0, count = 0; slot < slots->end && count < capacity; ++slot) {
        if (m3Slots_IsLive(slots, slot)) {
            softBodies[count++] = (m3SoftBodyId){slot + 1, slots->generations[slot]};
        }
    }
    return slots->liveCount;
}
