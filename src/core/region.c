#include "core/marks.h"

void* m3ReserveRegion(m3Memory* memory, m3Region region) {
    region.items = m3Reserve(memory, region.capacity, region.itemSize > 0 ? region.itemSize : 1);
    m3Region* kept = m3Reserve(memory, 1, sizeof *kept);
    if (kept) {
        *kept = region;
        kept->next = memory->regions;
        memory->regions = kept;
    }
    return region.items;
}

m3Marks* m3ReserveMarks(m3Memory* memory, int32_t capacity) {
    m3Marks* marks = m3Reserve(memory, 1, sizeof *marks);
    if (marks) {
        m3Bitset_ReserveScratch(&marks->unsaved, memory, capacity);
        m3Bitset_ReserveScratch(&marks->unhashed, memory, capacity);
    }
    return marks;
}

void m3MarkEach(m3Marks* marks, const m3Bitset* items) {
    m3Bitset_AddAll(&marks->unsaved, items);
    m3Bitset_AddAll(&marks->unhashed, items);
}
