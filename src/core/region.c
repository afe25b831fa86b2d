#include "core/region.h"

void m3AddRegion(m3Memory* memory, m3Region region) {
    bool isWanted = memory->holdsState && region.itemSize > 0;
    m3Region* kept = isWanted ? m3Reserve(memory, 1, sizeof *kept) : NULL;
    if (kept) {
        *kept = region;
        kept->next = memory->regions;
        memory->regions = kept;
    }
}

void* m3ReserveRegion(m3Memory* memory, m3Region region) {
    size_t size = region.itemSize > 0 ? region.itemSize : 1;
    region.items = (region.isBorrowed ? m3Borrow : m3Reserve)(memory, region.capacity, size);
    m3AddRegion(memory, region);
    return region.items;
}
