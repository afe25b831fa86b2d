// A cell of the volume is solid if its centre is inside an actor. What is thinner than a cell would
// slip between the centres, so it is thickened, or takes each cell that it reaches into.
// Lengths here are in the volume's cells.
#include "render/voxelize.h"

#include "render/vector.h"

#include <float.h>

enum {
    maxFaces = 2 * M3_MAX_HULL_POINTS
};

typedef struct Solid Solid;

// At most the distance to the surface, and negative inside.
typedef float DistanceFn(const Solid* solid, m3Vec3 local);

struct Solid {
    m3Vec3 origin; // in the volume
    m3Quat rotation;
    DistanceFn* distance;
    m3Vec3 size;
    const m3Plane* faces;
    int32_t faceCount;
    const m3DrawnBrick* brick; // whose cells are size.x a side
};

static float toBox(const Solid* box, m3Vec3 local) {
    m3Vec3 gap = minus(absolute(local), box->size);
    return fmaxf(gap.x, fmaxf(gap.y, gap.z));
}

static float toCapsule(const Solid* capsule, m3Vec3 local) {
    local.y = fmaxf(fabsf(local.y) - (capsule->size.y - capsule->size.x), 0.0f);
    return length(local) - capsule->size.x;
}

static float toHull(const Solid* hull, m3Vec3 local) {
    float distance = -FLT_MAX;
    for (int32_t i = 0; i < hull->faceCount; ++i) {
        float height = dot(hull->faces[i].normal, local) - hull->faces[i].offset;
        distance = height > distance ? height : distance;
    }
    return distance;
}

static bool isOpaqueAt(const m3DrawnBrick* brick, m3Vec3 cell) {
    // The offset makes the conversion round down, for all that are near enough to matter.
    int32_t x = (int32_t)(cell.x + 64.0f) - 64, y = (int32_t)(cell.y + 64.0f) - 64,
            z = (int32_t)(cell.z + 64.0f) - 64;
    return ((x | y | z) & ~7) == 0 && (brick->opaque[z][y] >> x & 1);
}

// It looks no farther than the sides of the brick's cell that the point is in.
static float toBrick(const Solid* solid, m3Vec3 local) {
    m3Vec3 cell = times(1.0f / solid->size.x, local);
    m3Vec3 within = absolute(
        minus(cell, (m3Vec3){floorf(cell.x) + 0.5f, floorf(cell.y) + 0.5f, floorf(cell.z) + 0.5f}));
    float distance = solid->size.x * (0.5f - fmaxf(within.x, fmaxf(within.y, within.z)));
    return isOpaqueAt(solid->brick, cell) ? -distance : distance;
}

// Over the diagonal of the centres in a cube: below -1 all are inside, and above 1 none is.
static float sideOf(const Solid* solid, int32_t x, int32_t y, int32_t z, int32_t side) {
    m3Vec3 center = plus(fromCells((const int32_t[]){x, y, z}), splat(0.5f * (float)side));
    float distance =
        solid->distance(solid, unrotate(solid->rotation, minus(center, solid->origin)));
    return distance / (0.8661f * (float)(side - 1));
}

static m3CellRange partOf(const m3CellRange* cells, int32_t x, int32_t y, int32_t z, int32_t side) {
    const int32_t corner[3] = {x, y, z};
    m3CellRange part;
    for (int axis = 0; axis < 3; ++axis) {
        part.lower[axis] = larger(cells->lower[axis], corner[axis]);
        part.upper[axis] = smaller(cells->upper[axis], corner[axis] + side - 1);
    }
    return part;
}

static void fillWords(m3Occupancy* volume, const Solid* solid, const m3CellRange* cells) {
    float scale = solid->brick ? 1.0f / solid->size.x : 1.0f;
    m3Vec3 stepX = unrotate(solid->rotation, (m3Vec3){scale, 0.0f, 0.0f});
    m3Vec3 stepY = unrotate(solid->rotation, (m3Vec3){0.0f, scale, 0.0f});
    m3Vec3 stepZ = unrotate(solid->rotation, (m3Vec3){0.0f, 0.0f, scale});
    M3_FOR_CUBES(x, y, z, *cells, 4) {
        float side = solid->brick && solid->size.x < 6.0f ? 0.0f : sideOf(solid, x, y, z, 4);
        uint64_t bits = side < -1.0f ? UINT64_MAX : 0;
        if (fabsf(side) <= 1.0f) {
            m3Vec3 first =
                minus(plus(fromCells((const int32_t[]){x, y, z}), splat(0.5f)), solid->origin);
            first = times(scale, unrotate(solid->rotation, first));
            m3CellRange word = partOf(cells, x, y, z, 4);
            M3_FOR_CUBES(i, j, k, word, 1) {
                m3Vec3 local =
                    along(along(along(first, (float)(k - z), stepZ), (float)(j - y), stepY),
                          (float)(i - x), stepX);
                bool isInside = solid->brick ? isOpaqueAt(solid->brick, local)
                                             : solid->distance(solid, local) <= 0.0f;
                bits |= isInside ? m3BitOf(i, j, k) : 0;
            }
        }
        m3Occupancy_SetBits(volume, x, y, z, bits);
    }
}

