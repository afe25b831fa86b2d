// What a renderer reads: shapes, bricks and triangles, with the hashes that say what has changed.
#include "dynamics/joints/measure.h"
#include "geometry/hull.h"
#include "geometry/mesh.h"
#include "world/voxel.h"

static m3ShapeView viewOf(const m3World* world, int32_t slot) {
    const m3Dynamics* dynamics = m3DynamicsOf(world);
    const m3Shape* shape = m3ShapeAt(world, slot);
    m3Pose pose = m3ShapePose(dynamics, shape);
    m3ShapeView view = {.shape = m3ShapeIdOf(dynamics, slot),
                        .body = m3BodyIdOf(dynamics, shape->body),
                        .type = (m3ShapeType)shape->type,
                        .position = pose.position,
                        .rotation = pose.rotation};
    if (m3HasCells(shape)) {
        const m3Matter* matter = &world->state->destruction.shapes[slot].matter;
        view.contentHash = matter->cells.hash;
        view.paletteHash = matter->palette ? matter->palette->hash : 0;
    } else if (m3HasMesh(shape)) {
        view.contentHash = shape->collider.mesh.mesh->hash;
    } else if (shape->type == m3_hullShape) {
        view.contentHash = shape->collider.hull->hash;
    }
    return view;
}

int32_t m3World_GetShapeViewsQuery(const m3World* world, m3ShapeView* views, int32_t capacity) {
    const m3Slots* slots = &m3DynamicsOf(world)->shapeSlots;
    int32_t count = 0;
    for (int32_t slot = 0; slot < slots->end; ++slot) {
        if (m3Slots_IsLive(slots, slot) &&
            m3BodyAt(world, m3ShapeAt(world, slot)->body)->isEnabled && count++ < capacity) {
            views[count - 1] = viewOf(world, slot);
        }
    }
    return count;
}

int32_t m3VoxelShape_GetBricksQuery(const m3World* world, int32_t shape, m3BrickView* bricks,
                                    int32_t capacity) {
    if (m3CheckHasCells(world, shape)) {
        return 0;
    }
    const m3VoxelShape* record = world->state->destruction.shapes + shape;
    const m3CellSet* cells = &record->matter.cells;
    m3BrickCursor at;
    m3BrickCursor_Start(&at, cells, record->view.pool, cells->bounds);
    for (int32_t i = 0; i < capacity && m3BrickCursor_Next(&at); ++i) {
        m3CellToArray(at.place, bricks[i].place);
        bricks[i].hash = m3BrickPool_Info(record->view.pool, at.ref).hash;
    }
    return cells->brickCount;
}

int32_t m3VoxelShape_GetBrickVoxelsQuery(const m3World* world, int32_t shape,
                                         const int32_t place[3], m3PlacedVoxel* voxels,
                                         int32_t capacity) {
    if (m3CheckHasCells(world, shape)) {
        return 0;
    }
    const m3VoxelShape* record = world->state->destruction.shapes + shape;
    const m3BrickPool* pool = record->view.pool;
    m3BrickRef ref = m3CellSet_Ref(&record->matter.cells, pool, m3CellFromArray(place));
    m3Brick left = *m3BrickPool_Solid(pool, ref);
    m3Cell cell;
    for (int32_t i = 0; i < capacity && m3Brick_Pop(&left, &cell); ++i) {
        uint32_t value = m3BrickPool_Value(pool, ref, cell);
        cell = m3AddCells(cell, m3BrickOrigin(m3CellFromArray(place)));
        voxels[i] = (m3PlacedVoxel){cell.x, cell.y, cell.z, (int32_t)(value & M3_PAYLOAD_MASK),
                                    m3FillOfValue(value)};
    }
    return m3BrickPool_Info(pool, ref).cellCount;
}

int32_t m3World_GetJointViewsQuery(const m3World* world, m3JointView* views, int32_t capacity) {
    const m3Dynamics* dynamics = m3DynamicsOf(world);
    const m3Joints* joints = &dynamics->joints;
    int32_t count = 0;
    for (int32_t slot = 0; slot < joints->slots.end; ++slot) {
        const m3Joint* joint = joints->joints + slot;
        if (m3Slots_IsLive(&joints->slots, slot) && !joint->loose &&
            m3BodyAt(world, joint->bodies[0])->isEnabled &&
            m3BodyAt(world, joint->bodies[1])->isEnabled && count++ < capacity) {
            bool isRope = joint->type == m3_distanceJoint && joint->limited && !joint->enableSpring;
            views[count - 1] = (m3JointView){.joint = m3JointIdOf(joints, slot),
                                             .type = (m3JointType)joint->type,
                                             .anchorA = m3JointFrame(dynamics, joint, 0).position,
                                             .anchorB = m3JointFrame(dynamics, joint, 1).position,
                                             .groundAnchorA = joint->grounds[0],
                                             .groundAnchorB = joint->grounds[1],
                                             .slackLength = isRope ? joint->uppers[m3_ownAxis] : 0};
        }
    }
    return count;
}

// Each face as a fan about its first corner.
static int32_t listHullCorners(const m3Hull* hull, m3Vec3* corners, int32_t capacity) {
    int32_t count = 0;
    for (int32_t face = 0; face < hull->faceCount; ++face) {
        int32_t first = hull->faceStarts[face];
        for (int32_t last = first + 2; last < hull->faceStarts[face + 1]; ++last) {
            const int32_t fan[3] = {first, last - 1, last};
            for (int32_t k = 0; k < 3; ++k, ++count) {
                if (count < capacity) {
                    corners[count] = hull->vertices[hull->corners[fan[k]].vertex];
                }
            }
        }
    }
    return count;
}

int32_t m3Shape_GetTriangleCornersQuery(const m3World* world, int32_t shape, m3Vec3* corners,
                                        int32_t capacity) {
    const m3Shape* record = m3ShapeAt(world, shape);
    if (record->type == m3_hullShape) {
        return listHullCorners(record->collider.hull, corners, capacity);
    }
    if (!m3HasMesh(record)) {
        m3Misuse(world, m3_errorInvalid, "shape", "is not a hull, a mesh or a height field");
        return 0;
    }
    const m3Mesh* mesh = record->collider.mesh.mesh;
    for (int32_t i = 0; i < m3MinInt(capacity, 3 * mesh->triangleCount); ++i) {
        corners[i] = m3Mesh_Corner(mesh, i / 3, i % 3);
    }
    return 3 * mesh->triangleCount;
}
