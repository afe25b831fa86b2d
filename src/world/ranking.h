// Fills a host's array with the first so many of some items, in order, however they arrive.
//
// Until it is finished, the array is a heap with the last of them on top. It needs no other memory,
// so queries can run on several threads at once.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct m3Ranking {
    void* items;
    size_t itemSize;
    int32_t capacity;
    bool (*precedes)(const void* a, const void* b); // no two items may tie
    int32_t total;
} m3Ranking;

void m3Ranking_Add(m3Ranking* ranking, const void* item);

// Returns how many items were added, kept or not.
int32_t m3Ranking_Finish(m3Ranking* ranking);
