// Moving many of a tree's items at once, on all workers.
//
// Each item writes its own lane and flags the nodes above it. Those are then refitted from the
// bottom up, once each, with a subtree to a worker.
#include "collision/tree_node.h"

enum {
    SHARED_DEPTH = 3,
    MOST_SUBTREES = M3_TREE_LANES * M3_TREE_LANES * M3_TREE_LANES,
    FEWEST_SHARED_SHIFTS = 256
};

static bool isStale(const m3Tree* tree, int32_t child) {
    return child >= 0 && atomic_load_explicit(&tree->nodes[child].isStale, memory_order_relaxed);
}

static void setStale(const m3Tree* tree, int32_t index, bool stale) {
    atomic_store_explicit(&tree->nodes[index].isStale, stale, memory_order_relaxed);
}

bool m3Tree_Shift(const m3Tree* tree, int32_t item, const m3Bounds* bounds) {
    m3TreeEntry entry = m3ItemEntry(item, bounds);
    if (m3IsDueToLand(tree, &entry)) {
        return false;
    }
    int32_t index = tree->places[item] / M3_TREE_LANES;
    m3SetLaneBounds(&tree->nodes[index], tree->places[item] % M3_TREE_LANES, &entry);
    for (; index != M3_TREE_ROOT && !isStale(tree, index);
         index = tree->nodes[index].place / M3_TREE_LANES) {
        setStale(tree, index, true);
    }
    return true;
}

static void refitBelow(const m3Tree* tree, int32_t index) {
    m3TreeNode* node = &tree->nodes[index];
    for (int32_t lane = 0; lane < node->count; lane++) {
        int32_t child = node->children[lane];
        if (isStale(tree, child)) {
            refitBelow(tree, child);
            setStale(tree, child, false);
            m3TreeEntry entry = m3NodeEntry(tree, child);
            m3SetLaneBounds(node, lane, &entry);
        }
    }
}

typedef struct Subtrees {
    const m3Tree* tree;
    int32_t roots[MOST_SUBTREES], count;
} Subtrees;

// Workers cannot mark nodes as changed, so where a checkpoint is watching this goes all the way
// down.
static void findSubtrees(Subtrees* found, int32_t index, int32_t depth) {
    const m3Tree* tree = found->tree;
    m3MarkSet* unsaved = &tree->nodeMarks->unsaved;
    m3MarkSet_Add(unsaved, index);
    if (depth == SHARED_DEPTH) {
        found->roots[found->count++] = index;
    }
    const m3TreeNode* node = &tree->nodes[index];
    for (int32_t lane = 0; (depth < SHARED_DEPTH || unsaved->isWatched) && lane < node->count;
         lane++) {
        if (isStale(tree, node->children[lane])) {
            findSubtrees(found, node->children[lane], depth + 1);
        }
    }
}

static void refitSubtrees(int32_t begin, int32_t end, void* context) {
    const Subtrees* found = context;
    for (int32_t i = begin; i < end; i++) {
        refitBelow(found->tree, found->roots[i]);
    }
}

void m3Tree_Refit(m3Tree* tree, m3Crew* crew, int32_t shiftCount) {
    if (shiftCount == 0) {
        return;
    }
    Subtrees found = {.tree = tree};
    findSubtrees(&found, M3_TREE_ROOT, 0);
    if (shiftCount >= FEWEST_SHARED_SHIFTS) {
        m3Crew_For(crew, found.count, 1, refitSubtrees, &found);
    }
    refitBelow(tree, M3_TREE_ROOT);
    tree->round += 1;
}
