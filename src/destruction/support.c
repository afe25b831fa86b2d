#include "destruction/support.h"

// Gives each open side one turn, and returns how many are still open.
static int32_t takeTurns(m3Destruction* destruction, int32_t openCount, bool* anyKept) {
    m3Search* search = destruction->search;
    m3Parts* table = &search->table;
    for (int32_t i = 0; i < openCount; ++i) {
        m3Side* side = table->sides + search->open[i];
        if (side->parent == search->open[i] && !side->isKept && side->first != M3_NONE) {
            const m3Part* part = table->parts + side->first;
            side->first = part->next;
            if (m3LookAround(destruction, &part->spot, search->open[i])) {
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
    m3SeedCut(destruction, draft);
    if (m3CanComeLoose(destruction, shape)) {
        cuts->mass += massOf(destruction, shape, &draft->matter.moments);
        record->isProven |= m3GoesByMass(destruction);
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
    if (m3GoesByMass(destruction)) {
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
    m3SeedWhole(destruction, shape);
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
            m3ChangeVoxelShape(destruction, shape)->isProven = false;
            destruction->shapes[shape].searchDebt = 0;
        }
    }
}
