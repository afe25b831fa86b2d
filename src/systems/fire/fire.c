#include "systems/fire/fire.h"

#include "destruction/breakage.h"
#include "systems/fire/spread.h"

// Marks of a flame's progress: it begins to spread, and its cells begin to go.
#define KINDLED 0.08f
#define ABLAZE 0.4f

// The side of a flame that rides on a shape without cells, in m.
#define RIDER_SIZE 0.3f

void m3Fire_Reserve(m3Fire* fire, m3Memory* memory, m3Smoke* smoke, const m3Waters* waters,
                    int32_t capacity) {
    *fire = (m3Fire){
        .destruction = smoke->destruction, .smoke = smoke, .waters = waters, .capacity = capacity};
    M3_RESERVE_STATE(memory, fire->burns, capacity, &fire->count);
    M3_RESERVE(memory, fire->table, 4 * (size_t)capacity + 2);
    m3PinBank_Reserve(&fire->destruction->pins.banks[m3_firePins], memory, capacity);
}

void m3Fire_Add(m3Fire* fire, const m3Pin* pin, m3Burn burn) {
    m3Bitset_Add(&fire->destruction->pins.banks[m3_firePins].inUse, fire->count);
    m3Fire_Pins(fire)[fire->count] = *pin;
    fire->burns[fire->count++] = burn;
}

void m3Fire_Settle(m3Fire* fire) {
    m3Pin* pins = m3Fire_Pins(fire);
    int32_t kept = 0;
    for (int32_t i = 0; i < fire->count; ++i) {
        bool isHeld =
            pins[i].shape != M3_NONE || pins[i].fragment >= fire->destruction->fragments.firstId;
        if (isHeld && fire->burns[i].progress < 1.0f) {
            pins[kept] = pins[i];
            fire->burns[kept++] = fire->burns[i];
        }
    }
    while (fire->count > kept) {
        m3Bitset_Remove(&fire->destruction->pins.banks[m3_firePins].inUse, --fire->count);
    }
    fire->clock = kept > 0 ? fire->clock : 0.0f;
}

// Where a flame is, and the side of its patch.
static m3Pos3 locate(const m3Fire* fire, int32_t index, float* size) {
    const m3Destruction* destruction = fire->destruction;
    m3Spot fuel = m3FuelOf(fire, index);
    if (m3Brick_IsEmpty(&fuel.cells)) {
        *size = RIDER_SIZE;
        return m3PinPosition(destruction, m3Fire_Pins(fire) + index);
    }
    *size =
        (float)m3PatchSide(destruction, fuel.shape) * destruction->shapes[fuel.shape].view.cellSize;
    m3CellBox box = m3Brick_BoundsAt(&fuel.cells, fuel.place);
    m3Cell sum = m3AddCells(m3AddCells(box.lower, box.upper), (m3Cell){1, 1, 1});
    return m3PointFromCells(destruction, fuel.shape, m3ScaleD(0.5, m3PointOfCell(sum)));
}

m3Flame m3Fire_Describe(const m3Fire* fire, int32_t index) {
    const m3Dynamics* dynamics = fire->destruction->dynamics;
    int32_t shape = m3Fire_Pins(fire)[index].shape;
    const m3Burn* burn = fire->burns + index;
    float size, progress = m3Min(burn->progress + burn->rate * fire->clock, 1.0f);
    m3Pos3 position = locate(fire, index, &size);
    return (m3Flame){
        .position = position,
        .radius = 0.5f * size,
        .intensity = m3Min(m3Min(0.2f + 4.0f * progress, 0.1f + 3.0f * (1.0f - progress)), 1.0f),
        .shape = m3ShapeIdOf(dynamics, shape),
        .body = m3BodyIdOf(dynamics, dynamics->shapes[shape].body),
        .seed = burn->seed};
}

// A patch's side is further than from its middle to a corner, so the ball that lit it puts it out.
int32_t m3Fire_Extinguish(m3Fire* fire, m3Pos3 center, float radius) {
    int32_t before = fire->count;
    for (int32_t i = 0; i < fire->count; ++i) {
        float size;
        m3Pos3 position = locate(fire, i, &size);
        if (m3Length(m3SubPos(position, center)) <= radius + size) {
            fire->burns[i].progress = 1.0f;
        }
    }
    m3Fire_Settle(fire);
    return before - fire->count;
}

