#include "destruction/parts.h"

#include "core/hash.h"

enum {
    FIRST_BUCKETS = 128
};

void m3Parts_Reserve(m3Parts* table, m3Memory* memory, int32_t capacity) {
    *table = (m3Parts){.capacity = capacity};
    M3_BORROW(memory, table->parts, capacity);
    M3_BORROW(memory, table->sides, capacity);
    M3_BORROW(memory, table->buckets, 2 * (size_t)capacity + FIRST_BUCKETS);
    M3_BORROW(memory, table->sorted, capacity);
}

void m3Parts_Clear(m3Parts* table) {
    table->count = table->sideCount = table->bucketCount = 0;
}

// Shapes in slot order, and cells along x, then y, then z.
static uint64_t keyOf(int32_t shape, m3Cell cell) {
    return (uint64_t)shape << 39 | (uint64_t)cell.z << 26 | (uint64_t)cell.y << 13 |
           (uint64_t)cell.x;
}

static int32_t* bucketOf(const m3Parts* table, const m3Spot* spot) {
    uint64_t hash = m3Scramble(keyOf(spot->shape, spot->place));
    return table->buckets + (hash & (uint64_t)(table->bucketCount - 1));
}

static void enter(m3Parts* table, int32_t part) {
    int32_t* bucket = bucketOf(table, &table->parts[part].spot);
    table->parts[part].nextInBucket = *bucket;
    *bucket = part;
}

// The buckets in use follow the size of the search, not that of the table.
static void growBuckets(m3Parts* table) {
    table->bucketCount = m3MaxInt(2 * table->bucketCount, FIRST_BUCKETS);
    for (int32_t i = 0; i < table->bucketCount; ++i) {
        table->buckets[i] = M3_NONE;
    }
    for (int32_t part = 0; part < table->count; ++part) {
        enter(table, part);
    }
}

// Puts the parts from `first` to `last` at the back of a side's list.
static void append(m3Parts* table, m3Side* side, int32_t first, int32_t last) {
    *(side->first == M3_NONE ? &side->first : &table->parts[side->last].next) = first;
    side->last = last;
}

void m3Parts_Add(m3Parts* table, const m3Spot* spot, uint32_t chip, int32_t side, bool isUrgent) {
    if (table->count == table->bucketCount) {
        growBuckets(table);
    }
    if (side == M3_NONE) {
        side = table->sideCount++;
        table->sides[side] = (m3Side){.parent = side, .first = M3_NONE};
    }
    int32_t part = table->count++;
    table->parts[part] = (m3Part){.spot = *spot, .chip = chip, .side = side, .next = M3_NONE};
    enter(table, part);
    m3Side* owner = table->sides + side;
    if (isUrgent && owner->first != M3_NONE) {
        table->parts[part].next = owner->first;
        owner->first = part;
    } else {
        append(table, owner, part, part);
    }
}

int32_t m3Parts_NextAt(const m3Parts* table, const m3Spot* spot, int32_t part) {
    if (table->count == 0) {
        return M3_NONE;
    }
    part = part == M3_NONE ? *bucketOf(table, spot) : table->parts[part].nextInBucket;
    while (part != M3_NONE && (table->parts[part].spot.shape != spot->shape ||
                               !m3SameCell(table->parts[part].spot.place, spot->place))) {
        part = table->parts[part].nextInBucket;
    }
    return part;
}

int32_t m3Parts_Root(m3Parts* table, int32_t side) {
    m3Side* sides = table->sides;
    while (sides[side].parent != side) {
        sides[side].parent = sides[sides[side].parent].parent;
        side = sides[side].parent;
    }
    return side;
}

void m3Parts_Merge(m3Parts* table, int32_t side, int32_t other) {
    m3Side* kept = table->sides + m3Parts_Root(table, side);
    m3Side* merged = table->sides + m3Parts_Root(table, other);
    if (kept != merged) {
        merged->parent = kept->parent;
        kept->isKept |= merged->isKept;
        if (merged->first != M3_NONE) {
            append(table, kept, merged->first, merged->last);
        }
    }
}

int32_t m3Parts_SortLoose(m3Parts* table) {
    int32_t count = 0;
    for (int32_t part = 0; part < table->count; ++part) {
        if (!m3Parts_SideOf(table, part)->isKept) {
            m3Spot spot = table->parts[part].spot;
            m3Cell lowest = {0, 0, 0};
            m3Brick_Pop(&spot.cells, &lowest);
            lowest = m3AddCells(lowest, m3BrickOrigin(spot.place));
            table->sorted[count++] = (m3Keyed){keyOf(spot.shape, lowest), part};
        }
    }
    m3SortKeyed(table->sorted, count);
    return count;
}

