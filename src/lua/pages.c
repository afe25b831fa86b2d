#define _DEFAULT_SOURCE

#include "lua/pages.h"

#include <stdlib.h>
#include <sys/mman.h>

enum {
    leastMappedBytes = 256 * 1024
};

static void* allocate(size_t size, void* context) {
    (void)context;
    if (size < leastMappedBytes) {
        return malloc(size);
    }
    void* block = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return block == MAP_FAILED ? NULL : block;
}

static void release(void* block, size_t size, void* context) {
    (void)context;
    if (size < leastMappedBytes) {
        free(block);
    } else {
        (void)munmap(block, size);
    }
}

m3Allocator m3LuaPageAllocator(void) {
    return (m3Allocator){allocate, release, NULL};
}
