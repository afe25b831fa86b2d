// Changes to a bounding volume tree.
//
// Only a top-down build gives a good tree, so the tree is kept close to one. An item lands wherever
// it adds least area, and wears each node on its way. A subtree that has taken half as many items
// as it was built with is built again, which costs each item a few builds in all and keeps the tree
// balanced in any order of insertion. A move only refits the bounds above it, but one in every few
// lands afresh, so that what keeps moving keeps being sorted. It wears no node that sends it the
// same way as before, so a few movers never cause a rebuild of the many that rest around them.
#include "collision/tree_node.h"

enum {
    LEAST_LIFE = 6,
    SPLIT_ATTEMPTS = 24,
};

static const m3TreeEntry emptyEntry = {
    {HUGE_VAL, HUGE_VAL, HUGE_VAL}, {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL}, 0};

static m3TreeNode* changeNode(m3Tree* tree, int32_t index) {
    m3MarkSet_Add(&tree->nodeMarks->unsaved, index);
    return &tree->nodes[index];
}

// Lanes

static m3TreeEntry laneEntry(const m3TreeNode* node, int32_t lane) {
    return (m3TreeEntry){{node->lower[0][lane], node->lower[1][lane], node->lower[2][lane]},
                         {node->upper[0][lane], node->upper[1][lane], node->upper[2][lane]},
                         node->children[lane]};
}

static void setLane(m3Tree* tree, int32_t index, int32_t lane, const m3TreeEntry* entry) {
    m3SetLaneBounds(changeNode(tree, index), lane, entry);
    tree->nodes[index].children[lane] = entry->child;
    if (entry->child < 0) {
        m3MarkSet_Add(&tree->placeMarks->unsaved, ~entry->child);
        tree->places[~entry->child] = index * M3_TREE_LANES + lane;
    } else {
        changeNode(tree, entry->child)->place = index * M3_TREE_LANES + lane;
    }
}

static void addLane(m3Tree* tree, int32_t index, const m3TreeEntry* entry) {
    setLane(tree, index, tree->nodes[index].count++, entry);
}

static void refit(m3Tree* tree, int32_t index) {
    while (index != M3_TREE_ROOT) {
        m3TreeEntry entry = m3NodeEntry(tree, index);
        int32_t place = tree->nodes[index].place;
        index = place / M3_TREE_LANES;
        if (!m3SetLaneBounds(changeNode(tree, index), place % M3_TREE_LANES, &entry)) {
            break;
        }
    }
}

// Nodes

static void clearNode(m3TreeNode* node, int32_t itemCount) {
    for (int32_t axis = 0; axis < 3; axis++) {
        for (int32_t lane = 0; lane < M3_TREE_LANES; lane++) {
            node->lower[axis][lane] = emptyEntry.lower[axis];
            node->upper[axis][lane] = emptyEntry.upper[axis];
        }
    }
    node->count = 0;
    node->life = LEAST_LIFE + itemCount / 2;
    node->hasWornOut = false;
    atomic_init(&node->isStale, false);
}

static int32_t takeNode(m3Tree* tree) {
    int32_t index = tree->freeNode;
    if (index == M3_TREE_ROOT) {
        return tree->nodeCount++;
    }
    tree->freeNode = tree->nodes[index].place;
    return index;
}

static void freeNode(m3Tree* tree, int32_t index) {
    changeNode(tree, index)->place = tree->freeNode;
    tree->freeNode = index;
}

// Building

// Twice the centre.
static double middleOf(const m3TreeEntry* entry, int32_t axis) {
    return entry->lower[axis] + entry->upper[axis];
}

// Parts entries at the middle of their centres' widest range, and returns how many are below it.
static int32_t partAtMiddle(m3TreeEntry* entries, int32_t count) {
    m3TreeEntry range = emptyEntry;
    for (int32_t i = 0; i < count; i++) {
        for (int32_t axis = 0; axis < 3; axis++) {
            range.lower[axis] = m3MinDouble(range.lower[axis], middleOf(&entries[i], axis));
            range.upper[axis] = m3MaxDouble(range.upper[axis], middleOf(&entries[i], axis));
        }
    }
    int32_t widest = 0;
    for (int32_t axis = 1; axis < 3; axis++) {
        if (range.upper[axis] - range.lower[axis] > range.upper[widest] - range.lower[widest]) {
            widest = axis;
        }
    }
    double middle = 0.5 * middleOf(&range, widest);
    int32_t below = 0;
    for (int32_t above = count; below < above;) {
        if (middleOf(&entries[below], widest) < middle) {
            below++;
        } else if (!(middleOf(&entries[--above], widest) < middle)) {
            continue;
        } else {
            m3TreeEntry entry = entries[above];
            entries[above] = entries[below];
            entries[below++] = entry;
        }
    }
    return below;
}

