// A call is its op's code and a record of its arguments. A record is the number of its fields, then
// each in order, so one from an earlier release leaves the newer fields at their defaults.
//
// What a pointer leads to comes after its number of elements plus one, with zero for null; a field
// that only counts a list is then left out. Of the results, only ids are kept.
#include "world/calls.h"

#include <assert.h>

enum {
    MAX_HELD = 8 // opaque objects, and results that are ids, in one call
};

typedef struct Call {
    const m3Op* op;
    const void* arguments;
} Call;

static void writeRecord(m3Writer* writer, const m3Schema* schema, const void* record);

static void writeElements(m3Writer* writer, const m3Field* field, const char* elements,
                          size_t count) {
    if (field->type == m3_recordField) {
        for (size_t i = 0; i < count; ++i) {
            writeRecord(writer, field->record, elements + i * field->size);
        }
    } else if (field->type == m3_opaqueField) {
        field->codec->write(writer, elements);
    } else {
        assert(field->type != m3_sizeField); // its width is the machine's
        m3Write(writer, elements, count * field->size);
    }
}

static bool isOnTape(const m3Field* field) {
    return field->form == m3_outForm ? field->type == m3_idField : !field->isCount;
}

static void writeField(m3Writer* writer, const m3Field* field, const void* record) {
    const char* elements = m3FieldElements(field, record);
    size_t count = m3FieldCount(field, record);
    if (field->form == m3_pointerForm) {
        if (elements && field->type == m3_textField) {
            count = strlen(elements);
        }
        // An empty list or text is the same call whether or not its pointer is null.
        bool isEmpty = count == 0 || (!elements && field->type == m3_textField);
        m3WriteCount(writer, isEmpty ? 1 : elements ? count + 1 : 0);
    }
    if (elements) {
        writeElements(writer, field, elements, count);
    }
}

static void writeRecord(m3Writer* writer, const m3Schema* schema, const void* record) {
    m3WriteCount(writer, (uint64_t)schema->fieldCount);
    for (int32_t i = 0; i < schema->fieldCount; ++i) {
        if (isOnTape(&schema->fields[i])) {
            writeField(writer, &schema->fields[i], record);
        }
    }
}

static void writeCall(m3Writer* writer, const void* context) {
    const Call* call = context;
    m3WriteCount(writer, (uint64_t)call->op->code);
    writeRecord(writer, &call->op->arguments, call->arguments);
}

void m3WriteCall(m3Stream* stream, const m3Op* op, const void* arguments) {
    if (stream->write) {
        m3WriteSection(stream, M3_CALL_TAG, writeCall, &(Call){op, arguments});
    }
}

typedef struct Decoder {
    m3Reader* reader;
    m3Memory* memory; // for the arguments and all that they point to

    struct {
        const m3Codec* codec;
        void* object;
    } objects[MAX_HELD];
    struct {
        m3BodyId recorded; // every kind has this layout
        const void* made;
    } ids[MAX_HELD];
    int32_t objectCount, idCount;
} Decoder;

static void* reserve(Decoder* decoder, size_t count, size_t size) {
    void* block = m3Reserve(decoder->memory, count, size > 0 ? size : 1);
    if (!block) {
        m3Reader_Fail(decoder->reader, m3_errorCapacity, "the allocator refused a call's memory");
    }
    return block;
}

static void readRecord(Decoder* decoder, const m3Schema* schema, void* record);

static void readElements(Decoder* decoder, const m3Field* field, char* elements, size_t count) {
    if (field->type != m3_recordField) {
        m3Read(decoder->reader, elements, count * field->size);
        return;
    }
    for (size_t i = 0; i < count && !m3Reader_Failed(decoder->reader); ++i) {
        readRecord(decoder, field->record, elements + i * field->size);
    }
}

static void* readObject(Decoder* decoder, const m3Codec* codec) {
    void* object = codec->read(decoder->reader, &decoder->memory->allocator);
    if (object) {
        assert(decoder->objectCount < MAX_HELD);
        decoder->objects[decoder->objectCount].codec = codec;
        decoder->objects[decoder->objectCount++].object = object;
    }
    return object;
}

static void* readText(Decoder* decoder, size_t length) {
    char* text = reserve(decoder, length + 1, 1);
    if (text) {
        m3Read(decoder->reader, text, length);
        text[length] = '\0';
    }
    return text;
}

// Sets the field that counts a list. Two lists may share one, and must then agree.
static void setCount(Decoder* decoder, const m3Field* field, void* record, size_t count) {
    size_t known = m3FieldCount(field, record);
    bool isWide = field->countField && field->countField->type == m3_sizeField;
    if (!field->countField || known > 0) {
        if (count != known) {
            m3Reader_Fail(decoder->reader, m3_errorFormat, "%s has the wrong length", field->name);
        }
    } else if (isWide) {
        *(size_t*)m3FieldElements(field->countField, record) = count;
    } else if (count <= INT32_MAX) {
        *(int32_t*)m3FieldElements(field->countField, record) = (int32_t)count;
    } else {
        m3Reader_Fail(decoder->reader, m3_errorFormat, "%s is too long", field->name);
    }
}

