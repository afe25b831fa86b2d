// What comes loose, and what it weighs, against brute force over thousands of random edits.
#include "destruction/support.h"
#include "lattice.h"
#include "world/world.h"

static Model model;

typedef struct Trial {
    Random random;
    m3World* world;
    uint64_t firstId; // of the fragments of the latest edit
    int64_t fragments, spanning;
} Trial;

static m3WorldDef roomyDef(void) {
    m3WorldDef def = smallWorldDef();
    def.gravity = M3_ZERO_VEC3;
    def.fragmentCapacity = 4096;
    def.recipeCapacity = 65536;
    return def;
}

static Block* blockOf(m3ShapeId id) {
    Block* block = model.blocks;
    while (block->id.index1 != id.index1) {
        ++block;
    }
    return block;
}

static int32_t solidsOf(const Block* block) {
    int32_t count = 0;
    for (int32_t i = 0; i < CELLS; ++i) {
        count += block->values[i] != 0;
    }
    return count;
}

static int64_t countCells(void) {
    int64_t count = 0;
    for (const Block* block = model.blocks; block < model.blocks + model.count; ++block) {
        count += block->isPresent && !block->isBox ? solidsOf(block) : 0;
    }
    return count;
}

static int32_t assertPartIsInOneGroup(const m3World* world, const m3FragmentEvent* event,
                                      int32_t part, int32_t group) {
    static m3PlacedVoxel voxels[CELLS];
    const m3FragmentPart* record = m3World_GetFragmentEvents(world).parts + event->firstPart + part;
    int64_t count = m3World_GetFragmentCells(world, event->id, part, voxels, CELLS);
    assert_int_equal(record->cellCount, count);
    m3CellBox bounds = M3_EMPTY_CELL_BOX;
    for (int32_t i = 0; i < count; ++i) {
        m3Cell cell = {voxels[i].x, voxels[i].y, voxels[i].z};
        int32_t own = blockOf(record->shape)->group[indexOf(cell)];
        group = group ? group : own;
        assert_int_equal(group, own);
        bounds = m3CellBox_Join(bounds, (m3CellBox){cell, cell});
    }
    assert_memory_equal(&bounds.lower, record->lower, sizeof record->lower);
    assert_memory_equal(&bounds.upper, record->upper, sizeof record->upper);
    return group;
}

// Returns the number of cells in them.
static int64_t assertFragmentsAreTheLooseGroups(Trial* trial) {
    m3FragmentEvents events = m3World_GetFragmentEvents(trial->world);
    int32_t count = 0, looseCount = 0, latest[2] = {-1, -1};
    int64_t cells = 0;
    for (const m3FragmentEvent* event = events.events; event < events.events + events.count;
         ++event) {
        if (event->id < trial->firstId) {
            continue;
        }
        int32_t number = 0;
        for (int32_t part = 0; part < event->partCount; ++part) {
            number = assertPartIsInOneGroup(trial->world, event, part, number);
        }
        const Group* group = model.groups + number;
        assert_true(isLoose(&model, number));
        assert_int_equal(group->count, event->cellCount);
        double volume = CELL_SIZE * CELL_SIZE * CELL_SIZE;
        assert_near((double)group->count * volume, event->unitMass, 1e-5f * event->unitMass);
        if (event->canAdopt) {
            assert_near(group->mass * volume, event->mass, 1e-5f * event->mass);
        }
        assert_true(group->firstNode > latest[event->canAdopt]);
        latest[event->canAdopt] = group->firstNode;
        count += 1;
        cells += event->cellCount;
        trial->spanning += event->partCount > 1;
    }
    for (int32_t group = 1; group <= model.groupCount; ++group) {
        looseCount += isLoose(&model, group);
    }
    assert_int_equal(looseCount, count);
    trial->fragments += count;
    trial->firstId = trial->world->state->destruction.fragments.tally.nextId;
    return cells;
}

