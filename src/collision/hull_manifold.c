// Manifolds between hulls.
//
// The hint is the last axis. It nearly always still parts the pair or is confirmed by its patch,
// which spares the search and keeps a resting pair on one reference face. Edges that cross are
// clipped as faces are, so a pair that is about to settle flat has all its points ready.
#include "collision/clip.h"

// The cosine between a face and an axis below which heights over the face are too ill-conditioned.
#define LEAST_ALIGNMENT 0.3f

// Metres. The deepest overlap at which the last axis is kept without a search.
#define SHALLOW (4.0f * M3_LINEAR_SLOP)

typedef struct Meeting {
    const m3Hull* reference;
    const m3Hull* incident;
    const m3Frame* incidentFrame;
    int32_t referenceFace, incidentFace;
    float skirt;
} Meeting;

// In the reference's frame, along the patch's normal.
static void clipFaces(const Meeting* meeting, float margin, m3Patch* patch) {
    const m3Hull *reference = meeting->reference, *incident = meeting->incident;
    m3ClipCorner polygons[2][M3_CLIP_CORNERS];
    int32_t count = 0;
    for (int32_t i = incident->faceStarts[meeting->incidentFace];
         i < incident->faceStarts[meeting->incidentFace + 1]; i++) {
        m3Vec3 vertex = incident->vertices[incident->corners[i].vertex];
        polygons[0][count++] =
            m3IncidentCorner(m3FramePoint(meeting->incidentFrame, vertex), incident->corners[i]);
    }
    const uint16_t* starts = &reference->faceStarts[meeting->referenceFace];
    const m3HullCorner* sides = &reference->corners[starts[0]];
    int32_t sideCount = starts[1] - starts[0], side = 0;
    for (; side < sideCount && count > 0; side++) {
        m3Vec3 from = reference->vertices[sides[side].vertex];
        m3Vec3 to = reference->vertices[sides[side + 1 < sideCount ? side + 1 : 0].vertex];
        m3Vec3 outward = m3Cross(m3Sub(to, from), patch->normal);
        m3Plane wall = {outward,
                        m3Dot(outward, from) + meeting->skirt * m3MaxComponent(m3AbsEach(outward))};
        count = m3ClipPolygon(polygons[side & 1], count, wall, sides, side, polygons[~side & 1]);
    }
    m3Patch_TakeCorners(patch, polygons[side & 1], count, reference->planes[meeting->referenceFace],
                        margin);
}

// The face on the hull's side of an axis that is most nearly square to it.
static int32_t meetingFace(const m3Hull* hull, m3AxisKind kind, m3AxisKind ownFace, int32_t feature,
                           m3Vec3 outward) {
    if (kind != m3_edgePair) {
        return kind == ownFace ? feature : m3Hull_FaceAt(hull, feature, outward);
    }
    m3HullEdge edge = hull->edges[feature];
    m3Vec3 leftward = m3Sub(hull->planes[edge.left].normal, hull->planes[edge.right].normal);
    return m3Dot(leftward, outward) > 0.0f ? edge.left : edge.right;
}

static m3Segment featureOf(const m3Hull* hull, m3AxisKind kind, int32_t feature) {
    int32_t tail = kind == m3_edgePair ? hull->edges[feature].tail : feature;
    int32_t head = kind == m3_edgePair ? hull->edges[feature].head : feature;
    return (m3Segment){hull->vertices[tail], hull->vertices[head]};
}

// The one point where the axis's own features meet.
static m3PatchPoint pointOfAxis(const m3HullPair* pair, const m3Axis* axis) {
    m3Vec3 halfway = m3Scale(0.5f * axis->separation, axis->normal);
    uint32_t onA = (uint32_t)axis->onA, onB = (uint32_t)axis->onB;
    if (axis->kind == m3_faceOfB) {
        return (m3PatchPoint){m3Add(pair->a->vertices[onA], halfway), axis->separation,
                              M3_VERTEX_FEATURE | onA};
    }
    m3Segment b = featureOf(pair->b, axis->kind, axis->onB);
    b = (m3Segment){m3FramePoint(&pair->bInA, b.start), m3FramePoint(&pair->bInA, b.end)};
    if (axis->kind == m3_faceOfA) {
        return (m3PatchPoint){m3Sub(b.start, halfway), axis->separation,
                              (M3_VERTEX_FEATURE | onB) << 16};
    }

    // Edges that miss each other are farther apart than their axis says.
    m3Segment bridge = m3Segment_Bridge(featureOf(pair->a, axis->kind, axis->onA), b);
    m3Vec3 offset = m3Sub(bridge.end, bridge.start);
    float separation = m3Dot(offset, axis->normal) + m3Length(m3Cross(offset, axis->normal));
    return (m3PatchPoint){m3Segment_At(bridge, 0.5f), separation,
                          (M3_EDGE_FEATURE | onB) << 16 | M3_EDGE_FEATURE | onA};
}

