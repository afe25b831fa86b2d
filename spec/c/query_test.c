// Shape casts against the narrow phase at many places along the way, searches against every shape
// in turn, lists into arrays that are too short, and debug drawing.
#include "collision/convex.h"
#include "world/world.h"
#include "worlds.h"

// The narrow phase prefers a face to an edge that is up to this much better, in metres.
#define SLACK 0.004f

static const m3Vec3 shard[] = {{-0.3f, 0.0f, -0.1f},
                               {0.3f, 0.05f, -0.1f},
                               {0.0f, 0.0f, 0.25f},
                               {0.0f, 0.2f, 0.0f},
                               {0.1f, -0.15f, 0.0f}};

// Pieces of every kind in the air, and a volume too ragged for its view to list its boxes.
static m3World* makeClutter(void) {
    m3World* world = makeWorld(smallWorldDef());
    buildScene(world, 40);
    Random random = {5};
    m3Grid* grid;
    assert_ok(m3CreateGrid(24, 24, 24, NULL, &grid));
    for (int32_t i = 0; i < 150; ++i) {
        int32_t x = randomInt(&random, 0, 23), y = randomInt(&random, 0, 23);
        assert_ok(m3Grid_SetVoxel(grid, x, y, randomInt(&random, 0, 23), 1));
    }
    m3BodyId body = makeBody(world, m3_staticBody, (m3Pos3){0});
    assert_ok(m3Body_SetTransform(world, body, (m3Pos3){1.0, 2.0, -1.0}, randomRotation(&random)));
    addVolume(world, body, grid);
    m3DestroyGrid(grid);
    return world;
}

static float separationOf(const m3Collider* a, const m3Collider* b, m3Transform bInA) {
    m3Patch patch;
    float least = FLT_MAX;
    if (m3CollideConvex(a, b, bInA, 0.02f, &(m3PairHint){0}, &patch)) {
        for (int32_t i = 0; i < patch.pointCount; ++i) {
            least = m3Min(least, patch.points[i].separation);
        }
    }
    return least;
}

// Cells are taken one cube at a time.
static float separationFrom(const m3World* world, int32_t slot, const m3Collider* mover,
                            m3Pose pose) {
    const m3Shape* shape = m3ShapeAt(world, slot);
    m3Transform at = m3RelativePose(m3ShapePose(m3DynamicsOf(world), shape), pose);
    if (shape->collider.type != m3_cellCollider) {
        return separationOf(&shape->collider, mover, at);
    }
    const m3CellView* view = shape->collider.cells;
    m3Collider cube = {.type = m3_boxCollider, .halfExtents = m3Splat(0.5f * view->cellSize)};
    m3Aabb near = m3GrowAabb(m3Collider_Bounds(mover, at), 0.02f);
    m3Vec3 low = m3Scale(1.0f / view->cellSize, near.lower);
    m3Vec3 high = m3Scale(1.0f / view->cellSize, near.upper);
    float least = FLT_MAX;
    for (int32_t z = m3MaxInt(m3FloorToInt(low.z), 0); z <= m3FloorToInt(high.z); ++z) {
        for (int32_t y = m3MaxInt(m3FloorToInt(low.y), 0); y <= m3FloorToInt(high.y); ++y) {
            for (int32_t x = m3MaxInt(m3FloorToInt(low.x), 0); x <= m3FloorToInt(high.x); ++x) {
                if (m3VoxelShape_GetVoxelQuery(world, slot, x, y, z).isSolid) {
                    m3Vec3 center = {(float)x + 0.5f, (float)y + 0.5f, (float)z + 0.5f};
                    m3Transform local = {m3MulAdd(at.position, -view->cellSize, center),
                                         at.rotation};
                    least = m3Min(least, separationOf(&cube, mover, local));
                }
            }
        }
    }
    return least;
}

static bool castCollider(const m3World* world, const m3Collider* mover, m3Pose pose, m3Vec3 way,
                         m3RayHit* hit) {
    m3QueryFilter filter = m3DefaultQueryFilter();
    switch (mover->type) {
    case m3_sphereCollider:
        return m3World_CastSphere(world, pose.position, mover->sphere.radius, way, &filter, hit);
    case m3_capsuleCollider:
        return m3World_CastCapsule(world, m3WorldPoint(pose, mover->capsule.center1),
                                   m3WorldPoint(pose, mover->capsule.center2),
                                   mover->capsule.radius, way, &filter, hit);
    case m3_boxCollider:
        return m3World_CastBox(world, pose.position, pose.rotation, mover->halfExtents, way,
                               &filter, hit);
    default:
        return m3World_CastHull(world, pose.position, pose.rotation, shard, 5, way, &filter, hit);
    }
}

static m3Pose movedBy(m3Pose pose, float fraction, m3Vec3 way) {
    return (m3Pose){m3Offset(pose.position, m3Scale(fraction, way)), pose.rotation};
}