// Erases all the loose parts of a brick in one write.
static void eraseLoose(m3Destruction* destruction, m3Parts* table, const m3Spot* spot) {
    m3Draft* draft = m3DraftOf(destruction, spot->shape);
    const m3Brick* solid = m3CellSet_Brick(&draft->matter.cells, &destruction->pool, spot->place);
    if (!m3Brick_Meets(solid, &spot->cells)) {
        return;
    }
    m3Brick loose = {{0}};
    for (int32_t part = M3_NONE; (part = m3Parts_NextAt(table, spot, part)) != M3_NONE;) {
        if (!m3Parts_SideOf(table, part)->isKept) {
            loose = m3Brick_Or(&loose, &table->parts[part].spot.cells);
        }
    }
    m3EraseCells(destruction, draft, spot->place, &loose, &draft->loosened);
}

// Makes one piece of the parts, from `first` on, that have its shape. Returns the part after them.
static int32_t addPiece(m3Destruction* destruction, const m3Parts* table, m3FragmentEvent* event,
                        int32_t first) {
    m3BrickPool* pool = &destruction->pool;
    const m3Part* parts = table->parts;
    int32_t shape = parts[first].spot.shape;
    const m3Matter* source = &destruction->shapes[shape].matter;
    m3CellBox bounds = M3_EMPTY_CELL_BOX;
    int32_t end = first;
    for (; end != M3_NONE && parts[end].spot.shape == shape; end = parts[end].next) {
        const m3Spot* spot = &parts[end].spot;
        bounds = m3CellBox_Join(bounds, m3Brick_BoundsAt(&spot->cells, spot->place));
    }

    m3Cell corner = m3BrickOfCell(bounds.lower);
    m3Piece piece = {.matter = {.palette = source->palette}, .origin = m3BrickOrigin(corner)};
    m3CellSet* cells = &piece.matter.cells;
    *cells = m3MakeCellSet(m3AddCells(m3SubCells(bounds.upper, piece.origin), (m3Cell){1, 1, 1}));
    m3Palettes_Retain(&destruction->palettes, source->palette);
    for (int32_t part = first; part != end; part = parts[part].next) {
        const m3Spot* spot = &parts[part].spot;
        m3Cell place = m3SubCells(spot->place, corner);
        m3BrickRef whole = m3CellSet_Ref(&source->cells, pool, spot->place);
        m3Brick wanted = m3Brick_Or(m3CellSet_Brick(cells, pool, place), &spot->cells);
        if (!destruction->edit->isOutOfRoom) {
            m3PutOnBudget(destruction, cells, place, m3BrickPool_Select(pool, whole, &wanted));
        }
        m3Moments_Add(&piece.matter.moments, pool, whole, place, &spot->cells, m3WeightsOf(source),
                      1);
        m3PinsMayLeave(destruction, shape, spot->place, &spot->cells, event->id);
    }
    m3AddFragmentPart(destruction, event, shape, bounds, &piece);
    return end;
}

static void addFragment(m3Destruction* destruction, const m3Parts* table, int32_t first) {
    const m3Part* parts = table->parts;
    int32_t shapeCount = 1;
    for (int32_t part = first; parts[part].next != M3_NONE; part = parts[part].next) {
        shapeCount += parts[part].spot.shape != parts[parts[part].next].spot.shape;
    }
    m3FragmentEvent* event = m3OpenFragment(destruction, false, shapeCount);
    for (int32_t part = first; event && part != M3_NONE;) {
        part = addPiece(destruction, table, event, part);
    }
}

void m3LoosenParts(m3Destruction* destruction, m3Parts* table) {
    int32_t count = m3Parts_SortLoose(table);
    for (int32_t side = 0; side < table->sideCount; ++side) {
        table->sides[side].first = M3_NONE;
    }
    for (int32_t i = 0; i < count; ++i) {
        int32_t part = table->sorted[i].value;
        table->parts[part].next = M3_NONE;
        append(table, m3Parts_SideOf(table, part), part, part);
        eraseLoose(destruction, table, &table->parts[part].spot);
    }
    for (int32_t i = 0; i < count && !destruction->edit->isOutOfRoom; ++i) {
        int32_t part = table->sorted[i].value;
        if (m3Parts_SideOf(table, part)->first == part) {
            addFragment(destruction, table, part);
        }
    }
}
