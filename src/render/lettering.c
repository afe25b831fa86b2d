#include "render/lettering.h"

#include "render/failure.h"
#include "render/targets.h"
#include "render/vector.h"

#include <string.h>

enum {
    margin = 8, // around the captions, in pixels
    replacementCharacter = 0xfffd
};

#define LINE_SPACING 1.25f

static void findFonts(m3Lettering* lettering) {
    if (FT_Init_FreeType(&lettering->library) != 0) {
        m3GiveUp("the renderer is out of memory");
    }
    FcConfig* config = lettering->config = FcInitLoadConfigAndFonts();
    FcPattern* pattern = FcNameParse((const FcChar8*)"sans-serif");
    FcResult result;
    if (config && pattern && FcConfigSubstitute(config, pattern, FcMatchPattern)) {
        FcDefaultSubstitute(pattern);
        lettering->fonts = FcFontSort(config, pattern, FcTrue, NULL, &result);
    }
    FcPatternDestroy(pattern);
    M3_RESIZE(lettering->faces, lettering->fonts ? lettering->fonts->nfont : 0);
}

// Null if the font lacks the character, or cannot be opened.
static FT_Face faceWith(m3Lettering* lettering, int32_t font, FcChar32 character) {
    const FcPattern* pattern = lettering->fonts->fonts[font];
    FcCharSet* characters;
    if (FcPatternGetCharSet(pattern, FC_CHARSET, 0, &characters) != FcResultMatch ||
        !FcCharSetHasChar(characters, character)) {
        return NULL;
    }
    FT_Face* face = lettering->faces.items + font;
    FcChar8* path;
    int index = 0;
    if (!*face && FcPatternGetString(pattern, FC_FILE, 0, &path) == FcResultMatch) {
        FcPatternGetInteger(pattern, FC_INDEX, 0, &index);
        FT_New_Face(lettering->library, (const char*)path, index, face);
    }
    return *face;
}

// It lasts until the next call. Null if no font has the character.
static FT_GlyphSlot findGlyph(m3Lettering* lettering, FcChar32 character, int32_t size) {
    for (int32_t font = 0; font < lettering->faces.count; ++font) {
        FT_Face face = faceWith(lettering, font, character);
        if (face && FT_Set_Pixel_Sizes(face, 0, (FT_UInt)size) == 0 &&
            FT_Load_Char(face, character, FT_LOAD_RENDER | FT_LOAD_NO_BITMAP) == 0) {
            return face->glyph;
        }
    }
    return NULL;
}

// Takes the next character off a text.
static FT_GlyphSlot takeGlyph(m3Lettering* lettering, const char** text, int32_t size) {
    FcChar32 character;
    int length = FcUtf8ToUcs4((const FcChar8*)*text, &character, FC_UTF8_MAX_LEN);
    *text += larger(length, 1);
    FT_GlyphSlot glyph =
        length > 0 ? findGlyph(lettering, character < ' ' ? ' ' : character, size) : NULL;
    return glyph ? glyph : findGlyph(lettering, replacementCharacter, size);
}

static int32_t advanceOf(FT_GlyphSlot glyph) {
    return glyph ? (int32_t)(glyph->advance.x / 64) : 0;
}

static int32_t widthOfWord(m3Lettering* lettering, const char* text, int32_t size, int32_t limit) {
    int32_t width = 0;
    while (*text && *text != ' ' && *text != '\n' && width <= limit) {
        width += advanceOf(takeGlyph(lettering, &text, size));
    }
    return width;
}

// `x` and `y` are the pen's place on the baseline.
static void stamp(m3Lettering* lettering, FT_GlyphSlot glyph, int32_t x, int32_t y,
                  uint32_t color) {
    const FT_Bitmap* bitmap = &glyph->bitmap;
    const uint32_t ink[4] = {color >> 16, color >> 8 & 0xff, color & 0xff, 0xff};
    int32_t left = x + glyph->bitmap_left, top = y - glyph->bitmap_top;
    int32_t right = smaller(left + (int32_t)bitmap->width, lettering->width);
    int32_t bottom = smaller(top + (int32_t)bitmap->rows, lettering->height);
    for (int32_t row = larger(top, 0); row < bottom; ++row) {
        for (int32_t column = larger(left, 0); column < right; ++column) {
            uint32_t cover = bitmap->buffer[(row - top) * bitmap->pitch + column - left];
            uint8_t* pixel = lettering->sheet.items + 4 * (size_t)(row * lettering->width + column);
            for (int i = 0; i < 4; ++i) {
                pixel[i] = (uint8_t)((ink[i] * cover + pixel[i] * (255 - cover)) / 255);
            }
        }
    }
}

// A caption wraps at the picture's edge. Returns the top of the line after the last.
static int32_t paint(m3Lettering* lettering, const m3Label* label, int32_t left, int32_t top) {
    int32_t size = label->size, lineHeight = (int32_t)(LINE_SPACING * (float)size);
    int32_t x = left, shadow = larger(size / 16, 1);
    for (const char* text = label->text; *text && top < lettering->height;) {
        int32_t room = lettering->width - margin - x - size / 2;
        if (*text == '\n' || (label->isCaption && *text == ' ' &&
                              widthOfWord(lettering, text + 1, size, room) > room)) {
            text += 1;
            x = left;
            top += lineHeight;
        } else if (x > lettering->width) {
            text += strcspn(text, label->isCaption ? " \n" : "\n");
        } else {
            FT_GlyphSlot glyph = takeGlyph(lettering, &text, size);
            if (glyph) {
                stamp(lettering, glyph, x + shadow, top + size + shadow, 0x000000);
                stamp(lettering, glyph, x, top + size, label->color);
            }
            x += advanceOf(glyph);
        }
    }
    return top + lineHeight;
}

void m3Lettering_Paint(m3Lettering* lettering, const m3Shot* shot, int32_t width, int32_t height) {
    if (!lettering->library) {
        findFonts(lettering);
        lettering->texture = m3MakeTexture(GL_RGBA8, 1, 1, NULL);
    }
    lettering->width = width;
    lettering->height = height;
    M3_RESIZE(lettering->sheet, 0);
    M3_RESIZE(lettering->sheet, 4 * width * height);

    int32_t captionTop = margin;
    for (int32_t i = 0; i < shot->labelCount; ++i) {
        const m3Label* label = shot->labels + i;
        if (!label->isCaption) {
            paint(lettering, label, label->x, label->y);
        } else if (captionTop < height) {
            captionTop = paint(lettering, label, margin, captionTop);
        }
    }
    glBindTexture(GL_TEXTURE_2D, lettering->texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                 lettering->sheet.items);
}

void m3Lettering_Free(m3Lettering* lettering) {
    if (lettering->library) {
        FT_Done_FreeType(lettering->library); // and its faces
    }
    if (lettering->fonts) {
        FcFontSetDestroy(lettering->fonts);
    }
    if (lettering->config) {
        FcConfigDestroy(lettering->config);
    }
    glDeleteTextures(1, &lettering->texture);
    free(lettering->faces.items);
    free(lettering->sheet.items);
}
