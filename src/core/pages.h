// Copies of arrays, as trees of pages in which two copies share whatever is the same.
//
// Nodes are counted references and never change while shared. A tree's depth is fixed; null is an
// empty one. Freed nodes are kept for the next copy, since fresh memory is slow to touch.
//
// In a restless pile nearly every page has changed, but in few of its items. So a leaf may be a
// *patch*, which has only the items that have changed since its page was last copied whole.
#pragma once

#include "core/bitset.h"
#include "core/copier.h"

enum {
    M3_PAGE_SIZE = 4096,
    M3_BRANCH_BITS = 4,
    M3_BRANCH_WIDTH = 1 << M3_BRANCH_BITS
};

// As a set of a page's items. It is the only set for a page that has more than 64.
#define M3_WHOLE_PAGE UINT64_MAX

// Kept apart from their contents, so that counting the holders of many misses the cache seldom.
typedef struct m3PageNode {
    int32_t holders;
    int32_t size; // a leaf's bytes in use
    union {
        uint8_t* bytes;
        struct m3PageNode** children;
    };
    union {
        struct m3PageNode* under; // if the leaf is a patch, the whole one that has its other items
        struct m3PageNode* nextFree;
    };
    uint64_t patched; // the items that a patch has, as bits
} m3PageNode;

typedef struct m3PageStore {
    m3Memory slabs;
    m3PageNode *freeLeaves, *freeBranches;
    size_t usedBytes;
    m3Copier copier; // saving and loading leave it to their caller to finish
} m3PageStore;

// How one region is cut into pages.
typedef struct m3PageLayout {
    const m3Region* region;
    size_t pageSize;   // whole items, unless one is larger than a page
    int32_t itemCount; // in a page; zero for such an item
    int32_t depth;     // the levels of branches
} m3PageLayout;

m3PageLayout m3PageLayoutOf(const m3Region* region);

// The pages that hold so many bytes.
static inline int32_t m3PageCount(const m3PageLayout* layout, size_t size) {
    return (int32_t)((size + layout->pageSize - 1) / layout->pageSize);
}

static inline uint8_t* m3PageInRegion(const m3PageLayout* layout, int32_t page) {
    return (uint8_t*)layout->region->items + (size_t)page * layout->pageSize;
}

static inline m3PageNode* m3Pages_Share(m3PageNode* root) {
    if (root) {
        root->holders += 1;
    }
    return root;
}

void m3Pages_Release(m3PageStore* store, const m3PageLayout* layout, m3PageNode* root);

// The bytes of a page that has been saved, and never as a patch.
const uint8_t* m3Pages_Read(const m3PageLayout* layout, const m3PageNode* root, int32_t page);

// Brings the first `size` bytes of a page up to date, given the items that have changed. False if
// the allocator refuses, which leaves a tree that can be released.
bool m3Pages_Save(m3PageStore* store, const m3PageLayout* layout, m3PageNode** root, int32_t page,
                  size_t size, uint64_t changed);

// Copies some items of a page, within its first `size` bytes, back into the region.
void m3Pages_Load(m3PageStore* store, const m3PageLayout* layout, const m3PageNode* root,
                  int32_t page, size_t size, uint64_t items);

// The items that may differ in a page that both trees have.
uint64_t m3Pages_CompareItems(const m3PageLayout* layout, const m3PageNode* from,
                              const m3PageNode* to, int32_t page);

// Adds the pages that `to` has and does not share with `from`.
void m3Pages_Compare(const m3PageLayout* layout, const m3PageNode* from, const m3PageNode* to,
                     m3Bitset* pages);

// Counts one holder more or fewer of all that some of the region's items point to.
void m3HoldItems(const m3Region* region, const uint8_t* items, size_t size, int32_t change,
                 const m3Allocator* allocator);
