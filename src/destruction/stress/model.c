// From a structure to springs: a knot at each node's centre of mass, a spring for each bond, and
// the loads.
#include "destruction/stress/analysis.h"

enum {
    MEASURE_COST = 500,
    SPRING_COST = 300,
    LOAD_COST = 100
};

// Where two shapes meet, or one meets its support, they give as this many cells of their own would.
// A beam that lies on piers can then turn on them, as one that is not built in does.
#define BED_LENGTH 192.0

// Stiffness goes with strength only between these, in Pa, which keeps the equations well scaled.
#define SOFTEST 1e4
#define STIFFEST 1e9

// A node's radius of gyration, squared, in cells. It keeps a straight bar's inertia from vanishing.
#define NODE_GYRATION 4.0

static double strengthOf(const m3Node* node, uint64_t cells, uint64_t strong) {
    return (double)node->strengths[0] * m3CountBits(cells & ~strong) +
           (double)node->strengths[1] * m3CountBits(cells & strong);
}

static m3Double3 centerOfMass(const m3Node* node) {
    m3Double3 center = {0};
    for (int32_t i = 0; i < 2; ++i) {
        m3Brick cells = m3CellsOfClass(node, i);
        if (!m3Brick_IsEmpty(&cells)) {
            center = m3MulAddD(center, (double)node->shares[i] * m3Brick_Count(&cells),
                               m3CenterOfCells(&cells));
        }
    }
    return center;
}

int64_t m3MeasureNode(m3Analysis* analysis, const m3Structure* structure, int32_t index) {
    const m3Node* node = structure->nodes + index;
    m3NodeWork* work = analysis->nodes + index;
    *work =
        (m3NodeWork){.center = m3CenterOfCells(&node->cells), .firstFace = M3_NONE, .group = index};
    bool isMixed = !m3Brick_IsEmpty(&node->strong);
    for (int32_t axis = 0; axis < 3; ++axis) {
        uint64_t cells = 0, strong = 0;
        for (int32_t layer = 0; layer < 8; ++layer) {
            uint64_t nextCells = m3LayerOf(&node->cells, axis, layer);
            uint64_t nextStrong = isMixed ? m3LayerOf(&node->strong, axis, layer) : 0;
            if (cells & nextCells) {
                work->planes[axis][layer - 1] =
                    (float)strengthOf(node, cells & nextCells, strong & nextStrong);
            }
            cells = nextCells;
            strong = nextStrong;
        }
    }
    m3NodeFrame frame = m3FrameOfNode(structure, node);
    analysis->springs.levels->knots[index].center =
        m3PointFromNode(&frame, isMixed ? centerOfMass(node) : work->center);
    return MEASURE_COST;
}

// The half of a bond that runs from a node's centre to its face.
typedef struct Half {
    m3Section section;
    m3NodeFrame frame;
    double strength;            // in N
    double stretching, bending; // its compliances, as if it had this section all along
} Half;

// Each plane on the way is a spring in series, so a neck makes the half softer. Bending stiffness
// goes with the square of an area.
static Half measureHalf(const m3Analysis* analysis, const m3Structure* structure,
                        const m3NodeFace* face, double bed) {
    const m3Node* node = structure->nodes + face->node;
    const m3NodeWork* work = analysis->nodes + face->node;
    Half half = {.section = m3SectionOfFace(node, face), .frame = m3FrameOfNode(structure, node)};
    double center = m3AlongD(work->center, face->axis), end = face->layer + face->isUpper;
    double low = m3MinDouble(center, end), high = m3MaxDouble(center, end);
    half.stretching = half.bending = 0.5 + bed;
    for (int32_t plane = 1; plane < 8; ++plane) {
        double strength = (double)work->planes[face->axis][plane - 1];
        double length = m3MinDouble(plane + 0.5, high) - m3MaxDouble(plane - 0.5, low);
        if (length > 0.0 && strength > 0.0 && plane != face->layer + face->isUpper) {
            double narrowing = half.section.strength / strength;
            half.stretching += length * narrowing;
            half.bending += length * narrowing * m3MinDouble(narrowing, 64.0);
        }
    }
    double size = half.frame.cellSize, count = m3CountBits(face->cells);
    double modulus = m3MinDouble(m3MaxDouble(half.section.strength / count, SOFTEST), STIFFEST);
    half.strength = half.section.strength * size * size;
    half.stretching /= modulus * count * size;
    half.bending /= modulus * count * size;
    return half;
}

