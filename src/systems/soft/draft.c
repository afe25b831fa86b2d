#include "systems/soft/draft.h"

#include "core/hash.h"
#include "systems/soft/solver.h"

m3SoftDraft m3BeginSoftDraft(m3SoftBodies* softs, int32_t particleCount) {
    m3SoftDraft draft = {.softs = softs,
                         .soft = {.particleCount = particleCount,
                                  .firstParticle = softs->particleCount,
                                  .firstElement = softs->elementCount},
                         .particles = softs->particles + softs->particleCount};
    if (particleCount > softs->particleCapacity - softs->particleCount) {
        draft.lacks = "softParticleCapacity";
        return draft;
    }
    for (int32_t i = 0; i < particleCount; ++i) {
        draft.particles[i] = (m3Particle){.loading = 1.0f, .anchor = M3_NONE};
    }
    return draft;
}

static m3Element* append(m3SoftDraft* draft, m3ElementKind kind, const int32_t four[4]) {
    int32_t index = draft->soft.firstElement + m3ElementCountOf(&draft->soft);
    if (index == draft->softs->elementCapacity) {
        draft->lacks = "softElementCapacity";
        return NULL;
    }
    draft->soft.counts[kind] += 1;
    draft->softs->elements[index] = (m3Element){
        .particles = {(uint16_t)four[0], (uint16_t)four[1], (uint16_t)four[2], (uint16_t)four[3]}};
    return draft->softs->elements + index;
}

static m3Element* appendSpring(m3SoftDraft* draft, m3ElementKind kind, const int32_t four[4],
                               double rest, double stiffness) {
    m3Element* element = stiffness > 0.0 ? append(draft, kind, four) : NULL;
    if (element) {
        element->rest = (float)rest;
        element->compliance =
            (float)m3MinDouble(m3MaxDouble(1.0 / stiffness, M3_MIN_COMPLIANCE), M3_ELEMENT_LIMIT);
    }
    return element;
}

static m3Double3 spanOf(const m3SoftDraft* draft, int32_t from, int32_t to) {
    return m3Between(draft->particles[from].position, draft->particles[to].position);
}

m3Element* m3DraftLink(m3SoftDraft* draft, int32_t a, int32_t b, double stiffness) {
    return appendSpring(draft, m3_linkElement, (int32_t[4]){a, b}, m3LengthD(spanOf(draft, a, b)),
                        stiffness);
}

m3Element* m3DraftBend(m3SoftDraft* draft, const int32_t four[4], double stiffness) {
    m3Double3 twice = m3AddD(spanOf(draft, four[2], four[0]), spanOf(draft, four[3], four[1]));
    double rest = 0.5 * m3LengthD(twice);
    return appendSpring(draft, m3_bendElement, four, rest > 1e-5 ? rest : 0.0, stiffness);
}

void m3DraftVolume(m3SoftDraft* draft, const int32_t four[4], double modulus) {
    m3Double3 base = m3CrossD(spanOf(draft, four[0], four[1]), spanOf(draft, four[0], four[2]));
    double volume = m3DotD(base, spanOf(draft, four[0], four[3])) / 6.0;
    appendSpring(draft, m3_volumeElement, four, volume, modulus / m3MaxDouble(fabs(volume), 1e-20));
}

void m3DraftTriangle(m3SoftDraft* draft, int32_t a, int32_t b, int32_t c) {
    append(draft, m3_triangleElement, (int32_t[4]){a, b, c});
}

// Each edge adds its hash and takes away that of its reverse, so a closed skin sums to nothing.
void m3SealSkin(m3SoftDraft* draft) {
    const m3Element* triangles = m3ElementsOf(draft->softs, &draft->soft, m3_triangleElement);
    uint64_t sum = 0;
    for (int32_t i = 0; i < draft->soft.counts[m3_triangleElement]; ++i) {
        for (int32_t k = 0; k < 3; ++k) {
            uint64_t tail = triangles[i].particles[k], head = triangles[i].particles[(k + 1) % 3];
            sum += m3Scramble(tail << 16 | head) - m3Scramble(head << 16 | tail);
        }
    }
    double volume = m3EnclosedVolume(draft->softs, &draft->soft);
    draft->soft.restVolume =
        sum == 0 && volume > 1e-12 ? (float)m3MinDouble(volume, M3_ELEMENT_LIMIT) : 0.0f;
}

int32_t m3AddSoftBody(m3SoftDraft* draft, const m3SoftBodyDef* def) {
    m3SoftBody* soft = &draft->soft;
    double volume = 0.0;
    for (int32_t i = 0; i < soft->particleCount; ++i) {
        volume += draft->particles[i].mass;
    }
    double density = def->mass > 0.0f ? def->mass / m3MaxDouble(volume, 1e-20) : def->density;
    for (int32_t i = 0; i < soft->particleCount; ++i) {
        m3Particle* particle = draft->particles + i;
        double mass = m3MaxDouble(density * particle->mass, M3_MIN_PARTICLE_MASS);
        particle->mass = (float)m3MinDouble(mass, M3_MASS_LIMIT);
        particle->position = m3HoldPosition(particle->position);
        particle->velocity = def->linearVelocity;
    }
    soft->density = (float)m3MinDouble(m3MaxDouble(density, M3_MIN_PARTICLE_MASS), M3_MASS_LIMIT);
    soft->radius = def->radius;
    soft->friction = def->friction;
    soft->damping = def->damping;
    soft->airDrag = def->airDrag;
    soft->gravityScale = def->gravityScale;
    soft->categoryBits = def->categoryBits;
    soft->maskBits = def->maskBits;
    soft->color = def->color;
    soft->enableSleep = def->enableSleep;

    int32_t slot = m3Slots_Take(&draft->softs->slots);
    draft->softs->bodies[slot] = *soft;
    m3ClaimRuns(draft->softs, slot);
    return slot;
}
