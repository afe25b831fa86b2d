// A node's bonds: within its volume, to the volumes that it touches, and to its anchors.
//
// Touching means here what it means to support (destruction/touch.h), so whatever stands has a path
// for its weight.
#include "destruction/stress/survey.h"

enum {
    SPOT_ROOM = 32,
    BOND_COST = 600,
    PROBE_COST = 4000
};

typedef struct Bonding {
    m3Destruction* destruction;
    m3Structure* structure;
    int32_t node;
    m3Spot spot;
    int32_t nearCount;
    int64_t cost;

    // The cells of one other shape that touch it, by brick.
    m3Spot touched[SPOT_ROOM];
    int32_t touchedCount;
} Bonding;

static void addBond(m3Structure* structure, m3NodeFace first, m3NodeFace second) {
    if (structure->bondCount < M3_BONDS_PER_NODE * structure->capacity) {
        structure->bonds[structure->bondCount++] = (m3Bond){{first, second}};
    } else {
        structure->isTooLarge = true;
    }
}

static void addAnchor(m3Structure* structure, m3NodeFace face) {
    addBond(structure, face, (m3NodeFace){.node = M3_NONE});
}

static void bondAlong(const Bonding* bonding, uint8_t axis) {
    m3Structure* structure = bonding->structure;
    const m3Member* member = structure->members + structure->nodes[bonding->node].member;
    uint64_t own = m3LayerOf(&bonding->spot.cells, axis, 7);
    m3Cell place = m3CellBeyond(bonding->spot.place, 2 * axis + 1);
    for (int32_t other = M3_NONE;
         own && (other = m3NextNodeAt(structure, member, place, other)) != M3_NONE;) {
        uint64_t shared = own & m3LayerOf(&structure->nodes[other].cells, axis, 0);
        if (shared) {
            addBond(structure, (m3NodeFace){shared, bonding->node, axis, 7, true, false},
                    (m3NodeFace){shared, other, axis, 0, false, false});
        }
    }
}

static m3Pos3 centerOfSpot(const m3Destruction* destruction, const m3Spot* spot) {
    m3Double3 corner = m3PointOfCell(m3BrickOrigin(spot->place));
    return m3PointFromCells(destruction, spot->shape,
                            m3AddD(corner, m3CenterOfCells(&spot->cells)));
}

// Flattens the cells of a touch along their thinnest axis; of equals, the one that most faces the
// other side, which lies `towards` them in the world.
static m3NodeFace faceOfTouch(const m3Destruction* destruction, const m3Spot* spot, int32_t node,
                              m3Vec3 towards) {
    const m3Dynamics* dynamics = destruction->dynamics;
    m3Vec3 local =
        m3InvRotate(m3ShapePose(dynamics, dynamics->shapes + spot->shape).rotation, towards);
    m3CellBox box = m3Brick_Bounds(&spot->cells);
    int32_t lower[3], depths[3], axis = 1;
    m3CellToArray(box.lower, lower);
    m3CellToArray(m3SubCells(box.upper, box.lower), depths);
    for (int32_t other = 0; other < 3; other += 2) {
        bool facesMore = m3Abs(m3Component(local, other)) > m3Abs(m3Component(local, axis));
        if (depths[other] < depths[axis] || (depths[other] == depths[axis] && facesMore)) {
            axis = other;
        }
    }
    m3NodeFace face = {.node = node,
                       .axis = (uint8_t)axis,
                       .layer = (uint8_t)(lower[axis] + depths[axis] / 2),
                       .isUpper = m3Component(local, axis) > 0.0f,
                       .isEmbedded = depths[axis] > 0};
    for (int32_t layer = lower[axis]; layer <= lower[axis] + depths[axis]; ++layer) {
        face.cells |= m3LayerOf(&spot->cells, axis, layer);
    }
    return face;
}

static void collectOwn(const m3Spot* touched, void* context) {
    m3Spot* own = context;
    if (m3SameCell(touched->place, own->place)) {
        own->cells = m3Brick_Or(&own->cells, &touched->cells);
    }
}

// Bonds the node to some cells that touch it: those of another node, or of an anchor for M3_NONE.
static void bondToSpot(Bonding* bonding, const m3Spot* theirs, int32_t other) {
    const m3Destruction* destruction = bonding->destruction;
    m3Spot own = {.place = bonding->spot.place, .shape = bonding->spot.shape};
    m3VisitTouchingCells(destruction, theirs, own.shape, collectOwn, &own);
    own.cells = m3Brick_And(&own.cells, &bonding->spot.cells);
    bonding->cost += PROBE_COST;
    if (m3Brick_IsEmpty(&own.cells)) {
        return;
    }
    m3Vec3 towards = m3SubPos(centerOfSpot(destruction, theirs), centerOfSpot(destruction, &own));
    m3NodeFace face = faceOfTouch(destruction, &own, bonding->node, towards);
    if (other == M3_NONE) {
        addAnchor(bonding->structure, face);
    } else {
        addBond(bonding->structure, face, faceOfTouch(destruction, theirs, other, m3Neg(towards)));
    }
}

