// Hulls are closed, convex and tight around whatever points they are given.
#include <string.h>

#include "convex_shapes.h"

static void checkTopology(const m3Hull* hull) {
    assert_in_range(hull->vertexCount, 4, M3_HULL_MAX_VERTICES);
    assert_int_equal(hull->vertexCount - hull->edgeCount + hull->faceCount, 2);
    assert_int_equal(hull->faceStarts[hull->faceCount], 2 * hull->edgeCount);
    for (int32_t face = 0; face < hull->faceCount; face++) {
        int32_t first = hull->faceStarts[face], end = hull->faceStarts[face + 1];
        assert_true(end - first >= 3);
        for (int32_t i = first; i < end; i++) {
            int32_t from = hull->corners[i].vertex;
            int32_t to = hull->corners[i + 1 < end ? i + 1 : first].vertex;
            m3HullEdge edge = hull->edges[hull->corners[i].edge];
            assert_true((edge.left == face && edge.tail == from && edge.head == to) ||
                        (edge.right == face && edge.tail == to && edge.head == from));
            size_t fanSize = (size_t)(hull->fanStarts[from + 1] - hull->fanStarts[from]);
            assert_true(fanSize >= 3);
            assert_non_null(memchr(hull->fans + hull->fanStarts[from], face, fanSize));
        }
    }
}

// `slack` is how far outside the points may be, as a share of the hull's size.
static void checkHull(const m3Hull* hull, float slack) {
    checkTopology(hull);
    float size = m3Length(m3Sub(hull->bounds.upper, hull->bounds.lower));
    for (int32_t face = 0; face < hull->faceCount; face++) {
        m3Plane plane = hull->planes[face];
        assert_near(1.0, m3Length(plane.normal), 1e-6);
        for (int32_t i = hull->faceStarts[face]; i < hull->faceStarts[face + 1]; i++) {
            assert_near(0.0, m3PlaneDistance(plane, hull->vertices[hull->corners[i].vertex]),
                        2e-4f * size);
        }
        for (int32_t i = 0; i < hull->vertexCount; i++) {
            assert_true(m3PlaneDistance(plane, hull->vertices[i]) <= 0.0f);
        }
        for (int32_t i = 0; i < hull->pointCount; i++) {
            assert_true(m3PlaneDistance(plane, hull->points[i]) <= slack * size);
        }
    }
    assert_true(hull->mass.mass > 0.0f && hull->innerRadius > 0.0f);
}

static void expectShape(const m3Vec3* points, int32_t count, int32_t vertices, int32_t faces) {
    m3Hull* hull = buildHull(points, count);
    checkHull(hull, 2e-4f);
    assert_int_equal(hull->vertexCount, vertices);
    assert_int_equal(hull->faceCount, faces);
    m3FreeHull(&plainAllocator, hull);
}

static m3Transform randomPlace(Random* random, float range) {
    m3Vec3 position = randomVec3(random, -range, range);
    return (m3Transform){position, randomRotation(random)};
}

TEST(aBoxHullIsAHull) {
    m3BoxHull box;
    const m3Hull* hull = m3MakeBoxHull(&box, (m3Vec3){1, 2, 3});
    checkTopology(hull);
    for (int32_t face = 0; face < 6; face++) {
        const m3HullCorner* corners = hull->corners + hull->faceStarts[face];
        m3Vec3 a = hull->vertices[corners[0].vertex], b = hull->vertices[corners[1].vertex];
        m3Vec3 turn = m3Cross(m3Sub(b, a), m3Sub(hull->vertices[corners[2].vertex], b));
        assert_near_vec(hull->planes[face].normal, m3Normalize(turn), 1e-6);
        assert_int_equal(m3Hull_FaceToward(hull, m3Scale(9.0f, hull->planes[face].normal)), face);
    }
    for (int32_t i = 0; i < 8; i++) {
        assert_int_equal(m3Hull_Support(hull, hull->vertices[i]), i);
    }
}

TEST(aLatticeBlockHasEightCornersHoweverItIsTurned) {
    Random random = {1};
    for (int32_t trial = 0; trial < 300; trial++) {
        m3Transform place = trial ? randomPlace(&random, 3.0f) : M3_IDENTITY_TRANSFORM;
        m3Vec3 cell = {0.1f, trial % 3 ? 0.1f : 0.002f, 0.25f};
        m3Vec3 points[256];
        for (int32_t i = 0; i < 256; i++) {
            int32_t x = i % 6, y = i / 6 % 6, z = i / 36 % 6;
            points[i] =
                m3TransformPoint(place, m3MulEach(cell, (m3Vec3){(float)x, (float)y, (float)z}));
        }
        expectShape(points, 256, 8, 6);
    }
}

TEST(aCylinderKeepsAllItsSixtyFourVerticesAmongOtherPoints) {
    m3Vec3 points[128];
    for (int32_t i = 0; i < 128; i++) {
        float angle = (float)(i % 32) * M3_PI / 16.0f;
        static const float heights[4] = {0.0f, 0.3f, -1.0f, 1.0f};
        points[i] = (m3Vec3){cosf(angle), heights[i / 32], sinf(angle)};
    }
    expectShape(points, 128, 64, 34);
}

TEST(aVastThinPlateIsABox) {
    m3BoxHull box;
    expectShape(m3MakeBoxHull(&box, (m3Vec3){1e4f, 0.01f, 1e4f})->vertices, 8, 8, 6);
}