// Returns their number.
static int64_t assertCellsAreTheModels(const m3World* world) {
    int64_t count = 0;
    for (const Block* block = model.blocks; block < model.blocks + model.count; ++block) {
        if (!block->isPresent || block->isBox || !m3Shape_IsValid(world, block->id)) {
            continue;
        }
        const m3CellView* view = &world->state->destruction.shapes[block->id.index1 - 1].view;
        for (int32_t i = 0; i < CELLS; ++i) {
            if (block->values[i] &&
                m3CellSet_Value(view->set, view->pool, cellOf(i)) != block->values[i]) {
                fail_msg("cell %d of shape %d differs", i, block->id.index1);
            }
        }
        assert_int_equal(solidsOf(block), m3VoxelShape_GetVoxelCount(world, block->id));
        count += solidsOf(block);
    }
    return count;
}

static m3Vec3 centerOf(const Block* block, int32_t index) {
    return m3Add(metresOf(onLattice(block, index)), m3Splat(0.5f * CELL_SIZE));
}

// The radius is such that no centre lies near the boundary.
static int64_t carveAtRandom(Trial* trial, const Block* near) {
    m3Cell middle = onLattice(near, randomInt(&trial->random, 0, CELLS - 1));
    int32_t squared = randomInt(&trial->random, 1, 40);
    m3CarveDef def = m3DefaultCarveDef();
    m3Pose pose = {m3Body_GetPosition(trial->world, near->body),
                   m3Body_GetRotation(trial->world, near->body)};
    def.position = m3WorldPoint(pose, m3Add(metresOf(middle), m3Splat(0.5f * CELL_SIZE)));
    def.radius = CELL_SIZE * sqrtf((float)squared + 0.5f);
    int64_t expected = 0, cleared;
    for (int32_t node = 0; node < model.count * CELLS; ++node) {
        Block* block = model.blocks + node / CELLS;
        if (!block->values[node % CELLS] || !block->isPresent || block->isBox) {
            continue;
        }
        m3Cell d = m3SubCells(onLattice(block, node % CELLS), middle);
        if (d.x * d.x + d.y * d.y + d.z * d.z <= squared) {
            block->values[node % CELLS] = 0;
            block->isLost[node % CELLS] = true;
            expected += 1;
        }
    }
    assert_ok(m3World_Carve(trial->world, &def, &cleared));
    assert_int_equal(expected, cleared);
    return cleared;
}

// Returns the number of cells that it took away itself, less those that it added.
static int64_t editAtRandom(Trial* trial) {
    Random* random = &trial->random;
    Block* block = model.blocks + randomInt(random, 0, model.count - 1);
    int32_t kind = randomInt(random, 0, 99);
    int64_t before = countCells();
    if (!block->isPresent) {
        return 0;
    }
    if (kind < 2 && !model.isDynamic) {
        for (int32_t i = 0; i < CELLS; ++i) {
            block->isLost[i] = block->values[i] != 0;
        }
        block->isPresent = false;
        assert_ok(kind == 0 ? m3DestroyShape(trial->world, block->id)
                            : m3Body_SetTransform(trial->world, block->body,
                                                  (m3Pos3){100.0 * block->id.index1, 0.0, 0.0},
                                                  M3_IDENTITY_QUAT));
        return before - countCells();
    }
    if (kind < 35 || block->isBox) {
        return carveAtRandom(trial, block);
    }
    int32_t value = kind < 50 ? randomInt(random, 1, 3) : 0, lower[3], upper[3];
    m3CellBox box = randomBox(random, block->side, 1, value ? 8 : 2 * SIDE);
    box = block->isTree && kind % 8 ? randomBranch(block, random, value ? 12 : 1) : box;
    m3CellToArray(box.lower, lower);
    m3CellToArray(box.upper, upper);
    int64_t expected = writeBox(block, box, value), cleared = 0;
    assert_ok(value ? m3VoxelShape_FillBox(trial->world, block->id, lower, upper, value)
                    : m3VoxelShape_ClearBox(trial->world, block->id, lower, upper, &cleared));
    assert_int_equal(expected, cleared);
    return before - countCells();
}

