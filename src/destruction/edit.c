#include "destruction/edit.h"

#include "destruction/chunk.h"
#include "destruction/shatter.h"
#include "destruction/support.h"

void m3BeginEdit(m3Destruction* destruction, m3Cause cause) {
    m3Edit* edit = destruction->edit;
    *edit = (m3Edit){.drafts = edit->drafts,
                     .cause = cause,
                     .raisesDust = cause == m3_impactCause || cause == m3_stressCause,
                     .shapes = edit->shapes};
    m3BeginSearch(destruction, M3_NONE);
}

m3Draft* m3DraftOf(m3Destruction* destruction, int32_t shape) {
    m3Edit* edit = destruction->edit;
    m3VoxelShape* record = m3ChangeVoxelShape(destruction, shape);
    if (record->draft == M3_NONE) {
        record->draft = edit->draftCount++;
        m3CellSet_Share(&record->matter.cells, &destruction->pool);
        edit->drafts[record->draft] = (m3Draft){.shape = shape,
                                                .matter = record->matter,
                                                .chipSize = edit->chipSize,
                                                .cut = M3_EMPTY_CELL_BOX,
                                                .painted = M3_EMPTY_CELL_BOX,
                                                .loosened = M3_EMPTY_CELL_BOX,
                                                .rubble = m3MakeCellSet(record->matter.cells.size)};
    }
    return edit->drafts + record->draft;
}

static void charge(m3Destruction* destruction, m3CellUsage before, m3CellUsage after) {
    destruction->usage = m3AddUsage(destruction->usage, 1, m3AddUsage(after, -1, before));
    destruction->edit->isOutOfRoom |= !m3HasRoomFor(destruction, (m3CellUsage){0});
}

void m3PutOnBudget(m3Destruction* destruction, m3CellSet* set, m3Cell place, m3BrickRef ref) {
    m3CellUsage before = set->usage;
    m3CellSet_Put(set, &destruction->pool, place, ref);
    charge(destruction, before, set->usage);
}

static bool canWrite(const m3Destruction* destruction, const m3Draft* draft) {
    return !draft->matter.palette || !destruction->edit->isOutOfRoom;
}

static void weigh(const m3Destruction* destruction, m3Matter* matter, m3Cell place,
                  const m3Brick* cells, int32_t sign) {
    m3BrickRef ref = m3CellSet_Ref(&matter->cells, &destruction->pool, place);
    m3Moments_Add(&matter->moments, &destruction->pool, ref, place, cells, m3WeightsOf(matter),
                  sign);
}

static void growAround(m3CellBox* box, m3Cell place, const m3Brick* cells) {
    *box = m3CellBox_Join(*box, m3Brick_BoundsAt(cells, place));
}

void m3EraseCells(m3Destruction* destruction, m3Draft* draft, m3Cell place, const m3Brick* cells,
                  m3CellBox* box) {
    m3Matter* matter = &draft->matter;
    if (m3Brick_IsEmpty(cells) || !canWrite(destruction, draft)) {
        return;
    }
    m3CellUsage before = matter->cells.usage;
    weigh(destruction, matter, place, cells, -1);
    m3CellSet_Erase(&matter->cells, &destruction->pool, place, cells);
    growAround(box, place, cells);
    if (matter->palette) {
        charge(destruction, before, matter->cells.usage);
    }
}

void m3PaintShape(m3Destruction* destruction, int32_t shape, const m3Brush* brush, uint32_t value,
                  uint32_t mask) {
    if (m3CellBox_IsEmpty(brush->box)) {
        return;
    }
    m3Draft* draft = m3DraftOf(destruction, shape);
    m3Matter* matter = &draft->matter;
    m3CellBox bricks = m3BricksOfBox(brush->box);
    m3Cell place = bricks.lower;
    do {
        m3Brick cells = m3Brush_Cells(brush, place, &m3_fullBrick);
        if (m3Brick_IsEmpty(&cells)) {
            continue;
        }
        m3CellUsage before = matter->cells.usage;
        weigh(destruction, matter, place, &cells, -1);
        m3CellSet_PaintBits(&matter->cells, &destruction->pool, place, &cells, value, mask);
        weigh(destruction, matter, place, &cells, 1);
        growAround(&draft->painted, place, &cells);
        if (matter->palette) {
            charge(destruction, before, matter->cells.usage);
        }
    } while (canWrite(destruction, draft) && m3CellBox_Advance(bricks, &place));
}

int64_t m3CutShape(m3Destruction* destruction, int32_t shape, const m3Brush* brush) {
    m3Draft* draft = m3DraftOf(destruction, shape);
    const m3CellSet* live = &destruction->shapes[shape].matter.cells;
    m3BrickCursor at;
    m3BrickCursor_Start(&at, live, &destruction->pool, brush->box);
    while (canWrite(destruction, draft) && m3BrickCursor_Next(&at)) {
        m3Brick cells = m3Brush_Cells(brush, at.place, at.solid);
        m3EraseCells(destruction, draft, at.place, &cells, &draft->cut);
    }
    return live->cellCount - draft->matter.cells.cellCount;
}

