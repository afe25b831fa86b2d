#include "destruction/breakage.h"

#include "destruction/blast.h"

int32_t m3ChipCells(m3Destruction* destruction, int32_t shape, m3Cell place, const m3Brick* cells,
                    float chipSize) {
    const m3Edit* edit = destruction->edit;
    m3BrickPool* pool = &destruction->pool;
    m3BrickData taken;
    taken.common = taken.varying = 0;
    taken.solid =
        m3Brick_And(cells, m3CellSet_Brick(m3DraftCells(destruction, shape), pool, place));
    int32_t count = edit->isOutOfRoom ? 0 : m3Brick_Count(&taken.solid);
    if (count == 0) {
        return 0;
    }
    m3Draft* draft = m3DraftOf(destruction, shape);
    m3EraseCells(destruction, draft, place, &taken.solid, &draft->cut);
    if (chipSize > 0.0f && !edit->isOutOfRoom) {
        draft->chipSize = m3Max(draft->chipSize, chipSize);
        taken.solid = m3Brick_Or(&taken.solid, m3CellSet_Brick(&draft->rubble, pool, place));
        m3PutOnBudget(destruction, &draft->rubble, place, m3BrickPool_Store(pool, &taken));
    }
    return count;
}

static void describe(const m3Destruction* destruction, m3Draft* draft) {
    const m3BrickPool* pool = &destruction->pool;
    int64_t counts[M3_PALETTE_SIZE] = {0};
    m3BrickCursor at;
    m3BrickCursor_Start(&at, &destruction->shapes[draft->shape].matter.cells, pool, draft->cut);
    while (m3BrickCursor_Next(&at)) {
        m3Brick lost =
            m3Brick_Minus(at.solid, m3CellSet_Brick(&draft->matter.cells, pool, at.place));
        for (m3Cell cell; m3Brick_Pop(&lost, &cell);) {
            counts[m3BrickPool_Value(pool, at.ref, cell) & M3_INDEX_MASK] += 1;
        }
    }
    m3DescribeCut(destruction, draft, counts);
}

bool m3CommitBreaks(m3Destruction* destruction) {
    m3Edit* edit = destruction->edit;
    if (edit->draftCount == 0) {
        return true;
    }
    for (m3Draft* draft = edit->drafts; draft < edit->drafts + edit->draftCount; ++draft) {
        if (!m3CellBox_IsEmpty(draft->cut) && draft->carve.cellCount == 0) {
            describe(destruction, draft);
        }
    }
    bool hasRoom = m3CommitEdit(destruction, m3_keepNothing);
    destruction->counters->voxelEditsRefused += !hasRoom;
    return hasRoom;
}
