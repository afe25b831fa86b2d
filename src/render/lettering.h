// Text over a picture. Fontconfig finds a font for each character, and FreeType draws it.
// Characters run from left to right, and are not shaped.
#pragma once

#include "render/list.h"
#include "render/renderer.h"

#include <epoxy/gl.h>
#include <fontconfig/fontconfig.h>
#include <freetype/freetype.h>

typedef struct m3Lettering {
    FT_Library library; // null until the first label
    FcConfig* config;
    FcFontSet* fonts;       // the best first
    M3_LIST(FT_Face) faces; // for each font, once it has been needed
    M3_LIST(uint8_t) sheet; // RGBA times its opacity, from the top row
    int32_t width, height;
    GLuint texture;
} m3Lettering;

// Paints a shot's labels on a clear texture of the picture's size, bound to the active unit.
void m3Lettering_Paint(m3Lettering* lettering, const m3Shot* shot, int32_t width, int32_t height);

void m3Lettering_Free(m3Lettering* lettering);
