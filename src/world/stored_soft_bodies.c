// Soft bodies in snapshots. Each is its row, its elements, its particles and then its anchors, in
// the order of their particles, so where any of those lay in the pools leaves no trace.
#include "systems/soft/anchor.h"
#include "systems/soft/draft.h"
#include "world/stored.h"

#define SOFT(member, ...) M3_STORED(m3SoftBody, member, __VA_ARGS__)
#define PARTICLE(member, ...) M3_STORED(m3Particle, member, __VA_ARGS__)
#define RATIO M3_FROM(0), .limit = M3_RATIO_LIMIT

static const m3Field softFields[] = {
    SOFT(particleCount, M3_RANGE(1, M3_MAX_SOFT_PARTICLES)),
    SOFT(counts, M3_RANGE(0, M3_MAX_CAPACITY)),
    SOFT(radius, M3_FROM(0.0009), .limit = M3_OFFSET_LIMIT),
    SOFT(density, M3_FROM(M3_MIN_PARTICLE_MASS), .limit = M3_MASS_LIMIT),
    SOFT(friction, RATIO),
    SOFT(damping, RATIO),
    SOFT(airDrag, RATIO),
    SOFT(gravityScale, .limit = M3_RATIO_LIMIT),
    SOFT(pressure, M3_FROM(0), .limit = M3_STIFFNESS_LIMIT),
    SOFT(restVolume, M3_FROM(0), .limit = M3_ELEMENT_LIMIT),
    SOFT(restTime, M3_RANGE(0, M3_TIME_TO_SLEEP)),
    SOFT(categoryBits, M3_ANY),
    SOFT(maskBits, M3_ANY),
    SOFT(color, M3_RANGE(0, 0xffffff)),
    SOFT(enableSleep, M3_ANY),
    SOFT(isAsleep, M3_ANY),
};

static const m3Field elementFields[] = {
    M3_STORED(m3Element, particles, M3_ANY),
    M3_STORED(m3Element, rest, .limit = M3_ELEMENT_LIMIT),
    M3_STORED(m3Element, compliance, M3_FROM(0), .limit = M3_ELEMENT_LIMIT),
};

static const m3Field particleFields[] = {
    PARTICLE(position, .limit = M3_POSITION_LIMIT),
    PARTICLE(velocity, .limit = M3_SPEED_LIMIT),
    PARTICLE(kick, .limit = M3_SPEED_LIMIT),
    PARTICLE(wander, .limit = 1.0),
    PARTICLE(mass, M3_FROM(M3_MIN_PARTICLE_MASS), .limit = M3_MASS_LIMIT),
    PARTICLE(loading, M3_RANGE(1, M3_MAX_LOADING)),
    PARTICLE(stretch, M3_FROM(0), .limit = M3_OFFSET_LIMIT),
    PARTICLE(buriedIn.index1, M3_RANGE(0, M3_MAX_CAPACITY)),
    PARTICLE(buriedIn.generation, M3_ANY),
    PARTICLE(isPinned, M3_ANY),
};

static const m3Field anchorFields[] = {
    M3_STORED(m3Anchor, particle, M3_RANGE(0, M3_MAX_SOFT_PARTICLES)),
    M3_STORED(m3Anchor, body.index1, M3_RANGE(0, M3_MAX_CAPACITY)),
    M3_STORED(m3Anchor, body.generation, M3_ANY),
    M3_STORED(m3Anchor, local, .limit = M3_OFFSET_LIMIT),
    M3_STORED(m3Anchor, miss, .limit = M3_OFFSET_LIMIT),
};

static const m3Schema softTable = M3_TABLE("soft body", m3SoftBody, softFields);
static const m3Schema elementTable = M3_TABLE("element", m3Element, elementFields);
static const m3Schema particleTable = M3_TABLE("particle", m3Particle, particleFields);
static const m3Schema anchorTable = M3_TABLE("anchor", m3Anchor, anchorFields);

enum {
    SOFTS,
    ELEMENTS,
    PARTICLES,
    ANCHORS,
    PINS,
    TABLE_COUNT
};

static const m3Schema* const schemas[TABLE_COUNT] = {&softTable, &elementTable, &particleTable,
                                                     &anchorTable, &m3_pinTable};

static void writeSoftBody(m3Writer* writer, const m3Table* tables, const m3SoftBodies* softs,
                          const m3SoftBody* soft) {
    m3WriteRow(writer, tables + SOFTS, soft);
    if (writer->purpose == m3_hashing) {
        M3_WRITE(writer, soft->digest);
    } else {
        for (int32_t i = 0; i < m3ElementCountOf(soft); ++i) {
            m3WriteRow(writer, tables + ELEMENTS, softs->elements + soft->firstElement + i);
        }
    }
    const m3Particle* particles = m3ParticlesOf(softs, soft);
    uint64_t anchorCount = 0;
    for (int32_t i = 0; i < soft->particleCount; ++i) {
        m3WriteRow(writer, tables + PARTICLES, particles + i);
        anchorCount += particles[i].anchor != M3_NONE;
    }
    m3WriteCount(writer, anchorCount);
    for (int32_t i = 0; i < soft->particleCount; ++i) {
        int32_t anchor = particles[i].anchor;
        if (anchor != M3_NONE) {
            m3WriteRow(writer, tables + ANCHORS, softs->anchors + anchor);
            if (softs->anchors[anchor].body.index1 == 0) {
                m3WriteRow(writer, tables + PINS, m3AnchorPins(softs)->pins + anchor);
            }
        }
    }
}

