#include "world/cells.h"

m3Result m3Blame(m3Error* error, const char* field) {
    m3Error_Within(error, "%s", field);
    error->isMisuse = true;
    return error->result;
}

m3Result m3CheckRange(const char* field, int32_t value, int32_t low, int32_t high, m3Error* error) {
    if (value >= low && value <= high) {
        return m3_success;
    }
    m3Fail(error, m3_errorInvalid, "is %d, outside %d to %d", value, low, high);
    return m3Blame(error, field);
}

static m3Result checkBetween(const char* const names[3], m3Cell cell, m3Cell low, m3Cell size,
                             m3Error* error) {
    bool isBad = m3CheckRange(names[0], cell.x, low.x, size.x - 1, error) ||
                 m3CheckRange(names[1], cell.y, low.y, size.y - 1, error) ||
                 m3CheckRange(names[2], cell.z, low.z, size.z - 1, error);
    return isBad ? m3_errorInvalid : m3_success;
}

m3Result m3CheckCell(const m3CellSet* set, m3Cell cell, m3Error* error) {
    static const char* const names[] = {"x", "y", "z"};
    return checkBetween(names, cell, (m3Cell){0, 0, 0}, set->size, error);
}

m3Result m3CheckBox(const m3CellSet* set, const int32_t lower[3], const int32_t upper[3],
                    m3CellBox* box, m3Error* error) {
    static const char* const lowerNames[] = {"lower.x", "lower.y", "lower.z"};
    static const char* const upperNames[] = {"upper.x", "upper.y", "upper.z"};
    if (!lower || !upper) {
        m3Fail(error, m3_errorInvalid, "is null");
        return m3Blame(error, lower ? "upper" : "lower");
    }
    *box = (m3CellBox){m3CellFromArray(lower), m3CellFromArray(upper)};
    m3Result result = checkBetween(lowerNames, box->lower, (m3Cell){0, 0, 0}, set->size, error);
    return result ? result : checkBetween(upperNames, box->upper, box->lower, set->size, error);
}

m3Result m3CheckFill(const m3CellSet* set, const m3BrickPool* pool, m3Cell cell, int32_t fill,
                     m3Error* error) {
    if (m3CheckCell(set, cell, error) || m3CheckRange("fill", fill, 1, 255, error)) {
        return m3_errorInvalid;
    }
    if (!m3CellSet_Has(set, pool, cell)) {
        return m3Fail(error, m3_errorState, "cell (%d, %d, %d) is empty, so it has no fill", cell.x,
                      cell.y, cell.z);
    }
    return m3_success;
}

static void writeCell(m3Writer* writer, m3Cell cell) {
    m3WriteCount(writer, (uint64_t)cell.x);
    m3WriteCount(writer, (uint64_t)cell.y);
    m3WriteCount(writer, (uint64_t)cell.z);
}

static m3Cell readCell(m3Reader* reader, m3Cell most) {
    m3Cell cell;
    cell.x = (int32_t)m3ReadCount(reader, (uint64_t)most.x);
    cell.y = (int32_t)m3ReadCount(reader, (uint64_t)most.y);
    cell.z = (int32_t)m3ReadCount(reader, (uint64_t)most.z);
    return cell;
}

static bool areAlike(const m3BrickPool* pool, m3BrickRef a, m3BrickRef b) {
    if (a == b || m3BrickPool_Info(pool, a).hash != m3BrickPool_Info(pool, b).hash) {
        return a == b;
    }
    m3BrickData first, second;
    m3BrickPool_Load(pool, a, &first);
    m3BrickPool_Load(pool, b, &second);
    bool isSame = first.common == second.common && first.varying == second.varying &&
                  m3Brick_Equals(&first.solid, &second.solid);
    for (uint32_t bits = first.varying; bits && isSame; bits &= bits - 1) {
        int32_t bit = m3LowestBit(bits);
        isSame = m3Brick_Equals(first.planes + bit, second.planes + bit);
    }
    return isSame;
}

static void writeBrick(m3Writer* writer, const m3BrickPool* pool, m3BrickRef ref) {
    m3BrickData data;
    m3BrickPool_Load(pool, ref, &data);
    bool isFull = m3Brick_Equals(&data.solid, &m3_fullBrick);
    m3WriteCount(writer, data.common);
    m3WriteCount(writer, data.varying << 1 | isFull);
    if (!isFull) {
        M3_WRITE(writer, data.solid);
    }
    for (uint32_t bits = data.varying; bits; bits &= bits - 1) {
        M3_WRITE(writer, data.planes[m3LowestBit(bits)]);
    }
}

