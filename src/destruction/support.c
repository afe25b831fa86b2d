#include "destruction/support.h"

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

// Any other shape holds what touches it. So does a volume that cannot see what it leans on.
static bool canComeLoose(const m3Destruction* destruction, int32_t shape) {
    if (destruction->dynamics->shapes[shape].type != m3_volumeShape) {
        return false;
    }
    const m3Body* body = bodyOf(destruction, shape);
    m3Support support = destruction->shapes[shape].support;
    bool isBlind = support == m3_touchSupport && body->type == m3_staticBody && !body->isEnabled;
    return support != m3_fixedSupport && !isBlind;
}

static bool goesByMass(const m3Destruction* destruction) {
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
    if (canComeLoose(look->destruction, touched->shape)) {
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
    bool wantsAnchor = !look->foundAnchor && !goesByMass(destruction) && !shape->isSensor;
    if (other == look->spot->shape || (!wantsAnchor && !canComeLoose(destruction, other))) {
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

// Visits at least those of the search's shapes that meet the bounds.
static void visitShapes(const m3Destruction* destruction, const m3Bounds* bounds, m3VisitFn* visit,
                        void* context) {
    const m3Dynamics* dynamics = destruction->dynamics;
    int32_t body = destruction->search->body;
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
           !goesByMass(destruction) && m3Brick_Bounds(&spot->cells).lower.y == 0;
}

// Reaches a spot's neighbours in other bricks and shapes, and says whether it is anchored.
static bool lookAround(m3Destruction* destruction, const m3Spot* spot, int32_t side) {
    Look look = {destruction, spot, side, isOnBottom(destruction, spot)};
    if (look.foundAnchor && side != M3_NONE) {
        return true;
    }
    for (int32_t face = 0; face < 6 && canComeLoose(destruction, spot->shape); ++face) {
        m3Spot beyond = {m3Brick_Across(&spot->cells, face), m3CellBeyond(spot->place, face),
                         spot->shape};
        reach(destruction, beyond, side, face == 2);
    }
    m3CellBox box = m3Brick_BoundsAt(&spot->cells, spot->place);
    m3Bounds bounds = m3CellBounds(destruction, spot->shape, box, M3_TOUCH_MARGIN);
    visitShapes(destruction, &bounds, lookAtShape, &look);
    return look.foundAnchor;
}

static void seedWhole(m3Destruction* destruction, int32_t shape) {
    const m3CellSet* cells = m3DraftCells(destruction, shape);
    m3BrickCursor at;
    for (m3BrickCursor_Start(&at, cells, &destruction->pool, cells->bounds);
         m3BrickCursor_Next(&at);) {
        reach(destruction, (m3Spot){*at.solid, at.place, shape}, M3_NONE, false);
    }
}

// Starts a side at each part that touched a cell which the draft has lost.
static void seedCut(m3Destruction* destruction, m3Draft* draft) {
    m3Search* search = destruction->search;
    const m3VoxelShape* record = destruction->shapes + draft->shape;
    bool isVolume = canComeLoose(destruction, draft->shape);
    draft->isSearched = true;
    if (!isVolume && goesByMass(destruction)) {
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
        search->lostAnchor |= lookAround(destruction, &lost, M3_NONE);
    }

    // On a dynamic body, islands that were never linked to the cut go too.
    if (goesByMass(destruction) && !record->isProven) {
        seedWhole(destruction, draft->shape);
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
        !canComeLoose(destruction, leaner)) {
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
    visitShapes(destruction, &bounds, seedLeaner, &departure);
}

// Gives each open side one turn, and returns how many are still open.
static int32_t takeTurns(m3Destruction* destruction, int32_t openCount, bool* anyKept) {
    m3Search* search = destruction->search;
    m3Parts* table = &search->table;
    for (int32_t i = 0; i < openCount; ++i) {
        m3Side* side = table->sides + search->open[i];
        if (side->parent == search->open[i] && !side->isKept && side->first != M3_NONE) {
            const m3Part* part = table->parts + side->first;
            side->first = part->next;
            if (lookAround(destruction, &part->spot, search->open[i])) {
                side->isKept = true;
            }
            *anyKept |= side->isKept;
        }
    }
    int32_t count = 0;
    for (int32_t i = 0; i < openCount; ++i) {
        const m3Side* side = table->sides + search->open[i];
        if (side->parent == search->open[i] && !side->isKept && side->first != M3_NONE) {
            search->open[count++] = search->open[i];
        }
    }
    return count;
}

// Runs until every side has ended or, if it may, until one is left and none has found support.
// Returns that one, or null.
static m3Side* run(m3Destruction* destruction, bool mayLeaveOne) {
    m3Search* search = destruction->search;
    int32_t openCount = search->table.sideCount;
    for (int32_t side = 0; side < openCount; ++side) {
        search->open[side] = side;
    }
    bool anyKept = false;
    do {
        openCount = takeTurns(destruction, openCount, &anyKept);
    } while (openCount > (mayLeaveOne && !anyKept ? 1 : 0));
    return openCount ? search->table.sides + search->open[0] : NULL;
}

static double massOf(const m3Destruction* destruction, int32_t shape, const m3Moments* moments) {
    const m3VoxelShape* record = destruction->shapes + shape;
    double size = (double)record->view.cellSize;
    return m3Moments_Weight(moments) * record->matter.palette->densityPerWeight * size * size *
           size;
}

// Weighs the sides that are not kept, in a fixed order. Of equals, the first is the heaviest.
static m3Side* findHeaviest(m3Destruction* destruction, double* total) {
    m3Parts* table = &destruction->search->table;
    int32_t count = m3Parts_SortLoose(table);
    for (int32_t side = 0; side < table->sideCount; ++side) {
        table->sides[side].mass = 0.0;
    }
    *total = 0.0;
    for (int32_t i = 0; i < count; ++i) {
        const m3Spot* spot = &table->parts[table->sorted[i].value].spot;
        const m3Matter* matter = &destruction->shapes[spot->shape].matter;
        m3BrickRef ref = m3CellSet_Ref(&matter->cells, &destruction->pool, spot->place);
        m3Moments moments = {0};
        m3Moments_Add(&moments, &destruction->pool, ref, spot->place, &spot->cells,
                      m3WeightsOf(matter), 1);
        double mass = massOf(destruction, spot->shape, &moments);
        m3Parts_SideOf(table, table->sorted[i].value)->mass += mass;
        *total += mass;
    }
    m3Side* heaviest = NULL;
    for (int32_t i = 0; i < count; ++i) {
        m3Side* side = m3Parts_SideOf(table, table->sorted[i].value);
        heaviest = !heaviest || side->mass > heaviest->mass * (1.0 + 1e-9) ? side : heaviest;
    }
    return heaviest;
}

// Every cell of a searched volume is on some side, so the open one has what the others do not.
static void keepHeaviest(m3Destruction* destruction, double searchedMass) {
    double ended;
    m3Side* open = run(destruction, true);
    if (open) {
        open->isKept = true;
        const m3Side* rival = findHeaviest(destruction, &ended);
        if (!rival || searchedMass - ended > 1.001 * rival->mass) {
            return;
        }
        open->isKept = false;
        run(destruction, false);
    }
    m3Side* heaviest = findHeaviest(destruction, &ended);
    if (heaviest) {
        heaviest->isKept = true;
    }
}

static void keepSupported(m3Destruction* destruction) {
    m3Search* search = destruction->search;
    m3Side* open = run(destruction, search->wasHeld && !search->lostAnchor);
    if (open) {
        open->isKept = true;
    }
}

// What the cuts of one search have in common.
typedef struct Cuts {
    double mass;            // that their volumes have left
    m3VoxelShape* unproven; // one of those volumes, if any is
} Cuts;

static void addCut(m3Destruction* destruction, int32_t shape, Cuts* cuts) {
    m3VoxelShape* record = destruction->shapes + shape;
    m3Draft* draft = destruction->edit->drafts + record->draft;
    if (m3CellBox_IsEmpty(draft->cut)) {
        return;
    }
    seedCut(destruction, draft);
    if (canComeLoose(destruction, shape)) {
        cuts->mass += massOf(destruction, shape, &draft->matter.moments);
        record->isProven |= goesByMass(destruction);
        cuts->unproven = record->isProven ? cuts->unproven : record;
    }
}

static Cuts seedCuts(m3Destruction* destruction) {
    const m3Shape* shapes = destruction->dynamics->shapes;
    const m3Edit* edit = destruction->edit;
    int32_t body = destruction->search->body;
    Cuts cuts = {0};
    for (int32_t i = 0; body == M3_NONE && i < edit->draftCount; ++i) {
        if (m3SearchOf(destruction, shapes[edit->drafts[i].shape].body) == M3_NONE) {
            addCut(destruction, edit->drafts[i].shape, &cuts);
        }
    }
    int32_t shape = body == M3_NONE ? M3_NONE : destruction->dynamics->bodies[body].firstShape;
    for (; shape != M3_NONE; shape = shapes[shape].next) {
        if (m3HasCells(shapes + shape) && destruction->shapes[shape].draft != M3_NONE) {
            addCut(destruction, shape, &cuts);
        }
    }
    return cuts;
}

// Seeds the cuts that belong to the search under way, finishes it and takes out what is loose.
static void finishSearch(m3Destruction* destruction) {
    m3Parts* table = &destruction->search->table;
    Cuts cuts = seedCuts(destruction);
    int32_t seedCount = table->count;
    if (goesByMass(destruction)) {
        keepHeaviest(destruction, cuts.mass);
    } else {
        keepSupported(destruction);
    }

    // A proof would not have saved the look around the cut itself.
    if (cuts.unproven) {
        cuts.unproven->searchDebt += m3MaxInt(table->count - 4 * seedCount, 0);
    }
    m3LoosenParts(destruction, table);
}

void m3LoosenVolumes(m3Destruction* destruction) {
    const m3Edit* edit = destruction->edit;
    if (destruction->volumeCount == 0 || edit->isOutOfRoom) {
        return;
    }
    finishSearch(destruction);
    for (int32_t i = 0; i < edit->draftCount && !edit->isOutOfRoom; ++i) {
        const m3Draft* draft = edit->drafts + i;
        if (!draft->isSearched && !m3CellBox_IsEmpty(draft->cut)) {
            int32_t body = destruction->dynamics->shapes[draft->shape].body;
            m3BeginSearch(destruction, m3SearchOf(destruction, body));
            finishSearch(destruction);
        }
    }
}

static bool isAllSupported(m3Destruction* destruction, int32_t shape) {
    m3BeginSearch(destruction, m3SearchOf(destruction, destruction->dynamics->shapes[shape].body));
    seedWhole(destruction, shape);
    run(destruction, false);
    return m3Parts_SortLoose(&destruction->search->table) == 0;
}

void m3ReviewProofs(m3Destruction* destruction, bool wasKept) {
    const m3Dynamics* dynamics = destruction->dynamics;
    const m3Edit* edit = destruction->edit;
    for (int32_t i = 0; wasKept && i < edit->draftCount; ++i) {
        int32_t shape = edit->drafts[i].shape;
        m3VoxelShape* record = destruction->shapes + shape;
        if (record->searchDebt > record->matter.cells.usage.parts) {
            record->searchDebt = 0;
            record->isProven = isAllSupported(destruction, shape);
        }
    }

    // What should have fallen may still stand, in any volume.
    for (int32_t shape = 0; !wasKept && shape < dynamics->shapeSlots.end; ++shape) {
        if (m3Slots_IsLive(&dynamics->shapeSlots, shape) && m3HasCells(dynamics->shapes + shape)) {
            destruction->shapes[shape].isProven = false;
            destruction->shapes[shape].searchDebt = 0;
        }
    }
}
