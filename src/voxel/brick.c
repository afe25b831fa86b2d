#include "voxel/brick.h"

#define ALL UINT64_MAX
#define LAST_COLUMN (M3_BRICK_COLUMN << 7)

const m3Brick m3_emptyBrick = {{0}};
const m3Brick m3_fullBrick = {{ALL, ALL, ALL, ALL, ALL, ALL, ALL, ALL}};

int32_t m3Brick_Count(const m3Brick* brick) {
    int32_t count = 0;
    for (int32_t z = 0; z < 8; ++z) {
        count += m3CountBits(brick->words[z]);
    }
    return count;
}

m3CellBox m3Brick_Bounds(const m3Brick* brick) {
    uint64_t shadow = 0;
    uint64_t layers = 0;
    for (int32_t z = 0; z < 8; ++z) {
        shadow |= brick->words[z];
        layers |= (uint64_t)(brick->words[z] != 0) << z;
    }
    uint64_t columns = shadow | shadow >> 32;
    columns |= columns >> 16;
    columns = (columns | columns >> 8) & M3_BRICK_ROW;
    return (m3CellBox){{m3LowestBit(columns), m3LowestBit(shadow) >> 3, m3LowestBit(layers)},
                       {m3HighestBit(columns), m3HighestBit(shadow) >> 3, m3HighestBit(layers)}};
}

static uint64_t bitsBetween(int32_t first, int32_t last) {
    return (ALL << first) & (ALL >> (63 - last));
}

m3Brick m3Brick_FromBox(m3Cell place, m3CellBox box) {
    m3Cell origin = m3BrickOrigin(place);
    m3CellBox local = {m3SubCells(box.lower, origin), m3SubCells(box.upper, origin)};
    local = m3CellBox_Intersect(local, (m3CellBox){{0, 0, 0}, {7, 7, 7}});
    m3Brick brick = {{0}};
    if (!m3CellBox_IsEmpty(local)) {
        uint64_t word = bitsBetween(local.lower.x, local.upper.x) * M3_BRICK_COLUMN &
                        bitsBetween(8 * local.lower.y, 8 * local.upper.y + 7);
        for (int32_t z = local.lower.z; z <= local.upper.z; ++z) {
            brick.words[z] = word;
        }
    }
    return brick;
}

m3Brick m3Brick_Across(const m3Brick* brick, int32_t face) {
    m3Brick result = {{0}};
    if (face >= 4) {
        result.words[face == 4 ? 7 : 0] = brick->words[face == 4 ? 0 : 7];
        return result;
    }
    uint64_t lowSide = face < 2 ? M3_BRICK_COLUMN : M3_BRICK_ROW;
    int32_t width = face < 2 ? 7 : 56;
    for (int32_t z = 0; z < 8; ++z) {
        uint64_t word = brick->words[z];
        result.words[z] = face & 1 ? (word >> width) & lowSide : (word & lowSide) << width;
    }
    return result;
}

static uint64_t dilateLayer(uint64_t word) {
    return word | (word & ~LAST_COLUMN) << 1 | (word & ~M3_BRICK_COLUMN) >> 1 | word << 8 |
           word >> 8;
}

m3Brick m3Brick_Dilate(const m3Brick* brick) {
    m3Brick result;
    for (int32_t z = 0; z < 8; ++z) {
        uint64_t before = z > 0 ? brick->words[z - 1] : 0;
        uint64_t after = z < 7 ? brick->words[z + 1] : 0;
        result.words[z] = dilateLayer(brick->words[z]) | before | after;
    }
    return result;
}

static uint64_t floodLayer(uint64_t solid, uint64_t reached) {
    for (uint64_t before = 0; reached != before && reached != solid;) {
        before = reached;
        reached = dilateLayer(reached) & solid;
    }
    return reached;
}

m3Brick m3Brick_Flood(const m3Brick* solid, const m3Brick* seeds) {
    m3Brick reached = {{0}};
    m3Brick offered = *seeds;
    for (uint64_t waiting = 0xff; waiting;) {
        int32_t z = m3LowestBit(waiting);
        waiting &= waiting - 1;
        if (!(offered.words[z] & solid->words[z] & ~reached.words[z])) {
            continue;
        }
        uint64_t layer =
            floodLayer(solid->words[z], (offered.words[z] | reached.words[z]) & solid->words[z]);
        reached.words[z] = layer;
        for (int32_t beside = z - 1; beside <= z + 1; beside += 2) {
            if (beside >= 0 && beside < 8) {
                offered.words[beside] |= layer;
                waiting |= UINT64_C(1) << beside;
            }
        }
    }
    return reached;
}

m3Brick m3Brick_FirstPart(const m3Brick* solid, const m3Brick* seeds) {
    m3Brick seed = {{0}};
    int32_t z = 0;
    while (z < 7 && !seeds->words[z]) {
        ++z;
    }
    seed.words[z] = seeds->words[z] & ~(seeds->words[z] - 1);
    return m3Brick_Flood(solid, &seed);
}

int32_t m3Brick_CountParts(const m3Brick* brick) {
    int32_t count = 0;
    for (m3Brick left = *brick; !m3Brick_IsEmpty(&left); ++count) {
        m3Brick part = m3Brick_FirstPart(&left, &left);
        left = m3Brick_Minus(&left, &part);
    }
    return count;
}
