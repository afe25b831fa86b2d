// Meshes against brute force, and against the hull that has the same surface.
#include "collision/manifold.h"
#include "collision/mesh/mesh_collider.h"
#include "convex_shapes.h"

enum {
    SIDE = 17
};

#define MARGIN 0.02f

static m3Collider colliderOf(m3MeshSource source) {
    m3Mesh* mesh = NULL;
    const char* reason = NULL;
    assert_int_equal(m3_success, m3BuildMesh(&plainAllocator, &source, &mesh, &reason));
    return (m3Collider){.type = m3_meshCollider, .mesh = {mesh, NULL}};
}

static void freeMesh(const m3Collider* collider) {
    m3Mesh_Drop((m3Mesh*)collider->mesh.mesh);
}

// From 0 to 8 m along x and z.
static m3Collider roughGround(Random* random, float roughness) {
    float heights[SIDE * SIDE];
    for (int32_t i = 0; i < SIDE * SIDE; ++i) {
        heights[i] = randomFloat(random, -roughness, roughness);
    }
    return colliderOf((m3MeshSource){heights, NULL, SIDE * SIDE, 0, SIDE, 0.5f});
}

static m3Collider surfaceOf(const m3Hull* hull) {
    uint16_t triangles[M3_HULL_MAX_FACES][3];
    int32_t count = 0;
    for (int32_t face = 0; face < hull->faceCount; ++face) {
        for (int32_t i = hull->faceStarts[face] + 2; i < hull->faceStarts[face + 1]; ++i) {
            triangles[count][0] = hull->corners[hull->faceStarts[face]].vertex;
            triangles[count][1] = hull->corners[i - 1].vertex;
            triangles[count++][2] = hull->corners[i].vertex;
        }
    }
    return colliderOf((m3MeshSource){hull->vertices, triangles, hull->vertexCount, count, 0, 0.0f});
}

static m3Vec3 pointOverGround(Random* random, float low, float high) {
    m3Vec3 point = randomVec3(random, 2.0f, 6.0f);
    point.y = randomFloat(random, low, high);
    return point;
}

// Between the cores, less the radius; negative if they meet.
static float bruteDistance(const m3Mesh* mesh, const m3Collider* b, m3Transform at) {
    float least = FLT_MAX;
    m3Aabb near = m3GrowAabb(m3Collider_Bounds(b, at), 1.0f);
    for (int32_t i = 0; i < mesh->triangleCount; ++i) {
        m3Aabb own = m3Mesh_TriangleBounds(mesh, i);
        if (own.upper.x >= near.lower.x && own.lower.x <= near.upper.x &&
            own.upper.z >= near.lower.z && own.lower.z <= near.upper.z) {
            m3TriangleHull storage;
            m3Collider triangle = m3Mesh_TriangleCollider(mesh, i, &storage);
            least = m3Min(least, m3CoreDistance(&triangle, b, at).distance);
        }
    }
    return least > 0.0f ? least - m3CoreRadius(b) : -1.0f;
}

static bool countVisit(int32_t triangle, void* context) {
    ((int32_t*)context)[triangle] += 1;
    return true;
}

TEST(aBoxVisitsEachTriangleThatItOverlapsOnce) {
    Random random = {1};
    m3Collider ground = roughGround(&random, 1.0f);
    const m3Mesh* mesh = ground.mesh.mesh;
    for (int32_t trial = 0; trial < 200; ++trial) {
        m3Vec3 lower = pointOverGround(&random, -2.0f, 1.0f);
        m3Aabb box = {lower, m3Add(lower, randomVec3(&random, 0.0f, 3.0f))};
        int32_t visits[2 * SIDE * SIDE] = {0};
        m3Mesh_Visit(mesh, box, countVisit, visits);
        for (int32_t i = 0; i < mesh->triangleCount; ++i) {
            m3Aabb own = m3Mesh_TriangleBounds(mesh, i);
            m3Vec3 gaps = m3MaxEach(m3Sub(own.lower, box.upper), m3Sub(box.lower, own.upper));
            assert_int_equal(m3MaxComponent(gaps) <= 0.0f, visits[i]);
        }
    }
    freeMesh(&ground);
}

