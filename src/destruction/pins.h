// Pins: marks that follow their cells.
//
// A pin whose cell leaves in a fragment waits where it was, until that fragment is given a body.
// One whose cell or shape is destroyed stays where it was for good.
//
// The end of a joint that is anchored in a cell has a pin too. The end is loose while no shape
// carries that pin.
#pragma once

#include "core/slots.h"
#include "destruction/voxel_shape.h"
#include "dynamics/joints/joint.h"

// All but `leavingWith` is stored. What its state does not use is zero.
typedef struct m3Pin {
    int32_t shape;    // that carries it, or M3_NONE
    bool followsCell; // else it rides on a shape that a recipe made without that cell
    int32_t cell[3];
    m3Vec3 local; // in the shape's frame

    m3Pos3 position, cellCenter; // while no shape carries it
    uint64_t fragment;           // that it waits in

    uint64_t leavingWith; // the fragment that has its cell, during an edit
} m3Pin;

// The pins of a system, which reserves them, numbers them as it likes and stores them.
typedef struct m3PinBank {
    m3Pin* pins;
    m3Bitset inUse; // these follow their cells
} m3PinBank;

enum {
    m3_wheelPins,
    m3_softPins,
    m3_firePins,
    M3_PIN_BANK_COUNT
};

static inline void m3PinBank_Reserve(m3PinBank* bank, m3Memory* memory, int32_t capacity) {
    // Whole words of them, up to the highest that has been in use.
    M3_RESERVE_STATE_BY(memory, bank->pins, capacity / 64 + 1, 64, &bank->inUse.wordCount);
    m3Bitset_Reserve(&bank->inUse, memory, capacity);
}

// Puts a pin to use, for the caller to fill in.
static inline m3Pin* m3PinBank_Use(m3PinBank* bank, int32_t index) {
    m3Bitset_Add(&bank->inUse, index);
    return bank->pins + index;
}

typedef struct m3Pins {
    m3Slots slots;
    m3Pin* pins;
    m3Pin* jointPins; // by end, and set only for those that are pinned
    m3PinBank banks[M3_PIN_BANK_COUNT];
} m3Pins;

void m3Pins_Reserve(m3Pins* pins, m3Memory* memory, int32_t capacity, const m3Slots* joints);

// Fills in a pin on the nearest solid cell within one cell of a point. False if there is none.
bool m3PinNear(const m3Destruction* destruction, int32_t shape, m3Pos3 point, m3Pin* pin);

// The same among all of a body's shapes.
bool m3PinOnBody(const m3Destruction* destruction, const m3Body* body, m3Pos3 point, m3Pin* pin);

// Pins each end of a joint that is about to take this slot, if its body has a cell near its anchor.
void m3PinJoint(m3Destruction* destruction, int32_t slot, m3Joint* joint);

m3Pos3 m3PinPosition(const m3Destruction* destruction, const m3Pin* pin);

// During an edit: the pins on these cells of a shape's brick leave with a fragment, if it is kept.
void m3PinsMayLeave(m3Destruction* destruction, int32_t shape, m3Cell place, const m3Brick* cells,
                    uint64_t fragment);

// At the end of an edit, kept or not: lets go of the pins whose cells are gone.
void m3SettlePins(m3Destruction* destruction);

// Before a shape is removed.
void m3DropPins(m3Destruction* destruction, int32_t shape);

void m3MovePinsToBody(m3Destruction* destruction, uint64_t fragment, int32_t body);
