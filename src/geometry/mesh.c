// Builds a mesh: checks and copies the source, joins equal vertices, and finds each edge's
// neighbour.
#include "geometry/mesh.h"

#include <string.h>

#include "core/hash.h"
#include "core/sort.h"

// A triangle has no area if its height is less than this share of its longest edge.
#define THINNEST 1e-7

typedef struct Builder {
    m3Mesh* mesh;
    m3Memory scratch;
    m3MeshFace* faces;
    int32_t* sound; // the triangles that have area
    int32_t soundCount;
    const char* reason;
} Builder;

uint64_t m3MeshSource_Hash(const m3MeshSource* source) {
    uint64_t hash = m3HashBytes((uint64_t)source->columnCount, &source->cellSize, sizeof(float));
    hash = m3HashBytes(hash, source->points, m3MeshSource_PointBytes(source));
    return source->triangleCount == 0
               ? hash
               : m3HashBytes(hash, source->triangles, m3MeshSource_TriangleBytes(source));
}

bool m3Mesh_HasSource(const m3Mesh* mesh, const m3MeshSource* source) {
    const m3MeshSource* own = &mesh->source;
    return own->pointCount == source->pointCount && own->triangleCount == source->triangleCount &&
           own->columnCount == source->columnCount && own->cellSize == source->cellSize &&
           memcmp(own->points, source->points, m3MeshSource_PointBytes(own)) == 0 &&
           (own->triangleCount == 0 ||
            memcmp(own->triangles, source->triangles, m3MeshSource_TriangleBytes(own)) == 0);
}

static m3Result refuse(Builder* builder, m3Result result, const char* reason) {
    builder->reason = reason;
    return result;
}

static m3Result checkMemory(Builder* builder) {
    bool failed = builder->scratch.failed || builder->mesh->memory.failed;
    return failed ? refuse(builder, m3_errorCapacity, "the allocator refused") : m3_success;
}

static bool isWithin(int32_t count, int32_t least, int32_t most) {
    return count >= least && count <= most;
}

static bool hasSoundCounts(const m3MeshSource* source) {
    if (source->columnCount == 0) {
        return isWithin(source->pointCount, 3, M3_MESH_MAX_VERTICES) &&
               isWithin(source->triangleCount, 1, M3_MESH_MAX_TRIANGLES) &&
               source->cellSize == 0.0f;
    }
    return isWithin(source->columnCount, 2, M3_MESH_MAX_SIDE) &&
           isWithin(source->pointCount / source->columnCount, 2, M3_MESH_MAX_SIDE) &&
           source->pointCount % source->columnCount == 0 && source->triangleCount == 0 &&
           source->cellSize > 0.0f;
}

static const void* keep(m3Mesh* mesh, const void* bytes, size_t size) {
    void* copy = size > 0 ? m3Reserve(&mesh->memory, size, 1) : NULL;
    return copy ? memcpy(copy, bytes, size) : NULL;
}

// Each cell is cut along the diagonal from its corner of least x and z.
static m3Result layOutField(Builder* builder) {
    m3Mesh* mesh = builder->mesh;
    m3Vec3* vertices = m3Reserve(&mesh->memory, (size_t)mesh->vertexCount, sizeof *vertices);
    if (!vertices) {
        return checkMemory(builder);
    }
    const float* heights = mesh->source.points;
    int32_t columns = mesh->source.columnCount;
    float size = mesh->source.cellSize;
    m3MeshFace* face = builder->faces;
    for (int32_t i = 0; i < mesh->vertexCount; ++i) {
        int32_t x = i % columns, z = i / columns;
        vertices[i] = (m3Vec3){(float)x * size, heights[i], (float)z * size};
        if (x > 0 && z > 0) {
            uint16_t first = (uint16_t)(i - columns - 1), last = (uint16_t)i;
            *face++ = (m3MeshFace){.corners = {first, (uint16_t)(i - 1), last}};
            *face++ = (m3MeshFace){.corners = {first, last, (uint16_t)(i - columns)}};
        }
    }
    mesh->vertices = vertices;
    return m3_success;
}

static uint64_t keyOf(m3Vec3 position) {
    m3Vec3 plain = m3Add(position, M3_ZERO_VEC3); // -0 becomes 0
    return m3HashBytes(0, &plain, sizeof plain);
}

