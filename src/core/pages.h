// Copies of arrays, as trees of pages in which two copies share whatever is the same.
//
// Nodes are counted references and never change while shared. A tree's depth is fixed; null is an
// empty one. Freed nodes are kept for the next copy, since fresh memory is slow to touch.
#pragma once

#include "core/bitset.h"

enum {
    M3_PAGE_SIZE = 2048,
    M3_BRANCH_BITS = 4,
    M3_BRANCH_WIDTH = 1 << M3_BRANCH_BITS
};

// Kept apart from their contents, so that counting the holders of many misses the cache seldom.
typedef struct m3PageNode {
    int32_t holders;
    int32_t size; // a leaf's bytes in use
    union {
        uint8_t* bytes;
        struct m3PageNode** children;
        struct m3PageNode** nextFree;
    };
} m3PageNode;

typedef struct m3PageStore {
    m3Memory slabs;
    m3PageNode *freeLeaves, *freeBranches;
    size_t usedBytes;
} m3PageStore;

// How one region is cut into pages.
typedef struct m3PageLayout {
    const m3Region* region;
    size_t pageSize; // whole items, unless one is larger than a page
    int32_t depth;   // the levels of branches
} m3PageLayout;

m3PageLayout m3PageLayoutOf(const m3Region* region);

// The pages that hold so many bytes.
static inline int32_t m3PageCount(const m3PageLayout* layout, size_t size) {
    return (int32_t)((size + layout->pageSize - 1) / layout->pageSize);
}

static inline m3PageNode* m3Pages_Share(m3PageNode* root) {
    if (root) {
        root->holders += 1;
    }
    return root;
}

void m3Pages_Release(m3PageStore* store, const m3PageLayout* layout, m3PageNode* root);

// The leaf of a page that has been saved.
const m3PageNode* m3Pages_Find(const m3PageLayout* layout, const m3PageNode* root, int32_t page);

// Copies `size` bytes of the region's page into the tree. False if the allocator refuses, which
// leaves a tree that can be released.
bool m3Pages_Save(m3PageStore* store, const m3PageLayout* layout, m3PageNode** root, int32_t page,
                  size_t size);

// Adds the pages that `to` has and does not share with `from`.
void m3Pages_Compare(const m3PageLayout* layout, const m3PageNode* from, const m3PageNode* to,
                     m3Bitset* pages);

// Counts one holder more or fewer of all that some of the region's items point to.
void m3HoldItems(const m3Region* region, const uint8_t* items, size_t size, int32_t change,
                 const m3Allocator* allocator);
