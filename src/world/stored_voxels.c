// The durable state of destruction: the cells of each chunk and volume in slot order, the fragments
// of volumes, and the pins.
//
// A palette is stored with the first matter that has it; later ones name that owner. Owners are
// numbered by shape slot, and go on through the stored parts of fragments.
#include "destruction/weld.h"
#include "world/cells.h"
#include "world/stored.h"
#include "world/voxel.h"

#define SHAPE(member, ...) M3_STORED(m3VoxelShape, member, __VA_ARGS__)
#define MATERIAL(member, ...) M3_STORED(m3Material, member, __VA_ARGS__)
#define EVENT(member, ...) M3_STORED(m3FragmentEvent, member, __VA_ARGS__)
#define PART(member, ...) M3_STORED(m3FragmentPart, member, __VA_ARGS__)
#define PIN(member, ...) M3_STORED(m3Pin, member, __VA_ARGS__)

#define CELL_SIZE M3_FROM(M3_MIN_CELL_SIZE), .limit = M3_CELL_SIZE_LIMIT
#define COORDINATES M3_RANGE(0, M3_MAX_SET_SIDE - 1)
#define RATIO M3_FROM(0), .limit = M3_RATIO_LIMIT
#define DENSITY M3_FROM(0), .limit = M3_DENSITY_LIMIT

static const m3Field shapeFields[] = {
    SHAPE(view.cellSize, CELL_SIZE),
    SHAPE(support, M3_RANGE(m3_bottomSupport, m3_fixedSupport)),
    SHAPE(isFragile, M3_ANY),
};

static const m3Field materialFields[] = {
    MATERIAL(kind, M3_RANGE(m3_concreteMaterial, m3_rubberMaterial)),
    MATERIAL(density, DENSITY),
    MATERIAL(friction, RATIO),
    MATERIAL(restitution, RATIO),
    MATERIAL(toughness, M3_FROM(1), .limit = M3_FORCE_LIMIT),
    MATERIAL(strength, M3_FROM(0), .limit = M3_FORCE_LIMIT),
    MATERIAL(flammability, M3_RANGE(0, 1)),
    MATERIAL(color, M3_RANGE(0, 0xffffff)),
    MATERIAL(emission, M3_RANGE(0, M3_RATIO_LIMIT)),
};

static const m3Field eventFields[] = {
    EVENT(id, .isUnhashed = true),
    EVENT(unitMass, M3_FROM(0)),
    EVENT(mass, M3_FROM(0)),
    EVENT(localCenter, M3_ANY),
    EVENT(center, M3_ANY),
    EVENT(linearVelocity, .limit = M3_SPEED_LIMIT),
    EVENT(angularVelocity, .limit = M3_SPEED_LIMIT),
    EVENT(cause, M3_RANGE(m3_editCause, m3_fireCause)),
    EVENT(partCount, M3_FROM(1)),
    EVENT(canAdopt, M3_ANY),
    EVENT(isSpawned, M3_ANY),
    EVENT(tags, .isUnhashed = true),
};

static const m3Field partFields[] = {
    PART(shape.index1, M3_FROM(1)),
    PART(shape.generation, M3_ANY),
    PART(body.index1, M3_FROM(1)),
    PART(body.generation, M3_ANY),
    PART(cellCount, M3_RANGE(1, 0x1p35)),
    PART(lower, COORDINATES),
    PART(upper, COORDINATES),
    PART(pose.position, .limit = 2 * M3_POSITION_LIMIT),
    PART(pose.rotation, M3_ANY),
    PART(cellSize, CELL_SIZE),
    PART(mass, M3_FROM(0)),
    PART(density, DENSITY),
    PART(friction, RATIO),
    PART(restitution, RATIO),
    PART(groupIndex, M3_ANY),
    PART(categoryBits, M3_ANY),
    PART(maskBits, M3_ANY),
    PART(rollingResistance, RATIO),
    PART(impactDamage, M3_ANY),
    PART(stress, M3_ANY),
};