// Each corner becomes the lowest vertex at its position.
static m3Result weldTriangles(Builder* builder) {
    m3Mesh* mesh = builder->mesh;
    mesh->vertices = mesh->source.points;
    m3Keyed* byPosition = m3Reserve(&builder->scratch, (size_t)mesh->vertexCount, sizeof(m3Keyed));
    uint16_t* lowest = m3Reserve(&builder->scratch, (size_t)mesh->vertexCount, sizeof *lowest);
    if (builder->scratch.failed) {
        return checkMemory(builder);
    }
    for (int32_t i = 0; i < mesh->vertexCount; ++i) {
        byPosition[i] = (m3Keyed){keyOf(mesh->vertices[i]), i};
    }
    m3SortKeyed(byPosition, mesh->vertexCount);
    for (int32_t i = 0, first = byPosition[0].value; i < mesh->vertexCount; ++i) {
        int32_t vertex = byPosition[i].value;
        first = m3IsZero(m3Sub(mesh->vertices[vertex], mesh->vertices[first])) ? first : vertex;
        lowest[vertex] = (uint16_t)first;
    }

    const uint16_t* indices = mesh->source.triangles;
    for (int32_t i = 0; i < 3 * mesh->triangleCount; ++i) {
        if (indices[i] >= mesh->vertexCount) {
            return refuse(builder, m3_errorInvalid, "a triangle names a vertex that it lacks");
        }
        builder->faces[i / 3].corners[i % 3] = lowest[indices[i]];
    }
    return m3_success;
}

static m3Result takeSource(Builder* builder, const m3MeshSource* source) {
    m3Mesh* mesh = builder->mesh;
    int32_t columns = source->columnCount;
    mesh->vertexCount = source->pointCount;
    mesh->triangleCount = columns == 0 ? source->triangleCount
                                       : 2 * (columns - 1) * (source->pointCount / columns - 1);
    mesh->hash = m3MeshSource_Hash(source);
    mesh->source = *source;
    mesh->source.points = keep(mesh, source->points, m3MeshSource_PointBytes(source));
    mesh->source.triangles = keep(mesh, source->triangles, m3MeshSource_TriangleBytes(source));
    mesh->faces = M3_RESERVE(&mesh->memory, builder->faces, mesh->triangleCount);
    if (mesh->memory.failed) {
        return checkMemory(builder);
    }
    return columns > 0 ? layOutField(builder) : weldTriangles(builder);
}

static bool hasArea(const m3Mesh* mesh, int32_t triangle) {
    double longest = 0.0;
    for (int32_t k = 0; k < 3; ++k) {
        m3Double3 edge = m3SubD(m3Widen(m3Mesh_Corner(mesh, triangle, (k + 1) % 3)),
                                m3Widen(m3Mesh_Corner(mesh, triangle, k)));
        longest = m3MaxDouble(longest, m3DotD(edge, edge));
    }
    m3Double3 area = m3Mesh_AreaVector(mesh, triangle);
    return m3LengthD(area) > THINNEST * longest;
}

static m3Result findSoundTriangles(Builder* builder) {
    const m3Mesh* mesh = builder->mesh;
    for (int32_t i = 0; i < mesh->vertexCount; ++i) {
        m3Vec3 size = m3AbsEach(mesh->vertices[i]);
        if (!(size.x <= M3_MESH_EXTENT_LIMIT && size.y <= M3_MESH_EXTENT_LIMIT &&
              size.z <= M3_MESH_EXTENT_LIMIT)) {
            return refuse(builder, m3_errorLimit, "a vertex is past the limit");
        }
    }
    if (!M3_RESERVE(&builder->mesh->memory, builder->sound, mesh->triangleCount)) {
        return checkMemory(builder);
    }
    for (int32_t triangle = 0; triangle < mesh->triangleCount; ++triangle) {
        if (hasArea(mesh, triangle)) {
            builder->sound[builder->soundCount++] = triangle;
        }
    }
    return builder->soundCount > 0 ? m3_success
                                   : refuse(builder, m3_errorInvalid, "no triangle has any area");
}

static m3Result gatherFans(Builder* builder) {
    m3Mesh* mesh = builder->mesh;
    int32_t *starts, *fans;
    mesh->fanStarts = M3_RESERVE(&mesh->memory, starts, mesh->vertexCount + 1);
    mesh->fans = M3_RESERVE(&mesh->memory, fans, 3 * builder->soundCount);
    if (mesh->memory.failed) {
        return checkMemory(builder);
    }
    memset(starts, 0, (size_t)(mesh->vertexCount + 1) * sizeof *starts);
    for (int32_t i = 0; i < 3 * builder->soundCount; ++i) {
        starts[mesh->faces[builder->sound[i / 3]].corners[i % 3]] += 1;
    }
    for (int32_t vertex = 1; vertex <= mesh->vertexCount; ++vertex) {
        starts[vertex] += starts[vertex - 1];
    }
    for (int32_t i = 3 * builder->soundCount - 1; i >= 0; --i) {
        int32_t triangle = builder->sound[i / 3];
        fans[--starts[mesh->faces[triangle].corners[i % 3]]] = triangle;
    }
    return m3_success;
}

