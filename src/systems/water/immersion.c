#include "systems/water/immersion.h"

#include "collision/cells/cover.h"
#include "geometry/hull.h"

typedef struct Dip {
    const m3Waters* waters;
    const m3Dynamics* dynamics;
    const m3Body* body;
    int32_t water;
    m3Basin reach; // around the body, with the surface and the sum of every basin
} Dip;

// A shape's frame, as seen from its body's centre of mass.
typedef struct Frame {
    m3Double3 origin, axes[3];
} Frame;

static Frame frameOf(const m3Body* body, const m3Shape* shape) {
    m3Mat3 axes = m3MatrixFromQuat(m3MulQuat(body->rotation, shape->local.rotation));
    m3Vec3 origin = m3Rotate(body->rotation, m3Sub(shape->local.position, body->localCenter));
    return (Frame){m3Widen(origin), {m3Widen(axes.cx), m3Widen(axes.cy), m3Widen(axes.cz)}};
}

static m3Double3 place(const Frame* frame, m3Vec3 point) {
    m3Double3 placed = frame->origin;
    for (int32_t axis = 0; axis < 3; ++axis) {
        placed = m3MulAddD(placed, m3Component(point, axis), frame->axes[axis]);
    }
    return placed;
}

static void dipBox(const m3Basin* basin, const Frame* frame, m3Vec3 center, m3Vec3 half) {
    m3DipBox(basin, place(frame, center),
             (m3Double3[3]){m3ScaleD(half.x, frame->axes[0]), m3ScaleD(half.y, frame->axes[1]),
                            m3ScaleD(half.z, frame->axes[2])});
}

static void dipHull(const m3Basin* basin, const Frame* frame, const m3Hull* hull) {
    m3Double3 vertices[M3_HULL_MAX_VERTICES], center = place(frame, hull->mass.center);
    for (int32_t i = 0; i < hull->vertexCount; ++i) {
        vertices[i] = place(frame, hull->vertices[i]);
    }
    for (int32_t face = 0; face < hull->faceCount; ++face) {
        const m3HullCorner* corners = hull->corners + hull->faceStarts[face];
        for (int32_t i = 2; i < hull->faceStarts[face + 1] - hull->faceStarts[face]; ++i) {
            m3DipTetrahedron(basin, (m3Double3[4]){center, vertices[corners[0].vertex],
                                                   vertices[corners[i - 1].vertex],
                                                   vertices[corners[i].vertex]});
        }
    }
}

// Each brick's cells go in as a few boxes that share no cell.
static void dipCells(const m3Basin* basin, const Frame* frame, const m3CellView* view) {
    m3BrickCursor at;
    m3BrickCursor_Start(&at, view->set, view->pool, view->set->bounds);
    while (m3BrickCursor_Next(&at)) {
        m3IntQuad origin = m3QuadOfCell(m3BrickOrigin(at.place));
        m3Cell seed;
        for (m3Brick left = *at.solid, solid = left; m3Brick_Pop(&left, &seed); solid = left) {
            m3LatticeBox box = m3GrowInBrick(&solid, seed, &left);
            m3QuadBox extent = m3LatticeBox_Extent(
                (m3LatticeBox){box.lower + origin, box.upper + origin}, view->cellSize);
            dipBox(basin, frame, m3VecOf(m3QuadBoxCenter(extent)), m3VecOf(m3QuadBoxHalf(extent)));
        }
    }
}

static void dipShape(const m3Basin* basin, const m3Body* body, const m3Shape* shape) {
    const m3Collider* collider = &shape->collider;
    Frame frame = frameOf(body, shape);
    switch (collider->type) {
    case m3_sphereCollider: {
        m3Double3 center = place(&frame, collider->sphere.center);
        m3DipCapsule(basin, center, center, collider->sphere.radius);
        break;
    }
    case m3_capsuleCollider:
        m3DipCapsule(basin, place(&frame, collider->capsule.center1),
                     place(&frame, collider->capsule.center2), collider->capsule.radius);
        break;
    case m3_boxCollider:
        dipBox(basin, &frame, M3_ZERO_VEC3, collider->halfExtents);
        break;
    case m3_hullCollider:
        dipHull(basin, &frame, collider->hull);
        break;
    case m3_cellCollider:
        dipCells(basin, &frame, collider->cells);
        break;
    case m3_planeCollider:
    case m3_meshCollider:
        break;
    }
}

static m3Basin basinOf(const Dip* dip, int32_t water) {
    const m3Bounds* bounds = &dip->waters->waters[water].bounds;
    m3Pos3 from = dip->body->center;
    return (m3Basin){{from.x - bounds->lower.x, bounds->upper.x - from.x, from.y - bounds->lower.y,
                      bounds->upper.y - from.y, from.z - bounds->lower.z, bounds->upper.z - from.z},
                     dip->reach.surface,
                     dip->reach.sum};
}

// Cuts a basin down to what it shares with another. False if that is nothing.
static bool intersect(m3Basin* basin, const m3Basin* other) {
    bool hasVolume = true;
    for (int32_t face = 0; face < 6; ++face) {
        basin->walls[face] = m3MinDouble(basin->walls[face], other->walls[face]);
        hasVolume &= face % 2 == 0 || basin->walls[face] + basin->walls[face - 1] > 0.0;
    }
    return hasVolume;
}

// Dips the body into the part of a basin that no water from `from` up to its own lays claim to.
static void dipUnclaimed(const Dip* dip, m3Basin basin, int32_t from) {
    for (int32_t water = from; water < dip->water; ++water) {
        if (!m3Slots_IsLive(&dip->waters->slots, water)) {
            continue;
        }
        m3Basin claim = basinOf(dip, water);
        if (!intersect(&claim, &basin)) {
            continue;
        }
        for (int32_t face = 0; face < 6; ++face) {
            if (claim.walls[face] < basin.walls[face]) {
                m3Basin beyond = basin;
                beyond.walls[face ^ 1] = -claim.walls[face];
                dipUnclaimed(dip, beyond, water + 1);
                basin.walls[face] = claim.walls[face];
            }
        }
        return;
    }
    const m3Shape* shapes = dip->dynamics->shapes;
    for (int32_t slot = dip->body->firstShape; slot != M3_NONE; slot = shapes[slot].next) {
        if (!shapes[slot].isSensor) {
            dipShape(&basin, dip->body, shapes + slot);
        }
    }
}

bool m3NextImmersion(const m3Waters* waters, const m3Dynamics* dynamics, const m3Body* body,
                     int32_t* slot, m3Immersion* immersion) {
    double reach = 1.1 * body->reach + M3_LINEAR_SLOP; // clear of the body, so that it cuts nothing
    m3Bounds bounds = m3GrowBounds((m3Bounds){body->center, body->center}, (float)reach);
    for (; (*slot = m3Waters_Next(waters, *slot, &bounds)) != M3_NONE; ++*slot) {
        m3Basin around = {{reach, reach, reach, reach, reach, reach},
                          m3SurfaceFace(dynamics->settings.gravity),
                          immersion};
        Dip dip = {waters, dynamics, body, *slot, around};
        m3Basin basin = basinOf(&dip, *slot);
        *immersion = (m3Immersion){0};
        if (intersect(&basin, &around)) {
            dipUnclaimed(&dip, basin, 0);
        }
        if (immersion->volume.size > 0.0) {
            return true;
        }
    }
    return false;
}