TEST(awkwardCloudsGiveSoundHulls) {
    Random random = {2};
    for (int32_t trial = 0; trial < 3000; trial++) {
        m3Vec3 points[256];
        int32_t count = randomInt(&random, 12, trial % 8 ? 60 : 256),
                side = randomInt(&random, 2, 9);
        m3Transform place = trial % 2 ? randomPlace(&random, 2.0f) : M3_IDENTITY_TRANSFORM;
        float noise = trial % 3 ? 0.0f : powf(10.0f, randomFloat(&random, -7.0f, -3.0f));
        for (int32_t i = 0; i < count; i++) {
            m3Vec3 p = randomVec3(&random, 0.0f, (float)side + 1.0f);
            p = m3Scale(0.1f, (m3Vec3){floorf(p.x), floorf(p.y), floorf(p.z)});
            points[i] = m3TransformPoint(place, m3Add(p, randomVec3(&random, -noise, noise)));
        }
        m3Hull* hull = buildHull(points, count);
        checkHull(hull, hull->vertexCount < 56 ? 5e-4f : 2e-3f);
        m3FreeHull(&plainAllocator, hull);
    }
}

TEST(tooManyExtremePointsAreSimplified) {
    Random random = {3};
    m3Vec3 points[256];
    for (int32_t i = 0; i < 256; i++) {
        points[i] = randomDirection(&random);
    }
    m3Hull* hull = buildHull(points, 256);
    checkHull(hull, 0.03f);
    assert_int_equal(hull->vertexCount, 64);
    assert_true(hull->mass.mass > 0.85f * (4.0f / 3.0f) * M3_PI);
    assert_true(m3Hull_HasPoints(hull, points, 256));
    assert_int_equal(hull->hash, m3HashHullPoints(points, 256));
    points[255].x += 0.5f;
    assert_false(m3Hull_HasPoints(hull, points, 256));
    m3FreeHull(&plainAllocator, hull);
}

TEST(aTurnedBoxHasTheMassOfABox) {
    Random random = {4};
    m3Transform place = randomPlace(&random, 5.0f);
    m3BoxHull box;
    m3MakeBoxHull(&box, (m3Vec3){0.5f, 1.0f, 1.5f});
    for (int32_t i = 0; i < 8; i++) {
        box.vertices[i] = m3TransformPoint(place, box.vertices[i]);
    }
    m3Hull* hull = buildHull(box.vertices, 8);
    m3Mat3 inertia =
        m3RotateTensor(place.rotation, m3Diagonal((m3Vec3){13.0f / 12, 10.0f / 12, 5.0f / 12}));
    assert_near(6.0, hull->mass.mass, 1e-4);
    assert_near(0.5, hull->innerRadius, 1e-5);
    assert_near_vec(place.position, hull->mass.center, 1e-5);
    assert_near_vec(inertia.cx, hull->mass.unitInertia.cx, 1e-5);
    assert_near_vec(inertia.cy, hull->mass.unitInertia.cy, 1e-5);
    assert_near_vec(inertia.cz, hull->mass.unitInertia.cz, 1e-5);
    m3FreeHull(&plainAllocator, hull);
}

static void expectRefusal(const m3Allocator* allocator, const m3Vec3* points, int32_t count,
                          m3Result result, const char* phrase) {
    m3Hull* hull = NULL;
    const char* reason = "";
    assert_int_equal(m3BuildHull(allocator, points, count, &hull, &reason), result);
    assert_null(hull);
    assert_non_null(strstr(reason, phrase));
}

static void* refuse(size_t size, void* context) {
    (void)size, (void)context;
    return NULL;
}

TEST(whatIsNoSolidIsRefusedWithItsReason) {
    Random random = {5};
    m3Vec3 points[257] = {{0, 0, 0}};
    expectRefusal(&plainAllocator, points, 3, m3_errorInvalid, "at least 4");
    expectRefusal(&plainAllocator, points, 257, m3_errorLimit, "at most 256");
    expectRefusal(&plainAllocator, points, 9, m3_errorInvalid, "flat");
    for (int32_t trial = 0; trial < 200; trial++) {
        m3Transform place = randomPlace(&random, 100.0f);
        m3Vec3 size = {1.0f, trial % 2 ? 1.0f : 0.0f, 0.0f};
        for (int32_t i = 0; i < 20; i++) {
            points[i] = m3TransformPoint(place, m3MulEach(size, randomVec3(&random, -1.0f, 1.0f)));
        }
        expectRefusal(&plainAllocator, points, 20, m3_errorInvalid, "flat");
    }
    m3Vec3 corner[4] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    expectRefusal(&(m3Allocator){.allocate = refuse}, corner, 4, m3_errorCapacity, "allocator");
    corner[2].z = NAN;
    expectRefusal(&plainAllocator, corner, 4, m3_errorInvalid, "finite");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(aBoxHullIsAHull),
        cmocka_unit_test(aLatticeBlockHasEightCornersHoweverItIsTurned),
        cmocka_unit_test(aCylinderKeepsAllItsSixtyFourVerticesAmongOtherPoints),
        cmocka_unit_test(aVastThinPlateIsABox),
        cmocka_unit_test(awkwardCloudsGiveSoundHulls),
        cmocka_unit_test(tooManyExtremePointsAreSimplified),
        cmocka_unit_test(aTurnedBoxHasTheMassOfABox),
        cmocka_unit_test(whatIsNoSolidIsRefusedWithItsReason),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