static void wakeNear(m3Destruction* destruction, int32_t shape, m3CellBox box) {
    const m3Dynamics* dynamics = destruction->dynamics;
    if (m3CellBox_IsEmpty(box)) {
        return;
    }
    m3Bounds bounds = m3CellBounds(destruction, shape, box, 0.0f);
    m3Disturb(destruction,
              bounds); // a disabled body touches nothing, but has its wheels and flames
    if (dynamics->bodies[dynamics->shapes[shape].body].isEnabled) {
        m3WakeInBounds(destruction->dynamics, &bounds);
        m3NoticeChange(destruction, shape, bounds);
    }
}

static void reportCarve(m3Destruction* destruction, const m3CarveEvent* carve) {
    m3Fragments* fragments = &destruction->fragments;
    if (fragments->carveCount < destruction->capacities.fragments) {
        fragments->carves[fragments->carveCount++] = *carve;
    } else {
        fragments->carvesDropped += fragments->carvesDropped < INT32_MAX;
    }
}

static void leaveSpoil(m3Destruction* destruction, const m3Draft* draft) {
    const m3Palette* palette = draft->matter.palette;
    float size = destruction->shapes[draft->shape].view.cellSize;
    if (destruction->spoilCount < m3VoxelShapeCapacity(destruction->capacities)) {
        destruction->spoils[destruction->spoilCount++] = (m3Spoil){
            draft->carve.center, (float)draft->carve.cellCount * size * size * size,
            palette ? palette->materials[draft->carve.material].color : m3DefaultMaterial().color};
    }
}

static bool isChanged(const m3Draft* draft) {
    return !m3CellBox_IsEmpty(draft->cut) || !m3CellBox_IsEmpty(draft->painted) ||
           !m3CellBox_IsEmpty(draft->loosened);
}

static void keep(m3Destruction* destruction, m3Draft* draft) {
    m3VoxelShape* record = destruction->shapes + draft->shape;
    m3CellSet_Release(&record->matter.cells, &destruction->pool);
    m3CellSet_Tighten(&draft->matter.cells, &destruction->pool);
    record->matter = draft->matter;
    record->isProven &= m3CellBox_IsEmpty(draft->painted);
    wakeNear(destruction, draft->shape, draft->cut);
    wakeNear(destruction, draft->shape, draft->painted);
    wakeNear(destruction, draft->shape, draft->loosened);
    m3RefreshVoxelShape(destruction, draft->shape);
    if (draft->carve.cellCount > 0) {
        reportCarve(destruction, &draft->carve);
        if (destruction->edit->raisesDust) {
            leaveSpoil(destruction, draft);
        }
    }
}

static void discard(m3Destruction* destruction, m3Draft* draft) {
    if (draft->matter.palette) {
        const m3CellSet* live = &destruction->shapes[draft->shape].matter.cells;
        charge(destruction, draft->matter.cells.usage, live->usage);
    }
    m3CellSet_Release(&draft->matter.cells, &destruction->pool);
}

static bool hasNothingLeft(const m3Destruction* destruction, int32_t body) {
    const m3Dynamics* dynamics = destruction->dynamics;
    int32_t shape = dynamics->bodies[body].firstShape;
    while (shape != M3_NONE && m3HasCells(dynamics->shapes + shape) &&
           destruction->shapes[shape].matter.cells.cellCount == 0) {
        shape = dynamics->shapes[shape].next;
    }
    return shape == M3_NONE;
}

static void removeEmptiedBodies(m3Destruction* destruction) {
    const m3Dynamics* dynamics = destruction->dynamics;
    const m3Edit* edit = destruction->edit;
    for (const m3Draft* draft = edit->drafts; draft < edit->drafts + edit->draftCount; ++draft) {
        if (isChanged(draft) && m3Slots_IsLive(&dynamics->shapeSlots, draft->shape)) {
            int32_t body = dynamics->shapes[draft->shape].body;
            if (dynamics->bodies[body].type == m3_dynamicBody &&
                hasNothingLeft(destruction, body)) {
                m3Destruction_RemoveBody(destruction, body);
            }
        }
    }
}

bool m3CommitEdit(m3Destruction* destruction, m3Shortage shortage) {
    m3Edit* edit = destruction->edit;
    m3FragmentTally atStart = destruction->fragments.tally;
    for (int32_t i = 0; i < edit->draftCount; ++i) {
        if (!edit->drafts[i].matter.palette && !m3CellBox_IsEmpty(edit->drafts[i].cut)) {
            m3LoosenChunk(destruction, edit->drafts + i);
        }
    }
    m3FragmentTally afterChunks = destruction->fragments.tally;

    // Chips come last, so that they are what a full buffer drops.
    m3LoosenVolumes(destruction);
    for (int32_t i = 0; i < edit->draftCount; ++i) {
        m3Shatter(destruction, edit->drafts + i);
    }
    bool hasRoom = !edit->isOutOfRoom;
    if (!hasRoom) {
        m3RewindFragments(destruction, shortage == m3_keepChunks ? afterChunks : atStart);
    }

    for (m3Draft* draft = edit->drafts; draft < edit->drafts + edit->draftCount; ++draft) {
        bool isKept = hasRoom || (shortage == m3_keepChunks && !draft->matter.palette);
        (isKept && isChanged(draft) ? keep : discard)(destruction, draft);
        destruction->shapes[draft->shape].draft = M3_NONE;
    }
    destruction->counters->fragmentsDropped +=
        (uint64_t)(destruction->fragments.tally.dropped - atStart.dropped);
    m3SettlePins(destruction);
    m3ReviewProofs(destruction, hasRoom);
    if (hasRoom) {
        removeEmptiedBodies(destruction);
    }
    return hasRoom;
}
