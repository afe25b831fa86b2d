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

// When hashing, the set's own hash stands for its bricks.
void m3WriteCells(m3Writer* writer, const m3CellSet* set, const m3BrickPool* pool);

// Makes sure that the pool has room for one more write to the set, or fails the reader.
typedef bool m3RoomFn(m3Reader* reader, const m3CellSet* set, void* context);

// Returns false once the reader has failed.
bool m3ReadCells(m3Reader* reader, m3CellSet* set, m3BrickPool* pool, m3RoomFn* makeRoom,
                 void* context);
