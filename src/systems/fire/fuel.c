#include "systems/fire/fuel.h"

// The largest side of a patch of more than one cell, in m.
#define PATCH_SIZE 0.45f

// The time for which a patch of flammability 1 burns, in seconds.
#define BURN_TIME 5.0f

int32_t m3PatchSide(const m3Destruction* destruction, int32_t shape) {
    int32_t side = 8;
    while (side > 1 && (float)side * destruction->shapes[shape].view.cellSize > PATCH_SIZE) {
        side /= 2;
    }
    return side;
}

static m3Cell cornerOfPatch(const m3Destruction* destruction, int32_t shape, m3Cell cell) {
    int32_t mask = -m3PatchSide(destruction, shape);
    return (m3Cell){cell.x & mask, cell.y & mask, cell.z & mask};
}

m3Brick m3FlammableCells(const m3Destruction* destruction, int32_t shape, m3Cell place) {
    const m3Matter* matter = &destruction->shapes[shape].matter;
    m3BrickData data;
    m3BrickPool_Load(&destruction->pool,
                     m3CellSet_Ref(m3DraftCells(destruction, shape), &destruction->pool, place),
                     &data);
    data.varying &= M3_INDEX_MASK;
    m3Brick flammable = {{0}};
    for (m3Brick left = data.solid; !m3Brick_IsEmpty(&left);) {
        m3Brick same;
        uint32_t index = m3BrickData_TakeValue(&data, &left, &same) & M3_INDEX_MASK;
        if (matter->palette->materials[index].flammability > 0.0f) {
            flammable = m3Brick_Or(&flammable, &same);
        }
    }
    return flammable;
}

float m3FlammabilityAt(const m3Destruction* destruction, int32_t shape, m3Cell cell) {
    if (destruction->dynamics->shapes[shape].type != m3_volumeShape) {
        return 0.0f;
    }
    const m3Matter* matter = &destruction->shapes[shape].matter;
    uint32_t index =
        m3CellSet_Value(m3DraftCells(destruction, shape), &destruction->pool, cell) & M3_INDEX_MASK;
    return index ? matter->palette->materials[index].flammability : 0.0f;
}

m3Spot m3FuelAround(const m3Destruction* destruction, int32_t shape, m3Cell cell) {
    m3Spot fuel = {.place = m3BrickOfCell(cell), .shape = shape};
    if (m3FlammabilityAt(destruction, shape, cell) > 0.0f) {
        int32_t last = m3PatchSide(destruction, shape) - 1;
        m3Cell corner = cornerOfPatch(destruction, shape, cell);
        m3Brick patch = m3Brick_FromBox(
            fuel.place, (m3CellBox){corner, m3AddCells(corner, (m3Cell){last, last, last})});
        m3Brick flammable = m3FlammableCells(destruction, shape, fuel.place);
        patch = m3Brick_And(&patch, &flammable);
        m3Brick_Add(&fuel.cells, cell);
        fuel.cells = m3Brick_Flood(&patch, &fuel.cells);
    }
    return fuel;
}

m3Spot m3FuelOf(const m3Fire* fire, int32_t index) {
    const m3Pin* pin = m3Fire_Pins(fire) + index;
    return pin->followsCell
               ? m3FuelAround(fire->destruction, pin->shape, m3CellFromArray(pin->cell))
               : (m3Spot){.shape = pin->shape};
}

m3Brick m3FuelWithin(const m3Spot* fuel, m3Cell cell, int32_t steps) {
    m3Brick near = {{0}};
    m3Brick_Add(&near, cell);
    for (int32_t i = 0; i < steps; ++i) {
        near = m3Brick_Dilate(&near);
        near = m3Brick_And(&near, &fuel->cells);
    }
    return near;
}

static m3Cell furthestFrom(const m3Spot* fuel, m3Cell cell) {
    m3Brick near = {{0}};
    m3Brick_Add(&near, cell);
    m3Brick rim = near;
    while (!m3Brick_Equals(&near, &fuel->cells)) {
        m3Brick wider = m3Brick_Dilate(&near);
        wider = m3Brick_And(&wider, &fuel->cells);
        rim = m3Brick_Minus(&wider, &near);
        near = wider;
    }
    m3Brick_Pop(&rim, &cell);
    return m3AddCells(m3BrickOrigin(fuel->place), cell);
}

