// The palette of a .vox file: colours (RGBA), the editor's order (IMAP) and surfaces (MATL, MATT).
#include "formats/vox_chunk.h"

#include <float.h>
#include <string.h>

// MagicaVoxel's own: a cube of six levels less black, then ramps of red, green, blue and grey
// through the ten multiples of 0x11 that the cube lacks.
static void setDefaultColour(uint8_t* rgba, int32_t index) {
    static const uint8_t ramp[10] = {14, 13, 11, 10, 8, 7, 5, 4, 2, 1};
    static const int32_t cubeStride[3] = {36, 6, 1};
    const int32_t firstRamp = 216, grey = 3;
    for (int32_t channel = 0; channel < 3; ++channel) {
        if (index < firstRamp) {
            rgba[channel] = (uint8_t)(0xff - 0x33 * ((index - 1) / cubeStride[channel] % 6));
        } else if ((index - firstRamp) / 10 == channel || (index - firstRamp) / 10 == grey) {
            rgba[channel] = (uint8_t)(0x11 * ramp[(index - firstRamp) % 10]);
        }
    }
    rgba[3] = 0xff;
}

// Value i has record i - 1, so the 256th record, which some writers leave out, is never used.
static m3Result readColours(m3VoxLook* palette, m3VoxChunk* chunk, m3Error* error) {
    const uint8_t* records = m3VoxChunk_Bytes(chunk, 4 * 255);
    for (int32_t i = 1; records != NULL && i < 256; ++i) {
        memcpy(palette[i].rgba, records + 4 * (i - 1), 4);
    }
    return m3VoxChunk_CheckWhole(chunk, error);
}

// Entry k is the value shown in slot k + 1. The editor writes bytes; its description says words.
static m3Result readOrder(m3VoxLook* palette, m3VoxChunk* chunk, m3Error* error) {
    size_t stride = chunk->left == 4 * 256 ? 4 : 1;
    const uint8_t* entries = m3VoxChunk_Bytes(chunk, 256 * stride);
    bool isShown[256] = {false};
    for (size_t k = 0; entries != NULL && k < 256; ++k) {
        uint8_t value = entries[k * stride];
        if (value != 0 && isShown[value]) {
            return m3VoxChunk_Refuse(chunk, error, m3_errorFormat, "it shows index %d twice",
                                     value);
        }
        isShown[value] = true;
        palette[value].slot = (uint8_t)(k + 1);
    }
    return m3VoxChunk_CheckWhole(chunk, error);
}

// A surface is decoration, so a number that makes no sense is passed over and costs no model.
static void setProperty(float* property, double value) {
    if (value >= -FLT_MAX && value <= FLT_MAX) {
        *property = (float)value;
    }
}

static void readProperty(float* property, m3VoxDictionary dictionary, const char* key) {
    double value = *property;
    if (m3VoxText_Numbers(m3VoxDictionary_Find(dictionary, key), &value, 1)) {
        setProperty(property, value);
    }
}

// Older files give one weight, whose meaning follows the type.
static void setTypeAndWeight(m3VoxLook* look, m3VoxText type, float weight) {
    if (type.length > 0 && type.length < sizeof look->type) {
        size_t underscore = type.bytes[0] == '_';
        memset(look->type, 0, sizeof look->type);
        memcpy(look->type, type.bytes + underscore, type.length - underscore);
    }
    if (strcmp(look->type, "metal") == 0) {
        setProperty(&look->metal, weight);
    } else if (strcmp(look->type, "glass") == 0) {
        setProperty(&look->trans, weight);
    } else if (strcmp(look->type, "emit") == 0) {
        setProperty(&look->emit, weight);
    }
}

static void readTextSurface(m3VoxLook* look, m3VoxChunk* chunk) {
    m3VoxDictionary dictionary = m3VoxChunk_Dictionary(chunk);
    float weight = 0.0f;
    readProperty(&weight, dictionary, "_weight");
    setTypeAndWeight(look, m3VoxDictionary_Find(dictionary, "_type"), weight);
    readProperty(&look->metal, dictionary, "_metal");
    readProperty(&look->rough, dictionary, "_rough");
    readProperty(&look->spec, dictionary, "_spec");
    readProperty(&look->ior, dictionary, "_ior");
    readProperty(&look->trans, dictionary, "_trans");
    readProperty(&look->emit, dictionary, "_emit");
    readProperty(&look->flux, dictionary, "_flux");
}

static void readBinarySurface(m3VoxLook* look, m3VoxChunk* chunk) {
    static const char* const types[] = {"diffuse", "metal", "glass", "emit"};
    uint32_t type = m3VoxChunk_Word(chunk);
    const char* name = types[type < 4 ? type : 0];
    setTypeAndWeight(look, (m3VoxText){name, strlen(name)}, m3VoxChunk_Float(chunk));

    // A float follows for each set bit: plastic, roughness, specular, index, attenuation, power.
    float unused;
    float* properties[] = {&unused, &look->rough, &look->spec, &look->ior, &unused, &look->flux};
    uint32_t bits = m3VoxChunk_Word(chunk);
    for (size_t bit = 0; bit < sizeof properties / sizeof *properties; ++bit) {
        if (bits >> bit & 1) {
            setProperty(properties[bit], m3VoxChunk_Float(chunk));
        }
    }
}

// Ids run from 0 to 255 or from 1 to 256. Either way the odd one out is air.
static m3Result readSurface(m3VoxLook* palette, m3VoxChunk* chunk, m3Error* error) {
    uint32_t id = m3VoxChunk_Word(chunk);
    m3VoxLook* look = &palette[id < 256 ? id : 0];
    if (m3VoxChunk_Is(chunk, "MATL")) {
        readTextSurface(look, chunk);
    } else {
        readBinarySurface(look, chunk);
    }
    return m3VoxChunk_CheckWhole(chunk, error);
}

m3Result m3Vox_ReadPalette(m3Vox* vox, const m3VoxSource* source) {
    for (int32_t i = 1; i < 256; ++i) {
        vox->palette[i] = (m3VoxLook){.slot = (uint8_t)i, .type = "diffuse"};
        setDefaultColour(vox->palette[i].rgba, i);
    }
    m3Result result = m3_success;
    m3VoxChunk rest = source->main, chunk;
    while (result == m3_success && m3VoxChunk_Next(&rest, source->file, &chunk)) {
        if (m3VoxChunk_Is(&chunk, "RGBA")) {
            result = readColours(vox->palette, &chunk, source->error);
        } else if (m3VoxChunk_Is(&chunk, "IMAP")) {
            result = readOrder(vox->palette, &chunk, source->error);
        } else if (m3VoxChunk_Is(&chunk, "MATL") || m3VoxChunk_Is(&chunk, "MATT")) {
            result = readSurface(vox->palette, &chunk, source->error);
        }
    }
    vox->palette[0] = (m3VoxLook){0};
    return result;
}
