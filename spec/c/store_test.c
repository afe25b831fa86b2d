// The brick store against a plain array of cells.
#include "voxel/grid.h"
#include "voxel/moments.h"
#include "worlds.h"

enum {
    X = 45, // two levels of nodes, and no side a whole number of bricks
    Y = 19,
    Z = 27
};

static const m3CellBox range = {{0, 0, 0}, {X - 1, Y - 1, Z - 1}};

typedef struct Plain {
    m3Voxel cells[Z][Y][X];
} Plain;

static m3Voxel* at(Plain* plain, m3Cell cell) {
    return &plain->cells[cell.z][cell.y][cell.x];
}

static void paint(Plain* plain, m3Cell cell, int32_t value) {
    m3Voxel* voxel = at(plain, cell);
    *voxel = (m3Voxel){true, value, voxel->isSolid ? voxel->fill : 255};
}

static m3Cell randomCell(Random* random) {
    m3Cell cell;
    cell.x = randomInt(random, 0, X - 1);
    cell.y = randomInt(random, 0, Y - 1);
    cell.z = randomInt(random, 0, Z - 1);
    return cell;
}

static void editAtRandom(Random* random, m3Grid* grid, Plain* plain) {
    m3Cell a = randomCell(random), b = randomCell(random);
    m3CellBox box = {m3MinCells(a, b), m3MaxCells(a, b)};
    int32_t lower[3], upper[3];
    m3CellToArray(box.lower, lower);
    m3CellToArray(box.upper, upper);
    int32_t value = randomInt(random, 0, randomInt(random, 0, 1) ? 3 : 65535);
    int32_t radius = randomInt(random, 0, 12);
    int32_t kind = randomInt(random, 0, 6);
    static uint8_t bytes[X * Y * Z];
    if (kind == 0) {
        assert_result(at(plain, a)->isSolid ? m3_success : m3_errorState,
                      m3Grid_SetFill(grid, a.x, a.y, a.z, 1 + value % 255));
        at(plain, a)->fill = at(plain, a)->isSolid ? 1 + value % 255 : 0;
        return;
    }
    box = kind == 1 ? range : box;
    int32_t index = 0;
    m3Cell cell = box.lower;
    do {
        m3Cell d = m3SubCells(cell, a);
        bytes[index] = (uint8_t)(kind == 2 ? randomInt(random, 0, 2) * 100 : 0);
        if (kind == 1 ? d.x * d.x + d.y * d.y + d.z * d.z <= radius * radius : kind == 3) {
            paint(plain, cell, value);
        } else if (bytes[index]) {
            paint(plain, cell, bytes[index]);
        } else if (kind > 3) {
            *at(plain, cell) = (m3Voxel){0};
        }
        ++index;
    } while (m3CellBox_Advance(box, &cell));
    m3Vec3 center = {(float)a.x, (float)a.y, (float)a.z};
    assert_ok(kind == 1   ? m3Grid_FillSphere(grid, center, (float)radius, value)
              : kind == 2 ? m3Grid_WriteBox(grid, lower, upper, bytes)
              : kind == 3 ? m3Grid_FillBox(grid, lower, upper, value)
                          : m3Grid_ClearBox(grid, lower, upper));
}

static void assertHolds(const m3Grid* grid, Plain* plain) {
    int64_t count = 0;
    m3CellBox bounds = M3_EMPTY_CELL_BOX;
    m3Cell cell = range.lower;
    do {
        m3Voxel expected = *at(plain, cell), actual = m3Grid_GetVoxel(grid, cell.x, cell.y, cell.z);
        if (expected.isSolid != actual.isSolid || expected.value != actual.value ||
            expected.fill != actual.fill) {
            fail_msg("cell (%d, %d, %d) differs", cell.x, cell.y, cell.z);
        }
        count += expected.isSolid;
        bounds = expected.isSolid ? m3CellBox_Join(bounds, (m3CellBox){cell, cell}) : bounds;
    } while (m3CellBox_Advance(range, &cell));
    assert_int_equal(count, m3Grid_GetVoxelCount(grid));
    assert_memory_equal(&bounds, &grid->cells.bounds, sizeof bounds);

    // Nothing has leaked, and nothing is missing.
    assert_int_equal(grid->cells.usage.bricks, grid->pool.brickShelf.used);
    assert_int_equal(grid->cells.usage.planes, grid->pool.planeShelf.used);
    assert_int_equal(grid->cells.usage.nodes, grid->pool.nodeShelf.used);
}

