#include "destruction/shield.h"

// A blast, and one shape that may be in its way.
typedef struct Shield {
    const m3Destruction* destruction;
    const m3ExplosionDef* def;
    int32_t shape;
    m3Collider collider;
    m3Quat rotation; // of the collider's frame
    m3Vec3 origin;   // the blast, in that frame
} Shield;

static bool canShield(const m3Dynamics* dynamics, int32_t slot) {
    const m3Shape* shape = dynamics->shapes + slot;
    return !shape->isSensor && dynamics->bodies[shape->body].type != m3_dynamicBody;
}

static Shield shieldOf(const m3Destruction* destruction, const m3ExplosionDef* def, int32_t slot) {
    const m3Shape* shape = destruction->dynamics->shapes + slot;
    m3Pose body = m3PoseOf(destruction->dynamics->bodies + shape->body), frame;
    m3Collider collider = m3ColliderNear(shape, body, def->position, &frame);
    return (Shield){
        destruction, def, slot, collider, frame.rotation, m3LocalPoint(frame, def->position)};
}

// How far the blast carves a shape's cells of one material.
static float carvedReach(const m3Destruction* destruction, const m3ExplosionDef* def, int32_t slot,
                         int32_t material) {
    const m3VoxelShape* record = destruction->shapes + slot;
    if (!m3HasCells(destruction->dynamics->shapes + slot) || record->draft == M3_NONE) {
        return 0.0f;
    }
    const m3Palette* palette = record->matter.palette;
    return def->voxelCarve / (palette ? palette->materials[material].toughness : 1.0f);
}

// The part of a ray that is traced, in m from the blast.
typedef struct Stretch {
    const Shield* shield;
    float from, to;
    bool isBlocked;
} Stretch;

// A graze is no shield: blasts go off on walls, and their targets rest on floors.
static bool meetSpan(const m3LocalSpan* span, void* context) {
    Stretch* stretch = context;
    const Shield* shield = stretch->shield;
    float length = stretch->to - stretch->from;
    float enter = stretch->from + (float)span->enter * length;
    float exit = stretch->from + (float)span->exit * length;
    float carved = carvedReach(shield->destruction, shield->def, shield->shape, span->material);
    stretch->isBlocked |= exit - m3Max(enter, carved) > M3_LINEAR_SLOP;
    return !stretch->isBlocked;
}

// Whether it shields the point at `offset` from the blast, which it cannot do nearer than `from`.
static bool blocks(const Shield* shield, m3Vec3 offset, float from) {
    Stretch stretch = {shield, from, m3Length(offset), false};
    if (stretch.to - from > M3_LINEAR_SLOP) {
        m3Vec3 travel = m3InvRotate(shield->rotation, offset);
        float share = from / stretch.to;
        m3Collider_Trace(&shield->collider, m3MulAdd(shield->origin, share, travel),
                         m3Scale(1.0f - share, travel), meetSpan, &stretch);
    }
    return stretch.isBlocked;
}

static m3Bounds boundsOfPoint(m3Pos3 point) {
    return (m3Bounds){point, point};
}

typedef struct Sight {
    const m3Destruction* destruction;
    const m3ExplosionDef* def;
    m3Vec3 offset;
    bool isBlocked;
} Sight;

static bool lookPast(int32_t slot, void* context) {
    Sight* sight = context;
    if (canShield(sight->destruction->dynamics, slot)) {
        Shield shield = shieldOf(sight->destruction, sight->def, slot);
        sight->isBlocked |= blocks(&shield, sight->offset, 0.0f);
    }
    return !sight->isBlocked;
}

bool m3IsShielded(const m3Destruction* destruction, const m3ExplosionDef* def, m3Pos3 point) {
    Sight sight = {destruction, def, m3SubPos(point, def->position), false};
    m3Bounds bounds = m3JoinBounds(boundsOfPoint(point), boundsOfPoint(def->position));
    m3VisitShapes(destruction->dynamics, &bounds, m3_allShapes, lookPast, &sight);
    return sight.isBlocked;
}

typedef struct Survey {
    const m3Destruction* destruction;
    const m3ExplosionDef* def;
    m3Horizon* horizon;
} Survey;

// Blocks the horizon with the box around some cells, unless the blast carves them all.
static void surveyCells(const Survey* survey, const m3Spot* spot, int32_t material) {
    const m3ExplosionDef* def = survey->def;
    m3Bounds bounds = m3CellBounds(survey->destruction, spot->shape,
                                   m3Brick_BoundsAt(&spot->cells, spot->place), 0.0f);
    m3Aabb box = {m3SubPos(bounds.lower, def->position), m3SubPos(bounds.upper, def->position)};
    float farthest = m3Length(m3MaxEach(m3Neg(box.lower), box.upper));
    box = m3GrowAabb(box, 1e-4f * farthest); // far more than rounding can cost
    float nearest = m3Length(m3MaxEach(m3MaxEach(box.lower, m3Neg(box.upper)), M3_ZERO_VEC3));
    nearest = m3Max(nearest, carvedReach(survey->destruction, def, spot->shape, material));
    if (nearest < m3Min(farthest, def->voxelCarve)) {
        m3Horizon_Block(survey->horizon, box, nearest);
    }
}

