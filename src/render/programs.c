#include "render/programs.h"

#include "render/failure.h"

#include <string.h>

enum {
    maxFiles = 6
};

// Each shader is frame.glsl and then these files.
typedef struct Recipe {
    const char* vertex[maxFiles];
    const char* fragment[maxFiles];
} Recipe;

#define SCREEN                                                                                     \
    { "screen.vert" }
#define INSTANCES                                                                                  \
    { "instance.glsl", "instance.vert" }

static const Recipe recipes[m3_programCount] = {
    [m3_cellsProgram] = {INSTANCES, {"instance.glsl", "gbuffer.glsl", "march.glsl", "cells.frag"}},
    [m3_meshProgram] = {INSTANCES, {"instance.glsl", "gbuffer.glsl", "mesh.frag"}},
    [m3_capsuleProgram] = {INSTANCES, {"instance.glsl", "gbuffer.glsl", "capsule.frag"}},
    [m3_planesProgram] = {SCREEN, {"gbuffer.glsl", "planes.frag"}},
    [m3_roundProgram] = {SCREEN, {"round.frag"}},
    [m3_lightProgram] = {SCREEN, {"sky.glsl", "trace.glsl", "light.frag"}},
    [m3_denoiseProgram] = {SCREEN, {"denoise.frag"}},
    [m3_composeProgram] = {SCREEN, {"sky.glsl", "compose.frag"}},
    [m3_glassProgram] = {INSTANCES,
                         {"instance.glsl", "sky.glsl", "trace.glsl", "march.glsl", "glass.frag"}},
    [m3_waterProgram] = {INSTANCES, {"instance.glsl", "sky.glsl", "trace.glsl", "water.frag"}},
    [m3_puffProgram] = {{"sky.glsl", "trace.glsl", "puff.vert"}, {"puff.frag"}},
    [m3_ghostProgram] = {SCREEN, {"ghost.frag"}},
    [m3_accumulateProgram] = {SCREEN, {"history.glsl", "accumulate.frag"}},
    [m3_reprojectProgram] = {SCREEN, {"history.glsl", "reproject.frag"}},
    [m3_blurProgram] = {SCREEN, {"blur.frag"}},
    [m3_bloomProgram] = {SCREEN, {"bloom.frag"}},
    [m3_finishProgram] = {SCREEN, {"finish.frag"}},
    [m3_buffersProgram] = {SCREEN, {"trace.glsl", "buffers.frag"}},
    [m3_strokeProgram] = {{"stroke.vert"}, {"stroke.frag"}},
};

static const char* const samplers[m3_unitCount] = {
    "source",         "depthBuffer",   "albedoBuffer",  "normalBuffer",   "materialBuffer",
    "velocityBuffer", "roundedBuffer", "diffuseBuffer", "specularBuffer", "historyBuffer",
    "bloomBuffer",    "blueNoise",     "pageDirectory", "pageAtlas",      "nodeAtlas",
    "brickAtlas",     "paletteAtlas",
};

static const m3ShaderFile* fileNamed(const char* name) {
    for (const m3ShaderFile* file = m3ShaderFiles; file->name; ++file) {
        if (strcmp(file->name, name) == 0) {
            return file;
        }
    }
    m3Fail("the shader %s was not built in", name);
}

static void attach(GLuint program, GLenum kind, const char* const names[maxFiles]) {
    const char* texts[maxFiles + 2] = {"#version 330 core\n"};
    GLint sizes[maxFiles + 2] = {-1};
    const m3ShaderFile* file = NULL;
    int count = 1;
    for (int i = -1; i < maxFiles && (i < 0 || names[i]); ++i, ++count) {
        file = fileNamed(i < 0 ? "frame.glsl" : names[i]);
        texts[count] = (const char*)file->text;
        sizes[count] = (GLint)file->size;
    }
    GLuint shader = glCreateShader(kind);
    glShaderSource(shader, count, texts, sizes);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glDeleteShader(shader); // which waits for the program's end
    GLint isCompiled = 0;
    glGetShaderiv(shader, GL_COMPILE_STATUS, &isCompiled);
    if (!isCompiled) {
        char log[m3_failureSize / 2];
        glGetShaderInfoLog(shader, sizeof log, NULL, log);
        m3Fail("this OpenGL cannot compile %s: %s", file->name, log);
    }
}

static void build(GLuint program, const Recipe* recipe) {
    attach(program, GL_VERTEX_SHADER, recipe->vertex);
    attach(program, GL_FRAGMENT_SHADER, recipe->fragment);
    glLinkProgram(program);
    GLint isLinked = 0;
    glGetProgramiv(program, GL_LINK_STATUS, &isLinked);
    if (!isLinked) {
        char log[m3_failureSize / 2];
        glGetProgramInfoLog(program, sizeof log, NULL, log);
        m3Fail("this OpenGL cannot link a shader: %s", log);
    }
    glUseProgram(program);
    for (GLint unit = 0; unit < m3_unitCount; ++unit) {
        glUniform1i(glGetUniformLocation(program, samplers[unit]), unit);
    }
}

void m3Programs_Use(m3Programs* programs, m3Program program, float amount) {
    GLuint* name = programs->names + program;
    if (!*name) {
        *name = glCreateProgram();
        build(*name, recipes + program);
    }
    glUseProgram(*name);
    glUniform1f(glGetUniformLocation(*name, "amount"), amount);
}

void m3Programs_Free(m3Programs* programs) {
    for (int i = 0; i < m3_programCount; ++i) {
        glDeleteProgram(programs->names[i]);
    }
}
