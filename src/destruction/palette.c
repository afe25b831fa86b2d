#include "destruction/palette.h"

#include <string.h>

#include "core/hash.h"

// Round figures of the right order for each kind. Toughness is a choice of play.
static const m3Material builtIn[] = {
    // kind, density, friction, restitution, toughness, strength, flammability, colour, emission
    {m3_concreteMaterial, 2400.0f, 0.6f, 0.0f, 2.0f, 10e6f, 0.0f, 0x9a9a96, 0.0f},
    {m3_woodMaterial, 600.0f, 0.5f, 0.1f, 1.0f, 10e6f, 0.8f, 0x9c7a4f, 0.0f},
    {m3_brickMaterial, 1900.0f, 0.7f, 0.0f, 1.5f, 2e6f, 0.0f, 0xa8553c, 0.0f},
    {m3_plasterMaterial, 900.0f, 0.6f, 0.0f, 1.0f, 1e6f, 0.0f, 0xe2ddd0, 0.0f},
    {m3_glassMaterial, 2500.0f, 0.3f, 0.1f, 1.0f, 2e6f, 0.0f, 0xb5d8e0, 0.0f},
    {m3_metalMaterial, 7800.0f, 0.4f, 0.1f, 5.0f, 250e6f, 0.0f, 0x6f767d, 0.0f},
    {m3_rockMaterial, 2700.0f, 0.8f, 0.0f, 4.0f, 10e6f, 0.0f, 0x75706a, 0.0f},
    {m3_dirtMaterial, 1500.0f, 0.8f, 0.0f, 1.0f, 0.1e6f, 0.0f, 0x6b4f36, 0.0f},
    {m3_plasticMaterial, 1000.0f, 0.4f, 0.3f, 1.0f, 20e6f, 0.4f, 0xd9c23f, 0.0f},
    {m3_foliageMaterial, 100.0f, 0.5f, 0.0f, 1.0f, 0.1e6f, 1.0f, 0x3f7a35, 0.0f},
    {m3_iceMaterial, 920.0f, 0.05f, 0.0f, 1.0f, 1e6f, 0.0f, 0xcfe8f5, 0.0f},
    {m3_grassMaterial, 1200.0f, 0.7f, 0.0f, 1.0f, 0.1e6f, 0.5f, 0x5c9440, 0.0f},
    {m3_asphaltMaterial, 2300.0f, 0.9f, 0.0f, 2.0f, 2e6f, 0.0f, 0x3b3b3e, 0.0f},
    {m3_rubberMaterial, 1100.0f, 1.0f, 0.7f, 2.0f, 15e6f, 0.3f, 0x26262a, 0.0f},
};

m3Material m3GetMaterial(m3MaterialKind kind) {
    return (size_t)kind < sizeof builtIn / sizeof *builtIn ? builtIn[kind] : (m3Material){0};
}

m3Material m3PlainMaterial(float density, m3Surface surface) {
    m3Material material = builtIn[m3_concreteMaterial];
    material.density = density;
    material.friction = surface.friction;
    material.restitution = surface.restitution;
    material.toughness = 1.0f;
    return material;
}

// The scale is a power of two that brings the greatest density just under 2^31, so any density
// within a factor of 128 of that one is exact.
static void derive(m3Palette* palette) {
    double greatest = (double)FLT_MIN;
    for (int32_t i = 0; i < M3_PALETTE_SIZE; ++i) {
        greatest = m3MaxDouble(greatest, (double)palette->materials[i].density);
    }
    palette->densityPerWeight = 1.0;
    while (greatest < palette->densityPerWeight * 0x1p30) {
        palette->densityPerWeight *= 0.5;
    }
    for (int32_t i = 0; i < M3_PALETTE_SIZE; ++i) {
        const m3Material* material = palette->materials + i;
        double weight = (double)material->density / palette->densityPerWeight;
        palette->weights[i] = (uint32_t)m3MaxDouble(weight + 0.5, 1.0);
        palette->surfaces[i] =
            (m3Surface){.friction = material->friction, .restitution = material->restitution};
    }
}

static uint64_t hashOf(const m3Material* const listed[M3_PALETTE_SIZE]) {
    _Static_assert(sizeof(m3Material) == 36, "a material has no padding to hash");
    uint64_t hash = 0;
    for (uint64_t i = 0; i < M3_PALETTE_SIZE; ++i) {
        if (listed[i]) {
            // Emission is only for looks, so a material that does not glow hashes by its physics.
            bool glows = listed[i]->emission > 0.0f;
            size_t size = glows ? sizeof(m3Material) : offsetof(m3Material, emission);
            hash = m3HashBytes(hash + i, listed[i], size);
        }
    }
    return hash;
}

