// A model of chunks and volumes as plain arrays on one lattice, with the rules of what comes loose
// worked out cell by cell. Each shape is a cube of cells, turned by quarter turns about y.
#pragma once

#include "voxel/cell.h"
#include "worlds.h"

#define CELL_SIZE 0.25f

enum {
    SIDE = 20,
    CELLS = SIDE * SIDE * SIDE,
    MOST_SHAPES = 6
};

typedef struct Block {
    m3ShapeId id;
    m3BodyId body;
    bool isPresent, isChunk, isBox; // a box is a solid shape without cells
    bool isTree;                    // its cells start as one group, on its bottom layer
    m3Support support;
    m3Cell corner;
    int32_t turns, side;
    uint8_t values[CELLS];
    bool isLost[CELLS];   // emptied by the latest edit
    int32_t group[CELLS]; // from 1, or 0 if the latest edit's search did not reach it
} Block;

typedef struct Group {
    int64_t count;
    double mass;
    bool isAnchored;
    int32_t firstNode;
} Group;

typedef struct Model {
    Block blocks[MOST_SHAPES];
    int32_t count;
    bool isDynamic;
    Group groups[MOST_SHAPES * CELLS + 1];
    int32_t groupCount;
    int32_t queue[MOST_SHAPES * CELLS];
} Model;

static inline double densityOf(int32_t value) {
    return value == 1 ? 600.0 : value == 2 ? 7800.0 : 2400.0;
}

static inline m3Cell cellOf(int32_t index) {
    return (m3Cell){index % SIDE, index / SIDE % SIDE, index / (SIDE * SIDE)};
}

static inline int32_t indexOf(m3Cell cell) {
    return cell.x + SIDE * (cell.y + SIDE * cell.z);
}

// A quarter turn takes the x axis to -z, and the z axis to x.
static inline m3Cell turned(m3Cell cell, int32_t turns) {
    for (; turns > 0; --turns) {
        cell = (m3Cell){cell.z, cell.y, -cell.x - 1};
    }
    return cell;
}

static inline m3Cell onLattice(const Block* block, int32_t index) {
    return m3AddCells(block->corner, turned(cellOf(index), block->turns));
}

static inline m3Vec3 metresOf(m3Cell cell) {
    return m3Scale(CELL_SIZE, (m3Vec3){(float)cell.x, (float)cell.y, (float)cell.z});
}

// The index of the block's solid cell at a place of the lattice, or -1.
static inline int32_t solidAt(const Block* block, m3Cell place) {
    m3Cell cell = turned(m3SubCells(place, block->corner), (4 - block->turns) % 4);
    m3CellBox cube = {{0, 0, 0}, {SIDE - 1, SIDE - 1, SIDE - 1}};
    bool isSolid = block->isPresent && m3CellBox_Holds(cube, cell) && block->values[indexOf(cell)];
    return isSolid ? indexOf(cell) : -1;
}

static inline bool holdsOthers(const Block* block) {
    return block->isChunk || block->isBox || block->support == m3_fixedSupport;
}

// Gives a new group the cells linked to one. A chunk's group stays within its chunk.
static inline void flood(Model* model, int32_t b, int32_t index) {
    if (model->blocks[b].group[index]) {
        return;
    }
    Group* group = model->groups + ++model->groupCount;
    *group = (Group){.firstNode = INT32_MAX};
    int32_t end = 0;
    model->queue[end++] = b * CELLS + index;
    model->blocks[b].group[index] = model->groupCount;
    for (int32_t next = 0; next < end; ++next) {
        int32_t node = model->queue[next];
        const Block* block = model->blocks + node / CELLS;
        group->count += 1;
        group->mass += densityOf(block->values[node % CELLS]);
        group->firstNode = m3MinInt(group->firstNode, node);
        group->isAnchored |= block->support == m3_bottomSupport && cellOf(node % CELLS).y == 0;
        m3Cell place = onLattice(block, node % CELLS);
        for (int32_t i = 0; i < 7 * model->count; ++i) {
            Block* other = model->blocks + i / 7;
            int32_t found = solidAt(other, i % 7 == 6 ? place : m3CellBeyond(place, i % 7));
            if (found < 0 || (other != block && block->isChunk)) {
                continue;
            }
            if (other != block && holdsOthers(other)) {
                group->isAnchored = true;
            } else if (!other->group[found]) {
                other->group[found] = model->groupCount;
                model->queue[end++] = i / 7 * CELLS + found;
            }
        }
    }
}

static inline void floodAround(Model* model, m3Cell place) {
    for (int32_t i = 0; i < 7 * model->count; ++i) {
        const Block* other = model->blocks + i / 7;
        int32_t found = solidAt(other, i % 7 == 6 ? place : m3CellBeyond(place, i % 7));
        if (found >= 0 && !holdsOthers(other)) {
            flood(model, i / 7, found);
        }
    }
}

static inline void floodWhole(Model* model, int32_t b) {
    for (int32_t i = 0; i < CELLS; ++i) {
        if (model->blocks[b].values[i]) {
            flood(model, b, i);
        }
    }
}

static inline bool isLoose(const Model* model, int32_t group) {
    return group > 0 && !model->groups[group].isAnchored;
}

static inline void removeLoose(Model* model, Block* block) {
    for (int32_t i = 0; i < CELLS; ++i) {
        if (isLoose(model, block->group[i]) && block->values[i]) {
            block->values[i] = 0;
            block->isLost[i] = true;
        }
    }
}

static inline bool hasLost(const Block* block) {
    return memchr(block->isLost, true, CELLS) != NULL;
}