static void* readPointee(Decoder* decoder, const m3Field* field, void* record) {
    // An element takes a byte at least, so the memory asked for follows the data's size.
    size_t prefix = (size_t)m3ReadCount(decoder->reader, m3Reader_Left(decoder->reader));
    if (prefix == 0) {
        return NULL;
    }
    size_t count = prefix - 1;
    if (field->type == m3_textField) {
        return readText(decoder, count);
    }
    setCount(decoder, field, record, count);
    if (count == 0 || m3Reader_Failed(decoder->reader)) {
        return NULL;
    }
    if (field->type == m3_opaqueField) {
        return readObject(decoder, field->codec);
    }
    char* elements = reserve(decoder, count, field->size);
    if (elements) {
        readElements(decoder, field, elements, count);
    }
    return elements;
}

static void readField(Decoder* decoder, const m3Field* field, void* record) {
    if (field->form == m3_inlineForm) {
        readElements(decoder, field, m3FieldElements(field, record), field->count);
    } else if (field->form == m3_pointerForm) {
        void* pointee = readPointee(decoder, field, record);
        memcpy((char*)record + field->offset, &pointee, sizeof pointee);
    } else {
        assert(decoder->idCount < MAX_HELD);
        M3_READ(decoder->reader, decoder->ids[decoder->idCount].recorded);
        decoder->ids[decoder->idCount++].made = m3FieldElements(field, record);
    }
}

static void readRecord(Decoder* decoder, const m3Schema* schema, void* record) {
    m3ResetRecord(schema, record);
    uint64_t storedCount = m3ReadCount(decoder->reader, INT32_MAX);
    if (storedCount > (uint64_t)schema->fieldCount) {
        m3Reader_Fail(decoder->reader, m3_errorVersion,
                      "%s has fields that this release does not know", schema->name);
    }
    for (int32_t i = 0; i < schema->fieldCount && !m3Reader_Failed(decoder->reader); ++i) {
        const m3Field* field = &schema->fields[i];
        if (field->form == m3_outForm) {
            void* result = reserve(decoder, 1, field->size);
            memcpy((char*)record + field->offset, &result, sizeof result);
        }
        if ((uint64_t)i < storedCount && isOnTape(field)) {
            readField(decoder, field, record);
        }
    }
}

static const m3Op* readOp(m3Reader* reader) {
    uint64_t code = m3ReadCount(reader, INT32_MAX);
    const m3Op* op = code < M3_OP_CODE_END ? m3_ops[code] : NULL;
    if (!op) {
        m3Reader_Fail(reader, m3_errorVersion, "op %d is not known to this release", (int)code);
    }
    return m3Reader_Failed(reader) ? NULL : op;
}

static Call readCall(Decoder* decoder) {
    const m3Op* op = readOp(decoder->reader);
    void* arguments = op ? reserve(decoder, 1, op->arguments.size) : NULL;
    if (arguments) {
        readRecord(decoder, &op->arguments, arguments);
    }
    return (Call){op, m3ExpectEnd(decoder->reader) ? arguments : NULL};
}

const m3Op* m3PeekCall(m3Reader payload) {
    return readOp(&payload);
}

// The call succeeded when it was recorded. So a value that no call accepts is damage, and what
// depends on the world's state shows that this is another world.
static m3Result replayResult(m3Result refusal) {
    switch (refusal) {
    case m3_errorInvalid:
        return m3_errorFormat;
    case m3_errorStale:
    case m3_errorState:
        return m3_errorMismatch;
    default:
        return refusal;
    }
}

bool m3ReplayCall(m3World* world, m3Reader* payload) {
    m3Memory memory = {.allocator = world->def.allocator};
    Decoder decoder = {.reader = payload, .memory = &memory};
    Call call = readCall(&decoder);
    if (call.arguments) {
        m3Result result = m3RunOp(world, call.op, call.arguments);
        if (result != m3_success) {
            m3Reader_Fail(payload, replayResult(result), "%s", world->refusals.last.message);
        }
    }
    for (int32_t i = 0; i < decoder.idCount && !m3Reader_Failed(payload); ++i) {
        if (memcmp(&decoder.ids[i].recorded, decoder.ids[i].made, sizeof(m3BodyId)) != 0) {
            m3Reader_Fail(payload, m3_errorMismatch, "it made another id than the recorded one");
        }
    }
    for (int32_t i = 0; i < decoder.objectCount; ++i) {
        decoder.objects[i].codec->release(decoder.objects[i].object);
    }
    m3ReleaseAll(&memory);
    if (call.op && m3Reader_Failed(payload)) {
        m3Error_During(payload->error, "%s", call.op->arguments.name);
    }
    return !m3Reader_Failed(payload);
}
