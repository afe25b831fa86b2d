// The renderer. It reads worlds through the public API alone, and needs an OpenGL 3.3 core context
// to be current in every call. Calls that draw go inside m3Attempt. docs/rendering.md has the
// passes.
#pragma once

#include <mortar/mortar.h>

enum {
    m3_maxLamps = 16,
    m3_maxPlanes = 8
};

typedef enum m3View {
    m3_litView,
    // One buffer alone. shaders/buffers.frag has the same numbers.
    m3_albedoView,
    m3_normalView,
    m3_roundedView,
    m3_depthView,
    m3_materialView,
    m3_velocityView,
    m3_volumeView,
    m3_noisyView,
    m3_diffuseView,
    m3_shadowView,
    m3_specularView,
    m3_bloomView,
    // Lit, in colours that show the engine's state.
    m3_contactsView,
    m3_sleepView,
    m3_islandsView,
    m3_stressView,
} m3View;

typedef enum m3Pass {
    m3_readPass,
    m3_volumePass,
    m3_geometryPass,
    m3_roundPass,
    m3_lightPass,
    m3_denoisePass,
    m3_composePass,
    m3_transparentPass,
    m3_resolvePass,
    m3_blurPass,
    m3_bloomPass,
    m3_finishPass,
    m3_passCount
} m3Pass;

typedef struct m3Quality {
    int32_t skyRays;
    int32_t traceSteps; // beside solid cells, after which a ray counts as stopped
    int32_t denoiseRounds;
    float volumeDetail; // the volume's cells between the eye and its target
    bool hasBounce;     // reflections are traced, and sunlight bounces
    bool hasRounding, hasBlur;
} m3Quality;

typedef struct m3Camera {
    m3Pos3 position, target;
    float fieldOfView; // from bottom to top, in radians
} m3Camera;

typedef struct m3Lamp {
    m3Pos3 position;
    m3Vec3 light; // at 1 m
    float radius;
} m3Lamp;

// A point has both ends in one place.
typedef struct m3Stroke {
    m3Pos3 from, to;
    uint32_t color;
    float width; // in pixels
} m3Stroke;

// A caption has no place of its own: each goes under the last, from the picture's top left.
typedef struct m3Label {
    const char* text;   // UTF-8
    int32_t x, y, size; // in pixels, from the top left
    uint32_t color;
    bool isCaption;
} m3Label;

typedef struct m3Shot {
    const m3World* world;
    const m3World* ghost; // or null
    m3Camera camera;
    m3Quality quality;
    m3View view;
    int32_t samples;
    bool isCut;   // nothing of the last picture is kept
    bool isTimed; // waits for each pass, to time it
    m3Vec3 sunDirection, sunLight;
    float sunSpread, skyStrength, exposure;
    float shutter; // in seconds
    const m3Lamp* lamps;
    const m3Stroke* strokes;
    const m3Label* labels;
    int32_t lampCount, strokeCount, labelCount;
} m3Shot;

typedef struct m3RenderStats {
    double milliseconds[m3_passCount]; // of the last timed shot
    int32_t samples;                   // in the picture
    int32_t tiles, bricks, storedBricks, pages;
    int64_t brickUploads; // over its life
    size_t textureBytes;  // of the scene, without the buffers that follow the picture's size
    float volumeCellSize;
} m3RenderStats;

typedef struct m3Renderer m3Renderer;

// Null if there is no memory. It touches OpenGL only when it draws.
m3Renderer* m3CreateRenderer(void);
void m3DestroyRenderer(m3Renderer* renderer);

void m3Renderer_Draw(m3Renderer* renderer, const m3Shot* shot, int32_t width, int32_t height);

// These three are of the last picture. Rows are read from the bottom up.
void m3Renderer_ReadColors(const m3Renderer* renderer, uint8_t* rgb);

// At a pixel: the depth along the camera's axis, or infinity, and then the normal.
void m3Renderer_ReadSurface(const m3Renderer* renderer, int32_t x, int32_t y, float surface[4]);

// Copies it to a rectangle of the context's window: x, y, width and height, from the bottom left.
void m3Renderer_Present(const m3Renderer* renderer, const int32_t rectangle[4]);

m3RenderStats m3Renderer_GetStats(const m3Renderer* renderer);
