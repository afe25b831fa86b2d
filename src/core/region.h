// The reservations that hold state, which are what a checkpoint saves.
//
// A region is the part of an array that is in use. Without marks it is compared with its last copy,
// so no write can be missed, and it costs its size. With marks it costs only what changed, but each
// write must be marked; spec/c/checkpoint_test.c names the region of one that is not.
#pragma once

#include "core/memory.h"

// Counts one holder more or fewer of the allocation, if any, that an item points to.
typedef void m3HoldFn(const void* item, int32_t change, const m3Allocator* allocator);

typedef struct m3Region {
    const char* name;
    void* items;
    size_t itemSize, capacity;

    // The first *end + bias items are in use, or all of them if `end` is null.
    const int32_t* end;
    int32_t bias;

    struct m3Marks* marks; // by item; regions with the same indices share theirs
    m3HoldFn* hold;
    bool isBorrowed; // see m3Borrow
    struct m3Region* next;
} m3Region;

static inline size_t m3Region_Size(const m3Region* region) {
    return region->itemSize *
           (region->end ? (size_t)(*region->end + region->bias) : region->capacity);
}

// The first is for items that are reserved already. The second reserves and returns them.
void m3AddRegion(m3Memory* memory, m3Region region);
void* m3ReserveRegion(m3Memory* memory, m3Region region);

// clang-format off

// Reserves an array that lasts from one call to the next. After its capacity come the address of
// the count of its items in use, and any more of m3Region's members.
#define M3_RESERVE_STATE(memory, array, count, ...)                                                \
    M3_RESERVE_STATE_BY(memory, array, count, 1, __VA_ARGS__)

// The same where each of those that are counted has several elements.
#define M3_RESERVE_STATE_BY(memory, array, count, each, ...)                                       \
    ((array) = m3ReserveRegion(memory, (m3Region){.name = #array,                                  \
                                                  .itemSize = (size_t)(each) * sizeof *(array),    \
                                                  .capacity = (size_t)(count),                     \
                                                  .end = __VA_ARGS__}))

// One item for each of some m3Slots, with every write marked by m3Slots_Touch.
#define M3_RESERVE_MARKED(memory, array, slots)                                                    \
    M3_RESERVE_STATE(memory, array, (slots)->capacity, &(slots)->end, .marks = (slots)->marks)
// clang-format on