static inline void keepHeaviest(Model* model) {
    Group* best = NULL;
    for (Group* group = model->groups + 1; group <= model->groups + model->groupCount; ++group) {
        group->isAnchored = false;
        if (!best || group->mass > best->mass ||
            (group->mass == best->mass && group->firstNode < best->firstNode)) {
            best = group;
        }
    }
    if (best) {
        best->isAnchored = true;
    }
}

// Finds and removes what the lost cells leave loose. The cells keep their groups.
static inline void settle(Model* model) {
    model->groupCount = 0;
    for (int32_t b = 0; b < model->count; ++b) {
        memset(model->blocks[b].group, 0, sizeof model->blocks[b].group);
    }
    for (int32_t b = 0; b < model->count; ++b) {
        Block* block = model->blocks + b;
        if (block->isPresent && (block->isChunk || model->isDynamic) && hasLost(block)) {
            floodWhole(model, b);
            if (block->isChunk) {
                removeLoose(model, block);
            }
        }
    }
    for (const Block* block = model->blocks; block < model->blocks + model->count; ++block) {
        for (int32_t i = hasLost(block) ? 0 : CELLS; i < CELLS; ++i) {
            if (block->isLost[i]) {
                floodAround(model, onLattice(block, i));
            }
        }
    }
    if (model->isDynamic) {
        keepHeaviest(model);
    }
    for (int32_t b = 0; b < model->count; ++b) {
        removeLoose(model, model->blocks + b);
        memset(model->blocks[b].isLost, 0, CELLS);
    }
}

static inline m3CellBox randomBox(Random* random, int32_t side, int32_t thin, int32_t most) {
    int32_t lower[3], upper[3];
    int32_t thinAxis = randomInt(random, 0, 2);
    for (int32_t axis = 0; axis < 3; ++axis) {
        int32_t start = randomInt(random, -2, side - 1);
        int32_t length = randomInt(random, 0, axis == thinAxis ? thin : most);
        lower[axis] = m3MaxInt(start, 0);
        upper[axis] = m3ClampInt(start + length, 0, side - 1);
    }
    return (m3CellBox){m3CellFromArray(lower), m3CellFromArray(upper)};
}

// The first solid cell from a random one on, or failing that one of the bottom layer.
static inline m3Cell randomSolid(const Block* block, Random* random) {
    int32_t start = randomInt(random, 0, CELLS - 1);
    for (int32_t i = 0; i < CELLS; ++i) {
        if (block->values[(start + i) % CELLS]) {
            return cellOf((start + i) % CELLS);
        }
    }
    return (m3Cell){8, 0, 8};
}

static inline m3CellBox randomBranch(const Block* block, Random* random, int32_t length) {
    m3Cell start = randomSolid(block, random), end = start;
    int32_t face = block->values[indexOf(start)] ? randomInt(random, 0, 5) : 3;
    for (int32_t i = 0; i < length; ++i) {
        end = m3CellBeyond(end, face);
    }
    m3CellBox cube = {{0, 0, 0}, {block->side - 1, block->side - 1, block->side - 1}};
    return m3CellBox_Intersect(cube, (m3CellBox){m3MinCells(start, end), m3MaxCells(start, end)});
}

// Returns the number of cells that it emptied.
static inline int64_t writeBox(Block* block, m3CellBox box, int32_t value) {
    int64_t count = 0;
    m3Cell cell = box.lower;
    do {
        int32_t i = indexOf(cell);
        block->isLost[i] = value == 0 && block->values[i];
        count += block->isLost[i];
        block->values[i] = (uint8_t)value;
    } while (m3CellBox_Advance(box, &cell));
    return count;
}

// Gives a block random beams and slabs, and makes its shape on its body.
static inline void buildBlock(m3World* world, Block* block, Random* random) {
    block->isPresent = true;
    block->side = block->isChunk ? M3_CHUNK_SIDE : SIDE;
    m3ShapeDef def = m3DefaultShapeDef();
    def.localPosition = metresOf(block->corner);
    for (int32_t i = 0; i < block->turns; ++i) {
        def.localRotation =
            m3MulQuat(def.localRotation, (m3Quat){0.0f, sqrtf(0.5f), 0.0f, sqrtf(0.5f)});
    }
    if (block->isBox) {
        writeBox(block, (m3CellBox){{0, 0, 0}, {5, 5, 5}}, 1);
        def.localPosition =
            m3Add(def.localPosition, m3Rotate(def.localRotation, m3Splat(3.0f * CELL_SIZE)));
        assert_ok(
            m3CreateBoxShape(world, block->body, &def, m3Splat(3.0f * CELL_SIZE), &block->id));
        return;
    }
    m3Grid* grid;
    assert_ok(m3CreateGrid(block->side, block->side, block->side, NULL, &grid));
    for (int32_t i = 0; i < 30; ++i) {
        m3CellBox box = randomBox(random, block->side, 1, i % 2 ? 18 : 6);
        box = block->isTree ? randomBranch(block, random, 12) : box;
        int32_t value = randomInt(random, 1, 3), lower[3], upper[3];
        m3CellToArray(box.lower, lower);
        m3CellToArray(box.upper, upper);
        writeBox(block, box, value);
        assert_ok(m3Grid_FillBox(grid, lower, upper, value));
    }
    m3PaletteEntry palette[] = {{1, m3GetMaterial(m3_woodMaterial)},
                                {2, m3GetMaterial(m3_metalMaterial)}};
    m3VolumeDef volume = m3DefaultVolumeDef();
    volume.cellSize = CELL_SIZE;
    volume.support = block->support;
    volume.palette = palette;
    volume.paletteCount = 2;
    assert_ok(
        block->isChunk
            ? m3CreateVoxelChunkShapeFromGrid(world, block->body, &def, grid, CELL_SIZE, &block->id)
            : m3CreateVolumeShape(world, block->body, &def, &volume, grid, &block->id));
    m3DestroyGrid(grid);
}