static void igniteShape(m3Fire* fire, int32_t shape, m3Pos3 center, float radius) {
    const m3Destruction* destruction = fire->destruction;
    const m3VoxelShape* record = destruction->shapes + shape;
    m3Double3 start =
        m3SubD(m3PointInCells(destruction, shape, center), (m3Double3){0.5, 0.5, 0.5});
    double reach = (double)radius / (double)record->view.cellSize;
    m3Brush brush = m3RoundBrush(start, (m3Double3){0}, reach + 0.9, record->matter.cells.bounds);
    m3BrickCursor at;
    m3BrickCursor_Start(&at, &record->matter.cells, &destruction->pool, brush.box);
    uint64_t dropped = destruction->counters->firesDropped;
    while (destruction->counters->firesDropped == dropped && m3BrickCursor_Next(&at)) {
        m3Brick left = m3FlammableCells(destruction, shape, at.place);
        left = m3Brush_Cells(&brush, at.place, &left);
        for (m3Cell cell; m3Brick_Pop(&left, &cell);) {
            cell = m3AddCells(m3BrickOrigin(at.place), cell);
            m3Double3 offset = m3SubD(m3PointOfCell(cell), start);
            m3Double3 gap = {m3MaxDouble(fabs(offset.x) - 0.51, 0.0),
                             m3MaxDouble(fabs(offset.y) - 0.51, 0.0),
                             m3MaxDouble(fabs(offset.z) - 0.51, 0.0)};
            if (m3DotD(gap, gap) <= reach * reach) {
                m3Fire_Catch(fire, shape, cell);
                m3Spot fuel = m3FuelAround(destruction, shape, cell);
                left = m3Brick_Minus(&left, &fuel.cells);
            }
        }
    }
}

int32_t m3Fire_Ignite(m3Fire* fire, m3Pos3 center, float radius, m3Admission admission) {
    m3Destruction* destruction = fire->destruction;
    int32_t before = fire->count;
    m3Fire_Index(fire);
    int32_t count = m3ListVoxelShapesNear(destruction, center, radius + M3_LINEAR_SLOP, admission);
    for (int32_t i = 0; i < count; ++i) {
        int32_t shape = destruction->edit->shapes[i].value;
        if (destruction->shapes[shape].matter.palette) {
            igniteShape(fire, shape, center, radius);
        }
    }
    return fire->count - before;
}

static m3Pos3 anyPointOf(m3Fire* fire, m3Spot fuel) {
    m3Cell cell = {0};
    for (uint32_t i = m3Dice_Bits(&fire->dice) % (uint32_t)m3Brick_Count(&fuel.cells) + 1; i > 0;
         --i) {
        m3Brick_Pop(&fuel.cells, &cell);
    }
    return m3CellCenter(fire->destruction, fuel.shape, m3AddCells(m3BrickOrigin(fuel.place), cell));
}

// Breaks the fuel that is too far from the pin to have lasted this long.
static void consume(const m3Fire* fire, int32_t index, const m3Spot* fuel) {
    float left = (1.0f - fire->burns[index].progress) / (1.0f - ABLAZE);
    int32_t layers = 3 * m3PatchSide(fire->destruction, fuel->shape) - 2;
    m3Brick burnt = fuel->cells;
    if (left > 0.0f) {
        m3Cell pinned = m3CellFromArray(m3Fire_Pins(fire)[index].cell);
        m3Brick kept = m3FuelWithin(fuel, pinned, (int32_t)(left * (float)layers));
        burnt = m3Brick_Minus(&burnt, &kept);
    }
    m3BreakCells(fire->destruction, fuel->shape, fuel->place, &burnt);
}

static void burn(m3Fire* fire, int32_t index) {
    const m3Destruction* destruction = fire->destruction;
    const m3Pin* pin = m3Fire_Pins(fire) + index;
    m3Burn* own = fire->burns + index;
    if (pin->shape == M3_NONE ||
        !destruction->dynamics->bodies[destruction->dynamics->shapes[pin->shape].body].isEnabled) {
        return;
    }
    m3Spot fuel = m3FuelOf(fire, index);
    bool hasFuel = !m3Brick_IsEmpty(&fuel.cells);
    bool isRepainted = pin->followsCell && !hasFuel;
    if (isRepainted || m3Waters_At(fire->waters, m3PinPosition(destruction, pin)) != M3_NONE) {
        own->progress = 1.0f;
        return;
    }
    own->progress = m3Min(own->progress + own->rate * M3_FIRE_TICK, 1.0f);
    if (own->progress >= KINDLED) {
        m3Lick(fire, pin->shape,
               hasFuel ? anyPointOf(fire, fuel) : m3PinPosition(destruction, pin));
    }
    if (hasFuel && own->progress >= KINDLED) {
        m3SpreadByTouch(fire, &fuel, own->progress >= ABLAZE);
    }
    if (hasFuel && own->progress >= ABLAZE) {
        consume(fire, index, &fuel);
    }
    if (hasFuel && own->progress == 1.0f && fire->count == fire->capacity) {
        m3PassOn(fire, index, &fuel);
    }
}

static void tick(m3Fire* fire) {
    m3Fire_Index(fire);
    m3BeginEdit(fire->destruction, m3_fireCause);
    for (int32_t i = 0, count = fire->count; i < count; ++i) {
        burn(fire, i);
    }
    m3CommitBreaks(fire->destruction);
    m3Fire_Settle(fire);
}

void m3Fire_Step(m3Fire* fire, float dt) {
    m3Fire_Settle(fire);
    fire->clock += fire->count > 0 ? dt : 0.0f;
    while (fire->clock >= M3_FIRE_TICK) {
        fire->clock -= M3_FIRE_TICK;
        tick(fire);
    }
}