TEST(theClosestPointIsOnTheNearestTriangle) {
    Random random = {2};
    m3Collider ground = roughGround(&random, 0.4f), speck = sphereCollider(0.0f);
    for (int32_t trial = 0; trial < 300; ++trial) {
        m3Transform at = {pointOverGround(&random, -0.8f, 0.8f), M3_IDENTITY_QUAT};
        assert_near(bruteDistance(ground.mesh.mesh, &speck, at), distanceTo(&ground, at.position),
                    1e-5);
    }
    freeMesh(&ground);
}

TEST(noRaySlipsThroughAVertexOrAnEdge) {
    Random random = {3};
    m3Collider ground = roughGround(&random, 0.1f);
    const m3Mesh* mesh = ground.mesh.mesh;
    for (int32_t trial = 0; trial < 20000; ++trial) {
        int32_t vertex = SIDE * randomInt(&random, 2, SIDE - 3) + randomInt(&random, 2, SIDE - 3);
        int32_t next = vertex + (trial & 1) + (trial & 2 ? SIDE : 0);
        m3Vec3 target = m3Lerp(mesh->vertices[vertex], mesh->vertices[next], 0.5f);
        m3Vec3 back = trial & 4 ? randomVec3(&random, -1.0f, 1.0f) : M3_ZERO_VEC3;
        back.y = 4.0f;
        m3LocalHit hit;
        assert_true(
            m3Collider_CastRay(&ground, m3Add(target, back), m3Scale(-2.0f, back), 1, &hit));
        assert_near(0.5, hit.fraction, 1e-5);
        assert_true(m3Collider_CastRay(&ground, m3Add(target, back), m3Scale(-2.0f, back),
                                       hit.fraction, &hit));
        assert_false(
            m3Collider_CastRay(&ground, m3Sub(target, back), m3Scale(2.0f, back), 1, &hit));
    }
    freeMesh(&ground);
}

typedef struct Spans {
    int32_t count;
    m3LocalSpan last;
} Spans;

static bool keepSpan(const m3LocalSpan* span, void* context) {
    Spans* spans = context;
    *spans = (Spans){spans->count + 1, *span};
    return true;
}

TEST(aHullsSurfaceMeetsRaysAsTheHullDoes) {
    Random random = {4};
    int32_t hits = 0;
    for (int32_t trial = 0; trial < 40; ++trial) {
        m3Collider hull = randomCollider(&random, m3_hullCollider), mesh = surfaceOf(hull.hull);
        for (int32_t i = 0; i < 100; ++i) {
            m3Vec3 from = m3Scale(i % 4 ? 2.0f : 0.1f, randomDirection(&random));
            m3Vec3 along =
                m3Scale(4.0f, m3Normalize(m3Sub(randomVec3(&random, -0.3f, 0.3f), from)));
            m3LocalHit expected, actual;
            bool isHit = m3Collider_CastRay(&hull, from, along, 1.0f, &expected);
            assert_int_equal(isHit, m3Collider_CastRay(&mesh, from, along, 1.0f, &actual));
            if (isHit) {
                assert_near(expected.fraction, actual.fraction, 1e-3);
                hits += 1;
            }
            Spans ofHull = {0}, ofMesh = {0};
            m3Collider_Trace(&hull, from, along, keepSpan, &ofHull);
            m3Collider_Trace(&mesh, from, along, keepSpan, &ofMesh);
            assert_int_equal(ofHull.count, ofMesh.count);
            assert_near(ofHull.last.enter, ofMesh.last.enter, 1e-3);
            assert_near(ofHull.last.exit, ofMesh.last.exit, 1e-3);
        }
        freeMesh(&mesh);
        freeCollider(&hull);
    }
    assert_true(hits > 1000);
}

