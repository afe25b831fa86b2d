// Snapshots: which sections there are, and the order in which a state is put together from them.
//
// A restore reads into a state of its own and swaps it in last, so a refusal changes nothing.
#include "world/snapshot.h"

#include "dynamics/stored.h"
#include "world/stored.h"

#define CAPACITIES_TAG "CAPS"

typedef struct Part {
    const char* tag;
    const char* name;
    void (*write)(m3Writer* writer, const m3State* state);
    void (*read)(m3Reader* reader, m3State* state);
} Part;

// These are hashed, and open in every later release.
static const Part durableParts[] = {
    {"WRLD", "settings", m3WriteSettings, m3ReadSettings},
    {"BODY", "bodies", m3WriteBodies, m3ReadBodies},
    {"SHAP", "shapes", m3WriteShapes, m3ReadShapes},
    {"VOXL", "voxels", m3WriteVoxels, m3ReadVoxels},
    {"JOIN", "joints", m3WriteJoints, m3ReadJoints},
    {"STRS", "stress", m3WriteStress, m3ReadStress},
    {"CHAR", "characters", m3WriteCharacters, m3ReadCharacters},
    {"VEHI", "vehicles", m3WriteVehicles, m3ReadVehicles},
    {"SOFT", "soft bodies", m3WriteSoftBodies, m3ReadSoftBodies},
    {"WATR", "water", m3WriteWaters, m3ReadWaters},
    {"REAC", "reactions", m3WriteReactions, m3ReadReactions},
    {"FIRE", "fire", m3WriteFire, m3ReadFire},
    {"SMOK", "smoke", m3WriteSmoke, m3ReadSmoke},
    {"DEBR", "debris", m3WriteDebris, m3ReadDebris},
};

enum {
    DURABLE_COUNT = sizeof durableParts / sizeof *durableParts
};

// These are read only by the simulation revision that wrote them.
static const Part boundsPart = {"bnds", "bounds", m3WriteFatBounds, m3ReadFatBounds};
static const Part contactsPart = {"cont", "contacts", m3WriteContacts, m3ReadContacts};
static const Part forcesPart = {"forc", "joints' forces", m3WriteJointCache, m3ReadJointCache};
static const Part stressPart = {"strs", "stress", m3WriteStressSchedule, m3ReadStressSchedule};

static uint64_t hashParts(const m3State* state, const Part* parts, int32_t count,
                          bool keepsHashes) {
    m3Writer writer;
    m3Writer_Begin(&writer, m3_hashing, NULL, NULL);
    writer.keepsHashes = keepsHashes;
    for (int32_t i = 0; i < count; ++i) {
        parts[i].write(&writer, state);
    }
    m3Writer_Flush(&writer);
    return writer.checksum;
}

uint64_t m3HashState(m3State* state) {
    m3CatchUpMarks(state);
    return hashParts(state, durableParts, DURABLE_COUNT, true);
}

uint64_t m3HashWholeState(const m3State* state) {
    return hashParts(state, durableParts, DURABLE_COUNT, false);
}

const char* m3FirstDifferingPart(const m3State* a, const m3State* b) {
    for (const Part* part = durableParts; part < durableParts + DURABLE_COUNT; ++part) {
        if (hashParts(a, part, 1, false) != hashParts(b, part, 1, false)) {
            return part->name;
        }
    }
    return "hash";
}

static m3Schema capacitySchema(m3Field fields[M3_MAX_COLUMNS], const m3WorldDef* defaults) {
    m3Schema schema = {
        .name = "capacity", .fields = fields, .size = sizeof *defaults, .defaults = defaults};
    for (int32_t i = 0; i < m3WorldDefSchema.fieldCount; ++i) {
        if (m3IsCapacity(&m3WorldDefSchema.fields[i])) {
            fields[schema.fieldCount++] = m3WorldDefSchema.fields[i];
        }
    }
    return schema;
}

static void writeCapacities(m3Writer* writer, const void* def) {
    m3Field fields[M3_MAX_COLUMNS];
    m3Schema schema = capacitySchema(fields, def);
    m3Table table;
    m3WriteTable(writer, &schema, &table);
    m3WriteRow(writer, &table, def);
}

