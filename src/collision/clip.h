// Cuts an incident face down to the part that is over a reference face, one side at a time
// (Sutherland and Hodgman), naming each corner by the features that make it.
#pragma once

#include "collision/manifold.h"

// Metres. A reference face counts as this much wider, so that the corners of a face that is flush
// with it keep their ids instead of flickering across its sides.
#define M3_CLIP_SKIRT (0.2f * M3_LINEAR_SLOP)

enum {
    M3_CLIP_CORNERS = 2 * M3_HULL_MAX_VERTICES
};

typedef struct m3ClipCorner {
    m3Vec3 position;
    uint32_t id;
    int32_t edge; // to the next corner: one of the incident hull's, or ~side of the reference face
} m3ClipCorner;

static inline m3ClipCorner m3IncidentCorner(m3Vec3 position, m3HullCorner corner) {
    return (m3ClipCorner){position, (M3_VERTEX_FEATURE | (uint32_t)corner.vertex) << 16,
                          corner.edge};
}

// Keeps what is below `wall`, which stands on a side of the reference face. Sides come in order.
static inline int32_t m3ClipPolygon(const m3ClipCorner* polygon, int32_t count, m3Plane wall,
                                    const m3HullCorner* reference, int32_t side,
                                    m3ClipCorner* kept) {
    int32_t keptCount = 0;
    const m3ClipCorner* from = &polygon[count - 1];
    float fromHeight = m3PlaneDistance(wall, from->position);
    for (int32_t i = 0; i < count && keptCount + 2 <= M3_CLIP_CORNERS; i++) {
        const m3ClipCorner* to = &polygon[i];
        float toHeight = m3PlaneDistance(wall, to->position);
        if ((fromHeight > 0.0f) != (toHeight > 0.0f)) {
            uint32_t id;
            if (from->edge >= 0) {
                id = (M3_EDGE_FEATURE | (uint32_t)from->edge) << 16 | M3_EDGE_FEATURE |
                     reference[side].edge;
            } else {
                int32_t other = ~from->edge;
                id = M3_VERTEX_FEATURE |
                     (uint32_t)reference[other == side - 1 ? side : other].vertex;
            }
            float fraction = fromHeight / (fromHeight - toHeight);
            kept[keptCount++] = (m3ClipCorner){m3Lerp(from->position, to->position, fraction), id,
                                               toHeight > 0.0f ? ~side : from->edge};
        }
        if (!(toHeight > 0.0f)) {
            kept[keptCount++] = *to;
        }
        from = to;
        fromHeight = toHeight;
    }
    return keptCount;
}

// Gives a patch the corners that are within `margin` of a face, measured along the patch's normal.
static inline void m3Patch_TakeCorners(m3Patch* patch, const m3ClipCorner* polygon, int32_t count,
                                       m3Plane face, float margin) {
    m3PatchPoint many[M3_CLIP_CORNERS];
    m3PatchPoint* points = count <= M3_PATCH_POINTS ? patch->points : many;
    float stretch = 1.0f / m3Dot(face.normal, patch->normal);
    int32_t near = 0;
    for (int32_t i = 0; i < count; i++) {
        float separation = stretch * m3PlaneDistance(face, polygon[i].position);
        m3Vec3 position = m3MulAdd(polygon[i].position, -0.5f * separation, patch->normal);
        points[near] = (m3PatchPoint){position, separation, polygon[i].id};
        near += separation <= margin;
    }
    patch->pointCount = near;
    if (count > M3_PATCH_POINTS) {
        m3ReducePoints(patch, many, near);
    }
}