TEST(aGridHoldsWhatAnArrayWould) {
    static Plain plain;
    Random random = {1};
    m3Grid* grid;
    assert_ok(m3CreateGrid(X, Y, Z, NULL, &grid));
    for (int32_t i = 0; i < 500; ++i) {
        editAtRandom(&random, grid, &plain);
        assertHolds(grid, &plain);
    }
    m3DestroyGrid(grid);
}

TEST(theHashAndTheUsageKnowNoHistory) {
    static Plain plain;
    Random random = {2};
    m3Grid *grid, *fresh;
    assert_ok(m3CreateGrid(X, Y, Z, NULL, &grid));
    for (int32_t round = 0; round < 10; ++round) {
        for (int32_t i = 0; i < 30; ++i) {
            editAtRandom(&random, grid, &plain);
        }
        assert_ok(m3CreateGrid(X, Y, Z, NULL, &fresh));
        m3Cell cell = range.lower, last = cell;
        do {
            if (at(&plain, cell)->isSolid) {
                assert_ok(m3Grid_SetVoxel(fresh, cell.x, cell.y, cell.z, at(&plain, cell)->value));
                assert_ok(m3Grid_SetFill(fresh, cell.x, cell.y, cell.z, at(&plain, cell)->fill));
                last = cell;
            }
        } while (m3CellBox_Advance(range, &cell));
        assert_int_equal(grid->cells.hash, fresh->cells.hash);
        assert_memory_equal(&grid->cells.usage, &fresh->cells.usage, sizeof(m3CellUsage));

        assert_ok(m3Grid_SetVoxel(fresh, last.x, last.y, last.z, at(&plain, last)->value ^ 256));
        assert_int_not_equal(grid->cells.hash, fresh->cells.hash);
        m3DestroyGrid(fresh);
    }
    m3DestroyGrid(grid);
}

TEST(emptyAndUniformBricksTakeNoStorage) {
    m3Grid* grid;
    assert_ok(m3CreateGrid(8192, 8192, 8192, NULL, &grid));
    assert_ok(m3Grid_FillBox(grid, (int32_t[]){8064, 0, 8064}, (int32_t[]){8191, 127, 8191}, 7));
    assert_int_equal(128 * 128 * 128, m3Grid_GetVoxelCount(grid));
    assert_int_equal(0, grid->pool.brickShelf.used);

    assert_ok(m3Grid_ClearVoxel(grid, 8191, 0, 8191));
    assert_int_equal(1, grid->pool.brickShelf.used);
    assert_int_equal(0, grid->pool.planeShelf.used);

    const int32_t origin[] = {0, 0, 0}, corner[] = {8191, 8191, 8191};
    assert_result(m3_errorLimit, m3Grid_FillBox(grid, origin, corner, 1));
    assert_result(m3_errorLimit, m3Grid_FillSphere(grid, m3Splat(4000.0f), 1100.0f, 1));
    assert_int_equal(128 * 128 * 128 - 1, m3Grid_GetVoxelCount(grid));
    assert_ok(m3Grid_ClearBox(grid, origin, corner));
    assert_int_equal(0, grid->pool.nodeShelf.used);
    m3DestroyGrid(grid);
}

