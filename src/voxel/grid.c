#include "voxel/grid.h"

m3Grid* m3NewGrid(m3Cell size, const m3Allocator* allocator) {
    m3Grid* grid = m3Allocate(allocator, sizeof *grid);
    if (grid) {
        *grid = (m3Grid){.memory = {.allocator = *allocator}, .cells = m3MakeCellSet(size)};
    }
    return grid;
}

void m3DestroyGrid(m3Grid* grid) {
    if (grid) {
        m3Allocator allocator = grid->memory.allocator;
        m3ReleaseAll(&grid->memory);
        m3Release(&allocator, grid, sizeof *grid);
    }
}

static uint32_t capacityFor(const m3Shelf* shelf, int32_t more) {
    uint32_t needed = shelf->used + (uint32_t)more;
    return needed <= shelf->capacity ? shelf->capacity : needed + shelf->capacity + 8;
}

bool m3Grid_MakeRoom(m3Grid* grid, m3CellUsage usage) {
    const m3BrickPool* old = &grid->pool;
    uint32_t bricks = capacityFor(&old->brickShelf, usage.bricks);
    uint32_t planes = capacityFor(&old->planeShelf, usage.planes);
    uint32_t nodes = capacityFor(&old->nodeShelf, usage.nodes);
    if (bricks == old->brickShelf.capacity && planes == old->planeShelf.capacity &&
        nodes == old->nodeShelf.capacity) {
        return true;
    }
    m3Memory memory = {.allocator = grid->memory.allocator};
    m3BrickPool pool;
    m3BrickPool_Reserve(&pool, &memory, bricks, planes, nodes);
    if (memory.failed) {
        m3ReleaseAll(&memory);
        return false;
    }
    if (old->bricks) {
        m3BrickPool_Copy(&pool, old);
    }
    m3ReleaseAll(&grid->memory);
    grid->memory = memory;
    grid->pool = pool;
    return true;
}

bool m3Grid_Assign(m3Grid* grid, const m3CellSet* set, const m3BrickPool* pool) {
    if (!m3Grid_MakeRoom(grid, set->usage)) {
        return false;
    }
    m3CellSet_Release(&grid->cells, &grid->pool);
    grid->cells = m3CellSet_Import(&grid->pool, set, pool);
    return true;
}

m3Voxel m3CellSet_Voxel(const m3CellSet* set, const m3BrickPool* pool, m3Cell cell) {
    if (!m3CellSet_Has(set, pool, cell)) {
        return (m3Voxel){0};
    }
    uint32_t value = m3CellSet_Value(set, pool, cell);
    return (m3Voxel){true, (int32_t)(value & M3_PAYLOAD_MASK), m3FillOfValue(value)};
}

void m3CellSet_List(const m3CellSet* set, const m3BrickPool* pool, m3Cell offset,
                    m3PlacedVoxel* voxels, int32_t capacity) {
    int32_t count = 0;
    m3BrickCursor at;
    m3BrickCursor_Start(&at, set, pool, set->bounds);
    while (count < capacity && m3BrickCursor_Next(&at)) {
        m3Cell origin = m3AddCells(m3BrickOrigin(at.place), offset);
        m3Brick left = *at.solid;
        for (m3Cell cell; count < capacity && m3Brick_Pop(&left, &cell);) {
            uint32_t value = m3BrickPool_Value(pool, at.ref, cell);
            cell = m3AddCells(origin, cell);
            voxels[count++] = (m3PlacedVoxel){
                cell.x, cell.y, cell.z, (int32_t)(value & M3_PAYLOAD_MASK), m3FillOfValue(value)};
        }
    }
}

bool m3CellSet_HasOnlyIndices(const m3CellSet* set, const m3BrickPool* pool) {
    m3BrickCursor at;
    for (m3BrickCursor_Start(&at, set, pool, set->bounds); m3BrickCursor_Next(&at);) {
        m3BrickData data;
        m3BrickPool_Load(pool, at.ref, &data);
        m3Brick zeros = m3BrickData_Matching(&data, 0, M3_INDEX_MASK);
        if ((data.common | data.varying) & M3_PAYLOAD_MASK & ~(uint32_t)M3_INDEX_MASK ||
            !m3Brick_IsEmpty(&zeros)) {
            return false;
        }
    }
    return true;
}