// Now and then a restore forgets every proof, or every volume is made due for one.
static void disturb(Trial* trial) {
    int32_t kind = randomInt(&trial->random, 0, 19);
    if (kind == 0) {
        uint64_t hash = m3World_Hash(trial->world);
        Bytes bytes = snapshotOf(trial->world);
        assert_ok(m3World_Restore(trial->world, bytes.data, bytes.size));
        assert_int_equal(hash, m3World_Hash(trial->world));
        assertSnapshotIs(bytes, trial->world);
        free(bytes.data);
    }
    for (int32_t b = 0; kind > 10 && !model.isDynamic && b < model.count; ++b) {
        if (model.blocks[b].isPresent && !holdsOthers(model.blocks + b)) {
            trial->world->state->destruction.shapes[model.blocks[b].id.index1 - 1].searchDebt =
                CELLS;
        }
    }
}

static void editAndCheck(Trial* trial) {
    disturb(trial);
    int64_t before = countCells();
    int64_t taken = editAtRandom(trial);
    settle(&model);
    int64_t inFragments = assertFragmentsAreTheLooseGroups(trial);
    assert_int_equal(before, assertCellsAreTheModels(trial->world) + taken + inFragments);
}

static void startTrial(Trial* trial, int32_t count, bool isDynamic) {
    Random* random = &trial->random;
    memset(model.blocks, 0, sizeof model.blocks);
    model.count = count;
    model.isDynamic = isDynamic;
    trial->world = makeWorld(roomyDef());
    trial->firstId = 1;
    m3BodyId shared = makeBody(trial->world, m3_dynamicBody, (m3Pos3){0.0, 0.0, 0.0});
    for (Block* block = model.blocks; block < model.blocks + count; ++block) {
        int32_t kind = isDynamic ? 9 : randomInt(random, 0, 11);
        block->body =
            isDynamic ? shared : makeBody(trial->world, m3_staticBody, (m3Pos3){0.0, 0.0, 0.0});
        block->isBox = kind == 0;
        block->isChunk = kind == 1 || kind == 2;
        block->support = kind == 3  ? m3_fixedSupport
                         : kind < 7 ? m3_bottomSupport
                                    : m3_touchSupport;
        block->isTree = randomInt(random, 0, 2) > 0;
        block->turns = randomInt(random, 0, 3);
        m3Cell middle = randomBox(random, 20, 0, 0).lower;
        block->corner = m3SubCells(middle, turned((m3Cell){10, 10, 10}, block->turns));
        buildBlock(trial->world, block, random);
    }
}

static void assertNothingLeaks(m3World* world) {
    m3BodyId bodies[MOST_SHAPES + 1];
    for (int32_t i = m3World_GetBodies(world, bodies, MOST_SHAPES + 1); i-- > 0;) {
        assert_ok(m3DestroyBody(world, bodies[i]));
    }
    stepWorld(world, 1);
    const m3Destruction* destruction = &world->state->destruction;
    assert_memory_equal(&(m3CellUsage){0}, &destruction->usage, sizeof(m3CellUsage));
    assert_int_equal(0, destruction->pool.brickShelf.used + destruction->pool.planeShelf.used +
                            destruction->pool.nodeShelf.used);
    assert_int_equal(0, destruction->palettes.slots.liveCount);
    m3DestroyWorld(world);
}

TEST(staticShapesLoseWhatHasNoSupport) {
    Trial trial = {.random = {1}};
    for (int32_t round = 0; round < 60; ++round) {
        startTrial(&trial, 1 + round % MOST_SHAPES, false);
        for (int32_t i = 0; i < 40; ++i) {
            editAndCheck(&trial);
        }
        assertNothingLeaks(trial.world);
    }
    assert_in_range(trial.fragments, 500, INT32_MAX);
    assert_in_range(trial.spanning, 20, INT32_MAX);
}