// The entry that holds a patch's flame, or else the empty one that would.
static int32_t* entryOf(const m3Fire* fire, int32_t shape, m3Cell cell) {
    m3Cell corner = cornerOfPatch(fire->destruction, shape, cell);
    uint64_t key = (uint64_t)corner.x << 32 | (uint64_t)corner.y << 16 | (uint64_t)corner.z;
    for (uint64_t at = m3Scramble(m3HashWord((uint64_t)shape, key));; ++at) {
        int32_t* entry = fire->table + (at & (uint64_t)(fire->tableSize - 1));
        if (*entry == M3_NONE) {
            return entry;
        }
        const m3Pin* pin = m3Fire_Pins(fire) + *entry;
        if (pin->shape == shape && m3SameCell(corner, cornerOfPatch(fire->destruction, shape,
                                                                    m3CellFromArray(pin->cell)))) {
            return entry;
        }
    }
}

void m3Fire_Index(m3Fire* fire) {
    fire->tableSize = 2;
    while (fire->tableSize <= 2 * fire->count) {
        fire->tableSize *= 2;
    }
    for (int32_t i = 0; i < fire->tableSize; ++i) {
        fire->table[i] = M3_NONE;
    }
    for (int32_t i = 0; i < fire->count; ++i) {
        const m3Pin* pin = m3Fire_Pins(fire) + i;
        if (pin->followsCell) {
            *entryOf(fire, pin->shape, m3CellFromArray(pin->cell)) = i;
        }
    }
}

bool m3Fire_IsBurning(const m3Fire* fire, int32_t shape, m3Cell cell) {
    return *entryOf(fire, shape, cell) != M3_NONE;
}

static m3Burn kindle(m3Fire* fire, int32_t shape, m3Cell cell, m3Pin* pin) {
    const m3Destruction* destruction = fire->destruction;
    m3Spot fuel = m3FuelAround(destruction, shape, cell);
    m3Cell last = furthestFrom(&fuel, cell);
    m3Vec3 center = m3Add(m3Narrow(m3PointOfCell(last)), m3Splat(0.5f));
    *pin = (m3Pin){.shape = shape,
                   .followsCell = true,
                   .cell = {last.x, last.y, last.z},
                   .local = m3Scale(destruction->shapes[shape].view.cellSize, center)};

    uint32_t seed = m3Dice_Bits(&fire->dice);
    float pace = 0.85f + 0.3f * m3Dice_Share(&fire->dice);
    float flammability = m3Max(m3FlammabilityAt(destruction, shape, cell), 0.05f);
    return (m3Burn){.rate = pace * flammability / BURN_TIME, .seed = seed};
}

void m3Fire_Catch(m3Fire* fire, int32_t shape, m3Cell cell) {
    int32_t* entry = entryOf(fire, shape, cell);
    if (*entry != M3_NONE ||
        m3Waters_At(fire->waters, m3CellCenter(fire->destruction, shape, cell)) != M3_NONE) {
        return;
    }
    if (fire->count == fire->capacity) {
        fire->destruction->counters->firesDropped += 1;
        return;
    }
    m3Pin pin;
    m3Burn burn = kindle(fire, shape, cell, &pin);
    *entry = fire->count;
    m3Fire_Add(fire, &pin, burn);
    if (2 * fire->count >= fire->tableSize) {
        m3Fire_Index(fire);
    }
}

// The flame's old entry stays in the table, and no longer matches its patch. A flame moves once in
// a tick at most, so the table still has an empty entry.
void m3Fire_Move(m3Fire* fire, int32_t index, int32_t shape, m3Cell cell) {
    int32_t* entry = entryOf(fire, shape, cell);
    fire->burns[index] = kindle(fire, shape, cell, m3Fire_Pins(fire) + index);
    *entry = index;
}
