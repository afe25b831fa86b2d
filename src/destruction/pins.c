#include "destruction/pins.h"

#include "destruction/destruction.h"

// The first live pin at or after a slot, which it moves there, or null.
static m3Pin* nextPin(m3Destruction* destruction, int32_t* slot) {
    const m3Slots* slots = &destruction->pins.slots;
    while (*slot < slots->end && !m3Slots_IsLive(slots, *slot)) {
        *slot += 1;
    }
    return *slot < slots->end ? destruction->pins.pins + (*slot)++ : NULL;
}

static m3Pin pinOn(const m3Destruction* destruction, int32_t shape, m3Pos3 point) {
    m3Pose pose = m3ShapePose(destruction->dynamics, destruction->dynamics->shapes + shape);
    return (m3Pin){.shape = shape, .local = m3LocalPoint(pose, point)};
}

static m3Pin pinOnCell(const m3Destruction* destruction, int32_t shape, m3Pos3 point, m3Cell cell) {
    m3Pin pin = pinOn(destruction, shape, point);
    pin.followsCell = true;
    m3CellToArray(cell, pin.cell);
    return pin;
}

static bool isSolid(const m3Destruction* destruction, int32_t shape, m3Cell cell) {
    return m3CellSet_Has(&destruction->shapes[shape].matter.cells, &destruction->pool, cell);
}

bool m3PinNear(const m3Destruction* destruction, int32_t shape, m3Pos3 point, m3Pin* pin) {
    m3Double3 inCells = m3PointInCells(destruction, shape, point);
    m3Cell middle = m3FloorToCell(inCells);
    m3CellBox around = m3CellBox_Grow((m3CellBox){middle, middle}, 1);
    m3Double3 target = m3SubD(inCells, (m3Double3){0.5, 0.5, 0.5});
    double least = DBL_MAX;
    m3Cell cell = around.lower;
    do {
        m3Double3 offset = m3SubD(m3PointOfCell(cell), target);
        if (isSolid(destruction, shape, cell) && m3DotD(offset, offset) < least) {
            least = m3DotD(offset, offset);
            *pin = pinOnCell(destruction, shape, point, cell);
        }
    } while (m3CellBox_Advance(around, &cell));
    return least < DBL_MAX;
}

m3Pos3 m3PinPosition(const m3Destruction* destruction, const m3Pin* pin) {
    const m3Dynamics* dynamics = destruction->dynamics;
    return pin->shape == M3_NONE
               ? pin->position
               : m3WorldPoint(m3ShapePose(dynamics, dynamics->shapes + pin->shape), pin->local);
}

static void letGo(const m3Destruction* destruction, m3Pin* pin, uint64_t fragment) {
    m3Pin loose = {
        .shape = M3_NONE, .position = m3PinPosition(destruction, pin), .fragment = fragment};
    if (fragment) {
        loose.cellCenter = m3CellCenter(destruction, pin->shape, m3CellFromArray(pin->cell));
    }
    *pin = loose;
}

void m3PinsMayLeave(m3Destruction* destruction, int32_t shape, m3Cell place, const m3Brick* cells,
                    uint64_t fragment) {
    m3Pin* pin;
    for (int32_t slot = 0; (pin = nextPin(destruction, &slot));) {
        m3Cell cell = m3CellFromArray(pin->cell);
        if (pin->shape == shape && m3SameCell(m3BrickOfCell(cell), place) &&
            m3Brick_Has(cells, cell)) {
            pin->leavingWith = fragment;
        }
    }
}

void m3SettlePins(m3Destruction* destruction) {
    m3Pin* pin;
    for (int32_t slot = 0; (pin = nextPin(destruction, &slot));) {
        if (pin->followsCell && !isSolid(destruction, pin->shape, m3CellFromArray(pin->cell))) {
            letGo(destruction, pin, pin->leavingWith);
        }
        pin->leavingWith = 0;
    }
}

void m3DropPins(m3Destruction* destruction, int32_t shape) {
    m3Pin* pin;
    for (int32_t slot = 0; (pin = nextPin(destruction, &slot));) {
        if (pin->shape == shape) {
            letGo(destruction, pin, 0);
        }
    }
}

// On the cell that has taken the place of its own, or failing that on the body's first shape.
static m3Pin pinOnBody(const m3Destruction* destruction, const m3Pin* pin, int32_t firstShape) {
    const m3Shape* shapes = destruction->dynamics->shapes;
    for (int32_t shape = firstShape; shape != M3_NONE; shape = shapes[shape].next) {
        if (m3HasCells(shapes + shape)) {
            m3Cell cell = m3FloorToCell(m3PointInCells(destruction, shape, pin->cellCenter));
            if (isSolid(destruction, shape, cell)) {
                return pinOnCell(destruction, shape, pin->position, cell);
            }
        }
    }
    return pinOn(destruction, firstShape, pin->position);
}

void m3MovePinsToBody(m3Destruction* destruction, uint64_t fragment, int32_t body) {
    int32_t firstShape = destruction->dynamics->bodies[body].firstShape;
    m3Pin* pin;
    for (int32_t slot = 0; firstShape != M3_NONE && (pin = nextPin(destruction, &slot));) {
        if (pin->fragment == fragment) {
            *pin = pinOnBody(destruction, pin, firstShape);
        }
    }
}
