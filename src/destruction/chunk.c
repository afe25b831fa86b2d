#include "destruction/chunk.h"

// A chunk's cells, as the bricks at x + 2 y + 4 z.
typedef struct Cube {
    m3Brick bricks[8];
} Cube;

static m3Cell placeOf(int32_t brick) {
    return (m3Cell){brick & 1, brick >> 1 & 1, brick >> 2};
}

static int32_t indexOf(m3Cell cell) {
    return cell.x + M3_CHUNK_SIDE * (cell.y + M3_CHUNK_SIDE * cell.z);
}

static m3Brick* brickOf(Cube* cube, m3Cell cell) {
    return &cube->bricks[(cell.x >> 3) + 2 * (cell.y >> 3) + 4 * (cell.z >> 3)];
}

// Moves out of `left` the cells that are linked to the seeds, and returns them.
static Cube takeLinked(Cube* left, Cube seeds) {
    Cube group = {0};
    for (uint64_t waiting = 0xff; waiting;) {
        int32_t i = m3LowestBit(waiting);
        waiting &= waiting - 1;
        if (!m3Brick_Meets(left->bricks + i, seeds.bricks + i)) {
            continue;
        }
        m3Brick found = m3Brick_Flood(left->bricks + i, seeds.bricks + i);
        left->bricks[i] = m3Brick_Minus(left->bricks + i, &found);
        group.bricks[i] = m3Brick_Or(group.bricks + i, &found);
        for (int32_t axis = 0; axis < 3; ++axis) {
            int32_t beside = i ^ 1 << axis;
            m3Brick across = m3Brick_Across(&found, 2 * axis + (beside > i));
            seeds.bricks[beside] = m3Brick_Or(seeds.bricks + beside, &across);
            waiting |= UINT64_C(1) << beside;
        }
    }
    return group;
}

static bool findLowestCell(const Cube* cube, m3Cell* lowest) {
    int32_t least = M3_CHUNK_CELLS;
    for (int32_t i = 0; i < 8; ++i) {
        m3Brick brick = cube->bricks[i];
        m3Cell cell;
        if (m3Brick_Pop(&brick, &cell)) {
            cell = m3AddCells(cell, m3BrickOrigin(placeOf(i)));
            if (indexOf(cell) < least) {
                least = indexOf(cell);
                *lowest = cell;
            }
        }
    }
    return least < M3_CHUNK_CELLS;
}

static void writeRecipe(m3Destruction* destruction, m3FragmentEvent* event, const m3CellSet* cells,
                        Cube* group, m3CellBox bounds) {
    m3Fragments* fragments = &destruction->fragments;
    if (event->cellCount > destruction->capacities.recipeCells - fragments->tally.recipeCount) {
        return;
    }
    event->hasCells = true;
    event->recipeStart = fragments->tally.recipeCount;
    m3Cell cell = bounds.lower;
    do {
        if (m3Brick_Has(brickOf(group, cell), cell)) {
            uint32_t value = m3CellSet_Value(cells, &destruction->pool, cell);
            int32_t at = fragments->tally.recipeCount++;
            fragments->recipe[at] = (uint16_t)indexOf(cell);
            fragments->payloads[at] = (uint16_t)value;
            fragments->fills[at] = (uint8_t)m3FillOfValue(value);
        }
    } while (m3CellBox_Advance(bounds, &cell));
}

static void report(m3Destruction* destruction, const m3Draft* draft, Cube* group) {
    m3FragmentEvent* event = m3OpenFragment(destruction, true, 1);
    const m3CellSet* cells = &draft->matter.cells;
    m3Piece piece = {.isOfChunk = true};
    m3CellBox bounds = M3_EMPTY_CELL_BOX;
    for (int32_t i = 0; i < 8; ++i) {
        const m3Brick* brick = group->bricks + i;
        if (m3Brick_IsEmpty(brick)) {
            continue;
        }
        m3Cell place = placeOf(i);
        m3BrickRef ref = m3CellSet_Ref(cells, &destruction->pool, place);
        m3Moments_Add(&piece.matter.moments, &destruction->pool, ref, place, brick, NULL, 1);
        piece.matter.cells.cellCount += m3Brick_Count(brick);
        bounds = m3CellBox_Join(bounds, m3Brick_BoundsAt(brick, place));
        m3PinsMayLeave(destruction, draft->shape, place, brick,
                       destruction->fragments.tally.nextId - 1);
    }
    if (event) {
        m3AddFragmentPart(destruction, event, draft->shape, bounds, &piece);
        writeRecipe(destruction, event, cells, group, bounds);
    }
}

void m3LoosenChunk(m3Destruction* destruction, m3Draft* draft) {
    const m3CellBox bottom = {{0, 0, 0}, {M3_CHUNK_SIDE - 1, 0, M3_CHUNK_SIDE - 1}};
    Cube loose, anchors;
    for (int32_t i = 0; i < 8; ++i) {
        loose.bricks[i] = *m3CellSet_Brick(&draft->matter.cells, &destruction->pool, placeOf(i));
        anchors.bricks[i] = m3Brick_FromBox(placeOf(i), bottom);
    }
    takeLinked(&loose, anchors);

    Cube left = loose;
    for (m3Cell lowest = {0, 0, 0}; findLowestCell(&left, &lowest);) {
        Cube seed = {0};
        m3Brick_Add(brickOf(&seed, lowest), lowest);
        Cube group = takeLinked(&left, seed);
        report(destruction, draft, &group);
    }
    for (int32_t i = 0; i < 8; ++i) {
        m3EraseCells(destruction, draft, placeOf(i), loose.bricks + i, &draft->loosened);
    }
}
