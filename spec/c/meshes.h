// A small mesh, its paint and a small height field, for the tests of whole worlds.
#pragma once

#include "worlds.h"

static inline m3Result addRamp(m3World* world, m3BodyId body, m3ShapeId* shape) {
    static const m3Vec3 vertices[] = {{-2, 0, 0}, {-2, 0.1f, 2}, {2, 0.1f, 2}, {2, 0, 0}};
    static const m3MeshTriangle triangles[] = {{{0, 1, 2}}, {{0, 2, 3}}};
    m3ShapeDef def = m3DefaultShapeDef();
    return m3CreateMeshShape(world, body, &def, vertices, 4, triangles, 2, shape);
}

static inline m3Result paintRamp(m3World* world, m3ShapeId ramp) {
    static const m3MeshMaterial materials[] = {{.friction = 0.1f}, {.restitution = 0.5f}};
    return m3MeshShape_SetMaterials(world, ramp, materials, 2, (const uint8_t[]){1, 0}, 2);
}

static inline m3Result addMound(m3World* world, m3BodyId body, m3ShapeId* shape) {
    static const float heights[] = {0, 0, 0, 0, 0.15f, 0, 0, 0, 0};
    m3ShapeDef def = m3DefaultShapeDef();
    return m3CreateHeightFieldShape(world, body, &def, &(m3HeightField){heights, 9, 3, 0.5f},
                                    shape);
}

// Two ramps that share their mesh, one of them painted, and a mound.
static inline void addTerrain(m3World* world, m3BodyId body) {
    m3ShapeId shape;
    assert_ok(addRamp(world, body, &shape));
    assert_ok(addRamp(world, body, &shape));
    assert_ok(paintRamp(world, shape));
    assert_ok(addMound(world, body, &shape));
}
