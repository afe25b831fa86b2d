#include "destruction/shield.h"

typedef struct Shield {
    const m3Destruction* destruction;
    const m3ExplosionDef* def;
    m3Pos3 target;
    int32_t own, shape;
    float length;
    bool isFound;
    float from, to; // the part of the ray that is traced, in m
} Shield;

// How far the blast carves a shape's cells of one material, or with M3_NONE of all materials.
static float carvedReach(const Shield* shield, int32_t material) {
    const m3Destruction* destruction = shield->destruction;
    const m3VoxelShape* record = destruction->shapes + shield->shape;
    if (!m3HasCells(destruction->dynamics->shapes + shield->shape) || record->draft == M3_NONE) {
        return 0.0f;
    }
    const m3Palette* palette = record->matter.palette;
    float toughness = !palette              ? 1.0f
                      : material == M3_NONE ? palette->greatestToughness
                                            : palette->materials[material].toughness;
    return shield->def->voxelCarve / toughness;
}

static bool meetSpan(const m3LocalSpan* span, void* context) {
    Shield* shield = context;
    float carved = carvedReach(shield, span->material);

    // A graze is no shield: blasts go off on walls, and their targets rest on floors.
    float traced = shield->to - shield->from;
    float enter = m3Max(shield->from + (float)span->enter * traced, carved);
    float standing = shield->from + (float)span->exit * traced - enter;
    shield->isFound |= standing > M3_LINEAR_SLOP;
    return !shield->isFound;
}

static bool traceShape(int32_t slot, void* context) {
    Shield* shield = context;
    const m3Dynamics* dynamics = shield->destruction->dynamics;
    const m3Shape* shape = dynamics->shapes + slot;
    const m3Body* body = dynamics->bodies + shape->body;
    shield->shape = slot;
    if (!shape->isSensor && (body->type != m3_dynamicBody || slot == shield->own) &&
        carvedReach(shield, M3_NONE) < shield->length) {
        m3Pos3 origin = shield->def->position;
        m3Pose frame;
        m3Collider collider = m3ColliderNear(shape, m3PoseOf(body), origin, &frame);
        m3Vec3 travel = m3InvRotate(frame.rotation, m3SubPos(shield->target, origin));
        m3Vec3 start = m3MulAdd(m3LocalPoint(frame, origin), shield->from / shield->length, travel);
        travel = m3Scale((shield->to - shield->from) / shield->length, travel);
        m3Collider_Trace(&collider, start, travel, meetSpan, shield);
    }
    return !shield->isFound;
}

static Shield shieldOf(const m3Destruction* destruction, const m3ExplosionDef* def, m3Pos3 point,
                       int32_t own) {
    float length = m3Length(m3SubPos(point, def->position));
    return (Shield){destruction, def, point, own, M3_NONE, length, false, 0.0f, length};
}

bool m3IsShielded(const m3Destruction* destruction, const m3ExplosionDef* def, m3Pos3 point,
                  int32_t own) {
    Shield shield = shieldOf(destruction, def, point, own);
    m3Bounds bounds =
        m3JoinBounds((m3Bounds){point, point}, (m3Bounds){def->position, def->position});
    if (shield.length > M3_LINEAR_SLOP) {
        m3VisitShapes(destruction->dynamics, &bounds, m3_allShapes, traceShape, &shield);
    }
    return shield.isFound;
}

typedef struct Survey {
    const m3Destruction* destruction;
    const m3ExplosionDef* def;
    m3Blockers* blockers;
} Survey;

// The margin is far more than rounding can cost.
static m3Blocker blockerAround(const m3ExplosionDef* def, m3Bounds bounds, int32_t shape) {
    m3Vec3 lower = m3SubPos(bounds.lower, def->position),
           upper = m3SubPos(bounds.upper, def->position);
    m3Blocker blocker = {.center = m3Lerp(lower, upper, 0.5f), .shape = shape};
    float margin = 1e-3f * m3Length(blocker.center) + 1e-3f;
    blocker.half = m3Add(m3Sub(upper, blocker.center), m3Splat(margin));
    blocker.radius = m3Length(blocker.half);
    return blocker;
}