static void fillSolid(m3Occupancy* volume, const Solid* solid, const m3CellRange* cells) {
    M3_FOR_CUBES(x, y, z, *cells, m3_pageSide) {
        if (!volume->isDirty.items[m3PageOf(x, y, z)]) {
            continue;
        }
        float side = sideOf(solid, x, y, z, m3_pageSide);
        if (side < -1.0f) {
            m3Occupancy_FillPage(volume, x, y, z);
        } else if (side <= 1.0f) {
            m3CellRange page = partOf(cells, x, y, z, m3_pageSide);
            fillWords(volume, solid, &page);
        }
    }
}

static bool holds(const m3CellRange* cells, m3Vec3 point) {
    for (int axis = 0; axis < 3; ++axis) {
        float place = component(point, axis);
        if (!(place >= (float)cells->lower[axis] && place < (float)(cells->upper[axis] + 1))) {
            return false;
        }
    }
    return true;
}

static void setCell(m3Occupancy* volume, m3Vec3 point) {
    if (holds(&volume->dirty, point)) {
        int32_t x = (int32_t)point.x, y = (int32_t)point.y, z = (int32_t)point.z;
        m3Occupancy_SetBits(volume, x, y, z, m3BitOf(x, y, z));
    }
}

// For a brick whose cells are smaller than the volume's. They go in cubes of up to half a cell.
static void scatterBrick(m3Occupancy* volume, const Solid* solid) {
    float size = solid->size.x;
    int32_t side = size > 0.3f ? 1 : size > 0.15f ? 2 : size > 0.07f ? 4 : 8;
    for (int32_t z = 0; z < M3_BRICK_SIDE; z += side) {
        for (int32_t y = 0; y < M3_BRICK_SIDE; y += side) {
            uint32_t row = 0;
            for (int32_t i = 0; i < side * side; ++i) {
                row |= solid->brick->opaque[z + i / side][y + i % side];
            }
            for (int32_t x = 0; row >> x; x += side) {
                if (row >> x & ((1u << side) - 1)) {
                    m3Vec3 center =
                        plus(fromCells((const int32_t[]){x, y, z}), splat(0.5f * (float)side));
                    setCell(volume, along(solid->origin, size, rotate(solid->rotation, center)));
                }
            }
        }
    }
}

static bool hasSmallCells(const m3Occupancy* volume, const m3Actor* actor) {
    return actor->figure.size.x < 0.99f * volume->cellSize;
}

static void fillBricks(m3Occupancy* volume, m3TileStore* store, const m3Actor* actor, Solid solid) {
    const m3Vec3 shapeOrigin = solid.origin;
    float size = solid.size.x;
    for (int32_t i = 0; i < actor->tiling.bricks.count; ++i) {
        const m3PlacedBrick* placed = actor->tiling.bricks.items + i;
        const m3DrawnBrick* brick = m3Atlas_Item(&store->bricks, placed->slot);
        m3Vec3 lower = {brick->lower[0], brick->lower[1], brick->lower[2]};
        m3Vec3 upper = {brick->upper[0], brick->upper[1], brick->upper[2]};
        solid.origin = along(shapeOrigin, M3_BRICK_SIDE * size,
                             rotate(solid.rotation, fromCells(placed->place)));
        m3Vec3 center =
            along(solid.origin, 0.5f * size, rotate(solid.rotation, plus(lower, upper)));
        m3Vec3 half = turnedExtents(solid.rotation, times(0.5f * size, minus(upper, lower)));
        m3CellRange cells;
        if (m3Occupancy_DirtyCells(volume, minus(center, half), plus(center, half), &cells)) {
            solid.brick = m3Tiling_Brick(&actor->tiling, store, placed->slot);
            if (hasSmallCells(volume, actor)) {
                scatterBrick(volume, &solid);
            } else {
                fillSolid(volume, &solid, &cells);
            }
        }
    }
}

