#include "destruction/touch.h"

// From a cell's centre, in cells.
#define PROBE_REACH 0.625

// From the cell frame of the shape that probes to that of the other. The axes are at right angles.
typedef struct Map {
    m3Double3 axes[3], origin;
    double scale;
} Map;

static Map mapBetween(const m3Destruction* destruction, int32_t fine, int32_t coarse) {
    const m3Dynamics* dynamics = destruction->dynamics;
    const m3Shape* from = dynamics->shapes + fine;
    const m3Shape* to = dynamics->shapes + coarse;

    // On one body, the answer must not change as the body moves.
    m3Transform relative = from->body == to->body ? m3InvMulTransforms(to->local, from->local)
                                                  : m3RelativePose(m3ShapePose(dynamics, to),
                                                                   m3ShapePose(dynamics, from));
    m3Mat3 turn = m3MatrixFromQuat(relative.rotation);
    double size = (double)destruction->shapes[coarse].view.cellSize;
    double scale = (double)destruction->shapes[fine].view.cellSize / size;
    return (Map){{m3ScaleD(scale, m3Widen(turn.cx)), m3ScaleD(scale, m3Widen(turn.cy)),
                  m3ScaleD(scale, m3Widen(turn.cz))},
                 m3ScaleD(1.0 / size, m3Widen(relative.position)),
                 scale};
}

// The cells of the probing shape that have a probe in a box of the other's cells, and a few more.
static m3CellBox cellsNear(const Map* map, m3CellBox box) {
    m3Double3 lower = m3PointOfCell(box.lower);
    m3Double3 upper = m3AddD(m3PointOfCell(box.upper), (m3Double3){1.0, 1.0, 1.0});
    m3Double3 center = m3SubD(m3ScaleD(0.5, m3AddD(lower, upper)), map->origin);
    m3Double3 half = m3ScaleD(0.5, m3SubD(upper, lower));
    double low[3], high[3];
    for (int32_t axis = 0; axis < 3; ++axis) {
        m3Double3 row = m3ScaleD(1.0 / (map->scale * map->scale), map->axes[axis]);
        double middle = m3DotD(row, center) - 0.5;
        double reach = m3DotD(m3AbsEachD(row), half) + PROBE_REACH + 0.125;
        low[axis] = middle - reach;
        high[axis] = middle + reach;
    }
    return m3CellsBetween((m3Double3){low[0], low[1], low[2]},
                          (m3Double3){high[0], high[1], high[2]});
}

static void probe(const Map* map, m3Cell cell, m3Cell found[7]) {
    m3Double3 center = m3MulAddD(map->origin, cell.x + 0.5, map->axes[0]);
    center = m3MulAddD(m3MulAddD(center, cell.y + 0.5, map->axes[1]), cell.z + 0.5, map->axes[2]);
    found[6] = m3FloorToCell(center);
    for (int32_t face = 0; face < 6; ++face) {
        double reach = face & 1 ? PROBE_REACH : -PROBE_REACH;
        found[face] = m3FloorToCell(m3MulAddD(center, reach, map->axes[face >> 1]));
    }
}

static void flush(m3Spot* spot, m3SpotFn* visit, void* context) {
    if (!m3Brick_IsEmpty(&spot->cells)) {
        visit(spot, context);
        spot->cells = m3_emptyBrick;
    }
}

static void probeFromSpot(const m3Destruction* destruction, const m3Spot* spot, int32_t other,
                          m3SpotFn* visit, void* context) {
    const m3CellSet* target = m3DraftCells(destruction, other);
    Map map = mapBetween(destruction, spot->shape, other);
    m3Brick left = m3Brick_FromBox(spot->place, cellsNear(&map, target->bounds));
    left = m3Brick_And(&left, &spot->cells);
    m3Spot touched = {.shape = other};
    for (m3Cell cell; m3Brick_Pop(&left, &cell);) {
        m3Cell found[7];
        probe(&map, m3AddCells(m3BrickOrigin(spot->place), cell), found);
        for (int32_t i = 0; i < 7; ++i) {
            if (!m3CellBox_Holds(target->bounds, found[i]) ||
                !m3CellSet_Has(target, &destruction->pool, found[i])) {
                continue;
            }
            if (!m3SameCell(m3BrickOfCell(found[i]), touched.place)) {
                flush(&touched, visit, context);
                touched.place = m3BrickOfCell(found[i]);
            }
            m3Brick_Add(&touched.cells, found[i]);
        }
    }
    flush(&touched, visit, context);
}

