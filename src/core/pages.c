#include "core/pages.h"

enum {
    SLAB_NODES = 64,
    BRANCH_SIZE = M3_BRANCH_WIDTH * sizeof(m3PageNode*)
};

m3PageLayout m3PageLayoutOf(const m3Region* region) {
    size_t spare = region->itemSize < M3_PAGE_SIZE ? M3_PAGE_SIZE % region->itemSize : 0;
    m3PageLayout layout = {.region = region,
                           .pageSize = M3_PAGE_SIZE - spare,
                           .itemCount = (int32_t)(M3_PAGE_SIZE / region->itemSize)};
    int32_t last = m3PageCount(&layout, region->capacity * region->itemSize) - 1;
    for (; last > 0; last >>= M3_BRANCH_BITS) {
        layout.depth += 1;
    }
    return layout;
}

void m3HoldItems(const m3Region* region, const uint8_t* items, size_t size, int32_t change,
                 const m3Allocator* allocator) {
    for (size_t at = 0; region->hold && at < size; at += region->itemSize) {
        region->hold(items + at, change, allocator);
    }
}

static void putOnList(m3PageNode** list, m3PageNode* node) {
    node->nextFree = *list;
    *list = node;
}

static void addSlab(m3PageStore* store, m3PageNode** list, size_t contentSize) {
    uint8_t* contents = m3Reserve(&store->slabs, SLAB_NODES, contentSize + sizeof(m3PageNode));
    store->slabs.failed = false; // a later try may succeed
    for (size_t i = SLAB_NODES; contents && i-- > 0;) {
        m3PageNode* node = (m3PageNode*)(contents + SLAB_NODES * contentSize) + i;
        node->bytes = contents + i * contentSize;
        putOnList(list, node);
    }
}

static m3PageNode* takeNode(m3PageStore* store, m3PageNode** list, size_t contentSize) {
    if (!*list) {
        addSlab(store, list, contentSize);
    }
    m3PageNode* node = *list;
    if (node) {
        *list = node->nextFree;
        node->holders = 1;
        store->usedBytes += contentSize;
    }
    return node;
}

static void release(m3PageStore* store, const m3Region* region, m3PageNode* node, int32_t level) {
    if (!node || --node->holders > 0) {
        return;
    }
    if (level == 0) {
        m3HoldItems(region, node->bytes, (size_t)node->size, -1, &store->slabs.allocator);
        release(store, region, node->under, 0);
        store->usedBytes -= M3_PAGE_SIZE;
        putOnList(&store->freeLeaves, node);
        return;
    }
    // Backwards, so that the next copy takes the pages in the order in which they lie.
    for (int32_t i = M3_BRANCH_WIDTH - 1; i >= 0; --i) {
        release(store, region, node->children[i], level - 1);
    }
    store->usedBytes -= BRANCH_SIZE;
    putOnList(&store->freeBranches, node);
}

void m3Pages_Release(m3PageStore* store, const m3PageLayout* layout, m3PageNode* root) {
    release(store, layout->region, root, layout->depth);
}

static int32_t childIndex(int32_t page, int32_t level) {
    return page >> M3_BRANCH_BITS * (level - 1) & (M3_BRANCH_WIDTH - 1);
}

static const m3PageNode* findLeaf(const m3PageLayout* layout, const m3PageNode* root,
                                  int32_t page) {
    for (int32_t level = layout->depth; level > 0; --level) {
        root = root->children[childIndex(page, level)];
    }
    return root;
}

const uint8_t* m3Pages_Read(const m3PageLayout* layout, const m3PageNode* root, int32_t page) {
    return findLeaf(layout, root, page)->bytes;
}

// Those that lie in the first `size` bytes, a run at a time.
static void copyItems(m3PageStore* store, uint8_t* to, const uint8_t* from, size_t size,
                      size_t itemSize, uint64_t items) {
    if (items == M3_WHOLE_PAGE) {
        m3Copier_Add(&store->copier, to, from, size);
        return;
    }
    while (items) {
        uint64_t carried = items + (items & (0 - items)); // clears the lowest run
        size_t begin = (size_t)__builtin_ctzll(items) * itemSize;
        size_t end = (carried ? (size_t)__builtin_ctzll(carried) : 64) * itemSize;
        if (begin < size) {
            m3Copier_Add(&store->copier, to + begin, from + begin,
                         (end < size ? end : size) - begin);
        }
        items &= carried;
    }
}