// Leaves at least a quarter on each side: a lopsided cut is followed by one of its larger side.
static int32_t split(m3TreeEntry* entries, int32_t count) {
    int32_t least = (count + 3) / 4;
    int32_t first = 0, end = count;
    for (int32_t attempt = 0; attempt < SPLIT_ATTEMPTS; attempt++) {
        int32_t cut = first + partAtMiddle(entries + first, end - first);
        if (cut == first || cut == end) {
            break;
        }
        if (cut < least) {
            first = cut;
        } else if (count - cut < least) {
            end = cut;
        } else {
            return cut;
        }
    }
    return count / 2;
}

// Cuts the largest group until the lanes are used up or each group fits a node.
static int32_t group(m3TreeEntry* entries, int32_t count, int32_t starts[M3_TREE_LANES],
                     int32_t sizes[M3_TREE_LANES]) {
    starts[0] = 0;
    sizes[0] = count;
    int32_t groups = 1;
    for (; groups < M3_TREE_LANES; groups++) {
        int32_t largest = 0;
        for (int32_t i = 1; i < groups; i++) {
            largest = sizes[i] > sizes[largest] ? i : largest;
        }
        if (sizes[largest] <= M3_TREE_LANES) {
            break;
        }
        int32_t cut = split(entries + starts[largest], sizes[largest]);
        starts[groups] = starts[largest] + cut;
        sizes[groups] = sizes[largest] - cut;
        sizes[largest] = cut;
    }
    return groups;
}

static void build(m3Tree* tree, int32_t index, m3TreeEntry* entries, int32_t count) {
    clearNode(changeNode(tree, index), count);
    if (count <= M3_TREE_LANES) {
        for (int32_t i = 0; i < count; i++) {
            addLane(tree, index, &entries[i]);
        }
        return;
    }
    int32_t starts[M3_TREE_LANES], sizes[M3_TREE_LANES];
    int32_t groups = group(entries, count, starts, sizes);
    for (int32_t i = 0; i < groups; i++) {
        m3TreeEntry entry = entries[starts[i]];
        if (sizes[i] > 1) {
            int32_t child = takeNode(tree);
            build(tree, child, entries + starts[i], sizes[i]);
            entry = m3NodeEntry(tree, child);
        }
        addLane(tree, index, &entry);
    }
}

// Appends the items below a node to the entries, and frees the nodes between.
static int32_t gather(m3Tree* tree, int32_t index, int32_t count) {
    const m3TreeNode* node = &tree->nodes[index];
    for (int32_t lane = 0; lane < node->count; lane++) {
        int32_t child = node->children[lane];
        if (child < 0) {
            tree->entries[count++] = laneEntry(node, lane);
        } else {
            count = gather(tree, child, count);
            freeNode(tree, child);
        }
    }
    return count;
}

static void rebuild(m3Tree* tree, int32_t index) {
    int32_t count = gather(tree, index, 0);
    if (index == M3_TREE_ROOT) {
        // Taking nodes in order again puts neighbours next to each other in memory.
        tree->nodeCount = 1;
        tree->freeNode = M3_TREE_ROOT;
    }
    build(tree, index, tree->entries, count);
}

static void rebuildWorn(m3Tree* tree, int32_t index) {
    const m3TreeNode* node = &tree->nodes[index];
    if (!node->hasWornOut) {
        return;
    }
    changeNode(tree, index)->hasWornOut = false;
    if (node->life <= 0) {
        rebuild(tree, index);
        return;
    }
    for (int32_t lane = 0; lane < node->count; lane++) {
        if (node->children[lane] >= 0) {
            rebuildWorn(tree, node->children[lane]);
        }
    }
}

// Landing

// The lane whose area the entry adds least to, with a bias to small ones.
static int32_t cheapestLane(const m3TreeNode* node, const m3TreeEntry* entry) {
    int32_t best = 0;
    double bestCost = HUGE_VAL;
    for (int32_t lane = 0; lane < node->count; lane++) {
        double old[3], joined[3];
        for (int32_t axis = 0; axis < 3; axis++) {
            old[axis] = node->upper[axis][lane] - node->lower[axis][lane];
            joined[axis] = m3MaxDouble(node->upper[axis][lane], entry->upper[axis]) -
                           m3MinDouble(node->lower[axis][lane], entry->lower[axis]);
        }
        double oldArea = old[0] * old[1] + old[2] * (old[0] + old[1]);
        double area = joined[0] * joined[1] + joined[2] * (joined[0] + joined[1]);

        // Joining an item takes a new node, whose whole area counts.
        double cost = node->children[lane] < 0 ? area : area - 0.99 * oldArea;
        best = cost < bestCost ? lane : best;
        bestCost = m3MinDouble(cost, bestCost);
    }
    return best;
}

static void markWornOut(m3Tree* tree, int32_t index) {
    changeNode(tree, index)->hasWornOut = true;
    while (index != M3_TREE_ROOT) {
        index = tree->nodes[index].place / M3_TREE_LANES;
        changeNode(tree, index)->hasWornOut = true;
    }
}

// The nodes between an item and the root, from the lowest up.
typedef struct Path {
    int32_t nodes[M3_TREE_DEPTH];
    int32_t count;
} Path;

