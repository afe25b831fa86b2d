// The public calls that make and remove soft bodies.
#include "systems/soft/draft.h"
#include "world/world.h"

// In m.
#define SHORTEST_ROPE 0.001

static m3SoftBodies* softsOf(const m3World* world) {
    return &world->state->systems.softBodies;
}

static m3Result add(m3World* world, m3SoftDraft draft, const m3SoftBodyDef* def, m3SoftBodyId* id) {
    const m3Slots* slots = &softsOf(world)->slots;
    if (m3Slots_Room(slots) == 0) {
        return m3Refuse(world, m3_errorCapacity, "the world is full: its softBodyCapacity is %d",
                        slots->capacity);
    }
    if (draft.lacks) {
        return m3Refuse(world, m3_errorCapacity,
                        "the world is full: its %s leaves no room for this soft body", draft.lacks);
    }
    int32_t slot = m3AddSoftBody(&draft, def);
    *id = (m3SoftBodyId){slot + 1, slots->generations[slot]};
    return m3_success;
}

static bool isNear(m3Pos3 a, m3Pos3 b) {
    return m3MaxComponent(m3AbsEach(m3SubPos(a, b))) <= M3_OFFSET_LIMIT;
}

static m3Result checkCount(const m3World* world, const char* field, int64_t count) {
    if (count > M3_MAX_SOFT_PARTICLES) {
        return m3Misuse(world, m3_errorLimit, field, "makes %.0f particles, past the limit of %d",
                        (double)count, M3_MAX_SOFT_PARTICLES);
    }
    return m3_success;
}

m3Result m3CreateRopeOp(m3World* world, const m3SoftBodyDef* def, const m3RopeDef* rope,
                        m3SoftBodyId* id) {
    if (!isNear(rope->from, rope->to)) {
        return m3Misuse(world, m3_errorLimit, "rope.to", "is over %g m from the other end",
                        (double)M3_OFFSET_LIMIT);
    }
    float length = rope->length > 0.0f ? rope->length : m3Length(m3SubPos(rope->to, rope->from));
    if (length < SHORTEST_ROPE) {
        return m3Misuse(world, m3_errorInvalid, "rope.length",
                        "must be at least %g m, or else the ends that far apart", SHORTEST_ROPE);
    }
    return add(world, m3DraftRope(softsOf(world), rope, def->radius), def, id);
}

m3Result m3CreateClothOp(m3World* world, const m3SoftBodyDef* def, const m3ClothDef* cloth,
                         m3SoftBodyId* id) {
    m3Result result = checkCount(world, "cloth.rows", (int64_t)cloth->rows * cloth->columns);
    return result ? result : add(world, m3DraftCloth(softsOf(world), cloth), def, id);
}

m3Result m3CreateJellyOp(m3World* world, const m3SoftBodyDef* def, const m3JellyDef* jelly,
                         m3SoftBodyId* id) {
    int32_t counts[3];
    m3JellyCounts(jelly, counts);
    m3Result result =
        checkCount(world, "jelly.resolution", (int64_t)counts[0] * counts[1] * counts[2]);
    return result ? result : add(world, m3DraftJelly(softsOf(world), jelly), def, id);
}

static m3Result checkCorners(const m3World* world, const char* field, const uint16_t* corners,
                             int32_t count, int32_t particleCount) {
    for (int32_t i = 0; i < count; ++i) {
        if (corners[i] >= particleCount) {
            return m3Misuse(world, m3_errorInvalid, field,
                            "has an index past the last of the %d particles", particleCount);
        }
        for (int32_t k = 0; k < i; ++k) {
            if (corners[k] == corners[i]) {
                return m3Misuse(world, m3_errorInvalid, field, "has one that repeats a particle");
            }
        }
    }
    return m3_success;
}

static m3Result checkMesh(const m3World* world, const m3SoftMeshDef* mesh) {
    int32_t count = mesh->particleCount;
    if (count == 0) {
        return m3Misuse(world, m3_errorInvalid, "mesh.particles", "must have at least one point");
    }
    for (int32_t i = 1; i < count; ++i) {
        if (!isNear(mesh->particles[0], mesh->particles[i])) {
            return m3Misuse(world, m3_errorLimit, "mesh.particles",
                            "has one over %g m from the first", (double)M3_OFFSET_LIMIT);
        }
    }
    m3Result result = m3_success;
    for (int32_t i = 0; !result && i < mesh->linkCount; ++i) {
        result = checkCorners(world, "mesh.links", mesh->links[i].particles, 2, count);
    }
    for (int32_t i = 0; !result && i < mesh->triangleCount; ++i) {
        result = checkCorners(world, "mesh.triangles", mesh->triangles[i].vertices, 3, count);
    }
    for (int32_t i = 0; !result && i < mesh->tetrahedronCount; ++i) {
        result = checkCorners(world, "mesh.tetrahedra", mesh->tetrahedra[i].particles, 4, count);
    }
    return result;
}

static m3Result checkPressure(const m3World* world, const char* field, const m3SoftBody* soft,
                              float pressure) {
    if (pressure > 0.0f && soft->restVolume == 0.0f) {
        return m3Misuse(world, m3_errorInvalid, field,
                        "needs triangles that close a volume, counter-clockwise from outside");
    }
    return m3_success;
}

m3Result m3CreateSoftBodyOp(m3World* world, const m3SoftBodyDef* def, const m3SoftMeshDef* mesh,
                            m3SoftBodyId* id) {
    m3Result result = checkMesh(world, mesh);
    if (result) {
        return result;
    }
    m3SoftDraft draft = m3DraftMesh(softsOf(world), mesh, def->radius);
    if (!draft.lacks) {
        result = checkPressure(world, "mesh.pressure", &draft.soft, mesh->pressure);
    }
    return result ? result : add(world, draft, def, id);
}

m3Result m3SoftBody_SetPressureOp(m3World* world, int32_t softBody, float pressure) {
    m3SoftBody* soft = softsOf(world)->bodies + softBody;
    m3Result result = checkPressure(world, "pressure", soft, pressure);
    if (!result) {
        soft->pressure = pressure;
        m3WakeSoftBody(soft);
    }
    return result;
}

m3Result m3DestroySoftBodyOp(m3World* world, int32_t softBody) {
    m3RemoveSoftBody(softsOf(world), softBody);
    return m3_success;
}
