// Stress in snapshots. Which volumes have it, and their readings, are durable. The schedule and the
// structure that is being looked at are cache: without them, every volume is looked at again.
#include "world/stored.h"

#define READING(member, ...) M3_STORED(m3Reading, member, __VA_ARGS__)
#define VOLUME(member, ...) M3_STORED(m3StressedVolume, member, __VA_ARGS__)
#define SCHEDULE(member, ...) M3_STORED(m3Stress, member, __VA_ARGS__)
#define MEMBER(member, ...) M3_STORED(m3Member, member, __VA_ARGS__)
#define NODE(member, ...) M3_STORED(m3Node, member, __VA_ARGS__)
#define BOND(member, ...) M3_STORED(m3Bond, member, __VA_ARGS__)

#define ORDER M3_RANGE(0, (1 << 6 * M3_MAX_SET_DEPTH) - 1)
#define RATIO M3_RANGE(0, M3_GREATEST_RATIO)

// NOLINTBEGIN(bugprone-macro-parentheses): `face` starts a member's name
#define FACE(FIELD, face)                                                                          \
    FIELD(face.cells, M3_ANY), FIELD(face.node, M3_FROM(M3_NONE)),                                 \
        FIELD(face.axis, M3_RANGE(0, 2)), FIELD(face.layer, M3_RANGE(0, 7)),                       \
        FIELD(face.isUpper, M3_RANGE(0, 1)), FIELD(face.isEmbedded, M3_RANGE(0, 1))
// NOLINTEND(bugprone-macro-parentheses)

static const m3Field readingFields[] = {
    READING(order, ORDER),          READING(allowance, M3_FROM(1)), READING(lower, M3_RANGE(0, 7)),
    READING(upper, M3_RANGE(0, 7)), READING(peak, RATIO),           READING(layers, RATIO),
};

static const m3Field volumeFields[] = {
    VOLUME(isStale, M3_ANY),
    VOLUME(loads.total, M3_FROM(0)),
    VOLUME(loads.center, M3_ANY),
};

static const m3Field scheduleFields[] = {
    SCHEDULE(pause, M3_RANGE(0, M3_STRESS_ROUND_STEPS)),
    SCHEDULE(debt, M3_RANGE(0, M3_MAX_STRESS_EFFORT)),
    SCHEDULE(gravity, .limit = M3_ACCELERATION_LIMIT),
    SCHEDULE(phase, M3_RANGE(m3_stressIdle, m3_stressFailing)),
    SCHEDULE(age, M3_RANGE(0, M3_STRESS_ROUND_STEPS)),
    SCHEDULE(effort, M3_RANGE(0, 0x1p50)),
    SCHEDULE(structure.memberCount, M3_FROM(0)),
    SCHEDULE(structure.nodeCount, M3_FROM(0)),
    SCHEDULE(structure.bondCount, M3_FROM(0)),
    SCHEDULE(structure.describedCount, M3_FROM(0)),
    SCHEDULE(structure.bondedCount, M3_FROM(0)),
    SCHEDULE(structure.body, M3_FROM(M3_NONE)),
    SCHEDULE(structure.origin, .limit = 2 * M3_POSITION_LIMIT),
    SCHEDULE(structure.gravity, .limit = 2 * M3_ACCELERATION_LIMIT),
    SCHEDULE(structure.isFree, M3_ANY),
    SCHEDULE(structure.isTooLarge, M3_ANY),
};

static const m3Field memberFields[] = {
    MEMBER(shape.index1, M3_FROM(1)),
    MEMBER(shape.generation, M3_ANY),
    MEMBER(nodeCount, M3_FROM(1)),
    MEMBER(frame.position, M3_ANY),
    MEMBER(frame.rotation, M3_ANY),
    MEMBER(cellSize, M3_FROM(M3_MIN_CELL_SIZE), .limit = M3_CELL_SIZE_LIMIT),
    MEMBER(load, M3_FROM(0)),
    MEMBER(hasStress, M3_RANGE(0, 1)),
};

static const m3Field nodeFields[] = {
    NODE(cells.words, M3_ANY),   NODE(strong.words, M3_ANY), NODE(order, ORDER),
    NODE(strengths, M3_FROM(0)), NODE(mass, M3_FROM(0)),     NODE(shares, M3_RANGE(0, 1)),
    NODE(allowance, M3_FROM(1)), FACE(NODE, loaded),         NODE(loadForce, M3_ANY),
    NODE(loadMoment, M3_ANY),
};

