#include "core/slots.h"

#include <assert.h>
#include <string.h>

void m3Slots_Reserve(m3Slots* slots, m3Memory* memory, int32_t capacity) {
    *slots = (m3Slots){.capacity = capacity, .marks = m3ReserveMarks(memory, capacity)};
    M3_RESERVE_MARKED(memory, slots->states, slots);
    M3_RESERVE_MARKED(memory, slots->generations, slots);
}

int32_t m3Slots_Peek(const m3Slots* slots) {
    if (slots->liveCount + slots->retiredCount == slots->end) {
        return slots->end < slots->capacity ? slots->end : M3_NONE;
    }
    const uint8_t* from = slots->states + slots->searchFrom;
    const uint8_t* found = memchr(from, m3_slotFree, (size_t)(slots->end - slots->searchFrom));
    return (int32_t)(found - slots->states);
}

int32_t m3Slots_Take(m3Slots* slots) {
    int32_t slot = m3Slots_Peek(slots);
    if (slot == M3_NONE) {
        return M3_NONE;
    }
    if (slot == slots->end) {
        slots->generations[slots->end++] = 0;
    }
    slots->states[slot] = m3_slotLive;
    m3Slots_Touch(slots, slot);
    slots->liveCount += 1;
    slots->searchFrom = slot + 1;
    return slot;
}

void m3Slots_Give(m3Slots* slots, int32_t slot) {
    assert(m3Slots_IsLive(slots, slot));
    m3Slots_Touch(slots, slot);
    slots->liveCount -= 1;
    if (slots->generations[slot] == UINT32_MAX) {
        slots->states[slot] = m3_slotRetired;
        slots->retiredCount += 1;
        return;
    }
    slots->generations[slot] += 1;
    slots->states[slot] = m3_slotFree;
    if (slot < slots->searchFrom) {
        slots->searchFrom = slot;
    }
}

void m3Slots_Recount(m3Slots* slots, int32_t end) {
    slots->end = end;
    slots->liveCount = slots->retiredCount = slots->searchFrom = 0;
    for (int32_t slot = 0; slot < end; ++slot) {
        slots->liveCount += slots->states[slot] == m3_slotLive;
        slots->retiredCount += slots->states[slot] == m3_slotRetired;
    }
}
