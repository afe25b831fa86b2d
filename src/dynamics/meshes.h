// The meshes of a world, which shapes with the same source share, and the paint that each shape has
// on its own.
#pragma once

#include "core/slots.h"
#include "dynamics/shape.h"
#include "geometry/mesh.h"

typedef struct m3SharedMesh {
    m3Mesh* mesh; // null in a free slot
    int32_t users;
    int32_t firstUser; // scratch, for writing a snapshot
} m3SharedMesh;

typedef struct m3MeshPaint {
    int32_t slot, holders;
    uint64_t hash; // of the surfaces and the materials
    int32_t surfaceCount, triangleCount;
    m3Surface surfaces[M3_MAX_MESH_MATERIALS];
    uint8_t materials[]; // for each triangle
} m3MeshPaint;

typedef struct m3Meshes {
    m3Allocator allocator;
    m3Slots slots;
    m3SharedMesh* shared;
    m3Slots paintSlots;
    m3MeshPaint** paints; // null in a free slot
    size_t bytes;

    // While a snapshot is read: the meshes of the state that it will replace. Those that it needs
    // are not built again, so a rollback does not pay for them.
    const struct m3Meshes* donor;
} m3Meshes;

void m3Meshes_Reserve(m3Meshes* meshes, m3Memory* memory, int32_t capacity, int32_t shapes);
void m3Meshes_FreeAll(m3Meshes* meshes);

// Finds or builds the mesh of this source, and counts one more user of it.
m3Result m3Meshes_Acquire(m3Meshes* meshes, const m3MeshSource* source, int32_t* slot,
                          const char** reason);
void m3Meshes_Release(m3Meshes* meshes, int32_t slot);

// Null if the allocator refuses.
m3MeshPaint* m3Meshes_MakePaint(m3Meshes* meshes, const m3Surface* surfaces, int32_t surfaceCount,
                                const uint8_t* materials, int32_t triangleCount);

// Null is ignored.
void m3Meshes_FreePaint(m3Meshes* meshes, m3MeshPaint* paint);
