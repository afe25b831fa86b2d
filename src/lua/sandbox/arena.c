// Blocks lie end to end from cell 1 up to `top`, each after a header that gives its neighbours.
// No two free blocks touch and none touches the top, which keeps images small. Free blocks wait in
// bins by size, four to each doubling.
#include "lua/sandbox/arena.h"

#include "lua/pages.h"

#include <string.h>

enum {
    binCount = 128,
    leastCells = 2, // a header, and room for a free block's links
};

// The unit of sizes and places. Cell 0 is in no block, so 0 can mean none.
typedef union Cell {
    struct {
        uint32_t size;
        uint32_t sizeBelow;
        uint64_t serial; // 0 while the block is free
    };
    struct { // in the cell after a free block's header
        uint32_t next;
        uint32_t previous;
    };
} Cell;

_Static_assert(sizeof(Cell) == 16, "a cell sets the alignment of blocks");

struct m3Arena {
    Cell* cells;
    uint8_t* starts; // a bit for each cell, set at the header of a block in use
    size_t reservedBytes;
    uint32_t capacity;
    uint32_t limit;
    uint32_t used;
    uint32_t top;
    uint32_t sizeBelowTop;
    uint64_t lastSerial;
    uint32_t bins[binCount];
};

m3Arena* m3Arena_Create(size_t limit) {
    size_t capacity = 2 * (limit / sizeof(Cell)); // the second half is for fragmentation
    size_t frontCells = (sizeof(m3Arena) + capacity / 8) / sizeof(Cell) + 2;
    size_t bytes = (frontCells + capacity) * sizeof(Cell);
    Cell* range = m3LuaPageAllocator().allocate(bytes, NULL);
    if (!range) {
        return NULL;
    }
    m3Arena* arena = (m3Arena*)range;
    *arena = (m3Arena){.cells = range + frontCells,
                       .starts = (uint8_t*)(arena + 1),
                       .reservedBytes = bytes,
                       .capacity = (uint32_t)capacity,
                       .limit = (uint32_t)(capacity / 2),
                       .top = 1};
    return arena;
}

void m3Arena_Destroy(m3Arena* arena) {
    m3LuaPageAllocator().release(arena, arena->reservedBytes, NULL);
}

// ---- Free blocks ----

static uint32_t binOf(uint32_t size) {
    uint32_t bin = 0;
    for (; size >= 8; size /= 2) {
        bin += 4;
    }
    return bin + size;
}

static void enterBin(m3Arena* arena, uint32_t at) {
    uint32_t* first = &arena->bins[binOf(arena->cells[at].size)];
    arena->cells[at + 1].next = *first;
    arena->cells[at + 1].previous = 0;
    if (*first) {
        arena->cells[*first + 1].previous = at;
    }
    *first = at;
}

static void leaveBin(m3Arena* arena, uint32_t at) {
    Cell links = arena->cells[at + 1];
    if (links.previous) {
        arena->cells[links.previous + 1].next = links.next;
    } else {
        arena->bins[binOf(arena->cells[at].size)] = links.next;
    }
    if (links.next) {
        arena->cells[links.next + 1].previous = links.previous;
    }
}

static void setSize(m3Arena* arena, uint32_t at, uint32_t size) {
    arena->cells[at].size = size;
    *(at + size == arena->top ? &arena->sizeBelowTop : &arena->cells[at + size].sizeBelow) = size;
}

// Frees a block that is in no bin, and joins it to its free neighbours.
static void vacate(m3Arena* arena, uint32_t at) {
    Cell* cells = arena->cells;
    uint32_t end = at + cells[at].size;
    if (end < arena->top && !cells[end].serial) {
        leaveBin(arena, end);
        end += cells[end].size;
    }
    if (at > 1 && !cells[at - cells[at].sizeBelow].serial) {
        at -= cells[at].sizeBelow;
        leaveBin(arena, at);
    }
    if (end == arena->top) {
        arena->top = at;
        arena->sizeBelowTop = cells[at].sizeBelow;
        return;
    }
    cells[at].serial = 0;
    setSize(arena, at, end - at);
    enterBin(arena, at);
}

