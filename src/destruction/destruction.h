// The chunks and volumes of one world, and what breaks off them.
//
// Durable: each voxel shape's cells, cell size, palette and support, the pins, and the fragments of
// volumes. Everything else is derived or scratch, and no result depends on it.
// Callers have checked their arguments: nothing in this folder refuses, except where it says so.
#pragma once

#include "destruction/fragments.h"
#include "destruction/pins.h"
#include "destruction/stress/stress.h"
#include "destruction/voxel_shape.h"
#include "dynamics/dynamics.h"

typedef struct m3DestructionCapacities {
    int32_t shapes, chunks, volumes, bricks, fragments, recipeCells, pins;
} m3DestructionCapacities;

static inline int32_t m3VoxelShapeCapacity(m3DestructionCapacities capacities) {
    return m3MinInt(capacities.chunks + capacities.volumes, capacities.shapes);
}

// Where cells, shapes or bodies have gone, or been moved by hand, during the present op.
typedef struct m3Disturbance {
    bool isPending;
    m3Bounds bounds;
} m3Disturbance;

// Cells that an edit has ground to dust. Unlike a carve event, this needs no shape to outlast it.
typedef struct m3Spoil {
    m3Pos3 center;
    float volume; // in m^3
    uint32_t color;
} m3Spoil;

struct m3Destruction {
    m3Dynamics* dynamics;
    m3Counters* counters;
    m3DestructionCapacities capacities;

    m3BrickPool pool;
    m3CellUsage usage, budget; // of volumes and their fragments; chunks have room of their own
    m3Palettes palettes;

    m3VoxelShape* shapes; // by shape slot, and set only for a chunk or a volume
    int32_t shapeEnd;     // past the highest that has been set
    m3Marks* shapeMarks;
    m3BoxList* lists; // one for each of those, and most shapes need none
    m3Slots listSlots;
    int32_t chunkCount, volumeCount, fragileCount;
    float largestCell; // no volume's cells are larger

    m3Fragments fragments;
    m3Pins pins;
    m3Stress stress;

    // For the systems, which clear them before the op ends.
    m3Disturbance disturbance;
    m3Spoil* spoils; // with room for one from each chunk and volume
    int32_t spoilCount;

    struct m3Edit* edit;
    struct m3Search* search;
    struct m3Damage* damage;
};

// The record of a chunk or a volume that is about to be written to.
static inline m3VoxelShape* m3ChangeVoxelShape(const m3Destruction* destruction, int32_t slot) {
    m3Mark(destruction->shapeMarks, slot);
    return destruction->shapes + slot;
}

static inline int32_t m3ListSlotOf(const m3Destruction* destruction, int32_t slot) {
    return (int32_t)(destruction->shapes[slot].view.list - destruction->lists);
}

// The caller then looks at memory->failed, and sets `counters`. The destruction and the dynamics
// must stay where they are.
void m3Destruction_Reserve(m3Destruction* destruction, m3Memory* memory, m3Dynamics* dynamics,
                           m3DestructionCapacities capacities);

// Frees the palettes, the one thing that is not reserved. Safe on zeroes and after a failed
// reserve.
void m3Destruction_Free(m3Destruction* destruction);

// Ends the fragments and carve events of the last step.
void m3Destruction_BeginStep(m3Destruction* destruction);

// Of any shape.
static inline bool m3IsFragile(const m3Destruction* destruction, int32_t shape) {
    return destruction->dynamics->shapes[shape].type == m3_volumeShape &&
           destruction->shapes[shape].isFragile;
}

void m3Disturb(m3Destruction* destruction, m3Bounds bounds);

// For a shape that may no longer bear what rests on it. Wheels, feet and particles make no
// contacts, so waking the bodies around it does not reach them.
void m3DisturbShape(m3Destruction* destruction, int32_t shape);

// These take the place of the calls of dynamics with the like names, for every body and shape: they
// also keep the welds and pins, and bring down the volumes that lose their support.
void m3Destruction_RemoveShape(m3Destruction* destruction, int32_t shape);
void m3Destruction_Reshape(m3Destruction* destruction, int32_t shape, m3ShapeType type,
                           m3Geometry geometry);
void m3Destruction_RemoveBody(m3Destruction* destruction, int32_t body); // with all on it
void m3Destruction_TeleportBody(m3Destruction* destruction, int32_t body, m3Pose pose);
void m3Destruction_SetBodyType(m3Destruction* destruction, int32_t body, m3BodyType type);
void m3Destruction_EnableBody(m3Destruction* destruction, int32_t body, bool enable);