static void assertMassIsTheModels(const m3World* world, m3BodyId body) {
    double mass = 0.0, first[3] = {0}, second[3][3] = {{0}};
    for (int32_t node = 0; node < model.count * CELLS; ++node) {
        const Block* block = model.blocks + node / CELLS;
        if (!block->values[node % CELLS]) {
            continue;
        }
        double own = densityOf(block->values[node % CELLS]) * CELL_SIZE * CELL_SIZE * CELL_SIZE;
        m3Vec3 center = centerOf(block, node % CELLS);
        mass += own;
        for (int32_t i = 0; i < 9; ++i) {
            first[i / 3] += own * m3Component(center, i / 3) / 3.0;
            second[i / 3][i % 3] += own * m3Component(center, i / 3) * m3Component(center, i % 3) +
                                    (i / 3 == i % 3 ? own * CELL_SIZE * CELL_SIZE / 12.0 : 0.0);
        }
    }
    assert_near(mass, m3Body_GetMass(world, body), 1e-5 * mass);
    double trace = 0.0;
    for (int32_t i = 0; i < 9; ++i) {
        second[i / 3][i % 3] -= first[i / 3] * first[i % 3] / mass;
        trace += i / 3 == i % 3 ? second[i / 3][i % 3] : 0.0;
    }
    m3Mat3 inertia = m3Body_GetCentralInertia(world, body);
    const m3Vec3 columns[] = {inertia.cx, inertia.cy, inertia.cz};
    for (int32_t i = 0; i < 9; ++i) {
        assert_near(first[i / 3] / mass, m3Component(m3Body_GetLocalCenter(world, body), i / 3),
                    1e-4);
        assert_near((i / 3 == i % 3 ? trace : 0.0) - second[i / 3][i % 3],
                    m3Component(columns[i / 3], i % 3), 1e-4 * trace);
    }
}

TEST(aDynamicBodyKeepsItsHeaviestPartAndItsMotion) {
    Trial trial = {.random = {2}};
    for (int32_t round = 0; round < 24; ++round) {
        startTrial(&trial, 1 + round % 3, true);
        m3World* world = trial.world;
        m3BodyId body = model.blocks[0].body;
        m3Vec3 spin = randomVec3(&trial.random, -2.0f, 2.0f);
        assert_ok(m3Body_SetTransform(world, body, (m3Pos3){1e6, 5.0, -3.0},
                                      randomRotation(&trial.random)));
        assert_ok(m3Body_SetAngularVelocity(world, body, spin));
        m3Pos3 pivot = m3Body_GetWorldCenter(world, body);
        for (int32_t i = 0; i < 60 && countCells() > 0; ++i) {
            editAndCheck(&trial);
            assert_int_equal(countCells() > 0, m3Body_IsValid(world, body));
            if (countCells() > 0) {
                assertMassIsTheModels(world, body);
                assert_near_vec(m3Cross(spin, m3SubPos(m3Body_GetWorldCenter(world, body), pivot)),
                                m3Body_GetLinearVelocity(world, body), 1e-3);
            }
        }
        m3FragmentEvents events = m3World_GetFragmentEvents(world);
        for (int32_t i = 0; i < events.count; ++i) {
            assert_near_vec(m3Cross(spin, m3SubPos(events.events[i].center, pivot)),
                            events.events[i].linearVelocity, 1e-3);
            assert_near_vec(spin, events.events[i].angularVelocity, 0.0);
        }
        assertNothingLeaks(world);
    }
    assert_in_range(trial.fragments, 300, INT32_MAX);
    assert_in_range(trial.spanning, 5, INT32_MAX);
}

static m3ExplosionDef randomBlast(Random* random) {
    m3ExplosionDef def = m3DefaultExplosionDef();
    def.position = m3Offset((m3Pos3){0.0, 0.0, 0.0}, randomVec3(random, 0.0f, 4.0f));
    def.voxelCarve = randomFloat(random, 0.2f, 1.6f);
    def.shatter = randomFloat(random, 0.01f, 1.0f);
    def.ragged = randomFloat(random, 0.0f, 1.0f);
    def.seed = (uint32_t)randomBits(random);
    return def;
}

static int64_t cellsInWorld(const m3World* world) {
    const m3Dynamics* dynamics = &world->state->dynamics;
    int64_t count = 0;
    for (int32_t slot = 0; slot < dynamics->shapeSlots.end; ++slot) {
        if (m3Slots_IsLive(&dynamics->shapeSlots, slot)) {
            count += m3VoxelShape_GetVoxelCount(world, m3ShapeIdOf(dynamics, slot));
        }
    }
    m3FragmentEvents events = m3World_GetFragmentEvents(world);
    for (int32_t i = 0; i < events.count; ++i) {
        count += events.events[i].canAdopt ? events.events[i].cellCount : 0;
    }
    return count;
}

