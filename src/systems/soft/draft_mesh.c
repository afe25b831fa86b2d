// A soft body of any form: every edge becomes a link, and every hinge of the skin a bend.
#include "systems/soft/draft.h"
#include "systems/soft/solver.h"

typedef struct Edges {
    m3Keyed* items; // the key is the two ends, lower first; the value a triangle's third corner
    int32_t count;
} Edges;

static void addEdge(Edges* edges, int32_t a, int32_t b, int32_t across) {
    edges->items[edges->count++] =
        (m3Keyed){(uint64_t)m3MinInt(a, b) << 16 | (uint64_t)m3MaxInt(a, b), across};
}

static Edges sortedEdges(const m3SoftBodies* softs, const m3SoftMeshDef* mesh) {
    Edges edges = {softs->scratch->edges, 0};
    for (int32_t i = 0; i < mesh->linkCount; ++i) {
        addEdge(&edges, mesh->links[i].particles[0], mesh->links[i].particles[1], M3_NONE);
    }
    for (int32_t i = 0; i < mesh->triangleCount; ++i) {
        const uint16_t* corners = mesh->triangles[i].vertices;
        for (int32_t k = 0; k < 3; ++k) {
            addEdge(&edges, corners[k], corners[(k + 1) % 3], corners[(k + 2) % 3]);
        }
    }
    for (int32_t i = 0; i < mesh->tetrahedronCount; ++i) {
        const uint16_t* corners = mesh->tetrahedra[i].particles;
        for (int32_t k = 0; k < 3; ++k) {
            addEdge(&edges, corners[k], corners[(k + 1) % 3], M3_NONE);
            addEdge(&edges, corners[k], corners[3], M3_NONE);
        }
    }
    m3SortKeyed(edges.items, edges.count);
    return edges;
}

static void draftEdges(m3SoftDraft* draft, const m3SoftMeshDef* mesh) {
    Edges edges = sortedEdges(draft->softs, mesh);
    const m3Keyed* items = edges.items;
    for (int32_t i = 0; i < edges.count; ++i) {
        if (i == 0 || items[i].key != items[i - 1].key) {
            m3DraftLink(draft, (int32_t)(items[i].key >> 16), (int32_t)(items[i].key & 0xffff),
                        mesh->stiffness);
        }
    }
    for (int32_t i = 1; i < edges.count; ++i) {
        if (items[i].key == items[i - 1].key && items[i - 1].value != M3_NONE &&
            items[i].value != items[i - 1].value) {
            m3DraftBend(draft,
                        (int32_t[4]){(int32_t)(items[i].key >> 16),
                                     (int32_t)(items[i].key & 0xffff), items[i - 1].value,
                                     items[i].value},
                        mesh->bendStiffness);
        }
    }
}

// The volume of a tetrahedron, of a triangle as a sheet, or of a link as a cord.
static double volumeOf(const m3Pos3* places, const uint16_t* corners, int32_t count,
                       double radius) {
    m3Double3 edges[3];
    for (int32_t i = 1; i < count; ++i) {
        edges[i - 1] = m3Between(places[corners[0]], places[corners[i]]);
    }
    if (count == 2) {
        return M3_PI * radius * radius * m3LengthD(edges[0]);
    }
    m3Double3 base = m3CrossD(edges[0], edges[1]);
    return count == 3 ? 0.5 * M3_SKIN_THICKNESS * m3LengthD(base)
                      : fabs(m3DotD(base, edges[2])) / 6.0;
}

static void share(const m3SoftDraft* draft, const m3SoftMeshDef* mesh, const uint16_t* corners,
                  int32_t count, double radius) {
    double each = volumeOf(mesh->particles, corners, count, radius) / count;
    for (int32_t i = 0; i < count; ++i) {
        draft->particles[corners[i]].mass += (float)each;
    }
}

// Links weigh something only when they are all that there is. A particle with nothing is a ball.
static void shareVolume(const m3SoftDraft* draft, const m3SoftMeshDef* mesh, double radius) {
    for (int32_t i = 0; i < mesh->tetrahedronCount; ++i) {
        share(draft, mesh, mesh->tetrahedra[i].particles, 4, radius);
    }
    for (int32_t i = 0; mesh->tetrahedronCount == 0 && i < mesh->triangleCount; ++i) {
        share(draft, mesh, mesh->triangles[i].vertices, 3, radius);
    }
    for (int32_t i = 0; mesh->tetrahedronCount + mesh->triangleCount == 0 && i < mesh->linkCount;
         ++i) {
        share(draft, mesh, mesh->links[i].particles, 2, radius);
    }
    for (int32_t i = 0; i < mesh->particleCount; ++i) {
        if (draft->particles[i].mass == 0.0f) {
            draft->particles[i].mass = (float)(4.0 / 3.0 * M3_PI * radius * radius * radius);
        }
    }
}

m3SoftDraft m3DraftMesh(m3SoftBodies* softs, const m3SoftMeshDef* mesh, float radius) {
    m3SoftDraft draft = m3BeginSoftDraft(softs, mesh->particleCount);
    int32_t edgeCount = mesh->linkCount + 3 * mesh->triangleCount + 6 * mesh->tetrahedronCount;
    if (!draft.lacks && edgeCount > M3_EDGES_PER_ELEMENT * softs->elementCapacity) {
        draft.lacks = "softElementCapacity";
    }
    if (draft.lacks) {
        return draft;
    }
    for (int32_t i = 0; i < mesh->particleCount; ++i) {
        draft.particles[i].position = mesh->particles[i];
    }
    shareVolume(&draft, mesh, radius);
    draftEdges(&draft, mesh);
    for (int32_t i = 0; i < mesh->tetrahedronCount; ++i) {
        const uint16_t* four = mesh->tetrahedra[i].particles;
        m3DraftVolume(&draft, (int32_t[4]){four[0], four[1], four[2], four[3]},
                      mesh->volumeStiffness);
    }
    for (int32_t i = 0; i < mesh->triangleCount; ++i) {
        const uint16_t* three = mesh->triangles[i].vertices;
        m3DraftTriangle(&draft, three[0], three[1], three[2]);
    }
    m3SealSkin(&draft);
    draft.soft.pressure = mesh->pressure;
    return draft;
}