// Slots and repeats go by a brick's contents, so the bytes do not show what the pool shares.
void m3WriteCells(m3Writer* writer, const m3CellSet* set, const m3BrickPool* pool,
                  m3RecentBricks* recent) {
    writeCell(writer, m3CellSet_Range(set).upper);
    if (writer->purpose == m3_hashing) {
        M3_WRITE(writer, set->hash);
        return;
    }
    m3WriteCount(writer, (uint64_t)set->brickCount);
    m3BrickCursor at;
    for (m3BrickCursor_Start(&at, set, pool, set->bounds); m3BrickCursor_Next(&at);) {
        uint64_t slot = m3BrickPool_Info(pool, at.ref).hash % M3_RECENT_BRICKS;
        bool isNew = !areAlike(pool, recent->slots[slot], at.ref);
        recent->slots[slot] = at.ref;
        writeCell(writer, at.place);
        m3WriteCount(writer, slot << 1 | isNew);
        if (isNew) {
            writeBrick(writer, pool, at.ref);
        }
    }
}

static bool readBrick(m3Reader* reader, m3BrickData* data) {
    const uint32_t allBits = (1u << M3_VALUE_BITS) - 1;
    data->common = (uint32_t)m3ReadCount(reader, allBits);
    uint32_t layout = (uint32_t)m3ReadCount(reader, allBits << 1 | 1);
    data->varying = layout >> 1;
    data->solid = m3_fullBrick;
    if (!(layout & 1)) {
        M3_READ(reader, data->solid);
    }
    for (uint32_t bits = data->varying; bits; bits &= bits - 1) {
        M3_READ(reader, data->planes[m3LowestBit(bits)]);
    }
    m3BrickData_Settle(data);
    m3Brick weightless = m3BrickData_Matching(data, m3ValueOfFill(0), M3_FILL_MASK);
    if (!m3Brick_IsEmpty(&weightless)) {
        m3Reader_Fail(reader, m3_errorFormat, "a solid cell has a fill of 0");
    }
    return !m3Reader_Failed(reader);
}

// Gives the caller one reference; zero for an empty brick or slot, and after a failure.
static m3BrickRef readRef(m3Reader* reader, m3BrickPool* pool, m3RecentBricks* recent) {
    uint64_t choice = m3ReadCount(reader, 2 * M3_RECENT_BRICKS - 1);
    m3BrickRef* slot = recent->slots + (choice >> 1);
    if (choice & 1) {
        m3BrickData data;
        *slot = readBrick(reader, &data) ? m3BrickPool_Store(pool, &data) : 0;
    } else {
        m3BrickPool_Retain(pool, *slot);
    }
    return m3Reader_Failed(reader) ? 0 : *slot;
}

bool m3ReadCells(m3Reader* reader, m3CellSet* set, m3BrickPool* pool, m3RecentBricks* recent,
                 m3RoomFn* makeRoom, void* context) {
    const int32_t most = M3_MAX_SET_SIDE - 1;
    m3Cell last = readCell(reader, (m3Cell){most, most, most});
    *set = m3MakeCellSet(m3AddCells(last, (m3Cell){1, 1, 1}));
    for (uint64_t left = m3ReadCount(reader, M3_MAX_GRID_BRICKS * UINT64_C(64)); left > 0; --left) {
        m3Cell place = readCell(reader, m3BrickOfCell(last));
        if (!makeRoom(reader, set, context)) {
            return false;
        }
        m3BrickRef ref = readRef(reader, pool, recent);
        m3Brick inside = m3Brick_FromBox(place, m3CellSet_Range(set));
        m3Brick outside = m3Brick_Minus(m3BrickPool_Solid(pool, ref), &inside);
        if (!ref || !m3Brick_IsEmpty(&outside) || m3CellSet_Ref(set, pool, place)) {
            return m3Reader_Fail(reader, m3_errorFormat,
                                 "a brick is empty, comes twice, or has cells out of range");
        }
        m3CellSet_Put(set, pool, place, ref);
    }
    return !m3Reader_Failed(reader);
}
