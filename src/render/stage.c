#include "render/stage.h"

#include "render/looks.h"
#include "render/vector.h"

#include <float.h>
#include <string.h>

m3Figure m3CapsuleFigure(m3Pos3 from, m3Pos3 to, float radius) {
    m3Vec3 half = times(0.5f, between(from, to));
    return (m3Figure){.pose = {moved(from, half), turnFromUp(unit(half))},
                      .kind = m3_capsuleFigure,
                      .size = {radius, length(half) + radius, radius}};
}

static m3Figure figureOf(const m3World* world, const m3ShapeView* view) {
    m3Pose pose = {view->position, view->rotation};
    m3Figure figure = {
        .pose = pose, .contentHash = view->contentHash, .paletteHash = view->paletteHash};
    switch (view->type) {
    case m3_sphereShape: {
        m3Sphere sphere = m3Shape_GetSphere(world, view->shape);
        figure.pose.position = inWorld(pose, sphere.center);
        figure.kind = m3_capsuleFigure;
        figure.size = splat(sphere.radius);
        break;
    }
    case m3_capsuleShape: {
        m3Capsule capsule = m3Shape_GetCapsule(world, view->shape);
        return m3CapsuleFigure(inWorld(pose, capsule.center1), inWorld(pose, capsule.center2),
                               capsule.radius);
    }
    case m3_boxShape:
        figure.kind = m3_boxFigure;
        figure.size = m3Shape_GetHalfExtents(world, view->shape);
        break;
    case m3_planeShape: {
        m3Plane plane = m3Shape_GetPlane(world, view->shape);
        figure.pose = (m3Pose){inWorld(pose, times(plane.offset, plane.normal)),
                               turnFromUp(rotate(pose.rotation, plane.normal))};
        figure.kind = m3_planeFigure;
        break;
    }
    case m3_voxelChunkShape:
    case m3_volumeShape:
        figure.kind = m3_cellFigure;
        figure.size = splat(m3VoxelShape_GetCellSize(world, view->shape));
        break;
    case m3_hullShape:
        figure.kind = m3_hullFigure;
        break;
    case m3_meshShape:
    case m3_heightFieldShape:
        figure.kind = m3_meshFigure;
        break;
    }
    return figure;
}

static void noteChange(m3Stage* stage, const m3Actor* actor) {
    if (actor->figure.kind != m3_noFigure) {
        *M3_PUSH(stage->changes) = actor->bounds;
    }
}

static void findBounds(m3Actor* actor) {
    const m3Figure* figure = &actor->figure;
    m3Vec3 lower = times(-1.0f, figure->size), upper = figure->size;
    if (actor->corners.count > 0 || actor->tiling.tiles.count > 0) {
        lower = splat(FLT_MAX);
        upper = splat(-FLT_MAX);
    }
    for (int32_t i = 0; i < actor->corners.count; ++i) {
        lower = lowest(lower, actor->corners.items[i].point);
        upper = highest(upper, actor->corners.items[i].point);
    }
    for (int32_t i = 0; i < actor->tiling.tiles.count; ++i) {
        const m3Tile* tile = actor->tiling.tiles.items + i;
        m3Vec3 corner = fromCells(tile->corner);
        lower = lowest(lower, times(figure->size.x, plus(corner, fromCells(tile->lower))));
        upper = highest(upper, times(figure->size.x, plus(corner, fromCells(tile->upper))));
    }
    m3Pos3 center = inWorld(figure->pose, times(0.5f, plus(lower, upper)));
    m3Vec3 half = turnedExtents(figure->pose.rotation, times(0.5f, minus(upper, lower)));
    actor->bounds = (m3Bounds){moved(center, times(-1.0f, half)), moved(center, half)};
}

static void settle(m3Stage* stage, m3Actor* actor) {
    findBounds(actor);
    noteChange(stage, actor);
}

// Returns true if the actor now needs its cells or its triangles.
static bool takeFigure(m3Stage* stage, m3Actor* actor, m3Figure figure) {
    m3Figure old = actor->figure;
    if (memcmp((const void*)&old, (const void*)&figure, sizeof figure) == 0) {
        return false;
    }
    noteChange(stage, actor);
    actor->figure = figure;
    if (old.kind != figure.kind || old.contentHash != figure.contentHash ||
        old.paletteHash != figure.paletteHash) {
        actor->corners.count = 0;
        actor->heatKey = 0;
        if (figure.kind == m3_cellFigure) {
            return true;
        }
        m3Tiling_Clear(&actor->tiling, stage->store);
        if (m3HasTriangles(figure.kind)) {
            return true;
        }
    }
    settle(stage, actor);
    return false;
}

