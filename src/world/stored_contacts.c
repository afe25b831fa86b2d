// The cache of the dynamics: fat bounds, contacts and manifolds.
#include "dynamics/stored.h"
#include "world/stored.h"

#define CONTACT(member, ...) M3_STORED(m3StoredContact, member, __VA_ARGS__)
#define MANIFOLD(member, ...) M3_STORED(m3Manifold, member, __VA_ARGS__)
#define FORCES(member, ...) M3_STORED(m3Forces, member, __VA_ARGS__)

// For a vector whose length is 1, but for rounding.
#define UNIT .limit = 1.1

static const m3Field boundsFields[] = {
    M3_STORED(m3Bounds, lower, .limit = M3_CAST_LIMIT),
    M3_STORED(m3Bounds, upper, .limit = M3_CAST_LIMIT),
};

static const m3Field contactFields[] = {
    CONTACT(reference.position, .limit = M3_CAST_LIMIT),
    CONTACT(reference.rotation, .isOptional = true),
    CONTACT(shapeA, M3_FROM(0)),
    CONTACT(shapeB, M3_FROM(0)),
    CONTACT(slack, M3_FROM(0)),
    CONTACT(hint, M3_ANY),
    CONTACT(isTouching, M3_ANY),
    CONTACT(manifoldCount, M3_RANGE(0, M3_MAX_PATCHES)),
    CONTACT(buckets, M3_ANY),
};

static const m3Field manifoldFields[] = {
    MANIFOLD(normalA, UNIT),
    MANIFOLD(tangentA, UNIT),
    MANIFOLD(friction, M3_FROM(0), .limit = M3_RATIO_LIMIT),
    MANIFOLD(restitution, M3_FROM(0), .limit = M3_RATIO_LIMIT),
    MANIFOLD(anchorB, M3_ANY),
    MANIFOLD(normalB, UNIT),
    MANIFOLD(twistRadius, M3_FROM(0)),
    MANIFOLD(impulseCap, M3_FROM(0)),
    MANIFOLD(arms1, M3_ANY),
    MANIFOLD(arms2, M3_ANY),
    MANIFOLD(separations, M3_ANY),
    MANIFOLD(ids, M3_ANY),
};

static const m3Field forcesFields[] = {
    FORCES(normal, M3_FROM(0)), FORCES(friction, M3_ANY),          FORCES(load, M3_FROM(0)),
    FORCES(slips, M3_ANY),      FORCES(rollingRadius, M3_FROM(0)), FORCES(rolling, M3_ANY),
};

static const m3Schema boundsTable = M3_TABLE("bounds", m3Bounds, boundsFields);
static const m3Schema contactTable = M3_TABLE("contact", m3StoredContact, contactFields);
static const m3Schema manifoldTable = M3_TABLE("manifold", m3Manifold, manifoldFields);
static const m3Schema forcesTable = M3_TABLE("forces", m3Forces, forcesFields);

void m3WriteFatBounds(m3Writer* writer, const m3State* state) {
    const m3Slots* slots = &state->dynamics.shapeSlots;
    m3Table table;
    m3WriteTable(writer, &boundsTable, &table);
    for (int32_t slot = 0; slot < slots->end; ++slot) {
        if (m3Slots_IsLive(slots, slot)) {
            m3WriteRow(writer, &table, &state->dynamics.shapes[slot].fatBounds);
        }
    }
}

void m3ReadFatBounds(m3Reader* reader, m3State* state) {
    const m3Slots* slots = &state->dynamics.shapeSlots;
    m3Table table;
    m3ReadTable(reader, &boundsTable, &table);
    for (int32_t slot = 0; slot < slots->end && !m3Reader_Failed(reader); ++slot) {
        if (m3Slots_IsLive(slots, slot)) {
            m3ReadRow(reader, &table, &state->dynamics.shapes[slot].fatBounds);
        }
    }
}

typedef struct Tables {
    m3Table contact, manifold, forces;
} Tables;

static void writeContact(m3Writer* writer, const Tables* tables, const m3Dynamics* dynamics,
                         int32_t slot) {
    m3StoredContact stored = m3StoreContact(&dynamics->contacts[slot]);
    m3WriteRow(writer, &tables->contact, &stored);
    for (int32_t i = 0; i < stored.manifoldCount; ++i) {
        m3WriteRow(writer, &tables->manifold, m3ManifoldOf(dynamics, slot, i));
        m3WriteRow(writer, &tables->forces, m3ForcesOf(dynamics, slot, i));
    }
}

void m3WriteContacts(m3Writer* writer, const m3State* state) {
    const m3Dynamics* dynamics = &state->dynamics;
    const m3Slots* slots = &dynamics->contactSlots;
    Tables tables;
    m3WriteTable(writer, &contactTable, &tables.contact);
    m3WriteTable(writer, &manifoldTable, &tables.manifold);
    m3WriteTable(writer, &forcesTable, &tables.forces);
    m3WriteCount(writer, (uint64_t)slots->liveCount);

    // The size is the same in any order, so measuring spares itself the sort.
    if (writer->purpose == m3_measuring) {
        for (int32_t slot = 0; slot < slots->end; ++slot) {
            if (m3Slots_IsLive(slots, slot)) {
                writeContact(writer, &tables, dynamics, slot);
            }
        }
        return;
    }
    int32_t count = m3ListContacts(dynamics);
    for (int32_t i = 0; i < count; ++i) {
        writeContact(writer, &tables, dynamics, dynamics->scratch.keyed[i].value);
    }
}

static void readContact(m3Reader* reader, const Tables* tables, m3Dynamics* dynamics) {
    m3StoredContact stored;
    m3Manifold manifolds[M3_MAX_PATCHES];
    m3Forces forces[M3_MAX_PATCHES];
    if (!m3ReadRow(reader, &tables->contact, &stored)) {
        return;
    }
    for (int32_t i = 0; i < stored.manifoldCount; ++i) {
        if (!m3ReadRow(reader, &tables->manifold, &manifolds[i]) ||
            !m3ReadRow(reader, &tables->forces, &forces[i])) {
            return;
        }
    }
    const m3SpareManifolds* spares = &dynamics->spares;
    if (stored.manifoldCount - 1 > spares->limit - spares->end) {
        m3Reader_Fail(reader, m3_errorCapacity, "it needs a larger manifoldCapacity");
        return;
    }
    const char* fault = m3RestoreContact(dynamics, &stored, manifolds, forces);
    if (fault) {
        m3Reader_Fail(reader, m3_errorFormat, "%s", fault);
    }
}

void m3ReadContacts(m3Reader* reader, m3State* state) {
    m3Dynamics* dynamics = &state->dynamics;
    Tables tables;
    m3ReadTable(reader, &contactTable, &tables.contact);
    m3ReadTable(reader, &manifoldTable, &tables.manifold);
    m3ReadTable(reader, &forcesTable, &tables.forces);
    size_t count = (size_t)m3ReadCount(reader, m3Reader_Left(reader));
    if (count > (size_t)dynamics->contactSlots.capacity) {
        m3Reader_Fail(reader, m3_errorCapacity,
                      "it needs a pairCapacity of %zu, and the world's is %d", count,
                      dynamics->contactSlots.capacity);
    }
    for (size_t i = 0; i < count && !m3Reader_Failed(reader); ++i) {
        readContact(reader, &tables, dynamics);
    }
}
