// An overloaded beam is overloaded over a length, but it snaps in one place. So the worst nodes go
// first, and each relieves its neighbours along the beam. Its crack runs on sideways, in its own
// plane, through the nodes that are nearly overloaded there. What pressure alone overloads is
// crushed along its whole length, since no crack would relieve it. A blow only cracks: it is over
// as soon as the first cells give.
#include "destruction/stress/cracks.h"

#include "destruction/breakage.h"

// A crack's tip concentrates stress, so it runs through layers that are past this.
#define RUNNING_RATIO 0.6f

enum {
    CRACK_COST = 3000
};

static m3StressEvent eventAt(const m3Destruction* destruction, int32_t shape, int32_t node) {
    const m3Stress* stress = &destruction->stress;
    const m3Verdict* verdict = &stress->analysis->nodes[node].verdict;
    const m3NodeFace* face = &verdict->weakest;
    m3Cell corner = m3BrickOrigin(m3PlaceOfOrder(stress->structure.nodes[node].order));
    int32_t bit = m3LowestBit(face->cells);
    m3Cell cell = m3FloorToCell(m3PointInLayer(face->axis, face->layer, bit & 7, bit >> 3));
    m3Double3 center = m3CenterOfLayer(face->cells, face->axis, face->layer);
    m3StressEvent event = {
        .shape = m3ShapeIdOf(destruction->dynamics, shape),
        .body = m3BodyIdOf(destruction->dynamics, destruction->dynamics->shapes[shape].body),
        .point = m3PointFromCells(destruction, shape, m3AddD(m3PointOfCell(corner), center)),
        .stress = verdict->peak};
    m3CellToArray(m3AddCells(corner, cell), event.cell);
    return event;
}

void m3ReportStress(m3Destruction* destruction, m3StressEventType type, float least) {
    m3Stress* stress = &destruction->stress;
    const m3NodeWork* nodes = stress->analysis->nodes;
    for (int32_t i = 0; i < stress->structure.memberCount; ++i) {
        const m3Member* member = stress->structure.members + i;
        int32_t shape = m3StressedShapeOf(destruction, member), worst = member->firstNode;
        for (int32_t node = worst; node < member->firstNode + member->nodeCount; ++node) {
            worst = nodes[node].verdict.peak > nodes[worst].verdict.peak ? node : worst;
        }
        if (shape != M3_NONE && nodes[worst].verdict.peak > least &&
            stress->eventCount < M3_STRESS_EVENT_CAPACITY) {
            stress->events[stress->eventCount] = eventAt(destruction, shape, worst);
            stress->events[stress->eventCount++].type = type;
        }
    }
}

static void breakLayer(m3Destruction* destruction, int32_t index, int32_t axis, int32_t layer,
                       uint64_t cells) {
    const m3Structure* structure = &destruction->stress.structure;
    const m3Node* node = structure->nodes + index;
    int32_t shape = m3StressedShapeOf(destruction, structure->members + node->member);
    m3Brick broken = m3BrickOfLayer(cells & m3LayerOf(&node->cells, axis, layer), axis, layer);
    if (shape != M3_NONE) {
        m3BreakCells(destruction, shape, m3PlaceOfOrder(node->order), &broken);
    }
}

static void crush(m3Destruction* destruction, int32_t node) {
    const m3Verdict* verdict = &destruction->stress.analysis->nodes[node].verdict;
    for (int32_t axis = 0; axis < 3; ++axis) {
        for (uint64_t layers = verdict->crushed[axis]; layers; layers &= layers - 1) {
            breakLayer(destruction, node, axis, m3LowestBit(layers), UINT64_MAX);
        }
    }
}

// Relieves the nodes before and after one along an axis.
static void relieve(m3Stress* stress, int32_t node, int32_t axis) {
    m3Analysis* analysis = stress->analysis;
    for (int32_t face = analysis->nodes[node].firstFace; face != M3_NONE;
         face = analysis->nextFaces[face]) {
        const m3Bond* bond = stress->structure.bonds + (face >> 1);
        if (!m3IsAnchor(bond) && bond->faces[face & 1].axis == axis) {
            analysis->nodes[bond->faces[~face & 1].node].isRelieved = true;
        }
    }
}

// Adds to the front the neighbours that a crack through a node runs on into. Returns its new size.
static int32_t widen(m3Stress* stress, int32_t node, const m3NodeFace* crack, int32_t count) {
    m3Analysis* analysis = stress->analysis;
    const m3Node* nodes = stress->structure.nodes;
    for (int32_t face = analysis->nodes[node].firstFace; face != M3_NONE;
         face = analysis->nextFaces[face]) {
        const m3NodeFace* far = stress->structure.bonds[face >> 1].faces + (~face & 1);
        if (far->node == M3_NONE || far->axis == crack->axis ||
            nodes[far->node].member != nodes[node].member) {
            continue;
        }
        m3NodeWork* work = analysis->nodes + far->node;
        if (!work->isCracked &&
            m3UnpackRatio(work->verdict.layers[crack->axis][crack->layer]) > RUNNING_RATIO) {
            work->isCracked = true;
            analysis->front[count++] = far->node;
        }
    }
    return count;
}

// Returns the number of nodes that it ran through.
static int32_t crackFrom(m3Destruction* destruction, int32_t origin) {
    m3Stress* stress = &destruction->stress;
    m3Analysis* analysis = stress->analysis;
    const m3NodeFace* crack = &analysis->nodes[origin].verdict.weakest;
    int32_t count = 1;
    analysis->front[0] = origin;
    analysis->nodes[origin].isCracked = true;
    for (int32_t i = 0; i < count; ++i) {
        int32_t node = analysis->front[i];
        breakLayer(destruction, node, crack->axis, crack->layer, i ? UINT64_MAX : crack->cells);
        relieve(stress, node, crack->axis);
        count = widen(stress, node, crack, count);
    }
    return count;
}

bool m3FeelsBlows(const m3Destruction* destruction) {
    const m3Structure* structure = &destruction->stress.structure;
    for (int32_t i = 0; structure->isFree && i < structure->memberCount; ++i) {
        int32_t shape = m3StressedShapeOf(destruction, structure->members + i);
        if (shape != M3_NONE && m3IsFragile(destruction, shape)) {
            return true;
        }
    }
    return false;
}

int64_t m3Crack(m3Destruction* destruction) {
    m3Stress* stress = &destruction->stress;
    m3Analysis* analysis = stress->analysis;
    int32_t count = 0;
    for (int32_t node = 0; node < stress->structure.nodeCount; ++node) {
        m3NodeWork* work = analysis->nodes + node;
        work->isCracked = work->isRelieved = false;
        if (work->verdict.peak > 1.0f) {
            analysis->overloaded[count++] =
                (m3Keyed){(uint64_t)(UINT16_MAX - m3PackRatio(work->verdict.peak)), node};
        }
    }
    m3SortKeyed(analysis->overloaded, count);
    m3ReportStress(destruction, m3_stressBreak, 1.0f);

    int64_t cracked = count;
    bool isUnderBlow = m3FeelsBlows(destruction);
    m3BeginEdit(destruction, m3_stressCause);
    for (int32_t i = 0; i < count; ++i) {
        int32_t node = analysis->overloaded[i].value;
        const m3NodeWork* work = analysis->nodes + node;
        if (!isUnderBlow) {
            crush(destruction, node);
        }
        if (work->isRelieved) {
            relieve(stress, node, work->verdict.weakest.axis);
        } else if (!work->isCracked) {
            cracked += crackFrom(destruction, node);
        }
    }
    m3CommitBreaks(destruction);
    return CRACK_COST * cracked;
}
