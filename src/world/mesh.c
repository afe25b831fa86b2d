// Making and painting meshes and height fields.
#include <stdio.h>

#include "world/shape_def.h"

_Static_assert(M3_MAX_MESH_VERTICES == M3_MESH_MAX_VERTICES &&
                   M3_MAX_MESH_TRIANGLES == M3_MESH_MAX_TRIANGLES &&
                   M3_MAX_HEIGHT_FIELD_SIDE == M3_MESH_MAX_SIDE,
               "the API promises what a mesh can hold");

// `field` is the argument that is blamed for a source that makes no mesh.
static m3Result addMesh(m3World* world, int32_t body, const m3ShapeDef* def,
                        const m3MeshSource* source, const char* field, m3ShapeId* id) {
    const char* kind = source->columnCount > 0 ? "height field" : "mesh";
    if (m3BodyAt(world, body)->type != m3_staticBody) {
        return m3Misuse(world, m3_errorInvalid, "body", "must be static to carry a %s", kind);
    }
    if (def->mass > 0.0f) {
        return m3Misuse(world, m3_errorInvalid, "def.mass", "is set, but a %s has no mass", kind);
    }
    m3Result result = m3CheckShapeRoom(world, 1);
    if (result != m3_success) {
        return result;
    }
    m3Dynamics* dynamics = m3DynamicsOf(world);
    m3Shape shape =
        m3ShapeFromDef(body, source->columnCount > 0 ? m3_heightFieldShape : m3_meshShape, def);
    const char* reason = "";
    result = m3Meshes_Acquire(&dynamics->meshes, source, &shape.geometry.content, &reason);
    if (result == m3_errorCapacity) {
        return m3Refuse(world, result, "cannot make the %s: %s", kind, reason);
    }
    if (result != m3_success) {
        return m3Misuse(world, result, field, "make no %s: %s", kind, reason);
    }
    *id = m3ShapeIdOf(dynamics, m3AddShape(dynamics, &shape, NULL));
    m3NoticeShape(&world->state->destruction, id->index1 - 1);
    return m3_success;
}

static m3Result misuseItem(const m3World* world, const char* list, int32_t index, const char* what,
                           int32_t count) {
    char field[sizeof(((m3Error*)0)->field)];
    (void)snprintf(field, sizeof field, "%s[%d]", list, index);
    return m3Misuse(world, m3_errorInvalid, field, "names a %s past the last: there are %d", what,
                    count);
}

m3Result m3CreateMeshShapeOp(m3World* world, int32_t body, const m3ShapeDef* def,
                             const m3Vec3* vertices, int32_t vertexCount,
                             const m3MeshTriangle* triangles, int32_t triangleCount,
                             m3ShapeId* id) {
    for (int32_t i = 0; i < 3 * triangleCount; ++i) {
        if (triangles[i / 3].vertices[i % 3] >= vertexCount) {
            return misuseItem(world, "triangles", i / 3, "vertex", vertexCount);
        }
    }
    m3MeshSource source = {vertices, triangles, vertexCount, .triangleCount = triangleCount};
    return addMesh(world, body, def, &source, "triangles", id);
}

m3Result m3CreateHeightFieldShapeOp(m3World* world, int32_t body, const m3ShapeDef* def,
                                    const m3HeightField* field, m3ShapeId* id) {
    int32_t rows = field->heightCount / field->columnCount;
    if (rows * field->columnCount != field->heightCount || rows < 2 ||
        rows > M3_MAX_HEIGHT_FIELD_SIDE) {
        return m3Misuse(world, m3_errorInvalid, "field.heights",
                        "must be 2 to %d whole rows, not %d samples in rows of %d",
                        M3_MAX_HEIGHT_FIELD_SIDE, field->heightCount, field->columnCount);
    }
    m3MeshSource source = {.points = field->heights,
                           .pointCount = field->heightCount,
                           .columnCount = field->columnCount,
                           .cellSize = field->cellSize};
    return addMesh(world, body, def, &source, "field.heights", id);
}

// Asking another kind of shape is a misuse, and gives zero.
int32_t m3MeshShape_GetTriangleCountQuery(const m3World* world, int32_t shape) {
    const m3Shape* record = m3ShapeAt(world, shape);
    if (!m3HasMesh(record)) {
        m3Misuse(world, m3_errorInvalid, "shape", "is not a mesh or a height field");
        return 0;
    }
    return record->collider.mesh.mesh->triangleCount;
}

m3Result m3MeshShape_SetMaterialsOp(m3World* world, int32_t shape, const m3MeshMaterial* materials,
                                    int32_t materialCount, const uint8_t* triangleMaterials,
                                    int32_t triangleCount) {
    m3Dynamics* dynamics = m3DynamicsOf(world);
    int32_t wanted = m3MeshShape_GetTriangleCountQuery(world, shape);
    if (wanted == 0) {
        return m3_errorInvalid;
    }
    if (materialCount == 0 && triangleCount == 0) {
        m3RepaintMesh(dynamics, shape, NULL);
        return m3_success;
    }
    if (triangleCount != wanted) {
        return m3Misuse(world, m3_errorInvalid, "triangleMaterials",
                        "has %d entries, but the shape has %d triangles", triangleCount, wanted);
    }
    for (int32_t i = 0; i < triangleCount; ++i) {
        if (triangleMaterials[i] >= materialCount) {
            return misuseItem(world, "triangleMaterials", i, "material", materialCount);
        }
    }

    m3Surface surfaces[M3_MAX_MESH_MATERIALS];
    for (int32_t i = 0; i < materialCount; ++i) {
        surfaces[i] = (m3Surface){materials[i].friction, materials[i].restitution,
                                  materials[i].rollingResistance, materials[i].surfaceVelocity};
    }
    m3MeshPaint* paint = m3Meshes_MakePaint(&dynamics->meshes, surfaces, materialCount,
                                            triangleMaterials, triangleCount);
    if (!paint) {
        return m3Refuse(world, m3_errorCapacity, "the allocator refused the materials");
    }
    m3RepaintMesh(dynamics, shape, paint);
    return m3_success;
}
