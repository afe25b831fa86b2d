#include "destruction/search.h"

// A look at the neighbours of a spot.
typedef struct Look {
    m3Destruction* destruction;
    const m3Spot* spot;
    int32_t side; // that the neighbours join, or M3_NONE to start a side at each
    bool foundAnchor;
} Look;

static const m3Body* bodyOf(const m3Destruction* destruction, int32_t shape) {
    return destruction->dynamics->bodies + destruction->dynamics->shapes[shape].body;
}

bool m3CanComeLoose(const m3Destruction* destruction, int32_t shape) {
    if (destruction->dynamics->shapes[shape].type != m3_volumeShape) {
        return false;
    }
    const m3Body* body = bodyOf(destruction, shape);
    m3Support support = destruction->shapes[shape].support;
    bool isBlind = support == m3_touchSupport && body->type == m3_staticBody && !body->isEnabled;
    return support != m3_fixedSupport && !isBlind;
}

bool m3GoesByMass(const m3Destruction* destruction) {
    int32_t body = destruction->search->body;
    return body != M3_NONE && destruction->dynamics->bodies[body].type == m3_dynamicBody;
}

int32_t m3SearchOf(const m3Destruction* destruction, int32_t body) {
    const m3Body* record = destruction->dynamics->bodies + body;
    return record->type == m3_staticBody && record->isEnabled ? M3_NONE : body;
}

void m3BeginSearch(m3Destruction* destruction, int32_t body) {
    m3Search* search = destruction->search;
    m3Parts_Clear(&search->table);
    search->body = body;
    search->wasHeld = search->lostAnchor = false;
}

// Joins to a side the parts that hold any of a spot's cells.
static void reach(m3Destruction* destruction, m3Spot spot, int32_t side, bool isUrgent) {
    const m3BrickPool* pool = &destruction->pool;
    m3Parts* table = &destruction->search->table;
    m3BrickRef ref = m3CellSet_Ref(m3DraftCells(destruction, spot.shape), pool, spot.place);
    const m3Brick* solid = m3BrickPool_Solid(pool, ref);
    m3Brick left = m3Brick_And(&spot.cells, solid);
    int32_t part = M3_NONE;
    while (!m3Brick_IsEmpty(&left) && (part = m3Parts_NextAt(table, &spot, part)) != M3_NONE) {
        const m3Part* known = table->parts + part;
        if (side != M3_NONE && m3Brick_Meets(&left, &known->spot.cells)) {
            m3Parts_Merge(table, side, known->side);
        }
        left = m3Brick_Minus(&left, &known->spot.cells);
    }
    while (!m3Brick_IsEmpty(&left)) {
        bool isWhole = m3BrickPool_Info(pool, ref).partCount == 1;
        spot.cells = isWhole ? *solid : m3Brick_FirstPart(solid, &left);
        m3Parts_Add(table, &spot, 0, side, isUrgent);
        left = m3Brick_Minus(&left, &spot.cells);
    }
}

// Support is usually in a shape that reaches lower.
static void reachTouched(const m3Spot* touched, void* context) {
    Look* look = context;
    const m3Shape* shapes = look->destruction->dynamics->shapes;
    if (m3CanComeLoose(look->destruction, touched->shape)) {
        bool isLower =
            shapes[touched->shape].fatBounds.lower.y < shapes[look->spot->shape].fatBounds.lower.y;
        reach(look->destruction, *touched, look->side, isLower);
    } else {
        look->foundAnchor = true;
    }
}

static bool lookAtShape(int32_t other, void* context) {
    Look* look = context;
    m3Destruction* destruction = look->destruction;
    const m3Shape* shape = destruction->dynamics->shapes + other;
    bool wantsAnchor = !look->foundAnchor && !m3GoesByMass(destruction) && !shape->isSensor;
    if (other == look->spot->shape || (!wantsAnchor && !m3CanComeLoose(destruction, other))) {
        return true;
    }
    if (m3HasCells(shape)) {
        m3VisitTouchingCells(destruction, look->spot, other, reachTouched, look);
    } else {
        m3Brick touching = m3CellsTouchingSolid(destruction, look->spot, other, false);
        look->foundAnchor = !m3Brick_IsEmpty(&touching);
    }
    return true;
}

void m3VisitLinkable(const m3Destruction* destruction, int32_t body, const m3Bounds* bounds,
                     m3VisitFn* visit, void* context) {
    const m3Dynamics* dynamics = destruction->dynamics;
    if (body == M3_NONE) {
        m3VisitShapes(dynamics, bounds, m3_staticShapes, visit, context);
        return;
    }
    bool hasBounds =
        dynamics->bodies[body].isEnabled && dynamics->bodies[body].type != m3_staticBody;
    for (int32_t shape = dynamics->bodies[body].firstShape; shape != M3_NONE;
         shape = dynamics->shapes[shape].next) {
        if (!hasBounds || m3BoundsOverlap(bounds, &dynamics->shapes[shape].fatBounds)) {
            visit(shape, context);
        }
    }
}

static bool isOnBottom(const m3Destruction* destruction, const m3Spot* spot) {
    return spot->place.y == 0 && destruction->shapes[spot->shape].support == m3_bottomSupport &&
           !m3GoesByMass(destruction) && m3Brick_Bounds(&spot->cells).lower.y == 0;
}

