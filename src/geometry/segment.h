// Nearest points on line segments.
#pragma once

#include "core/math.h"

typedef struct m3Segment {
    m3Vec3 start, end;
} m3Segment;

static inline m3Vec3 m3Segment_At(m3Segment segment, float fraction) {
    return m3Lerp(segment.start, segment.end, fraction);
}

static inline m3Vec3 m3Segment_Nearest(m3Segment segment, m3Vec3 point) {
    m3Vec3 along = m3Sub(segment.end, segment.start);
    float reach = m3Dot(m3Sub(point, segment.start), along), squared = m3LengthSquared(along);
    if (reach <= 0.0f) {
        return segment.start;
    }
    return reach >= squared ? segment.end : m3MulAdd(segment.start, reach / squared, along);
}

// The shortest segment from a point of `a` to a point of `b`.
static inline m3Segment m3Segment_Bridge(m3Segment a, m3Segment b) {
    m3Vec3 alongA = m3Sub(a.end, a.start), alongB = m3Sub(b.end, b.start);

    // Cross products keep their precision as the two turn parallel, where dot products cancel.
    m3Vec3 across = m3Cross(alongA, alongB);
    float reach = m3Dot(m3Cross(m3Sub(b.start, a.start), alongB), across);
    float squared = m3LengthSquared(across);
    float fraction = reach <= 0.0f ? 0.0f : reach >= squared ? 1.0f : reach / squared;

    m3Vec3 onB = m3Segment_Nearest(b, m3Segment_At(a, fraction));
    return (m3Segment){m3Segment_Nearest(a, onB), onB};
}
