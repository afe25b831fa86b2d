// The stress on a node's bonded faces, and where their forces go inside it.
//
// A node is in balance, so the plane between two of its layers carries the sum of all that acts on
// the layers before it.
#include "destruction/stress/analysis.h"

#define RATIO_LIMIT 1e30

enum {
    NODE_COST = 700,
    FACE_COST = 150,
    CELL_COST = 10
};

typedef struct Judge {
    const m3Structure* structure;
    const m3Node* node;
    m3NodeWork* work;
    const m3NodeWork* works; // of all the nodes
    m3NodeFrame frame;
    m3Spatial forces[3][8]; // on each layer
    m3Spatial ends[3][2];   // from the bricks before and after it
} Judge;

// A force in the units of m3StrainOf.
static m3Spatial toNode(const m3NodeFrame* frame, m3Spatial force) {
    double scale = 1.0 / (frame->cellSize * frame->cellSize);
    m3Double3 moment = m3MomentAbout(force, frame->origin);
    return (m3Spatial){m3ScaleD(scale, m3TurnToNode(frame, force.linear)),
                       m3ScaleD(scale / frame->cellSize, m3TurnToNode(frame, moment))};
}

static bool isMostOfLayer(const m3Node* node, const m3NodeFace* face) {
    return 2 * m3CountBits(face->cells) >=
           m3CountBits(m3LayerOf(&node->cells, face->axis, face->layer));
}

void m3NoteStress(m3Verdict* verdict, const m3Node* node, m3NodeFace face, double strain,
                  double pressure, bool isShown) {
    double allowance = (double)node->allowance;
    float ratio = strain > 0.0 ? (float)m3MinDouble(strain / allowance, RATIO_LIMIT) : 0.0f;
    m3Ratio* shown = &verdict->layers[face.axis][face.layer];
    if (isShown && m3PackRatio(ratio) > *shown) {
        *shown = m3PackRatio(ratio);
    }
    if (pressure > allowance && isMostOfLayer(node, &face)) {
        verdict->crushed[face.axis] |= (uint8_t)(1 << face.layer);
    }
    ratio *= isShown ? 1.0f : 0.99f;
    if (ratio > verdict->peak) {
        verdict->peak = ratio;
        verdict->weakest = face;
    }
}

// Shares the force on a face among the layers that its cells are in.
static void spread(Judge* judge, const m3NodeFace* face, const m3Section* section, m3Spatial force,
                   m3Spatial strain) {
    int32_t axis = face->axis;
    m3Spatial* columns = judge->forces[m3FirstAcross(axis)];
    m3Spatial* rows = judge->forces[m3SecondAcross(axis)];
    m3Double3 gyration = m3PointInLayer(axis, 1.0 / 6.0, 1.0 / 12.0, 1.0 / 12.0);
    m3Double3 couple = {gyration.x * strain.angular.x, gyration.y * strain.angular.y,
                        gyration.z * strain.angular.z};
    m3AddSpatial(&judge->forces[axis][face->layer], force);
    for (uint64_t left = face->cells; left; left &= left - 1) {
        int32_t bit = m3LowestBit(left), u = bit & 7, v = bit >> 3;
        m3Double3 point = m3PointInLayer(axis, face->layer + face->isUpper, u + 0.5, v + 0.5);
        m3Spatial share = m3ScaleSpatial((double)judge->node->strengths[section->strong >> bit & 1],
                                         m3ForceAt(point, m3MotionAt(strain, point), couple));
        m3AddSpatial(columns + u, share);
        m3AddSpatial(rows + v, share);
    }
}

static bool showsOnOtherSide(const m3Structure* structure, const m3NodeFace* other) {
    return other->node != M3_NONE &&
           structure->members[structure->nodes[other->node].member].hasStress &&
           isMostOfLayer(structure->nodes + other->node, other);
}

// A rigid node spreads its load over all its anchors, and so seems to bend a floor that lies on the
// ground. In truth the ground takes a load where it falls. So a section between two layers that
// both lie on an anchor is spared.
static bool isBedded(const Judge* judge, const m3NodeFace* face) {
    return face->node != M3_NONE &&
           (judge->works[face->node].bedded[face->axis] >> face->layer & 1);
}

static void addToEnd(Judge* judge, const m3NodeFace* face, const m3NodeFace* other, m3Spatial force,
                     bool isSpared) {
    judge->work->beyond[face->axis][face->isUpper] |=
        m3LayerOf(&judge->structure->nodes[other->node].cells, other->axis, other->layer);
    judge->work->spared[face->axis] |= (uint16_t)(isSpared << 8 * face->isUpper);
    m3AddSpatial(&judge->ends[face->axis][face->isUpper], force);
}

