#include "destruction/stress/survey.h"

enum {
    ENROL_COST = 150,
    DESCRIBE_COST = 400
};

// In Pa, so that a section always has some.
#define LEAST_STRENGTH 1e-3f

bool m3JoinsStructures(const m3Destruction* destruction, int32_t shape) {
    const m3Dynamics* dynamics = destruction->dynamics;
    return m3CanComeLoose(destruction, shape) &&
           (m3HasStress(&destruction->stress, shape) ||
            destruction->shapes[shape].support == m3_touchSupport ||
            dynamics->bodies[dynamics->shapes[shape].body].type == m3_dynamicBody);
}

bool m3OffsetToShape(const m3Dynamics* dynamics, int32_t shape, m3Pos3 point, m3Vec3* offset) {
    const m3Shape* record = dynamics->shapes + shape;
    m3Pose frame;
    m3Collider collider =
        m3ColliderNear(record, m3PoseOf(dynamics->bodies + record->body), point, &frame);
    m3Vec3 local = m3LocalPoint(frame, point), closest = local;
    bool isFound = m3Collider_ClosestPoint(&collider, local, &closest);
    *offset = m3Rotate(frame.rotation, m3Sub(closest, local));
    return isFound;
}

static void addNodes(m3Structure* structure, const m3CellSet* cells, const m3BrickPool* pool) {
    m3BrickCursor at;
    for (m3BrickCursor_Start(&at, cells, pool, cells->bounds); m3BrickCursor_Next(&at);) {
        bool isWhole = m3BrickPool_Info(pool, at.ref).partCount == 1;
        for (m3Brick left = *at.solid; !m3Brick_IsEmpty(&left);) {
            m3Node* node = structure->nodes + structure->nodeCount++;
            *node = (m3Node){.cells = isWhole ? left : m3Brick_FirstPart(&left, &left),
                             .order = m3OrderOfPlace(at.place),
                             .member = structure->memberCount,
                             .strengths = {LEAST_STRENGTH, LEAST_STRENGTH},
                             .allowance = 1.0f};
            left = m3Brick_Minus(&left, &node->cells);
        }
    }
}

int64_t m3Enrol(m3Destruction* destruction, int32_t shape) {
    m3Stress* stress = &destruction->stress;
    m3Structure* structure = &stress->structure;
    const m3Shape* record = destruction->dynamics->shapes + shape;
    const m3CellSet* cells = &destruction->shapes[shape].matter.cells;
    m3Bitset_Remove(&stress->marked, shape);
    m3Bitset_Remove(&stress->due, shape);
    if (m3HasStress(stress, shape)) {
        stress->volumes[shape].isStale = false;
        stress->volumes[shape].loads = m3SummariseLoads(destruction, shape);
    }
    if (cells->usage.parts > structure->capacity - structure->nodeCount) {
        structure->isTooLarge = true;
        return ENROL_COST;
    }
    m3Pose scenery = {structure->origin, M3_IDENTITY_QUAT};
    m3Member* member = structure->members + structure->memberCount;
    *member = (m3Member){
        .shape = m3ShapeIdOf(destruction->dynamics, shape),
        .firstNode = structure->nodeCount,
        .nodeCount = cells->usage.parts,
        .frame = structure->body == M3_NONE
                     ? m3RelativePose(scenery, m3ShapePose(destruction->dynamics, record))
                     : record->local,
        .cellSize = destruction->shapes[shape].view.cellSize,
        .load = m3HasStress(stress, shape) ? stress->volumes[shape].loads.total : 0.0f,
        .hasStress = m3HasStress(stress, shape)};
    addNodes(structure, cells, &destruction->pool);
    return (int64_t)ENROL_COST * member->nodeCount +
           m3GatherLoads(destruction, structure->memberCount++);
}

