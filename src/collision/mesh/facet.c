#include "collision/mesh/facet.h"

// Metres by which a wall stands out from a concave edge.
#define CREASE_SKIRT (4.0f * M3_LINEAR_SLOP)

// The sine of the angle at which an edge may run up from a contact. A face that lies on a ridge
// tilts along it a little before another axis takes over.
#define STEEPEST_EDGE 0.1f

// An open edge pushes along normals that are turned no further than this cosine from the front.
#define OPEN_EDGE_COSINE (-0.7f)

// The offset is found in doubles, so the plane is exact near the shape, however far its point is.
static m3Plane planeThrough(const m3Facet* facet, m3Double3 normal, m3Vec3 point) {
    double offset = m3DotD(normal, m3SubD(m3Widen(point), m3Widen(facet->frame->position)));
    return (m3Plane){m3MulTransposedMV(facet->frame->rotation, m3Narrow(normal)), (float)offset};
}

m3Facet m3MakeFacet(const m3Mesh* mesh, int32_t triangle, const m3Frame* frame) {
    m3Facet facet = {.mesh = mesh, .triangle = triangle, .frame = frame};
    m3Double3 normal = m3NormalizeD(m3Mesh_AreaVector(mesh, triangle));
    facet.plane = planeThrough(&facet, normal, m3Mesh_Corner(mesh, triangle, 0));
    return facet;
}

// Whether a way along the mesh climbs, when `up` is a unit vector.
static bool rises(m3Vec3 way, m3Vec3 up) {
    float height = m3Dot(way, up);
    return height > 0.0f &&
           height * height > M3_IGNORED_RISE * M3_IGNORED_RISE * m3LengthSquared(way);
}

// Along the neighbour, square to the edge.
static m3Vec3 wayAcross(const m3Facet* facet, int32_t edge) {
    const m3Mesh* mesh = facet->mesh;
    m3Vec3 tail = m3Mesh_Corner(mesh, facet->triangle, edge);
    m3Vec3 along = m3Normalize(m3Sub(m3Mesh_Corner(mesh, facet->triangle, (edge + 1) % 3), tail));
    m3Vec3 offset = m3Sub(mesh->vertices[mesh->faces[facet->triangle].across[edge]], tail);
    return m3MulAdd(offset, -m3Dot(offset, along), along);
}

static bool isOpenEdge(const m3Facet* facet, int32_t edge) {
    return facet->mesh->faces[facet->triangle].across[edge] == M3_NO_VERTEX;
}

void m3Facet_Outline(m3Facet* facet, bool isClear) {
    const m3Frame* frame = facet->frame;
    m3Double3 area = m3Mesh_AreaVector(facet->mesh, facet->triangle);
    m3Vec3 normal = m3MulMV(frame->rotation, facet->plane.normal);
    for (int32_t k = 0; k < 3; ++k) {
        m3Vec3 tail = m3Mesh_Corner(facet->mesh, facet->triangle, k);
        m3Vec3 head = m3Mesh_Corner(facet->mesh, facet->triangle, (k + 1) % 3);
        m3Double3 outward = m3NormalizeD(m3CrossD(m3SubD(m3Widen(head), m3Widen(tail)), area));
        facet->corners[k] = m3MulTransposedMV(frame->rotation, m3Sub(tail, frame->position));
        facet->walls[k] = planeThrough(facet, outward, tail);
        if (isClear && !isOpenEdge(facet, k) && rises(wayAcross(facet, k), normal)) {
            facet->walls[k].offset += CREASE_SKIRT;
        }
    }
}

// Whether the triangle itself falls away from an edge that is about level.
static bool isBeyondEdge(const m3Facet* facet, int32_t edge, m3Vec3 up) {
    m3Vec3 outward = facet->walls[edge].normal;
    return m3Dot(outward, up) >= -M3_IGNORED_RISE &&
           m3Abs(m3Dot(m3Cross(facet->plane.normal, outward), up)) <= STEEPEST_EDGE;
}

// Whether no edge climbs from a corner. Around a closed one each neighbour is met twice, so their
// numbers cancel.
static bool isSummit(const m3Facet* facet, int32_t corner, m3Vec3 up, bool* isOpen) {
    const m3Mesh* mesh = facet->mesh;
    uint32_t vertex = mesh->faces[facet->triangle].corners[corner], unmatched = 0;
    const int32_t* fan = &mesh->fanStarts[vertex];
    for (int32_t i = fan[0]; i < m3MinInt(fan[1], fan[0] + M3_MESH_MAX_FAN); ++i) {
        unmatched ^= vertex;
        for (int32_t k = 0; k < 3; ++k) {
            uint32_t other = mesh->faces[mesh->fans[i]].corners[k];
            if (rises(m3Sub(mesh->vertices[other], mesh->vertices[vertex]), up)) {
                return false;
            }
            unmatched ^= other;
        }
    }
    *isOpen = unmatched != 0;
    return true;
}

bool m3Facet_Permits(const m3Facet* facet, uint32_t feature, m3Vec3 normal, bool isGrazing) {
    m3Vec3 up = m3MulMV(facet->frame->rotation, normal);
    int32_t index = (int32_t)(feature & 3u);
    bool isOpen = false, fallsAway = false;
    if (feature & M3_EDGE_FEATURE) {
        isOpen = isOpenEdge(facet, index);
        fallsAway =
            isBeyondEdge(facet, index, normal) && (isOpen || !rises(wayAcross(facet, index), up));
    } else if (feature & M3_VERTEX_FEATURE) {
        fallsAway = isSummit(facet, index, up, &isOpen);
    }

    // A normal that is behind this triangle is left to a neighbour that it is in front of.
    float cosine = m3Dot(normal, facet->plane.normal);
    return fallsAway &&
           (isOpen ? !isGrazing && cosine > OPEN_EDGE_COSINE : cosine > -M3_IGNORED_RISE);
}

bool m3Facet_Believes(const m3Facet* facet, const m3Touch* touch, m3Vec3 center, float separation) {
    return m3Facet_IsUnder(facet, center) ||
           touch->separation >= 2.0f * m3Min(separation, 0.0f) - M3_LINEAR_SLOP;
}

void m3Facet_Touch(m3Facet* facet, const m3Collider* convex, float margin, m3Touch* touch) {
    if (convex->type == m3_sphereCollider) {
        m3Sphere ball = convex->sphere;
        m3Facet_TouchRound(facet, (m3Capsule){ball.center, ball.center, ball.radius}, margin,
                           touch);
    } else if (convex->type == m3_capsuleCollider) {
        m3Facet_TouchRound(facet, convex->capsule, margin, touch);
    } else {
        m3BoxHull storage;
        m3Facet_TouchHull(facet, m3AsHull(convex, &storage), margin, touch);
    }
}
