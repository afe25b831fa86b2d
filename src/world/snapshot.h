// A state as bytes, and its hash.
#pragma once

#include "world/world.h"

// With no `write`, the stream that comes back only has the size.
m3Stream m3WriteSnapshot(const m3World* world, m3WriteFn* write, void* context);

// A new state for a world, or null with the cause. It may share meshes with the present one.
m3State* m3LoadState(const m3World* world, const void* data, size_t size, m3Error* error);

// A new world with the snapshot's capacities, and the rest of a resolved def.
m3Result m3LoadWorld(const m3WorldDef* def, const void* data, size_t size, m3World** world,
                     m3Error* error);

// What a restore of the world's snapshot would give, or null with the cause.
m3State* m3CopyState(const m3World* world, m3Error* error);

// The world's snapshot in a block from its allocator, which is null if that refuses.
m3Buffer m3AllocateSnapshot(const m3World* world);

// The first costs what has changed since its last call. The second gives the same by reading all of
// the state, and writes nothing.
uint64_t m3HashState(m3State* state);
uint64_t m3HashWholeState(const m3State* state);

// Such as "voxels" or "joints"; "hash" if none does.
const char* m3FirstDifferingPart(const m3State* a, const m3State* b);
