#include "destruction/pins.h"

#include "destruction/destruction.h"

void m3Pins_Reserve(m3Pins* pins, m3Memory* memory, int32_t capacity, const m3Slots* joints) {
    m3Slots_Reserve(&pins->slots, memory, capacity);
    m3ReserveHashes(memory, pins->slots.marks, capacity);
    M3_RESERVE_MARKED(memory, pins->pins, &pins->slots);
    M3_RESERVE_STATE_BY(memory, pins->jointPins, joints->capacity, 2, &joints->end,
                        .marks = joints->marks);
}

// A walk over the host's pins, then those of the banks, and then those of joints.
typedef struct Walk {
    int32_t nextSlot, bank, nextInBank, nextEnd;
    m3Pin* pin;  // the one that it has reached
    int32_t end; // whose pin that is, or M3_NONE
} Walk;

static bool nextPin(m3Destruction* destruction, Walk* walk) {
    const m3Pins* pins = &destruction->pins;
    while (walk->nextSlot < pins->slots.end) {
        if (m3Slots_IsLive(&pins->slots, walk->nextSlot++)) {
            walk->pin = pins->pins + walk->nextSlot - 1;
            walk->end = M3_NONE;
            return true;
        }
    }
    for (; walk->bank < M3_PIN_BANK_COUNT; ++walk->bank, walk->nextInBank = 0) {
        if (m3Bitset_Next(&pins->banks[walk->bank].inUse, &walk->nextInBank)) {
            walk->pin = pins->banks[walk->bank].pins + walk->nextInBank++;
            walk->end = M3_NONE;
            return true;
        }
    }
    if (!m3Bitset_Next(&destruction->dynamics->joints.pinnedEnds, &walk->nextEnd)) {
        return false;
    }
    walk->end = walk->nextEnd++;
    walk->pin = pins->jointPins + walk->end;
    return true;
}

// The pin that a walk has reached, which is about to be changed. A joint's is marked with its end.
static m3Pin* changePin(const m3Destruction* destruction, const Walk* walk) {
    if (walk->bank == 0 && walk->nextInBank == 0) {
        m3Slots_Touch(&destruction->pins.slots, walk->nextSlot - 1);
    }
    return walk->pin;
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

bool m3PinOnBody(const m3Destruction* destruction, const m3Body* body, m3Pos3 point, m3Pin* pin) {
    const m3Shape* shapes = destruction->dynamics->shapes;
    float least = FLT_MAX;
    for (int32_t shape = body->firstShape; shape != M3_NONE; shape = shapes[shape].next) {
        m3Pin near;
        if (m3HasCells(shapes + shape) && m3PinNear(destruction, shape, point, &near)) {
            m3Pos3 center = m3CellCenter(destruction, shape, m3CellFromArray(near.cell));
            float distance = m3Length(m3SubPos(center, point));
            if (distance < least) {
                least = distance;
                *pin = near;
            }
        }
    }
    return least < FLT_MAX;
}

void m3PinJoint(m3Destruction* destruction, int32_t slot, m3Joint* joint) {
    for (int32_t side = 0; side < 2 && m3KindOf(joint)->hasAnchors; ++side) {
        const m3Body* body = destruction->dynamics->bodies + joint->bodies[side];
        if (m3PinOnBody(destruction, body, m3WorldPoint(m3PoseOf(body), joint->anchors[side]),
                        &destruction->pins.jointPins[2 * slot + side])) {
            joint->pinned |= (uint8_t)(1 << side);
        }
    }
}

m3Pos3 m3PinPosition(const m3Destruction* destruction, const m3Pin* pin) {
    const m3Dynamics* dynamics = destruction->dynamics;
    return pin->shape == M3_NONE
               ? pin->position
               : m3WorldPoint(m3ShapePose(dynamics, dynamics->shapes + pin->shape), pin->local);
}

static void letGo(const m3Destruction* destruction, const Walk* walk, uint64_t fragment) {
    m3Pin* pin = changePin(destruction, walk);
    m3Pin loose = {
        .shape = M3_NONE, .position = m3PinPosition(destruction, pin), .fragment = fragment};
    if (fragment) {
        loose.cellCenter = m3CellCenter(destruction, pin->shape, m3CellFromArray(pin->cell));
    }
    *pin = loose;
    if (walk->end != M3_NONE) {
        m3LoosenEnd(destruction->dynamics, walk->end);
    }
}

void m3PinsMayLeave(m3Destruction* destruction, int32_t shape, m3Cell place, const m3Brick* cells,
                    uint64_t fragment) {
    for (Walk walk = {0}; nextPin(destruction, &walk);) {
        m3Pin* pin = walk.pin;
        m3Cell cell = m3CellFromArray(pin->cell);
        if (pin->shape == shape && m3SameCell(m3BrickOfCell(cell), place) &&
            m3Brick_Has(cells, cell)) {
            pin->leavingWith = fragment;
        }
    }
}

void m3SettlePins(m3Destruction* destruction) {
    for (Walk walk = {0}; nextPin(destruction, &walk);) {
        m3Pin* pin = walk.pin;
        if (pin->followsCell && !isSolid(destruction, pin->shape, m3CellFromArray(pin->cell))) {
            letGo(destruction, &walk, pin->leavingWith);
        }
        pin->leavingWith = 0;
    }
}

void m3DropPins(m3Destruction* destruction, int32_t shape) {
    for (Walk walk = {0}; nextPin(destruction, &walk);) {
        m3Pin* pin = walk.pin;
        if (pin->shape == shape) {
            letGo(destruction, &walk, 0);
        }
    }
}

// On the cell that has taken the place of its own, or failing that on the body's first shape.
static m3Pin pinOnNewBody(const m3Destruction* destruction, const m3Pin* pin, int32_t firstShape) {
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
    for (Walk walk = {0}; firstShape != M3_NONE && nextPin(destruction, &walk);) {
        if (walk.pin->fragment != fragment) {
            continue;
        }
        m3Pin moved = pinOnNewBody(destruction, walk.pin, firstShape);
        if (walk.end == M3_NONE || m3FastenEnd(destruction->dynamics, walk.end, body,
                                               walk.pin->position, moved.followsCell)) {
            *changePin(destruction, &walk) = moved;
        }
    }
}
