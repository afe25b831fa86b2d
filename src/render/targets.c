#include "render/targets.h"

#include "render/failure.h"
#include "render/vector.h"

typedef struct Layout {
    GLenum colors[m3_maxAttachments];
    bool hasDepth;
} Layout;

static const Layout layouts[m3_bloomTarget + 1] = {
    [m3_geometryTarget] = {{GL_RGBA8, GL_RGBA16F, GL_RGBA8, GL_RGBA16F}, true},
    [m3_nearerTarget] = {{0}, true},
    [m3_ghostTarget] = {{0, GL_RGBA16F}, true},
    [m3_roundedTarget] = {{GL_RGBA16F}, false},
    [m3_lightTarget] = {{GL_RGBA16F, GL_RGBA16F}, false},
    [m3_otherLightTarget] = {{GL_RGBA16F, GL_RGBA16F}, false},
    [m3_colorTarget] = {{GL_RGBA16F}, false},
    [m3_historyTarget] = {{GL_RGBA32F}, false},
    [m3_otherHistoryTarget] = {{GL_RGBA32F}, false},
    [m3_outputTarget] = {{GL_RGBA8}, false},
    [m3_bloomTarget] = {{GL_RGBA16F}, false},
};

GLuint m3MakeTexture(GLenum format, int32_t width, int32_t height, const float* rg) {
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    GLenum channels = format == GL_DEPTH_COMPONENT32F ? GL_DEPTH_COMPONENT : GL_RG;
    glTexImage2D(GL_TEXTURE_2D, 0, (GLint)format, width, height, 0, channels, GL_FLOAT, rg);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    return texture;
}

static GLuint attach(const m3Target* target, GLenum attachment, GLenum format) {
    GLuint texture = m3MakeTexture(format, target->width, target->height, NULL);
    glFramebufferTexture2D(GL_FRAMEBUFFER, attachment, GL_TEXTURE_2D, texture, 0);
    return texture;
}

static void makeTarget(m3Target* target, const Layout* layout) {
    glGenFramebuffers(1, &target->framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, target->framebuffer);
    GLenum outputs[m3_maxAttachments] = {GL_NONE};
    for (GLenum i = 0; i < m3_maxAttachments; ++i) {
        if (layout->colors[i]) {
            outputs[i] = GL_COLOR_ATTACHMENT0 + i;
            target->colors[i] = attach(target, outputs[i], layout->colors[i]);
        }
    }
    if (layout->hasDepth) {
        target->depth = attach(target, GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT32F);
    }
    glDrawBuffers(m3_maxAttachments, outputs);
    glReadBuffer(outputs[0]);
    if (glCheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE) {
        m3GiveUp("this OpenGL has no room for a picture of %dx%d", target->width, target->height);
    }
}

void m3ResizeTargets(m3Target targets[m3_targetCount], int32_t width, int32_t height) {
    m3FreeTargets(targets);
    for (int32_t i = 0; i < m3_targetCount; ++i) {
        int32_t halvings = larger(i + 1 - m3_bloomTarget, 0);
        targets[i].width = larger(width >> halvings, 1);
        targets[i].height = larger(height >> halvings, 1);
        makeTarget(targets + i, layouts + smaller(i, m3_bloomTarget));
        m3Target_Clear(targets + i);
    }
}

void m3FreeTargets(m3Target targets[m3_targetCount]) {
    for (int32_t i = 0; i < m3_targetCount; ++i) {
        glDeleteFramebuffers(1, &targets[i].framebuffer);
        glDeleteTextures(m3_maxAttachments, targets[i].colors);
        glDeleteTextures(1, &targets[i].depth);
        targets[i] = (m3Target){0};
    }
}

void m3Target_Bind(const m3Target* target) {
    glBindFramebuffer(GL_FRAMEBUFFER, target->framebuffer);
    glViewport(0, 0, target->width, target->height);
}

void m3Target_Clear(const m3Target* target) {
    m3Target_Bind(target);
    glClearColor(0.0f, 0.0f, 0.0f, 0.0f);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
}

void m3Target_CopyDepth(const m3Target* from, const m3Target* to) {
    glBindFramebuffer(GL_READ_FRAMEBUFFER, from->framebuffer);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, to->framebuffer);
    glBlitFramebuffer(0, 0, from->width, from->height, 0, 0, to->width, to->height,
                      GL_DEPTH_BUFFER_BIT, GL_NEAREST);
}
