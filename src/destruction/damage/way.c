// The way that a striker makes for itself: the cells that it meets at a series of moments, both
// sides going on as they are.
#include "destruction/damage/blow.h"

enum {
    MOST_MOMENTS = 128
};

// A cell that the striker only grazes, by less than this share of its size, is not in the way: the
// floor that a ball rolls on, for one.
#define GRAZE 0.02f

// The shape's place in the striker's frame.
typedef struct Moment {
    m3Mat3 axes;
    m3Vec3 origin;
} Moment;

typedef struct Sweep {
    m3Destruction* destruction;
    int32_t shape;
    float cellSize;
    m3Collider striker;
    m3Aabb strikerBox;
    Moment moments[MOST_MOMENTS];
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
    sweep->destruction = destruction;
    sweep->shape = blow->shapes[way->side];
    sweep->momentCount = way->momentCount;
    sweep->range = M3_EMPTY_CELL_BOX;
    const m3VoxelShape* record = destruction->shapes + sweep->shape;
    sweep->cellSize = record->view.cellSize;

    m3Pose start = poseAfter(striker, 0.0f), frame;
    sweep->striker = m3ColliderNear(shapes + blow->shapes[!way->side], start, blow->point, &frame);
    m3Transform local = m3RelativePose(start, frame);
    bool isBounded = sweep->striker.type != m3_planeCollider;
    sweep->strikerBox =
        isBounded ? m3Collider_Bounds(&sweep->striker, M3_IDENTITY_TRANSFORM) : (m3Aabb){0};
    for (int32_t i = 0; i < sweep->momentCount; ++i) {
        float time = (float)(i + 1) * way->interval;
        m3Transform place =
            m3RelativePose(m3MulPose(poseAfter(striker, time), local),
                           m3MulPose(poseAfter(course, time), shapes[sweep->shape].local));
        sweep->moments[i] = (Moment){m3MatrixFromQuat(place.rotation), place.position};
        m3Aabb met = m3TransformAabb(m3InvertTransform(place), sweep->strikerBox);
        sweep->range = m3CellBox_Join(sweep->range, cellsAround(met, sweep->cellSize));
    }
    m3CellBox bounds = record->matter.cells.bounds;
    sweep->range = isBounded ? m3CellBox_Intersect(sweep->range, bounds) : bounds;
}

// Whether the striker may meet a cube of the shape. It errs towards yes, which leaves it room.
static bool meets(const Sweep* sweep, const Moment* moment, m3Vec3 center, float half) {
    m3Vec3 point = m3Add(moment->origin, m3MulMV(moment->axes, center)), nearest;
    if (sweep->striker.type == m3_cellCollider) {
        const m3CellView* view = sweep->striker.cells;
        m3Vec3 reach = m3MulMV(m3AbsM(moment->axes), m3Splat(half));
        m3Aabb cube = {m3Sub(point, reach), m3Add(point, reach)};
        return m3MaxComponent(m3Sub(cube.lower, sweep->strikerBox.upper)) <= 0.0f &&
               m3MaxComponent(m3Sub(sweep->strikerBox.lower, cube.upper)) <= 0.0f &&
               m3CellSet_Meets(view->set, view->pool, cellsAround(cube, view->cellSize));
    }
    if (!m3Collider_ClosestPoint(&sweep->striker, point, &nearest)) {
        return false;
    }
    // Along the line between them, a cube reaches half * |gap|_1 / |gap|.
    m3Vec3 gap = m3AbsEach(m3MulTransposedMV(moment->axes, m3Sub(nearest, point)));
    return m3LengthSquared(gap) <= half * (gap.x + gap.y + gap.z);
}

static m3Vec3 centerOf(const Sweep* sweep, m3Cell corner, int32_t side) {
    m3Vec3 center = m3Add(m3Narrow(m3PointOfCell(corner)), m3Splat(0.5f * (float)side));
    return m3Scale(sweep->cellSize, center);
}

// The moments at which the striker is near a block of cells, in order.
typedef struct Visits {
    uint8_t moments[MOST_MOMENTS];
    int32_t count;
} Visits;

// Of those in `among`, or of all for null.
static void findVisits(const Sweep* sweep, m3Cell corner, int32_t side, const Visits* among,
                       Visits* visits) {
    // A mesh is not convex, so only the ball around the block will do.
    float half = (sweep->striker.type == m3_meshCollider ? 0.875f : 0.5f) * (float)side;
    m3Vec3 center = centerOf(sweep, corner, side);
    visits->count = 0;
    for (int32_t i = 0; i < (among ? among->count : sweep->momentCount); ++i) {
        uint8_t moment = among ? among->moments[i] : (uint8_t)i;
        if (meets(sweep, sweep->moments + moment, center, half * sweep->cellSize)) {
            visits->moments[visits->count++] = moment;
        }
    }
}

