// Sorting in place, to give a fixed order to what threads or trees found in any order.
// qsort will not do, since it may allocate.
#pragma once

#include <stdint.h>

typedef struct m3Keyed {
    uint64_t key;
    int32_t value;
} m3Keyed;

// Ascending by key, then by value.
void m3SortKeyed(m3Keyed* items, int32_t count);