bool m3LookAround(m3Destruction* destruction, const m3Spot* spot, int32_t side) {
    Look look = {destruction, spot, side, isOnBottom(destruction, spot)};
    if (look.foundAnchor && side != M3_NONE) {
        return true;
    }
    for (int32_t face = 0; face < 6 && m3CanComeLoose(destruction, spot->shape); ++face) {
        m3Spot beyond = {m3Brick_Across(&spot->cells, face), m3CellBeyond(spot->place, face),
                         spot->shape};
        reach(destruction, beyond, side, face == 2);
    }
    m3CellBox box = m3Brick_BoundsAt(&spot->cells, spot->place);
    m3Bounds bounds = m3CellBounds(destruction, spot->shape, box, M3_TOUCH_MARGIN);
    m3VisitLinkable(destruction, destruction->search->body, &bounds, lookAtShape, &look);
    return look.foundAnchor;
}

void m3SeedWhole(m3Destruction* destruction, int32_t shape) {
    const m3CellSet* cells = m3DraftCells(destruction, shape);
    m3BrickCursor at;
    for (m3BrickCursor_Start(&at, cells, &destruction->pool, cells->bounds);
         m3BrickCursor_Next(&at);) {
        reach(destruction, (m3Spot){*at.solid, at.place, shape}, M3_NONE, false);
    }
}

void m3SeedCut(m3Destruction* destruction, m3Draft* draft) {
    m3Search* search = destruction->search;
    const m3VoxelShape* record = destruction->shapes + draft->shape;
    bool isVolume = m3CanComeLoose(destruction, draft->shape);
    draft->isSearched = true;
    if (!isVolume && m3GoesByMass(destruction)) {
        return;
    }
    search->wasHeld |= isVolume && record->isProven;
    search->lostAnchor |= !isVolume;
    m3BrickCursor at;
    m3BrickCursor_Start(&at, &record->matter.cells, &destruction->pool,
                        m3CellBox_Join(draft->cut, draft->loosened));
    while (m3BrickCursor_Next(&at)) {
        const m3Brick* rest = m3CellSet_Brick(&draft->matter.cells, &destruction->pool, at.place);
        m3Spot lost = {m3Brick_Minus(at.solid, rest), at.place, draft->shape};
        if (m3Brick_IsEmpty(&lost.cells)) {
            continue;
        }
        if (isVolume) {
            m3Spot beside = {m3Brick_Dilate(&lost.cells), at.place, draft->shape};
            reach(destruction, beside, M3_NONE, false);
        }
        search->lostAnchor |= m3LookAround(destruction, &lost, M3_NONE);
    }

    // On a dynamic body, islands that were never linked to the cut go too.
    if (m3GoesByMass(destruction) && !record->isProven) {
        m3SeedWhole(destruction, draft->shape);
    }
}

typedef struct Departure {
    m3Destruction* destruction;
    int32_t shape, body;
} Departure;

static void seedTouched(const m3Spot* touched, void* destruction) {
    reach(destruction, *touched, M3_NONE, false);
}

// The cells of a shape that are near the bounds of another, which is not a plane.
static m3CellBox cellsNear(const m3Destruction* destruction, int32_t shape, int32_t other) {
    m3Bounds bounds = m3ShapeBounds(destruction->dynamics, destruction->dynamics->shapes + other);
    m3CellBox box = M3_EMPTY_CELL_BOX;
    for (int32_t i = 0; i < 8; ++i) {
        m3Pos3 corner = {i & 1 ? bounds.upper.x : bounds.lower.x,
                         i & 2 ? bounds.upper.y : bounds.lower.y,
                         i & 4 ? bounds.upper.z : bounds.lower.z};
        m3Cell cell = m3FloorToCell(m3PointInCells(destruction, shape, corner));
        box = m3CellBox_Join(box, (m3CellBox){cell, cell});
    }
    return m3CellBox_Grow(box, 1);
}

static bool seedLeaner(int32_t leaner, void* context) {
    const Departure* departure = context;
    m3Destruction* destruction = departure->destruction;
    const m3Shape* shapes = destruction->dynamics->shapes;
    if (leaner == departure->shape || shapes[leaner].body == departure->body ||
        !m3CanComeLoose(destruction, leaner)) {
        return true;
    }

    // Walk the bricks of a leaving shape that has them, or else those of the leaner.
    const m3Shape* leaving = shapes + departure->shape;
    int32_t walked = m3HasCells(leaving) ? departure->shape : leaner;
    int32_t other = m3HasCells(leaving) ? leaner : departure->shape;
    const m3CellSet* cells = &destruction->shapes[walked].matter.cells;
    m3CellBox near =
        leaving->type == m3_planeShape ? cells->bounds : cellsNear(destruction, walked, other);
    m3BrickCursor at;
    for (m3BrickCursor_Start(&at, cells, &destruction->pool, near); m3BrickCursor_Next(&at);) {
        m3Spot spot = {*at.solid, at.place, walked};
        if (walked == leaner) {
            spot.cells = m3CellsTouchingSolid(destruction, &spot, other, true);
            reach(destruction, spot, M3_NONE, false);
        } else {
            m3VisitTouchingCells(destruction, &spot, other, seedTouched, destruction);
        }
    }
    return true;
}

void m3SeedAround(m3Destruction* destruction, int32_t shape, int32_t leavingBody) {
    const m3Shape* leaving = destruction->dynamics->shapes + shape;
    if (leaving->isSensor || destruction->volumeCount == 0) {
        return;
    }
    Departure departure = {destruction, shape, leavingBody};
    m3Bounds bounds = m3GrowBounds(m3ShapeBounds(destruction->dynamics, leaving),
                                   M3_TOUCH_MARGIN * destruction->largestCell);
    destruction->search->lostAnchor = true;
    m3VisitLinkable(destruction, destruction->search->body, &bounds, seedLeaner, &departure);
}