static m3Bounds boundsOfCarve(const m3ExplosionDef* def) {
    return m3GrowBounds((m3Bounds){def->position, def->position}, def->voxelCarve);
}

static void addBlocker(m3Blockers* blockers, m3Blocker blocker) {
    if (blockers->count < M3_MOST_BLOCKERS) {
        blockers->items[blockers->count] = blocker;
    }
    blockers->count += 1;
}

// One blocker for each material of each brick, unless the blast carves that material all the way.
static void surveyCells(const Survey* survey, int32_t slot) {
    const m3Destruction* destruction = survey->destruction;
    const m3VoxelShape* record = destruction->shapes + slot;
    m3Double3 origin = m3PointInCells(destruction, slot, survey->def->position);
    double reach = (double)survey->def->voxelCarve / (double)record->view.cellSize + 2.0;
    m3Brush brush = m3RoundBrush(origin, (m3Double3){0}, reach, record->matter.cells.bounds);
    Shield shield = {.destruction = destruction, .def = survey->def, .shape = slot};
    m3BrickCursor at;
    m3BrickCursor_Start(&at, &record->matter.cells, &destruction->pool, brush.box);
    while (survey->blockers->count <= M3_MOST_BLOCKERS && m3BrickCursor_Next(&at)) {
        m3BrickData data;
        m3BrickPool_Load(&destruction->pool, at.ref, &data);
        data.varying &= record->matter.palette ? M3_INDEX_MASK : 0;
        for (m3Brick left = *at.solid, same; !m3Brick_IsEmpty(&left);) {
            uint32_t index = m3BrickData_TakeValue(&data, &left, &same) & M3_INDEX_MASK;
            m3Bounds bounds =
                m3CellBounds(destruction, slot, m3Brick_BoundsAt(&same, at.place), 0.0f);
            m3Blocker blocker = blockerAround(survey->def, bounds, slot);
            float distance = m3Length(blocker.center);
            blocker.start = m3Max(carvedReach(&shield, (int32_t)index), distance - blocker.radius);
            if (blocker.start < m3Min(survey->def->voxelCarve, distance + blocker.radius)) {
                addBlocker(survey->blockers, blocker);
            }
        }
    }
}

static bool surveyShape(int32_t slot, void* context) {
    const Survey* survey = context;
    const m3Dynamics* dynamics = survey->destruction->dynamics;
    const m3Shape* shape = dynamics->shapes + slot;
    if (m3HasCells(shape)) {
        surveyCells(survey, slot);
    } else if (shape->type == m3_planeShape) {
        addBlocker(survey->blockers, blockerAround(survey->def, boundsOfCarve(survey->def), slot));
    } else if (!shape->isSensor && dynamics->bodies[shape->body].type != m3_dynamicBody) {
        addBlocker(survey->blockers,
                   blockerAround(survey->def, m3ShapeBounds(dynamics, shape), slot));
    }
    return survey->blockers->count <= M3_MOST_BLOCKERS;
}

void m3FindBlockers(const m3Destruction* destruction, const m3ExplosionDef* def,
                    m3Blockers* blockers) {
    m3Bounds bounds = boundsOfCarve(def);
    blockers->count = 0;
    m3VisitShapes(destruction->dynamics, &bounds, m3_allShapes, surveyShape,
                  &(Survey){destruction, def, blockers});
}

// Whether a ball that goes straight from the blast to `end` may meet a blocker.
static bool mayMeet(const m3Blocker* blocker, m3Vec3 end, float radius) {
    float along =
        m3Clamp(m3Dot(blocker->center, end) / m3Max(m3LengthSquared(end), FLT_MIN), 0.0f, 1.0f);
    float reach = blocker->radius + radius;
    return m3LengthSquared(m3MulAdd(blocker->center, -along, end)) <= reach * reach;
}

