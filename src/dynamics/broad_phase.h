// The broad phase: where each shape is, and which pairs of shapes are near each other.
//
// Every shape of an enabled body is in one of two trees, or among the planes. After
// m3UpdatePairs, the contacts are exactly the pairs that can collide and whose fat bounds overlap;
// if those are more than the table holds, they are the pairs with the lowest keys.
#pragma once

#include "collision/tree.h"
#include "core/bitset.h"
#include "core/crew.h"
#include "dynamics/shape.h"

typedef struct m3BroadPhase {
    m3Tree staticTree, movingTree;
    int32_t* planes;
    int32_t planeCount;
    m3Bitset moved;  // the shapes whose pairs may have changed
    bool overflowed; // the last update dropped pairs
} m3BroadPhase;

// Gives the shape fat bounds, and enters it under them.
void m3AddProxy(m3Dynamics* dynamics, int32_t slot);

// Enters it under the fat bounds that it has.
void m3InsertProxy(m3Dynamics* dynamics, int32_t slot);

// Removes its contacts too.
void m3RemoveProxy(m3Dynamics* dynamics, int32_t slot);

// Renews a shape's fat bounds if they no longer suit it and its `travel` over the next step, and
// says whether it did. Workers may call it for different shapes; the tree must then be told.
bool m3Refit(const m3Dynamics* dynamics, m3Shape* shape, m3Vec3 travel);

// Does both, for a shape that the host has moved or edited.
void m3RefreshProxy(m3Dynamics* dynamics, int32_t slot);

typedef enum m3ShapeSet {
    m3_staticShapes = 1, // the planes too
    m3_movingShapes = 2, // those of kinematic and dynamic bodies, asleep or not
    m3_allShapes = 3,
} m3ShapeSet;

// Visits, in no fixed order, the shapes whose fat bounds overlap these bounds.
void m3VisitShapes(const m3Dynamics* dynamics, const m3Bounds* bounds, m3ShapeSet set,
                   m3VisitFn* visit, void* context);

// Whether any of the bounds is on the solid side of a plane shape.
bool m3PlaneOverlaps(const m3Dynamics* dynamics, const m3Shape* plane, const m3Bounds* bounds);

// Returns the number of pairs that it dropped.
uint64_t m3UpdatePairs(m3Dynamics* dynamics, m3Crew* crew);