// The twin is restored before each blast, so it shares no bricks and has no proofs.
TEST(aFullPoolRefusesWholeAndAlikeAfterARestore) {
    Random random = {3};
    int64_t refused = 0, kept = 0;
    for (int32_t round = 0; round < 12; ++round) {
        Ledger ledger = {0};
        m3WorldDef def = roomyDef();
        def.brickCapacity = 40 + 120 * round;
        def.shapeCapacity = def.bodyCapacity = def.volumeCapacity = 1024;
        m3World* twin = makeWorld(def);
        def.allocator = allocatorOf(&ledger);
        m3World* world = makeWorld(def);
        m3Grid* grid = makeBlock(40, 40, 40);
        addVolume(world, makeBody(world, (m3BodyType)(round % 3), (m3Pos3){0.0, 0.0, 0.0}), grid);
        m3DestroyGrid(grid);
        int64_t requests = ledger.requests;
        for (int32_t i = 0; i < 30; ++i) {
            Bytes before = snapshotOf(world);
            assert_ok(m3World_Restore(twin, before.data, before.size));
            m3ExplosionDef blast = randomBlast(&random);
            uint64_t drops = m3World_GetCounters(world).voxelCarvesDropped;
            assert_ok(m3World_Explode(world, &blast));
            assert_ok(m3World_Explode(twin, &blast));
            assert_int_equal(m3World_Hash(twin), m3World_Hash(world));
            assert_int_equal(40 * 40 * 40, cellsInWorld(world));
            if (m3World_GetCounters(world).voxelCarvesDropped > drops) {
                assertSnapshotIs(before, world);
                refused += 1;
            } else {
                kept += 1;
            }
            adoptFragments(world);
            free(before.data);
        }
        assert_int_equal(requests, ledger.requests);
        m3DestroyWorld(twin);
        m3DestroyWorld(world);
    }
    assert_in_range(refused, 50, INT32_MAX);
    assert_in_range(kept, 50, INT32_MAX);
}

static int32_t partsWalkedByACutAt(m3World* world, m3ShapeId shape, int32_t x) {
    int64_t cleared;
    assert_ok(
        m3VoxelShape_ClearBox(world, shape, (int32_t[]){x, 0, 0}, (int32_t[]){x, 15, 7}, &cleared));
    return world->state->destruction.search->table.count;
}

// A beam of 8,000 cells is held at one end, and cut again and again at the other.
TEST(theLargeSideOfACutIsNotWalked) {
    for (int32_t isDynamic = 0; isDynamic < 2; ++isDynamic) {
        m3World* world = makeWorld(roomyDef());
        m3Grid* grid = makeBlock(8000, 16, 8);
        assert_ok(m3Grid_ClearBox(grid, (int32_t[]){8, 0, 0}, (int32_t[]){7999, 7, 7}));
        m3BodyType type = isDynamic ? m3_dynamicBody : m3_staticBody;
        m3ShapeId beam = addVolume(world, makeBody(world, type, (m3Pos3){0.0, 0.0, 0.0}), grid);
        int32_t total = 0;
        for (int32_t i = 1; i <= 100; ++i) {
            total += partsWalkedByACutAt(world, beam, 8000 - 20 * i);
        }
        assert_int_equal(100, m3World_GetFragmentEvents(world).count);
        assert_in_range(total, 100, 3 * 1000 + 100 * 10);
        assert_in_range(partsWalkedByACutAt(world, beam, 5980), 1, 10);
        m3DestroyGrid(grid);
        m3DestroyWorld(world);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(staticShapesLoseWhatHasNoSupport),
        cmocka_unit_test(aDynamicBodyKeepsItsHeaviestPartAndItsMotion),
        cmocka_unit_test(aFullPoolRefusesWholeAndAlikeAfterARestore),
        cmocka_unit_test(theLargeSideOfACutIsNotWalked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
