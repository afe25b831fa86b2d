// The renderer's copy of a world: an actor for each shape, and for each prop that stands for
// something else, such as a rope or a wheel. It notes where things changed, for the shadows.
#pragma once

#include "render/tiles.h"

typedef enum m3FigureKind {
    m3_noFigure,
    m3_cellFigure,    // size.x is a cell's edge
    m3_boxFigure,     // size is the half extents
    m3_capsuleFigure, // the same; it lies along y
    m3_planeFigure,   // y is its normal
    m3_hullFigure,    // convex triangles
    m3_meshFigure,    // triangles with a solid behind them
    m3_sheetFigure,   // triangles with nothing behind them
} m3FigureKind;

// All that decides what space an actor takes. It has no padding.
typedef struct m3Figure {
    m3Pose pose;
    m3FigureKind kind;
    m3Vec3 size;
    uint64_t contentHash, paletteHash;
} m3Figure;

typedef struct m3Corner {
    m3Vec3 point, normal;
} m3Corner;

typedef struct m3Actor {
    m3Figure figure;
    m3Bounds bounds;
    m3ShapeId shape; // null for a prop
    m3BodyId body;
    m3Vec3 velocity, spin; // at its own origin
    m3Vec3 color;
    float tint; // how much of that colour a voxel shape takes
    float roughness, metal;
    m3Tiling tiling;
    uint64_t heatKey;          // of the stress in its tiling
    M3_LIST(m3Corner) corners; // three for each triangle
    GLuint cornerBuffer;
} m3Actor;

typedef struct m3Stage {
    m3TileStore* store;
    M3_LIST(m3Actor) shapes; // by slot
    M3_LIST(m3Actor) props;
    int32_t propCount; // in use
    M3_LIST(m3Bounds) changes;
    M3_LIST(m3ShapeView) views;
    M3_LIST(m3Vec3) points;
} m3Stage;

// Brings the shapes up to date, and starts the list of props again.
void m3Stage_Begin(m3Stage* stage, const m3World* world);

// The next prop. If it has triangles and `*isNew`, the caller lists them and calls `m3Stage_Seal`.
m3Actor* m3Stage_AddProp(m3Stage* stage, m3Figure figure, bool* isNew);
void m3Stage_Seal(m3Stage* stage, m3Actor* actor);

// Removes the props that were not added again.
void m3Stage_End(m3Stage* stage);

// Leaves it empty, and fit for use.
void m3Stage_Free(m3Stage* stage);

static inline int32_t m3Stage_ActorCount(const m3Stage* stage) {
    return stage->shapes.count + stage->props.count;
}

static inline m3Actor* m3Stage_Actor(const m3Stage* stage, int32_t index) {
    return index < stage->shapes.count ? stage->shapes.items + index
                                       : stage->props.items + (index - stage->shapes.count);
}

static inline bool m3HasTriangles(m3FigureKind kind) {
    return kind >= m3_hullFigure;
}

m3Figure m3CapsuleFigure(m3Pos3 from, m3Pos3 to, float radius);