// Lists those that may lie between the blast and some cells, none of which is further than `reach`.
static int32_t listSuspects(const Survey* survey, const m3Spot* spot, float reach,
                            const m3Blocker** suspects) {
    const m3Dynamics* dynamics = survey->destruction->dynamics;
    m3Bounds bounds = m3CellBounds(survey->destruction, spot->shape,
                                   m3Brick_BoundsAt(&spot->cells, spot->place), 0.0f);
    m3Blocker target = blockerAround(survey->def, bounds, spot->shape);
    bounds = m3JoinBounds(bounds, (m3Bounds){survey->def->position, survey->def->position});
    int32_t count = 0;
    for (int32_t i = 0; i < survey->blockers->count; ++i) {
        const m3Blocker* blocker = survey->blockers->items + i;
        const m3Shape* shape = dynamics->shapes + blocker->shape;
        if (blocker->start + 0.5f * M3_LINEAR_SLOP < reach &&
            mayMeet(blocker, target.center, target.radius) &&
            (shape->type != m3_planeShape || m3PlaneOverlaps(dynamics, shape, &bounds))) {
            suspects[count++] = blocker;
        }
    }
    return count;
}

// Widens the part of a ray to be traced by the stretch that is in a blocker's box. `paces` are the
// metres of the ray for each metre along an axis.
static void widen(Shield* shield, const m3Blocker* blocker, m3Vec3 paces) {
    m3Vec3 middle = m3MulEach(blocker->center, paces),
           half = m3MulEach(blocker->half, m3AbsEach(paces));
    float from = m3Max(m3MaxComponent(m3Sub(middle, half)), blocker->start);
    float to = m3Min(m3MinComponent(m3Add(middle, half)), shield->length);
    if (from < to) {
        shield->from = m3Min(shield->from, from);
        shield->to = m3Max(shield->to, to);
    }
}

static float paceOf(float along, float length) {
    return m3Abs(along) > 1e-9f * length ? length / along : 1e9f;
}

// A shape's blockers lie side by side, and one trace answers for them all.
static bool isBehind(Shield shield, const m3Blocker* const* suspects, int32_t count) {
    m3Vec3 end = m3SubPos(shield.target, shield.def->position);
    m3Vec3 paces = {paceOf(end.x, shield.length), paceOf(end.y, shield.length),
                    paceOf(end.z, shield.length)};
    for (int32_t i = 0; i < count && !shield.isFound && shield.length > M3_LINEAR_SLOP;) {
        int32_t shape = suspects[i]->shape;
        shield.from = shield.length;
        shield.to = 0.0f;
        for (; i < count && suspects[i]->shape == shape; ++i) {
            widen(&shield, suspects[i], paces);
        }
        if (shield.from < shield.to) {
            traceShape(shape, &shield);
        }
    }
    return shield.isFound;
}

m3Brick m3ShieldedCells(const m3Destruction* destruction, const m3ExplosionDef* def,
                        m3Blockers* blockers, const m3Spot* spot, float reach) {
    m3Brick shielded = {{0}}, left = spot->cells;
    if (m3Brick_IsEmpty(&left)) {
        return shielded;
    }
    const m3Blocker* suspects[M3_MOST_BLOCKERS];
    bool isListed = blockers->count <= M3_MOST_BLOCKERS;
    int32_t count =
        isListed ? listSuspects(&(Survey){destruction, def, blockers}, spot, reach, suspects) : 0;
    for (m3Cell cell; (count > 0 || !isListed) && m3Brick_Pop(&left, &cell);) {
        m3Pos3 center =
            m3CellCenter(destruction, spot->shape, m3AddCells(m3BrickOrigin(spot->place), cell));
        if (isListed ? isBehind(shieldOf(destruction, def, center, spot->shape), suspects, count)
                     : m3IsShielded(destruction, def, center, spot->shape)) {
            m3Brick_Add(&shielded, cell);
        }
    }
    return shielded;
}
