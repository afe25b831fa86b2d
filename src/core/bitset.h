// A set of slots that lists its members in ascending order.
//
// Words are zeroed as the set first reaches them, so capacity that is never used is never touched.
// An index says which words have members, so a few among a million are listed and cleared quickly.
#pragma once

#include "core/region.h"

typedef struct m3Bitset {
    uint64_t *words, *index;
    int32_t wordCount, indexCount;
} m3Bitset;

static inline void m3Bitset_Reserve(m3Bitset* set, m3Memory* memory, int32_t capacity) {
    *set = (m3Bitset){0};
    M3_RESERVE_STATE(memory, set->words, capacity / 64 + 1, &set->wordCount);
    M3_RESERVE_STATE(memory, set->index, capacity / 4096 + 1, &set->indexCount);
}

// The same for a set that is no part of the state.
static inline void m3Bitset_ReserveScratch(m3Bitset* set, m3Memory* memory, int32_t capacity) {
    *set = (m3Bitset){0};
    M3_RESERVE(memory, set->words, capacity / 64 + 1);
    M3_RESERVE(memory, set->index, capacity / 4096 + 1);
}

static inline bool m3Bitset_Has(const m3Bitset* set, int32_t slot) {
    return slot >> 6 < set->wordCount && (set->words[slot >> 6] >> (slot & 63) & 1);
}

// Which of the 64 slots from `first` on are members.
static inline uint64_t m3Bitset_Window(const m3Bitset* set, int32_t first) {
    int32_t word = first >> 6, shift = first & 63;
    uint64_t low = word < set->wordCount ? set->words[word] : 0;
    uint64_t high = word + 1 < set->wordCount ? set->words[word + 1] : 0;
    return low >> shift | high << 1 << (63 - shift);
}

// Adds some of the 64 slots of a word; at least one.
static inline void m3Bitset_AddWord(m3Bitset* set, int32_t word, uint64_t bits) {
    while (set->wordCount <= word) {
        if (set->wordCount == 64 * set->indexCount) {
            set->index[set->indexCount++] = 0;
        }
        set->words[set->wordCount++] = 0;
    }
    set->words[word] |= bits;
    set->index[word >> 6] |= UINT64_C(1) << (word & 63);
}

static inline void m3Bitset_Add(m3Bitset* set, int32_t slot) {
    m3Bitset_AddWord(set, slot >> 6, UINT64_C(1) << (slot & 63));
}

static inline void m3Bitset_Remove(m3Bitset* set, int32_t slot) {
    int32_t word = slot >> 6;
    if (word < set->wordCount && (set->words[word] &= ~(UINT64_C(1) << (slot & 63))) == 0) {
        set->index[word >> 6] &= ~(UINT64_C(1) << (word & 63));
    }
}

// Moves a word's number up to the first at or after it that has members. False if there is none.
static inline bool m3Bitset_NextWord(const m3Bitset* set, int32_t* word) {
    for (; *word >> 6 < set->indexCount; *word = (*word | 63) + 1) {
        uint64_t rest = set->index[*word >> 6] >> (*word & 63);
        if (rest) {
            *word += __builtin_ctzll(rest);
            return true;
        }
    }
    return false;
}

// Moves a slot up to the first member at or after it. False if there is none.
static inline bool m3Bitset_Next(const m3Bitset* set, int32_t* slot) {
    int32_t word = *slot >> 6;
    uint64_t rest = word < set->wordCount ? set->words[word] >> (*slot & 63) : 0;
    if (!rest) {
        word += 1;
        if (!m3Bitset_NextWord(set, &word)) {
            return false;
        }
        *slot = 64 * word;
        rest = set->words[word];
    }
    *slot += __builtin_ctzll(rest);
    return true;
}

static inline void m3Bitset_AddAll(m3Bitset* set, const m3Bitset* others) {
    for (int32_t word = 0; m3Bitset_NextWord(others, &word); ++word) {
        m3Bitset_AddWord(set, word, others->words[word]);
    }
}

static inline void m3Bitset_Clear(m3Bitset* set) {
    for (int32_t i = 0; i < set->indexCount; ++i) {
        for (; set->index[i]; set->index[i] &= set->index[i] - 1) {
            set->words[64 * i + __builtin_ctzll(set->index[i])] = 0;
        }
    }
}

// Returns how many slots it wrote.
static inline int32_t m3Bitset_List(const m3Bitset* set, int32_t* slots) {
    int32_t count = 0;
    for (int32_t word = 0; m3Bitset_NextWord(set, &word); ++word) {
        for (uint64_t bits = set->words[word]; bits; bits &= bits - 1) {
            slots[count++] = 64 * word + __builtin_ctzll(bits);
        }
    }
    return count;
}
