// What the fuzzers share. Each makes its input's checksums right, so that validation is what meets
// the damage, and then uses whatever world is accepted.
#pragma once

#include <stdio.h>

#include "../c/reseal.h"
#include "../c/worlds.h"
#include "world/snapshot.h"

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

static inline void require(bool holds, const char* what) {
    if (!holds) {
        (void)fprintf(stderr, "failed: %s\n", what);
        abort();
    }
}

// A file may ask for the largest pools. They are legal, and too slow to fuzz.
static inline void* allocateModestly(size_t size, void* context) {
    (void)context;
    return size <= (size_t)16 << 20 ? malloc(size) : NULL;
}

static inline void releaseBlock(void* block, size_t size, void* context) {
    (void)size;
    (void)context;
    free(block);
}

static inline m3WorldDef fuzzWorldDef(void) {
    m3WorldDef def = smallWorldDef();
    def.allocator = (m3Allocator){allocateModestly, releaseBlock, NULL};
    return def;
}

static inline Bytes resealed(const uint8_t* data, size_t size) {
    Bytes bytes = copyOf(data, size);
    reseal(bytes.data, size);
    return bytes;
}

// It must be a world like any other: it steps, takes a blast, rolls back, and can be stored.
static inline void exerciseWorld(m3World* world) {
    const float dt = 1.0f / 60.0f;
    m3ExplosionDef blast = m3DefaultExplosionDef();
    blast.position = (m3Pos3){-0.8, 0.2, 0.2};
    blast.voxelCarve = 0.3f;
    blast.impulsePerArea = 100.0f;

    uint64_t hash = m3World_Hash(world);
    m3Checkpoint checkpoint;
    require(m3World_TakeCheckpoint(world, &checkpoint) == m3_success, "a checkpoint");
    require(m3World_Step(world, dt, 2) == m3_success, "a step");
    m3World_Explode(world, &blast);
    require(m3World_Step(world, dt, 2) == m3_success, "a step after a blast");
    require(m3World_Hash(world) == m3HashWholeState(world->state), "the kept hash");

    Bytes bytes = snapshotOf(world);
    m3Result result = m3World_Restore(world, bytes.data, bytes.size);
    require(result == m3_success, lastMessage(world));
    free(bytes.data);
    m3World_RollBack(world, checkpoint, NULL);
    require(m3HashWholeState(world->state) == hash, "a rollback");
}