static const m3Field pinFields[] = {
    PIN(shape, M3_FROM(M3_NONE)),
    PIN(followsCell, M3_ANY),
    PIN(cell, COORDINATES),
    PIN(local, .limit = M3_CAST_LIMIT),
    PIN(position, .limit = M3_CAST_LIMIT),
    PIN(cellCenter, .limit = M3_CAST_LIMIT),
    PIN(fragment, .isUnhashed = true),
};

static const m3Schema shapeTable = M3_TABLE("voxel shape", m3VoxelShape, shapeFields);
static const m3Schema materialTable = M3_TABLE("material", m3Material, materialFields);
static const m3Schema eventTable = M3_TABLE("fragment", m3FragmentEvent, eventFields);
static const m3Schema partTable = M3_TABLE("fragment part", m3FragmentPart, partFields);
const m3Schema m3_pinTable = M3_TABLE("pin", m3Pin, pinFields);

static bool isVoxelShape(const m3Dynamics* dynamics, int32_t slot) {
    return m3Slots_IsLive(&dynamics->shapeSlots, slot) && m3HasCells(dynamics->shapes + slot);
}

typedef struct Writing {
    const m3Destruction* destruction;
    m3Table materials, shapes;
    m3RecentBricks* recent;
} Writing;

static void writePalette(m3Writer* writer, const Writing* writing, m3Palette* palette,
                         int32_t owner) {
    if (writer->purpose == m3_hashing) {
        M3_WRITE(writer, palette->hash);
        return;
    }
    m3WriteCount(writer, (uint64_t)palette->storedOwner1);
    if (palette->storedOwner1 == 0) {
        palette->storedOwner1 = owner + 1;
        for (int32_t i = M3_PALETTE_SIZE - 1; i >= 0; --i) {
            if (palette->isListed[i]) {
                m3WriteCount(writer, (uint64_t)i);
                m3WriteRow(writer, &writing->materials, palette->materials + i);
            }
        }
    }
}

static void writeMatter(m3Writer* writer, const Writing* writing, const m3Matter* matter,
                        int32_t owner) {
    m3WriteCells(writer, &matter->cells, &writing->destruction->pool, writing->recent);
    if (matter->palette) {
        writePalette(writer, writing, matter->palette, owner);
    }
}

static void writeShape(m3Writer* writer, int32_t slot, const void* context) {
    const Writing* writing = context;
    if (isVoxelShape(writing->destruction->dynamics, slot)) {
        m3WriteRow(writer, &writing->shapes, writing->destruction->shapes + slot);
        writeMatter(writer, writing, &writing->destruction->shapes[slot].matter, slot);
    }
}

static void writeFragments(m3Writer* writer, const Writing* writing) {
    const m3Fragments* fragments = &writing->destruction->fragments;
    if (writer->purpose != m3_hashing) {
        M3_WRITE(writer, fragments->firstId);
        M3_WRITE(writer, fragments->tally.nextId);
    }
    m3Table events, parts;
    m3WriteTable(writer, &eventTable, &events);
    m3WriteTable(writer, &partTable, &parts);
    m3WriteCount(writer, (uint64_t)(fragments->tally.count - fragments->tally.chunkCount));
    int32_t owner = writing->destruction->dynamics->shapeSlots.end;
    for (int32_t i = 0; i < fragments->tally.count; ++i) {
        const m3FragmentEvent* event = fragments->events + i;
        if (fragments->pieces[event->firstPart].isOfChunk) {
            continue;
        }
        m3WriteRow(writer, &events, event);
        for (int32_t part = event->firstPart; part < event->firstPart + event->partCount; ++part) {
            m3WriteRow(writer, &parts, fragments->parts + part);
            if (event->canAdopt) {
                writeMatter(writer, writing, &fragments->pieces[part].matter, owner);
            }
            owner += 1;
        }
    }
}

static void writePin(m3Writer* writer, int32_t slot, const void* context) {
    const m3Rows* rows = context;
    m3WriteRow(writer, &rows->table, rows->state->destruction.pins.pins + slot);
}

