#define _DEFAULT_SOURCE

#include "lua/spill.h"

#include "lua/history.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
    mostBytesHeld = 32 << 20,
    mostBytesWithNoFile = 1 << 30
};

// As tmpfile, which does not heed TMPDIR.
static FILE* makeFile(void) {
    const char* folder = getenv("TMPDIR");
    char path[PATH_MAX];
    int length =
        snprintf(path, sizeof path, "%s/mortar-XXXXXX", folder && *folder ? folder : "/tmp");
    int descriptor = length > 0 && length < PATH_MAX ? mkstemp(path) : -1;
    if (descriptor < 0) {
        return NULL;
    }
    (void)unlink(path);
    FILE* file = fdopen(descriptor, "w+b");
    if (!file) {
        (void)close(descriptor);
    }
    return file;
}

// Half of what is free, since others need the disk too.
static uint64_t roomFor(FILE* file) {
    struct statvfs disk;
    bool isKnown = fstatvfs(fileno(file), &disk) == 0 && disk.f_blocks > 0;
    return isKnown ? (uint64_t)disk.f_bavail * disk.f_frsize / 2 : UINT64_MAX;
}

static bool moveToFile(m3LuaSpill* spill) {
    spill->file = makeFile();
    spill->room = spill->file ? roomFor(spill->file) : mostBytesWithNoFile;
    if (!spill->file) {
        return true;
    }
    size_t size = spill->held.size;
    bool isMoved = size == 0 || fwrite(spill->held.data, 1, size, spill->file) == size;
    m3LuaBytes_Free(&spill->held);
    return isMoved;
}

static bool makeRoom(m3LuaSpill* spill) {
    bool hasMoved = spill->file || spill->room > 0;
    return (hasMoved || moveToFile(spill)) && spill->size <= spill->room;
}

bool m3LuaSpill_Write(const void* data, size_t size, void* context) {
    m3LuaSpill* spill = context;
    spill->size += size;
    if (spill->size > mostBytesHeld && !makeRoom(spill)) {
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
