// The slots of a pool whose objects the host names by id.
//
// A create takes the lowest free slot, so there is no free list to store: the states and the
// generations below `end` say which ids come next. Nothing at or past `end` has been written.
#pragma once

#include "core/marks.h"

// The index that names nothing.
#define M3_NONE (-1)

typedef enum m3SlotState {
    m3_slotFree,
    m3_slotLive,
    m3_slotRetired, // its last generation has been used
} m3SlotState;

typedef struct m3Slots {
    uint8_t* states;
    uint32_t* generations;
    m3Marks* marks; // the slots whose objects may have changed
    int32_t capacity;
    int32_t end;
    int32_t liveCount;
    int32_t retiredCount;
    int32_t searchFrom; // no slot below this is free
} m3Slots;

void m3Slots_Reserve(m3Slots* slots, m3Memory* memory, int32_t capacity);

// The slot that the next take returns, or M3_NONE when the pool is full.
int32_t m3Slots_Peek(const m3Slots* slots);
int32_t m3Slots_Take(m3Slots* slots);
void m3Slots_Give(m3Slots* slots, int32_t slot);

// Sets `end` and the counts, once the arrays have been filled from stored data.
void m3Slots_Recount(m3Slots* slots, int32_t end);

// Marks a slot's object as changed, as taking and giving do. Not for workers.
static inline void m3Slots_Touch(const m3Slots* slots, int32_t slot) {
    m3Mark(slots->marks, slot);
}

static inline int32_t m3Slots_Room(const m3Slots* slots) {
    return slots->capacity - slots->liveCount - slots->retiredCount;
}

static inline bool m3Slots_IsLive(const m3Slots* slots, int32_t slot) {
    return slot >= 0 && slot < slots->end && slots->states[slot] == m3_slotLive;
}

// The slot that an id names, or M3_NONE if it is null or stale.
static inline int32_t m3Slots_Find(const m3Slots* slots, int32_t index1, uint32_t generation) {
    bool live = index1 > 0 && m3Slots_IsLive(slots, index1 - 1);
    return live && slots->generations[index1 - 1] == generation ? index1 - 1 : M3_NONE;
}