static void probeIntoSpot(const m3Destruction* destruction, const m3Spot* spot, int32_t other,
                          m3SpotFn* visit, void* context) {
    Map map = mapBetween(destruction, other, spot->shape);
    m3CellBox bounds = m3Brick_BoundsAt(&spot->cells, spot->place);
    m3CellBox near = cellsNear(&map, bounds);
    m3BrickCursor at;
    m3BrickCursor_Start(&at, m3DraftCells(destruction, other), &destruction->pool, near);
    while (m3BrickCursor_Next(&at)) {
        m3Brick left = m3Brick_FromBox(at.place, near);
        left = m3Brick_And(&left, at.solid);
        m3Spot touching = {.place = at.place, .shape = other};
        for (m3Cell cell; m3Brick_Pop(&left, &cell);) {
            m3Cell found[7];
            probe(&map, m3AddCells(m3BrickOrigin(at.place), cell), found);
            for (int32_t i = 0; i < 7; ++i) {
                if (m3CellBox_Holds(bounds, found[i]) && m3Brick_Has(&spot->cells, found[i])) {
                    m3Brick_Add(&touching.cells, cell);
                }
            }
        }
        flush(&touching, visit, context);
    }
}

void m3VisitTouchingCells(const m3Destruction* destruction, const m3Spot* spot, int32_t other,
                          m3SpotFn* visit, void* context) {
    if (m3DraftCells(destruction, other)->cellCount == 0) {
        return;
    }
    float own = destruction->shapes[spot->shape].view.cellSize;
    float theirs = destruction->shapes[other].view.cellSize;
    bool probes = own < theirs || (own == theirs && spot->shape < other);
    (probes ? probeFromSpot : probeIntoSpot)(destruction, spot, other, visit, context);
}

static bool isWithin(const m3Collider* collider, m3Vec3 point, float reach) {
    m3Vec3 closest;
    return m3Collider_ClosestPoint(collider, point, &closest) &&
           m3LengthSquared(m3Sub(closest, point)) <= reach * reach;
}

m3Brick m3CellsTouchingSolid(const m3Destruction* destruction, const m3Spot* spot, int32_t other,
                             bool wantsAll) {
    const m3Dynamics* dynamics = destruction->dynamics;
    const m3Shape* own = dynamics->shapes + spot->shape;
    const m3Shape* solid = dynamics->shapes + other;
    float size = destruction->shapes[spot->shape].view.cellSize;

    // Work about the middle of the brick, and on one body without that body's pose.
    const m3Pose nowhere = {{0.0, 0.0, 0.0}, M3_IDENTITY_QUAT};
    bool isSameBody = own->body == solid->body;
    m3Pose ownBody = isSameBody ? nowhere : m3PoseOf(dynamics->bodies + own->body);
    m3Pose solidBody = isSameBody ? nowhere : m3PoseOf(dynamics->bodies + solid->body);
    m3Aabb extent = m3CellBox_Extent(m3BoxOfBrick(spot->place), size);
    m3Transform middle = {m3Lerp(extent.lower, extent.upper, 0.5f), M3_IDENTITY_QUAT};
    m3Pose brick = m3MulPose(m3MulPose(ownBody, own->local), middle);
    m3Pose frame;
    m3Collider collider = m3ColliderNear(solid, solidBody, brick.position, &frame);
    m3Transform relative = m3RelativePose(frame, brick);

    m3Brick touching = {{0}};
    m3Brick left = isWithin(&collider, relative.position, 7.0f * size) ? spot->cells : touching;
    for (m3Cell cell; m3Brick_Pop(&left, &cell);) {
        m3Vec3 center = m3Sub(m3Narrow(m3PointOfCell(cell)), m3Splat(3.5f));
        m3Vec3 point = m3TransformPoint(relative, m3Scale(size, center));
        if (isWithin(&collider, point, (float)PROBE_REACH * size)) {
            m3Brick_Add(&touching, cell);
            left = wantsAll ? left : m3_emptyBrick;
        }
    }
    return touching;
}