// The deepest separation, or FLT_MAX. Checks what every patch promises.
static float collide(const m3Collider* mesh, const m3Collider* b, m3Transform at) {
    m3Patch patches[M3_MAX_PATCHES];
    m3PairHint hint = 0;
    int32_t count = m3Collide(mesh, b, at, MARGIN, &hint, patches);
    for (const m3Patch* patch = patches; patch < patches + count; ++patch) {
        assert_near(1.0, m3Length(patch->normal), 1e-5);
        assert_in_range(patch->pointCount, 1, M3_PATCH_POINTS);
        for (int32_t i = 0; i < patch->pointCount; ++i) {
            assert_true(patch->points[i].separation <= MARGIN);
            assert_true(distanceTo(mesh, patch->points[i].position) < 2.0f * MARGIN);
            assert_true(i == 0 || patch->points[i].id != patch->points[0].id);
        }
    }
    return count > 0 ? m3Patch_Separation(&patches[0]) : FLT_MAX;
}

// Moves a shape against a direction until it is `gap` from the mesh.
static m3Transform bringTo(const m3Mesh* mesh, const m3Collider* b, m3Transform at, m3Vec3 up,
                           float gap) {
    for (int32_t i = 0; i < 100; ++i) {
        float excess = m3Min(bruteDistance(mesh, b, at) - gap, 1.0f);
        if (excess < 1e-5f) {
            break;
        }
        at.position = m3MulAdd(at.position, -excess, up);
    }
    return at;
}

TEST(aHullsSurfaceIsAsDeepInAShapeAsTheHullIs) {
    Random random = {5};
    int32_t compared = 0;
    for (int32_t trial = 0; trial < 600; ++trial) {
        m3Collider hull = randomCollider(&random, m3_hullCollider), mesh = surfaceOf(hull.hull);
        m3Collider b = randomCollider(&random, (m3ColliderType)(trial % 4));
        m3Vec3 up = randomDirection(&random);
        m3Transform at = {m3MulAdd(hull.hull->mass.center, 2.5f, up), randomRotation(&random)};
        float expected = signedDistance(&hull, &b, at);
        for (int32_t i = 0; i < 8 && expected > -0.002f; ++i) {
            at.position = m3MulAdd(at.position, -0.003f - expected, up);
            expected = signedDistance(&hull, &b, at);
        }
        if (m3Abs(expected + 0.003f) < 0.001f) {
            compared += 1;
            // A triangle sees only its own way out, which may be longer than the hull's.
            float separation = collide(&mesh, &b, at);
            assert_true(separation < expected + 0.0015f &&
                        separation > 2.0f * expected - M3_LINEAR_SLOP);
        }
        freeMesh(&mesh);
        freeCollider(&hull);
        freeCollider(&b);
    }
    assert_true(compared > 400);
}

TEST(roughGroundIsTouchedWhereBruteForceFindsIt) {
    Random random = {6};
    const m3Vec3 up = {0.0f, 1.0f, 0.0f};
    for (int32_t trial = 0; trial < 800; ++trial) {
        m3Collider ground = roughGround(&random, trial & 4 ? 0.3f : 0.03f);
        m3Collider b = randomCollider(&random, (m3ColliderType)(trial % 4));
        m3Transform at = {pointOverGround(&random, 2.0f, 2.0f), randomRotation(&random)};
        at = bringTo(ground.mesh.mesh, &b, at, up, 0.001f);
        assert_true(collide(&ground, &b, at) > -0.0005f);
        at.position.y -= 0.006f;
        if (bruteDistance(ground.mesh.mesh, &b, at) < 0.0f) {
            float separation = collide(&ground, &b, at);
            assert_true(separation < 0.0005f && separation > -0.0075f);
        }
        at.position.y += 0.2f;
        if (bruteDistance(ground.mesh.mesh, &b, at) > 2.0f * MARGIN) {
            assert_true(collide(&ground, &b, at) == FLT_MAX);
        }
        freeMesh(&ground);
        freeCollider(&b);
    }
}

