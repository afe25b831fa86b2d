// Fat bounds, and the trees that hold them.
#include "dynamics/dynamics.h"

// The most room, in metres, that fat bounds leave on each side of a shape at rest.
#define FAT_MARGIN 0.05f

// How many steps of travel they leave ahead of a shape that moves.
#define STEPS_AHEAD 3.0f

static m3Tree* treeOf(m3Dynamics* dynamics, const m3Shape* shape) {
    bool isStatic = dynamics->bodies[shape->body].type == m3_staticBody;
    return isStatic ? &dynamics->broadPhase.staticTree : &dynamics->broadPhase.movingTree;
}

static m3Bounds stretch(m3Bounds bounds, m3Vec3 travel) {
    return (m3Bounds){m3Offset(bounds.lower, m3MinEach(travel, M3_ZERO_VEC3)),
                      m3Offset(bounds.upper, m3MaxEach(travel, M3_ZERO_VEC3))};
}

bool m3Refit(const m3Dynamics* dynamics, m3Shape* shape, m3Vec3 travel) {
    m3Bounds near = m3GrowBounds(m3ShapeBounds(dynamics, shape), M3_SPECULATIVE_DISTANCE);

    // Looking further ahead than its own size would pair a fast shape with all that it passes.
    float size = m3MaxComponent(m3SubPos(near.upper, near.lower));
    bool isStatic = dynamics->bodies[shape->body].type == m3_staticBody;
    float margin = isStatic ? 0.0f : m3Min(FAT_MARGIN, 0.125f * size);
    m3Bounds needed = stretch(near, m3ClampLength(travel, size));
    m3Bounds fat =
        m3GrowBounds(stretch(near, m3ClampLength(m3Scale(STEPS_AHEAD, travel), size)), margin);
    fat = m3JoinBounds(fat, needed);

    m3Bounds loosest = m3GrowBounds(fat, 2.0f * margin + STEPS_AHEAD * m3Length(travel));
    if (m3BoundsContain(&shape->fatBounds, &needed) &&
        m3BoundsContain(&loosest, &shape->fatBounds)) {
        return false;
    }
    shape->fatBounds = fat;
    return true;
}

void m3InsertProxy(m3Dynamics* dynamics, int32_t slot) {
    m3BroadPhase* broadPhase = &dynamics->broadPhase;
    const m3Shape* shape = &dynamics->shapes[slot];
    if (shape->type == m3_planeShape) {
        broadPhase->planes[broadPhase->planeCount++] = slot;
    } else {
        m3Tree_Insert(treeOf(dynamics, shape), slot, &shape->fatBounds);
    }
}

void m3AddProxy(m3Dynamics* dynamics, int32_t slot) {
    m3Shape* shape = m3ChangeShape(dynamics, slot);
    if (shape->type != m3_planeShape) {
        m3Refit(dynamics, shape, M3_ZERO_VEC3);
    }
    m3InsertProxy(dynamics, slot);
    m3Bitset_Add(&dynamics->broadPhase.moved, slot);
}

void m3RemoveProxy(m3Dynamics* dynamics, int32_t slot) {
    m3BroadPhase* broadPhase = &dynamics->broadPhase;
    m3Shape* shape = m3ChangeShape(dynamics, slot);
    m3RemoveContactsOf(dynamics, slot);
    m3Bitset_Remove(&broadPhase->moved, slot);
    shape->fatBounds = (m3Bounds){0};
    if (shape->type != m3_planeShape) {
        m3Tree_Remove(treeOf(dynamics, shape), slot);
        return;
    }
    int32_t* plane = broadPhase->planes;
    while (*plane != slot) {
        ++plane;
    }
    *plane = broadPhase->planes[--broadPhase->planeCount];
}

static void moveProxy(m3Dynamics* dynamics, int32_t slot) {
    const m3Shape* shape = m3ChangeShapeCache(dynamics, slot);
    m3Tree_Move(treeOf(dynamics, shape), slot, &shape->fatBounds);
    m3Bitset_Add(&dynamics->broadPhase.moved, slot);
}

void m3RefreshProxy(m3Dynamics* dynamics, int32_t slot) {
    m3Shape* shape = &dynamics->shapes[slot];
    if (!dynamics->bodies[shape->body].isEnabled) {
        return;
    }
    if (shape->type == m3_planeShape) {
        m3Bitset_Add(&dynamics->broadPhase.moved, slot);
    } else if (m3Refit(dynamics, shape, M3_ZERO_VEC3)) {
        moveProxy(dynamics, slot);
    }
}

bool m3PlaneOverlaps(const m3Dynamics* dynamics, const m3Shape* plane, const m3Bounds* bounds) {
    m3Pose pose = m3ShapePose(dynamics, plane);
    m3Vec3 normal = m3Rotate(pose.rotation, plane->collider.plane.normal);
    m3Pos3 deepest = {normal.x > 0.0f ? bounds->lower.x : bounds->upper.x,
                      normal.y > 0.0f ? bounds->lower.y : bounds->upper.y,
                      normal.z > 0.0f ? bounds->lower.z : bounds->upper.z};
    return m3HeightAlong(normal, pose.position, deepest) <= plane->collider.plane.offset;
}

void m3VisitShapes(const m3Dynamics* dynamics, const m3Bounds* bounds, m3ShapeSet set,
                   m3VisitFn* visit, void* context) {
    const m3BroadPhase* broadPhase = &dynamics->broadPhase;
    if (set & m3_movingShapes) {
        m3Tree_Query(&broadPhase->movingTree, bounds, visit, context);
    }
    if (set & m3_staticShapes) {
        m3Tree_Query(&broadPhase->staticTree, bounds, visit, context);
        for (int32_t i = 0; i < broadPhase->planeCount; ++i) {
            int32_t plane = broadPhase->planes[i];
            if (m3PlaneOverlaps(dynamics, &dynamics->shapes[plane], bounds) &&
                !visit(plane, context)) {
                return;
            }
        }
    }
}
