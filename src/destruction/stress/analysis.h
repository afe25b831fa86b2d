// The analysis of a surveyed structure: from its nodes and bonds to the stress in each layer.
//
// It runs in small pieces and counts what they cost, in about a nanosecond a unit. Both its answer
// and that count follow from the structure alone. So none of it is state: after a restore it starts
// again, catches up with the effort that had been spent, and ends on the same step.
#pragma once

#include "core/sort.h"
#include "destruction/stress/section.h"
#include "destruction/stress/springs.h"

typedef enum m3AnalysisStage {
    m3_measuringNodes,
    m3_makingSprings,
    m3_loading,
    m3_coarsening,
    m3_preparing,
    m3_solving,
    m3_judgingFaces,
    m3_judgingPlanes,
    m3_answered,
    m3_unanswered, // it did not converge
} m3AnalysisStage;

// Load over strength, as the upper bits of a float: ordered alike, and good to 1 part in 256.
typedef uint16_t m3Ratio;
#define M3_GREATEST_RATIO 0xfeff // that is finite

typedef struct m3Verdict {
    m3Ratio layers[3][8];
    float peak;
    m3NodeFace weakest; // the cells that bear the peak
    uint8_t crushed[3]; // by axis, as bits: the layers that pressure alone overloads
} m3Verdict;

typedef struct m3NodeWork {
    m3Double3 center;    // of its cells, in cells
    float planes[3][7];  // the strength between each layer and the next
    m3Spatial bodyForce; // its weight, or its inertia, in the structure's frame
    int32_t firstFace;   // a face is named by 2 * bond + side
    int32_t group;       // towards the node that stands for all those linked to it
    bool isBorne;        // its group has an anchor
    bool isCracked, isRelieved;
    uint8_t bedded[3]; // by axis, as bits: the layers that have an anchor along an edge
    double facePeak;

    // By axis. Plane p lies before layer p, so planes 0 and 8 are where the volume goes on into the
    // next bricks. The masks have a bit for each plane.
    uint64_t beyond[3][2];       // the layers that it is bonded to there
    m3Vec3 planeForces[3][9][2]; // a force and a moment, as m3StrainOf takes them
    uint16_t spared[3];          // those that lie on an anchor, and are not judged
    uint16_t wide[3];            // those that are known to be part of a wide section
    uint16_t judged[3];
    m3Verdict verdict;
} m3NodeWork;

typedef struct m3Analysis {
    uint64_t digest; // of the structure
    int64_t spent;
    m3AnalysisStage stage;
    int32_t cursor;

    m3NodeWork* nodes;
    int32_t* nextFaces;
    m3Springs springs; // a given spring for each bond, and one more
    m3Keyed* overloaded;
    int32_t* front;
} m3Analysis;

m3Analysis* m3ReserveAnalysis(m3Memory* memory, int32_t capacity);

uint64_t m3DigestOf(const m3Structure* structure);

// Works until it has spent `effort` on this structure in all. Says whether that was enough.
bool m3Analyse(m3Analysis* analysis, const m3Structure* structure, uint64_t digest, int64_t effort);

// From a node's cells to the structure's frame.
typedef struct m3NodeFrame {
    m3Double3 axes[3], origin;
    double cellSize;
} m3NodeFrame;

m3NodeFrame m3FrameOfNode(const m3Structure* structure, const m3Node* node);

static inline m3Double3 m3TurnFromNode(const m3NodeFrame* frame, m3Double3 v) {
    return m3MulAddD(m3MulAddD(m3ScaleD(v.x, frame->axes[0]), v.y, frame->axes[1]), v.z,
                     frame->axes[2]);
}

static inline m3Double3 m3TurnToNode(const m3NodeFrame* frame, m3Double3 v) {
    return (m3Double3){m3DotD(v, frame->axes[0]), m3DotD(v, frame->axes[1]),
                       m3DotD(v, frame->axes[2])};
}

static inline m3Double3 m3PointFromNode(const m3NodeFrame* frame, m3Double3 point) {
    return m3MulAddD(frame->origin, frame->cellSize, m3TurnFromNode(frame, point));
}

// The stages that turn a structure into springs, and those that read their forces. Each returns
// what it cost.
int64_t m3MeasureNode(m3Analysis* analysis, const m3Structure* structure, int32_t index);
int64_t m3MakeSpring(m3Analysis* analysis, const m3Structure* structure, int32_t index);
int64_t m3LoadKnots(m3Analysis* analysis, const m3Structure* structure);
int64_t m3JudgeFaces(m3Analysis* analysis, const m3Structure* structure, int32_t index);
int64_t m3JudgePlanes(m3Analysis* analysis, const m3Structure* structure, int32_t index);

static inline bool m3IsJudged(const m3Analysis* analysis, const m3Structure* structure,
                              int32_t node) {
    return analysis->nodes[node].isBorne &&
           structure->members[structure->nodes[node].member].hasStress;
}

// Enters a section's greatest strain, and the part that is plain pressure. Where a leg meets a
// slab, both have the one section; the leg shows it in its readings, and is the one to give way.
void m3NoteStress(m3Verdict* verdict, const m3Node* node, m3NodeFace face, double strain,
                  double pressure, bool isShown);

m3Ratio m3PackRatio(float ratio);
float m3UnpackRatio(m3Ratio packed);