static const m3Field bondFields[] = {FACE(BOND, faces[0]), FACE(BOND, faces[1])};

static const m3Schema readingTable = M3_TABLE("stress reading", m3Reading, readingFields);
static const m3Schema volumeTable = M3_TABLE("volume's loads", m3StressedVolume, volumeFields);
static const m3Schema scheduleTable = M3_TABLE("stress schedule", m3Stress, scheduleFields);
static const m3Schema memberTable = M3_TABLE("structure's member", m3Member, memberFields);
static const m3Schema nodeTable = M3_TABLE("structure's node", m3Node, nodeFields);
static const m3Schema bondTable = M3_TABLE("structure's bond", m3Bond, bondFields);

// No rows take no table.
static void writeRows(m3Writer* writer, const m3Schema* schema, const void* rows, int32_t count) {
    m3Table table;
    for (size_t i = 0; i < (size_t)count; ++i) {
        if (i == 0) {
            m3WriteTable(writer, schema, &table);
        }
        m3WriteRow(writer, &table, (const char*)rows + i * schema->size);
    }
}

static bool readRows(m3Reader* reader, const m3Schema* schema, void* rows, int32_t count) {
    m3Table table;
    bool isSound = count == 0 || m3ReadTable(reader, schema, &table);
    for (size_t i = 0; i < (size_t)count && isSound; ++i) {
        isSound = m3ReadRow(reader, &table, (char*)rows + i * schema->size);
    }
    return isSound;
}

static bool failForRoom(m3Reader* reader) {
    return m3Reader_Fail(reader, m3_errorCapacity, "the stress needs a larger stressCapacity");
}

void m3WriteStress(m3Writer* writer, const m3State* state) {
    const m3Stress* stress = &state->destruction.stress;
    if (stress->count == 0) {
        return;
    }
    m3Table table;
    m3WriteTable(writer, &readingTable, &table);
    for (int32_t shape = 0; shape < stress->volumeEnd; ++shape) {
        const m3StressedVolume* volume = stress->volumes + shape;
        if (!volume->hasStress) {
            continue;
        }
        m3WriteCount(writer, (uint64_t)shape);
        m3WriteCount(writer, (uint64_t)volume->readingCount);
        if (writer->purpose == m3_hashing) {
            M3_WRITE(writer, volume->digest);
            continue;
        }
        for (int32_t i = 0; i < volume->readingCount; ++i) {
            m3WriteRow(writer, &table, stress->readings.items + volume->firstReading + i);
        }
    }
}

static bool readVolume(m3Reader* reader, const m3Table* table, m3State* state) {
    m3Stress* stress = &state->destruction.stress;
    int32_t shape = (int32_t)m3ReadCount(reader, INT32_MAX);
    int32_t count = (int32_t)m3ReadCount(reader, INT32_MAX);
    if (shape < stress->volumeEnd || !m3Slots_IsLive(&state->dynamics.shapeSlots, shape) ||
        state->dynamics.shapes[shape].type != m3_volumeShape) {
        return m3Reader_Fail(reader, m3_errorFormat, "stress is on a volume that is not there");
    }
    m3SetStress(stress, shape, true);
    m3Reading* readings = m3OpenReadings(stress, shape, count);
    if (!readings) {
        return failForRoom(reader);
    }
    for (int32_t i = 0; i < count; ++i) {
        if (!m3ReadRow(reader, table, readings + i)) {
            return false;
        }
    }
    m3SealReadings(stress, shape);
    return !m3Reader_Failed(reader);
}

void m3ReadStress(m3Reader* reader, m3State* state) {
    m3Table table;
    if (m3Reader_Left(reader) > 0 && m3ReadTable(reader, &readingTable, &table)) {
        while (m3Reader_Left(reader) > 0 && readVolume(reader, &table, state)) {
        }
    }
}

