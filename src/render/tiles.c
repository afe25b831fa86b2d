#include "render/tiles.h"

#include "render/looks.h"
#include "render/vector.h"

#include <string.h>

enum {
    nodeSize = 64,
    bricksAcrossTile = 16
};

static const m3AtlasFormat brickFormat = {
    "bricks", GL_R8UI, GL_RED_INTEGER, GL_UNSIGNED_BYTE, 8, 6, 1, sizeof(m3DrawnBrick)};
static const m3AtlasFormat nodeFormat = {
    "groups of bricks",         GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT, 4, 6, 4,
    nodeSize * sizeof(uint32_t)};
static const m3AtlasFormat paletteFormat = {
    "palettes", GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT, 8, 4, 4, sizeof(m3DrawnPalette)};

void m3TileStore_Start(m3TileStore* store) {
    m3Atlas_Start(&store->bricks, &brickFormat);
    m3Atlas_Start(&store->nodes, &nodeFormat);
    m3Atlas_Start(&store->palettes, &paletteFormat);
}

void m3TileStore_Free(m3TileStore* store) {
    m3Tiling_Clear(&store->replaced, store);
    m3Atlas_Free(&store->bricks);
    m3Atlas_Free(&store->nodes);
    m3Atlas_Free(&store->palettes);
    free(store->listed.items);
}

static void readBrick(m3DrawnBrick* brick, const m3World* world, m3ShapeId shape,
                      const int32_t place[3]) {
    m3PlacedVoxel voxels[M3_BRICK_CELLS];
    int32_t count = m3VoxelShape_GetBrickVoxels(world, shape, place, voxels, M3_BRICK_CELLS);
    memset(brick->lower, M3_BRICK_SIDE, sizeof brick->lower);
    for (int32_t i = 0; i < count; ++i) {
        const int32_t cell[3] = {voxels[i].x & 7, voxels[i].y & 7, voxels[i].z & 7};
        brick->values[cell[0] + 8 * (cell[1] + 8 * cell[2])] = m3DrawnValue(voxels[i].value);
        for (int axis = 0; axis < 3; ++axis) {
            brick->lower[axis] = (uint8_t)smaller(brick->lower[axis], cell[axis]);
            brick->upper[axis] = (uint8_t)larger(brick->upper[axis], cell[axis] + 1);
        }
    }
}

const m3DrawnBrick* m3Tiling_Brick(const m3Tiling* tiling, m3TileStore* store, int32_t slot) {
    m3DrawnBrick* brick = m3Atlas_Item(&store->bricks, slot);
    const m3DrawnPalette* palette = m3Atlas_Item(&store->palettes, tiling->palette);
    if (brick->glassKey != palette->glassKey) {
        brick->glassKey = palette->glassKey;
        brick->hasGlass = false;
        memset(brick->opaque, 0, sizeof brick->opaque);
        for (int32_t i = 0; i < M3_BRICK_CELLS; ++i) {
            bool isGlass = palette->looks[brick->values[i]] & M3_GLASS_BIT;
            brick->hasGlass |= isGlass;
            brick->opaque[i >> 6][i >> 3 & 7] |=
                (uint8_t)((brick->values[i] && !isGlass) << (i & 7));
        }
    }
    return brick;
}

// Six bits for the brick in its group, six for the group in its tile, and the tile above them.
static int32_t pathOf(const int32_t place[3]) {
    int32_t path = 0;
    for (int axis = 0; axis < 3; ++axis) {
        path |= (place[axis] & 3) << 2 * axis | (place[axis] >> 2 & 3) << (6 + 2 * axis) |
                place[axis] >> 4 << (12 + 6 * axis);
    }
    return path;
}

static int comparePaths(const void* a, const void* b) {
    return pathOf(((const m3PlacedBrick*)a)->place) - pathOf(((const m3PlacedBrick*)b)->place);
}

m3PlacedBrick* m3Tiling_BrickAt(const m3Tiling* tiling, const int32_t cell[3]) {
    m3PlacedBrick wanted = {.place = {cell[0] >> 3, cell[1] >> 3, cell[2] >> 3}};
    return tiling->bricks.count == 0
               ? NULL
               : bsearch(&wanted, tiling->bricks.items, (size_t)tiling->bricks.count, sizeof wanted,
                         comparePaths);
}

static void growTile(m3Tile* tile, const m3DrawnBrick* brick, const int32_t place[3]) {
    for (int axis = 0; axis < 3; ++axis) {
        int32_t origin = M3_BRICK_SIDE * (place[axis] % bricksAcrossTile);
        tile->corner[axis] = M3_BRICK_SIDE * place[axis] - origin;
        tile->lower[axis] = smaller(tile->lower[axis], origin + brick->lower[axis]);
        tile->upper[axis] = larger(tile->upper[axis], origin + brick->upper[axis]);
    }
    tile->hasGlass |= brick->hasGlass;
}

