#include "world/ranking.h"

#include <assert.h>
#include <string.h>

enum {
    MAX_ITEM_SIZE = 256
};

static void* at(const m3Ranking* ranking, int64_t index) {
    return (char*)ranking->items + (size_t)index * ranking->itemSize;
}

// Puts an item in place of the top of a heap of `count`.
static void sink(m3Ranking* ranking, int32_t count, const void* item) {
    int64_t hole = 0;
    for (int64_t child = 1; child < count; child = 2 * hole + 1) {
        child += child + 1 < count && ranking->precedes(at(ranking, child), at(ranking, child + 1));
        if (!ranking->precedes(item, at(ranking, child))) {
            break;
        }
        memcpy(at(ranking, hole), at(ranking, child), ranking->itemSize);
        hole = child;
    }
    memcpy(at(ranking, hole), item, ranking->itemSize);
}

void m3Ranking_Add(m3Ranking* ranking, const void* item) {
    int32_t hole = ranking->total++;
    if (hole < ranking->capacity) {
        for (; hole > 0 && ranking->precedes(at(ranking, (hole - 1) / 2), item);
             hole = (hole - 1) / 2) {
            memcpy(at(ranking, hole), at(ranking, (hole - 1) / 2), ranking->itemSize);
        }
        memcpy(at(ranking, hole), item, ranking->itemSize);
    } else if (ranking->capacity > 0 && ranking->precedes(item, at(ranking, 0))) {
        sink(ranking, ranking->capacity, item);
    }
}

int32_t m3Ranking_Finish(m3Ranking* ranking) {
    assert(ranking->itemSize <= MAX_ITEM_SIZE);
    _Alignas(max_align_t) char last[MAX_ITEM_SIZE];
    int32_t count = ranking->total < ranking->capacity ? ranking->total : ranking->capacity;
    while (--count > 0) {
        memcpy(last, at(ranking, count), ranking->itemSize);
        memcpy(at(ranking, count), at(ranking, 0), ranking->itemSize);
        sink(ranking, count, last);
    }
    return ranking->total;
}
