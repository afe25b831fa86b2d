#include "destruction/stress/analysis.h"

#include <string.h>

#include "core/hash.h"

enum {
    // For each of the solver's visits.
    COARSEN_COST = 40,
    PREPARE_COST = 100,
    ITERATE_COST = 60,
};

m3Analysis* m3ReserveAnalysis(m3Memory* memory, int32_t capacity) {
    m3Analysis* analysis = m3Reserve(memory, 1, sizeof *analysis);
    if (analysis) {
        *analysis = (m3Analysis){0};
        M3_RESERVE(memory, analysis->nodes, capacity);
        M3_RESERVE(memory, analysis->nextFaces, 2 * M3_BONDS_PER_NODE * capacity);
        M3_RESERVE(memory, analysis->overloaded, capacity);
        M3_RESERVE(memory, analysis->front, capacity);
        m3Springs_Reserve(&analysis->springs, memory, capacity, M3_BONDS_PER_NODE * capacity + 1);
    }
    return analysis;
}

uint64_t m3DigestOf(const m3Structure* structure) {
    _Static_assert(sizeof(m3Member) == 56 && sizeof(m3Node) == 200 && sizeof(m3Bond) == 32,
                   "a structure has no padding to hash");
    uint64_t hash = m3HashBytes(structure->isFree, &structure->gravity, sizeof(m3Vec3));
    hash = m3HashBytes(hash, structure->members, (size_t)structure->memberCount * sizeof(m3Member));
    hash = m3HashBytes(hash, structure->nodes, (size_t)structure->nodeCount * sizeof(m3Node));
    return m3HashBytes(hash, structure->bonds, (size_t)structure->bondCount * sizeof(m3Bond));
}

typedef int64_t StageFn(m3Analysis* analysis, const m3Structure* structure, int32_t item);

// Does the next of a stage's items, or moves on to the next stage.
static int64_t doItem(m3Analysis* analysis, const m3Structure* structure, StageFn* work,
                      int32_t count) {
    if (analysis->cursor < count) {
        return work(analysis, structure, analysis->cursor++);
    }
    analysis->cursor = 0;
    analysis->stage += 1;
    return 0;
}

// A sound building takes a few dozen iterations, and a thin rod or a wreck that hangs by threads
// takes hundreds. So the tolerance grows once patience runs out. A small structure can afford more
// of both, unless it is loose: its loads are then rough anyway.
static m3AnalysisStage iterate(m3Springs* springs, const m3Structure* structure) {
    double size = structure->isFree ? 1.0 : m3MinDouble(structure->nodeCount / 2000.0, 1.0);
    double patience = m3MinDouble(m3MaxDouble(10.0 / size, 60.0), 500.0);
    double lateness = (springs->iterationCount + 1) / patience, tolerance = 1e-6 * size;
    for (int32_t power = 0; power < 8; ++power) {
        tolerance *= m3MaxDouble(lateness, 1.0);
    }
    if (m3Springs_Iterate(springs, tolerance)) {
        return m3_judgingFaces;
    }
    return lateness < 5.0 ? m3_solving : m3_unanswered;
}

// Does one piece of work, and returns its cost.
static int64_t advance(m3Analysis* analysis, const m3Structure* structure) {
    m3Springs* springs = &analysis->springs;
    springs->visits = 0;
    switch (analysis->stage) {
    case m3_measuringNodes:
        return doItem(analysis, structure, m3MeasureNode, structure->nodeCount);
    case m3_makingSprings:
        return doItem(analysis, structure, m3MakeSpring, structure->bondCount);
    case m3_loading:
        analysis->stage = m3_coarsening;
        return m3LoadKnots(analysis, structure);
    case m3_coarsening:
        m3Springs_Coarsen(springs);
        analysis->stage = m3_preparing;
        return COARSEN_COST * springs->visits;
    case m3_preparing:
        m3Springs_Prepare(springs);
        analysis->stage = m3_solving;
        return PREPARE_COST * springs->visits;
    case m3_solving:
        analysis->stage = iterate(springs, structure);
        return ITERATE_COST * springs->visits;
    case m3_judgingFaces:
        return doItem(analysis, structure, m3JudgeFaces, structure->nodeCount);
    default:
        return doItem(analysis, structure, m3JudgePlanes, structure->nodeCount);
    }
}

bool m3Analyse(m3Analysis* analysis, const m3Structure* structure, uint64_t digest,
               int64_t effort) {
    if (analysis->digest != digest) {
        analysis->digest = digest;
        analysis->spent = analysis->cursor = 0;
        analysis->stage = m3_measuringNodes;
    }
    while (analysis->stage < m3_answered && analysis->spent <= effort) {
        analysis->spent += advance(analysis, structure);
    }
    return analysis->stage >= m3_answered && analysis->spent <= effort;
}

m3NodeFrame m3FrameOfNode(const m3Structure* structure, const m3Node* node) {
    const m3Member* member = structure->members + node->member;
    m3Mat3 turn = m3MatrixFromQuat(member->frame.rotation);
    m3NodeFrame frame = {{m3Widen(turn.cx), m3Widen(turn.cy), m3Widen(turn.cz)},
                         m3Widen(member->frame.position),
                         (double)member->cellSize};
    m3Cell corner = m3BrickOrigin(m3PlaceOfOrder(node->order));
    frame.origin = m3PointFromNode(&frame, (m3Double3){corner.x, corner.y, corner.z});
    return frame;
}

m3Ratio m3PackRatio(float ratio) {
    uint32_t bits;
    memcpy(&bits, &ratio, sizeof bits);
    return (m3Ratio)(bits >> 15);
}

float m3UnpackRatio(m3Ratio packed) {
    uint32_t bits = (uint32_t)packed << 15;
    float ratio;
    memcpy(&ratio, &bits, sizeof ratio);
    return ratio;
}