static void writePins(m3Writer* writer, const m3State* state) {
    m3Rows rows = {.state = state};
    m3BeginObjects(writer, &state->destruction.pins.slots);
    m3WriteTable(writer, &m3_pinTable, &rows.table);
    m3WriteObjects(writer, &state->destruction.pins.slots, writePin, &rows);
}

void m3WriteVoxels(m3Writer* writer, const m3State* state) {
    const m3Destruction* destruction = &state->destruction;
    const m3Palettes* palettes = &destruction->palettes;
    for (int32_t slot = 0; slot < palettes->slots.end && writer->purpose != m3_hashing; ++slot) {
        if (m3Slots_IsLive(&palettes->slots, slot)) {
            palettes->shared[slot].palette->storedOwner1 = 0;
        }
    }
    m3RecentBricks recent;
    if (writer->purpose != m3_hashing) {
        recent = (m3RecentBricks){0};
    }
    Writing writing = {.destruction = destruction, .recent = &recent};
    m3WriteTable(writer, &materialTable, &writing.materials);
    m3WriteTable(writer, &shapeTable, &writing.shapes);
    m3WriteItems(writer, destruction->shapeMarks, destruction->shapeEnd, writeShape, &writing);
    writeFragments(writer, &writing);
    writePins(writer, state);
}

typedef struct Reading {
    m3Reader* reader;
    m3Destruction* destruction;
    m3Table materials;
    int32_t owner;
    m3RecentBricks recent;
} Reading;

static m3Palette* paletteOfOwner(const m3Destruction* destruction, int32_t owner) {
    int32_t shapeEnd = destruction->dynamics->shapeSlots.end;
    if (owner >= shapeEnd) {
        return destruction->fragments.pieces[owner - shapeEnd].matter.palette;
    }
    return isVoxelShape(destruction->dynamics, owner) ? destruction->shapes[owner].matter.palette
                                                      : NULL;
}

// Null once the reader has failed.
static m3Palette* readPalette(Reading* reading) {
    m3Reader* reader = reading->reader;
    int32_t owner1 = (int32_t)m3ReadCount(reader, (uint64_t)reading->owner);
    if (owner1 > 0) {
        m3Palette* shared = paletteOfOwner(reading->destruction, owner1 - 1);
        if (shared) {
            m3Palettes_Retain(&reading->destruction->palettes, shared);
        } else {
            m3Reader_Fail(reader, m3_errorFormat, "a volume shares a palette that is not there");
        }
        return shared;
    }
    m3PaletteEntry entries[M3_PALETTE_SIZE];
    int32_t count = 0;
    for (int32_t index = M3_PALETTE_SIZE; index > 0; ++count) {
        index = entries[count].index = (int32_t)m3ReadCount(reader, (uint64_t)index - 1);
        if (!m3ReadRow(reader, &reading->materials, &entries[count].material)) {
            return NULL;
        }
    }
    m3Palette* palette = m3Palettes_Acquire(&reading->destruction->palettes,
                                            entries[count - 1].material, entries, count - 1);
    if (!palette) {
        m3Reader_Fail(reader, m3_errorCapacity, "the allocator refused the memory for a palette");
    }
    return palette;
}

static bool fitsChunk(m3Reader* reader, const m3CellSet* set, void* destruction) {
    (void)destruction;
    return m3SameCell(set->size, (m3Cell){M3_CHUNK_SIDE, M3_CHUNK_SIDE, M3_CHUNK_SIDE}) ||
           m3Reader_Fail(reader, m3_errorFormat, "a chunk is not 16 cells a side");
}

static bool fitsPool(m3Reader* reader, const m3CellSet* set, void* destruction) {
    return m3HasRoomFor(destruction, set->usage) ||
           m3Reader_Fail(reader, m3_errorCapacity, "the volumes need a larger brickCapacity");
}

