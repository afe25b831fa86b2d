// Time of impact for a pair with cells in it: the earliest among the boxes whose paths meet.
#include "collision/cells/cells.h"
#include "collision/cells/cover.h"
#include "collision/convex.h"

typedef struct Flight {
    const m3Collider* obstacle;
    m3Transform start, end;
    float bulge;    // how far a path may stray from its chord, for each metre from the pivot
    float fraction; // the earliest impact so far
} Flight;

static m3Collider boxOf(m3QuadBox extent) {
    return (m3Collider){.type = m3_boxCollider, .halfExtents = m3VecOf(m3QuadBoxHalf(extent))};
}

// The part's origin is at `center` in the frame that `sweep` moves.
static void sweepPart(Flight* flight, const m3Collider* part, m3Vec3 center, const m3Sweep* sweep,
                      m3QuadBox path) {
    const m3Collider* obstacle = flight->obstacle;
    m3Sweep moved = *sweep;
    moved.localPivot = m3Sub(sweep->localPivot, center);
    if (obstacle->type != m3_cellCollider) {
        flight->fraction = m3Min(flight->fraction, m3TimeOfImpact(obstacle, part, &moved));
        return;
    }
    m3BoxCursor at;
    for (m3BoxCursor_Start(&at, obstacle->cells, path); m3BoxCursor_Next(&at);) {
        m3Collider box = boxOf(at.extent);
        m3Vec3 boxCenter = m3VecOf(m3QuadBoxCenter(at.extent));
        moved.pivot1 = m3Sub(sweep->pivot1, boxCenter);
        moved.pivot2 = m3Sub(sweep->pivot2, boxCenter);
        flight->fraction = m3Min(flight->fraction, m3ConvexTimeOfImpact(&box, part, &moved));
    }
}

// The part of `path` that the obstacle may be in. False if there is none.
static bool clipToObstacle(const m3Collider* obstacle, m3QuadBox solid, m3QuadBox* path) {
    if (obstacle->type == m3_planeCollider) {
        *path = m3ClipToHalfSpace(*path, obstacle->plane);
    } else {
        *path =
            (m3QuadBox){m3QuadMax(path->lower, solid.lower), m3QuadMin(path->upper, solid.upper)};
    }
    return !m3AnyAxis(path->lower > path->upper);
}

static m3QuadBox boxPath(const m3QuadFrame ends[2], m3QuadBox box, float bulge) {
    m3QuadBox path = m3JoinQuadBoxes(m3PlaceBox(&ends[0], box), m3PlaceBox(&ends[1], box));
    return m3GrowQuadBox(path, bulge);
}

static void sweepCells(Flight* flight, const m3CellView* view, const m3Sweep* sweep) {
    const m3Collider* obstacle = flight->obstacle;
    m3QuadBox solid = obstacle->type == m3_planeCollider
                          ? M3_NO_QUAD_BOX
                          : m3QuadBoxOf(m3Collider_Bounds(obstacle, M3_IDENTITY_TRANSFORM));
    m3QuadFrame ends[2] = {m3QuadFrameOf(flight->start), m3QuadFrameOf(flight->end)};
    float reach = m3Cells_Reach(view, sweep->localPivot), bulge = flight->bulge * reach;
    m3QuadBox met = boxPath(ends, m3Cells_Extent(view), bulge);
    if (!clipToObstacle(obstacle, solid, &met)) {
        return;
    }

    // Only cells that start within one step's travel of that region can reach it. A turn by an
    // angle a moves a point by 2 sin(a / 2) <= 2 sqrt(bulge) for each metre from the pivot.
    float travel =
        m3Length(m3Sub(sweep->pivot2, sweep->pivot1)) + 2.0f * sqrtf(flight->bulge) * reach;
    m3QuadFrame back = m3QuadFrameOf(m3InvertTransform(flight->start));
    m3BoxCursor at;
    m3BoxCursor_Start(&at, view, m3GrowQuadBox(m3PlaceBox(&back, met), travel));
    while (m3BoxCursor_Next(&at)) {
        m3QuadBox path = boxPath(ends, at.extent, bulge);
        if (clipToObstacle(obstacle, solid, &path)) {
            m3Collider box = boxOf(at.extent);
            sweepPart(flight, &box, m3VecOf(m3QuadBoxCenter(at.extent)), sweep, path);
        }
    }
}

float m3Cells_TimeOfImpact(const m3Collider* a, const m3Collider* b, const m3Sweep* sweep) {
    float halfCosine = m3Min(m3Abs(m3DotQuat(sweep->rotation1, sweep->rotation2)), 1.0f);
    Flight flight = {a, m3SweepAt(sweep, 0.0f), m3SweepAt(sweep, 1.0f), 2.0f * (1.0f - halfCosine),
                     1.0f};

    // What is buried is on its way out, and the boxes inside the solid must not stop it.
    m3Escape escape;
    if (a->type == m3_cellCollider &&
        m3Cells_FindEscape(a->cells, m3TransformPoint(flight.start, m3CoreOf(b)), &escape) &&
        escape.distance >= 0.5f * a->cells->cellSize) {
        return 1.0f;
    }

    if (b->type == m3_cellCollider) {
        sweepCells(&flight, b->cells, sweep);
    } else {
        m3Aabb ends =
            m3JoinAabbs(m3Collider_Bounds(b, flight.start), m3Collider_Bounds(b, flight.end));
        float bulge = flight.bulge * m3Collider_Reach(b, sweep->localPivot);
        sweepPart(&flight, b, M3_ZERO_VEC3, sweep, m3GrowQuadBox(m3QuadBoxOf(ends), bulge));
    }
    return flight.fraction;
}
