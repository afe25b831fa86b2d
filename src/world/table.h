// Arrays of state in snapshots and hashes.
//
// A record's stored fields are listed once, as a schema of M3_STORED entries. A table starts with
// their names and types, so a later release reads it by name, and gives its own new fields their
// defaults. Reading checks each field's range; what ranges cannot say, the caller checks.
#pragma once

#include "core/slots.h"
#include "world/schema.h"

// clang-format off
#define M3_TYPE_OF(value) _Generic((value),                                                        \
    bool: m3_boolField, uint8_t: m3_uint8Field, uint8_t*: m3_uint8Field,                           \
    uint16_t: m3_uint16Field, uint16_t*: m3_uint16Field, int32_t: m3_int32Field,                   \
    int32_t*: m3_int32Field, uint32_t: m3_uint32Field, uint32_t*: m3_uint32Field,                  \
    int64_t: m3_int64Field, uint64_t: m3_uint64Field, uint64_t*: m3_uint64Field,                   \
    float: m3_floatField, float*: m3_floatField, m3Vec3: m3_floatField, m3Mat3: m3_floatField,     \
    double: m3_doubleField, m3Pos3: m3_doubleField, m3Quat: m3_rotationField, char*: m3_textField)

// A stored field, then any more of m3Field's members: M3_STORED(m3Body, force, .limit = 1e20).
// The member's spelling is its name in snapshots.
#define M3_STORED(Record, member, ...)                                                             \
    {.name = #member, .type = M3_TYPE_OF(((Record*)0)->member), .offset = offsetof(Record, member),\
     .size = sizeof(((Record*)0)->member), .count = 1, __VA_ARGS__}

// What may follow the member.
#define M3_ANY .isOptional = false
#define M3_FROM(low) .hasMin = true, .min = (low)
#define M3_RANGE(low, high) M3_FROM(low), .hasMax = true, .max = (high)

#define M3_TABLE(label, Record, list)                                                              \
    {.name = (label), .fields = (list), .fieldCount = sizeof(list) / sizeof *(list),               \
     .size = sizeof(Record)}
// clang-format on

enum {
    M3_MAX_COLUMNS = 48
};

// Fields that lie side by side in both the record and the row are copied as one.
typedef struct m3Run {
    size_t offset, size;
    bool isText;
} m3Run;

typedef struct m3Table {
    const m3Schema* schema;
    m3Run runs[M3_MAX_COLUMNS];
    int32_t runCount;
} m3Table;

// Rows may have other data between them. Their number is the caller's to store.
void m3WriteTable(m3Writer* writer, const m3Schema* schema, m3Table* table);
void m3WriteRow(m3Writer* writer, const m3Table* table, const void* record);

// A row first resets the whole record. Both return false once the reader has failed.
bool m3ReadTable(m3Reader* reader, const m3Schema* schema, m3Table* table);
bool m3ReadRow(m3Reader* reader, const m3Table* table, void* record);

// Reading fills freshly reserved slots. `capacityName` is the world def's field that sizes them.
void m3WriteSlots(m3Writer* writer, const m3Slots* slots);
bool m3ReadSlots(m3Reader* reader, m3Slots* slots, const char* capacityName);

typedef void m3ItemFn(m3Writer* writer, int32_t item, const void* context);

// Writes the items below `end`. A hash takes in only the sum of the items' own hashes, and works
// out again only those that are marked, so the marks need m3ReserveHashes. An item that writes
// nothing counts for nothing.
void m3WriteItems(m3Writer* writer, m3Marks* marks, int32_t end, m3ItemFn* write,
                  const void* context);

// The same for the live objects of some slots, in two calls with room for tables between them.
void m3BeginObjects(m3Writer* writer, const m3Slots* slots);
void m3WriteObjects(m3Writer* writer, const m3Slots* slots, m3ItemFn* write, const void* context);