static void findPath(const m3Tree* tree, int32_t item, Path* path) {
    path->count = 0;
    for (int32_t index = tree->places[item] / M3_TREE_LANES; index != M3_TREE_ROOT;
         index = tree->nodes[index].place / M3_TREE_LANES) {
        path->nodes[path->count++] = index;
    }
}

static void wear(m3Tree* tree, int32_t index) {
    m3TreeNode* node = changeNode(tree, index);
    if (node->life > 0 && --node->life == 0) {
        markWornOut(tree, index);
    }
}

// Uses up the path on which it lay before. Returns the depth at which it landed.
static int32_t land(m3Tree* tree, const m3TreeEntry* entry, Path* old) {
    int32_t index = M3_TREE_ROOT;
    for (int32_t depth = 1;; depth++) {
        const m3TreeNode* node = &tree->nodes[index];
        int32_t lane = cheapestLane(node, entry);
        if (old->count == 0 || old->nodes[--old->count] != node->children[lane]) {
            wear(tree, index);
        }
        if (node->count > 0 && node->children[lane] >= 0) {
            index = node->children[lane];
            continue;
        }
        if (node->count == M3_TREE_LANES) {
            m3TreeEntry sibling = laneEntry(node, lane);
            m3TreeEntry pair = sibling;
            pair.child = takeNode(tree);
            clearNode(changeNode(tree, pair.child), 2);
            addLane(tree, pair.child, &sibling);
            setLane(tree, index, lane, &pair);
            index = pair.child;
        }
        addLane(tree, index, entry);
        refit(tree, index);
        return depth;
    }
}

static void landWithinDepth(m3Tree* tree, const m3TreeEntry* entry, Path* path) {
    if (land(tree, entry, path) >= M3_TREE_LANDING_DEPTH) {
        rebuildWorn(tree, M3_TREE_ROOT);
        findPath(tree, ~entry->child, path);
        if (path->count + 1 >= M3_TREE_LANDING_DEPTH) {
            rebuild(tree, M3_TREE_ROOT);
        }
    }
}

void m3Tree_Reserve(m3Tree* tree, m3Memory* memory, int32_t capacity) {
    *tree = (m3Tree){0};
    tree->nodeMarks = m3ReserveMarks(memory, capacity);
    tree->placeMarks = m3ReserveMarks(memory, capacity);
    M3_RESERVE_STATE(memory, tree->nodes, m3MaxInt(capacity, 1), &tree->nodeCount,
                     .marks = tree->nodeMarks);
    M3_RESERVE_STATE(memory, tree->places, capacity, &tree->itemEnd, .marks = tree->placeMarks);
    M3_BORROW(memory, tree->entries, capacity);
}

void m3Tree_Insert(m3Tree* tree, int32_t item, const m3Bounds* bounds) {
    if (tree->nodeCount == 0) {
        clearNode(changeNode(tree, takeNode(tree)), 0);
    }
    tree->itemEnd = m3MaxInt(tree->itemEnd, item + 1);
    m3TreeEntry entry = m3ItemEntry(item, bounds);
    Path path;
    path.count = 0;
    landWithinDepth(tree, &entry, &path);
    rebuildWorn(tree, M3_TREE_ROOT);
}

void m3Tree_Remove(m3Tree* tree, int32_t item) {
    int32_t index = tree->places[item] / M3_TREE_LANES;
    m3TreeNode* node = &tree->nodes[index];
    m3TreeEntry last = laneEntry(node, --node->count);
    setLane(tree, index, tree->places[item] % M3_TREE_LANES, &last);
    m3SetLaneBounds(node, node->count, &emptyEntry);

    if (node->count == 1 && index != M3_TREE_ROOT) {
        m3TreeEntry only = laneEntry(node, 0);
        int32_t place = node->place;
        freeNode(tree, index);
        index = place / M3_TREE_LANES;
        setLane(tree, index, place % M3_TREE_LANES, &only);
    }
    refit(tree, index);
}

void m3Tree_Land(m3Tree* tree, int32_t item, const m3Bounds* bounds) {
    m3TreeEntry entry = m3ItemEntry(item, bounds);
    Path path;
    findPath(tree, item, &path);
    m3Tree_Remove(tree, item);
    landWithinDepth(tree, &entry, &path);
}

void m3Tree_Move(m3Tree* tree, int32_t item, const m3Bounds* bounds) {
    m3TreeEntry entry = m3ItemEntry(item, bounds);
    int32_t place = tree->places[item];
    tree->round += 1;
    if (m3IsDueToLand(tree, &entry)) {
        m3Tree_Land(tree, item, bounds);
    } else {
        m3SetLaneBounds(changeNode(tree, place / M3_TREE_LANES), place % M3_TREE_LANES, &entry);
        refit(tree, place / M3_TREE_LANES);
    }
}

void m3Tree_Tighten(m3Tree* tree) {
    if (tree->nodeCount > 0) {
        rebuildWorn(tree, M3_TREE_ROOT);
    }
}

void m3Tree_Rebuild(m3Tree* tree) {
    if (tree->nodeCount > 0) {
        rebuild(tree, M3_TREE_ROOT);
    }
}
