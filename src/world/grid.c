// The public calls of grids, and their form on a tape.
#include "core/float_mode.h"
#include "voxel/brush.h"
#include "world/cells.h"
#include "world/generated/grid_api.h"

_Static_assert(M3_MAX_GRID_SIDE == M3_MAX_SET_SIDE, "a grid may be as large as a set");

// What an edit does to the cells of its brush.
typedef struct Stroke {
    m3Brush brush;
    uint32_t value, mask; // no mask empties the cells
    const uint8_t* bytes; // unless null, the values of the brush's box
} Stroke;

static m3Result refuse(m3Grid* grid, m3Error* error) {
    error->serial = grid->error.serial + 1;
    grid->error = *error;
    return error->result;
}

static void paintBytes(m3Grid* grid, const Stroke* stroke, m3Cell place) {
    m3CellBox box = stroke->brush.box;
    size_t width = (size_t)(box.upper.x - box.lower.x) + 1;
    size_t height = (size_t)(box.upper.y - box.lower.y) + 1;
    m3CellBox inside = m3CellBox_Intersect(box, m3BoxOfBrick(place));
    m3Brick solid = {{0}};
    m3Brick planes[8] = {{{0}}};
    m3Cell cell = inside.lower;
    do {
        m3Cell at = m3SubCells(cell, box.lower);
        uint8_t value =
            stroke->bytes[(size_t)at.x + width * ((size_t)at.y + height * (size_t)at.z)];
        for (uint32_t bits = value; bits; bits &= bits - 1) {
            m3Brick_Add(planes + m3LowestBit(bits), cell);
        }
    } while (m3CellBox_Advance(inside, &cell));
    for (int32_t bit = 0; bit < 8; ++bit) {
        solid = m3Brick_Or(&solid, planes + bit);
    }
    if (m3Brick_IsEmpty(&solid)) {
        return;
    }
    m3BrickData data;
    m3BrickPool_Load(&grid->pool, m3CellSet_Ref(&grid->cells, &grid->pool, place), &data);
    m3BrickData_Paint(&data, &solid, 0, M3_PAYLOAD_MASK);
    for (int32_t bit = 0; bit < 8; ++bit) {
        m3BrickData_Paint(&data, planes + bit, 1u << bit, 1u << bit);
    }
    m3CellSet_Put(&grid->cells, &grid->pool, place, m3BrickPool_Store(&grid->pool, &data));
}

static m3Result tooManyBricks(m3Error* error) {
    return m3Fail(error, m3_errorLimit, "a grid fills at most %d bricks of 8 cells a side",
                  M3_MAX_GRID_BRICKS);
}

static m3Result strokeBrick(m3Grid* grid, const Stroke* stroke, m3Cell place, m3Error* error) {
    m3Brick cells = m3Brush_Cells(&stroke->brush, place, &m3_fullBrick);
    if (m3Brick_IsEmpty(&cells)) {
        return m3_success;
    }
    if (!m3Grid_MakeRoom(grid, M3_WRITE_USAGE)) {
        return m3Fail(error, m3_errorCapacity, "the allocator refused memory for the grid");
    }
    if (stroke->bytes) {
        paintBytes(grid, stroke, place);
    } else if (stroke->mask) {
        m3CellSet_PaintBits(&grid->cells, &grid->pool, place, &cells, stroke->value, stroke->mask);
    } else {
        m3CellSet_Erase(&grid->cells, &grid->pool, place, &cells);
    }
    return grid->cells.brickCount > M3_MAX_GRID_BRICKS ? tooManyBricks(error) : m3_success;
}

