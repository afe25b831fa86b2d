// Making and freeing worlds and their states, and what a world knows about itself.
#include "world/world.h"

#include "dynamics/moving.h"

#define MAX_SCRATCH_BYTES ((size_t)1 << 31)

static m3Result checkHooks(const m3WorldDef* def, m3Error* error) {
    if (!def->enqueueTask != !def->finishTask) {
        return m3FailArgument(error, m3_errorInvalid, "def.enqueueTask",
                              "and finishTask must be set together");
    }
    if (!def->allocator.allocate != !def->allocator.release) {
        return m3FailArgument(error, m3_errorInvalid, "def.allocator",
                              "needs both its functions, or neither");
    }
    if (m3ResolveSimd(def->simd) == m3_simdAuto) {
        return m3Fail(error, m3_errorState, "this processor cannot run that SIMD back end");
    }
    return m3_success;
}

bool m3IsCapacity(const m3Field* field) {
    return strstr(field->name, "Capacity") != NULL;
}

m3Result m3ResolveWorldDef(const m3WorldDef* def, m3WorldDef* resolved, m3Error* error) {
    if (!def) {
        return m3FailArgument(error, m3_errorInvalid, "def", "is null");
    }
    if (m3CheckRecord(NULL, &m3WorldDefSchema, def, error) != m3_success) {
        m3Error_Within(error, "def");
        error->isMisuse = true;
        return error->result;
    }
    for (int32_t i = 0; i < m3WorldDefSchema.fieldCount; ++i) {
        const m3Field* field = &m3WorldDefSchema.fields[i];
        if (m3IsCapacity(field) && *(int32_t*)m3FieldElements(field, def) > M3_MAX_CAPACITY) {
            return m3Fail(error, m3_errorCapacity, "%s is more than any pool holds, which is %d",
                          field->name, M3_MAX_CAPACITY);
        }
    }
    *resolved = *def;
    resolved->error = NULL;
    if (resolved->pairCapacity == 0) {
        resolved->pairCapacity = m3MinInt(8 * resolved->shapeCapacity, M3_MAX_CAPACITY);
    }
    if (resolved->manifoldCapacity == 0) {
        resolved->manifoldCapacity = m3MinInt(
            resolved->pairCapacity / 2, resolved->pairCapacity / 8 + 2 * resolved->brickCapacity);
    }
    return checkHooks(resolved, error);
}

static m3Settings settingsOf(const m3WorldDef* def) {
    return (m3Settings){
        .gravity = def->gravity,
        .wind = def->wind,
        .contactHertz = def->contactHertz,
        .contactDampingRatio = def->contactDampingRatio,
        .contactPushSpeed = def->contactPushSpeed,
        .restitutionThreshold = def->restitutionThreshold,
        .hitEventThreshold = def->hitEventThreshold,
        .maxLinearSpeed = def->maxLinearSpeed,
        .maxAngularSpeed = def->maxAngularSpeed,
        .enableSleep = def->enableSleep,
        .enableContinuous = def->enableContinuous,
    };
}

static m3Result failToAllocate(m3Error* error) {
    return m3Fail(error, m3_errorCapacity, "the allocator refused the world's memory");
}

static void failForScratch(m3Error* error) {
    m3Fail(error, m3_errorCapacity, "the capacities need more than 2 GiB of scratch");
}

m3State* m3CreateState(const m3WorldDef* def, m3Error* error) {
    // The solver's copy of a manifold is larger than the manifold, so this much is sure already.
    uint64_t manifolds = (uint64_t)def->pairCapacity + (uint64_t)def->manifoldCapacity;
    if (manifolds * (sizeof(m3Manifold) + sizeof(m3Forces)) > MAX_SCRATCH_BYTES) {
        failForScratch(error);
        return NULL;
    }
    m3Memory memory = {.allocator = def->allocator, .holdsState = true};
    m3State* state = m3Reserve(&memory, 1, sizeof *state);
    if (!state) {
        failToAllocate(error);
        return NULL;
    }
    memset(state, 0, sizeof *state);
    state->memory = memory;
    m3AddRegion(&state->memory, (m3Region){.name = "state",
                                           .items = &state->stepCount,
                                           .itemSize = sizeof *state - offsetof(m3State, stepCount),
                                           .capacity = 1});

    m3DynamicsCapacities capacities = {def->bodyCapacity, def->shapeCapacity,
                                       def->pairCapacity, def->manifoldCapacity,
                                       def->meshCapacity, def->jointCapacity};
    m3Dynamics_Reserve(&state->dynamics, &state->memory, capacities);
    state->dynamics.settings = settingsOf(def);
    m3Destruction_Reserve(&state->destruction, &state->memory, &state->dynamics,
                          (m3DestructionCapacities){def->shapeCapacity, def->voxelCapacity,
                                                    def->volumeCapacity, def->brickCapacity,
                                                    def->fragmentCapacity, def->recipeCapacity,
                                                    def->pinCapacity});
    m3Stress_Reserve(&state->destruction.stress, &state->memory, def->shapeCapacity,
                     def->stressCapacity);
    m3Systems_Reserve(&state->systems, &state->memory, &state->destruction, def);

    if (state->dynamics.scratchBytes > MAX_SCRATCH_BYTES) {
        failForScratch(error);
    } else if (state->memory.failed) {
        failToAllocate(error);
    } else {
        return state;
    }
    m3DestroyState(state);
    return NULL;
}

