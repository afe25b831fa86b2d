// Clustering by normal, and the choice of the four points that stand for a cluster.
#include "collision/cells/patch_set.h"

#include "collision/cells/occupancy.h"

// Normals within 3.6 degrees of each other share a patch.
#define SAME_NORMAL_COSINE 0.998f

// A point must widen a patch by this many metres to earn a place in it.
#define LEAST_WIDENING (0.2f * M3_LINEAR_SLOP)

// A patch's points in its own plane.
typedef struct Outline {
    int32_t count;
    float x[M3_GATHERED_POINTS], y[M3_GATHERED_POINTS];
    float weight[M3_GATHERED_POINTS]; // 1 for the deepest, less for those that may never touch
} Outline;

static void flatten(const m3Touch* patch, Outline* outline) {
    // Askew, so that no edge of a cell lies along it and ties for an extreme.
    m3Vec3 tangent = m3Perpendicular(patch->normal);
    m3Vec3 alongX = m3MulAdd(m3Scale(0.8f, tangent), 0.6f, m3Cross(patch->normal, tangent));
    m3Vec3 alongY = m3Cross(patch->normal, alongX);
    outline->count = patch->pointCount;
    for (int32_t i = 0; i < patch->pointCount; ++i) {
        m3Vec3 offset = m3Sub(patch->points[i].position, patch->points[0].position);
        float height = patch->points[i].separation - patch->separation;
        outline->x[i] = m3Dot(offset, alongX);
        outline->y[i] = m3Dot(offset, alongY);
        outline->weight[i] = M3_LINEAR_SLOP / (M3_LINEAR_SLOP + m3Max(height - LEAST_WIDENING, 0));
    }
}

// The deepest point. Depths are tilted a little, so that on a level patch rounding cannot pick a
// point in the middle, nor another one on each step.
static int32_t findAnchor(const m3Touch* patch, const Outline* outline) {
    float width = M3_LINEAR_SLOP;
    for (int32_t i = 0; i < outline->count; ++i) {
        width = m3Max(width, m3Abs(outline->x[i]));
    }
    float tilt = 0.5f * LEAST_WIDENING / width;
    int32_t anchor = 0;
    float least = FLT_MAX;
    for (int32_t i = 0; i < outline->count; ++i) {
        float height = patch->points[i].separation + tilt * outline->x[i];
        anchor = height < least ? i : anchor;
        least = m3Min(height, least);
    }
    return anchor;
}

// The point whose weighted gain is greatest, or -1 if none gains more than `least`.
static int32_t findBest(const Outline* outline, const float* gains, float least) {
    int32_t best = -1;
    float most = 0.0f;
    for (int32_t i = 0; i < outline->count; ++i) {
        float score = gains[i] > least ? gains[i] * outline->weight[i] : 0.0f;
        best = score > most ? i : best;
        most = m3Max(score, most);
    }
    return best;
}

// Twice the signed area of the triangle a, b, c.
static float turn(const Outline* outline, int32_t a, int32_t b, int32_t c) {
    return (outline->x[b] - outline->x[a]) * (outline->y[c] - outline->y[a]) -
           (outline->y[b] - outline->y[a]) * (outline->x[c] - outline->x[a]);
}

// Of points in a line, the one that lies farthest behind a as seen from b, or -1.
static int32_t findBehind(const Outline* outline, int32_t a, int32_t b, float least) {
    float gains[M3_GATHERED_POINTS];
    float dx = outline->x[a] - outline->x[b], dy = outline->y[a] - outline->y[b];
    for (int32_t i = 0; i < outline->count; ++i) {
        gains[i] = (outline->x[i] - outline->x[a]) * dx + (outline->y[i] - outline->y[a]) * dy;
    }
    return findBest(outline, gains, least);
}

// The deepest point, the one farthest from it, then the two that add the most area.
static int32_t choosePoints(const m3Touch* patch, int32_t chosen[M3_PATCH_POINTS]) {
    Outline outline;
    flatten(patch, &outline);
    float gains[M3_GATHERED_POINTS];

    int32_t a = chosen[0] = findAnchor(patch, &outline);
    if (outline.count < 2) {
        return 1;
    }
    for (int32_t i = 0; i < outline.count; ++i) {
        float dx = outline.x[i] - outline.x[a], dy = outline.y[i] - outline.y[a];
        gains[i] = sqrtf(dx * dx + dy * dy);
    }
    int32_t b = chosen[1] = findBest(&outline, gains, LEAST_WIDENING);
    if (b < 0) {
        return 1;
    }

    float leastArea = LEAST_WIDENING * gains[b];
    for (int32_t i = 0; i < outline.count; ++i) {
        gains[i] = m3Abs(turn(&outline, a, b, i));
    }
    int32_t c = chosen[2] = findBest(&outline, gains, leastArea);
    if (c < 0) {
        chosen[2] = findBehind(&outline, a, b, leastArea);
        return chosen[2] < 0 ? 2 : 3;
    }

    float outwards = turn(&outline, a, b, c) > 0.0f ? -1.0f : 1.0f;
    for (int32_t i = 0; i < outline.count; ++i) {
        gains[i] = m3Max(outwards * turn(&outline, a, b, i), outwards * turn(&outline, b, c, i));
        gains[i] = m3Max(gains[i], outwards * turn(&outline, c, a, i));
    }
    chosen[3] = findBest(&outline, gains, leastArea);
    return chosen[3] < 0 ? 3 : 4;
}

