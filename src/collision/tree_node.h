// The nodes of a bounding volume tree.
//
// A node has up to four children in its first lanes, and holds their bounds, which are exact: an
// item's own, or the union of a node's. Every node but the root has at least two children.
#pragma once

#include "collision/tree.h"

enum {
    M3_TREE_LANES = 4,

    // An item that lands deeper than this causes a rebuild.
    M3_TREE_LANDING_DEPTH = 40,

    // A rebuilt subtree adds at most 40 levels, since each keeps at most 9/16 of its items.
    // A walk down leaves at most three nodes waiting on each level.
    M3_TREE_STACK = 3 * (M3_TREE_LANDING_DEPTH + 40) + M3_TREE_LANES,
};

typedef struct m3TreeNode {
    // By axis, then lane. An unused lane is empty: its lower is above its upper.
    double lower[3][M3_TREE_LANES], upper[3][M3_TREE_LANES];
    int32_t children[M3_TREE_LANES]; // a node, or ~item
    int32_t count;
    int32_t place;   // parent * M3_TREE_LANES + lane; in a free node, the next free one
    int32_t life;    // how many more items may land below it before it is rebuilt
    bool hasWornOut; // it or a node below it has no life left
} m3TreeNode;

typedef struct m3TreeEntry {
    double lower[3], upper[3];
    int32_t child;
} m3TreeEntry;
