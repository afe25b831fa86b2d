// A structure: the volumes that hold each other up, as a graph of rigid nodes and elastic bonds.
//
// A node is a group of linked cells within one brick. A bond is the faces that two nodes share, or
// those by which one node is anchored. The graph copies all that the analysis reads, so the world
// may go on changing under an analysis that takes many steps. No record here has padding.
#pragma once

#include <mortar/mortar.h>

#include "core/slots.h"
#include "voxel/set.h"

enum {
    M3_BONDS_PER_NODE = 4 // on average: three to other nodes, and an anchor
};

// A volume of the structure. Its nodes are consecutive, and sorted by `order`.
typedef struct m3Member {
    m3ShapeId shape;
    int32_t firstNode, nodeCount;
    m3Transform frame; // in the structure's
    float cellSize;
    float load;        // all that rested on it, in N
    int32_t hasStress; // without it, it weighs and carries, but has no readings and never breaks
} m3Member;

// Some faces of a node, all in one layer of its cells.
typedef struct m3NodeFace {
    uint64_t cells; // see m3LayerOf
    int32_t node;
    uint8_t axis, layer;
    uint8_t isUpper;    // which side of the layer
    uint8_t isEmbedded; // it stands for a touch that is not flat
} m3NodeFace;

typedef struct m3Node {
    m3Brick cells;
    m3Brick strong; // its materials are sorted into two classes: these are the stronger, or denser
    uint32_t order; // of its brick
    int32_t member;
    float strengths[2]; // of the weaker class and of the stronger, in Pa
    float mass;
    float shares[2]; // of that mass, in one cell of each class
    float allowance; // calibration's factor on its strength

    // What rests on it: in its own axes, about its brick's corner, with lengths in cells.
    m3NodeFace loaded;
    m3Vec3 loadForce, loadMoment;
} m3Node;

typedef struct m3Bond {
    m3NodeFace faces[2]; // an anchor's second is on node M3_NONE
} m3Bond;

typedef struct m3Structure {
    m3Member* members;
    m3Node* nodes;
    m3Bond* bonds;
    int32_t memberCount, nodeCount, bondCount, capacity;
    int32_t describedCount, bondedCount; // the nodes that the survey has got to

    int32_t body;  // whose frame it is in, or M3_NONE for the static scenery
    m3Pos3 origin; // of the scenery's frame, whose axes are the world's
    m3Vec3 gravity;
    bool isFree; // on a dynamic body: it has no anchors, and its inertia balances its loads
    bool isTooLarge;
} m3Structure;

static inline m3Brick m3CellsOfClass(const m3Node* node, bool isStrong) {
    return isStrong ? node->strong : m3Brick_Minus(&node->cells, &node->strong);
}

static inline bool m3IsAnchor(const m3Bond* bond) {
    return bond->faces[1].node == M3_NONE;
}

static inline bool m3IsWithinVolume(const m3Structure* structure, const m3Bond* bond) {
    return !m3IsAnchor(bond) && structure->nodes[bond->faces[0].node].member ==
                                    structure->nodes[bond->faces[1].node].member;
}

// A volume's place among the members, or M3_NONE.
static inline int32_t m3FindMember(const m3Structure* structure, int32_t shape) {
    int32_t member = structure->memberCount - 1;
    while (member >= 0 && structure->members[member].shape.index1 != shape + 1) {
        --member;
    }
    return member;
}

// A brick's rank in the walk of an m3BrickCursor.
static inline uint32_t m3OrderOfPlace(m3Cell place) {
    uint32_t order = 0;
    for (int32_t level = 0; level < M3_MAX_SET_DEPTH; ++level) {
        order |= (uint32_t)m3ChildIndex(place, level) << 6 * level;
    }
    return order;
}

static inline m3Cell m3PlaceOfOrder(uint32_t order) {
    m3Cell place = {0, 0, 0};
    for (int32_t level = 0; level < M3_MAX_SET_DEPTH; ++level) {
        int32_t child = (int32_t)(order >> 6 * level & 63);
        place.x |= (child & 3) << 2 * level;
        place.y |= (child >> 2 & 3) << 2 * level;
        place.z |= (child >> 4) << 2 * level;
    }
    return place;
}

// The first of some records, sorted by the order that each has at `orders`, that is not before one.
static inline int32_t m3FindOrder(const uint32_t* orders, size_t stride, int32_t count,
                                  uint32_t order) {
    int32_t low = 0;
    while (count > 0) {
        int32_t half = count / 2;
        bool isBefore = orders[(size_t)(low + half) * (stride / sizeof *orders)] < order;
        low += isBefore ? half + 1 : 0;
        count = isBefore ? count - half - 1 : half;
    }
    return low;
}

// The node of a member's brick that follows `node`, or the first for M3_NONE; M3_NONE at the end.
static inline int32_t m3NextNodeAt(const m3Structure* structure, const m3Member* member,
                                   m3Cell place, int32_t node) {
    if ((uint32_t)(place.x | place.y | place.z) >= M3_MAX_SET_SIDE / 8) {
        return M3_NONE;
    }
    uint32_t order = m3OrderOfPlace(place);
    const m3Node* first = structure->nodes + member->firstNode;
    node = node != M3_NONE ? node + 1
                           : member->firstNode + m3FindOrder(&first->order, sizeof *first,
                                                             member->nodeCount, order);
    bool isThere =
        node < member->firstNode + member->nodeCount && structure->nodes[node].order == order;
    return isThere ? node : M3_NONE;
}