static bool surveyShape(int32_t slot, void* context) {
    const Survey* survey = context;
    const m3Destruction* destruction = survey->destruction;
    const m3VoxelShape* record = destruction->shapes + slot;
    if (!m3HasCells(destruction->dynamics->shapes + slot)) {
        return true;
    }
    m3Double3 origin = m3PointInCells(destruction, slot, survey->def->position);
    double reach = (double)survey->def->voxelCarve / (double)record->view.cellSize + 2.0;
    m3Brush brush = m3RoundBrush(origin, (m3Double3){0}, reach, record->matter.cells.bounds);
    m3BrickCursor at;
    m3BrickCursor_Start(&at, &record->matter.cells, &destruction->pool, brush.box);
    while (m3BrickCursor_Next(&at)) {
        m3BrickData data;
        m3BrickPool_Load(&destruction->pool, at.ref, &data);
        data.varying &= record->matter.palette ? M3_INDEX_MASK : 0;
        m3Spot spot = {.place = at.place, .shape = slot};
        for (m3Brick left = *at.solid; !m3Brick_IsEmpty(&left);) {
            uint32_t index = m3BrickData_TakeValue(&data, &left, &spot.cells) & M3_INDEX_MASK;
            surveyCells(survey, &spot, (int32_t)index);
        }
    }
    return true;
}

void m3FindHorizon(const m3Destruction* destruction, const m3ExplosionDef* def,
                   m3Horizon* horizon) {
    m3Bounds bounds = m3GrowBounds(boundsOfPoint(def->position), def->voxelCarve);
    m3Horizon_Clear(horizon);
    m3VisitShapes(destruction->dynamics, &bounds, m3_allShapes, surveyShape,
                  &(Survey){destruction, def, horizon});
}

// The cells of a spot, as each shape in turn hides some of them.
typedef struct Shading {
    const m3Destruction* destruction;
    const m3ExplosionDef* def;
    const m3Horizon* horizon;
    const m3Spot* spot;
    bool passesHorizon;
    m3Vec3 first; // from the blast to the centre of the brick's first cell
    m3Mat3 steps; // from a cell to the next
    m3Brick shielded;
} Shading;

static bool shade(int32_t slot, void* context) {
    Shading* shading = context;
    const m3Dynamics* dynamics = shading->destruction->dynamics;
    bool hasCells = m3HasCells(dynamics->shapes + slot);
    if ((!canShield(dynamics, slot) && slot != shading->spot->shape) ||
        (hasCells && !shading->passesHorizon)) {
        return true;
    }
    Shield shield = shieldOf(shading->destruction, shading->def, slot);
    m3Brick left = m3Brick_Minus(&shading->spot->cells, &shading->shielded);
    for (m3Cell cell; m3Brick_Pop(&left, &cell);) {
        m3Vec3 offset =
            m3Add(shading->first, m3MulMV(shading->steps, m3Narrow(m3PointOfCell(cell))));
        if (blocks(&shield, offset, hasCells ? m3Horizon_Along(shading->horizon, offset) : 0.0f)) {
            m3Brick_Add(&shading->shielded, cell);
        }
    }
    return true;
}

m3Brick m3ShieldedCells(const m3Destruction* destruction, const m3ExplosionDef* def,
                        const m3Horizon* horizon, const m3Spot* spot, float reach) {
    if (m3Brick_IsEmpty(&spot->cells)) {
        return m3_emptyBrick;
    }
    const m3Dynamics* dynamics = destruction->dynamics;
    m3Quat rotation = m3ShapePose(dynamics, dynamics->shapes + spot->shape).rotation;
    m3Pos3 first = m3CellCenter(destruction, spot->shape, m3BrickOrigin(spot->place));
    float cellSize = destruction->shapes[spot->shape].view.cellSize;
    Shading shading = {.destruction = destruction,
                       .def = def,
                       .horizon = horizon,
                       .spot = spot,
                       .passesHorizon = reach - horizon->nearest > 0.5f * M3_LINEAR_SLOP,
                       .first = m3SubPos(first, def->position),
                       .steps = m3ScaleM(cellSize, m3MatrixFromQuat(rotation))};
    m3Bounds bounds =
        m3CellBounds(destruction, spot->shape, m3Brick_BoundsAt(&spot->cells, spot->place), 0.0f);
    bounds = m3JoinBounds(bounds, boundsOfPoint(def->position));
    m3VisitShapes(dynamics, &bounds, m3_allShapes, shade, &shading);
    return shading.shielded;
}
