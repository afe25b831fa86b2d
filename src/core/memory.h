// Memory that is set aside once and given back all together.
//
// Nothing here writes to a block, so a page costs no resident memory until its owner reaches it.
#pragma once

#include <mortar/base.h>

typedef struct m3Memory {
    m3Allocator allocator;
    struct m3Reservation* newest;
    bool holdsState;
    struct m3Region* regions; // if so, those that hold state; see core/region.h
    size_t bytes;             // asked of the allocator so far
    char* loan;               // what is left to borrow
    size_t loanBytes;
    bool failed; // a reservation was refused; so is every later one
} m3Memory;

// One block from the hook, or from malloc when there is no hook. Null when refused.
void* m3Allocate(const m3Allocator* allocator, size_t size);
void m3Release(const m3Allocator* allocator, void* block, size_t size);

// Room for `count` items on a cache line boundary, not zeroed. A caller makes all its
// reservations and then looks at `failed` once.
void* m3Reserve(m3Memory* memory, size_t count, size_t size);
#define M3_RESERVE(memory, array, count)                                                           \
    ((array) = m3Reserve(memory, (size_t)(count), sizeof *(array)))

// Offers a block, on a cache line boundary, to those who can do without it while its owner works.
void m3Lend(m3Memory* memory, void* block, size_t size);

// m3Reserve, out of the lent block if that has the room. No two borrowers overlap.
void* m3Borrow(m3Memory* memory, size_t count, size_t size);
#define M3_BORROW(memory, array, count)                                                            \
    ((array) = m3Borrow(memory, (size_t)(count), sizeof *(array)))

void m3ReleaseAll(m3Memory* memory);

// Starts to bring some bytes into the cache.
static inline void m3Prefetch(const void* start, size_t size) {
    for (size_t offset = 0; offset < size; offset += 64) {
        __builtin_prefetch((const char*)start + offset);
    }
    __builtin_prefetch((const char*)start + size - 1);
    // GCC takes a function that only prefetches to do nothing, and drops the calls to it.
    __asm__ volatile("");
}
