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
    float density; // times its fill
} Patch;

static Patch takePatch(const m3BrickData* data, const m3Palette* palette, m3Brick* left) {
    Patch patch;
    uint32_t value = m3BrickData_TakeValue(data, left, &patch.cells);
    const m3Material* material = palette->materials + (value & M3_INDEX_MASK);
    patch.strength = m3Max(material->strength, LEAST_STRENGTH);
    patch.density = material->density * (float)m3FillOfValue(value) / 255.0f;
    return patch;
}

// Parts the materials at the geometric mean of the extremes: of strength, or of density if they are
// all as strong.
static m3Brick strongCellsOf(const m3BrickData* data, const m3Palette* palette, m3Brick cells) {
    float weakest = FLT_MAX, strongest = 0.0f, lightest = FLT_MAX, densest = 0.0f;
    for (m3Brick left = cells; !m3Brick_IsEmpty(&left);) {
        Patch patch = takePatch(data, palette, &left);
        weakest = m3Min(weakest, patch.strength);
        strongest = m3Max(strongest, patch.strength);
        lightest = m3Min(lightest, patch.density);
        densest = m3Max(densest, patch.density);
    }
    m3Brick strong = {{0}};
    while ((weakest < strongest || lightest < densest) && !m3Brick_IsEmpty(&cells)) {
        Patch patch = takePatch(data, palette, &cells);
        if (weakest < strongest ? patch.strength > sqrtf(weakest) * sqrtf(strongest)
                                : patch.density > sqrtf(lightest) * sqrtf(densest)) {
            strong = m3Brick_Or(&strong, &patch.cells);
        }
    }
    return strong;
}

// Each class gets its mean strength and density. Cells that have gone since the node was enrolled
// join the weaker, and add nothing to its mass.
static void describe(const m3Destruction* destruction, m3Node* node) {
    const m3Member* member = destruction->stress.structure.members + node->member;
    int32_t shape = member->shape.index1 - 1;
    const m3Matter* matter = &destruction->shapes[shape].matter;
    m3Cell place = m3PlaceOfOrder(node->order);
    m3BrickData data;
    m3BrickPool_Load(&destruction->pool, m3CellSet_Ref(&matter->cells, &destruction->pool, place),
                     &data);
    m3Brick left = m3Brick_And(&node->cells, &data.solid);
    node->strong = strongCellsOf(&data, matter->palette, left);
    node->allowance = m3AllowanceAt(&destruction->stress, shape, place);

    double counts[2] = {0}, strengths[2] = {0}, densities[2] = {0};
    while (!m3Brick_IsEmpty(&left)) {
        Patch patch = takePatch(&data, matter->palette, &left);
        m3Brick strong = m3Brick_And(&patch.cells, &node->strong);
        bool isStrong = !m3Brick_IsEmpty(&strong);
        double count = m3Brick_Count(&patch.cells);
        counts[isStrong] += count;
        strengths[isStrong] += count * (double)patch.strength;
        densities[isStrong] += count * (double)patch.density;
    }
    double size = (double)member->cellSize, density = densities[0] + densities[1];
    node->mass = (float)m3MinDouble(density * size * size * size, (double)FLT_MAX);
    for (int32_t i = 0; i < 2; ++i) {
        m3Brick cells = m3CellsOfClass(node, i);
        double share = density > 0.0 ? densities[i] / density : !i;
        node->shares[i] = (float)share / (float)m3MaxInt(m3Brick_Count(&cells), 1);
        node->strengths[i] = counts[i] > 0.0 ? (float)(strengths[i] / counts[i]) : M3_FORCE_LIMIT;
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
