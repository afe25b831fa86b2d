// Which items of some arrays may have changed, so that checkpoints and the hash can skip the rest.
#pragma once

#include "core/bitset.h"

typedef struct m3Marks {
    m3Bitset unsaved;  // since the last checkpoint or rollback
    m3Bitset unhashed; // since the last hash
} m3Marks;

// For items from 0 to capacity - 1. They are no part of the state.
m3Marks* m3ReserveMarks(m3Memory* memory, int32_t capacity);

static inline void m3Mark(m3Marks* marks, int32_t item) {
    m3Bitset_Add(&marks->unsaved, item);
    m3Bitset_Add(&marks->unhashed, item);
}

void m3MarkEach(m3Marks* marks, const m3Bitset* items);
