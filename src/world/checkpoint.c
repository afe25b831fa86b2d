#include <stdlib.h>

#include "dynamics/moving.h"
#include "world/calls.h"
#include "world/recording.h"
#include "world/snapshot.h"

void m3GatherMarks(m3State* state) {
    m3CatchUpMarks(state);
    m3MarkManifolds(&state->dynamics);
}

static bool makeRoom(m3Checkpoints* checkpoints, const m3Allocator* allocator) {
    if (checkpoints->count < checkpoints->capacity) {
        return true;
    }
    size_t capacity = 2 * checkpoints->capacity + 16;
    m3KeptImage* kept = m3Allocate(allocator, capacity * sizeof *kept);
    if (!kept) {
        return false;
    }
    if (checkpoints->kept) {
        memcpy(kept, checkpoints->kept, checkpoints->count * sizeof *kept);
        m3Release(allocator, checkpoints->kept, checkpoints->capacity * sizeof *kept);
    }
    checkpoints->kept = kept;
    checkpoints->capacity = capacity;
    return true;
}

static m3Result take(m3World* world, m3Checkpoint* checkpoint) {
    m3Checkpoints* checkpoints = &world->checkpoints;
    m3State* state = world->state;
    if (!state->album) {
        checkpoints->store.slabs.allocator = world->def.allocator;
        state->album = m3CreateAlbum(&checkpoints->store, &state->memory);
    }
    m3GatherMarks(state);
    bool hasRoom = state->album && makeRoom(checkpoints, &world->def.allocator);
    m3Image* image = hasRoom ? m3Album_Take(state->album) : NULL;
    if (!image) {
        return m3Refuse(world, m3_errorCapacity,
                        "the allocator refused the memory for a checkpoint");
    }
    checkpoint->serial = ++checkpoints->lastSerial;
    checkpoints->kept[checkpoints->count++] = (m3KeptImage){checkpoint->serial, state, image};
    return m3_success;
}

m3Result m3World_TakeCheckpoint(m3World* world, m3Checkpoint* checkpoint) {
    if (!checkpoint) {
        return m3RefuseNull(world, "checkpoint");
    }
    *checkpoint = (m3Checkpoint){0};
    m3FloatMode hostMode;
    m3Result result = m3BeginChange(world, &hostMode);
    if (result == m3_success) {
        result = take(world, checkpoint);
        m3EndChange(world, hostMode);
    }
    return result;
}

static int compareSerials(const void* serial, const void* kept) {
    uint64_t a = *(const uint64_t*)serial, b = ((const m3KeptImage*)kept)->serial;
    return (a > b) - (a < b);
}

// Null after a misuse.
static m3KeptImage* find(const m3World* world, m3Checkpoint checkpoint) {
    const m3Checkpoints* all = &world->checkpoints;
    m3KeptImage* kept = all->count == 0 ? NULL
                                        : bsearch(&checkpoint.serial, all->kept, all->count,
                                                  sizeof *all->kept, compareSerials);
    if (!kept) {
        m3Misuse(world, m3_errorStale, "checkpoint", "has been released, or was never taken");
    }
    return kept;
}

void m3RetireState(m3World* world, m3State* state) {
    if (state && m3Album_Count(state->album) > 0) {
        world->checkpoints.retiredBytes += state->memory.bytes;
    } else {
        m3DestroyState(state);
    }
}

// A tape cannot name a checkpoint, so it gets the restore of the same state's snapshot.
static void recordRollback(m3World* world) {
    if (!world->journal.write && !world->recording.stream.write) {
        return;
    }
    m3Buffer snapshot = m3AllocateSnapshot(world);
    if (snapshot.bytes) {
        m3RecordOp(world, &m3World_RestoreEntry,
                   &(m3WorldRestoreArguments){snapshot.bytes, snapshot.size});
        m3Release(&world->def.allocator, snapshot.bytes, snapshot.capacity);
    } else {
        m3BreakStreams(world);
    }
}

static void rollBack(m3World* world, const m3KeptImage* kept, bool keepEvents) {
    m3State* state = kept->state;
    m3GatherMarks(state);
    m3Album_Restore(state->album, kept->image);
    if (state != world->state) {
        world->checkpoints.retiredBytes -= state->memory.bytes;
        m3InstallState(world, state);
    }
    state->dynamics.joints.hasChanged = true; // the solver has dealt those of another time
    if (!keepEvents) {
        m3ForgetEvents(state);
    }
    recordRollback(world);
}

m3Result m3World_RollBack(m3World* world, m3Checkpoint checkpoint, const m3RollBackDef* def) {
    if (!world) {
        return m3_errorInvalid;
    }
    m3Error error;
    if (def && m3CheckRecord(world, &m3RollBackDefSchema, def, &error) != m3_success) {
        m3Error_Within(&error, "def");
        error.isMisuse = true;
        return m3Report(world, &error);
    }
    m3FloatMode hostMode;
    m3Result result = m3BeginChange(world, &hostMode);
    if (result != m3_success) {
        return result;
    }
    const m3KeptImage* kept = find(world, checkpoint);
    if (kept) {
        rollBack(world, kept, def && def->keepEvents);
    }
    m3EndChange(world, hostMode);
    return kept ? m3_success : m3_errorStale;
}

static void drop(m3World* world, m3KeptImage* kept) {
    m3Checkpoints* all = &world->checkpoints;
    m3State* state = kept->state;
    m3Album_Drop(state->album, kept->image);
    all->count -= 1;
    memmove(kept, kept + 1, (size_t)(all->kept + all->count - kept) * sizeof *kept);
    if (state != world->state && m3Album_Count(state->album) == 0) {
        all->retiredBytes -= state->memory.bytes;
        m3DestroyState(state);
    }
}

// It touches nothing that a step does, so a callback may call it, as a garbage collector will.
m3Result m3World_ReleaseCheckpoint(m3World* world, m3Checkpoint checkpoint) {
    if (!world) {
        return m3_errorInvalid;
    }
    m3KeptImage* kept = find(world, checkpoint);
    if (kept) {
        drop(world, kept);
    }
    return kept ? m3_success : m3_errorStale;
}

void m3ReleaseCheckpoints(m3World* world) {
    m3Checkpoints* all = &world->checkpoints;
    while (all->count > 0) {
        drop(world, &all->kept[all->count - 1]);
    }
    m3DestroyAlbum(world->state->album);
    world->state->album = NULL;
    m3ReleaseAll(&all->store.slabs);
    m3Release(&world->def.allocator, all->kept, all->capacity * sizeof *all->kept);
}

size_t m3World_GetCheckpointBytesQuery(const m3World* world) {
    return world->checkpoints.store.usedBytes + world->checkpoints.retiredBytes;
}