// Opens a snapshot, and gives `def` with the stored capacities in place of its own.
static bool openSnapshot(m3Sections* sections, const void* data, size_t size, const m3WorldDef* def,
                         m3WorldDef* stored, m3Error* error) {
    m3Field fields[M3_MAX_COLUMNS];
    m3Schema schema = capacitySchema(fields, def);
    m3Table table;
    return m3OpenSections(sections, m3_snapshotFile, data, size, error) &&
           m3ExpectSection(sections, CAPACITIES_TAG) &&
           m3ReadTable(&sections->payload, &schema, &table) &&
           m3ReadRow(&sections->payload, &table, stored) && m3ExpectEnd(&sections->payload);
}

typedef struct PartOfState {
    const Part* part;
    const m3State* state;
} PartOfState;

static void writePayload(m3Writer* writer, const void* context) {
    const PartOfState* source = context;
    source->part->write(writer, source->state);
}

static void writePart(m3Stream* stream, const Part* part, const m3State* state) {
    m3WriteSection(stream, part->tag, writePayload, &(PartOfState){part, state});
}

m3Stream m3WriteSnapshot(const m3World* world, m3WriteFn* write, void* context) {
    m3Stream stream = m3BeginStream(m3_snapshotFile, write, context);
    m3WriteSection(&stream, CAPACITIES_TAG, writeCapacities, &world->def);
    for (int32_t i = 0; i < DURABLE_COUNT; ++i) {
        writePart(&stream, &durableParts[i], world->state);
    }
    writePart(&stream, &boundsPart, world->state);
    writePart(&stream, &contactsPart, world->state);
    writePart(&stream, &forcesPart, world->state);
    writePart(&stream, &stressPart, world->state);
    m3WriteSection(&stream, M3_END_TAG, NULL, NULL);
    return stream;
}

static bool readPart(m3Sections* sections, const Part* part, m3State* state) {
    if (!m3ExpectSection(sections, part->tag)) {
        return false;
    }
    part->read(&sections->payload, state);
    if (!m3ExpectEnd(&sections->payload)) {
        m3Error_During(sections->reader.error, "in its %s", part->name);
        return false;
    }
    return true;
}

static bool readState(m3Sections* sections, m3State* state) {
    m3Reader* reader = &sections->reader;
    for (int32_t i = 0; i < DURABLE_COUNT; ++i) {
        if (!readPart(sections, &durableParts[i], state)) {
            return false;
        }
    }
    bool hasCache = sections->simulationRevision == M3_SIMULATION_REVISION;
    if (hasCache && !readPart(sections, &boundsPart, state)) {
        return false;
    }
    const char* fault = m3RestoreObjects(&state->dynamics, hasCache, m3RestoredCells, state);
    if (fault) {
        return m3Reader_Fail(reader, m3_errorFormat, "%s", fault);
    }
    m3FinishVoxels(reader, state);
    m3FinishJoints(reader, state, hasCache);
    if (hasCache) {
        readPart(sections, &contactsPart, state);
        readPart(sections, &forcesPart, state);
        readPart(sections, &stressPart, state);
        m3ExpectSection(sections, M3_END_TAG);
    } else {
        while (m3NextSection(sections)) {
        }
    }
    if (m3Reader_Failed(reader)) {
        return false;
    }
    m3FinishRestore(&state->dynamics);
    return true;
}

static m3State* loadRest(m3Sections* sections, const m3WorldDef* def, const m3Meshes* donor) {
    m3State* state = m3CreateState(def, sections->reader.error);
    if (!state) {
        return NULL;
    }
    state->dynamics.meshes.donor = donor;
    if (!readState(sections, state)) {
        m3DestroyState(state);
        return NULL;
    }
    state->dynamics.meshes.donor = NULL;
    return state;
}

m3State* m3LoadState(const m3World* world, const void* data, size_t size, m3Error* error) {
    m3Sections sections;
    m3WorldDef stored;
    bool opened = openSnapshot(&sections, data, size, &world->def, &stored, error);
    m3State* state =
        opened ? loadRest(&sections, &world->def, &world->state->dynamics.meshes) : NULL;
    if (!state) {
        m3Error_During(error, "cannot load the snapshot");
    }
    return state;
}

