#define _DEFAULT_SOURCE

#include "lua/spill.h"

#include "lua/history.h"

#include <sys/mman.h>

enum {
    mostBytesHeld = 32 << 20
};

static bool moveToFile(m3LuaSpill* spill) {
    spill->file = tmpfile();
    spill->hasNoFile = !spill->file;
    if (!spill->file) {
        return true;
    }
    size_t size = spill->held.size;
    bool isMoved = size == 0 || fwrite(spill->held.data, 1, size, spill->file) == size;
    m3LuaBytes_Free(&spill->held);
    return isMoved;
}

bool m3LuaSpill_Write(const void* data, size_t size, void* context) {
    m3LuaSpill* spill = context;
    spill->size += size;
    if (spill->size > mostBytesHeld && !spill->file && !spill->hasNoFile && !moveToFile(spill)) {
        return false;
    }
    return spill->file ? fwrite(data, 1, size, spill->file) == size
                       : m3LuaBytes_Write(data, size, &spill->held);
}

bool m3LuaSpill_Finish(m3LuaSpill* spill, const void** data) {
    *data = spill->held.data;
    if (!spill->file) {
        return true;
    }
    void* mapping = fflush(spill->file) != 0
                        ? MAP_FAILED
                        : mmap(NULL, spill->size, PROT_READ, MAP_SHARED, fileno(spill->file), 0);
    (void)fclose(spill->file);
    spill->file = NULL;
    *data = spill->mapping = mapping == MAP_FAILED ? NULL : mapping;
    return spill->mapping != NULL;
}

void m3LuaSpill_Rest(const m3LuaSpill* spill) {
    if (spill->mapping) {
        (void)madvise(spill->mapping, spill->size, MADV_DONTNEED);
    }
}

void m3LuaSpill_Free(m3LuaSpill* spill) {
    if (spill->file) {
        (void)fclose(spill->file);
    }
    if (spill->mapping) {
        (void)munmap(spill->mapping, spill->size);
    }
    m3LuaBytes_Free(&spill->held);
    *spill = (m3LuaSpill){0};
}
