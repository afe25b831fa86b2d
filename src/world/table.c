#include "world/table.h"

#include <assert.h>

enum {
    NAME_CAPACITY = 64
};

static void addColumn(m3Table* table, const m3Field* field) {
    m3Run run = {field->offset, field->size * field->count, field->type == m3_textField};
    if (table->runCount > 0) {
        m3Run* last = &table->runs[table->runCount - 1];
        if (!last->isText && !run.isText && last->offset + last->size == run.offset) {
            last->size += run.size;
            return;
        }
    }
    table->runs[table->runCount++] = run;
}

// Text has its own length in each row, so that a later release may allow more of it.
static size_t storedSize(const m3Field* field) {
    return field->type == m3_textField ? 0 : field->size * field->count;
}

void m3WriteTable(m3Writer* writer, const m3Schema* schema, m3Table* table) {
    assert(schema->fieldCount <= M3_MAX_COLUMNS);
    bool isHashing = writer->purpose == m3_hashing;
    table->schema = schema;
    table->runCount = 0;
    if (!isHashing) {
        m3WriteCount(writer, (uint64_t)schema->fieldCount);
    }
    for (int32_t i = 0; i < schema->fieldCount; ++i) {
        const m3Field* field = &schema->fields[i];
        if (!isHashing) {
            m3WriteText(writer, field->name);
            m3WriteCount(writer, field->type);
            m3WriteCount(writer, storedSize(field));
        }
        if (!isHashing || !field->isUnhashed) {
            addColumn(table, field);
        }
    }
}

void m3WriteRow(m3Writer* writer, const m3Table* table, const void* record) {
    for (int32_t i = 0; i < table->runCount; ++i) {
        const m3Run* run = &table->runs[i];
        const char* from = (const char*)record + run->offset;
        if (run->isText) {
            m3WriteText(writer, from);
        } else {
            m3Write(writer, from, run->size);
        }
    }
}

static const m3Field* readColumn(m3Reader* reader, const m3Schema* schema) {
    char name[NAME_CAPACITY];
    m3ReadText(reader, name, sizeof name);
    uint64_t type = m3ReadCount(reader, UINT64_MAX);
    uint64_t size = m3ReadCount(reader, UINT64_MAX);
    for (int32_t i = 0; i < schema->fieldCount; ++i) {
        const m3Field* field = &schema->fields[i];
        if (strcmp(field->name, name) == 0 && field->type == type && storedSize(field) == size) {
            return field;
        }
    }
    m3Reader_Fail(reader, m3_errorFormat, "the %s table has a column that is not known",
                  schema->name);
    return NULL;
}

bool m3ReadTable(m3Reader* reader, const m3Schema* schema, m3Table* table) {
    table->schema = schema;
    table->runCount = 0;
    uint64_t columnCount = m3ReadCount(reader, (uint64_t)schema->fieldCount);
    for (uint64_t i = 0; i < columnCount; ++i) {
        const m3Field* field = readColumn(reader, schema);
        if (!field) {
            return false;
        }
        addColumn(table, field);
    }
    // Every row then takes a byte at least, so the work of reading follows the data's size.
    if (columnCount == 0) {
        m3Reader_Fail(reader, m3_errorFormat, "the %s table has no columns", schema->name);
    }
    return !m3Reader_Failed(reader);
}

bool m3ReadRow(m3Reader* reader, const m3Table* table, void* record) {
    m3ResetRecord(table->schema, record);
    for (int32_t i = 0; i < table->runCount; ++i) {
        const m3Run* run = &table->runs[i];
        char* to = (char*)record + run->offset;
        if (run->isText) {
            m3ReadText(reader, to, run->size);
        } else {
            m3Read(reader, to, run->size);
        }
    }
    if (m3Reader_Failed(reader)) {
        return false;
    }
    m3Result result = m3CheckRecord(NULL, table->schema, record, reader->error);
    if (result != m3_success) {
        m3Error_Within(reader->error, "%s", table->schema->name);
        reader->error->result = result == m3_errorLimit ? m3_errorLimit : m3_errorFormat;
    }
    return result == m3_success;
}

