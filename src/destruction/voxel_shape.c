#include "destruction/voxel_shape.h"

#include "destruction/destruction.h"
#include "destruction/weld.h"

bool m3HasRoomFor(const m3Destruction* destruction, m3CellUsage usage) {
    m3CellUsage room = m3AddUsage(destruction->budget, -1, destruction->usage);
    return usage.bricks <= room.bricks && usage.planes <= room.planes &&
           usage.nodes <= room.nodes && usage.parts <= room.parts;
}

m3Matter m3MakeMatter(m3Destruction* destruction, m3CellSet cells, m3Palette* palette) {
    m3Matter matter = {.cells = cells, .palette = palette};
    matter.moments = m3MomentsOf(&cells, &destruction->pool, m3WeightsOf(&matter));
    if (palette) {
        destruction->usage = m3AddUsage(destruction->usage, 1, cells.usage);
    }
    return matter;
}

void m3ReleaseMatter(m3Destruction* destruction, m3Matter* matter) {
    if (matter->palette) {
        destruction->usage = m3AddUsage(destruction->usage, -1, matter->cells.usage);
        m3Palettes_Release(&destruction->palettes, matter->palette);
        matter->palette = NULL;
    }
    m3CellSet_Release(&matter->cells, &destruction->pool);
}

m3MassData m3Matter_Mass(const m3Matter* matter, float cellSize, float density) {
    double densityPerWeight = matter->palette ? matter->palette->densityPerWeight : (double)density;
    return m3Moments_Mass(&matter->moments, cellSize, densityPerWeight);
}

void m3PlaceVoxelShape(m3Destruction* destruction, int32_t slot, m3Matter matter, float cellSize,
                       m3Support support) {
    m3VoxelShape* shape = m3ChangeVoxelShape(destruction, slot);
    destruction->shapeEnd = m3MaxInt(destruction->shapeEnd, slot + 1);
    *shape =
        (m3VoxelShape){.matter = matter,
                       .view = {.pool = &destruction->pool,
                                .set = &shape->matter.cells,
                                .list = destruction->lists + m3Slots_Take(&destruction->listSlots),
                                .cellSize = cellSize,
                                .hasPalette = matter.palette != NULL},
                       .welds = {M3_NONE, M3_NONE, M3_NONE, M3_NONE, M3_NONE, M3_NONE},
                       .support = support,
                       .draft = M3_NONE};
    m3CellView_Refresh(&shape->view);
    if (matter.palette) {
        destruction->volumeCount += 1;
        destruction->largestCell = m3Max(destruction->largestCell, cellSize);
    } else {
        destruction->chunkCount += 1;
    }
}

int32_t m3AddVoxelShape(m3Destruction* destruction, const m3Shape* stored, m3Matter matter,
                        float cellSize, m3Support support) {
    int32_t slot = m3Slots_Peek(&destruction->dynamics->shapeSlots);
    m3PlaceVoxelShape(destruction, slot, matter, cellSize, support);
    m3CellInfo info = m3CellInfoOf(destruction, slot, stored->density);
    m3AddShape(destruction->dynamics, stored, &info);
    m3NoticeShape(destruction, slot);
    if (!matter.palette) {
        m3Weld(destruction, slot);
    }
    return slot;
}

void m3SetFragile(m3Destruction* destruction, int32_t slot, bool isFragile) {
    destruction->fragileCount += isFragile - destruction->shapes[slot].isFragile;
    destruction->shapes[slot].isFragile = isFragile;
}

m3CellInfo m3CellInfoOf(const m3Destruction* destruction, int32_t slot, float density) {
    const m3VoxelShape* shape = destruction->shapes + slot;
    const m3Palette* palette = shape->matter.palette;
    return (m3CellInfo){.view = &shape->view,
                        .surfaces = palette ? palette->surfaces : NULL,
                        .mass = m3Matter_Mass(&shape->matter, shape->view.cellSize, density)};
}

void m3RefreshVoxelShape(m3Destruction* destruction, int32_t slot) {
    m3Slots_Touch(&destruction->listSlots, m3ListSlotOf(destruction, slot));
    m3CellView_Refresh(&m3ChangeVoxelShape(destruction, slot)->view);
    m3CellInfo info = m3CellInfoOf(destruction, slot, destruction->dynamics->shapes[slot].density);
    m3RefreshCells(destruction->dynamics, slot, &info);
    m3ExpireWeldedManifolds(destruction, slot);
}

// In double, since floats cannot tell which side of a radius a far cell is on.
static m3Double3 rotate(m3Quat q, m3Double3 v) {
    m3Double3 axis = m3Widen((m3Vec3){q.x, q.y, q.z});
    return m3MulAddD(v, 2.0, m3CrossD(axis, m3MulAddD(m3CrossD(axis, v), (double)q.w, v)));
}

static m3Pose poseOf(const m3Destruction* destruction, int32_t slot) {
    return m3ShapePose(destruction->dynamics, destruction->dynamics->shapes + slot);
}

m3Double3 m3PointInCells(const m3Destruction* destruction, int32_t slot, m3Pos3 point) {
    m3Pose pose = poseOf(destruction, slot);
    m3Pos3 from = pose.position;
    m3Double3 offset = {point.x - from.x, point.y - from.y, point.z - from.z};
    m3Double3 local = rotate(m3Conjugate(pose.rotation), offset);
    double size = (double)destruction->shapes[slot].view.cellSize;
    return (m3Double3){local.x / size, local.y / size, local.z / size};
}

m3Pos3 m3PointFromCells(const m3Destruction* destruction, int32_t slot, m3Double3 point) {
    m3Pose pose = poseOf(destruction, slot);
    double size = (double)destruction->shapes[slot].view.cellSize;
    m3Double3 offset = rotate(pose.rotation, m3ScaleD(size, point));
    return (m3Pos3){pose.position.x + offset.x, pose.position.y + offset.y,
                    pose.position.z + offset.z};
}

m3Bounds m3CellBounds(const m3Destruction* destruction, int32_t slot, m3CellBox box, float margin) {
    m3Pose pose = poseOf(destruction, slot);
    float size = destruction->shapes[slot].view.cellSize;
    m3Aabb local = m3GrowAabb(m3CellBox_Extent(box, size), margin * size);
    m3Transform turn = {M3_ZERO_VEC3, pose.rotation};
    return m3BoundsAt(pose.position, m3TransformAabb(turn, local));
}
