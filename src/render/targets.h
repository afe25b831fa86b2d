// The textures that follow the picture's size, and the framebuffers that write them.
#pragma once

#include <epoxy/gl.h>
#include <stdint.h>

enum {
    m3_maxAttachments = 4,
    m3_bloomLevels = 5
};

typedef enum m3TargetName {
    m3_geometryTarget, // albedo, normal, material and velocity
    m3_nearerTarget,   // a copy of its depth, which it can be drawn against
    m3_ghostTarget,
    m3_roundedTarget,
    m3_lightTarget, // diffuse and specular
    m3_otherLightTarget,
    m3_colorTarget,
    m3_historyTarget,
    m3_otherHistoryTarget,
    m3_outputTarget,
    m3_bloomTarget, // the first level, of half the size
    m3_targetCount = m3_bloomTarget + m3_bloomLevels
} m3TargetName;

typedef struct m3Target {
    GLuint framebuffer, colors[m3_maxAttachments], depth;
    int32_t width, height;
} m3Target;

// Frees what they held. It binds textures to the active unit.
void m3ResizeTargets(m3Target targets[m3_targetCount], int32_t width, int32_t height);
void m3FreeTargets(m3Target targets[m3_targetCount]);

void m3Target_Bind(const m3Target* target);

// Binds it, and sets its colours to zero and its depth to the far end.
void m3Target_Clear(const m3Target* target);

void m3Target_CopyDepth(const m3Target* from, const m3Target* to);

// A texture that is filtered, and clamped at its edges.
GLuint m3MakeTexture(GLenum format, int32_t width, int32_t height, const float* rg);
