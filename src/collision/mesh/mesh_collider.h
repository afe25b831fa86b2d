// The calls of collision/collider.h for a mesh. They keep its promises.
//
// A mesh is a surface with a front. It stops what comes from the front, and lets through what comes
// from behind. It is always side A of a pair.
#pragma once

#include "collision/convex.h"
#include "geometry/mesh.h"

// Queries

// On the surface, from either side.
m3Vec3 m3Mesh_ClosestPoint(const m3Mesh* mesh, m3Vec3 point);

typedef struct m3Crossing {
    double fraction;
    int32_t triangle;
} m3Crossing;

// Where a ray first crosses a triangle from its front, or from behind, between two fractions.
// No ray slips between triangles that share an edge.
bool m3Mesh_FindCrossing(const m3Mesh* mesh, m3Vec3 origin, m3Vec3 translation, bool fromFront,
                         double from, double to, m3Crossing* crossing);

bool m3Mesh_CastRay(const m3Mesh* mesh, m3Vec3 origin, m3Vec3 translation, float maxFraction,
                    m3LocalHit* hit);

// A span runs from a front to the next back, or to the ray's end. A ray that meets a back first
// started inside.
void m3Mesh_Trace(const m3Mesh* mesh, m3Vec3 origin, m3Vec3 translation, m3SpanFn* visit,
                  void* context);

// Pairs

int32_t m3Mesh_Collide(m3MeshView view, const m3Collider* b, m3Transform bInA, float margin,
                       m3Patch patches[M3_MAX_PATCHES]);

// B is convex.
float m3Mesh_TimeOfImpact(const m3Mesh* mesh, const m3Collider* b, const m3Sweep* sweep);

// A triangle as a hull that has only vertices, which is all that m3CoreSupport and m3CoreDistance
// read. It points into itself, so it cannot be copied.
typedef struct m3TriangleHull {
    m3Hull hull;
    m3Vec3 vertices[3];
    m3QuadVec3 vertexQuad;
} m3TriangleHull;

static inline m3Collider m3Mesh_TriangleCollider(const m3Mesh* mesh, int32_t triangle,
                                                 m3TriangleHull* storage) {
    m3Vec3 a = storage->vertices[0] = m3Mesh_Corner(mesh, triangle, 0);
    m3Vec3 b = storage->vertices[1] = m3Mesh_Corner(mesh, triangle, 1);
    m3Vec3 c = storage->vertices[2] = m3Mesh_Corner(mesh, triangle, 2);
    storage->vertexQuad =
        (m3QuadVec3){{a.x, b.x, c.x, c.x}, {a.y, b.y, c.y, c.y}, {a.z, b.z, c.z, c.z}};
    storage->hull = (m3Hull){
        .vertexCount = 3, .vertices = storage->vertices, .vertexQuads = &storage->vertexQuad};
    return (m3Collider){.type = m3_hullCollider, .hull = &storage->hull};
}
