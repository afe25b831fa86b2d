// Editing and reading the cells of chunks and volumes.
#include "world/voxel.h"

#include "destruction/edit.h"
#include "world/cells.h"

static const m3Shape* shapeOf(const m3World* world, int32_t shape) {
    return world->state->dynamics.shapes + shape;
}

m3Result m3CheckHasCells(const m3World* world, int32_t shape) {
    return m3HasCells(shapeOf(world, shape))
               ? m3_success
               : m3Misuse(world, m3_errorInvalid, "shape", "is not a chunk or a volume");
}

static m3Result checkIsChunk(const m3World* world, int32_t shape) {
    return shapeOf(world, shape)->type == m3_voxelChunkShape
               ? m3_success
               : m3Misuse(world, m3_errorInvalid, "shape", "is not a chunk");
}

// Null, after a misuse, for a shape without cells.
static const m3VoxelShape* recordOf(const m3World* world, int32_t shape) {
    return m3CheckHasCells(world, shape) ? NULL : world->state->destruction.shapes + shape;
}

m3Result m3RefuseEdit(m3World* world) {
    world->totals.voxelEditsRefused += 1;
    return m3Refuse(world, m3_errorCapacity,
                    "the brick pool has no room for the edit: the world's brickCapacity is %d",
                    world->def.brickCapacity);
}

static m3Result paint(m3World* world, int32_t shape, m3Brush brush, uint32_t value, uint32_t mask) {
    m3Destruction* destruction = &world->state->destruction;
    m3Error error;
    if (mask == M3_PAYLOAD_MASK && shapeOf(world, shape)->type == m3_volumeShape &&
        m3CheckRange("value", (int32_t)value, 1, M3_INDEX_MASK, &error)) {
        return m3Report(world, &error);
    }
    m3BeginEdit(destruction, m3_editCause);
    m3PaintShape(destruction, shape, &brush, value, mask);
    return m3CommitEdit(destruction, m3_keepNothing) ? m3_success : m3RefuseEdit(world);
}

// A chunk's edit goes ahead even if what leaned on it has no room to fall.
static m3Result cut(m3World* world, int32_t shape, m3Brush brush, int64_t* cleared) {
    m3Destruction* destruction = &world->state->destruction;
    m3BeginEdit(destruction, m3_editCause);
    int64_t count = m3CutShape(destruction, shape, &brush);
    if (!m3CommitEdit(destruction, m3_keepChunks)) {
        if (shapeOf(world, shape)->type == m3_volumeShape) {
            return m3RefuseEdit(world);
        }
        world->totals.voxelEditsRefused += 1;
    }
    *cleared = count;
    return m3_success;
}

static m3Result cellBrush(const m3World* world, int32_t shape, m3Cell cell, m3Brush* brush) {
    const m3VoxelShape* record = recordOf(world, shape);
    m3Error error;
    *brush = m3BoxBrush((m3CellBox){cell, cell});
    if (!record) {
        return m3_errorInvalid;
    }
    return m3CheckCell(&record->matter.cells, cell, &error) ? m3Report(world, &error) : m3_success;
}

static m3Result boxBrush(const m3World* world, int32_t shape, const int32_t lower[3],
                         const int32_t upper[3], m3Brush* brush) {
    const m3VoxelShape* record = recordOf(world, shape);
    m3Error error;
    *brush = m3BoxBrush(M3_EMPTY_CELL_BOX);
    if (!record) {
        return m3_errorInvalid;
    }
    m3Result result = m3CheckBox(&record->matter.cells, lower, upper, &brush->box, &error);
    return result ? m3Report(world, &error) : m3_success;
}

m3Result m3VoxelShape_SetVoxelOp(m3World* world, int32_t shape, int32_t x, int32_t y, int32_t z,
                                 int32_t value) {
    m3Brush brush;
    m3Result result = cellBrush(world, shape, (m3Cell){x, y, z}, &brush);
    return result ? result : paint(world, shape, brush, (uint32_t)value, M3_PAYLOAD_MASK);
}

m3Result m3VoxelShape_ClearVoxelOp(m3World* world, int32_t shape, int32_t x, int32_t y, int32_t z) {
    m3Brush brush;
    int64_t cleared;
    m3Result result = cellBrush(world, shape, (m3Cell){x, y, z}, &brush);
    return result ? result : cut(world, shape, brush, &cleared);
}

m3Result m3VoxelShape_SetFillOp(m3World* world, int32_t shape, int32_t x, int32_t y, int32_t z,
                                int32_t fill) {
    const m3VoxelShape* record = recordOf(world, shape);
    m3Cell cell = {x, y, z};
    m3Error error;
    if (!record) {
        return m3_errorInvalid;
    }
    if (m3CheckFill(&record->matter.cells, record->view.pool, cell, fill, &error)) {
        return m3Report(world, &error);
    }
    m3Brush brush = m3BoxBrush((m3CellBox){cell, cell});
    return paint(world, shape, brush, m3ValueOfFill(fill), M3_FILL_MASK);
}

m3Result m3VoxelShape_FillBoxOp(m3World* world, int32_t shape, const int32_t lower[3],
                                const int32_t upper[3], int32_t value) {
    m3Brush brush;
    m3Result result = boxBrush(world, shape, lower, upper, &brush);
    return result ? result : paint(world, shape, brush, (uint32_t)value, M3_PAYLOAD_MASK);
}