// Gives back what a block in use has past `size` cells.
static void trim(m3Arena* arena, uint32_t at, uint32_t size) {
    uint32_t spare = arena->cells[at].size - size;
    if (spare >= leastCells) {
        setSize(arena, at, size);
        setSize(arena, at + size, spare);
        arena->used -= spare;
        vacate(arena, at + size);
    }
}

// ---- Blocks in use ----

static uint32_t takeFromBins(m3Arena* arena, uint32_t size) {
    for (uint32_t bin = binOf(size); bin < binCount; ++bin) {
        uint32_t at = arena->bins[bin];
        if (at && arena->cells[at].size >= size) {
            leaveBin(arena, at);
            return at;
        }
    }
    return 0;
}

static uint32_t takeFromTop(m3Arena* arena, uint32_t size) {
    uint32_t at = arena->top;
    if (size >= arena->capacity - at) {
        return 0;
    }
    arena->cells[at].sizeBelow = arena->sizeBelowTop;
    arena->top += size;
    setSize(arena, at, size);
    return at;
}

static size_t cellsFor(size_t bytes) {
    return bytes == 0 ? leastCells : (bytes - 1) / sizeof(Cell) + 2;
}

static uint32_t headerOf(const m3Arena* arena, const void* block) {
    return (uint32_t)((const Cell*)block - arena->cells - 1);
}

void* m3Arena_Allocate(m3Arena* arena, size_t size) {
    if (arena->used + cellsFor(size) > arena->limit) {
        return NULL;
    }
    uint32_t wanted = (uint32_t)cellsFor(size);
    uint32_t at = takeFromBins(arena, wanted);
    at = at ? at : takeFromTop(arena, wanted);
    if (!at) {
        return NULL;
    }
    arena->cells[at].serial = ++arena->lastSerial;
    arena->starts[at / 8] |= (uint8_t)(1u << at % 8);
    arena->used += arena->cells[at].size;
    trim(arena, at, wanted);
    return &arena->cells[at + 1];
}

void m3Arena_Release(m3Arena* arena, void* block) {
    if (block) {
        uint32_t at = headerOf(arena, block);
        arena->starts[at / 8] &= (uint8_t) ~(1u << at % 8);
        arena->used -= arena->cells[at].size;
        vacate(arena, at);
    }
}

void* m3Arena_Resize(m3Arena* arena, void* block, size_t size) {
    if (!block) {
        return m3Arena_Allocate(arena, size);
    }
    uint32_t at = headerOf(arena, block);
    if (cellsFor(size) <= arena->cells[at].size) {
        trim(arena, at, (uint32_t)cellsFor(size));
        return block;
    }
    void* moved = m3Arena_Allocate(arena, size);
    if (moved) {
        memcpy(moved, block, (arena->cells[at].size - 1) * sizeof(Cell));
        m3Arena_Release(arena, block);
    }
    return moved;
}

size_t m3Arena_GetUsedBytes(const m3Arena* arena) {
    return arena->used * sizeof(Cell);
}

uint64_t m3Arena_GetSerial(const m3Arena* arena, const void* address) {
    uintptr_t at = ((uintptr_t)address - (uintptr_t)arena->cells - 1) / sizeof(Cell);
    if (at >= arena->top) {
        return 0;
    }
    while (!(arena->starts[at / 8] & 1u << at % 8)) {
        --at;
    }
    return arena->cells[at].serial;
}

// ---- Images: the arena's own fields and its bits, then its cells ----

static size_t frontBytes(const m3Arena* arena) {
    return sizeof(m3Arena) + arena->top / 8 + 1;
}

size_t m3Arena_GetImageSize(const m3Arena* arena) {
    return frontBytes(arena) + arena->top * sizeof(Cell);
}

void m3Arena_Save(const m3Arena* arena, void* image) {
    memcpy(image, arena, frontBytes(arena));
    memcpy((char*)image + frontBytes(arena), arena->cells, arena->top * sizeof(Cell));
}

void m3Arena_Restore(m3Arena* arena, const void* image) {
    memset(arena->starts, 0, arena->top / 8 + 1);
    memcpy(arena, image, sizeof(m3Arena));
    memcpy(arena, image, frontBytes(arena));
    memcpy(arena->cells, (const char*)image + frontBytes(arena), arena->top * sizeof(Cell));
}
