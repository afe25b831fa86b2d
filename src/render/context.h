// An OpenGL 3.3 core context that needs no display, through EGL.
#pragma once

#include <stdbool.h>

typedef struct m3Context {
    void *display, *context; // null for none
} m3Context;

// Returns null, or what is missing and what to install.
const char* m3Context_Create(m3Context* context);
void m3Context_Destroy(m3Context* context);
void m3Context_MakeCurrent(const m3Context* context);

// The same answer for a context that the host has made current.
const char* m3CheckCurrentContext(void);