void m3WriteStressSchedule(m3Writer* writer, const m3State* state) {
    const m3Stress* stress = &state->destruction.stress;
    const m3Structure* structure = &stress->structure;
    m3Table table;
    writeRows(writer, &scheduleTable, stress, 1);
    writeRows(writer, &memberTable, structure->members, structure->memberCount);
    writeRows(writer, &nodeTable, structure->nodes, structure->nodeCount);
    writeRows(writer, &bondTable, structure->bonds, structure->bondCount);
    m3WriteTable(writer, &volumeTable, &table);
    for (int32_t shape = 0; shape < stress->volumeEnd; ++shape) {
        if (stress->volumes[shape].hasStress) {
            m3WriteRow(writer, &table, stress->volumes + shape);
            m3WriteCount(writer, (uint64_t)m3Bitset_Has(&stress->marked, shape));
            m3WriteCount(writer, (uint64_t)m3Bitset_Has(&stress->due, shape));
        }
    }
}

// Takes from a row only what it stores, and none of the pointers that reading has zeroed.
static bool readSchedule(m3Reader* reader, m3Stress* stress, int32_t shapeCapacity) {
    m3Stress row;
    if (!readRows(reader, &scheduleTable, &row, 1)) {
        return false;
    }
    int32_t capacity = stress->structure.capacity;
    if (row.structure.memberCount > m3MinInt(capacity, shapeCapacity) ||
        row.structure.nodeCount > capacity ||
        row.structure.bondCount > M3_BONDS_PER_NODE * capacity) {
        return failForRoom(reader);
    }
    for (int32_t i = 0; i < scheduleTable.fieldCount; ++i) {
        memcpy((char*)stress + scheduleFields[i].offset, (char*)&row + scheduleFields[i].offset,
               scheduleFields[i].size);
    }
    return true;
}

// Gives each member its nodes, and says whether that is all of them.
static bool dealNodes(m3Structure* structure) {
    int32_t node = 0;
    for (int32_t i = 0; i < structure->memberCount; ++i) {
        m3Member* member = structure->members + i;
        if (member->nodeCount > structure->nodeCount - node ||
            m3FindMember(structure, member->shape.index1 - 1) != i) {
            return false;
        }
        for (member->firstNode = node; node < member->firstNode + member->nodeCount; ++node) {
            structure->nodes[node].member = i;
            if (m3Brick_IsEmpty(&structure->nodes[node].cells)) {
                return false;
            }
        }
    }
    return node == structure->nodeCount;
}

static bool isStructureSound(m3Structure* structure) {
    for (int32_t i = 0; i < structure->bondCount; ++i) {
        for (int32_t side = 0; side < 2 - m3IsAnchor(structure->bonds + i); ++side) {
            const m3NodeFace* face = structure->bonds[i].faces + side;
            if (!face->cells || face->node < 0 || face->node >= structure->nodeCount) {
                return false;
            }
        }
    }
    return structure->bondedCount <= structure->describedCount &&
           structure->describedCount <= structure->nodeCount && dealNodes(structure);
}

static void readMarks(m3Reader* reader, m3Stress* stress) {
    m3Table table;
    m3StressedVolume row;
    m3ReadTable(reader, &volumeTable, &table);
    m3Bitset_Clear(&stress->marked);
    for (int32_t shape = 0; shape < stress->volumeEnd && !m3Reader_Failed(reader); ++shape) {
        if (stress->volumes[shape].hasStress && m3ReadRow(reader, &table, &row)) {
            stress->volumes[shape].isStale = row.isStale;
            stress->volumes[shape].loads = row.loads;
            if (m3ReadCount(reader, 1)) {
                m3Bitset_Add(&stress->marked, shape);
            }
            if (m3ReadCount(reader, 1)) {
                m3Bitset_Add(&stress->due, shape);
            }
        }
    }
}

void m3ReadStressSchedule(m3Reader* reader, m3State* state) {
    m3Stress* stress = &state->destruction.stress;
    m3Structure* structure = &stress->structure;
    if (!readSchedule(reader, stress, state->dynamics.shapeSlots.capacity) ||
        !readRows(reader, &memberTable, structure->members, structure->memberCount) ||
        !readRows(reader, &nodeTable, structure->nodes, structure->nodeCount) ||
        !readRows(reader, &bondTable, structure->bonds, structure->bondCount)) {
        return;
    }
    if (!isStructureSound(structure)) {
        m3Reader_Fail(reader, m3_errorFormat, "a structure's nodes and bonds do not agree");
        return;
    }
    stress->digest = stress->phase >= m3_stressAnalysing ? m3DigestOf(structure) : 0;
    readMarks(reader, stress);
}
