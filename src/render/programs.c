#include "render/programs.h"

#include "render/failure.h"

#include <string.h>

enum {
    maxTexts = 10
};

// Each shader is frame.glsl and then these files.
typedef struct Recipe {
    const char *vertex, *fragment;
    const char* defines; // a software rasteriser pays even for a branch that no pixel takes
} Recipe;

#define SCREEN "screen.vert"
#define INSTANCES "instance.glsl instance.vert"
#define SOLID "instance.glsl gbuffer.glsl "
#define TRACED "sky.glsl trace.glsl "

static const Recipe recipes[m3_programCount] = {
    [m3_cellsProgram] = {INSTANCES, SOLID "march.glsl cells.frag", ""},
    [m3_meshProgram] = {INSTANCES, SOLID "mesh.frag", ""},
    [m3_capsuleProgram] = {INSTANCES, SOLID "capsule.frag", ""},
    [m3_planesProgram] = {SCREEN, "gbuffer.glsl planes.frag", ""},
    [m3_roundProgram] = {SCREEN, "round.frag", ""},
    [m3_lightProgram] = {SCREEN, TRACED "light.frag", ""},
    [m3_lampLightProgram] = {SCREEN, TRACED "light.frag", "#define LAMPS\n"},
    [m3_bounceLightProgram] = {SCREEN, TRACED "light.frag", "#define BOUNCE\n"},
    [m3_fullLightProgram] = {SCREEN, TRACED "light.frag", "#define BOUNCE\n#define LAMPS\n"},
    [m3_denoiseProgram] = {SCREEN, "denoise.frag", ""},
    [m3_composeProgram] = {SCREEN, "sky.glsl compose.frag", ""},
    [m3_glassProgram] = {INSTANCES, TRACED "instance.glsl march.glsl glass.frag", ""},
    [m3_waterProgram] = {INSTANCES, TRACED "instance.glsl water.frag", ""},
    [m3_puffProgram] = {TRACED "puff.vert", "puff.frag", ""},
    [m3_ghostProgram] = {SCREEN, "ghost.frag", ""},
    [m3_accumulateProgram] = {SCREEN, "history.glsl accumulate.frag", ""},
    [m3_reprojectProgram] = {SCREEN, "history.glsl reproject.frag", ""},
    [m3_blurProgram] = {SCREEN, "blur.frag", ""},
    [m3_bloomProgram] = {SCREEN, "bloom.frag", ""},
    [m3_finishProgram] = {SCREEN, "finish.frag", ""},
    [m3_buffersProgram] = {SCREEN, "trace.glsl buffers.frag", ""},
    [m3_strokeProgram] = {"stroke.vert", "stroke.frag", ""},
    [m3_labelsProgram] = {SCREEN, "labels.frag", ""},
};

static const char* const samplers[m3_unitCount] = {
    "source",         "depthBuffer",   "albedoBuffer",  "normalBuffer",   "materialBuffer",
    "velocityBuffer", "roundedBuffer", "diffuseBuffer", "specularBuffer", "historyBuffer",
    "bloomBuffer",    "blueNoise",     "smokeShade",    "pageDirectory",  "pageAtlas",
    "nodeAtlas",      "brickAtlas",    "paletteAtlas",
};

// Finds the file that a list of names starts with.
static const m3ShaderFile* firstOf(const char* names) {
    for (const m3ShaderFile* file = m3ShaderFiles; file->name; ++file) {
        if (strncmp(file->name, names, strlen(file->name)) == 0) {
            return file;
        }
    }
    m3GiveUp("the shader %s was not built in", names);
}

static void attach(GLuint program, GLenum kind, const char* names, const char* defines) {
    const m3ShaderFile* file = firstOf("frame.glsl");
    const char* texts[maxTexts] = {"#version 330 core\n", defines, (const char*)file->text};
    GLint sizes[maxTexts] = {-1, -1, (GLint)file->size};
    int count = 3;
    for (; *names && count < maxTexts; ++count) {
        file = firstOf(names);
        texts[count] = (const char*)file->text;
        sizes[count] = (GLint)file->size;
        names += strlen(file->name);
        names += strspn(names, " ");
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
        m3GiveUp("this OpenGL cannot compile %s: %s", file->name, log);
    }
}

static void build(GLuint program, const Recipe* recipe) {
    attach(program, GL_VERTEX_SHADER, recipe->vertex, recipe->defines);
    attach(program, GL_FRAGMENT_SHADER, recipe->fragment, recipe->defines);
    glLinkProgram(program);
    GLint isLinked = 0;
    glGetProgramiv(program, GL_LINK_STATUS, &isLinked);
    if (!isLinked) {
        char log[m3_failureSize / 2];
        glGetProgramInfoLog(program, sizeof log, NULL, log);
        m3GiveUp("this OpenGL cannot link a shader: %s", log);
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
