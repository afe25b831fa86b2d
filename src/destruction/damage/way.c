// The way that a striker makes for itself: the cells that it meets at a series of moments, both
// sides going on as they are.
#include "destruction/damage/blow.h"

enum {
    MOST_MOMENTS = 128
};

// A cell that the striker only grazes, by less than this share of its size, is not in the way: the
// floor that a ball rolls on, for one.
#define GRAZE 0.02f

typedef struct Sweep {
    m3Destruction* destruction;
    int32_t shape;
    float cellSize;
    m3Collider striker;
    m3Transform frames[MOST_MOMENTS]; // the shape's, in the striker's
    int32_t momentCount;
    m3CellBox range;
} Sweep;

static m3Pose poseAfter(const m3Course* course, float time) {
    m3Vec3 half = m3Scale(0.5f * time, course->angularVelocity);
    m3Quat turn = m3NormalizeQuat((m3Quat){half.x, half.y, half.z, 1.0f});
    m3Pose center = {m3Offset(course->center.position, m3Scale(time, course->linearVelocity)),
                     m3MulQuat(turn, course->center.rotation)};
    return (m3Pose){m3WorldPoint(center, m3Neg(course->localCenter)), center.rotation};
}

static m3CellBox cellsAround(m3Aabb box, float cellSize) {
    double scale = 1.0 / (double)cellSize;
    return (m3CellBox){m3FloorToCell(m3ScaleD(scale, m3Widen(box.lower))),
                       m3FloorToCell(m3ScaleD(scale, m3Widen(box.upper)))};
}

static void begin(Sweep* sweep, m3Destruction* destruction, const m3Blow* blow, const m3Way* way) {
    const m3Shape* shapes = destruction->dynamics->shapes;
    const m3Course *course = way->courses + way->side, *striker = way->courses + !way->side;
    *sweep = (Sweep){.destruction = destruction,
                     .shape = blow->shapes[way->side],
                     .momentCount = way->momentCount,
                     .range = M3_EMPTY_CELL_BOX};
    const m3VoxelShape* record = destruction->shapes + sweep->shape;
    sweep->cellSize = record->view.cellSize;

    m3Pose start = poseAfter(striker, 0.0f), frame;
    sweep->striker = m3ColliderNear(shapes + blow->shapes[!way->side], start, blow->point, &frame);
    m3Transform local = m3RelativePose(start, frame);
    bool isBounded = sweep->striker.type != m3_planeCollider;
    m3Aabb box =
        isBounded ? m3Collider_Bounds(&sweep->striker, M3_IDENTITY_TRANSFORM) : (m3Aabb){0};
    for (int32_t i = 0; i < sweep->momentCount; ++i) {
        float time = (float)(i + 1) * way->interval;
        sweep->frames[i] =
            m3RelativePose(m3MulPose(poseAfter(striker, time), local),
                           m3MulPose(poseAfter(course, time), shapes[sweep->shape].local));
        m3Aabb met = m3TransformAabb(m3InvertTransform(sweep->frames[i]), box);
        sweep->range = m3CellBox_Join(sweep->range, cellsAround(met, sweep->cellSize));
    }
    m3CellBox bounds = record->matter.cells.bounds;
    sweep->range = isBounded ? m3CellBox_Intersect(sweep->range, bounds) : bounds;
}

// Whether the striker may meet a cube of the shape. It errs towards yes, which leaves it room.
static bool meets(const Sweep* sweep, int32_t moment, m3Vec3 center, float half) {
    m3Transform frame = sweep->frames[moment];
    if (sweep->striker.type == m3_cellCollider) {
        const m3CellView* view = sweep->striker.cells;
        m3Aabb cube = m3TransformAabb(frame, m3GrowAabb((m3Aabb){center, center}, half));
        return m3CellSet_Meets(view->set, view->pool, cellsAround(cube, view->cellSize));
    }
    m3Vec3 point = m3TransformPoint(frame, center), nearest;
    if (!m3Collider_ClosestPoint(&sweep->striker, point, &nearest)) {
        return false;
    }
    // Along the line between them, a cube reaches half * |gap|_1 / |gap|.
    m3Vec3 gap = m3AbsEach(m3InvRotate(frame.rotation, m3Sub(nearest, point)));
    return m3LengthSquared(gap) <= half * (gap.x + gap.y + gap.z);
}

// The moments at which the striker is near one brick.
typedef struct Visits {
    uint8_t moments[MOST_MOMENTS];
    int32_t count;
    m3Cell origin;
    m3Brick cells; // that are solid and in range
} Visits;

static m3Vec3 centerOf(const Sweep* sweep, m3Cell corner, float cellsAcross) {
    m3Vec3 center = m3Add(m3Narrow(m3PointOfCell(corner)), m3Splat(0.5f * cellsAcross));
    return m3Scale(sweep->cellSize, center);
}

