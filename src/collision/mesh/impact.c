// Time of impact with a mesh: the earliest among the triangles that a shape starts in front of.
#include "collision/cells/occupancy.h"
#include "collision/mesh/facet.h"
#include "collision/mesh/mesh_collider.h"

typedef struct Flight {
    const m3Mesh* mesh;
    const m3Collider* shape;
    const m3Sweep* sweep;
    m3Frame start, end;
    int32_t triangle; // that is being tried
    float fraction;   // the earliest impact so far
} Flight;

static float heightOver(const m3Collider* shape, m3Plane plane) {
    return m3PlaneDistance(plane, m3CoreSupport(shape, m3Neg(plane.normal))) - m3CoreRadius(shape);
}

static m3Vec3 bestNormal(const m3Collider* a, const m3Collider* b, m3Transform bInA,
                         const void* context) {
    const Flight* flight = context;
    m3Distance apart = m3CoreDistance(a, b, bInA);
    if (apart.distance > (m3IsRound(b) ? 0.0f : M3_AXIS_BIAS)) {
        return apart.normal;
    }
    m3Frame frame = m3MakeFrame(bInA);
    m3Facet facet = m3MakeFacet(flight->mesh, flight->triangle, &frame);
    m3Facet_Outline(&facet, false);
    if (m3IsRound(b) || m3Facet_IsUnder(&facet, m3CoreOf(b))) {
        return m3MulMV(frame.rotation, facet.plane.normal);
    }
    m3BoxHull storage;
    return m3MulMV(frame.rotation, m3Facet_FindAxis(&facet, m3AsHull(b, &storage), FLT_MAX).normal);
}

// Whether the triangle's rim pushes the shape there. One that does not must not stop it either, or
// nothing would take away its speed, and it would be stopped again in every step.
static bool meetsRim(const Flight* flight, float fraction) {
    m3Frame frame = m3MakeFrame(m3SweepAt(flight->sweep, fraction));
    m3Facet facet = m3MakeFacet(flight->mesh, flight->triangle, &frame);
    m3Touch touch;
    m3Facet_Touch(&facet, flight->shape, 2.0f * M3_LINEAR_SLOP, &touch);
    return touch.pointCount > 0 && !m3IsZero(m3Sub(touch.normal, facet.plane.normal));
}

static bool tryTriangle(int32_t triangle, void* context) {
    Flight* flight = context;
    const m3Collider* shape = flight->shape;
    m3Facet start = m3MakeFacet(flight->mesh, triangle, &flight->start);
    if (!m3Facet_Faces(&start, m3CoreOf(shape))) {
        return true;
    }

    // What ends no deeper than it began is sliding, or else it comes at the rim from beside.
    float before = heightOver(shape, start.plane);
    float after = heightOver(shape, m3MakeFacet(flight->mesh, triangle, &flight->end).plane);
    bool sinks = after < m3Min(before, 0.0f) - m3ImpactAllowance(shape);
    bool isBeside = before <= -m3Collider_InnerRadius(shape);
    if (!sinks && !isBeside) {
        return true;
    }
    m3TriangleHull storage;
    m3Collider obstacle = m3Mesh_TriangleCollider(flight->mesh, triangle, &storage);
    flight->triangle = triangle;
    float fraction = m3ImpactAlongAxes(&obstacle, shape, flight->sweep, bestNormal, flight);
    if (fraction < flight->fraction && (sinks || meetsRim(flight, fraction))) {
        flight->fraction = fraction;
    }
    return flight->fraction > 0.0f;
}

// A slim shape that turns flat can cross a surface and get no deeper. So its centre, which decides
// its side, is followed too, and stays a quarter of its inner radius in front.
static float keepCenterInFront(const Flight* flight) {
    m3Vec3 core = m3CoreOf(flight->shape), from = m3FramePoint(&flight->start, core);
    m3Vec3 way = m3Sub(m3TransformPoint(m3SweepAt(flight->sweep, flight->fraction), core), from);
    m3Crossing crossing;
    if (!m3Mesh_FindCrossing(flight->mesh, from, way, true, 0.0, 1.0, &crossing)) {
        return flight->fraction;
    }
    m3Plane plane = m3MakeFacet(flight->mesh, crossing.triangle, &flight->start).plane;
    float height = m3PlaneDistance(plane, core);
    float spare = height - 0.25f * m3Collider_InnerRadius(flight->shape);
    return spare > 0.0f ? flight->fraction * (float)crossing.fraction * spare / height : 0.0f;
}

float m3Mesh_TimeOfImpact(const m3Mesh* mesh, const m3Collider* b, const m3Sweep* sweep) {
    m3Transform start = m3SweepAt(sweep, 0.0f), end = m3SweepAt(sweep, 1.0f);
    Flight flight = {mesh, b, sweep, m3MakeFrame(start), m3MakeFrame(end), .fraction = 1.0f};

    // A turning point strays from its chord by at most this.
    float halfCosine = m3Min(m3Abs(m3DotQuat(sweep->rotation1, sweep->rotation2)), 1.0f);
    float bulge = 2.0f * (1.0f - halfCosine) * m3Collider_Reach(b, sweep->localPivot);
    m3Aabb path = m3JoinAabbs(m3Collider_Bounds(b, start), m3Collider_Bounds(b, end));
    m3Mesh_Visit(mesh, m3GrowAabb(path, bulge), tryTriangle, &flight);
    return keepCenterInFront(&flight);
}