static bool readMatter(Reading* reading, bool isChunk, float cellSize, m3Matter* matter) {
    m3Reader* reader = reading->reader;
    m3Destruction* destruction = reading->destruction;
    m3RoomFn* fits = isChunk ? fitsChunk : fitsPool;
    m3CellSet cells;
    if (!m3ReadCells(reader, &cells, &destruction->pool, &reading->recent, fits, destruction) ||
        !fits(reader, &cells, destruction)) {
        return false;
    }
    if (!isChunk && !m3CellSet_HasOnlyIndices(&cells, &destruction->pool)) {
        return m3Reader_Fail(reader, m3_errorFormat, "a volume's cell has no palette index");
    }
    if (m3ExtentOfCells(&cells, cellSize) > M3_STATIC_EXTENT_LIMIT) {
        return m3Reader_Fail(reader, m3_errorLimit, "a volume's extent is past the limit");
    }
    m3Palette* palette = isChunk ? NULL : readPalette(reading);
    *matter = m3MakeMatter(destruction, cells, palette);
    return !m3Reader_Failed(reader);
}

static bool readShape(Reading* reading, const m3Table* table) {
    m3Destruction* destruction = reading->destruction;
    bool isChunk = destruction->dynamics->shapes[reading->owner].type == m3_voxelChunkShape;
    if (isChunk && destruction->chunkCount == destruction->capacities.chunks) {
        return m3Reader_Fail(reading->reader, m3_errorCapacity,
                             "the chunks need a larger voxelCapacity");
    }
    if (!isChunk && destruction->volumeCount == destruction->capacities.volumes) {
        return m3Reader_Fail(reading->reader, m3_errorCapacity,
                             "the volumes need a larger volumeCapacity");
    }
    m3VoxelShape row;
    if (!m3ReadRow(reading->reader, table, &row) ||
        !readMatter(reading, isChunk, row.view.cellSize, &row.matter)) {
        return false;
    }
    m3PlaceVoxelShape(destruction, reading->owner, row.matter, row.view.cellSize, row.support);
    m3SetFragile(destruction, reading->owner, row.isFragile);
    return true;
}

static bool readPart(Reading* reading, const m3Table* table, m3FragmentEvent* event) {
    m3Fragments* fragments = &reading->destruction->fragments;
    m3FragmentPart* part = fragments->parts + fragments->tally.partCount;
    m3Piece* piece = fragments->pieces + fragments->tally.partCount;
    if (!m3ReadRow(reading->reader, table, part)) {
        return false;
    }
    *piece = (m3Piece){.origin = m3BrickOrigin(m3BrickOfCell(m3CellFromArray(part->lower)))};
    if (event->canAdopt && readMatter(reading, false, part->cellSize, &piece->matter) &&
        piece->matter.cells.cellCount != part->cellCount) {
        m3Reader_Fail(reading->reader, m3_errorFormat, "a fragment miscounts its cells");
    }
    event->cellCount += part->cellCount;
    fragments->tally.partCount += 1;
    reading->owner += 1;
    return !m3Reader_Failed(reading->reader);
}

static bool readFragment(Reading* reading, const m3Table* events, const m3Table* parts) {
    m3Fragments* fragments = &reading->destruction->fragments;
    m3FragmentTally* tally = &fragments->tally;
    m3FragmentEvent event;
    if (!m3ReadRow(reading->reader, events, &event)) {
        return false;
    }
    if (!m3HasRoomForFragment(reading->destruction, event.partCount)) {
        return m3Reader_Fail(reading->reader, m3_errorCapacity,
                             "the fragments need a larger fragmentCapacity");
    }
    uint64_t least = tally->count ? fragments->events[tally->count - 1].id + 1 : fragments->firstId;
    if (event.id < least || event.id >= tally->nextId) {
        return m3Reader_Fail(reading->reader, m3_errorFormat, "a fragment's id is out of order");
    }
    event.firstPart = tally->partCount;
    for (int32_t i = 0; i < event.partCount; ++i) {
        if (!readPart(reading, parts, &event)) {
            return false;
        }
    }
    m3NameFirstPart(&event, fragments->parts + event.firstPart);
    event.recipeStart = -1;
    event.hasCells = event.canAdopt;
    fragments->events[tally->count++] = event;
    return true;
}

