#include "destruction/destruction.h"

#include "destruction/damage/damage.h"
#include "destruction/search.h"
#include "destruction/weld.h"

enum {
    CHUNK_BRICKS = 8,
    SPARE_PARTS = 4096 // so that a small pool still holds 2 million cells of uniform bricks
};

// Enough for each stored brick to have any palette indices, and for a few more to be uniform or in
// several parts. A node serves many bricks of a large volume, or all those of a small one.
static m3CellUsage budgetFor(m3DestructionCapacities capacities) {
    int32_t bricks = capacities.bricks;
    int32_t parts = 4 * bricks + SPARE_PARTS;
    int32_t sets = capacities.volumes + capacities.fragments;
    return (m3CellUsage){bricks, 8 * bricks, parts / 16 + m3MinInt(sets, bricks), parts};
}

// An edit holds the cells as they were and as they will be, and passes the budget by one write
// before it knows.
static uint32_t roomFor(int32_t budget, int32_t chunks, int32_t eachChunk, int32_t eachWrite) {
    uint64_t room = 2 * ((uint64_t)budget + (uint64_t)chunks * (uint64_t)eachChunk);
    room += 4 * (uint64_t)eachWrite;
    return room < INT32_MAX ? (uint32_t)room : INT32_MAX;
}

void m3Destruction_Reserve(m3Destruction* destruction, m3Memory* memory, m3Dynamics* dynamics,
                           m3DestructionCapacities capacities) {
    capacities.volumes = m3MinInt(capacities.volumes, capacities.shapes);
    m3CellUsage budget = budgetFor(capacities);
    *destruction =
        (m3Destruction){.dynamics = dynamics, .capacities = capacities, .budget = budget};
    m3Palettes_Reserve(&destruction->palettes, memory,
                       2 * capacities.volumes + capacities.fragments);
    int32_t chunks = m3MinInt(capacities.chunks, capacities.shapes);
    m3BrickPool_Reserve(&destruction->pool, memory, roomFor(budget.bricks, chunks, CHUNK_BRICKS, 1),
                        roomFor(budget.planes, chunks, CHUNK_BRICKS * M3_VALUE_BITS, M3_VALUE_BITS),
                        roomFor(budget.nodes, chunks, 1, M3_MAX_SET_DEPTH));
    destruction->shapeMarks = m3ReserveMarks(memory, capacities.shapes);
    m3ReserveHashes(memory, destruction->shapeMarks, capacities.shapes);
    M3_RESERVE_STATE(memory, destruction->shapes, capacities.shapes, &destruction->shapeEnd,
                     .marks = destruction->shapeMarks);
    m3Slots_Reserve(&destruction->listSlots, memory, m3VoxelShapeCapacity(capacities));
    M3_RESERVE_MARKED(memory, destruction->lists, &destruction->listSlots);
    m3Fragments_Reserve(destruction, memory);
    m3Pins_Reserve(&destruction->pins, memory, capacities.pins, &dynamics->joints.slots);
    M3_RESERVE(memory, destruction->edit, 1);
    M3_RESERVE(memory, destruction->search, 1);
    destruction->damage = m3Damage_Reserve(memory, dynamics->bodySlots.capacity);
    if (!memory->failed) {
        M3_BORROW(memory, destruction->edit->drafts, m3VoxelShapeCapacity(capacities));
        M3_BORROW(memory, destruction->edit->shapes, capacities.shapes);
        m3Parts_Reserve(&destruction->search->table, memory, budget.parts);
        M3_BORROW(memory, destruction->search->open, budget.parts);
    }
}

void m3Destruction_Free(m3Destruction* destruction) {
    m3Palettes_Free(&destruction->palettes);
}

void m3Destruction_BeginStep(m3Destruction* destruction) {
    m3Fragments* fragments = &destruction->fragments;
    for (int32_t i = 0; i < fragments->tally.count; ++i) {
        destruction->counters->fragmentsUnspawned += !fragments->events[i].isSpawned;
    }
    fragments->firstId = fragments->tally.nextId;
    fragments->carveCount = fragments->carvesDropped = 0;
    m3RewindFragments(destruction, (m3FragmentTally){.nextId = fragments->firstId});
}

void m3Disturb(m3Destruction* destruction, m3Bounds bounds) {
    m3Disturbance* noted = &destruction->disturbance;
    *noted = (m3Disturbance){true, noted->isPending ? m3JoinBounds(noted->bounds, bounds) : bounds};
}

static void disturbShape(m3Destruction* destruction, int32_t shape) {
    const m3Dynamics* dynamics = destruction->dynamics;
    m3Disturb(destruction, m3ShapeBounds(dynamics, dynamics->shapes + shape));
    m3NoticeShape(destruction, shape);
}

static void disturbBody(m3Destruction* destruction, int32_t slot) {
    const m3Dynamics* dynamics = destruction->dynamics;
    const m3Body* body = dynamics->bodies + slot;
    m3Disturb(destruction, (m3Bounds){body->position, body->position});
    for (int32_t shape = body->firstShape; shape != M3_NONE; shape = dynamics->shapes[shape].next) {
        disturbShape(destruction, shape);
    }
}

// Nothing here can be refused, so what has no room to fall stays standing.
static void settle(m3Destruction* destruction) {
    if (destruction->search->table.count > 0 && !m3CommitEdit(destruction, m3_keepNothing)) {
        destruction->counters->voxelEditsRefused += 1;
    }
}

static void forgetProofs(m3Destruction* destruction, int32_t body) {
    const m3Shape* shapes = destruction->dynamics->shapes;
    for (int32_t shape = destruction->dynamics->bodies[body].firstShape; shape != M3_NONE;
         shape = shapes[shape].next) {
        if (m3HasCells(shapes + shape)) {
            m3ChangeVoxelShape(destruction, shape)->isProven = false;
            destruction->shapes[shape].searchDebt = 0;
        }
    }
}