void m3WriteSoftBodies(m3Writer* writer, const m3State* state) {
    const m3SoftBodies* softs = &state->systems.softBodies;
    m3Table tables[TABLE_COUNT];
    m3WriteSlots(writer, &softs->slots);
    for (int32_t i = 0; softs->slots.liveCount > 0 && i < TABLE_COUNT; ++i) {
        m3WriteTable(writer, schemas[i], tables + i);
    }
    for (int32_t slot = 0; slot < softs->slots.end; ++slot) {
        if (m3Slots_IsLive(&softs->slots, slot)) {
            writeSoftBody(writer, tables, softs, softs->bodies + slot);
        }
    }
}

static bool failToFit(m3Reader* reader, const char* capacity) {
    return m3Reader_Fail(reader, m3_errorCapacity, "they need a larger %s", capacity);
}

static bool readElements(m3Reader* reader, const m3Table* table, m3SoftBodies* softs,
                         const m3SoftBody* soft) {
    if (m3ElementCountOf(soft) > softs->elementCapacity - softs->elementCount) {
        return failToFit(reader, "softElementCapacity");
    }
    for (int32_t i = 0; i < m3ElementCountOf(soft); ++i) {
        m3Element* element = softs->elements + softs->elementCount + i;
        if (!m3ReadRow(reader, table, element)) {
            return false;
        }
        bool isSound = i >= soft->counts[m3_linkElement] || element->rest >= 0.0f;
        for (int32_t k = 0; k < 4; ++k) {
            isSound &= element->particles[k] < soft->particleCount;
        }
        if (!isSound) {
            return m3Reader_Fail(reader, m3_errorFormat, "an element does not fit its particles");
        }
    }
    return true;
}

static bool readParticles(m3Reader* reader, const m3Table* table, m3SoftBodies* softs,
                          const m3SoftBody* soft) {
    if (soft->particleCount > softs->particleCapacity - softs->particleCount) {
        return failToFit(reader, "softParticleCapacity");
    }
    for (int32_t i = 0; i < soft->particleCount; ++i) {
        m3Particle* particle = softs->particles + softs->particleCount + i;
        if (!m3ReadRow(reader, table, particle)) {
            return false;
        }
        particle->anchor = M3_NONE;
    }
    return true;
}

static bool readAnchor(m3Reader* reader, const m3Table* tables, m3SoftBodies* softs, int32_t slot) {
    const m3SoftBody* soft = softs->bodies + slot;
    const m3Particle* particles = m3ParticlesOf(softs, soft);
    m3Anchor anchor;
    m3Pin pin;
    if (!m3ReadRow(reader, tables + ANCHORS, &anchor)) {
        return false;
    }
    bool isOnCell = anchor.body.index1 == 0;
    if (isOnCell && !m3ReadRow(reader, tables + PINS, &pin)) {
        return false;
    }
    if (anchor.particle >= soft->particleCount || particles[anchor.particle].isPinned ||
        particles[anchor.particle].anchor != M3_NONE ||
        (isOnCell && !m3IsPinSound(softs->destruction, &pin))) {
        return m3Reader_Fail(reader, m3_errorFormat,
                             "an anchor ties what is not there or not free");
    }
    if (m3Slots_Room(&softs->anchorSlots) == 0) {
        return failToFit(reader, "softAnchorCapacity");
    }
    anchor.softBody = slot;
    m3AddAnchor(softs, anchor, isOnCell ? &pin : NULL);
    return true;
}

static void readSoftBody(m3Reader* reader, const m3Table* tables, m3SoftBodies* softs,
                         int32_t slot) {
    m3SoftBody* soft = softs->bodies + slot;
    if (!m3ReadRow(reader, tables + SOFTS, soft) ||
        !readElements(reader, tables + ELEMENTS, softs, soft) ||
        !readParticles(reader, tables + PARTICLES, softs, soft)) {
        return;
    }
    if ((soft->pressure > 0.0f && soft->restVolume == 0.0f) ||
        (soft->isAsleep && soft->restTime < M3_TIME_TO_SLEEP)) {
        m3Reader_Fail(reader, m3_errorFormat, "a soft body is in a state that none can reach");
        return;
    }
    m3ClaimRuns(softs, slot);
    uint64_t count = m3ReadCount(reader, (uint64_t)soft->particleCount);
    while (count > 0 && readAnchor(reader, tables, softs, slot)) {
        count -= 1;
    }
}

void m3ReadSoftBodies(m3Reader* reader, m3State* state) {
    m3SoftBodies* softs = &state->systems.softBodies;
    m3Table tables[TABLE_COUNT];
    m3ReadSlots(reader, &softs->slots, "softBodyCapacity");
    for (int32_t i = 0; softs->slots.liveCount > 0 && i < TABLE_COUNT; ++i) {
        m3ReadTable(reader, schemas[i], tables + i);
    }
    for (int32_t slot = 0; slot < softs->slots.end && !m3Reader_Failed(reader); ++slot) {
        if (m3Slots_IsLive(&softs->slots, slot)) {
            readSoftBody(reader, tables, softs, slot);
        }
    }
}
