#include "render/atlas.h"

#include "render/failure.h"
#include "render/vector.h"

#include <string.h>

static size_t blockSize(const m3AtlasFormat* format) {
    return format->texelSize * (size_t)(format->side * format->side * format->side);
}

static int32_t* bucketOf(const m3Atlas* atlas, uint64_t key) {
    return atlas->buckets.items + key % (uint64_t)atlas->buckets.count;
}

static void link(m3Atlas* atlas, int32_t slot) {
    m3AtlasEntry* entry = atlas->entries.items + slot;
    if (entry->key) {
        entry->next = *bucketOf(atlas, entry->key);
        *bucketOf(atlas, entry->key) = slot;
    }
}

static int32_t appendSlot(m3Atlas* atlas) {
    int32_t slot = atlas->entries.count;
    M3_RESIZE(atlas->entries, slot + 1);
    atlas->items = m3ResizeItems(atlas->items, &atlas->itemCount, &atlas->itemCapacity, slot + 1,
                                 atlas->format->itemSize);
    if (slot >= atlas->buckets.count) {
        atlas->buckets.count = 0;
        M3_RESIZE(atlas->buckets, 2 * slot + 63);
        for (int32_t i = 1; i < slot; ++i) {
            link(atlas, i);
        }
    }
    return slot;
}

static void markStale(m3Atlas* atlas, int32_t slot) {
    if (!atlas->entries.items[slot].isStale) {
        *M3_PUSH(atlas->stale) = slot;
        atlas->entries.items[slot].isStale = true;
    }
}

void m3Atlas_Start(m3Atlas* atlas, const m3AtlasFormat* format) {
    atlas->format = format;
    glGenTextures(1, &atlas->texture);
    markStale(atlas, appendSlot(atlas));
}

void m3Atlas_Free(m3Atlas* atlas) {
    glDeleteTextures(1, &atlas->texture);
    free(atlas->items);
    free(atlas->entries.items);
    free(atlas->buckets.items);
    free(atlas->stale.items);
}

int32_t m3Atlas_Find(m3Atlas* atlas, uint64_t key) {
    m3AtlasEntry* entries = atlas->entries.items;
    int32_t slot = *bucketOf(atlas, key);
    while (slot && entries[slot].key != key) {
        slot = entries[slot].next;
    }
    entries[slot].references += slot != 0;
    return slot;
}

int32_t m3Atlas_Add(m3Atlas* atlas, uint64_t key) {
    int32_t slot = atlas->firstFree ? atlas->firstFree : appendSlot(atlas);
    m3AtlasEntry* entry = atlas->entries.items + slot;
    atlas->firstFree = entry->next;
    atlas->liveCount += 1;
    entry->key = key;
    entry->references = 1;
    link(atlas, slot);
    memset(m3Atlas_Item(atlas, slot), 0, atlas->format->itemSize);
    markStale(atlas, slot);
    return slot;
}

int32_t m3Atlas_Intern(m3Atlas* atlas, const void* texels) {
    uint64_t key = m3KeyOf(texels, blockSize(atlas->format));
    int32_t slot = m3Atlas_Find(atlas, key);
    if (!slot) {
        slot = m3Atlas_Add(atlas, key);
        memcpy(m3Atlas_Item(atlas, slot), texels, blockSize(atlas->format));
    }
    return slot;
}

void m3Atlas_Release(m3Atlas* atlas, int32_t slot) {
    m3AtlasEntry* entries = atlas->entries.items;
    if (!slot || --entries[slot].references > 0) {
        return;
    }
    if (entries[slot].key) {
        int32_t* before = bucketOf(atlas, entries[slot].key);
        while (*before != slot) {
            before = &entries[*before].next;
        }
        *before = entries[slot].next;
    }
    entries[slot].key = 0;
    entries[slot].next = atlas->firstFree;
    atlas->firstFree = slot;
    atlas->liveCount -= 1;
}

// OpenGL 3.3 cannot copy between textures, so a larger one is filled from the copies.
static void growTexture(m3Atlas* atlas, int32_t layers) {
    const m3AtlasFormat* format = atlas->format;
    GLint limit = 0;
    glGetIntegerv(GL_MAX_3D_TEXTURE_SIZE, &limit);
    int32_t across = format->side << format->shift, mostLayers = limit / format->side;
    if (layers > mostLayers || across > limit) {
        m3GiveUp("the scene has %d different %s, and this OpenGL's 3D textures of %d texels a side "
                 "hold %d",
                 atlas->liveCount, format->contents, limit,
                 across > limit ? 0 : mostLayers << 2 * format->shift);
    }
    atlas->layers = smaller(layers + layers / 4, mostLayers);
    glTexParameteri(GL_TEXTURE_3D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_3D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glTexImage3D(GL_TEXTURE_3D, 0, (GLint)format->internalFormat, across, across,
                 atlas->layers * format->side, 0, format->channels, format->type, NULL);
    for (int32_t slot = 0; slot < atlas->entries.count; ++slot) {
        markStale(atlas, slot);
    }
}

void m3Atlas_Upload(m3Atlas* atlas) {
    const m3AtlasFormat* format = atlas->format;
    int32_t side = format->side, shift = format->shift, mask = (1 << shift) - 1;
    int32_t layers = ((atlas->entries.count - 1) >> 2 * shift) + 1;
    glBindTexture(GL_TEXTURE_3D, atlas->texture);
    if (layers > atlas->layers) {
        growTexture(atlas, layers);
    }
    for (int32_t i = 0; i < atlas->stale.count; ++i) {
        int32_t slot = atlas->stale.items[i];
        atlas->entries.items[slot].isStale = false;
        glTexSubImage3D(GL_TEXTURE_3D, 0, side * (slot & mask), side * (slot >> shift & mask),
                        side * (slot >> 2 * shift), side, side, side, format->channels,
                        format->type, m3Atlas_Item(atlas, slot));
    }
    atlas->uploadCount += atlas->stale.count;
    atlas->stale.count = 0;
}

size_t m3Atlas_TextureSize(const m3Atlas* atlas) {
    return blockSize(atlas->format) * ((size_t)atlas->layers << 2 * atlas->format->shift);
}

// FNV-1a.
uint64_t m3KeyOf(const void* bytes, size_t size) {
    uint64_t key = 0xcbf29ce484222325;
    for (size_t i = 0; i < size; ++i) {
        key = (key ^ ((const uint8_t*)bytes)[i]) * 0x100000001b3;
    }
    return key ? key : 1;
}