// In each column of cells along the axis that a triangle faces most, it takes the two cells behind
// it, or for a sheet the one that it passes through.
static void fillTriangle(m3Occupancy* volume, const m3Vec3 corners[3], bool isSheet) {
    m3CellRange cells;
    m3Vec3 lower = lowest(corners[0], lowest(corners[1], corners[2])),
           upper = highest(corners[0], highest(corners[1], corners[2]));
    if (!m3Occupancy_DirtyCells(volume, minus(lower, splat(2.0f)), plus(upper, splat(2.0f)),
                                &cells)) {
        return;
    }
    m3Vec3 normal = cross(minus(corners[1], corners[0]), minus(corners[2], corners[0]));
    m3Vec3 size = absolute(normal);
    int axis = size.x > size.y && size.x > size.z ? 0 : size.y > size.z ? 1 : 2;
    float facing = component(normal, axis);
    if (facing == 0.0f) {
        return;
    }
    m3Vec3 back = times(facing > 0.0f ? -1.0f : 1.0f, (m3Vec3){axis == 0, axis == 1, axis == 2});
    m3Vec3 inward[3];
    for (int k = 0; k < 3; ++k) {
        inward[k] = unit(cross(normal, minus(corners[(k + 1) % 3], corners[k])));
    }
    cells.upper[axis] = cells.lower[axis];
    M3_FOR_CUBES(x, y, z, cells, 1) {
        m3Vec3 point = plus(fromCells((const int32_t[]){x, y, z}), splat(0.5f));
        point = along(point, dot(normal, minus(point, corners[0])) / fabsf(facing), back);
        bool isInside = true;
        for (int k = 0; k < 3; ++k) {
            isInside &= dot(inward[k], minus(point, corners[k])) > -0.01f;
        }
        if (isInside) {
            setCell(volume, along(point, isSheet ? 0.0f : 0.5f, back));
            setCell(volume, along(point, isSheet ? 0.0f : 1.5f, back));
        }
    }
}

static void fillTriangles(m3Occupancy* volume, const m3Actor* actor, const Solid* solid) {
    m3Vec3 corners[3];
    for (int32_t i = 0; i < actor->corners.count; ++i) {
        m3Vec3 offset = rotate(solid->rotation, actor->corners.items[i].point);
        corners[i % 3] = along(solid->origin, 1.0f / volume->cellSize, offset);
        if (i % 3 == 2) {
            fillTriangle(volume, corners, actor->figure.kind == m3_sheetFigure);
        }
    }
}

// A face's triangles are next to each other in the list.
static int32_t listFaces(const m3Actor* actor, float scale, m3Plane faces[maxFaces]) {
    int32_t count = 0;
    for (int32_t i = 0; i < actor->corners.count && count < maxFaces; i += 3) {
        const m3Corner* triangle = actor->corners.items + i;
        m3Corner corner = {triangle[0].point,
                           normalOf(triangle[0].point, triangle[1].point, triangle[2].point)};
        if (count == 0 || dot(corner.normal, faces[count - 1].normal) < 0.9999f) {
            faces[count++] = (m3Plane){corner.normal, scale * dot(corner.normal, corner.point)};
        }
    }
    return count;
}

#define LEAST_HALF_EXTENT 0.55f

void m3Voxelize(m3Occupancy* volume, m3TileStore* store, const m3Actor* actor) {
    const m3Figure* figure = &actor->figure;
    float scale = 1.0f / volume->cellSize;
    m3Vec3 lower = along(splat(-2.0f), scale, between(volume->origin, actor->bounds.lower));
    m3Vec3 upper = along(splat(2.0f), scale, between(volume->origin, actor->bounds.upper));
    m3CellRange cells;
    if (figure->kind == m3_noFigure || figure->kind == m3_planeFigure ||
        !m3Occupancy_DirtyCells(volume, lower, upper, &cells)) {
        return;
    }
    Solid solid = {.origin = times(scale, between(volume->origin, figure->pose.position)),
                   .rotation = figure->pose.rotation,
                   .size = times(scale, figure->size)};
    if (figure->kind == m3_cellFigure) {
        solid.distance = toBrick;
        fillBricks(volume, store, actor, solid);
    } else if (figure->kind == m3_hullFigure) {
        m3Plane faces[maxFaces];
        solid.distance = toHull;
        solid.faces = faces;
        solid.faceCount = listFaces(actor, scale, faces);
        fillSolid(volume, &solid, &cells);
    } else if (m3HasTriangles(figure->kind)) {
        fillTriangles(volume, actor, &solid);
    } else {
        solid.distance = figure->kind == m3_boxFigure ? toBox : toCapsule;
        solid.size = highest(solid.size, splat(LEAST_HALF_EXTENT));
        fillSolid(volume, &solid, &cells);
    }
}

float m3ClearanceOf(const m3Occupancy* volume, const m3Actor* actor) {
    m3Vec3 size = times(1.0f / volume->cellSize, actor->figure.size);
    switch (actor->figure.kind) {
    case m3_cellFigure:
        return hasSmallCells(volume, actor) ? 1.0f : 0.5f;
    case m3_boxFigure:
    case m3_capsuleFigure:
        return 0.5f + fmaxf(LEAST_HALF_EXTENT - fminf(size.x, fminf(size.y, size.z)), 0.0f);
    case m3_sheetFigure:
        return 1.3f;
    case m3_meshFigure:
        return 0.7f;
    default:
        return 0.5f;
    }
}
