// Quicksort that hands short runs to insertion sort, and unlucky ones to heapsort.
#include "core/sort.h"

#include <stdbool.h>

enum {
    SHORT_RUN = 20,
    DEPTH_LIMIT = 48
};

static inline bool before(m3Keyed a, m3Keyed b) {
    return a.key < b.key || (a.key == b.key && a.value < b.value);
}

static inline void swap(m3Keyed* a, m3Keyed* b) {
    m3Keyed held = *a;
    *a = *b;
    *b = held;
}

static void insertionSort(m3Keyed* items, int32_t count) {
    for (int32_t i = 1; i < count; ++i) {
        m3Keyed item = items[i];
        int32_t j = i;
        for (; j > 0 && before(item, items[j - 1]); --j) {
            items[j] = items[j - 1];
        }
        items[j] = item;
    }
}

static void siftDown(m3Keyed* items, int32_t parent, int32_t count) {
    while (parent < count / 2) {
        int32_t child = 2 * parent + 1;
        child += child + 1 < count && before(items[child], items[child + 1]);
        if (!before(items[parent], items[child])) {
            return;
        }
        swap(items + parent, items + child);
        parent = child;
    }
}

static void heapSort(m3Keyed* items, int32_t count) {
    for (int32_t i = count / 2 - 1; i >= 0; --i) {
        siftDown(items, i, count);
    }
    for (int32_t end = count - 1; end > 0; --end) {
        swap(items, items + end);
        siftDown(items, 0, end);
    }
}

// Returns the length of the lower part. Neither part is empty.
static int32_t partition(m3Keyed* items, int32_t count) {
    m3Keyed pivot = items[(count - 1) / 2];
    int32_t low = -1, high = count;
    for (;;) {
        while (before(items[++low], pivot)) {
        }
        while (before(pivot, items[--high])) {
        }
        if (low >= high) {
            return high + 1;
        }
        swap(items + low, items + high);
    }
}

static void sortRun(m3Keyed* items, int32_t count, int32_t depth) {
    for (; count > SHORT_RUN; ++depth) {
        if (depth == DEPTH_LIMIT) {
            heapSort(items, count);
            return;
        }
        int32_t lower = partition(items, count);
        sortRun(items, lower, depth + 1);
        items += lower;
        count -= lower;
    }
    insertionSort(items, count);
}

void m3SortKeyed(m3Keyed* items, int32_t count) {
    sortRun(items, count, 0);
}