// Visits only the bricks that `before` has, however large the box. The pool must not move under
// the cursor, so all the room is made first.
static m3Result eraseBricks(m3Grid* grid, const Stroke* stroke, const m3CellSet* before,
                            m3Error* error) {
    m3CellUsage most = {.nodes = before->usage.nodes};
    m3BrickCursor at;
    for (m3BrickCursor_Start(&at, before, &grid->pool, stroke->brush.box);
         m3BrickCursor_Next(&at);) {
        m3Brick cells = m3Brush_Cells(&stroke->brush, at.place, at.solid);
        if (!m3Brick_Equals(&cells, at.solid)) {
            most.bricks += 1;
            most.planes += m3CountBits(m3BrickPool_Info(&grid->pool, at.ref).varying);
        }
    }
    if (!m3Grid_MakeRoom(grid, m3AddUsage(most, 1, M3_WRITE_USAGE))) {
        return m3Fail(error, m3_errorCapacity, "the allocator refused memory for the grid");
    }
    for (m3BrickCursor_Start(&at, before, &grid->pool, stroke->brush.box);
         m3BrickCursor_Next(&at);) {
        m3Brick cells = m3Brush_Cells(&stroke->brush, at.place, at.solid);
        m3CellSet_Erase(&grid->cells, &grid->pool, at.place, &cells);
    }
    return m3_success;
}

// Sees from the brush alone, and so at once, most of the strokes that would pass the limit.
static bool isFarTooLarge(const m3Brush* brush, m3CellBox bricks) {
    m3Cell span = m3AddCells(m3SubCells(bricks.upper, bricks.lower), (m3Cell){1, 1, 1});
    bool isLarge = (int64_t)span.x * span.y * span.z > M3_MAX_GRID_BRICKS;
    if (!isLarge || !brush->isRound) {
        return isLarge;
    }

    // One sample for each block of 8 bricks a side. No side of so large a box is shorter.
    m3CellBox blocks = {{1, 1, 1}, {span.x / 8, span.y / 8, span.z / 8}};
    m3Cell block = blocks.lower;
    int64_t count = 0;
    do {
        m3Cell middle = m3SubCells(m3BrickOrigin(block), (m3Cell){4, 4, 4});
        m3Double3 point = m3PointOfCell(m3BrickOrigin(m3AddCells(bricks.lower, middle)));
        m3Double3 offset = m3SubD(point, brush->start);
        count += m3DotD(offset, offset) <= brush->radius * brush->radius ? 512 : 0;
    } while (m3CellBox_Advance(blocks, &block));
    return count > M3_MAX_GRID_BRICKS + M3_MAX_GRID_BRICKS / 32;
}

static m3Result paintBricks(m3Grid* grid, const Stroke* stroke, m3CellBox bricks, m3Error* error) {
    if (isFarTooLarge(&stroke->brush, bricks)) {
        return tooManyBricks(error);
    }
    m3Result result;
    m3Cell place = bricks.lower;
    do {
        result = strokeBrick(grid, stroke, place, error);
    } while (result == m3_success && m3CellBox_Advance(bricks, &place));
    return result;
}

static m3Result apply(m3Grid* grid, const Stroke* stroke) {
    if (m3CellBox_IsEmpty(stroke->brush.box)) {
        return m3_success;
    }
    m3Error error;
    m3Result result;
    m3CellBox bricks = m3BricksOfBox(stroke->brush.box);
    if (m3SameCell(bricks.lower, bricks.upper) && grid->cells.brickCount < M3_MAX_GRID_BRICKS) {
        result = strokeBrick(grid, stroke, bricks.lower, &error);
    } else {
        m3CellSet before = m3CellSet_Share(&grid->cells, &grid->pool);
        result = stroke->mask ? paintBricks(grid, stroke, bricks, &error)
                              : eraseBricks(grid, stroke, &before, &error);
        m3CellSet unwanted = result ? grid->cells : before;
        grid->cells = result ? before : grid->cells;
        m3CellSet_Release(&unwanted, &grid->pool);
    }
    if (!stroke->mask) {
        m3CellSet_Tighten(&grid->cells, &grid->pool);
    }
    return result ? refuse(grid, &error) : m3_success;
}