// Takes a body out of the static scenery, if it is in it, and says whether it was.
static bool lift(m3Destruction* destruction, int32_t body) {
    const m3Shape* shapes = destruction->dynamics->shapes;
    if (m3SearchOf(destruction, body) != M3_NONE) {
        return false;
    }
    m3BeginEdit(destruction, m3_editCause);
    for (int32_t shape = destruction->dynamics->bodies[body].firstShape; shape != M3_NONE;
         shape = shapes[shape].next) {
        m3SeedAround(destruction, shape, body);
        if (shapes[shape].type == m3_voxelChunkShape) {
            m3Unweld(destruction, shape, body);
        }
    }
    return true;
}

// Puts it back, as it now is.
static void setDown(m3Destruction* destruction, int32_t body, bool wasLifted) {
    const m3Shape* shapes = destruction->dynamics->shapes;
    forgetProofs(destruction, body);
    m3NoticeBody(destruction, body);
    for (int32_t shape = destruction->dynamics->bodies[body].firstShape; shape != M3_NONE;
         shape = shapes[shape].next) {
        if (shapes[shape].type == m3_voxelChunkShape) {
            m3Weld(destruction, shape);
        }
    }
    if (wasLifted) {
        settle(destruction);
    }
}

static void release(m3Destruction* destruction, int32_t shape) {
    m3Matter* matter = &m3ChangeVoxelShape(destruction, shape)->matter;
    *(matter->palette ? &destruction->volumeCount : &destruction->chunkCount) -= 1;
    m3SetFragile(destruction, shape, false);
    m3SetStress(&destruction->stress, shape, false);
    m3ReleaseMatter(destruction, matter);
    int32_t list = m3ListSlotOf(destruction, shape);
    destruction->listSlots.generations[list] = 0; // no id names it, so it need never retire
    m3Slots_Give(&destruction->listSlots, list);
}

void m3Destruction_RemoveShape(m3Destruction* destruction, int32_t shape) {
    m3Dynamics* dynamics = destruction->dynamics;
    int32_t body = dynamics->shapes[shape].body;
    bool hasCells = m3HasCells(dynamics->shapes + shape);
    m3BeginEdit(destruction, m3_editCause);
    m3BeginSearch(destruction, m3SearchOf(destruction, body));
    if (dynamics->bodies[body].type != m3_dynamicBody) {
        m3SeedAround(destruction, shape, M3_NONE);
    } else if (hasCells) {
        forgetProofs(destruction, body);
    }
    if (dynamics->shapes[shape].type == m3_voxelChunkShape) {
        m3Unweld(destruction, shape, M3_NONE);
    }
    disturbShape(destruction, shape);
    m3DropPins(destruction, shape);
    m3RemoveShape(dynamics, shape);
    if (hasCells) {
        release(destruction, shape);
    }
    settle(destruction);
}

void m3Destruction_Reshape(m3Destruction* destruction, int32_t shape, m3ShapeType type,
                           m3Geometry geometry) {
    m3Dynamics* dynamics = destruction->dynamics;
    int32_t body = dynamics->shapes[shape].body;
    m3BeginEdit(destruction, m3_editCause);
    m3BeginSearch(destruction, m3SearchOf(destruction, body));
    if (dynamics->bodies[body].type != m3_dynamicBody) {
        m3SeedAround(destruction, shape, M3_NONE);
    }
    disturbShape(destruction, shape);
    m3Reshape(dynamics, shape, type, geometry);
    m3NoticeShape(destruction, shape);
    settle(destruction);
}

void m3Destruction_RemoveBody(m3Destruction* destruction, int32_t body) {
    m3Dynamics* dynamics = destruction->dynamics;
    disturbBody(destruction, body);
    m3NoticeBody(destruction, body);
    m3RemoveJointsOf(dynamics, body);
    bool wasLifted = lift(destruction, body);

    // Dynamics still looks at the cells while it removes their shapes.
    m3Keyed* emptied = destruction->edit->shapes;
    int32_t count = 0;
    for (int32_t shape = dynamics->bodies[body].firstShape; shape != M3_NONE;
         shape = dynamics->shapes[shape].next) {
        m3DropPins(destruction, shape);
        if (m3HasCells(dynamics->shapes + shape)) {
            emptied[count++].value = shape;
        }
    }
    m3RemoveShapesOf(dynamics, body);
    m3RemoveBody(dynamics, body);
    for (int32_t i = 0; i < count; ++i) {
        release(destruction, emptied[i].value);
    }
    if (wasLifted) {
        settle(destruction);
    }
}

void m3Destruction_TeleportBody(m3Destruction* destruction, int32_t body, m3Pose pose) {
    bool wasLifted = lift(destruction, body);
    disturbBody(destruction, body);
    m3TeleportBody(destruction->dynamics, body, pose);
    setDown(destruction, body, wasLifted);
}

void m3Destruction_SetBodyType(m3Destruction* destruction, int32_t body, m3BodyType type) {
    bool wasLifted = type != m3_staticBody && lift(destruction, body);
    m3NoticeBody(destruction, body);
    m3SetBodyType(destruction->dynamics, body, type);
    m3NoticeBody(destruction, body);
    forgetProofs(destruction, body);
    if (wasLifted) {
        settle(destruction);
    }
}

void m3Destruction_EnableBody(m3Destruction* destruction, int32_t body, bool enable) {
    if (enable != destruction->dynamics->bodies[body].isEnabled) {
        bool wasLifted = lift(destruction, body);
        disturbBody(destruction, body);
        m3EnableBody(destruction->dynamics, body, enable);
        setDown(destruction, body, wasLifted);
    }
}
