// Growing arrays. All zeros is an empty one, new items are zeroed, and `free(list.items)` ends one.
#pragma once

#include <stdint.h>
#include <stdlib.h>

#define M3_LIST(Item)                                                                              \
    struct {                                                                                       \
        Item* items;                                                                               \
        int32_t count, capacity;                                                                   \
    }

#define M3_RESIZE(list, newCount)                                                                  \
    ((list).items = m3ResizeItems((list).items, &(list).count, &(list).capacity, newCount,         \
                                  sizeof *(list).items))

// Appends an item, and gives its address.
#define M3_PUSH(list) (M3_RESIZE(list, (list).count + 1), (list).items + (list).count - 1)

// Fills a list by one of the engine's calls that take an array and a capacity last.
#define M3_FETCH(list, call, ...)                                                                  \
    (M3_RESIZE(list, call(__VA_ARGS__, NULL, 0)), call(__VA_ARGS__, (list).items, (list).count))

#define M3_SORT(list, compare)                                                                     \
    ((list).count > 1 ? qsort((list).items, (size_t)(list).count, sizeof *(list).items, compare)   \
                      : (void)0)

typedef M3_LIST(int32_t) m3IndexList;

void* m3ResizeItems(void* items, int32_t* count, int32_t* capacity, int32_t newCount, size_t size);