void m3DestroyState(m3State* state) {
    if (state) {
        m3DestroyAlbum(state->album);
        m3Dynamics_Free(&state->dynamics);
        m3Destruction_Free(&state->destruction);
        m3Memory memory = state->memory; // the state is in one of its own reservations
        m3ReleaseAll(&memory);
    }
}

void m3CatchUpMarks(m3State* state) {
    if (state->areMarksBehind) {
        m3MarkMoving(&state->dynamics);
        state->areMarksBehind = false;
    }
}

void m3InstallState(m3World* world, m3State* state) {
    m3RetireState(world, world->state);
    world->state = state;
    state->destruction.counters = &world->totals;
}

m3Result m3WrapState(const m3WorldDef* def, m3State* state, m3World** world, m3Error* error) {
    if (!state) {
        return error->result;
    }
    *world = m3Allocate(&def->allocator, sizeof **world);
    if (!*world) {
        m3DestroyState(state);
        return failToAllocate(error);
    }
    int32_t workerCount = def->enqueueTask ? def->workerCount : 1;
    **world = (m3World){
        .def = *def,
        .tasks = {workerCount, def->enqueueTask, def->finishTask, def->userTaskContext},
        .simd = m3ResolveSimd(def->simd),
    };
    m3InstallState(*world, state);
    return m3_success;
}

m3Result m3BeginWorld(const m3WorldDef* def, m3World** world, m3WorldDef* resolved,
                      m3Error* error) {
    *error = (m3Error){.result = m3_success};
    *resolved = (m3WorldDef){0};
    if (!world) {
        return m3FailArgument(error, m3_errorInvalid, "world", "is null");
    }
    *world = NULL;
    return m3ResolveWorldDef(def, resolved, error);
}

m3Result m3TellDef(const m3WorldDef* def, const m3Error* error) {
    // In a def with no cookie, the pointer may be anything.
    if (def && def->cookie == m3DefaultWorldDef().cookie && def->error) {
        *def->error = *error;
    }
    return error->result;
}

m3Result m3CreateWorld(const m3WorldDef* def, m3World** world) {
    m3FloatMode hostMode = m3EnterFloatMode();
    m3WorldDef resolved;
    m3Error error;
    if (m3BeginWorld(def, world, &resolved, &error) == m3_success) {
        m3WrapState(&resolved, m3CreateState(&resolved, &error), world, &error);
    }
    m3LeaveFloatMode(hostMode);
    return m3TellDef(def, &error);
}

void m3DestroyWorld(m3World* world) {
    m3FloatMode hostMode;
    if (m3BeginChange(world, &hostMode) == m3_success) {
        m3Allocator allocator = world->def.allocator;
        m3ReleaseCheckpoints(world);
        m3DestroyState(world->state);
        m3Release(&allocator, world, sizeof *world);
        m3LeaveFloatMode(hostMode);
    }
}

const m3Slots* m3SlotsOf(const m3World* world, m3IdKind kind) {
    switch (kind) {
    case m3_bodyIdKind:
        return &world->state->dynamics.bodySlots;
    case m3_shapeIdKind:
        return &world->state->dynamics.shapeSlots;
    case m3_jointIdKind:
        return &world->state->dynamics.joints.slots;
    case m3_softBodyIdKind:
        return &world->state->systems.softBodies.slots;
    case m3_waterIdKind:
        return &world->state->systems.waters.slots;
    case m3_characterIdKind:
        return &world->state->systems.characters.slots;
    case m3_vehicleIdKind:
        return &world->state->systems.vehicles.slots;
    case m3_pinIdKind:
        return &world->state->destruction.pins.slots;
    }
    return NULL;
}

uint64_t m3World_GetStepCountQuery(const m3World* world) {
    return world->state->stepCount;
}

m3Simd m3World_GetSimdQuery(const m3World* world) {
    return world->simd;
}

m3Profile m3World_GetProfileQuery(const m3World* world) {
    return world->profile;
}

m3Counters m3World_GetCountersQuery(const m3World* world) {
    const m3Dynamics* dynamics = &world->state->dynamics;
    m3Counters counters = world->totals;
    counters.bodyCount = dynamics->bodySlots.liveCount;
    counters.awakeBodyCount = dynamics->awakeBodyCount;
    counters.shapeCount = dynamics->shapeSlots.liveCount;
    counters.contactCount = dynamics->touchingCount;
    counters.jointCount = dynamics->joints.slots.liveCount;
    counters.misuseCount = world->refusals.misuseCount;
    return counters;
}

m3MemoryUsage m3World_GetMemoryUsageQuery(const m3World* world) {
    const m3State* state = world->state;
    size_t grown = state->dynamics.hulls.bytes + state->dynamics.meshes.bytes +
                   (size_t)state->destruction.palettes.slots.liveCount * sizeof(m3Palette);
    size_t scratch = state->dynamics.scratchBytes;
    m3MemoryUsage usage = {.persistentBytes = sizeof *world + state->memory.bytes + grown - scratch,
                           .scratchCapacity = scratch,
                           .usedBytes = grown};
    for (const m3Region* region = state->memory.regions; region; region = region->next) {
        usage.usedBytes += region->isBorrowed ? 0 : m3Region_Size(region);
    }
    return usage;
}
