// A bounding volume tree over items that are named by small integers.
//
// Its shape depends on its history and is in no snapshot, so no result may depend on the order in
// which a query visits items. Queries only read, and may run on many workers at once.
#pragma once

#include "core/crew.h"
#include "core/marks.h"
#include "core/math.h"

// Its members are private to tree*.c.
typedef struct m3Tree {
    struct m3TreeNode* nodes;    // the first is the root
    int32_t nodeCount;           // ever used; 0 until the first item comes
    int32_t freeNode;            // the head of a list, or 0
    int32_t* places;             // of each item that is in the tree
    struct m3TreeEntry* entries; // scratch for rebuilding
    uint64_t round;              // of moves; it varies which items land afresh
    int32_t itemEnd;             // past the highest item that it has had
    m3Marks *nodeMarks, *placeMarks;
} m3Tree;

// Items run from 0 to capacity - 1.
void m3Tree_Reserve(m3Tree* tree, m3Memory* memory, int32_t capacity);

void m3Tree_Insert(m3Tree* tree, int32_t item, const m3Bounds* bounds);
void m3Tree_Remove(m3Tree* tree, int32_t item);

// Cheap, and leaves the tree correct but looser, until the next m3Tree_Tighten.
void m3Tree_Move(m3Tree* tree, int32_t item, const m3Bounds* bounds);

// The same for many items, in three stages. Workers shift different items at once. One thread then
// refits, with the number that were tried, and lands those whose shift returned false.
bool m3Tree_Shift(const m3Tree* tree, int32_t item, const m3Bounds* bounds);
void m3Tree_Refit(m3Tree* tree, m3Crew* crew, int32_t shiftCount);
void m3Tree_Land(m3Tree* tree, int32_t item, const m3Bounds* bounds);

// Reshapes what the moves loosened, at a cost that follows their number.
void m3Tree_Tighten(m3Tree* tree);

// Builds the whole tree anew, balanced.
void m3Tree_Rebuild(m3Tree* tree);

// Returns false to end the query.
typedef bool m3VisitFn(int32_t item, void* context);

// Visits exactly the items whose bounds overlap these.
void m3Tree_Query(const m3Tree* tree, const m3Bounds* bounds, m3VisitFn* visit, void* context);

// Returns the fraction past which nothing more is wanted. Items at exactly that are still visited.
typedef float m3RayVisitFn(int32_t item, void* context);

// Visits the items whose bounds come within `extent` of origin + fraction * translation on every
// axis, for fractions 0 to 1.
void m3Tree_CastBox(const m3Tree* tree, m3Pos3 origin, m3Vec3 extent, m3Vec3 translation,
                    m3RayVisitFn* visit, void* context);

static inline void m3Tree_CastRay(const m3Tree* tree, m3Pos3 origin, m3Vec3 translation,
                                  m3RayVisitFn* visit, void* context) {
    m3Tree_CastBox(tree, origin, M3_ZERO_VEC3, translation, visit, context);
}