static void checkTouch(const m3World* world, const m3Collider* mover, m3Pose pose, m3Vec3 way,
                       const m3RayHit* hit) {
    m3Pose end = movedBy(pose, hit->fraction, way);
    float separation = separationFrom(world, hit->shape.index1 - 1, mover, end);
    assert_near(1.0, m3Length(hit->normal), 1e-4);
    assert_true(m3Dot(hit->normal, way) < 0.0f);
    if (hit->fraction == 0.0f) {
        assert_true(separation < SLACK);
        return;
    }
    assert_near(0.0, separation, SLACK);

    // The point is on both, and the normal is that of a plane that the mover just reaches.
    m3QueryFilter only = m3DefaultQueryFilter();
    only.hasOnly = true;
    only.onlyShapes = &hit->shape;
    only.onlyShapeCount = 1;
    m3RayHit nearest;
    assert_true(m3World_GetClosestPoint(world, hit->point, 1e-4f, &only, &nearest));
    assert_int_equal(nearest.hasCell, hit->hasCell);
    m3Vec3 point = m3LocalPoint(end, hit->point), onMover;
    m3Collider_ClosestPoint(mover, point, &onMover);
    assert_near_vec(point, onMover, 2e-3);
    m3Vec3 inward = m3Neg(m3InvRotate(end.rotation, hit->normal));
    float reach = m3Dot(m3Sub(m3CoreSupport(mover, inward), point), inward) + m3CoreRadius(mover);
    assert_near(0.0, reach, 2e-3);
}

TEST(aCastStopsAtItsFirstTouch) {
    m3World* world = makeClutter();
    m3Hull* hull;
    assert_ok(m3BuildHull(&(m3Allocator){0}, shard, 5, &hull, &(const char*){0}));
    const m3Collider movers[] = {
        {.type = m3_sphereCollider, .sphere.radius = 0.15f},
        {.type = m3_capsuleCollider, .capsule = {{-0.2f, 0, 0}, {0.2f, 0.1f, 0}, 0.08f}},
        {.type = m3_boxCollider, .halfExtents = {0.25f, 0.05f, 0.1f}},
        {.type = m3_hullCollider, .hull = hull},
    };
    Random random = {2};
    int32_t hitsByType[16] = {0}, misses = 0;
    for (int32_t trial = 0; trial < 800; ++trial) {
        const m3Collider* mover = &movers[trial % 4];
        m3Vec3 from = m3Add(randomVec3(&random, -2.5f, 2.5f), (m3Vec3){0.0f, 2.5f, 0.5f});
        m3Vec3 way = m3Sub(m3Add(randomVec3(&random, -1.5f, 1.5f), (m3Vec3){0, 1, 0.5f}), from);
        m3Pose pose = {{from.x, from.y, from.z}, randomRotation(&random)};
        m3RayHit hit;
        bool isHit = castCollider(world, mover, pose, way, &hit);
        if (isHit) {
            hitsByType[m3Shape_GetType(world, hit.shape)] += 1;
            checkTouch(world, mover, pose, way, &hit);
        }
        misses += !isHit;
        for (int32_t i = 0; i < 24 && (!isHit || hit.fraction > 0.0f); ++i) {
            m3Pose at = movedBy(pose, (isHit ? hit.fraction : 1.0f) * (float)i / 23.0f, way);
            for (int32_t slot = 0; slot < m3DynamicsOf(world)->shapeSlots.end; ++slot) {
                assert_true(separationFrom(world, slot, mover, at) > -SLACK);
            }
        }
    }
    assert_true(misses > 10);
    for (m3ShapeType type = m3_sphereShape; type <= m3_volumeShape; ++type) {
        assert_true(hitsByType[type] > 3);
    }
    m3FreeHull(&(m3Allocator){0}, hull);
    m3DestroyWorld(world);
}

TEST(searchesAroundAPointAgreeWithEveryShapeInTurn) {
    m3World* world = makeClutter();
    m3QueryFilter filter = m3DefaultQueryFilter();
    Random random = {3};
    for (int32_t trial = 0; trial < 400; ++trial) {
        m3Vec3 at = m3Add(randomVec3(&random, -1.5f, 1.5f), (m3Vec3){0.0f, 1.4f, 0.8f});
        m3Pose pose = {{at.x, at.y, at.z}, M3_IDENTITY_QUAT};
        m3RayHit nearest;
        assert_true(m3World_GetClosestPoint(world, pose.position, 100.0f, &filter, &nearest));
        m3ShapeId inside, found[96];
        assert_int_equal(nearest.distance == 0.0f,
                         m3World_TestPoint(world, pose.position, &filter, &inside));

        m3Collider ball = {.type = m3_sphereCollider, .sphere.radius = 0.4f};
        int32_t count = m3World_OverlapSphere(world, pose.position, 0.4f, &filter, found, 96);
        int32_t next = 0;
        float least = FLT_MAX;
        for (int32_t slot = 0; slot < m3DynamicsOf(world)->shapeSlots.end; ++slot) {
            float separation = separationFrom(world, slot, &ball, pose);
            bool isListed = next < count && found[next].index1 == slot + 1;
            assert_true(isListed ? separation < 1e-5f : separation > -1e-5f);
            next += isListed;
            least = m3Min(least, separation + 0.4f);
        }
        assert_int_equal(count, next);
        assert_near(m3Clamp(least, 0.0f, 0.4f), m3Min(nearest.distance, 0.4f), 1e-4);
    }
    m3DestroyWorld(world);
}

