// The materials of volumes.
//
// A palette never changes. Volumes and fragments with equal palettes share one, which is allocated
// when the first of them is created. No result depends on which are shared.
#pragma once

#include <mortar/mortar.h>

#include "core/slots.h"
#include "dynamics/shape.h"

enum {
    M3_PALETTE_SIZE = 256,
    M3_PALETTE_BUCKETS = 256
};

typedef struct m3Palette {
    // Entry 0 is that of every index that is not listed.
    m3Material materials[M3_PALETTE_SIZE];
    bool isListed[M3_PALETTE_SIZE];

    m3Surface surfaces[M3_PALETTE_SIZE];
    uint32_t weights[M3_PALETTE_SIZE]; // whole numbers, so that sums of mass are exact
    double densityPerWeight;
    uint64_t hash;
    int32_t slot, holders;
    int32_t storedOwner1; // while a snapshot is written
} m3Palette;

typedef struct m3SharedPalette {
    m3Palette* palette; // null in a free slot
    int32_t references;
    int32_t nextInBucket;
} m3SharedPalette;

typedef struct m3Palettes {
    m3Allocator allocator;
    m3Slots slots;
    m3SharedPalette* shared;
    int32_t buckets[M3_PALETTE_BUCKETS]; // by hash
} m3Palettes;

// For so many shapes and parts of fragments.
void m3Palettes_Reserve(m3Palettes* palettes, m3Memory* memory, int32_t owners);

// What an index that a palette lacks is made of.
m3Material m3PlainMaterial(float density, m3Surface surface);

// Gives the caller one reference, or null if the allocator refuses. Of two entries for one index,
// the later counts.
m3Palette* m3Palettes_Acquire(m3Palettes* palettes, m3Material plain, const m3PaletteEntry* entries,
                              int32_t count);
void m3Palettes_Retain(m3Palettes* palettes, const m3Palette* palette);
void m3Palettes_Release(m3Palettes* palettes, m3Palette* palette);
void m3Palettes_Free(m3Palettes* palettes);

// Writes the listed entries in order, and returns their number.
int32_t m3Palette_List(const m3Palette* palette, m3PaletteEntry entries[M3_PALETTE_SIZE]);