void m3Stage_Seal(m3Stage* stage, m3Actor* actor) {
    if (!actor->cornerBuffer) {
        glGenBuffers(1, &actor->cornerBuffer);
    }
    glBindBuffer(GL_ARRAY_BUFFER, actor->cornerBuffer);
    glBufferData(GL_ARRAY_BUFFER, actor->corners.count * (GLsizeiptr)sizeof(m3Corner),
                 actor->corners.items, GL_STATIC_DRAW);
    settle(stage, actor);
}

static void loadTriangles(m3Stage* stage, m3Actor* actor, const m3World* world) {
    M3_FETCH(stage->points, m3Shape_GetTriangleCorners, world, actor->shape);
    M3_RESIZE(actor->corners, stage->points.count);
    for (int32_t i = 0; i < stage->points.count; ++i) {
        const m3Vec3* triangle = stage->points.items + (i - i % 3);
        actor->corners.items[i] =
            (m3Corner){stage->points.items[i], normalOf(triangle[0], triangle[1], triangle[2])};
    }
    m3Stage_Seal(stage, actor);
}

static void updateShape(m3Stage* stage, m3Actor* actor, const m3World* world,
                        const m3ShapeView* view) {
    actor->shape = view->shape;
    actor->body = view->body;
    if (takeFigure(stage, actor, figureOf(world, view))) {
        if (actor->figure.kind == m3_cellFigure) {
            m3Tiling_Load(&actor->tiling, stage->store, world, view);
            settle(stage, actor);
        } else {
            loadTriangles(stage, actor, world);
        }
    }
    m3Vec3 arm = between(m3Body_GetWorldCenter(world, view->body), actor->figure.pose.position);
    actor->spin = m3Body_GetAngularVelocity(world, view->body);
    actor->velocity = plus(m3Body_GetLinearVelocity(world, view->body), cross(actor->spin, arm));
    actor->color = linearColor(m3ColorOfShape(world, view));
    actor->tint = 0.0f;
    actor->roughness = actor->figure.kind == m3_capsuleFigure ? 0.35f : 0.65f;
}

void m3Stage_Begin(m3Stage* stage, const m3World* world) {
    stage->changes.count = 0;
    stage->propCount = 0;
    M3_FETCH(stage->views, m3World_GetShapeViews, world);
    const m3ShapeView* views = stage->views.items;
    int32_t count = stage->views.count, next = 0;
    if (count > 0) {
        M3_RESIZE(stage->shapes, larger(stage->shapes.count, views[count - 1].shape.index1));
    }
    for (int32_t slot = 0; slot < stage->shapes.count; ++slot) {
        const m3ShapeView* view =
            next < count && views[next].shape.index1 == slot + 1 ? views + next++ : NULL;
        if (view && !m3Shape_IsSensor(world, view->shape)) {
            updateShape(stage, stage->shapes.items + slot, world, view);
        } else {
            takeFigure(stage, stage->shapes.items + slot, (m3Figure){0});
        }
    }
}

m3Actor* m3Stage_AddProp(m3Stage* stage, m3Figure figure, bool* isNew) {
    M3_RESIZE(stage->props, larger(stage->props.count, stage->propCount + 1));
    m3Actor* actor = stage->props.items + stage->propCount++;
    *isNew = takeFigure(stage, actor, figure);
    return actor;
}

void m3Stage_End(m3Stage* stage) {
    for (int32_t i = stage->propCount; i < stage->props.count; ++i) {
        takeFigure(stage, stage->props.items + i, (m3Figure){0});
    }
}

void m3Stage_Free(m3Stage* stage) {
    for (int32_t i = 0; i < m3Stage_ActorCount(stage); ++i) {
        m3Actor* actor = m3Stage_Actor(stage, i);
        m3Tiling_Clear(&actor->tiling, stage->store);
        free(actor->corners.items);
        glDeleteBuffers(1, &actor->cornerBuffer);
    }
    free(stage->shapes.items);
    free(stage->props.items);
    free(stage->changes.items);
    free(stage->views.items);
    free(stage->points.items);
    *stage = (m3Stage){.store = stage->store};
}
