// The uniform block of shaders/frame.glsl, laid out by std140.
#pragma once

#include "render/renderer.h"

// The far end of the depth buffer, in metres.
#define M3_FAR 1048576.0f

typedef struct m3PaintedPlane {
    m3Plane face;
    m3Vec3 color;
    float unused;
} m3PaintedPlane;

typedef struct m3FrameBlock {
    m3Vec3 right;
    float exposure;
    m3Vec3 up;
    float shutter;
    m3Vec3 forward;
    float focus; // from the eye to its target
    m3Vec3 lastRight;
    float elapsed; // since the last sample, in seconds
    m3Vec3 lastUp;
    float time;
    m3Vec3 lastForward;
    float historyWeight;
    m3Vec3 lastEye;
    float skyStrength;
    m3Vec3 sunDirection;
    float sunSpread;
    m3Vec3 sunColor;
    float volumeCell;
    m3Vec3 volumeEye;
    int32_t planeCount;
    m3Vec3 volumeLower;
    int32_t lampCount;
    m3Vec3 volumeUpper;
    int32_t sampleIndex;
    m3Vec3 patternEye; // the eye's place, wrapped to what a float can hold
    int32_t skyRays;
    float lens[2], lastLens[2]; // the slopes of the view's sides
    float screen[2], jitter[2]; // in pixels
    int32_t traceSteps, view, unused[2];
    m3Plane shadeAxes[2]; // from a point to its place in the smoke's shadow map
    m3PaintedPlane planes[m3_maxPlanes];
    m3Sphere lampPlaces[m3_maxLamps];
    struct {
        m3Vec3 light;
        float unused;
    } lampColors[m3_maxLamps];
} m3FrameBlock;