void m3Pages_Load(m3PageStore* store, const m3PageLayout* layout, const m3PageNode* root,
                  int32_t page, size_t size, uint64_t items) {
    const m3PageNode* leaf = findLeaf(layout, root, page);
    const size_t itemSize = layout->region->itemSize;
    uint8_t* to = m3PageInRegion(layout, page);
    if (leaf->under) {
        copyItems(store, to, leaf->under->bytes, size, itemSize, items & ~leaf->patched);
        items &= leaf->patched;
    }
    copyItems(store, to, leaf->bytes, size, itemSize, items);
}

uint64_t m3Pages_CompareItems(const m3PageLayout* layout, const m3PageNode* from,
                              const m3PageNode* to, int32_t page) {
    const m3PageNode *a = findLeaf(layout, from, page), *b = findLeaf(layout, to, page);
    if (a == b) {
        return 0;
    }
    bool areOnOneLeaf = (a->under ? a->under : a) == (b->under ? b->under : b);
    return areOnOneLeaf ? a->patched | b->patched : M3_WHOLE_PAGE;
}

// Makes `link` name a branch that nothing else does.
static bool ownBranch(m3PageStore* store, m3PageNode** link) {
    m3PageNode* shared = *link;
    if (shared && shared->holders == 1) {
        return true;
    }
    m3PageNode* branch = takeNode(store, &store->freeBranches, BRANCH_SIZE);
    if (!branch) {
        return false;
    }
    for (int32_t i = 0; i < M3_BRANCH_WIDTH; ++i) {
        branch->children[i] = shared ? m3Pages_Share(shared->children[i]) : NULL;
    }
    if (shared) {
        shared->holders -= 1;
    }
    *link = branch;
    return true;
}

// A patch only grows, so past half a page it is time for a whole copy.
static void chooseItems(const m3PageLayout* layout, m3PageNode* leaf, m3PageNode* old,
                        uint64_t changed) {
    bool canPatch = changed != M3_WHOLE_PAGE && old->size == leaf->size && !layout->region->hold;
    uint64_t items = canPatch ? changed | old->patched : 0;
    if (canPatch && 2 * __builtin_popcountll(items) <= layout->itemCount) {
        leaf->under = m3Pages_Share(old->under ? old->under : old);
        leaf->patched = items;
    } else {
        leaf->under = NULL;
        leaf->patched = 0;
    }
}

bool m3Pages_Save(m3PageStore* store, const m3PageLayout* layout, m3PageNode** root, int32_t page,
                  size_t size, uint64_t changed) {
    const m3Region* region = layout->region;
    m3PageNode** link = root;
    for (int32_t level = layout->depth; level > 0; --level) {
        if (!ownBranch(store, link)) {
            return false;
        }
        link = &(*link)->children[childIndex(page, level)];
    }
    m3PageNode* leaf = takeNode(store, &store->freeLeaves, M3_PAGE_SIZE);
    if (!leaf) {
        return false;
    }
    leaf->size = (int32_t)size;
    chooseItems(layout, leaf, *link, changed);
    copyItems(store, leaf->bytes, m3PageInRegion(layout, page), size, region->itemSize,
              leaf->under ? leaf->patched : M3_WHOLE_PAGE);
    m3HoldItems(region, m3PageInRegion(layout, page), size, 1, &store->slabs.allocator);
    release(store, region, *link, 0);
    *link = leaf;
    return true;
}

static void compare(const m3PageNode* from, const m3PageNode* to, int32_t level, int32_t index,
                    m3Bitset* pages) {
    if (from == to || !to) {
        return;
    }
    if (level == 0) {
        m3Bitset_Add(pages, index);
        return;
    }
    for (int32_t i = 0; i < M3_BRANCH_WIDTH; ++i) {
        compare(from ? from->children[i] : NULL, to->children[i], level - 1,
                index << M3_BRANCH_BITS | i, pages);
    }
}

void m3Pages_Compare(const m3PageLayout* layout, const m3PageNode* from, const m3PageNode* to,
                     m3Bitset* pages) {
    compare(from, to, layout->depth, 0, pages);
}
