// How things look. The engine knows a material's colour and emission, and the rest is chosen here.
#pragma once

#include <mortar/mortar.h>

typedef struct m3DrawnPalette {
    uint32_t looks[256];    // from the top bit: glass 1, grain 5, pattern 2, colour 24
    uint32_t surfaces[256]; // emission 16, in 256ths; metal 8; roughness 8
    uint64_t glassKey;      // of which values are glass
} m3DrawnPalette;

#define M3_GLASS_BIT 0x80000000u

void m3ReadDrawnPalette(m3DrawnPalette* palette, const m3World* world, const m3ShapeView* view);

// The index that a cell is drawn with. A chunk's payloads wrap round.
static inline uint8_t m3DrawnValue(int32_t value) {
    return (uint8_t)((value + 254) % 255 + 1);
}

// One of a few colours that go together.
uint32_t m3ColorInTurn(int32_t index);

// For shapes without a palette: its body's tag such as "#b0553a", or else a colour by its type.
uint32_t m3ColorOfShape(const m3World* world, const m3ShapeView* view);
