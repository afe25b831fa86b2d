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
    if (m3IsRound(b)) {
        return m3MulMV(frame.rotation, facet.plane.normal);
    }
    m3BoxHull storage;
    m3Facet_Outline(&facet, false);
    return m3MulMV(frame.rotation, m3Facet_FindAxis(&facet, m3AsHull(b, &storage), FLT_MAX).normal);
}

static bool tryTriangle(int32_t triangle, void* context) {
    Flight* flight = context;
    const m3Collider* shape = flight->shape;
    m3Facet start = m3MakeFacet(flight->mesh, triangle, &flight->start);
    if (!m3Facet_Faces(&start, m3CoreOf(shape))) {
        return true;
    }

    // What ends no deeper than it began is sliding, even if it is sunk enough to catch on an edge.
    float before = heightOver(shape, start.plane);
    float after = heightOver(shape, m3MakeFacet(flight->mesh, triangle, &flight->end).plane);
    if (before > -m3Collider_InnerRadius(shape) &&
        after >= m3Min(before, 0.0f) - m3ImpactAllowance(shape)) {
        return true;
    }
    m3TriangleHull storage;
    m3Collider obstacle = m3Mesh_TriangleCollider(flight->mesh, triangle, &storage);
    flight->triangle = triangle;
    flight->fraction = m3Min(
        flight->fraction, m3ImpactAlongAxes(&obstacle, shape, flight->sweep, bestNormal, flight));
    return flight->fraction > 0.0f;
}

float m3Mesh_TimeOfImpact(const m3Mesh* mesh, const m3Collider* b, const m3Sweep* sweep) {
    m3Transform start = m3SweepAt(sweep, 0.0f), end = m3SweepAt(sweep, 1.0f);
    Flight flight = {mesh, b, sweep, m3MakeFrame(start), m3MakeFrame(end), .fraction = 1.0f};

    // A turning point strays from its chord by at most this.
    float halfCosine = m3Min(m3Abs(m3DotQuat(sweep->rotation1, sweep->rotation2)), 1.0f);
    float bulge = 2.0f * (1.0f - halfCosine) * m3Collider_Reach(b, sweep->localPivot);
    m3Aabb path = m3JoinAabbs(m3Collider_Bounds(b, start), m3Collider_Bounds(b, end));
    m3Mesh_Visit(mesh, m3GrowAabb(path, bulge), tryTriangle, &flight);
    return flight.fraction;
}