TEST(aSlidingBoxKeepsOnePatchAndTheIdsOfItsCorners) {
    Random random = {7};
    m3Collider ground = roughGround(&random, 0.0f), box = boxCollider(0.6f, 0.3f, 0.4f);
    uint32_t firstSum = 0;
    for (int32_t i = 0; i < 400; ++i) {
        m3Transform at = {{2.003f + 0.01f * (float)i, 0.299f, 3.04f}, {0.0f, 0.28f, 0.0f, 0.96f}};
        m3Patch patches[M3_MAX_PATCHES];
        m3PairHint hint = 0;
        assert_int_equal(1, m3Collide(&ground, &box, at, MARGIN, &hint, patches));
        assert_int_equal(4, patches[0].pointCount);
        assert_near_vec(((m3Vec3){0.0f, 1.0f, 0.0f}), patches[0].normal, 1e-6);
        uint32_t sum = 0;
        for (int32_t k = 0; k < 4; ++k) {
            sum += patches[0].points[k].id;
        }
        firstSum = i == 0 ? sum : firstSum;
        assert_int_equal(firstSum, sum);
    }
    freeMesh(&ground);
}

TEST(aSweepThroughTheGroundStopsAtItsSurface) {
    Random random = {8};
    for (int32_t trial = 0; trial < 600; ++trial) {
        m3Collider ground = roughGround(&random, 0.3f);
        m3Collider b = randomCollider(&random, (m3ColliderType)(trial % 4));
        m3Sweep sweep = {.pivot1 = pointOverGround(&random, 2.0f, 3.0f)};
        sweep.pivot2 = pointOverGround(&random, -4.0f, -2.0f);
        sweep.rotation1 = randomRotation(&random);
        sweep.rotation2 = m3LerpQuat(sweep.rotation1, randomRotation(&random), 0.2f);
        m3Transform stop = m3SweepAt(&sweep, m3TimeOfImpact(&ground, &b, &sweep));
        assert_true(bruteDistance(ground.mesh.mesh, &b, stop) <= M3_LINEAR_SLOP);
        stop.position.y += 0.03f;
        assert_true(bruteDistance(ground.mesh.mesh, &b, stop) > 0.0f);
        freeMesh(&ground);
        freeCollider(&b);
    }
}

TEST(aSunkenShapeThatSlidesIsNeverStopped) {
    Random random = {9};
    m3Collider ground = roughGround(&random, 0.0f);
    for (int32_t trial = 0; trial < 400; ++trial) {
        m3Collider b = randomCollider(&random, (m3ColliderType)(trial % 4));
        m3Quat turn = randomRotation(&random);
        float sunk = randomFloat(&random, 0.0f, 0.9f) * m3Collider_InnerRadius(&b);
        float y = -m3Collider_Bounds(&b, (m3Transform){.rotation = turn}).lower.y - sunk;
        m3Sweep sweep = {M3_ZERO_VEC3, pointOverGround(&random, y, y), M3_ZERO_VEC3, turn, turn};
        sweep.pivot2 = pointOverGround(&random, y, y);
        assert_true(m3TimeOfImpact(&ground, &b, &sweep) == 1.0f);
        freeCollider(&b);
    }
    freeMesh(&ground);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(aBoxVisitsEachTriangleThatItOverlapsOnce),
        cmocka_unit_test(theClosestPointIsOnTheNearestTriangle),
        cmocka_unit_test(noRaySlipsThroughAVertexOrAnEdge),
        cmocka_unit_test(aHullsSurfaceMeetsRaysAsTheHullDoes),
        cmocka_unit_test(aHullsSurfaceIsAsDeepInAShapeAsTheHullIs),
        cmocka_unit_test(roughGroundIsTouchedWhereBruteForceFindsIt),
        cmocka_unit_test(aSlidingBoxKeepsOnePatchAndTheIdsOfItsCorners),
        cmocka_unit_test(aSweepThroughTheGroundStopsAtItsSurface),
        cmocka_unit_test(aSunkenShapeThatSlidesIsNeverStopped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
