// Sets of cells at the door: checking their coordinates, and their stored form.
#pragma once

#include "voxel/grid.h"
#include "world/stream.h"

// Makes a failure the misuse of a field.
m3Result m3Blame(m3Error* error, const char* field);

// These fill in the error, unless they return m3_success.
m3Result m3CheckRange(const char* field, int32_t value, int32_t low, int32_t high, m3Error* error);
m3Result m3CheckCell(const m3CellSet* set, m3Cell cell, m3Error* error);
m3Result m3CheckBox(const m3CellSet* set, const int32_t lower[3], const int32_t upper[3],
                    m3CellBox* box, m3Error* error);
m3Result m3CheckFill(const m3CellSet* set, const m3BrickPool* pool, m3Cell cell, int32_t fill,
                     m3Error* error);

enum {
    M3_RECENT_BRICKS = 4096
};

// A level has few bricks that differ. So each brick that is spelled out is kept in a numbered slot,
// by the writer and the reader alike, and its repeats only name the slot. All zeros is empty.
typedef struct m3RecentBricks {
    m3BrickRef slots[M3_RECENT_BRICKS];
} m3RecentBricks;

// When hashing, the set's own hash stands for its bricks, and `recent` is not used.
void m3WriteCells(m3Writer* writer, const m3CellSet* set, const m3BrickPool* pool,
                  m3RecentBricks* recent);

// Makes sure that the pool has room for one more write to the set, or fails the reader.
typedef bool m3RoomFn(m3Reader* reader, const m3CellSet* set, void* context);

// Returns false once the reader has failed. `recent` holds no references, so the sets that were
// read with it must still be as they were.
bool m3ReadCells(m3Reader* reader, m3CellSet* set, m3BrickPool* pool, m3RecentBricks* recent,
                 m3RoomFn* makeRoom, void* context);