static m3Result editBox(m3Grid* grid, const int32_t lower[3], const int32_t upper[3], int32_t value,
                        Stroke stroke) {
    m3Error error;
    if (!grid) {
        return m3_errorInvalid;
    }
    if (m3CheckBox(&grid->cells, lower, upper, &stroke.brush.box, &error) ||
        m3CheckRange("value", value, 0, M3_PAYLOAD_MASK, &error)) {
        return refuse(grid, &error);
    }
    stroke.value |= (uint32_t)value;
    return apply(grid, &stroke);
}

static m3Result editCell(m3Grid* grid, m3Cell cell, int32_t value, Stroke stroke) {
    m3Error error;
    if (grid && m3CheckCell(&grid->cells, cell, &error)) {
        return refuse(grid, &error);
    }
    const int32_t corner[3] = {cell.x, cell.y, cell.z};
    return editBox(grid, corner, corner, value, stroke);
}

m3Result m3CreateGrid(int32_t sizeX, int32_t sizeY, int32_t sizeZ, const m3Allocator* allocator,
                      m3Grid** grid) {
    if (!grid) {
        return m3_errorInvalid;
    }
    *grid = NULL;
    m3Allocator hooks = allocator ? *allocator : (m3Allocator){0};
    if (sizeX < 1 || sizeY < 1 || sizeZ < 1 || !hooks.allocate != !hooks.release) {
        return m3_errorInvalid;
    }
    if (m3MaxInt(sizeX, m3MaxInt(sizeY, sizeZ)) > M3_MAX_GRID_SIDE) {
        return m3_errorLimit;
    }
    *grid = m3NewGrid((m3Cell){sizeX, sizeY, sizeZ}, &hooks);
    return *grid ? m3_success : m3_errorCapacity;
}

const m3Error* m3Grid_GetLastError(const m3Grid* grid) {
    static const m3Error noGrid = {m3_errorInvalid, true, 0, "grid", "grid is null"};
    return grid ? &grid->error : &noGrid;
}

m3Result m3Grid_SetVoxel(m3Grid* grid, int32_t x, int32_t y, int32_t z, int32_t value) {
    return editCell(grid, (m3Cell){x, y, z}, value, (Stroke){.mask = M3_PAYLOAD_MASK});
}

m3Result m3Grid_ClearVoxel(m3Grid* grid, int32_t x, int32_t y, int32_t z) {
    return editCell(grid, (m3Cell){x, y, z}, 0, (Stroke){0});
}

m3Result m3Grid_SetFill(m3Grid* grid, int32_t x, int32_t y, int32_t z, int32_t fill) {
    m3Error error;
    m3Cell cell = {x, y, z};
    if (!grid) {
        return m3_errorInvalid;
    }
    if (m3CheckFill(&grid->cells, &grid->pool, cell, fill, &error)) {
        return refuse(grid, &error);
    }
    return editCell(grid, cell, 0, (Stroke){.value = m3ValueOfFill(fill), .mask = M3_FILL_MASK});
}

m3Result m3Grid_FillBox(m3Grid* grid, const int32_t lower[3], const int32_t upper[3],
                        int32_t value) {
    return editBox(grid, lower, upper, value, (Stroke){.mask = M3_PAYLOAD_MASK});
}

m3Result m3Grid_ClearBox(m3Grid* grid, const int32_t lower[3], const int32_t upper[3]) {
    return editBox(grid, lower, upper, 0, (Stroke){0});
}

m3Result m3Grid_WriteBox(m3Grid* grid, const int32_t lower[3], const int32_t upper[3],
                         const uint8_t* values) {
    m3Error error;
    if (grid && !values) {
        m3Fail(&error, m3_errorInvalid, "is null");
        m3Blame(&error, "values");
        return refuse(grid, &error);
    }
    return editBox(grid, lower, upper, 0, (Stroke){.mask = M3_PAYLOAD_MASK, .bytes = values});
}

