// A pool of equal cubes of texels in one 3D texture, which grows a layer of them at a time. It
// keeps a copy of each block, and sends OpenGL only those that were touched. Blocks are counted
// references, found by a key. Slot 0 is all zeros, for good.
#pragma once

#include "render/list.h"

#include <epoxy/gl.h>
#include <stdbool.h>

typedef struct m3AtlasFormat {
    const char* contents; // for messages
    GLenum internalFormat, channels, type;
    int32_t side;     // of a block, in texels
    int32_t shift;    // a layer is 2^shift blocks across, as the shaders assume
    size_t texelSize; // in bytes
    size_t itemSize;  // a block's texels, and whatever its user keeps after them
} m3AtlasFormat;

typedef struct m3AtlasEntry {
    uint64_t key; // zero for none
    int32_t references;
    int32_t next; // in its bucket, or among the free
    bool isStale;
} m3AtlasEntry;

typedef struct m3Atlas {
    const m3AtlasFormat* format;
    GLuint texture;
    int32_t layers;
    char* items;
    int32_t itemCount, itemCapacity;
    M3_LIST(m3AtlasEntry) entries;
    m3IndexList buckets, stale;
    int32_t firstFree;
    int32_t liveCount;
    int64_t uploadCount; // over its life
} m3Atlas;

void m3Atlas_Start(m3Atlas* atlas, const m3AtlasFormat* format);
void m3Atlas_Free(m3Atlas* atlas);

// Adds a reference to the block with a key, or returns 0.
int32_t m3Atlas_Find(m3Atlas* atlas, uint64_t key);

// A new block of zeros, to be filled before the next upload. It may move the others.
int32_t m3Atlas_Add(m3Atlas* atlas, uint64_t key);

// A reference to a block that holds these texels.
int32_t m3Atlas_Intern(m3Atlas* atlas, const void* texels);

void m3Atlas_Release(m3Atlas* atlas, int32_t slot);

// Leaves the texture bound to the active unit.
void m3Atlas_Upload(m3Atlas* atlas);

size_t m3Atlas_TextureSize(const m3Atlas* atlas);

static inline void* m3Atlas_Item(const m3Atlas* atlas, int32_t slot) {
    return atlas->items + (size_t)slot * atlas->format->itemSize;
}

// A key that is never zero.
uint64_t m3KeyOf(const void* bytes, size_t size);