static void bondToBrick(Bonding* bonding, const m3Spot* touched) {
    m3Structure* structure = bonding->structure;
    if (!m3JoinsStructures(bonding->destruction, touched->shape)) {
        bondToSpot(bonding, touched, M3_NONE);
        return;
    }
    if (m3FindMember(structure, touched->shape) == M3_NONE) {
        bonding->cost += m3Enrol(bonding->destruction, touched->shape);
    }
    int32_t member = m3FindMember(structure, touched->shape), other = M3_NONE;
    while (member != M3_NONE && (other = m3NextNodeAt(structure, structure->members + member,
                                                      touched->place, other)) != M3_NONE) {
        m3Spot theirs = *touched;
        theirs.cells = m3Brick_And(&touched->cells, &structure->nodes[other].cells);
        if (!m3Brick_IsEmpty(&theirs.cells)) {
            bondToSpot(bonding, &theirs, other);
        }
    }
}

static void flushTouched(Bonding* bonding) {
    for (int32_t i = 0; i < bonding->touchedCount; ++i) {
        bondToBrick(bonding, bonding->touched + i);
    }
    bonding->touchedCount = 0;
}

static void collectTouched(const m3Spot* spot, void* context) {
    Bonding* bonding = context;
    for (m3Spot* known = bonding->touched; known < bonding->touched + bonding->touchedCount;
         ++known) {
        if (m3SameCell(known->place, spot->place)) {
            known->cells = m3Brick_Or(&known->cells, &spot->cells);
            return;
        }
    }
    if (bonding->touchedCount == SPOT_ROOM) {
        flushTouched(bonding);
    }
    bonding->touched[bonding->touchedCount++] = *spot;
}

static void anchorToSolid(const Bonding* bonding, int32_t solid) {
    const m3Destruction* destruction = bonding->destruction;
    m3Spot own = bonding->spot;
    own.cells = m3CellsTouchingSolid(destruction, &bonding->spot, solid, true);
    m3Vec3 towards;
    if (!m3Brick_IsEmpty(&own.cells) &&
        m3OffsetToShape(destruction->dynamics, solid, centerOfSpot(destruction, &own), &towards)) {
        addAnchor(bonding->structure, faceOfTouch(destruction, &own, bonding->node, towards));
    }
}

// Of two members, the earlier makes the bonds.
static void bondToShape(Bonding* bonding, int32_t other, const m3Bounds* bounds) {
    const m3Destruction* destruction = bonding->destruction;
    const m3Structure* structure = bonding->structure;
    const m3Shape* shape = destruction->dynamics->shapes + other;
    m3Bounds tight = m3ShapeBounds(destruction->dynamics, shape);
    int32_t member = m3FindMember(structure, other);
    if (!m3BoundsOverlap(bounds, &tight) ||
        (member != M3_NONE && member < structure->nodes[bonding->node].member) ||
        (structure->isFree && !m3JoinsStructures(destruction, other))) {
        return;
    }
    bonding->cost += PROBE_COST;
    if (m3HasCells(shape)) {
        m3VisitTouchingCells(destruction, &bonding->spot, other, collectTouched, bonding);
        flushTouched(bonding);
    } else {
        anchorToSolid(bonding, other);
    }
}

static bool listNear(int32_t shape, void* context) {
    Bonding* bonding = context;
    if (shape != bonding->spot.shape && !bonding->destruction->dynamics->shapes[shape].isSensor) {
        bonding->destruction->edit->shapes[bonding->nearCount++] = (m3Keyed){0, shape};
    }
    return true;
}

static void bondToShapes(Bonding* bonding) {
    m3Destruction* destruction = bonding->destruction;
    m3CellBox box = m3Brick_BoundsAt(&bonding->spot.cells, bonding->spot.place);
    m3Bounds bounds = m3CellBounds(destruction, bonding->spot.shape, box, M3_TOUCH_MARGIN);
    m3VisitLinkable(destruction, bonding->structure->body, &bounds, listNear, bonding);
    m3SortKeyed(destruction->edit->shapes, bonding->nearCount);
    for (int32_t i = 0; i < bonding->nearCount; ++i) {
        bondToShape(bonding, destruction->edit->shapes[i].value, &bounds);
    }
}

// The bottom layer, once anchored, needs nothing else that it touches.
static void anchorBottom(Bonding* bonding) {
    uint64_t bottom = m3LayerOf(&bonding->spot.cells, 1, 0);
    if (bottom) {
        addAnchor(bonding->structure, (m3NodeFace){bottom, bonding->node, 1, 0, false, false});
    }
    for (int32_t z = 0; z < 8; ++z) {
        bonding->spot.cells.words[z] &= ~M3_BRICK_ROW;
    }
}

int64_t m3BondNode(m3Destruction* destruction, int32_t index) {
    m3Structure* structure = &destruction->stress.structure;
    const m3Node* node = structure->nodes + index;
    int32_t shape = structure->members[node->member].shape.index1 - 1;
    Bonding bonding; // too large to zero
    bonding.destruction = destruction;
    bonding.structure = structure;
    bonding.node = index;
    bonding.spot = (m3Spot){node->cells, m3PlaceOfOrder(node->order), shape};
    bonding.nearCount = bonding.touchedCount = 0;
    bonding.cost = BOND_COST;
    for (uint8_t axis = 0; axis < 3; ++axis) {
        bondAlong(&bonding, axis);
    }
    if (bonding.spot.place.y == 0 && destruction->shapes[shape].support == m3_bottomSupport &&
        !structure->isFree) {
        anchorBottom(&bonding);
    }
    if (!m3Brick_IsEmpty(&bonding.spot.cells)) {
        bondToShapes(&bonding);
    }
    return bonding.cost;
}
