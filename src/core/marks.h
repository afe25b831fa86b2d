// Which items of some arrays may have changed, so that checkpoints and the hash can skip the rest.
//
// Marks are no part of the state, and one too many only costs time.
#pragma once

#include "core/bitset.h"

// Its reader goes through every item once, and watches from then on. Until then marking is free.
typedef struct m3MarkSet {
    bool isWatched;
    m3Bitset items;
} m3MarkSet;

typedef struct m3Marks {
    m3MarkSet unsaved;  // since the last checkpoint or rollback
    m3MarkSet unhashed; // since the last hash

    // Only if the items are hashed one by one; see m3HashItems.
    uint64_t* hashes;
    int32_t hashCount;
    uint64_t hashSum;
} m3Marks;

// For items from 0 to capacity - 1.
m3Marks* m3ReserveMarks(m3Memory* memory, int32_t capacity);
void m3ReserveHashes(m3Memory* memory, m3Marks* marks, int32_t capacity);

static inline void m3MarkSet_Add(m3MarkSet* set, int32_t item) {
    if (set->isWatched) {
        m3Bitset_Add(&set->items, item);
    }
}

// For workers, and for an item below one that has been added in the usual way.
static inline void m3MarkSet_AddShared(m3MarkSet* set, int32_t item) {
    if (set->isWatched) {
        __atomic_fetch_or(&set->items.words[item >> 6], UINT64_C(1) << (item & 63),
                          __ATOMIC_RELAXED);
        __atomic_fetch_or(&set->items.index[item >> 12], UINT64_C(1) << (item >> 6 & 63),
                          __ATOMIC_RELAXED);
    }
}

void m3MarkSet_AddRange(m3MarkSet* set, int32_t begin, int32_t end);

// Empties the set, and watches from now on.
void m3MarkSet_Restart(m3MarkSet* set);

// Not for workers.
static inline void m3Mark(m3Marks* marks, int32_t item) {
    m3MarkSet_Add(&marks->unsaved, item);
    m3MarkSet_Add(&marks->unhashed, item);
}

void m3MarkEach(m3Marks* marks, const m3Bitset* items);
