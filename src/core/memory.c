#include "core/memory.h"

#include <stdlib.h>

enum {
    CACHE_LINE = 64
};

typedef struct m3Reservation {
    struct m3Reservation* older;
    size_t size;
} m3Reservation;

void* m3Allocate(const m3Allocator* allocator, size_t size) {
    return allocator->allocate ? allocator->allocate(size, allocator->context) : malloc(size);
}

void m3Release(const m3Allocator* allocator, void* block, size_t size) {
    if (!block) {
        return;
    }
    if (allocator->release) {
        allocator->release(block, size, allocator->context);
    } else {
        free(block);
    }
}

void* m3Reserve(m3Memory* memory, size_t count, size_t size) {
    const size_t overhead = sizeof(m3Reservation) + CACHE_LINE;
    m3Reservation* block = NULL;
    if (!memory->failed && count <= (SIZE_MAX - overhead) / size) {
        block = m3Allocate(&memory->allocator, count * size + overhead);
    }
    if (!block) {
        memory->failed = true;
        return NULL;
    }
    *block = (m3Reservation){memory->newest, count * size + overhead};
    memory->newest = block;
    memory->bytes += block->size;

    char* start = (char*)(block + 1);
    return start + (CACHE_LINE - (uintptr_t)start % CACHE_LINE) % CACHE_LINE;
}

void m3Lend(m3Memory* memory, void* block, size_t size) {
    memory->loan = block;
    memory->loanBytes = size - size % CACHE_LINE;
}

void* m3Borrow(m3Memory* memory, size_t count, size_t size) {
    if (memory->failed || !memory->loan || count > memory->loanBytes / size) {
        return m3Reserve(memory, count, size);
    }
    char* block = memory->loan;
    size_t taken = (count * size + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    memory->loan += taken;
    memory->loanBytes -= taken;
    return block;
}

void m3ReleaseAll(m3Memory* memory) {
    while (memory->newest) {
        m3Reservation* block = memory->newest;
        memory->newest = block->older;
        m3Release(&memory->allocator, block, block->size);
    }
    memory->regions = NULL;
    memory->bytes = 0;
}