int64_t m3BeginSurvey(m3Destruction* destruction, int32_t shape) {
    const m3Dynamics* dynamics = destruction->dynamics;
    m3Structure* structure = &destruction->stress.structure;
    const m3Body* body = dynamics->bodies + dynamics->shapes[shape].body;
    *structure = (m3Structure){.members = structure->members,
                               .nodes = structure->nodes,
                               .bonds = structure->bonds,
                               .capacity = structure->capacity,
                               .body = m3SearchOf(destruction, dynamics->shapes[shape].body),
                               .origin = m3ShapePose(dynamics, dynamics->shapes + shape).position,
                               .gravity = dynamics->settings.gravity,
                               .isFree = body->type == m3_dynamicBody};
    if (structure->body != M3_NONE) {
        structure->gravity = m3InvRotate(body->rotation, structure->gravity);
    }
    return m3Enrol(destruction, shape);
}

// The cells of a node that have one value.
typedef struct Patch {
    m3Brick cells;
    float strength;
} Patch;

// Takes the next patch out of `left`, and returns its density times its fill.
static float takePatch(const m3BrickData* data, const m3Palette* palette, m3Brick* left,
                       Patch* patch) {
    uint32_t value = m3BrickData_TakeValue(data, left, &patch->cells);
    const m3Material* material = palette->materials + (value & M3_INDEX_MASK);
    patch->strength = m3Max(material->strength, LEAST_STRENGTH);
    return material->density * (float)m3FillOfValue(value) / 255.0f;
}

// Parts the materials at the geometric mean of the extremes. Each class gets its mean strength.
static void sortMaterials(m3Node* node, const m3BrickData* data, const m3Palette* palette,
                          m3Brick left, float middle) {
    float sums[2] = {0}, counts[2] = {0};
    for (Patch patch; !m3Brick_IsEmpty(&left);) {
        takePatch(data, palette, &left, &patch);
        bool isStrong = patch.strength > middle;
        float count = (float)m3Brick_Count(&patch.cells);
        sums[isStrong] += count * patch.strength;
        counts[isStrong] += count;
        node->strong = isStrong ? m3Brick_Or(&node->strong, &patch.cells) : node->strong;
    }
    for (int32_t i = 0; i < 2; ++i) {
        node->strengths[i] = counts[i] > 0.0f ? sums[i] / counts[i] : middle;
    }
}

// Cells that have gone since it was enrolled weigh nothing, and are as strong as the rest.
static void describe(const m3Destruction* destruction, m3Node* node) {
    const m3Member* member = destruction->stress.structure.members + node->member;
    int32_t shape = member->shape.index1 - 1;
    const m3Matter* matter = &destruction->shapes[shape].matter;
    m3Cell place = m3PlaceOfOrder(node->order);
    m3BrickData data;
    m3BrickPool_Load(&destruction->pool, m3CellSet_Ref(&matter->cells, &destruction->pool, place),
                     &data);
    m3Brick present = m3Brick_And(&node->cells, &data.solid), left = present;
    float density = 0.0f, weakest = FLT_MAX, strongest = 0.0f;
    for (Patch patch; !m3Brick_IsEmpty(&left);) {
        float each = takePatch(&data, matter->palette, &left, &patch);
        density += each * (float)m3Brick_Count(&patch.cells);
        weakest = m3Min(weakest, patch.strength);
        strongest = m3Max(strongest, patch.strength);
    }
    node->mass = m3Min(density * member->cellSize * member->cellSize * member->cellSize, FLT_MAX);
    node->allowance = m3AllowanceAt(&destruction->stress, shape, place);
    node->strengths[0] = node->strengths[1] = m3Min(weakest, M3_FORCE_LIMIT);
    if (weakest < strongest) {
        sortMaterials(node, &data, matter->palette, present, sqrtf(weakest) * sqrtf(strongest));
    }
}

int64_t m3ContinueSurvey(m3Destruction* destruction) {
    m3Structure* structure = &destruction->stress.structure;
    if (structure->describedCount < structure->nodeCount) {
        describe(destruction, structure->nodes + structure->describedCount++);
        return DESCRIBE_COST;
    }
    return m3BondNode(destruction, structure->bondedCount++);
}
