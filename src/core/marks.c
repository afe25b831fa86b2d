#include "core/marks.h"

m3Marks* m3ReserveMarks(m3Memory* memory, int32_t capacity) {
    static const m3Marks neverWatched = {0};
    if (!memory->holdsState) {
        return (m3Marks*)&neverWatched;
    }
    m3Marks* marks = m3Reserve(memory, 1, sizeof *marks);
    if (marks) {
        *marks = (m3Marks){0};
        m3Bitset_ReserveScratch(&marks->unsaved.items, memory, capacity);
        m3Bitset_ReserveScratch(&marks->unhashed.items, memory, capacity);
    }
    return marks;
}

void m3ReserveHashes(m3Memory* memory, m3Marks* marks, int32_t capacity) {
    if (memory->holdsState && marks) {
        M3_RESERVE(memory, marks->hashes, capacity);
    }
}

void m3MarkSet_AddRange(m3MarkSet* set, int32_t begin, int32_t end) {
    for (int32_t at = begin; set->isWatched && at < end; at = (at | 63) + 1) {
        int32_t last = end - 1 < (at | 63) ? (end - 1) & 63 : 63;
        m3Bitset_AddWord(&set->items, at >> 6, UINT64_MAX << (at & 63) & UINT64_MAX >> (63 - last));
    }
}

void m3MarkSet_Restart(m3MarkSet* set) {
    m3Bitset_Clear(&set->items);
    set->isWatched = true;
}

void m3MarkEach(m3Marks* marks, const m3Bitset* items) {
    if (marks->unsaved.isWatched) {
        m3Bitset_AddAll(&marks->unsaved.items, items);
    }
    if (marks->unhashed.isWatched) {
        m3Bitset_AddAll(&marks->unhashed.items, items);
    }
}
