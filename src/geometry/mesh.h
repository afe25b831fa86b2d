// Triangle meshes, and height fields, which are meshes too.
//
// A mesh is immutable and a pure function of its source. It keeps that source, so that a snapshot
// can store it and build it again. Vertices at one position count as one, which tells each triangle
// its neighbours. A triangle with no area keeps its number, and takes part in nothing.
#pragma once

#include "core/memory.h"
#include "geometry/double3.h"

enum {
    M3_MESH_MAX_VERTICES = 65535,
    M3_MESH_MAX_TRIANGLES = 65535, // of those that are listed; a height field may have more
    M3_MESH_MAX_SIDE = 255,
    M3_NO_VERTEX = M3_MESH_MAX_VERTICES,

    // Only so many of the triangles on one vertex are looked at, which bounds the cost of any mesh.
    M3_MESH_MAX_FAN = 256,
};

// Metres, for each coordinate.
#define M3_MESH_EXTENT_LIMIT 1e8f

// The arrays need not be aligned.
typedef struct m3MeshSource {
    const void* points;    // m3Vec3s, or a height field's floats, row by row
    const void* triangles; // three uint16_t each
    int32_t pointCount, triangleCount;
    int32_t columnCount; // zero unless it is a height field, which lists no triangles
    float cellSize;      // likewise
} m3MeshSource;

// Counter-clockwise from the front. Edge k runs from corner k to the next.
typedef struct m3MeshFace {
    uint16_t corners[3];
    uint16_t across[3]; // the far corner of the triangle over each edge, or M3_NO_VERTEX
} m3MeshFace;

// Nodes are in depth-first order, so a branch's first child is the node after it.
typedef struct m3MeshNode {
    m3Aabb bounds;
    int32_t skip;  // the first node that is not under this one
    int32_t first; // in `order`; its triangles end where those of node `skip` begin
} m3MeshNode;

typedef struct m3Mesh {
    int32_t vertexCount, triangleCount;
    const m3Vec3* vertices;
    const m3MeshFace* faces;

    // Vertex v is on the triangles from fanStarts[v] up to fanStarts[v + 1].
    const int32_t* fanStarts;
    const int32_t* fans;

    int32_t nodeCount; // at least one; a last one follows that holds only `first`
    const m3MeshNode* nodes;
    const int32_t* order;

    m3MeshSource source;
    uint64_t hash;   // of the source
    int32_t holders; // its maker, and whoever has called m3Mesh_Hold
    m3Memory memory; // all of it
} m3Mesh;

static inline size_t m3MeshSource_PointBytes(const m3MeshSource* source) {
    return (size_t)source->pointCount * (source->columnCount > 0 ? sizeof(float) : sizeof(m3Vec3));
}
static inline size_t m3MeshSource_TriangleBytes(const m3MeshSource* source) {
    return (size_t)source->triangleCount * 3 * sizeof(uint16_t);
}

uint64_t m3MeshSource_Hash(const m3MeshSource* source);

// Whether it was built from this very source, bit for bit.
bool m3Mesh_HasSource(const m3Mesh* mesh, const m3MeshSource* source);

// Checks all of the source. A refusal sets `reason` to a phrase that names the cause, and is
// m3_errorInvalid, m3_errorLimit, or m3_errorCapacity when the allocator refuses.
m3Result m3BuildMesh(const m3Allocator* allocator, const m3MeshSource* source, m3Mesh** mesh,
                     const char** reason);

// The last holder to drop a mesh frees it.
static inline m3Mesh* m3Mesh_Hold(m3Mesh* mesh) {
    mesh->holders += 1;
    return mesh;
}
void m3Mesh_Drop(m3Mesh* mesh);

static inline m3Vec3 m3Mesh_Corner(const m3Mesh* mesh, int32_t triangle, int32_t corner) {
    return mesh->vertices[mesh->faces[triangle].corners[corner]];
}

// Towards the front, and twice as long as the triangle's area.
static inline m3Double3 m3Mesh_AreaVector(const m3Mesh* mesh, int32_t triangle) {
    m3Double3 first = m3Widen(m3Mesh_Corner(mesh, triangle, 0));
    return m3CrossD(m3SubD(m3Widen(m3Mesh_Corner(mesh, triangle, 1)), first),
                    m3SubD(m3Widen(m3Mesh_Corner(mesh, triangle, 2)), first));
}

static inline m3Aabb m3Mesh_TriangleBounds(const m3Mesh* mesh, int32_t triangle) {
    m3Vec3 a = m3Mesh_Corner(mesh, triangle, 0), b = m3Mesh_Corner(mesh, triangle, 1);
    m3Vec3 c = m3Mesh_Corner(mesh, triangle, 2);
    return (m3Aabb){m3MinEach(m3MinEach(a, b), c), m3MaxEach(m3MaxEach(a, b), c)};
}

// The tree, whose order of visits is a function of the mesh alone

// Gives a mesh that has its faces the tree of these triangles, which it puts in order. The caller
// then looks at `failed` in both memories.
void m3Mesh_BuildTree(m3Mesh* mesh, int32_t* triangles, int32_t count, m3Memory* scratch);

// Exact if the transform does not turn the mesh.
m3Aabb m3Mesh_Bounds(const m3Mesh* mesh, m3Transform transform);

// Returns false to end the visit.
typedef bool m3TriangleFn(int32_t triangle, void* context);

// Visits exactly the triangles whose bounds overlap a box.
void m3Mesh_Visit(const m3Mesh* mesh, m3Aabb box, m3TriangleFn* visit, void* context);

// A search for the triangle of least cost, which the callbacks keep track of.
typedef struct m3MeshSearch {
    double best; // no box that costs more than this is opened
    double (*costOf)(const struct m3MeshSearch* search, const m3Aabb* box); // at most its contents'
    void (*consider)(struct m3MeshSearch* search, int32_t triangle);
} m3MeshSearch;

void m3Mesh_Search(const m3Mesh* mesh, m3MeshSearch* search);