TEST(aShortArrayGetsTheFirstOfTheListAndTheTotal) {
    m3World* world = makeClutter();
    m3QueryFilter filter = m3DefaultQueryFilter();
    m3ShapeId all[96];
    int32_t total = m3World_OverlapSphere(world, (m3Pos3){0}, 50.0f, &filter, all, 96);
    assert_int_equal(m3World_GetCounters(world).shapeCount, total);
    for (int32_t capacity = 1; capacity < total; ++capacity) {
        m3ShapeId* some = malloc((size_t)capacity * sizeof *some);
        assert_int_equal(total,
                         m3World_OverlapSphere(world, (m3Pos3){0}, 50.0f, &filter, some, capacity));
        assert_memory_equal(all, some, (size_t)capacity * sizeof *some);
        free(some);
    }
    assert_int_equal(total, m3World_OverlapSphere(world, (m3Pos3){0}, 50.0f, &filter, NULL, 0));
    m3DestroyWorld(world);
}

typedef struct Canvas {
    m3World* world;
    int32_t lines, points;
    double length;
    m3Result meddling;
} Canvas;

static void drawOnSurface(m3Pos3 from, m3Pos3 to, uint32_t color, void* context) {
    (void)color;
    Canvas* canvas = context;
    m3QueryFilter filter = m3DefaultQueryFilter();
    assert_true(m3World_OverlapSphere(canvas->world, from, 1e-4f, &filter, NULL, 0) > 0);
    canvas->lines += 1;
    canvas->length += (double)m3Length(m3SubPos(to, from));
    canvas->meddling = m3World_SetGravity(canvas->world, M3_ZERO_VEC3);
}

static void countPoint(m3Pos3 point, uint32_t color, void* context) {
    (void)color;
    assert_near(0.0, point.y, 0.01);
    ((Canvas*)context)->points += 1;
}

static Canvas draw(m3World* world, m3DrawDef def) {
    Canvas canvas = {.world = world};
    def.drawLine = def.shapes ? drawOnSurface : NULL;
    def.drawPoint = countPoint;
    def.context = &canvas;
    assert_ok(m3World_Draw(world, &def));
    return canvas;
}

TEST(outlinesLieOnTheirShapesAndHaveTheirLength) {
    // A box, a sphere, a capsule, a prism and a block of cells; see addPiece.
    const double prism = 3 * 0.4 + 2 * (0.4 + 2 * sqrt(0.2));
    const double circle = 24 * 2 * sin((double)M3_PI / 24);
    const double lengths[] = {4.8, 3 * 0.2 * circle, 4 * 0.1 * circle + 1.2, prism, 3.6};
    for (int32_t kind = 0; kind < 5; ++kind) {
        m3World* world = makeWorld(smallWorldDef());
        m3BodyId body = makeBody(world, m3_dynamicBody, (m3Pos3){0});
        addPiece(world, body, kind);
        m3Quat turn = randomRotation(&(Random){1});
        assert_ok(m3Body_SetTransform(world, body, (m3Pos3){1e7, 2.0, 3.0}, turn));

        m3DrawDef def = m3DefaultDrawDef();
        assert_int_equal(0, draw(world, def).lines);
        def.center.x = 1e7;
        Canvas canvas = draw(world, def);
        assert_near(lengths[kind], canvas.length, 1e-4);
        assert_result(m3_errorState, canvas.meddling);
        m3DestroyWorld(world);
    }
}

TEST(eachContactPointIsDrawnOnce) {
    m3World* world = makeWorld(smallWorldDef());
    buildScene(world, 0);
    addPiece(world, makeBody(world, m3_dynamicBody, (m3Pos3){5.0, 0.15, 5.0}), 0);
    stepWorld(world, 5);
    m3DrawDef def = m3DefaultDrawDef();
    def.shapes = false;
    def.contacts = def.bounds = def.centers = true;
    assert_int_equal(4, draw(world, def).points);
    m3DestroyWorld(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(aCastStopsAtItsFirstTouch),
        cmocka_unit_test(searchesAroundAPointAgreeWithEveryShapeInTurn),
        cmocka_unit_test(aShortArrayGetsTheFirstOfTheListAndTheTotal),
        cmocka_unit_test(outlinesLieOnTheirShapesAndHaveTheirLength),
        cmocka_unit_test(eachContactPointIsDrawnOnce),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
