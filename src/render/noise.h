#pragma once

#include <epoxy/gl.h>

// A tiling texture of two channels of blue noise, 64 texels a side.
GLuint m3MakeBlueNoise(void);
