// What the tests of whole worlds share: an allocator that counts and can refuse, growing bytes, and
// a scene with every kind of shape in it.
#pragma once

#include <stdlib.h>
#include <string.h>

#include <mortar/mortar.h>

#include "check.h"

#define assert_ok(call) assert_result(m3_success, call)
#define assert_result(expected, call)                                                              \
    assert_string_equal(m3GetResultName(expected), m3GetResultName(call))
#define assert_mentions(text, part)                                                                \
    do {                                                                                           \
        if (!strstr(text, part)) {                                                                 \
            fail_msg("\"%s\" does not mention \"%s\"", text, part);                                \
        }                                                                                          \
    } while (0)

typedef struct Ledger {
    int64_t requests, refuseAt; // refuseAt counts from 1
    int64_t blocks;
    size_t bytes;
} Ledger;

// The start of each block is filled, so that what relies on zeroed memory shows.
static inline void* ledgerAllocate(size_t size, void* context) {
    Ledger* ledger = context;
    void* block = ++ledger->requests == ledger->refuseAt ? NULL : malloc(size);
    if (block) {
        ledger->blocks += 1;
        ledger->bytes += size;
        memset(block, 0xa5, size < 16384 ? size : 16384);
    }
    return block;
}

static inline void ledgerRelease(void* block, size_t size, void* context) {
    Ledger* ledger = context;
    ledger->blocks -= 1;
    ledger->bytes -= size;
    free(block);
}

static inline m3Allocator allocatorOf(Ledger* ledger) {
    return (m3Allocator){ledgerAllocate, ledgerRelease, ledger};
}

typedef struct Bytes {
    uint8_t* data;
    size_t size, capacity;
} Bytes;

static inline bool appendBytes(const void* data, size_t size, void* context) {
    Bytes* bytes = context;
    if (!bytes->data || bytes->size + size > bytes->capacity) {
        bytes->capacity = 2 * (bytes->size + size) + 1;
        uint8_t* grown = realloc(bytes->data, bytes->capacity);
        if (!grown) {
            abort();
        }
        bytes->data = grown;
    }
    memcpy(bytes->data + bytes->size, data, size);
    bytes->size += size;
    return true;
}

// In a block of just that size, so that the sanitizer sees a read past the end.
static inline Bytes copyOf(const uint8_t* data, size_t size) {
    Bytes copy = {malloc(size > 0 ? size : 1), size, size};
    memcpy(copy.data, data, size);
    return copy;
}

static inline bool areSame(Bytes a, Bytes b) {
    return a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
}

static inline Bytes snapshotOf(const m3World* world) {
    size_t size = m3World_GetSnapshotSize(world);
    Bytes bytes = {malloc(size), 0, size};
    assert_ok(m3World_Snapshot(world, bytes.data, size, &bytes.size));
    assert_int_equal(size, bytes.size);
    return bytes;
}

static inline void assertSnapshotIs(Bytes expected, const m3World* world) {
    Bytes actual = snapshotOf(world);
    assert_true(areSame(expected, actual));
    free(actual.data);
}

static inline const char* lastMessage(const m3World* world) {
    return m3World_GetLastError(world)->message;
}

static inline uint64_t misusesOf(const m3World* world) {
    return m3World_GetCounters(world).misuseCount;
}

// Small pools make a restore quick.
static inline m3WorldDef smallWorldDef(void) {
    m3WorldDef def = m3DefaultWorldDef();
    def.bodyCapacity = 64;
    def.shapeCapacity = 96;
    def.voxelCapacity = 16;
    return def;
}

static inline m3World* makeWorld(m3WorldDef def) {
    m3World* world;
    assert_ok(m3CreateWorld(&def, &world));
    return world;
}

static inline m3BodyId makeBody(m3World* world, m3BodyType type, m3Pos3 position) {
    m3BodyDef def = m3DefaultBodyDef();
    def.type = type;
    def.position = position;
    m3BodyId body;
    assert_ok(m3CreateBody(world, &def, &body));
    return body;
}

static inline void stepWorld(m3World* world, int32_t steps) {
    for (int32_t i = 0; i < steps; ++i) {
        assert_ok(m3World_Step(world, 1.0f / 60.0f, 4));
    }
}

static inline m3Grid* makeBlock(int32_t x, int32_t y, int32_t z) {
    m3Grid* grid;
    assert_ok(m3CreateGrid(x, y, z, NULL, &grid));
    assert_ok(m3Grid_FillBox(grid, (int32_t[]){0, 0, 0}, (int32_t[]){x - 1, y - 1, z - 1}, 1));
    return grid;
}

static inline m3ShapeId addVolume(m3World* world, m3BodyId body, const m3Grid* grid) {
    m3ShapeDef def = m3DefaultShapeDef();
    m3VolumeDef volume = m3DefaultVolumeDef();
    m3ShapeId shape;
    assert_ok(m3CreateVolumeShape(world, body, &def, &volume, grid, &shape));
    return shape;
}