static int32_t closeNode(m3Tiling* tiling, m3TileStore* store, uint32_t node[nodeSize]) {
    int32_t slot = m3Atlas_Intern(&store->nodes, node);
    *M3_PUSH(tiling->nodes) = slot;
    memset(node, 0, nodeSize * sizeof *node);
    return slot;
}

// The old nodes are let go last, so that those which have not changed are not sent again.
void m3Tiling_Link(m3Tiling* tiling, m3TileStore* store) {
    const m3Tile emptyTile = {.lower = {INT32_MAX, INT32_MAX, INT32_MAX}};
    m3Tile tile = emptyTile;
    uint32_t group[nodeSize] = {0}, root[nodeSize] = {0};
    int32_t oldCount = tiling->nodes.count;
    tiling->tiles.count = 0;
    for (int32_t i = 0; i < tiling->bricks.count; ++i) {
        const m3PlacedBrick* brick = tiling->bricks.items + i;
        int32_t path = pathOf(brick->place);
        int32_t nextPath = i + 1 < tiling->bricks.count ? pathOf(brick[1].place) : -1;
        group[path & 63] = (uint32_t)brick->heat << 24 | (uint32_t)brick->slot;
        growTile(&tile, m3Tiling_Brick(tiling, store, brick->slot), brick->place);
        if (path >> 6 != nextPath >> 6) {
            root[path >> 6 & 63] = (uint32_t)closeNode(tiling, store, group);
        }
        if (path >> 12 != nextPath >> 12) {
            tile.node = closeNode(tiling, store, root);
            *M3_PUSH(tiling->tiles) = tile;
            tile = emptyTile;
        }
    }
    for (int32_t i = 0; i < tiling->nodes.count; ++i) {
        if (i < oldCount) {
            m3Atlas_Release(&store->nodes, tiling->nodes.items[i]);
        } else {
            tiling->nodes.items[i - oldCount] = tiling->nodes.items[i];
        }
    }
    tiling->nodes.count -= oldCount;
}

static int32_t acquirePalette(m3TileStore* store, const m3World* world, const m3ShapeView* view) {
    uint64_t key = view->paletteHash ? view->paletteHash : 1;
    int32_t slot = m3Atlas_Find(&store->palettes, key);
    if (!slot) {
        slot = m3Atlas_Add(&store->palettes, key);
        m3ReadDrawnPalette(m3Atlas_Item(&store->palettes, slot), world, view);
    }
    return slot;
}

static int32_t acquireBrick(m3TileStore* store, const m3World* world, m3ShapeId shape,
                            const m3BrickView* brick) {
    uint64_t key = brick->hash ? brick->hash : 1;
    int32_t slot = m3Atlas_Find(&store->bricks, key);
    if (!slot) {
        slot = m3Atlas_Add(&store->bricks, key);
        readBrick(m3Atlas_Item(&store->bricks, slot), world, shape, brick->place);
    }
    return slot;
}

void m3Tiling_Load(m3Tiling* tiling, m3TileStore* store, const m3World* world,
                   const m3ShapeView* view) {
    store->replaced = *tiling;
    *tiling = (m3Tiling){0};
    tiling->palette = acquirePalette(store, world, view);
    M3_FETCH(store->listed, m3VoxelShape_GetBricks, world, view->shape);
    M3_RESIZE(tiling->bricks, store->listed.count);
    for (int32_t i = 0; i < store->listed.count; ++i) {
        m3PlacedBrick* brick = tiling->bricks.items + i;
        memcpy(brick->place, store->listed.items[i].place, sizeof brick->place);
        brick->slot = acquireBrick(store, world, view->shape, store->listed.items + i);
    }
    M3_SORT(tiling->bricks, comparePaths);
    m3Tiling_Link(tiling, store);
    m3Tiling_Clear(&store->replaced, store);
}

void m3Tiling_Clear(m3Tiling* tiling, m3TileStore* store) {
    for (int32_t i = 0; i < tiling->bricks.count; ++i) {
        m3Atlas_Release(&store->bricks, tiling->bricks.items[i].slot);
    }
    for (int32_t i = 0; i < tiling->nodes.count; ++i) {
        m3Atlas_Release(&store->nodes, tiling->nodes.items[i]);
    }
    m3Atlas_Release(&store->palettes, tiling->palette);
    free(tiling->bricks.items);
    free(tiling->tiles.items);
    free(tiling->nodes.items);
    *tiling = (m3Tiling){0};
}
