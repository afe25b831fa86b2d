// What one picture draws, as instances around the eye, grouped by the program that draws them.
#pragma once

#include "render/frame.h"
#include "render/occupancy.h"

// The attributes of shaders/instance.glsl.
typedef struct m3Instance {
    m3Vec3 position;
    float scale;
    m3Quat rotation;
    m3Vec3 lower; // its box, in units of `scale`
    float node;
    m3Vec3 upper;
    float palette;
    m3Vec3 velocity;
    float roughness;
    m3Vec3 spin;
    float metal;
    m3Vec3 color;
    float tint;
    m3Vec3 corner; // a tile's first cell
    float clearance;
} m3Instance;

// Smoke or flame.
typedef struct m3Puff {
    m3Vec3 position;
    float radius;
    m3Vec3 color;
    float opacity;
    float heat, seed;
    float shade;     // the share of sunlight that other puffs stop
    float sunHeight; // along the direction of the sun
} m3Puff;

typedef struct m3PlacedStroke {
    m3Vec3 from;
    float width;
    m3Vec3 to;
    float unused;
    float color[4];
} m3PlacedStroke;

typedef enum m3Batch {
    m3_tileBatch,  // nearest first
    m3_glassBatch, // farthest first
    m3_boxBatch,
    m3_capsuleBatch,
    m3_meshBatch,
    m3_waterBatch,
    m3_instanceBatchCount,
    m3_puffBatch = m3_instanceBatchCount,
    m3_strokeBatch,
    m3_batchCount
} m3Batch;

typedef struct m3Batches {
    m3Pos3 eye;
    M3_LIST(m3Instance) instances[m3_instanceBatchCount];
    M3_LIST(const m3Actor*) meshes; // one for each instance of that batch
    M3_LIST(m3Puff) puffs;
    M3_LIST(m3PlacedStroke) strokes;
    M3_LIST(m3PaintedPlane) planes;
    M3_LIST(m3Lamp) lamps;
    GLuint buffers[m3_batchCount], cubeBuffer, vertexArray;
} m3Batches;

void m3Batches_Start(m3Batches* batches);
void m3Batches_Free(m3Batches* batches);

void m3Batches_Begin(m3Batches* batches, m3Pos3 eye);
void m3Batches_AddStage(m3Batches* batches, const m3Stage* stage, const m3Occupancy* volume);
void m3Batches_AddStroke(m3Batches* batches, m3Stroke stroke);

// Sorts them, and sends them to OpenGL.
void m3Batches_End(m3Batches* batches);

int32_t m3Batches_Count(const m3Batches* batches, m3Batch batch);

// Draws some of a batch with the program in use.
void m3Batches_Draw(const m3Batches* batches, m3Batch batch, int32_t first, int32_t count);

// Draws a triangle over the whole target.
void m3Batches_Cover(const m3Batches* batches);
