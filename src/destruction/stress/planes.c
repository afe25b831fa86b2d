// The stress on the planes between a node's layers.
//
// Every plane along every axis is checked, which is why a neck or the root of a beam is found
// wherever it lies in a brick. Where a section runs on into other bricks, the bonds between them
// can wrench one rigid node's share of it far harder than the whole is loaded. Those forces cancel
// in the sum, so a plane that stands out is judged again together with its neighbours.
#include "destruction/stress/analysis.h"

enum {
    MAX_JOINED = 9,
    PLANE_COST = 110
};

// How far a plane may be past its node's faces without a second look.
#define STANDS_OUT 1.05

// A plane through some nodes, in the cells of the first.
typedef struct Joint {
    int32_t nodes[MAX_JOINED];
    int32_t count;
    m3Section section;
    m3Spatial force;
} Joint;

static m3Spatial forceOn(const m3NodeWork* work, int32_t axis, int32_t plane) {
    const m3Vec3* force = work->planeForces[axis][plane - 1];
    return (m3Spatial){m3Widen(force[0]), m3Widen(force[1])};
}

// Whether the cells on both sides of a plane reach a face together.
static bool crosses(const m3NodeFace* face, int32_t axis, int32_t plane) {
    if (face->axis == axis) {
        return false;
    }
    return axis == m3FirstAcross(face->axis)
               ? (face->cells & face->cells << 1 & M3_BRICK_COLUMN << plane) != 0
               : (face->cells & face->cells << 8 & M3_BRICK_ROW << 8 * plane) != 0;
}

static uint64_t cellsOfPlane(const m3Brick* cells, int32_t axis, int32_t plane) {
    return m3LayerOf(cells, axis, plane - 1) & m3LayerOf(cells, axis, plane);
}

static void join(Joint* joint, const m3Analysis* analysis, const m3Structure* structure,
                 int32_t index, int32_t plane) {
    const m3Node* node = structure->nodes + index;
    m3Section* sum = &joint->section;
    uint64_t cells = cellsOfPlane(&node->cells, sum->axis, plane);
    for (int32_t i = 0; i < joint->count; ++i) {
        cells = joint->nodes[i] == index ? 0 : cells;
    }
    if (!cells || joint->count == MAX_JOINED) {
        return;
    }
    m3Cell shift = m3BrickOrigin(m3SubCells(
        m3PlaceOfOrder(node->order), m3PlaceOfOrder(structure->nodes[joint->nodes[0]].order)));
    m3Double3 corner = {shift.x, shift.y, shift.z};
    m3Spatial force = forceOn(analysis->nodes + index, sum->axis, plane);
    m3AddSpatial(&joint->force, m3ForceAt(corner, force.linear, force.angular));

    m3Section added = m3MeasureSection(node, sum->axis, plane, cells,
                                       cellsOfPlane(&node->strong, sum->axis, plane));
    m3Double3 offset = m3SubD(m3AddD(corner, added.center), sum->center);
    double share = added.strength / (sum->strength + added.strength);
    sum->inertia = m3MulAddTensor(m3MulAddTensor(sum->inertia, 1.0, added.inertia),
                                  share * sum->strength, m3PolarTensor(offset));
    sum->center = m3MulAddD(sum->center, share, offset);
    sum->strength += added.strength;
    joint->nodes[joint->count++] = index;
}

static void joinNeighbours(Joint* joint, const m3Analysis* analysis, const m3Structure* structure,
                           int32_t plane) {
    int32_t member = structure->nodes[joint->nodes[0]].member;
    for (int32_t i = 0; i < joint->count && joint->count < MAX_JOINED; ++i) {
        for (int32_t face = analysis->nodes[joint->nodes[i]].firstFace; face != M3_NONE;
             face = analysis->nextFaces[face]) {
            const m3NodeFace* far = structure->bonds[face >> 1].faces + (~face & 1);
            if (far->node != M3_NONE && structure->nodes[far->node].member == member &&
                crosses(far, joint->section.axis, plane)) {
                join(joint, analysis, structure, far->node, plane);
            }
        }
    }
}

// Returns the number of sections that it measured.
static int32_t judgePlane(m3Analysis* analysis, const m3Structure* structure, int32_t index,
                          int32_t axis, int32_t plane, const uint64_t sides[2]) {
    const m3Node* node = structure->nodes + index;
    m3NodeWork* work = analysis->nodes + index;
    uint64_t cells = sides[0] & sides[1];
    uint64_t strong =
        node->strengths[0] == node->strengths[1] ? 0 : cellsOfPlane(&node->strong, axis, plane);
    Joint joint = {.nodes = {index},
                   .count = 1,
                   .section = m3MeasureSection(node, axis, plane, cells, strong),
                   .force = forceOn(work, axis, plane)};
    double peak = m3PeakStrain(&joint.section, m3StrainOf(&joint.section, joint.force));
    if (peak > STANDS_OUT * work->facePeak) {
        joinNeighbours(&joint, analysis, structure, plane);
    }
    if (joint.count > 1) {
        double shared = m3PeakStrain(&joint.section, m3StrainOf(&joint.section, joint.force));
        peak = m3MinDouble(peak, m3MaxDouble(shared, work->facePeak));
    }
    double pressure = m3AlongD(joint.force.linear, axis) / joint.section.strength;
    const int32_t counts[2] = {m3CountBits(sides[0]), m3CountBits(sides[1])};
    for (int32_t side = 0; side < 2; ++side) {
        m3NodeFace face = {cells, index, (uint8_t)axis, (uint8_t)(plane - 1 + side), !side, false};
        m3NoteStress(&work->verdict, node, face, peak, m3MinDouble(pressure, peak),
                     counts[side] <= counts[!side]);
    }
    return joint.count;
}

int64_t m3JudgePlanes(m3Analysis* analysis, const m3Structure* structure, int32_t index) {
    const m3NodeWork* work = analysis->nodes + index;
    int64_t sections = 1;
    for (int32_t axis = 0; axis < 3 && m3IsJudged(analysis, structure, index); ++axis) {
        uint64_t layers[8];
        for (int32_t layer = 0; layer < 8; ++layer) {
            layers[layer] = m3LayerOf(&structure->nodes[index].cells, axis, layer);
            if (layer > 0 && (layers[layer - 1] & layers[layer]) &&
                !(m3IsBedded(work, axis, layer - 1) && m3IsBedded(work, axis, layer))) {
                sections += judgePlane(analysis, structure, index, axis, layer, layers + layer - 1);
            }
        }
    }
    return PLANE_COST * sections;
}