static m3Tensor turnTensor(const m3NodeFrame* frame, const m3Tensor* tensor) {
    m3Double3 columns[3];
    for (int32_t axis = 0; axis < 3; ++axis) {
        m3Double3 unit = m3TurnToNode(frame, (m3Double3){axis == 0, axis == 1, axis == 2});
        columns[axis] = m3TurnFromNode(frame, m3ApplyTensor(tensor, unit));
    }
    return (m3Tensor){columns[0].x, columns[1].y, columns[2].z,
                      columns[0].y, columns[0].z, columns[1].z};
}

static int32_t groupOf(m3NodeWork* nodes, int32_t node) {
    while (nodes[node].group != node) {
        nodes[node].group = nodes[nodes[node].group].group;
        node = nodes[node].group;
    }
    return node;
}

static void noteBedded(m3NodeWork* work, const m3NodeFace* face) {
    for (int32_t row = 0; row < 8; ++row) {
        uint8_t columns = (uint8_t)(face->cells >> 8 * row);
        work->bedded[m3FirstAcross(face->axis)] |= columns;
        work->bedded[m3SecondAcross(face->axis)] |= (uint8_t)((columns != 0) << row);
    }
}

static void linkFaces(m3Analysis* analysis, const m3Bond* bond, int32_t index) {
    m3NodeWork* nodes = analysis->nodes;
    for (int32_t side = 0; side < 2 - m3IsAnchor(bond); ++side) {
        analysis->nextFaces[2 * index + side] = nodes[bond->faces[side].node].firstFace;
        nodes[bond->faces[side].node].firstFace = 2 * index + side;
    }
    int32_t group = groupOf(nodes, bond->faces[0].node);
    if (m3IsAnchor(bond)) {
        nodes[group].isBorne = true;
        noteBedded(nodes + bond->faces[0].node, bond->faces);
    } else {
        m3NodeWork* other = nodes + groupOf(nodes, bond->faces[1].node);
        nodes[group].isBorne |= other->isBorne;
        other->group = group;
    }
}

// The spring has the shape of the weaker face.
int64_t m3MakeSpring(m3Analysis* analysis, const m3Structure* structure, int32_t index) {
    const m3Bond* bond = structure->bonds + index;
    const m3NodeFace* faces = bond->faces;
    bool isAnchor = m3IsAnchor(bond);
    double bed = m3IsWithinVolume(structure, bond) ? 0.0 : isAnchor ? BED_LENGTH : 0.5 * BED_LENGTH;
    Half first = measureHalf(analysis, structure, faces, bed);
    Half second = isAnchor ? (Half){0} : measureHalf(analysis, structure, faces + 1, bed);
    const Half* weaker = isAnchor || first.strength <= second.strength ? &first : &second;

    double size = weaker->frame.cellSize;
    double turning = size * size / (weaker->section.strength * (first.bending + second.bending));
    analysis->springs.given[index] = (m3Spring){
        faces[0].node, faces[1].node, m3PointFromNode(&weaker->frame, weaker->section.center),
        1.0 / (first.stretching + second.stretching),
        m3MulAddTensor((m3Tensor){0}, turning,
                       turnTensor(&weaker->frame, &weaker->section.inertia))};
    analysis->springs.normals[index] =
        isAnchor && !faces->isEmbedded ? m3Narrow(first.frame.axes[faces->axis]) : M3_ZERO_VEC3;
    linkFaces(analysis, bond, index);
    return SPRING_COST;
}

static m3Spatial loadOf(const m3Structure* structure, const m3Node* node) {
    if (!node->loaded.cells) {
        return (m3Spatial){0};
    }
    m3NodeFrame frame = m3FrameOfNode(structure, node);
    return m3ForceAt(frame.origin, m3TurnFromNode(&frame, m3Widen(node->loadForce)),
                     m3ScaleD(frame.cellSize, m3TurnFromNode(&frame, m3Widen(node->loadMoment))));
}

