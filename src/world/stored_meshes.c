// What follows the row of a mesh or a height field: its source, then its paint.
//
// A shared source is stored with its first user, and the later ones name that shape. A hash takes
// in only the hashes that meshes and paints keep of themselves.
#include "world/stored.h"

#define SURFACE(member, ...) M3_STORED(m3Surface, member, __VA_ARGS__)

static const m3Field surfaceFields[] = {
    SURFACE(friction, M3_FROM(0), .limit = M3_RATIO_LIMIT),
    SURFACE(restitution, M3_FROM(0), .limit = M3_RATIO_LIMIT),
    SURFACE(rollingResistance, M3_FROM(0), .limit = M3_RATIO_LIMIT),
    SURFACE(velocity, .limit = M3_SPEED_LIMIT),
};

static const m3Schema surfaceTable = M3_TABLE("mesh material", m3Surface, surfaceFields);

static void writeSource(m3Writer* writer, const m3MeshSource* source) {
    m3WriteCount(writer, (uint64_t)source->pointCount);
    m3WriteCount(writer, (uint64_t)source->triangleCount);
    m3WriteCount(writer, (uint64_t)source->columnCount);
    M3_WRITE(writer, source->cellSize);
    m3Write(writer, source->points, m3MeshSource_PointBytes(source));
    m3Write(writer, source->triangles, m3MeshSource_TriangleBytes(source));
}

static void readSource(m3Reader* reader, m3Meshes* meshes, int32_t* slot) {
    m3MeshSource source = {0};
    source.pointCount = (int32_t)m3ReadCount(reader, M3_MAX_MESH_VERTICES);
    source.triangleCount = (int32_t)m3ReadCount(reader, M3_MAX_MESH_TRIANGLES);
    source.columnCount = (int32_t)m3ReadCount(reader, M3_MAX_HEIGHT_FIELD_SIDE);
    M3_READ(reader, source.cellSize);
    source.points = m3Take(reader, m3MeshSource_PointBytes(&source));
    source.triangles = m3Take(reader, m3MeshSource_TriangleBytes(&source));
    if (source.cellSize > M3_CELL_SIZE_LIMIT) {
        m3Reader_Fail(reader, m3_errorLimit, "a height field's cell size is past the limit");
    }
    if (m3Reader_Failed(reader)) {
        return;
    }
    const char* reason = "";
    m3Result result = m3Meshes_Acquire(meshes, &source, slot, &reason);
    if (result != m3_success) {
        m3Reader_Fail(reader, result == m3_errorInvalid ? m3_errorFormat : result,
                      "a mesh cannot be built: %s", reason);
    }
}

static void writePaint(m3Writer* writer, const m3MeshPaint* paint) {
    m3WriteCount(writer, paint ? (uint64_t)paint->surfaceCount : 0);
    if (paint) {
        m3Table table;
        m3WriteTable(writer, &surfaceTable, &table);
        for (int32_t i = 0; i < paint->surfaceCount; ++i) {
            m3WriteRow(writer, &table, &paint->surfaces[i]);
        }
        m3Write(writer, paint->materials, (size_t)paint->triangleCount);
    }
}

static m3MeshPaint* readPaint(m3Reader* reader, m3Meshes* meshes, int32_t triangleCount) {
    int32_t count = (int32_t)m3ReadCount(reader, M3_MAX_MESH_MATERIALS);
    m3Table table;
    if (count == 0 || !m3ReadTable(reader, &surfaceTable, &table)) {
        return NULL;
    }
    m3Surface surfaces[M3_MAX_MESH_MATERIALS];
    for (int32_t i = 0; i < count; ++i) {
        m3ReadRow(reader, &table, &surfaces[i]);
    }
    const uint8_t* materials = m3Take(reader, (size_t)triangleCount);
    for (int32_t i = 0; i < triangleCount && !m3Reader_Failed(reader); ++i) {
        if (materials[i] >= count) {
            m3Reader_Fail(reader, m3_errorFormat, "a triangle names a material that is not there");
        }
    }
    if (m3Reader_Failed(reader)) {
        return NULL;
    }
    m3MeshPaint* paint = m3Meshes_MakePaint(meshes, surfaces, count, materials, triangleCount);
    if (!paint) {
        m3Reader_Fail(reader, m3_errorCapacity, "the allocator refused a mesh's materials");
    }
    return paint;
}

void m3BeginWritingMeshes(const m3Writer* writer, const m3Meshes* meshes) {
    for (int32_t slot = 0; slot < meshes->slots.end && writer->purpose != m3_hashing; ++slot) {
        meshes->shared[slot].firstUser = M3_NONE;
    }
}

void m3WriteMesh(m3Writer* writer, const m3Dynamics* dynamics, int32_t slot) {
    const m3Shape* shape = &dynamics->shapes[slot];
    m3SharedMesh* shared = &dynamics->meshes.shared[shape->geometry.content];
    if (writer->purpose == m3_hashing) {
        uint64_t hashes[2] = {shared->mesh->hash, shape->paint ? shape->paint->hash : 0};
        M3_WRITE(writer, hashes);
        return;
    }
    shared->firstUser = shared->firstUser == M3_NONE ? slot : shared->firstUser;
    m3WriteCount(writer, (uint64_t)shared->firstUser);
    if (shared->firstUser == slot) {
        writeSource(writer, &shared->mesh->source);
    }
    writePaint(writer, shape->paint);
}

void m3ReadMesh(m3Reader* reader, m3Dynamics* dynamics, int32_t slot) {
    m3Shape* shape = &dynamics->shapes[slot];
    m3Meshes* meshes = &dynamics->meshes;
    int32_t firstUser = (int32_t)m3ReadCount(reader, (uint64_t)slot);
    if (firstUser == slot) {
        readSource(reader, meshes, &shape->geometry.content);
    } else if (m3Slots_IsLive(&dynamics->shapeSlots, firstUser) &&
               m3HasMesh(&dynamics->shapes[firstUser])) {
        shape->geometry.content = dynamics->shapes[firstUser].geometry.content;
        meshes->shared[shape->geometry.content].users += 1;
    } else {
        m3Reader_Fail(reader, m3_errorFormat, "a shape shares the mesh of one that has none");
    }
    if (m3Reader_Failed(reader)) {
        return;
    }
    const m3Mesh* mesh = meshes->shared[shape->geometry.content].mesh;
    if ((mesh->source.columnCount > 0) != (shape->type == m3_heightFieldShape)) {
        m3Reader_Fail(reader, m3_errorFormat, "a shape's mesh does not suit its type");
    }
    shape->paint = readPaint(reader, meshes, mesh->triangleCount);
}