static void readFragments(Reading* reading) {
    m3Reader* reader = reading->reader;
    m3Fragments* fragments = &reading->destruction->fragments;
    M3_READ(reader, fragments->firstId);
    M3_READ(reader, fragments->tally.nextId);
    if (fragments->firstId == 0 || fragments->firstId > fragments->tally.nextId ||
        fragments->tally.nextId > INT64_MAX) {
        m3Reader_Fail(reader, m3_errorFormat, "the fragments' ids are out of order");
    }
    m3Table events, parts;
    m3ReadTable(reader, &eventTable, &events);
    m3ReadTable(reader, &partTable, &parts);
    uint64_t left = m3ReadCount(reader, INT32_MAX);
    while (left > 0 && readFragment(reading, &events, &parts)) {
        --left;
    }
}

bool m3IsPinSound(const m3Destruction* destruction, const m3Pin* pin) {
    if (pin->shape == M3_NONE) {
        return !pin->followsCell && pin->fragment < destruction->fragments.tally.nextId;
    }
    if (!pin->followsCell) {
        return !pin->fragment && m3Slots_IsLive(&destruction->dynamics->shapeSlots, pin->shape);
    }
    return !pin->fragment && isVoxelShape(destruction->dynamics, pin->shape) &&
           m3CellSet_Has(&destruction->shapes[pin->shape].matter.cells, &destruction->pool,
                         m3CellFromArray(pin->cell));
}

static void readPins(m3Reader* reader, m3Destruction* destruction) {
    m3Pins* pins = &destruction->pins;
    m3Table table;
    m3ReadSlots(reader, &pins->slots, "pinCapacity");
    m3ReadTable(reader, &m3_pinTable, &table);
    for (int32_t slot = 0; slot < pins->slots.end && !m3Reader_Failed(reader); ++slot) {
        if (m3Slots_IsLive(&pins->slots, slot) && m3ReadRow(reader, &table, pins->pins + slot) &&
            !m3IsPinSound(destruction, pins->pins + slot)) {
            m3Reader_Fail(reader, m3_errorFormat, "a pin is on a cell that is not there");
        }
    }
}

void m3ReadVoxels(m3Reader* reader, m3State* state) {
    Reading reading = {.reader = reader, .destruction = &state->destruction};
    m3Table table;
    m3ReadTable(reader, &materialTable, &reading.materials);
    m3ReadTable(reader, &shapeTable, &table);
    for (; reading.owner < state->dynamics.shapeSlots.end; ++reading.owner) {
        if (isVoxelShape(&state->dynamics, reading.owner) && !readShape(&reading, &table)) {
            return;
        }
    }
    readFragments(&reading);
    readPins(reader, &state->destruction);
}

bool m3RestoredCells(int32_t shape, m3CellInfo* info, void* state) {
    const m3Destruction* destruction = &((const m3State*)state)->destruction;
    *info = m3CellInfoOf(destruction, shape, destruction->dynamics->shapes[shape].density);
    return true;
}

void m3FinishVoxels(m3Reader* reader, m3State* state) {
    const m3Dynamics* dynamics = &state->dynamics;
    for (int32_t slot = 0; slot < dynamics->shapeSlots.end; ++slot) {
        if (!isVoxelShape(dynamics, slot)) {
            continue;
        }
        const m3Shape* shape = dynamics->shapes + slot;
        const m3VoxelShape* record = state->destruction.shapes + slot;
        bool isChunk = shape->type == m3_voxelChunkShape;
        float extent = m3ExtentOfCells(&record->matter.cells, record->view.cellSize);
        bool moves = dynamics->bodies[shape->body].type != m3_staticBody;
        if (shape->isSensor || (moves && (isChunk || extent > M3_OFFSET_LIMIT))) {
            m3Reader_Fail(reader, m3_errorFormat,
                          "shape %d has cells, and is a sensor or moves when it cannot", slot + 1);
        } else if (isChunk) {
            m3FindWelds(&state->destruction, slot);
        }
    }
}