static void findVisits(const Sweep* sweep, const m3BrickCursor* at, Visits* visits) {
    visits->origin = m3BrickOrigin(at->place);
    visits->count = 0;
    m3Vec3 center = centerOf(sweep, visits->origin, 8.0f);
    // A mesh is not convex, so only the ball around the brick will do.
    float half = (sweep->striker.type == m3_meshCollider ? 7.0f : 4.0f) * sweep->cellSize;
    for (int32_t moment = 0; moment < sweep->momentCount; ++moment) {
        if (meets(sweep, moment, center, half)) {
            visits->moments[visits->count++] = (uint8_t)moment;
        }
    }
    visits->cells = visits->count > 0 ? m3Brick_FromBox(at->place, sweep->range) : m3_emptyBrick;
    visits->cells = m3Brick_And(&visits->cells, at->solid);
}

// The first moment at which the striker meets a cell of that brick, or M3_NONE.
static int32_t firstMeeting(const Sweep* sweep, const Visits* visits, m3Cell cell) {
    m3Vec3 center = centerOf(sweep, m3AddCells(visits->origin, cell), 1.0f);
    for (int32_t i = 0; i < visits->count; ++i) {
        if (meets(sweep, visits->moments[i], center, (0.5f - GRAZE) * sweep->cellSize)) {
            return visits->moments[i];
        }
    }
    return M3_NONE;
}

// Cuts the way down to this step's moments, unless it can go all the way through.
static void price(Sweep* sweep, const m3Blow* blow, int32_t stepMoments, m3Way* way) {
    const m3BrickPool* pool = &sweep->destruction->pool;
    const m3Matter* matter = &sweep->destruction->shapes[sweep->shape].matter;
    float scale =
        m3WorkFactor(blow, way->side) * sweep->cellSize * sweep->cellSize * sweep->cellSize;
    float inStep = 0.0f, beyond = 0.0f;
    m3BrickCursor at;
    m3BrickCursor_Start(&at, &matter->cells, pool, sweep->range);
    while (inStep < blow->energy && m3BrickCursor_Next(&at)) {
        Visits visits;
        findVisits(sweep, &at, &visits);
        bool isStillInside = false;
        for (m3Cell cell; m3Brick_Pop(&visits.cells, &cell);) {
            int32_t moment = firstMeeting(sweep, &visits, cell);
            if (moment != M3_NONE) {
                uint32_t index = m3BrickPool_Value(pool, at.ref, cell) & M3_INDEX_MASK;
                *(moment < stepMoments ? &inStep : &beyond) +=
                    scale * m3CrushWork(matter->palette->materials + index);
                isStillInside |= moment >= sweep->momentCount - 2;
            }
        }
        if (isStillInside || inStep + beyond >= blow->energy) {
            sweep->momentCount = stepMoments;
        }
    }
    way->momentCount = sweep->momentCount;
    way->isThrough = sweep->momentCount > stepMoments;
    float cost = way->isThrough ? inStep + beyond : inStep;
    way->cost = inStep > 0.0f && cost < blow->energy ? cost : 0.0f;
}

static int32_t momentsIn(float time, const m3Way* way) {
    return 1 + (int32_t)m3Min(time / way->interval, MOST_MOMENTS - 1);
}

m3Way m3FindWay(m3Destruction* destruction, const m3Blow* blow, int32_t side, float dt) {
    m3Way way = {.side = side};
    m3Vec3 velocity = M3_ZERO_VEC3;
    for (int32_t i = 0; i < 2; ++i) {
        const m3Body* body = m3BodyOfShape(destruction, blow->shapes[i]);
        way.courses[i] = (m3Course){{body->center, body->rotation},
                                    body->localCenter,
                                    body->linearVelocity,
                                    body->angularVelocity};
        velocity = m3Sub(m3VelocityAt(body, blow->point), velocity);
    }
    // Moments are half a cell's travel apart, or as near as their number allows.
    float cellSize = destruction->shapes[blow->shapes[side]].view.cellSize;
    way.interval = m3Max(0.5f * cellSize / m3Length(velocity), dt / (MOST_MOMENTS - 1));

    // The lighter side is dynamic, so it is no plane.
    float depth = 0.0f;
    if (side != blow->lighter) {
        m3Vec3 along, sides = m3BoxOfShape(destruction, blow->shapes[!side], blow->normal, &along);
        depth = m3Dot(sides, along);
    }
    way.momentCount = momentsIn(dt + depth / blow->speed, &way);
    Sweep sweep;
    begin(&sweep, destruction, blow, &way);
    price(&sweep, blow, momentsIn(dt, &way), &way);
    return way;
}

void m3ClearWay(m3Destruction* destruction, const m3Blow* blow, const m3Way* way) {
    Sweep sweep;
    begin(&sweep, destruction, blow, way);
    m3BrickCursor at;
    m3BrickCursor_Start(&at, &destruction->shapes[sweep.shape].matter.cells, &destruction->pool,
                        sweep.range);
    while (m3BrickCursor_Next(&at)) {
        Visits visits;
        findVisits(&sweep, &at, &visits);
        m3Brick met = {{0}};
        for (m3Cell cell; m3Brick_Pop(&visits.cells, &cell);) {
            if (firstMeeting(&sweep, &visits, cell) != M3_NONE) {
                m3Brick_Add(&met, cell);
            }
        }
        m3BreakCells(destruction, sweep.shape, at.place, &met);
    }
}