TEST(aRefusedAllocationLeavesAGridAsItWas) {
    m3Result result = m3_errorCapacity;
    for (int64_t refused = 1; result != m3_success; ++refused) {
        Ledger ledger = {0};
        m3Allocator allocator = allocatorOf(&ledger);
        m3Grid* grid;
        assert_ok(m3CreateGrid(100, 100, 100, &allocator, &grid));
        assert_ok(m3Grid_SetVoxel(grid, 50, 50, 50, 9));
        uint64_t before = grid->cells.hash;
        ledger.refuseAt = ledger.requests + refused;
        result = m3Grid_FillSphere(grid, (m3Vec3){50.0f, 50.0f, 50.0f}, 30.0f, 1);
        assert_int_equal(result != m3_success, grid->cells.hash == before);
        assert_true(result != m3_success || refused > 5);
        m3DestroyGrid(grid);
        assert_int_equal(0, ledger.blocks);
    }
}

static int32_t eraseLinked(m3Brick* brick, m3Cell cell) {
    if (!m3CellBox_Holds(m3BoxOfBrick((m3Cell){0, 0, 0}), cell) || !m3Brick_Has(brick, cell)) {
        return 0;
    }
    brick->words[cell.z] ^= UINT64_C(1) << (cell.x + 8 * cell.y);
    for (int32_t face = 0; face < 6; ++face) {
        eraseLinked(brick, m3CellBeyond(cell, face));
    }
    return 1;
}

TEST(aBrickHasThePartsThatACellByCellWalkFinds) {
    Random random = {3};
    for (int32_t i = 0; i < 2000; ++i) {
        m3Brick brick = {{0}};
        for (int32_t cell = 0; cell < 512; ++cell) {
            if (randomInt(&random, 0, 99) < 5 + i % 60) {
                m3Brick_Add(&brick, (m3Cell){cell, cell >> 3, cell >> 6});
            }
        }
        int32_t actual = m3Brick_CountParts(&brick), expected = 0;
        for (int32_t cell = 0; cell < 512; ++cell) {
            expected += eraseLinked(&brick, (m3Cell){cell & 7, cell >> 3 & 7, cell >> 6});
        }
        assert_int_equal(expected, actual);
    }
}

// The second moments of heavy cells at the far corner pass 64 bits.
TEST(aFarBlockHasTheMassOfItsBox) {
    m3Grid* grid;
    assert_ok(m3CreateGrid(8192, 8192, 8192, NULL, &grid));
    assert_ok(
        m3Grid_FillBox(grid, (int32_t[]){8150, 8171, 8181}, (int32_t[]){8189, 8190, 8190}, 1));
    const uint32_t weights[256] = {0, 1u << 30};
    m3Moments moments = m3MomentsOf(&grid->cells, &grid->pool, weights);
    m3MassData mass = m3Moments_Mass(&moments, 0.5f, 0x1p-20);
    assert_near(1024.0 * 20.0 * 10.0 * 5.0, mass.mass, 0.1);
    assert_near_vec(((m3Vec3){4085.0f, 4090.5f, 4093.0f}), mass.center, 1e-3);
    assert_near_vec(((m3Vec3){125.0f / 12.0f, 0.0f, 0.0f}), mass.unitInertia.cx, 1e-5);
    assert_near_vec(((m3Vec3){0.0f, 425.0f / 12.0f, 0.0f}), mass.unitInertia.cy, 1e-5);
    assert_near_vec(((m3Vec3){0.0f, 0.0f, 500.0f / 12.0f}), mass.unitInertia.cz, 1e-5);

    m3BrickCursor cursor;
    m3BrickCursor_Start(&cursor, &grid->cells, &grid->pool, grid->cells.bounds);
    while (m3BrickCursor_Next(&cursor)) {
        m3Moments_Add(&moments, &grid->pool, cursor.ref, cursor.place, cursor.solid, weights, -1);
    }
    assert_memory_equal(&(m3Moments){0}, &moments, sizeof moments);
    m3DestroyGrid(grid);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(aGridHoldsWhatAnArrayWould),
        cmocka_unit_test(theHashAndTheUsageKnowNoHistory),
        cmocka_unit_test(emptyAndUniformBricksTakeNoStorage),
        cmocka_unit_test(aRefusedAllocationLeavesAGridAsItWas),
        cmocka_unit_test(aBrickHasThePartsThatACellByCellWalkFinds),
        cmocka_unit_test(aFarBlockHasTheMassOfItsBox),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
