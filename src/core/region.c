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
    size_t wordCount = (size_t)capacity / 64 + 1;
    m3Marks* marks = m3Reserve(memory, 1, sizeof *marks + 2 * wordCount * sizeof(uint64_t));
    if (marks) {
        uint64_t* words = (uint64_t*)(marks + 1);
        *marks = (m3Marks){{.words = words}, {.words = words + wordCount}};
    }
    return marks;
}

static void addEach(m3Bitset* set, const m3Bitset* items) {
    while (set->wordCount < items->wordCount) {
        set->words[set->wordCount++] = 0;
    }
    for (int32_t i = 0, end = items->wordCount; i < end; ++i) {
        set->words[i] |= items->words[i];
    }
}

void m3MarkEach(m3Marks* marks, const m3Bitset* items) {
    addEach(&marks->unsaved, items);
    addEach(&marks->unhashed, items);
}
