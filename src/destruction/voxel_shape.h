// What a chunk or a volume has beside the shape that dynamics knows.
#pragma once

#include "collision/cells/view.h"
#include "destruction/palette.h"
#include "voxel/brush.h"
#include "voxel/edit.h"
#include "voxel/moments.h"

typedef struct m3Destruction m3Destruction;

// Cells with what gives them mass: a voxel shape's, or those of one part of a fragment.
typedef struct m3Matter {
    m3CellSet cells;
    m3Moments moments;  // by the palette's weights, if there is one
    m3Palette* palette; // null for a chunk
} m3Matter;

typedef struct m3VoxelShape {
    m3Matter matter;
    m3CellView view;
    int32_t welds[6]; // the slots of view.welds, or M3_NONE
    m3Support support;
    bool isFragile; // hard hits break it
    int32_t draft;  // among those of the edit under way, or M3_NONE

    // Known to be held together: every cell supported or, on a dynamic body, linked to every other.
    // It shortens searches and never changes their answer.
    bool isProven;
    int32_t searchDebt; // the parts walked for want of that proof
} m3VoxelShape;

static inline bool m3HasCells(const m3Shape* shape) {
    return shape->type == m3_voxelChunkShape || shape->type == m3_volumeShape;
}

static inline const uint32_t* m3WeightsOf(const m3Matter* matter) {
    return matter->palette ? matter->palette->weights : NULL;
}

// Whether volumes and their fragments could take this much more.
bool m3HasRoomFor(const m3Destruction* destruction, m3CellUsage usage);

// Takes over a set of the world's pool, and a reference to a palette unless it is for a chunk.
m3Matter m3MakeMatter(m3Destruction* destruction, m3CellSet cells, m3Palette* palette);
void m3ReleaseMatter(m3Destruction* destruction, m3Matter* matter);

// In kg, in the frame of the cells. The density is for matter that has no palette.
m3MassData m3Matter_Mass(const m3Matter* matter, float cellSize, float density);

// Takes over the matter for a shape slot, of which dynamics need not know yet.
void m3PlaceVoxelShape(m3Destruction* destruction, int32_t slot, m3Matter matter, float cellSize,
                       m3Support support);

// The same for the next free slot, and adds the shape to its body. Returns that slot.
int32_t m3AddVoxelShape(m3Destruction* destruction, const m3Shape* stored, m3Matter matter,
                        float cellSize, m3Support support);

void m3SetFragile(m3Destruction* destruction, int32_t slot, bool isFragile);

m3CellInfo m3CellInfoOf(const m3Destruction* destruction, int32_t slot, float density);

// Tells collision and dynamics that the shape's matter has changed.
void m3RefreshVoxelShape(m3Destruction* destruction, int32_t slot);

// A point in a frame in which cell (x, y, z) runs from (x, y, z) to (x + 1, y + 1, z + 1).
m3Double3 m3PointInCells(const m3Destruction* destruction, int32_t slot, m3Pos3 point);
m3Pos3 m3PointFromCells(const m3Destruction* destruction, int32_t slot, m3Double3 point);

static inline m3Pos3 m3CellCenter(const m3Destruction* destruction, int32_t slot, m3Cell cell) {
    m3Double3 center = m3AddD(m3PointOfCell(cell), (m3Double3){0.5, 0.5, 0.5});
    return m3PointFromCells(destruction, slot, center);
}

// Around a box of the shape's cells, and a margin that is given in cells.
m3Bounds m3CellBounds(const m3Destruction* destruction, int32_t slot, m3CellBox box, float margin);
