#include "dynamics/meshes.h"

#include <string.h>

#include "core/hash.h"

static void holdMesh(const void* shared, int32_t change, const m3Allocator* allocator) {
    (void)allocator;
    m3Mesh* mesh = ((const m3SharedMesh*)shared)->mesh;
    if (mesh && change > 0) {
        m3Mesh_Hold(mesh);
    } else if (mesh) {
        m3Mesh_Drop(mesh);
    }
}

static size_t paintSize(int32_t triangleCount) {
    return sizeof(m3MeshPaint) + (size_t)triangleCount;
}

static void holdPaint(const void* item, int32_t change, const m3Allocator* allocator) {
    m3MeshPaint* paint = *(m3MeshPaint* const*)item;
    if (paint && (paint->holders += change) == 0) {
        m3Release(allocator, paint, paintSize(paint->triangleCount));
    }
}

void m3Meshes_Reserve(m3Meshes* meshes, m3Memory* memory, int32_t capacity, int32_t shapes) {
    *meshes = (m3Meshes){.allocator = memory->allocator};
    m3Slots_Reserve(&meshes->slots, memory, capacity);
    M3_RESERVE_STATE(memory, meshes->shared, capacity, &meshes->slots.end, .hold = holdMesh);

    // A shape's new paint is made while it still has the old one.
    m3Slots_Reserve(&meshes->paintSlots, memory, shapes + 1);
    M3_RESERVE_STATE(memory, meshes->paints, shapes + 1, &meshes->paintSlots.end,
                     .marks = meshes->paintSlots.marks, .hold = holdPaint);
}

void m3Meshes_FreeAll(m3Meshes* meshes) {
    for (int32_t slot = 0; slot < meshes->slots.end; ++slot) {
        holdMesh(&meshes->shared[slot], -1, &meshes->allocator);
    }
    for (int32_t slot = 0; slot < meshes->paintSlots.end; ++slot) {
        holdPaint(&meshes->paints[slot], -1, &meshes->allocator);
    }
}

static int32_t find(const m3Meshes* meshes, const m3MeshSource* source, uint64_t hash) {
    for (int32_t slot = 0; meshes && slot < meshes->slots.end; ++slot) {
        if (m3Slots_IsLive(&meshes->slots, slot) && meshes->shared[slot].mesh->hash == hash &&
            m3Mesh_HasSource(meshes->shared[slot].mesh, source)) {
            return slot;
        }
    }
    return M3_NONE;
}

m3Result m3Meshes_Acquire(m3Meshes* meshes, const m3MeshSource* source, int32_t* slot,
                          const char** reason) {
    uint64_t hash = m3MeshSource_Hash(source);
    *slot = find(meshes, source, hash);
    if (*slot != M3_NONE) {
        meshes->shared[*slot].users += 1;
        return m3_success;
    }
    if (m3Slots_Room(&meshes->slots) == 0) {
        *reason = "the world's meshCapacity is used up";
        return m3_errorCapacity;
    }
    int32_t donated = find(meshes->donor, source, hash);
    m3Mesh* mesh = donated != M3_NONE ? m3Mesh_Hold(meshes->donor->shared[donated].mesh) : NULL;
    m3Result result = mesh ? m3_success : m3BuildMesh(&meshes->allocator, source, &mesh, reason);
    if (result == m3_success) {
        *slot = m3Slots_Take(&meshes->slots);
        meshes->shared[*slot] = (m3SharedMesh){mesh, 1, M3_NONE};
        meshes->bytes += mesh->memory.bytes;
    }
    return result;
}

void m3Meshes_Release(m3Meshes* meshes, int32_t slot) {
    m3SharedMesh* shared = &meshes->shared[slot];
    if (--shared->users == 0) {
        meshes->bytes -= shared->mesh->memory.bytes;
        m3Mesh_Drop(shared->mesh);
        shared->mesh = NULL;
        m3Slots_Give(&meshes->slots, slot);
    }
}

m3MeshPaint* m3Meshes_MakePaint(m3Meshes* meshes, const m3Surface* surfaces, int32_t surfaceCount,
                                const uint8_t* materials, int32_t triangleCount) {
    size_t size = paintSize(triangleCount);
    size_t surfaceBytes = (size_t)surfaceCount * sizeof *surfaces;
    m3MeshPaint* paint =
        m3Slots_Room(&meshes->paintSlots) > 0 ? m3Allocate(&meshes->allocator, size) : NULL;
    if (!paint) {
        return NULL;
    }
    *paint = (m3MeshPaint){.slot = m3Slots_Take(&meshes->paintSlots),
                           .holders = 1,
                           .surfaceCount = surfaceCount,
                           .triangleCount = triangleCount};
    memcpy(paint->surfaces, surfaces, surfaceBytes);
    memcpy(paint->materials, materials, (size_t)triangleCount);
    paint->hash =
        m3HashBytes(m3HashBytes(0, surfaces, surfaceBytes), materials, (size_t)triangleCount);
    meshes->paints[paint->slot] = paint;
    meshes->bytes += size;
    return paint;
}

void m3Meshes_FreePaint(m3Meshes* meshes, m3MeshPaint* paint) {
    if (!paint) {
        return;
    }
    int32_t slot = paint->slot;
    meshes->bytes -= paintSize(paint->triangleCount);
    holdPaint(&meshes->paints[slot], -1, &meshes->allocator);
    meshes->paints[slot] = NULL;
    m3Slots_Give(&meshes->paintSlots, slot);
}