// The cells of one brick that the striker meets.
typedef struct Meetings {
    m3Brick cells;
    uint8_t firstMoments[8][8][8];
} Meetings;

static void meetCells(const Sweep* sweep, m3Cell origin, m3Brick cells, const Visits* visits,
                      Meetings* meetings) {
    for (m3Cell cell; visits->count > 0 && m3Brick_Pop(&cells, &cell);) {
        m3Vec3 center = centerOf(sweep, m3AddCells(origin, cell), 1);
        for (const uint8_t* at = visits->moments; at < visits->moments + visits->count; ++at) {
            if (meets(sweep, sweep->moments + *at, center, (0.5f - GRAZE) * sweep->cellSize)) {
                m3Brick_Add(&meetings->cells, cell);
                meetings->firstMoments[cell.z][cell.y][cell.x] = *at;
                break;
            }
        }
    }
}

// Most cells are never met, so the moments are sifted for the brick, and then for each eighth of
// it.
static void meetBrick(const Sweep* sweep, const m3BrickCursor* at, Meetings* meetings) {
    m3Cell origin = m3BrickOrigin(at->place);
    Visits ofBrick, ofBlock;
    findVisits(sweep, origin, 8, NULL, &ofBrick);
    meetings->cells = m3_emptyBrick;
    for (int32_t block = 0; block < 8 && ofBrick.count > 0; ++block) {
        m3Cell corner = m3AddCells(origin, (m3Cell){block << 2 & 4, block << 1 & 4, block & 4});
        m3CellBox box = {corner, m3AddCells(corner, (m3Cell){3, 3, 3})};
        box = m3CellBox_Intersect(box, sweep->range);
        m3Brick cells = m3CellBox_IsEmpty(box) ? m3_emptyBrick : m3Brick_FromBox(at->place, box);
        cells = m3Brick_And(&cells, at->solid);
        if (!m3Brick_IsEmpty(&cells)) {
            findVisits(sweep, corner, 4, &ofBrick, &ofBlock);
            meetCells(sweep, origin, cells, &ofBlock, meetings);
        }
    }
}

// Cuts the way down to this step's moments, unless it can go all the way through.
static void price(Sweep* sweep, const m3Blow* blow, int32_t stepMoments, m3Way* way) {
    const m3BrickPool* pool = &sweep->destruction->pool;
    const m3Matter* matter = &sweep->destruction->shapes[sweep->shape].matter;
    float scale =
        m3WorkFactor(blow, way->side) * sweep->cellSize * sweep->cellSize * sweep->cellSize;
    int64_t most = m3BreakableCells(sweep->destruction, sweep->shape);
    float costs[2] = {0}; // in this step, and beyond it
    int64_t counts[2] = {0};
    m3BrickCursor at;
    m3BrickCursor_Start(&at, &matter->cells, pool, sweep->range);
    while (costs[0] < blow->energy && m3BrickCursor_Next(&at)) {
        Meetings meetings;
        meetBrick(sweep, &at, &meetings);
        bool isStillInside = false;
        for (m3Cell cell; m3Brick_Pop(&meetings.cells, &cell);) {
            int32_t moment = meetings.firstMoments[cell.z][cell.y][cell.x];
            uint32_t index = m3BrickPool_Value(pool, at.ref, cell) & M3_INDEX_MASK;
            costs[moment >= stepMoments] += scale * m3CrushWork(matter->palette->materials + index);
            counts[moment >= stepMoments] += 1;
            isStillInside |= moment >= sweep->momentCount - 2;
        }
        if (isStillInside || costs[0] + costs[1] >= blow->energy || counts[0] + counts[1] > most) {
            sweep->momentCount = stepMoments;
        }
    }
    way->momentCount = sweep->momentCount;
    way->isThrough = sweep->momentCount > stepMoments;
    float cost = way->isThrough ? costs[0] + costs[1] : costs[0];
    way->cost = counts[0] > 0 && counts[0] <= most && cost < blow->energy ? cost : 0.0f;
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
        Meetings meetings;
        meetBrick(&sweep, &at, &meetings);
        m3BreakCells(destruction, sweep.shape, at.place, &meetings.cells);
    }
}