static int32_t reduce(const m3Touch* patch, m3PatchPoint points[M3_PATCH_POINTS]) {
    int32_t chosen[M3_PATCH_POINTS] = {0};
    int32_t count = patch->pointCount == 1 ? 1 : choosePoints(patch, chosen);
    for (int32_t i = 0; i < count; ++i) {
        points[i] = patch->points[chosen[i]];
    }
    return count;
}

// Makes room for more points. Those that are farthest out stay too, though they may add little now:
// a corner of the whole patch is one of them.
static void thinOut(m3Touch* patch) {
    int32_t chosen[2 * M3_PATCH_POINTS] = {0};
    choosePoints(patch, chosen + 4);
    Outline outline;
    flatten(patch, &outline);
    for (int32_t i = 1; i < outline.count; ++i) {
        chosen[0] = outline.x[i] < outline.x[chosen[0]] ? i : chosen[0];
        chosen[1] = outline.x[i] > outline.x[chosen[1]] ? i : chosen[1];
        chosen[2] = outline.y[i] < outline.y[chosen[2]] ? i : chosen[2];
        chosen[3] = outline.y[i] > outline.y[chosen[3]] ? i : chosen[3];
    }
    uint32_t kept = 0;
    for (int32_t i = 0; i < 2 * M3_PATCH_POINTS; ++i) {
        kept |= chosen[i] >= 0 ? 1u << chosen[i] : 0;
    }
    for (patch->pointCount = 0; kept != 0; kept &= kept - 1) {
        patch->points[patch->pointCount++] = patch->points[__builtin_ctz(kept)];
    }
}

// Null if the set is full of deeper ones.
static m3Touch* patchFor(m3PatchSet* set, const m3Touch* touch) {
    for (int32_t i = 0; i < set->count; ++i) {
        if (m3Dot(set->patches[i].normal, touch->normal) > SAME_NORMAL_COSINE) {
            return &set->patches[i];
        }
    }
    m3Touch* patch = &set->patches[0];
    if (set->count < M3_GATHERED_PATCHES) {
        patch = &set->patches[set->count++];
    } else {
        for (int32_t i = 1; i < set->count; ++i) {
            patch = set->patches[i].separation > patch->separation ? &set->patches[i] : patch;
        }
        if (patch->separation <= touch->separation) {
            return NULL;
        }
    }
    patch->pointCount = 0;
    return patch;
}

void m3PatchSet_Add(m3PatchSet* set, const m3Touch* touch) {
    m3Touch* patch = patchFor(set, touch);
    if (patch == NULL) {
        return;
    }
    if (patch->pointCount + touch->pointCount > M3_GATHERED_POINTS) {
        thinOut(patch);
    }
    if (patch->pointCount == 0 || touch->separation < patch->separation) {
        patch->normal = touch->normal;
        patch->separation = touch->separation;
        patch->cells[0] = touch->cells[0];
        patch->cells[1] = touch->cells[1];
    }
    for (int32_t i = 0; i < touch->pointCount; ++i) {
        patch->points[patch->pointCount++] = touch->points[i];
    }
}

// Two points with one id would both be warm started with the same impulse.
static void separateIds(m3Patch* patch) {
    for (int32_t i = 1; i < patch->pointCount; ++i) {
        for (int32_t j = 0; j < i; ++j) {
            if (patch->points[i].id == patch->points[j].id) {
                patch->points[i].id += (uint32_t)i << 30;
            }
        }
    }
}

int32_t m3PatchSet_Finish(m3PatchSet* set, const m3CellView* view0, const m3CellView* view1,
                          m3Patch patches[M3_MAX_PATCHES]) {
    const m3Touch* byDepth[M3_GATHERED_PATCHES];
    for (int32_t i = 0; i < set->count; ++i) {
        int32_t at = i;
        for (; at > 0 && byDepth[at - 1]->separation > set->patches[i].separation; --at) {
            byDepth[at] = byDepth[at - 1];
        }
        byDepth[at] = &set->patches[i];
    }

    int32_t count = m3MinInt(set->count, M3_MAX_PATCHES);
    for (int32_t i = 0; i < count; ++i) {
        const m3Touch* gathered = byDepth[i];
        m3Patch* patch = &patches[i];
        patch->normal = gathered->normal;
        patch->pointCount = reduce(gathered, patch->points);
        patch->materialA = view0 != NULL ? m3Cells_Material(view0, gathered->cells[0]) : 0;
        patch->materialB = view1 != NULL ? m3Cells_Material(view1, gathered->cells[1]) : 0;
        separateIds(patch);
    }
    return count;
}