static double ownInertiaOf(const m3Structure* structure, const m3Node* node) {
    double size = (double)structure->members[node->member].cellSize;
    return NODE_GYRATION * (double)node->mass * size * size;
}

// Anchors the first loaded node of a free structure. The loads will balance, so it bears nothing.
static void pin(m3Analysis* analysis, const m3Structure* structure) {
    m3Springs* springs = &analysis->springs;
    for (int32_t index = 0; index < structure->nodeCount; ++index) {
        const m3Node* node = structure->nodes + index;
        if (node->loaded.cells) {
            double size = (double)structure->members[node->member].cellSize;
            double stiffness = size * m3MinDouble((double)node->strengths[0] + SOFTEST, STIFFEST);
            springs->normals[springs->givenCount] = M3_ZERO_VEC3;
            springs->given[springs->givenCount++] =
                (m3Spring){index, M3_NONE, springs->levels->knots[index].center, stiffness,
                           m3UniformTensor(1e3 * stiffness * size * size)};
            analysis->nodes[groupOf(analysis->nodes, index)].isBorne = true;
            return;
        }
    }
}

// Gravity as a free structure feels it: the opposite of the acceleration that its loads give it.
static m3Spatial feltGravity(const m3Analysis* analysis, const m3Structure* structure) {
    double mass = 0.0;
    m3Double3 moment = {0};
    m3Tensor inertia = {0};
    m3Spatial load = {0};
    for (int32_t index = 0; index < structure->nodeCount; ++index) {
        const m3Node* node = structure->nodes + index;
        const m3Knot* knot = analysis->springs.levels->knots + index;
        if (analysis->nodes[index].isBorne) {
            mass += (double)node->mass;
            moment = m3MulAddD(moment, (double)node->mass, knot->center);
            inertia = m3MulAddTensor(inertia, (double)node->mass, m3PolarTensor(knot->center));
            inertia = m3MulAddTensor(inertia, ownInertiaOf(structure, node), m3UniformTensor(1.0));
            load = m3MulAddSpatial(load, -1.0, knot->residual);
        }
    }
    double inverse = mass > 0.0 ? 1.0 / mass : 0.0;
    m3Double3 center = m3ScaleD(inverse, moment);
    inertia = m3MulAddTensor(inertia, -mass, m3PolarTensor(center));
    m3Double3 turn = m3SolveTensor(&inertia, m3MomentAbout(load, center));
    return (m3Spatial){m3MulAddD(m3CrossD(center, turn), inverse, load.linear), turn};
}

// What hangs in the air, as a volume may from its creation, takes no load.
int64_t m3LoadKnots(m3Analysis* analysis, const m3Structure* structure) {
    m3Knot* knots = analysis->springs.levels->knots;
    m3NodeWork* nodes = analysis->nodes;
    analysis->springs.levels->count = structure->nodeCount;
    analysis->springs.givenCount = structure->bondCount;
    if (structure->isFree) {
        pin(analysis, structure);
    }
    for (int32_t index = 0; index < structure->nodeCount; ++index) {
        nodes[index].isBorne = nodes[groupOf(nodes, index)].isBorne;
        knots[index].residual =
            nodes[index].isBorne ? loadOf(structure, structure->nodes + index) : (m3Spatial){0};
    }
    m3Spatial gravity = structure->isFree ? feltGravity(analysis, structure)
                                          : (m3Spatial){.linear = m3Widen(structure->gravity)};
    for (int32_t index = 0; index < structure->nodeCount; ++index) {
        const m3Node* node = structure->nodes + index;
        if (nodes[index].isBorne) {
            m3Double3 center = knots[index].center;
            nodes[index].bodyForce =
                m3ForceAt(center, m3ScaleD((double)node->mass, m3MotionAt(gravity, center)),
                          m3ScaleD(ownInertiaOf(structure, node), gravity.angular));
            m3AddSpatial(&knots[index].residual, nodes[index].bodyForce);
        }
    }
    return (int64_t)LOAD_COST * structure->nodeCount;
}