static inline void addPiece(m3World* world, m3BodyId body, int32_t kind) {
    static const m3Vec3 wedge[] = {{-0.2f, -0.2f, -0.2f}, {0.2f, -0.2f, -0.2f}, {0.0f, 0.2f, -0.2f},
                                   {-0.2f, -0.2f, 0.2f},  {0.2f, -0.2f, 0.2f},  {0.0f, 0.2f, 0.2f}};
    m3ShapeDef def = m3DefaultShapeDef();
    def.density = 1000.0f;
    m3ShapeId shape;
    if (kind == 0) {
        assert_ok(m3CreateBoxShape(world, body, &def, (m3Vec3){0.2f, 0.15f, 0.25f}, &shape));
    } else if (kind == 1) {
        assert_ok(m3CreateSphereShape(world, body, &def, &(m3Sphere){.radius = 0.2f}, &shape));
    } else if (kind == 2) {
        m3Capsule capsule = {{-0.15f, 0.0f, 0.0f}, {0.15f, 0.0f, 0.0f}, 0.1f};
        assert_ok(m3CreateCapsuleShape(world, body, &def, &capsule, &shape));
    } else if (kind == 3) {
        assert_ok(m3CreateHullShape(world, body, &def, wedge, 6, &shape));
    } else {
        m3Grid* grid = makeBlock(4, 2, 3);
        addVolume(world, body, grid);
        m3DestroyGrid(grid);
    }
}

typedef struct Scene {
    m3BodyId ground, lastPiece;
    m3ShapeId chunk, pillar;
} Scene;

// A floor, a chunk and a pillar of a volume, with a heap of pieces about to fall between them.
static inline Scene buildScene(m3World* world, int32_t pieceCount) {
    Scene scene = {.ground = makeBody(world, m3_staticBody, (m3Pos3){0.0, 0.0, 0.0})};
    m3ShapeDef def = m3DefaultShapeDef();
    m3ShapeId floor;
    assert_ok(m3CreatePlaneShape(world, scene.ground, &def, &(m3Plane){{0, 1, 0}, 0}, &floor));

    m3Grid* tower = makeBlock(2, 6, 2);
    assert_ok(
        m3CreateVoxelChunkShapeFromGrid(world, scene.ground, &def, tower, 0.25f, &scene.chunk));
    m3Grid* pillar = makeBlock(3, 20, 3);
    scene.pillar =
        addVolume(world, makeBody(world, m3_staticBody, (m3Pos3){-1.0, 0.0, 0.0}), pillar);
    m3DestroyGrid(tower);
    m3DestroyGrid(pillar);

    Random random = {1};
    for (int32_t i = 0; i < pieceCount; ++i) {
        int32_t column = i % 5, row = i / 5 % 4, layer = i / 20;
        m3BodyDef piece = m3DefaultBodyDef();
        piece.type = m3_dynamicBody;
        piece.position = (m3Pos3){0.5 * column - 1.0, 0.4 + 0.5 * layer, 0.8 + 0.5 * row};
        piece.rotation = randomRotation(&random);
        piece.linearVelocity = (m3Vec3){0.0f, 0.0f, -2.0f};
        assert_ok(m3CreateBody(world, &piece, &scene.lastPiece));
        addPiece(world, scene.lastPiece, (i + layer) % 5);
    }
    return scene;
}

// Beside the scene: a chain of pieces, by turns hinged and on a ball joint, over a bumpy field.
static inline void addChain(m3World* world, int32_t linkCount) {
    const float heights[] = {0.3f, 0.5f, 0.2f, 0.4f, 0.6f, 0.3f};
    m3ShapeDef def = m3DefaultShapeDef();
    m3ShapeId field;
    m3BodyId last = makeBody(world, m3_staticBody, (m3Pos3){4.0, 0.0, -1.0});
    assert_ok(
        m3CreateHeightFieldShape(world, last, &def, &(m3HeightField){heights, 6, 3, 2.0f}, &field));
    for (int32_t i = 0; i < linkCount; ++i) {
        m3BodyId link = makeBody(world, m3_dynamicBody, (m3Pos3){4.5 + 0.6 * i, 0.9, 0.0});
        addPiece(world, link, i % 5);
        m3JointId joint;
        if (i % 2 == 1) {
            m3RevoluteJointDef hinge = m3DefaultRevoluteJointDef();
            hinge.bodyIdA = last;
            hinge.bodyIdB = link;
            hinge.localAnchorA.x = 0.6f;
            assert_ok(m3CreateRevoluteJoint(world, &hinge, &joint));
        } else if (i > 0) {
            m3SphericalJointDef ball = m3DefaultSphericalJointDef();
            ball.bodyIdA = last;
            ball.bodyIdB = link;
            ball.localAnchorA.x = 0.6f;
            assert_ok(m3CreateSphericalJoint(world, &ball, &joint));
        }
        last = link;
    }
}

// Makes a body of each fragment of a volume.
static inline void adoptFragments(m3World* world) {
    m3FragmentEvents fragments = m3World_GetFragmentEvents(world);
    for (int32_t i = 0; i < fragments.count; ++i) {
        const m3FragmentEvent* fragment = &fragments.events[i];
        if (fragment->canAdopt) {
            m3BodyId body = makeBody(world, m3_dynamicBody, fragment->center);
            assert_ok(m3Body_AdoptFragment(world, body, fragment->id));
        }
    }
}

// One tick of the scene's story: a cut at step 10, a blast at step 25, a body gone at step 40.
static inline void playScene(m3World* world, const Scene* scene) {
    uint64_t step = m3World_GetStepCount(world);
    if (step == 10) {
        int64_t cleared;
        assert_ok(m3VoxelShape_ClearBox(world, scene->pillar, (int32_t[]){0, 6, 0},
                                        (int32_t[]){2, 8, 2}, &cleared));
    } else if (step == 25) {
        m3ExplosionDef blast = m3DefaultExplosionDef();
        blast.position = (m3Pos3){0.2, 0.5, 0.4};
        blast.impulsePerArea = 600.0f;
        blast.voxelCarve = 0.5f;
        assert_ok(m3World_Explode(world, &blast));
    } else if (step == 40) {
        assert_ok(m3DestroyBody(world, scene->lastPiece));
    }
    adoptFragments(world);
    stepWorld(world, 1);
}
