// The shader programs, each compiled when it is first used, and the texture units that they read.
#pragma once

#include <epoxy/gl.h>

typedef enum m3Program {
    m3_cellsProgram,
    m3_meshProgram,
    m3_capsuleProgram,
    m3_planesProgram,
    m3_roundProgram,
    m3_lightProgram,
    m3_lampLightProgram,
    m3_bounceLightProgram,
    m3_fullLightProgram,
    m3_denoiseProgram,
    m3_composeProgram,
    m3_glassProgram,
    m3_waterProgram,
    m3_puffProgram,
    m3_ghostProgram,
    m3_accumulateProgram,
    m3_reprojectProgram,
    m3_blurProgram,
    m3_bloomProgram,
    m3_finishProgram,
    m3_buffersProgram,
    m3_strokeProgram,
    m3_labelsProgram,
    m3_programCount
} m3Program;

typedef enum m3Unit {
    m3_sourceUnit,
    m3_depthUnit,
    m3_albedoUnit,
    m3_normalUnit,
    m3_materialUnit,
    m3_velocityUnit,
    m3_roundedUnit,
    m3_diffuseUnit,
    m3_specularUnit,
    m3_historyUnit,
    m3_bloomUnit,
    m3_noiseUnit,
    m3_shadeUnit,
    m3_directoryUnit,
    m3_pageUnit,
    m3_nodeUnit,
    m3_brickUnit,
    m3_paletteUnit,
    m3_unitCount
} m3Unit;

typedef struct m3Programs {
    GLuint names[m3_programCount];
} m3Programs;

// `amount` goes to the uniform of that name, if the program has one.
void m3Programs_Use(m3Programs* programs, m3Program program, float amount);
void m3Programs_Free(m3Programs* programs);

static inline void m3SelectUnit(m3Unit unit) {
    glActiveTexture(GL_TEXTURE0 + unit);
}

static inline void m3BindUnit(m3Unit unit, GLuint texture) {
    m3SelectUnit(unit);
    glBindTexture(GL_TEXTURE_2D, texture);
}

// The files of shaders/, compiled in by the build. The last entry's name is null.
typedef struct m3ShaderFile {
    const char* name;
    const unsigned char* text;
    size_t size;
} m3ShaderFile;

extern const m3ShaderFile m3ShaderFiles[];
