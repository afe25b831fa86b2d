// The nodes of a bounding volume tree.
//
// A node has up to four children in its first lanes, and holds their bounds, which are exact: an
// item's own, or the union of a node's. Every node but the root has at least two children.
#pragma once

#include <stdatomic.h>

#include "collision/tree.h"
#include "core/hash.h"

enum {
    M3_TREE_ROOT = 0,
    M3_TREE_LANES = 4,
    M3_TREE_MOVES_PER_LANDING = 16,

    // An item that lands deeper than this causes a rebuild.
    M3_TREE_LANDING_DEPTH = 40,

    // A rebuilt subtree adds at most 40 levels, since each keeps at most 9/16 of its items.
    M3_TREE_DEPTH = M3_TREE_LANDING_DEPTH + 40,

    // A walk down leaves at most three nodes waiting on each level.
    M3_TREE_STACK = 3 * M3_TREE_DEPTH + M3_TREE_LANES,
};

typedef struct m3TreeNode {
    // By axis, then lane. An unused lane is empty: its lower is above its upper.
    double lower[3][M3_TREE_LANES], upper[3][M3_TREE_LANES];
    int32_t children[M3_TREE_LANES]; // a node, or ~item
    int32_t count;
    int32_t place;        // parent * M3_TREE_LANES + lane; in a free node, the next free one
    int32_t life;         // how many more items may land below it before it is rebuilt
    bool hasWornOut;      // it or a node below it has no life left
    _Atomic bool isStale; // an item below it has shifted
} m3TreeNode;

typedef struct m3TreeEntry {
    double lower[3], upper[3];
    int32_t child;
} m3TreeEntry;

static inline m3TreeEntry m3ItemEntry(int32_t item, const m3Bounds* bounds) {
    return (m3TreeEntry){{bounds->lower.x, bounds->lower.y, bounds->lower.z},
                         {bounds->upper.x, bounds->upper.y, bounds->upper.z},
                         ~item};
}

static inline m3TreeEntry m3NodeEntry(const m3Tree* tree, int32_t index) {
    m3TreeEntry entry = {.child = index};
    for (int32_t axis = 0; axis < 3; axis++) {
        const double* lower = tree->nodes[index].lower[axis];
        const double* upper = tree->nodes[index].upper[axis];
        entry.lower[axis] =
            m3MinDouble(m3MinDouble(lower[0], lower[2]), m3MinDouble(lower[1], lower[3]));
        entry.upper[axis] =
            m3MaxDouble(m3MaxDouble(upper[0], upper[2]), m3MaxDouble(upper[1], upper[3]));
    }
    return entry;
}

// Returns whether they changed.
static inline bool m3SetLaneBounds(m3TreeNode* node, int32_t lane, const m3TreeEntry* entry) {
    int32_t changes = 0;
    for (int32_t axis = 0; axis < 3; axis++) {
        changes += node->lower[axis][lane] != entry->lower[axis];
        changes += node->upper[axis][lane] != entry->upper[axis];
        node->lower[axis][lane] = entry->lower[axis];
        node->upper[axis][lane] = entry->upper[axis];
    }
    return changes > 0;
}

// Whether an item with new bounds should look for a new place: now and then, or if it has jumped.
static inline bool m3IsDueToLand(const m3Tree* tree, const m3TreeEntry* entry) {
    int32_t place = tree->places[~entry->child], lane = place % M3_TREE_LANES;
    const m3TreeNode* node = &tree->nodes[place / M3_TREE_LANES];
    uint64_t draw = m3Scramble(tree->round << 32 | (uint32_t)~entry->child);
    bool lands = draw % M3_TREE_MOVES_PER_LANDING == 0;
    for (int32_t axis = 0; axis < 3; axis++) {
        double reach = node->upper[axis][lane] - node->lower[axis][lane];
        lands |= fabs(entry->lower[axis] - node->lower[axis][lane]) > 4.0 * reach;
    }
    return lands;
}
