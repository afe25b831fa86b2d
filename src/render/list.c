#include "render/list.h"

#include "render/failure.h"

#include <string.h>

void* m3ResizeItems(void* items, int32_t* count, int32_t* capacity, int32_t newCount, size_t size) {
    if (newCount > *capacity) {
        int32_t room = newCount < INT32_MAX / 2 ? newCount + *capacity / 2 : newCount;
        items = realloc(items, (size_t)room * size);
        if (!items) {
            m3GiveUp("the renderer is out of memory");
        }
        *capacity = room;
    }
    if (newCount > *count) {
        memset((char*)items + (size_t)*count * size, 0, (size_t)(newCount - *count) * size);
    }
    *count = newCount;
    return items;
}
