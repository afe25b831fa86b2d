// An edit: a change to the cells of any number of shapes, which happens whole or not at all.
//
// It works on drafts that share their bricks with the shapes, so nothing that collision or the host
// can see changes before the commit, and giving up costs only what was written. Whether there is
// room follows from the cells alone, so an edit is refused alike before and after a restore.
#pragma once

#include "destruction/destruction.h"

typedef struct m3Draft {
    int32_t shape;
    m3Matter matter;
    m3CellBox cut, painted, loosened; // around the cells that each kind of change met
    m3CellSet rubble;                 // the cut cells that are to become chips
    float chipSize;                   // of those chips
    m3CarveEvent carve;               // reported if it has cells
    bool isSearched;
} m3Draft;

typedef struct m3Edit {
    m3Draft* drafts;
    int32_t draftCount;
    m3Cause cause;
    bool isOutOfRoom;
    bool raisesDust;        // at first, true of impacts and stress alone
    float chipSize;         // in m, or zero if cut cells vanish
    int32_t leastChipCells; // a smaller chip vanishes
    uint32_t seed;
    m3Keyed* shapes; // scratch, with room for every shape
} m3Edit;

// What a commit does if the volumes run out of room.
typedef enum m3Shortage {
    m3_keepNothing,
    m3_keepChunks,
} m3Shortage;

void m3BeginEdit(m3Destruction* destruction, m3Cause cause);

// A shape's draft, which starts as a copy of it. Drafts are made in a fixed order.
m3Draft* m3DraftOf(m3Destruction* destruction, int32_t shape);

// A shape's cells as the edit has them so far. Their bounds may be loose.
static inline const m3CellSet* m3DraftCells(const m3Destruction* destruction, int32_t shape) {
    const m3VoxelShape* record = destruction->shapes + shape;
    return record->draft == M3_NONE ? &record->matter.cells
                                    : &destruction->edit->drafts[record->draft].matter.cells;
}

// m3CellSet_Put for a volume or a piece of one, on the world's budget. Nothing may be stored for
// volumes once the edit is out of room.
void m3PutOnBudget(m3Destruction* destruction, m3CellSet* set, m3Cell place, m3BrickRef ref);

// Empties solid cells of a draft's brick, and grows `box` around them.
void m3EraseCells(m3Destruction* destruction, m3Draft* draft, m3Cell place, const m3Brick* cells,
                  m3CellBox* box);

// One edit either paints or cuts. Cutting returns the number of cells that it emptied.
void m3PaintShape(m3Destruction* destruction, int32_t shape, const m3Brush* brush, uint32_t value,
                  uint32_t mask);
int64_t m3CutShape(m3Destruction* destruction, int32_t shape, const m3Brush* brush);

// Takes out what the cuts left loose, and makes the drafts the shapes' cells. It may remove dynamic
// bodies that have nothing left. Returns false if the volumes ran out of room and stay as they
// were.
bool m3CommitEdit(m3Destruction* destruction, m3Shortage shortage);