// How far a neighbour with this far corner turns up from an edge: from -2, when it folds back under
// the triangle, through 0 when it is flat, to 2. It grows with the angle.
static double riseOver(const m3Mesh* mesh, int32_t triangle, int32_t edge, uint16_t far) {
    m3Double3 tail = m3Widen(m3Mesh_Corner(mesh, triangle, edge));
    m3Double3 along = m3SubD(m3Widen(m3Mesh_Corner(mesh, triangle, (edge + 1) % 3)), tail);
    m3Double3 normal = m3NormalizeD(m3Mesh_AreaVector(mesh, triangle));
    m3Double3 offset = m3SubD(m3Widen(mesh->vertices[far]), tail);
    double up = m3DotD(offset, normal), out = m3DotD(offset, m3NormalizeD(m3CrossD(along, normal)));
    double turn = 1.0 - out / (fabs(up) + fabs(out));
    return up > 1e-6 * fabs(out) ? turn : -turn;
}

// Of the triangles that run back along an edge, the one that rises most bounds the open space.
static uint16_t findAcross(const m3Mesh* mesh, int32_t triangle, int32_t edge) {
    const uint16_t* own = mesh->faces[triangle].corners;
    uint16_t tail = own[edge], head = own[(edge + 1) % 3], best = M3_NO_VERTEX;
    const int32_t *tailFan = &mesh->fanStarts[tail], *headFan = &mesh->fanStarts[head];
    const int32_t* fan = tailFan[1] - tailFan[0] < headFan[1] - headFan[0] ? tailFan : headFan;
    for (int32_t i = fan[0]; i < m3MinInt(fan[1], fan[0] + M3_MESH_MAX_FAN); ++i) {
        const uint16_t* other = mesh->faces[mesh->fans[i]].corners;
        int32_t at = other[0] == head ? 0 : other[1] == head ? 1 : 2;
        uint16_t far = other[(at + 2) % 3];
        if (other[at] == head && other[(at + 1) % 3] == tail && far != best &&
            (best == M3_NO_VERTEX ||
             riseOver(mesh, triangle, edge, far) > riseOver(mesh, triangle, edge, best))) {
            best = far;
        }
    }
    return best;
}

static m3Result build(Builder* builder, const m3MeshSource* source) {
    m3Result result = takeSource(builder, source);
    if (result == m3_success) {
        result = findSoundTriangles(builder);
    }
    if (result == m3_success) {
        result = gatherFans(builder);
    }
    if (result != m3_success) {
        return result;
    }
    for (int32_t i = 0; i < 3 * builder->soundCount; ++i) {
        int32_t triangle = builder->sound[i / 3];
        builder->faces[triangle].across[i % 3] = findAcross(builder->mesh, triangle, i % 3);
    }
    m3Mesh_BuildTree(builder->mesh, builder->sound, builder->soundCount, &builder->scratch);
    return checkMemory(builder);
}

m3Result m3BuildMesh(const m3Allocator* allocator, const m3MeshSource* source, m3Mesh** mesh,
                     const char** reason) {
    if (!hasSoundCounts(source)) {
        *reason = "its sizes are out of range";
        return m3_errorInvalid;
    }
    m3Mesh draft = {.holders = 1, .memory = {.allocator = *allocator}};
    Builder builder = {.mesh = &draft, .scratch = {.allocator = *allocator}};
    *mesh = m3Reserve(&draft.memory, 1, sizeof draft);
    m3Result result = build(&builder, source);
    m3ReleaseAll(&builder.scratch);
    if (result == m3_success) {
        **mesh = draft;
    } else {
        m3ReleaseAll(&draft.memory);
        *mesh = NULL;
        *reason = builder.reason;
    }
    return result;
}

void m3Mesh_Drop(m3Mesh* mesh) {
    if (--mesh->holders == 0) {
        m3Memory memory = mesh->memory; // the mesh is in one of its own reservations
        m3ReleaseAll(&memory);
    }
}
