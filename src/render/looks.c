#include "render/looks.h"

#include "render/atlas.h"

#include <math.h>
#include <string.h>

enum {
    speckled,
    bonded,
    planked
};

typedef struct Finish {
    uint32_t roughness, metal; // in 255ths
    uint32_t grain;            // how much cells differ in shade, in 31sts
    uint32_t pattern;
} Finish;

static const Finish finishes[] = {
    [m3_concreteMaterial] = {215, 0, 5, speckled}, [m3_woodMaterial] = {170, 0, 13, planked},
    [m3_brickMaterial] = {225, 0, 16, bonded},     [m3_plasterMaterial] = {230, 0, 2, speckled},
    [m3_glassMaterial] = {20, 0, 0, speckled},     [m3_metalMaterial] = {95, 190, 3, planked},
    [m3_rockMaterial] = {210, 0, 14, speckled},    [m3_dirtMaterial] = {250, 0, 14, speckled},
    [m3_plasticMaterial] = {90, 0, 1, speckled},   [m3_foliageMaterial] = {200, 0, 24, speckled},
    [m3_iceMaterial] = {45, 0, 3, speckled},       [m3_grassMaterial] = {240, 0, 13, speckled},
    [m3_asphaltMaterial] = {190, 0, 9, speckled},  [m3_rubberMaterial] = {190, 0, 2, speckled},
};

void m3ReadDrawnPalette(m3DrawnPalette* palette, const m3World* world, const m3ShapeView* view) {
    bool isGlass[256] = {false};
    for (int32_t value = 1; value < 256; ++value) {
        m3Material material = m3VoxelShape_GetMaterial(world, view->shape, value);
        if (view->type == m3_voxelChunkShape && value > 1 && value < 255) {
            material.color = m3ColorInTurn(value);
        }
        bool isKnown = (size_t)material.kind < sizeof finishes / sizeof *finishes;
        Finish finish = finishes[isKnown ? material.kind : m3_concreteMaterial];
        uint32_t emission = (uint32_t)fminf(256.0f * material.emission, 65535.0f);
        isGlass[value] = material.kind == m3_glassMaterial;
        palette->looks[value] = (isGlass[value] ? M3_GLASS_BIT : 0) | finish.grain << 26 |
                                finish.pattern << 24 | material.color;
        palette->surfaces[value] = emission << 16 | finish.metal << 8 | finish.roughness;
    }
    palette->glassKey = m3KeyOf(isGlass, sizeof isGlass);
}

uint32_t m3ColorInTurn(int32_t index) {
    static const uint32_t colors[] = {0xc8553d, 0xe0a030, 0x3f8a8c, 0xd9cdb4,
                                      0x4a6fa5, 0x7f9a48, 0xd4793a};
    return colors[(size_t)index % (sizeof colors / sizeof *colors)];
}

uint32_t m3ColorOfShape(const m3World* world, const m3ShapeView* view) {
    m3BodyId body = view->body;
    const char* tag = strchr(m3Body_GetTags(world, body), '#');
    if (tag && strspn(tag + 1, "0123456789abcdefABCDEF") == 6) {
        return (uint32_t)strtoul(tag + 1, NULL, 16);
    }
    if (view->type == m3_planeShape) {
        return 0x74736c;
    }
    m3BodyType type = m3Body_GetType(world, body);
    return type == m3_dynamicBody  ? m3ColorInTurn(body.index1)
           : type == m3_staticBody ? 0x86857c
                                   : 0x66788c;
}
