// Bytes that are written once and then read in place. A few stay in memory. Many go to a temporary
// file with no name, which is then mapped, so that the system keeps only the pages in use.
#pragma once

#include "lua/world.h"

#include <stdio.h>

// All zeros is an empty one.
typedef struct m3LuaSpill {
    m3LuaBytes held;
    FILE* file;
    void* mapping;
    size_t size;
    uint64_t room; // the most that it may come to; set once it is too large to hold
} m3LuaSpill;

// An m3WriteFn whose context is an m3LuaSpill.
bool m3LuaSpill_Write(const void* data, size_t size, void* context);

// Ends the writing. False if the bytes cannot be had.
bool m3LuaSpill_Finish(m3LuaSpill* spill, const void** data);

// Lets go of the pages that have been read. They come back when they are read again.
void m3LuaSpill_Rest(const m3LuaSpill* spill);

void m3LuaSpill_Free(m3LuaSpill* spill);