// A face within its volume is judged later, as a plane.
static void judgeFace(Judge* judge, const m3Bond* bond, int32_t side, m3Spatial force) {
    const m3NodeFace *face = bond->faces + side, *other = bond->faces + !side;
    m3Section section = m3SectionOfFace(judge->node, face);
    m3Spatial strain = m3StrainOf(&section, force);
    spread(judge, face, &section, force, strain);

    bool isSpared = isBedded(judge, face) && isBedded(judge, other);
    double peak = isSpared ? 0.0 : m3PeakStrain(&section, strain);
    judge->work->facePeak = m3MaxDouble(judge->work->facePeak, peak);
    if (m3IsWithinVolume(judge->structure, bond)) {
        addToEnd(judge, face, other, force, isSpared);
    } else if (!isSpared) {
        double push = m3AlongD(force.linear, face->axis) / section.strength;
        m3NoteStress(&judge->work->verdict, judge->node, *face, peak, face->isUpper ? -push : push,
                     isMostOfLayer(judge->node, face) ||
                         !showsOnOtherSide(judge->structure, other));
    }
}

static void spreadLoad(Judge* judge) {
    const m3Node* node = judge->node;
    m3Spatial force =
        m3ScaleSpatial(1.0 / (judge->frame.cellSize * judge->frame.cellSize),
                       (m3Spatial){m3Widen(node->loadForce), m3Widen(node->loadMoment)});
    m3Section section = m3SectionOfFace(node, &node->loaded);
    spread(judge, &node->loaded, &section, force, m3StrainOf(&section, force));
}

static void spreadWeight(Judge* judge, m3Double3 centerOfMass) {
    m3Spatial weight = judge->work->bodyForce;
    weight = toNode(&judge->frame, m3ForceAt(judge->frame.origin, weight.linear,
                                             m3MomentAbout(weight, centerOfMass)));
    for (int32_t i = 0; i < 2; ++i) {
        m3Brick cells = m3CellsOfClass(judge->node, i);
        for (int32_t axis = 0; axis < 3 && !m3Brick_IsEmpty(&cells); ++axis) {
            for (int32_t index = 0; index < 8; ++index) {
                uint64_t layer = m3LayerOf(&cells, axis, index);
                if (layer) {
                    m3Spatial* sum = &judge->forces[axis][index];
                    *sum =
                        m3MulAddSpatial(*sum, (double)judge->node->shares[i] * m3CountBits(layer),
                                        m3ForceAt(m3CenterOfLayer(layer, axis, index),
                                                  weight.linear, weight.angular));
                }
            }
        }
    }
}

static void setPlane(m3NodeWork* work, int32_t axis, int32_t plane, m3Spatial force) {
    work->planeForces[axis][plane][0] = m3Narrow(force.linear);
    work->planeForces[axis][plane][1] = m3Narrow(force.angular);
}

static void sumLayers(const Judge* judge) {
    m3NodeWork* work = judge->work;
    for (int32_t axis = 0; axis < 3; ++axis) {
        m3Spatial sum = {0};
        for (int32_t layer = 0; layer < 7; ++layer) {
            m3AddSpatial(&sum, judge->forces[axis][layer]);
            setPlane(work, axis, layer + 1, sum);
        }
        setPlane(work, axis, 0, judge->ends[axis][0]);
        setPlane(work, axis, 8, m3ScaleSpatial(-1.0, judge->ends[axis][1]));
        work->spared[axis] |= (uint16_t)(work->bedded[axis] & work->bedded[axis] << 1);
    }
}

int64_t m3JudgeFaces(m3Analysis* analysis, const m3Structure* structure, int32_t index) {
    int64_t cost = NODE_COST;
    if (!m3IsJudged(analysis, structure, index)) {
        return cost;
    }
    const m3Node* node = structure->nodes + index;
    Judge judge = {.structure = structure,
                   .node = node,
                   .work = analysis->nodes + index,
                   .works = analysis->nodes,
                   .frame = m3FrameOfNode(structure, node)};
    spreadWeight(&judge, analysis->springs.levels->knots[index].center);
    for (int32_t face = judge.work->firstFace; face != M3_NONE; face = analysis->nextFaces[face]) {
        const m3Bond* bond = structure->bonds + (face >> 1);
        m3Spatial force =
            m3ScaleSpatial(face & 1 ? -1.0 : 1.0, m3Springs_Force(&analysis->springs, face >> 1));
        judgeFace(&judge, bond, face & 1, toNode(&judge.frame, force));
        cost += FACE_COST + CELL_COST * m3CountBits(bond->faces[face & 1].cells);
    }
    if (node->loaded.cells) {
        spreadLoad(&judge);
    }
    sumLayers(&judge);
    return cost;
}