void m3WriteSlots(m3Writer* writer, const m3Slots* slots) {
    size_t end = (size_t)slots->end;
    m3WriteCount(writer, end);
    m3Write(writer, slots->states, end * sizeof *slots->states);
    m3Write(writer, slots->generations, end * sizeof *slots->generations);
}

bool m3ReadSlots(m3Reader* reader, m3Slots* slots, const char* capacityName) {
    size_t end = (size_t)m3ReadCount(reader, m3Reader_Left(reader));
    if (end > (size_t)slots->capacity) {
        return m3Reader_Fail(reader, m3_errorCapacity,
                             "it needs a %s of %zu, and the world's is %d", capacityName, end,
                             slots->capacity);
    }
    m3Read(reader, slots->states, end * sizeof *slots->states);
    m3Read(reader, slots->generations, end * sizeof *slots->generations);
    for (size_t slot = 0; slot < end; ++slot) {
        uint8_t state = slots->states[slot];
        bool mayRetire = slots->generations[slot] == UINT32_MAX;
        if (state > (mayRetire ? m3_slotRetired : m3_slotLive)) {
            m3Reader_Fail(reader, m3_errorFormat, "slot %zu is in no possible state", slot);
        }
    }
    if (m3Reader_Failed(reader)) {
        return false;
    }
    m3Slots_Recount(slots, (int32_t)end);
    return true;
}

static uint64_t hashItem(int32_t item, m3ItemFn* write, const void* context) {
    m3Writer writer;
    m3Writer_Begin(&writer, m3_hashing, NULL, NULL);
    writer.checksum = (uint64_t)item;
    write(&writer, item, context);
    m3Writer_Flush(&writer);
    return writer.size > 0 ? writer.checksum : 0;
}

static uint64_t updateHashes(m3Marks* marks, int32_t end, m3ItemFn* write, const void* context) {
    while (marks->hashCount > end) {
        marks->hashSum -= marks->hashes[--marks->hashCount];
    }
    const m3Bitset* marked = &marks->unhashed.items;
    for (int32_t item = 0; m3Bitset_Next(marked, &item) && item < marks->hashCount; ++item) {
        marks->hashSum -= marks->hashes[item];
        marks->hashSum += marks->hashes[item] = hashItem(item, write, context);
    }
    for (int32_t item = marks->hashCount; item < end; ++item) {
        marks->hashSum += marks->hashes[item] = hashItem(item, write, context);
    }
    marks->hashCount = end;
    m3MarkSet_Restart(&marks->unhashed);
    return marks->hashSum;
}

void m3WriteItems(m3Writer* writer, m3Marks* marks, int32_t end, m3ItemFn* write,
                  const void* context) {
    if (writer->purpose != m3_hashing) {
        for (int32_t item = 0; item < end; ++item) {
            write(writer, item, context);
        }
        return;
    }
    uint64_t sum = writer->keepsHashes ? updateHashes(marks, end, write, context) : 0;
    for (int32_t item = 0; !writer->keepsHashes && item < end; ++item) {
        sum += hashItem(item, write, context);
    }
    M3_WRITE(writer, sum);
}

void m3BeginObjects(m3Writer* writer, const m3Slots* slots) {
    if (writer->purpose != m3_hashing) {
        m3WriteSlots(writer, slots);
    }
}

typedef struct Objects {
    const m3Slots* slots;
    m3ItemFn* write;
    const void* context;
} Objects;

static void writeObject(m3Writer* writer, int32_t slot, const void* context) {
    const Objects* objects = context;
    if (writer->purpose == m3_hashing) {
        uint32_t place[2] = {objects->slots->states[slot], objects->slots->generations[slot]};
        M3_WRITE(writer, place);
    }
    if (m3Slots_IsLive(objects->slots, slot)) {
        objects->write(writer, slot, objects->context);
    }
}

void m3WriteObjects(m3Writer* writer, const m3Slots* slots, m3ItemFn* write, const void* context) {
    m3WriteItems(writer, slots->marks, slots->end, writeObject, &(Objects){slots, write, context});
}