static m3Result fillSphere(m3Grid* grid, m3Vec3 center, float radius, int32_t value) {
    m3Error error;
    const float limit = M3_STATIC_EXTENT_LIMIT;
    bool isCenterGood =
        m3Abs(center.x) <= limit && m3Abs(center.y) <= limit && m3Abs(center.z) <= limit;
    if (!isCenterGood || !(radius >= 0.0f && radius <= limit)) {
        m3Fail(&error, m3_errorInvalid, "must be a number from %s to 1e8",
               isCenterGood ? "0" : "-1e8");
        m3Blame(&error, isCenterGood ? "radius" : "center");
        return refuse(grid, &error);
    }
    if (m3CheckRange("value", value, 0, M3_PAYLOAD_MASK, &error)) {
        return refuse(grid, &error);
    }
    m3Brush brush = m3RoundBrush(m3Widen(center), (m3Double3){0.0, 0.0, 0.0}, (double)radius,
                                 m3CellSet_Range(&grid->cells));
    return apply(grid, &(Stroke){brush, (uint32_t)value, M3_PAYLOAD_MASK, NULL});
}

m3Result m3Grid_FillSphere(m3Grid* grid, m3Vec3 center, float radius, int32_t value) {
    m3FloatMode mode = m3EnterFloatMode();
    m3Result result = grid ? fillSphere(grid, center, radius, value) : m3_errorInvalid;
    m3LeaveFloatMode(mode);
    return result;
}

m3Voxel m3Grid_GetVoxel(const m3Grid* grid, int32_t x, int32_t y, int32_t z) {
    return grid ? m3CellSet_Voxel(&grid->cells, &grid->pool, (m3Cell){x, y, z}) : (m3Voxel){0};
}

int64_t m3Grid_GetVoxelCount(const m3Grid* grid) {
    return grid ? grid->cells.cellCount : 0;
}

m3GridSize m3Grid_GetSize(const m3Grid* grid) {
    m3Cell size = grid ? grid->cells.size : (m3Cell){0, 0, 0};
    return (m3GridSize){size.x, size.y, size.z};
}

int64_t m3Grid_GetVoxels(const m3Grid* grid, m3PlacedVoxel* voxels, int32_t capacity) {
    if (grid && voxels) {
        m3CellSet_List(&grid->cells, &grid->pool, (m3Cell){0, 0, 0}, voxels, capacity);
    }
    return m3Grid_GetVoxelCount(grid);
}

size_t m3Grid_GetMemoryUsage(const m3Grid* grid) {
    return grid ? sizeof *grid + grid->memory.bytes : 0;
}

static void writeGrid(m3Writer* writer, const void* object) {
    const m3Grid* grid = object;
    m3WriteCells(writer, &grid->cells, &grid->pool, &(m3RecentBricks){0});
}

static bool growGrid(m3Reader* reader, const m3CellSet* set, void* grid) {
    if (set->brickCount >= M3_MAX_GRID_BRICKS) {
        return m3Reader_Fail(reader, m3_errorFormat, "a grid has too many bricks");
    }
    return m3Grid_MakeRoom(grid, M3_WRITE_USAGE) ||
           m3Reader_Fail(reader, m3_errorCapacity, "the allocator refused memory for a grid");
}

static void* readGrid(m3Reader* reader, const m3Allocator* allocator) {
    m3Grid* grid = m3NewGrid((m3Cell){1, 1, 1}, allocator);
    if (!grid) {
        m3Reader_Fail(reader, m3_errorCapacity, "the allocator refused memory for a grid");
    } else if (!m3ReadCells(reader, &grid->cells, &grid->pool, &(m3RecentBricks){0}, growGrid,
                            grid)) {
        m3DestroyGrid(grid);
        return NULL;
    }
    return grid;
}

static void releaseGrid(void* grid) {
    m3DestroyGrid(grid);
}

const m3Codec m3GridCodec = {writeGrid, readGrid, releaseGrid};
