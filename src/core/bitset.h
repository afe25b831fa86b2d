// A set of slots that lists its members in ascending order.
//
// Words are zeroed as the set first reaches them, so capacity that is never used is never touched.
#pragma once

#include "core/region.h"

typedef struct m3Bitset {
    uint64_t* words;
    int32_t wordCount;
} m3Bitset;

static inline void m3Bitset_Reserve(m3Bitset* set, m3Memory* memory, int32_t capacity) {
    M3_RESERVE_STATE(memory, set->words, capacity / 64 + 1, &set->wordCount);
    set->wordCount = 0;
}

static inline bool m3Bitset_Has(const m3Bitset* set, int32_t slot) {
    return slot >> 6 < set->wordCount && (set->words[slot >> 6] >> (slot & 63) & 1);
}

static inline void m3Bitset_Add(m3Bitset* set, int32_t slot) {
    while (set->wordCount <= slot >> 6) {
        set->words[set->wordCount++] = 0;
    }
    set->words[slot >> 6] |= UINT64_C(1) << (slot & 63);
}

static inline void m3Bitset_Remove(m3Bitset* set, int32_t slot) {
    if (slot >> 6 < set->wordCount) {
        set->words[slot >> 6] &= ~(UINT64_C(1) << (slot & 63));
    }
}

static inline void m3Bitset_Clear(m3Bitset* set) {
    set->wordCount = 0;
}

// Moves a slot up to the first member at or after it. False if there is none.
static inline bool m3Bitset_Next(const m3Bitset* set, int32_t* slot) {
    for (; *slot >> 6 < set->wordCount; *slot = (*slot | 63) + 1) {
        uint64_t rest = set->words[*slot >> 6] >> (*slot & 63);
        if (rest) {
            *slot += __builtin_ctzll(rest);
            return true;
        }
    }
    return false;
}

// Returns how many slots it wrote.
static inline int32_t m3Bitset_List(const m3Bitset* set, int32_t* slots) {
    int32_t count = 0;
    for (int32_t i = 0, end = set->wordCount; i < end; ++i) {
        for (uint64_t word = set->words[i]; word; word &= word - 1) {
            slots[count++] = 64 * i + __builtin_ctzll(word);
        }
    }
    return count;
}