m3Result m3LoadWorld(const m3WorldDef* def, const void* data, size_t size, m3World** world,
                     m3Error* error) {
    m3Sections sections;
    m3WorldDef stored, resolved;
    if (openSnapshot(&sections, data, size, def, &stored, error) &&
        m3ResolveWorldDef(&stored, &resolved, error) == m3_success) {
        m3WrapState(&resolved, loadRest(&sections, &resolved, NULL), world, error);
    }
    if (error->result != m3_success) {
        m3Error_During(error, "cannot load the snapshot");
    }
    return error->result;
}

m3Buffer m3AllocateSnapshot(const m3World* world) {
    size_t size = m3WriteSnapshot(world, NULL, NULL).size;
    m3Buffer buffer = {.bytes = m3Allocate(&world->def.allocator, size), .capacity = size};
    if (buffer.bytes) {
        m3WriteSnapshot(world, m3Buffer_Append, &buffer);
    }
    return buffer;
}

m3State* m3CopyState(const m3World* world, m3Error* error) {
    m3Buffer buffer = m3AllocateSnapshot(world);
    if (!buffer.bytes) {
        m3Fail(error, m3_errorCapacity, "the allocator refused the memory for a copy of the world");
        return NULL;
    }
    m3State* state = m3LoadState(world, buffer.bytes, buffer.size, error);
    m3Release(&world->def.allocator, buffer.bytes, buffer.capacity);
    return state;
}

// The marks are of no use in the middle of a step, and serve one thread at a time.
uint64_t m3World_HashQuery(const m3World* world) {
    atomic_bool* isHashing = (atomic_bool*)&world->isHashing;
    if (atomic_load(&world->isChanging) || atomic_exchange(isHashing, true)) {
        return m3HashWholeState(world->state);
    }
    uint64_t hash = m3HashState(world->state);
    atomic_store(isHashing, false);
    return hash;
}

// Measuring and writing use the state's scratch, so each needs the world to itself.
size_t m3World_GetSnapshotSizeQuery(const m3World* world) {
    m3FloatMode hostMode;
    if (m3BeginChange((m3World*)world, &hostMode) != m3_success) {
        return 0;
    }
    size_t size = m3WriteSnapshot(world, NULL, NULL).size;
    m3EndChange((m3World*)world, hostMode);
    return size;
}

m3Result m3World_SnapshotQuery(const m3World* world, void* buffer, size_t size, size_t* written) {
    m3FloatMode hostMode;
    m3Result result = m3BeginChange((m3World*)world, &hostMode);
    if (result != m3_success) {
        return result;
    }
    size_t needed = m3WriteSnapshot(world, NULL, NULL).size;
    if (needed <= size) {
        m3Buffer target = {.bytes = buffer, .capacity = size};
        *written = m3WriteSnapshot(world, m3Buffer_Append, &target).size;
    } else {
        result = m3Refuse(world, m3_errorCapacity,
                          "the snapshot takes %zu bytes, and the buffer has %zu", needed, size);
    }
    m3EndChange((m3World*)world, hostMode);
    return result;
}

m3Result m3World_RestoreOp(m3World* world, const void* data, size_t size) {
    m3Error error;
    m3State* state = m3LoadState(world, data, size, &error);
    if (!state) {
        return m3Report(world, &error);
    }
    m3InstallState(world, state);
    return m3_success;
}

m3Result m3CreateWorldFromSnapshot(const m3WorldDef* def, const void* data, size_t size,
                                   m3World** world) {
    m3FloatMode hostMode = m3EnterFloatMode();
    m3WorldDef resolved;
    m3Error error;
    if (m3BeginWorld(def, world, &resolved, &error) == m3_success) {
        if (!data && size > 0) {
            m3FailArgument(&error, m3_errorInvalid, "data", "is null");
        } else {
            m3LoadWorld(&resolved, data, size, world, &error);
        }
    }
    m3LeaveFloatMode(hostMode);
    return m3TellDef(def, &error);
}
