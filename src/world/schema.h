// Structs described as data, so that one piece of code checks them and one more stores them.
//
// The schemas of defs and arguments are generated from scripts/api. Those of state are written
// with M3_STORED; see world/table.h.
#pragma once

#include <mortar/mortar.h>

#include "world/stream.h"

// Snapshots hold these numbers, so a new type goes at the end.
typedef enum m3FieldType {
    m3_boolField,
    m3_uint8Field,
    m3_uint16Field,
    m3_int32Field,
    m3_uint32Field,
    m3_int64Field,
    m3_uint64Field,
    m3_floatField, // vectors too
    m3_doubleField,
    m3_rotationField,
    m3_textField, // UTF-8, ended by a zero
    m3_sizeField,
    m3_idField,
    m3_recordField,
    m3_opaqueField,
} m3FieldType;

typedef enum m3FieldForm {
    m3_inlineForm,  // the elements are in the record
    m3_pointerForm, // it points to them
    m3_outForm,     // it points to a result
    m3_outListForm,
} m3FieldForm;

// How an opaque object goes on a tape.
typedef struct m3Codec {
    void (*write)(m3Writer* writer, const void* object);
    // Validates all that it reads. Returns null once it has failed the reader.
    void* (*read)(m3Reader* reader, const m3Allocator* allocator);
    void (*release)(void* object);
} m3Codec;

typedef struct m3Field {
    const char* name;
    m3FieldType type;
    m3FieldForm form;
    size_t offset;
    size_t size;                      // of an element, which may be several scalars
    size_t count;                     // of elements, unless another field holds it
    const struct m3Field* countField; // an int32_t or a size_t
    const struct m3Schema* record;
    const m3Codec* codec;
    double min, max; // the domain of each scalar; for text, `max` is in bytes
    double limit;    // of its magnitude, or zero. No float may be NaN or infinite.
    int32_t idKind;  // an m3IdKind
    bool hasMin, excludesMin, hasMax;
    bool isCount, isOptional, isUnchecked, isUnhashed;
} m3Field;

typedef struct m3Schema {
    const char* name;
    const m3Field* fields;
    int32_t fieldCount;
    size_t size;
    const void* defaults; // or null for zeros
    size_t cookieOffset;  // or zero for none; the defaults hold the right cookie
} m3Schema;

typedef struct m3Op {
    int32_t code;
    m3Result (*apply)(m3World* world, const void* arguments);
    m3Schema arguments; // named as the public function
} m3Op;

// Checks every field, and on a refusal names the first one at fault. Ids are looked up in `world`,
// which may be null if there are none.
m3Result m3CheckRecord(const m3World* world, const m3Schema* schema, const void* record,
                       m3Error* error);

// The bytes of one of a type's scalars.
size_t m3ScalarSize(m3FieldType type);
double m3ScalarValue(m3FieldType type, const void* scalar);

// Where a field's elements are, and how many. A negative count comes back as zero.
void* m3FieldElements(const m3Field* field, const void* record);
size_t m3FieldCount(const m3Field* field, const void* record);

// Gives a record its defaults.
void m3ResetRecord(const m3Schema* schema, void* record);