static bool holds(const m3Palette* palette, const m3Material* const listed[M3_PALETTE_SIZE]) {
    for (int32_t i = 0; i < M3_PALETTE_SIZE; ++i) {
        const unsigned char* bytes = (const unsigned char*)(palette->materials + i);
        if (palette->isListed[i] != (listed[i] != NULL) ||
            (listed[i] && memcmp(bytes, (const void*)listed[i], sizeof(m3Material)) != 0)) {
            return false;
        }
    }
    return true;
}

static void holdPalette(const void* shared, int32_t change, const m3Allocator* allocator) {
    m3Palette* palette = ((const m3SharedPalette*)shared)->palette;
    if (palette && (palette->holders += change) == 0) {
        m3Release(allocator, palette, sizeof *palette);
    }
}

void m3Palettes_Reserve(m3Palettes* palettes, m3Memory* memory, int32_t owners) {
    const int32_t capacity = owners + 1; // a new palette is made before the old one goes
    palettes->allocator = memory->allocator;
    m3Slots_Reserve(&palettes->slots, memory, capacity);
    M3_RESERVE_STATE(memory, palettes->shared, capacity, &palettes->slots.end,
                     .marks = palettes->slots.marks, .hold = holdPalette);
    for (int32_t i = 0; i < M3_PALETTE_BUCKETS; ++i) {
        palettes->buckets[i] = M3_NONE;
    }
}

static m3SharedPalette* changeShared(m3Palettes* palettes, int32_t slot) {
    m3Slots_Touch(&palettes->slots, slot);
    return palettes->shared + slot;
}

m3Palette* m3Palettes_Acquire(m3Palettes* palettes, m3Material plain, const m3PaletteEntry* entries,
                              int32_t count) {
    const m3Material* listed[M3_PALETTE_SIZE] = {&plain};
    for (int32_t i = 0; i < count; ++i) {
        listed[entries[i].index] = &entries[i].material;
    }
    uint64_t hash = hashOf(listed);
    int32_t* bucket = palettes->buckets + hash % M3_PALETTE_BUCKETS;
    for (int32_t slot = *bucket; slot != M3_NONE; slot = palettes->shared[slot].nextInBucket) {
        m3Palette* palette = palettes->shared[slot].palette;
        if (palette->hash == hash && holds(palette, listed)) {
            m3Palettes_Retain(palettes, palette);
            return palette;
        }
    }

    bool hasRoom = m3Slots_Room(&palettes->slots) > 0;
    m3Palette* palette = hasRoom ? m3Allocate(&palettes->allocator, sizeof *palette) : NULL;
    if (!palette) {
        return NULL;
    }
    for (int32_t i = 0; i < M3_PALETTE_SIZE; ++i) {
        palette->isListed[i] = listed[i] != NULL;
        palette->materials[i] = listed[i] ? *listed[i] : plain;
    }
    derive(palette);
    palette->hash = hash;
    palette->holders = 1;
    palette->slot = m3Slots_Take(&palettes->slots);
    palettes->shared[palette->slot] = (m3SharedPalette){palette, 1, *bucket};
    *bucket = palette->slot;
    return palette;
}

void m3Palettes_Retain(m3Palettes* palettes, const m3Palette* palette) {
    changeShared(palettes, palette->slot)->references += 1;
}

void m3Palettes_Release(m3Palettes* palettes, m3Palette* palette) {
    const int32_t slot = palette->slot;
    m3SharedPalette* shared = changeShared(palettes, slot);
    if (--shared->references > 0) {
        return;
    }
    int32_t* link = palettes->buckets + palette->hash % M3_PALETTE_BUCKETS;
    while (*link != slot) {
        link = &changeShared(palettes, *link)->nextInBucket;
    }
    *link = shared->nextInBucket;
    holdPalette(shared, -1, &palettes->allocator);
    shared->palette = NULL;
    m3Slots_Give(&palettes->slots, slot);
}

void m3Palettes_Free(m3Palettes* palettes) {
    for (int32_t slot = 0; slot < palettes->slots.end; ++slot) {
        holdPalette(palettes->shared + slot, -1, &palettes->allocator);
    }
}

int32_t m3Palette_List(const m3Palette* palette, m3PaletteEntry entries[M3_PALETTE_SIZE]) {
    int32_t count = 0;
    for (int32_t i = 1; i < M3_PALETTE_SIZE; ++i) {
        if (palette->isListed[i]) {
            entries[count++] = (m3PaletteEntry){i, palette->materials[i]};
        }
    }
    return count;
}
