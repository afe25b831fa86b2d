#include "destruction/destruction.h"

#include "destruction/damage/damage.h"
#include "destruction/search.h"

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
    M3_BORROW(memory, destruction->spoils, m3VoxelShapeCapacity(capacities));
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