void m3HullPair_Clip(const m3HullPair* pair, const m3Axis* axis, float margin, m3Patch* patch) {
    const m3Hull *a = pair->a, *b = pair->b;
    m3Vec3 inB = axis->kind == m3_faceOfB
                     ? b->planes[axis->onB].normal
                     : m3MulTransposedMV(pair->bInA.rotation, m3Neg(axis->normal));
    int32_t faceA = meetingFace(a, axis->kind, m3_faceOfA, axis->onA, axis->normal);
    int32_t faceB = meetingFace(b, axis->kind, m3_faceOfB, axis->onB, inB);
    float alignmentA = m3Dot(a->planes[faceA].normal, axis->normal);
    float alignmentB = m3Dot(b->planes[faceB].normal, inB);
    bool isEdges = axis->kind == m3_edgePair;

    // Only flush faces need the skirt, and it reaches far past the tip of a slim one.
    float skirt = m3Min(alignmentA, alignmentB) > 0.9999f ? M3_CLIP_SKIRT : 0.0f;

    patch->normal = axis->normal;
    if (m3Max(alignmentA, alignmentB) < LEAST_ALIGNMENT) {
        patch->points[0] = pointOfAxis(pair, axis);
        patch->pointCount = patch->points[0].separation <= margin;
    } else if (isEdges ? alignmentA >= alignmentB : axis->kind == m3_faceOfA) {
        clipFaces(&(Meeting){a, b, &pair->bInA, faceA, faceB, skirt}, margin, patch);
    } else {
        m3Frame aInB = m3InvertFrame(&pair->bInA);
        patch->normal = inB;
        clipFaces(&(Meeting){b, a, &aInB, faceB, faceA, skirt}, margin, patch);
        m3Patch_Flip(patch, &pair->bInA);
    }
}

static m3PairHint hintOf(const m3Axis* axis) {
    return (uint32_t)axis->kind | (uint32_t)axis->onA << 8 | (uint32_t)axis->onB << 16;
}

void m3CollideHulls(const m3HullPair* pair, float margin, m3PairHint* hint, m3Patch* patch) {
    m3Vec3 between = m3Sub(m3FramePoint(&pair->bInA, pair->b->mass.center), pair->a->mass.center);
    float reach = pair->a->outerRadius + pair->b->outerRadius + margin;
    if (m3LengthSquared(between) > reach * reach) {
        return;
    }
    m3Axis axis = m3HullPair_Measure(pair, (m3AxisKind)(*hint & 3u), (int32_t)(*hint >> 8 & 255u),
                                     (int32_t)(*hint >> 16 & 255u));
    if (axis.separation > margin) {
        return;
    }
    float innerRadius = m3Min(pair->a->innerRadius, pair->b->innerRadius);
    if (axis.separation > -m3Min(SHALLOW, 0.25f * innerRadius)) {
        m3HullPair_Clip(pair, &axis, margin, patch);
        if (m3Patch_Confirms(patch, axis.separation)) {
            return;
        }
        patch->pointCount = 0;
    }

    axis = m3HullPair_FindAxis(pair, margin);
    *hint = hintOf(&axis);
    if (axis.separation > margin || axis.kind == m3_noAxis) {
        return;
    }
    m3HullPair_Clip(pair, &axis, margin, patch);

    // Rounding can clip away the sliver in which two sharp features overlap.
    if (axis.separation < 0.0f && m3Patch_Separation(patch) > axis.separation + M3_LINEAR_SLOP) {
        patch->points[0] = pointOfAxis(pair, &axis);
        patch->points[0].separation = axis.separation;
        patch->pointCount = 1;
    }
}
