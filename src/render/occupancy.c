#include "render/occupancy.h"

#include "render/vector.h"
#include "render/voxelize.h"

#include <float.h>

static const int32_t volumeSize[3] = {m3_pageSide * m3_pagesAcross, m3_pageSide* m3_pagesHigh,
                                      m3_pageSide* m3_pagesAcross};
static const m3CellRange noCells = {{INT32_MAX, INT32_MAX, INT32_MAX}, {-1, -1, -1}};
static const m3AtlasFormat pageFormat = {
    "pages of shadow", GL_RG32UI, GL_RG_INTEGER, GL_UNSIGNED_INT, 4, 6, 8, 64 * sizeof(uint64_t)};

// Sizes are this times a power of two, so that a level's own cells line up with the volume's.
#define USUAL_CELL_SIZE 0.1f

void m3Occupancy_Start(m3Occupancy* volume) {
    M3_RESIZE(volume->directory, m3_pagesAcross * m3_pagesHigh * m3_pagesAcross);
    M3_RESIZE(volume->isDirty, volume->directory.count);
    m3Atlas_Start(&volume->pages, &pageFormat);
    volume->fullPage = m3Atlas_Add(&volume->pages, 0);
    uint64_t* words = m3Atlas_Item(&volume->pages, volume->fullPage);
    for (int32_t i = 0; i < 64; ++i) {
        words[i] = UINT64_MAX;
    }
    volume->used = noCells;
    glGenTextures(1, &volume->directoryTexture);
    glBindTexture(GL_TEXTURE_3D, volume->directoryTexture);
    glTexParameteri(GL_TEXTURE_3D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_3D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glTexImage3D(GL_TEXTURE_3D, 0, GL_R32UI, m3_pagesAcross, m3_pagesHigh, m3_pagesAcross, 0,
                 GL_RED_INTEGER, GL_UNSIGNED_INT, volume->directory.items);
}

void m3Occupancy_Free(m3Occupancy* volume) {
    glDeleteTextures(1, &volume->directoryTexture);
    m3Atlas_Free(&volume->pages);
    free(volume->directory.items);
    free(volume->isDirty.items);
}

static void includePage(m3CellRange* range, int32_t x, int32_t y, int32_t z) {
    const int32_t cell[3] = {x, y, z};
    for (int axis = 0; axis < 3; ++axis) {
        range->lower[axis] = smaller(range->lower[axis], cell[axis] & -m3_pageSide);
        range->upper[axis] = larger(range->upper[axis], cell[axis] | (m3_pageSide - 1));
    }
}

static bool clip(m3Vec3 lower, m3Vec3 upper, const m3CellRange* to, m3CellRange* cells) {
    lower = highest(lower, fromCells(to->lower));
    upper = lowest(upper, plus(fromCells(to->upper), splat(0.5f)));
    for (int axis = 0; axis < 3; ++axis) {
        if (!(component(lower, axis) <= component(upper, axis))) {
            return false;
        }
        cells->lower[axis] = (int32_t)component(lower, axis);
        cells->upper[axis] = (int32_t)component(upper, axis);
    }
    return true;
}

bool m3Occupancy_DirtyCells(const m3Occupancy* volume, m3Vec3 lower, m3Vec3 upper,
                            m3CellRange* cells) {
    if (clip(lower, upper, &volume->dirty, cells)) {
        M3_FOR_CUBES(x, y, z, *cells, m3_pageSide) {
            if (volume->isDirty.items[m3PageOf(x, y, z)]) {
                return true;
            }
        }
    }
    return false;
}

static void emptyPage(m3Occupancy* volume, int32_t page) {
    if (volume->directory.items[page] != volume->fullPage) {
        m3Atlas_Release(&volume->pages, volume->directory.items[page]);
    }
    volume->directory.items[page] = 0;
}

void m3Occupancy_FillPage(m3Occupancy* volume, int32_t x, int32_t y, int32_t z) {
    emptyPage(volume, m3PageOf(x, y, z));
    volume->directory.items[m3PageOf(x, y, z)] = volume->fullPage;
    includePage(&volume->used, x, y, z);
}

void m3Occupancy_SetBits(m3Occupancy* volume, int32_t x, int32_t y, int32_t z, uint64_t bits) {
    int32_t page = m3PageOf(x, y, z), *slot = volume->directory.items + page;
    if (!bits || !volume->isDirty.items[page]) {
        return;
    }
    if (!*slot) {
        *slot = m3Atlas_Add(&volume->pages, 0);
        includePage(&volume->used, x, y, z);
    }
    uint64_t* words = m3Atlas_Item(&volume->pages, *slot);
    words[(x >> 2 & 3) + (y & 12) + 4 * (z & 12)] |= bits;
}

static void soil(m3Occupancy* volume, const m3CellRange* cells) {
    M3_FOR_CUBES(x, y, z, *cells, m3_pageSide) {
        emptyPage(volume, m3PageOf(x, y, z));
        volume->isDirty.items[m3PageOf(x, y, z)] = true;
        includePage(&volume->dirty, x, y, z);
    }
}

// With a margin, since a thin thing is thickened to a cell.
static void soilBounds(m3Occupancy* volume, m3Bounds bounds) {
    const m3CellRange whole = {{0}, {volumeSize[0] - 1, volumeSize[1] - 1, volumeSize[2] - 1}};
    m3CellRange cells;
    m3Vec3 lower =
        along(splat(-2.0f), 1.0f / volume->cellSize, between(volume->origin, bounds.lower));
    m3Vec3 upper =
        along(splat(2.0f), 1.0f / volume->cellSize, between(volume->origin, bounds.upper));
    if (clip(lower, upper, &whole, &cells)) {
        soil(volume, &cells);
    }
}

// How far from the target the scene reaches, along any axis.
static float reachOf(const m3Stage* stage, m3Pos3 target) {
    m3Vec3 reach = {0};
    for (int32_t i = 0; i < m3Stage_ActorCount(stage); ++i) {
        const m3Actor* actor = m3Stage_Actor(stage, i);
        if (actor->figure.kind != m3_noFigure && actor->figure.kind != m3_planeFigure) {
            reach = highest(reach, absolute(between(target, actor->bounds.lower)));
            reach = highest(reach, absolute(between(target, actor->bounds.upper)));
        }
    }
    return fmaxf(reach.x, fmaxf(reach.y, reach.z));
}

// As fine as the picture can use. But it is no finer than usual if that would leave part of the
// scene out, and no coarser unless it must be to cover the view.
static float chooseCellSize(float reach, float focus, float detail) {
    float size = fmaxf(focus / detail, reach / 512.0f);
    size = size <= USUAL_CELL_SIZE ? size : fmaxf(USUAL_CELL_SIZE, focus / 1024.0f);
    return USUAL_CELL_SIZE * exp2f(ceilf(log2f(fmaxf(size, 1e-4f) / USUAL_CELL_SIZE)));
}

static bool isPlacedFor(const m3Occupancy* volume, m3Pos3 target, float focus) {
    if (volume->cellSize == 0.0f || focus > 1.5f * volume->focus || 1.5f * focus < volume->focus) {
        return false;
    }
    m3Vec3 drift = absolute(along(times(-0.5f, fromCells(volumeSize)), 1.0f / volume->cellSize,
                                  between(volume->origin, target)));
    return fmaxf(drift.x, fmaxf(2.0f * drift.y, drift.z)) < 256.0f;
}

static void place(m3Occupancy* volume, const m3Stage* stage, m3Pos3 target, float focus,
                  float detail) {
    m3CellRange used = volume->used;
    soil(volume, &used);
    volume->used = noCells;
    volume->focus = focus;
    volume->cellSize = chooseCellSize(reachOf(stage, target), focus, detail);
    // In doubles, and from the decimal, so that cells still line up far from the world's origin.
    double page = m3_pageSide * 0.1 * (volume->cellSize / USUAL_CELL_SIZE);
    volume->origin = (m3Pos3){page * (round(target.x / page) - 0.5 * m3_pagesAcross),
                              page * (round(target.y / page) - 0.5 * m3_pagesHigh),
                              page * (round(target.z / page) - 0.5 * m3_pagesAcross)};
    for (int32_t i = 0; i < m3Stage_ActorCount(stage); ++i) {
        if (m3Stage_Actor(stage, i)->figure.kind != m3_noFigure) {
            soilBounds(volume, m3Stage_Actor(stage, i)->bounds);
        }
    }
}

static void sendDirectory(m3Occupancy* volume) {
    const int32_t *lower = volume->dirty.lower, *upper = volume->dirty.upper;
    glPixelStorei(GL_UNPACK_ROW_LENGTH, m3_pagesAcross);
    glPixelStorei(GL_UNPACK_IMAGE_HEIGHT, m3_pagesHigh);
    glTexSubImage3D(GL_TEXTURE_3D, 0, lower[0] >> 4, lower[1] >> 4, lower[2] >> 4,
                    (upper[0] + 1 - lower[0]) >> 4, (upper[1] + 1 - lower[1]) >> 4,
                    (upper[2] + 1 - lower[2]) >> 4, GL_RED_INTEGER, GL_UNSIGNED_INT,
                    volume->directory.items + m3PageOf(lower[0], lower[1], lower[2]));
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
    glPixelStorei(GL_UNPACK_IMAGE_HEIGHT, 0);
}

void m3Occupancy_Update(m3Occupancy* volume, const m3Stage* stage, m3Pos3 target, float focus,
                        float detail) {
    volume->dirty = noCells;
    if (!isPlacedFor(volume, target, focus)) {
        place(volume, stage, target, focus, detail);
    }
    for (int32_t i = 0; i < stage->changes.count; ++i) {
        soilBounds(volume, stage->changes.items[i]);
    }
    glBindTexture(GL_TEXTURE_3D, volume->directoryTexture);
    if (volume->dirty.upper[0] < 0) {
        return;
    }
    for (int32_t i = 0; i < m3Stage_ActorCount(stage); ++i) {
        m3Voxelize(volume, stage->store, m3Stage_Actor(stage, i));
    }
    sendDirectory(volume);
    M3_FOR_CUBES(x, y, z, volume->dirty, m3_pageSide) {
        volume->isDirty.items[m3PageOf(x, y, z)] = false;
    }
}