m3Result m3VoxelShape_FillSphereOp(m3World* world, int32_t shape, m3Vec3 center, float radius,
                                   int32_t value) {
    const m3VoxelShape* record = recordOf(world, shape);
    if (!record) {
        return m3_errorInvalid;
    }
    m3Brush brush = m3RoundBrush(m3Widen(center), (m3Double3){0.0, 0.0, 0.0}, (double)radius,
                                 m3CellSet_Range(&record->matter.cells));
    return paint(world, shape, brush, (uint32_t)value, M3_PAYLOAD_MASK);
}

m3Result m3VoxelShape_ClearBoxOp(m3World* world, int32_t shape, const int32_t lower[3],
                                 const int32_t upper[3], int64_t* cleared) {
    m3Brush brush;
    m3Result result = boxBrush(world, shape, lower, upper, &brush);
    return result ? result : cut(world, shape, brush, cleared);
}

m3Result m3VoxelChunkShape_SetVoxelOp(m3World* world, int32_t shape, int32_t x, int32_t y,
                                      int32_t z, uint16_t payload) {
    m3Result result = checkIsChunk(world, shape);
    return result ? result : m3VoxelShape_SetVoxelOp(world, shape, x, y, z, payload);
}

m3Result m3VoxelChunkShape_ClearVoxelOp(m3World* world, int32_t shape, int32_t x, int32_t y,
                                        int32_t z) {
    m3Result result = checkIsChunk(world, shape);
    return result ? result : m3VoxelShape_ClearVoxelOp(world, shape, x, y, z);
}

m3Result m3VoxelChunkShape_ClearBoxOp(m3World* world, int32_t shape, const int32_t lower[3],
                                      const int32_t upper[3], int32_t* cleared) {
    int64_t count = 0;
    m3Result result = checkIsChunk(world, shape);
    result = result ? result : m3VoxelShape_ClearBoxOp(world, shape, lower, upper, &count);
    *cleared = (int32_t)count;
    return result;
}

m3Result m3VoxelChunkShape_SetFillOp(m3World* world, int32_t shape, int32_t x, int32_t y, int32_t z,
                                     int32_t fill) {
    m3Result result = checkIsChunk(world, shape);
    return result ? result : m3VoxelShape_SetFillOp(world, shape, x, y, z, fill);
}

m3Voxel m3VoxelShape_GetVoxelQuery(const m3World* world, int32_t shape, int32_t x, int32_t y,
                                   int32_t z) {
    const m3VoxelShape* record = recordOf(world, shape);
    return record ? m3CellSet_Voxel(&record->matter.cells, record->view.pool, (m3Cell){x, y, z})
                  : (m3Voxel){0};
}

int64_t m3VoxelShape_GetVoxelCountQuery(const m3World* world, int32_t shape) {
    const m3VoxelShape* record = recordOf(world, shape);
    return record ? record->matter.cells.cellCount : 0;
}

m3GridSize m3VoxelShape_GetSizeQuery(const m3World* world, int32_t shape) {
    const m3VoxelShape* record = recordOf(world, shape);
    m3Cell size = record ? record->matter.cells.size : (m3Cell){0, 0, 0};
    return (m3GridSize){size.x, size.y, size.z};
}

float m3VoxelShape_GetCellSizeQuery(const m3World* world, int32_t shape) {
    const m3VoxelShape* record = recordOf(world, shape);
    return record ? record->view.cellSize : 0.0f;
}

m3Support m3VoxelShape_GetSupportQuery(const m3World* world, int32_t shape) {
    const m3VoxelShape* record = recordOf(world, shape);
    return record ? record->support : m3_bottomSupport;
}

m3Pos3 m3VoxelShape_GetCellCenterQuery(const m3World* world, int32_t shape, int32_t x, int32_t y,
                                       int32_t z) {
    return recordOf(world, shape)
               ? m3CellCenter(&world->state->destruction, shape, (m3Cell){x, y, z})
               : (m3Pos3){0.0, 0.0, 0.0};
}

bool m3VoxelShape_GetCellAtQuery(const m3World* world, int32_t shape, m3Pos3 point,
                                 m3PlacedVoxel* cell) {
    const m3VoxelShape* record = recordOf(world, shape);
    if (!record) {
        return false;
    }
    m3Cell at = m3FloorToCell(m3PointInCells(&world->state->destruction, shape, point));
    m3Voxel voxel = m3CellSet_Voxel(&record->matter.cells, record->view.pool, at);
    *cell = (m3PlacedVoxel){at.x, at.y, at.z, voxel.value, voxel.fill};
    return m3CellBox_Holds(m3CellSet_Range(&record->matter.cells), at);
}

m3Material m3VoxelShape_GetMaterialQuery(const m3World* world, int32_t shape, int32_t value) {
    const m3VoxelShape* record = recordOf(world, shape);
    if (!record) {
        return (m3Material){0};
    }
    if (record->matter.palette && value < M3_PALETTE_SIZE) {
        return record->matter.palette->materials[value];
    }
    return m3PlainMaterial(shapeOf(world, shape)->density, shapeOf(world, shape)->surface);
}

m3Result m3VoxelShape_CopyCellsQuery(const m3World* world, int32_t shape, m3Grid* grid) {
    if (!grid) {
        return m3Misuse(world, m3_errorInvalid, "grid", "is null");
    }
    const m3VoxelShape* record = recordOf(world, shape);
    if (!record) {
        return m3_errorInvalid;
    }
    if (record->matter.cells.brickCount > M3_MAX_GRID_BRICKS) {
        return m3Refuse(world, m3_errorLimit, "the volume has more bricks than a grid can");
    }
    return m3Grid_Assign(grid, &record->matter.cells, record->view.pool)
               ? m3_success
               : m3Refuse(world, m3_errorCapacity, "the allocator refused memory for the grid");
}
