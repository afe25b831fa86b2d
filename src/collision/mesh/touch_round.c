// A sphere or a capsule against one triangle. A sphere is a capsule of no length.
#include "collision/mesh/facet.h"

// The sine of the angle within which a capsule lies along an edge, and rests on it at two points.
#define PARALLEL 0.05f

// The way from the triangle's rim to the core.
typedef struct Approach {
    float distance;
    m3Vec3 normal, onCore;
    uint32_t feature;
} Approach;

// Keeps the fractions of a segment that are below a plane. False if there are none.
static bool clipRange(m3Segment core, m3Plane wall, float range[2]) {
    float start = m3PlaneDistance(wall, core.start), end = m3PlaneDistance(wall, core.end);
    if (start > 0.0f && end > 0.0f) {
        return false;
    }
    if (start > 0.0f) {
        range[0] = m3Max(range[0], start / (start - end));
    } else if (end > 0.0f) {
        range[1] = m3Min(range[1], start / (start - end));
    }
    return range[0] <= range[1];
}

static void addPoint(m3Touch* touch, m3Vec3 onCore, float height, float radius, uint32_t id) {
    m3Touch_Add(touch, (m3PatchPoint){m3MulAdd(onCore, -0.5f * (height + radius), touch->normal),
                                      height - radius, id});
}

// The ends of a stretch of the core, where they are within `margin` of a plane.
static void restOn(m3Plane plane, m3Capsule round, const float range[2], float margin,
                   m3Touch* touch) {
    m3Segment core = {round.center1, round.center2};
    uint32_t ends = range[0] < range[1] && !m3IsZero(m3Sub(core.end, core.start)) ? 2 : 1;
    touch->normal = plane.normal;
    m3Touch_Clear(touch);
    for (uint32_t end = 0; end < ends; ++end) {
        m3Vec3 onCore = m3Segment_At(core, range[end]);
        float height = m3PlaneDistance(plane, onCore);
        if (height - round.radius <= margin) {
            addPoint(touch, onCore, height, round.radius, (M3_VERTEX_FEATURE | end) << 16);
        }
    }
}

static void touchFace(const m3Facet* facet, m3Capsule round, float margin, m3Touch* touch) {
    m3Segment core = {round.center1, round.center2};
    float range[2] = {0.0f, 1.0f};
    for (int32_t k = 0; k < 3; ++k) {
        if (!clipRange(core, facet->walls[k], range)) {
            return;
        }
    }
    // What reaches in under the triangle does not touch its front.
    if (m3Facet_Faces(facet, m3Segment_At(core, range[0])) ||
        m3Facet_Faces(facet, m3Segment_At(core, range[1]))) {
        restOn(facet->plane, round, range, margin, touch);
    }
}

static m3Segment edgeOf(const m3Facet* facet, uint32_t edge) {
    return (m3Segment){facet->corners[edge], facet->corners[(edge + 1) % 3]};
}

static Approach approachRim(const m3Facet* facet, m3Segment core) {
    Approach best = {.distance = FLT_MAX};
    for (uint32_t k = 0; k < 3; ++k) {
        m3Segment edge = edgeOf(facet, k), bridge = m3Segment_Bridge(core, edge);
        m3Vec3 along = m3Normalize(m3Sub(edge.end, edge.start));
        m3Vec3 offset = m3Sub(bridge.start, bridge.end);
        uint32_t feature = M3_EDGE_FEATURE | k;
        if (m3Dot(m3Sub(bridge.start, edge.start), along) <= 0.0f) {
            feature = M3_VERTEX_FEATURE | k;
        } else if (m3Dot(m3Sub(bridge.start, edge.end), along) >= 0.0f) {
            feature = M3_VERTEX_FEATURE | (k + 1) % 3;
        } else {
            offset = m3MulAdd(offset, -m3Dot(offset, along), along); // a long edge rounds coarsely
        }
        float distance = m3Length(offset);
        if (distance < best.distance) {
            best = (Approach){distance, m3Normalize(offset), bridge.start, feature};
        }
    }
    return best;
}

// Gives a capsule that lies along an edge the ends of the stretch that they share.
static bool restAlongEdge(const m3Facet* facet, m3Capsule round, const Approach* rim, float margin,
                          m3Touch* touch) {
    m3Segment core = {round.center1, round.center2}, edge = edgeOf(facet, rim->feature & 3u);
    m3Vec3 along = m3Normalize(m3Sub(edge.end, edge.start)), axis = m3Sub(core.end, core.start);
    float range[2] = {0.0f, 1.0f};
    if (!(rim->feature & M3_EDGE_FEATURE) ||
        m3Length(m3Cross(axis, along)) >= PARALLEL * m3Min(m3Length(axis), 4.0f * round.radius) ||
        !clipRange(core, (m3Plane){m3Neg(along), -m3Dot(along, edge.start)}, range) ||
        !clipRange(core, (m3Plane){along, m3Dot(along, edge.end)}, range)) {
        return false;
    }
    m3Plane plane = {rim->normal, m3Dot(rim->normal, rim->onCore) - rim->distance};
    restOn(plane, round, range, margin, touch);
    return touch->pointCount > 0;
}

void m3Facet_TouchRound(m3Facet* facet, m3Capsule round, float margin, m3Touch* touch) {
    m3Touch_Clear(touch);
    m3Segment core = {round.center1, round.center2};
    float height =
        m3Min(m3PlaneDistance(facet->plane, core.start), m3PlaneDistance(facet->plane, core.end)) -
        round.radius;
    if (height > margin) {
        return;
    }
    m3Facet_Outline(facet, height > 0.0f);
    m3Vec3 center = m3Segment_At(core, 0.5f);
    if (m3Facet_Faces(facet, center)) {
        touchFace(facet, round, margin, touch);
        if (m3Touch_Confirms(touch, height)) {
            return;
        }
    }

    Approach rim = approachRim(facet, core);
    float separation = rim.distance - round.radius;
    if (separation > margin || m3Touch_Confirms(touch, separation)) {
        return;
    }

    // Right over an edge, rounding may put the core outside both triangles.
    bool isLevel = m3Length(m3Sub(rim.normal, facet->plane.normal)) < 2.0f * M3_IGNORED_RISE;
    rim.normal = isLevel ? facet->plane.normal : rim.normal;
    bool isGrazing = height > -m3GrazeDepth(round.radius);
    if (!isLevel &&
        (m3IsZero(rim.normal) || !m3Facet_Permits(facet, rim.feature, rim.normal, isGrazing))) {
        if (!m3Facet_Believes(facet, touch, center, separation)) {
            m3Touch_Clear(touch);
        }
    } else if (!restAlongEdge(facet, round, &rim, margin, touch)) {
        touch->normal = rim.normal;
        m3Touch_Clear(touch);
        addPoint(touch, rim.onCore, rim.distance, round.radius, rim.feature);
    }
}
