// Checking a record against its schema.
//
// A float is judged in this order: a NaN is invalid, an infinity is past every limit, then come its
// domain and its limit. An error is written at the innermost fault, and named on the way out.
#include "world/schema.h"

#include <float.h>
#include <math.h>

#include "world/world.h"

// How far a rotation's squared length may be from 1: enough for two typed decimals.
#define ROTATION_TOLERANCE 0.02f

size_t m3ScalarSize(m3FieldType type) {
    switch (type) {
    case m3_uint16Field:
        return 2;
    case m3_int32Field:
    case m3_uint32Field:
    case m3_floatField:
    case m3_rotationField:
        return 4;
    case m3_int64Field:
    case m3_uint64Field:
    case m3_doubleField:
        return 8;
    case m3_sizeField:
        return sizeof(size_t);
    default:
        return 1;
    }
}

double m3ScalarValue(m3FieldType type, const void* scalar) {
    switch (type) {
    case m3_uint16Field:
        return *(const uint16_t*)scalar;
    case m3_int32Field:
        return *(const int32_t*)scalar;
    case m3_uint32Field:
        return *(const uint32_t*)scalar;
    case m3_int64Field:
        return (double)*(const int64_t*)scalar;
    case m3_uint64Field:
        return (double)*(const uint64_t*)scalar;
    case m3_sizeField:
        return (double)*(const size_t*)scalar;
    case m3_floatField:
    case m3_rotationField:
        return *(const float*)scalar;
    case m3_doubleField:
        return *(const double*)scalar;
    default:
        return *(const uint8_t*)scalar;
    }
}

void* m3FieldElements(const m3Field* field, const void* record) {
    void* place = (char*)record + field->offset;
    if (field->form != m3_inlineForm) {
        memcpy(&place, place, sizeof place);
    }
    return place;
}

size_t m3FieldCount(const m3Field* field, const void* record) {
    if (!field->countField) {
        return field->count;
    }
    const void* count = m3FieldElements(field->countField, record);
    if (field->countField->type == m3_sizeField) {
        return *(const size_t*)count;
    }
    return (size_t)m3MaxInt(*(const int32_t*)count, 0);
}

void m3ResetRecord(const m3Schema* schema, void* record) {
    if (schema->defaults) {
        memcpy(record, schema->defaults, schema->size);
    } else {
        memset(record, 0, schema->size);
    }
}

static m3Result checkNumber(const m3Field* field, double value, m3Error* error) {
    if (isnan(value)) {
        return m3Fail(error, m3_errorInvalid, "is NaN");
    }
    if (isinf(value)) {
        return m3Fail(error, m3_errorLimit, "is infinite");
    }
    if (field->hasMin && (field->excludesMin ? value <= field->min : value < field->min)) {
        return m3Fail(error, m3_errorInvalid, "is %g, but must be %s %g", value,
                      field->excludesMin ? "above" : "at least", field->min);
    }
    if (field->hasMax && value > field->max) {
        return m3Fail(error, m3_errorInvalid, "is %g, but must be at most %g", value, field->max);
    }
    if (field->limit > 0.0 && fabs(value) > field->limit) {
        return m3Fail(error, m3_errorLimit, "is %g, past the limit of %g", value, field->limit);
    }
    if (field->type == m3_boolField && value > 1.0) {
        return m3Fail(error, m3_errorInvalid, "is neither true nor false");
    }
    return m3_success;
}

static m3Result checkScalars(const m3Field* field, const char* element, m3Error* error) {
    size_t step = m3ScalarSize(field->type);
    for (size_t at = 0; at < field->size; at += step) {
        m3Result result = checkNumber(field, m3ScalarValue(field->type, element + at), error);
        if (result != m3_success) {
            if (field->size > step && field->size <= 4 * step) {
                m3Error_Within(error, "%c", "xyzw"[at / step]);
            }
            return result;
        }
    }
    return m3_success;
}

static m3Result checkRotation(const m3Field* field, const m3Quat* rotation, m3Error* error) {
    m3Result result = checkScalars(field, (const char*)rotation, error);
    float squared = m3DotQuat(*rotation, *rotation);
    bool isAbsent = field->isOptional && squared == 0.0f;
    if (result == m3_success && m3Abs(squared - 1.0f) > ROTATION_TOLERANCE && !isAbsent) {
        return m3Fail(error, m3_errorInvalid, "has length %g, but a rotation has length 1",
                      (double)sqrtf(squared));
    }
    return result;
}

// The bytes of the character that starts here, or zero if it is not well formed (RFC 3629).
static size_t characterLength(const uint8_t* at) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    if (*at < 0x80) {
        return 1;
    }
    size_t length = *at < 0xc0 ? 0 : *at < 0xe0 ? 2 : *at < 0xf0 ? 3 : *at < 0xf8 ? 4 : 0;
    uint32_t code = *at & (0x7fu >> length);
    for (size_t i = 1; i < length; ++i) {
        if ((at[i] & 0xc0) != 0x80) {
            return 0;
        }
        code = code << 6 | (at[i] & 0x3fu);
    }
    bool isSurrogate = code >= 0xd800 && code <= 0xdfff;
    return code < least[length] || code > 0x10ffff || isSurrogate ? 0 : length;
}

static m3Result checkText(const m3Field* field, const uint8_t* text, m3Error* error) {
    for (size_t at = 0; text[at] != 0;) {
        size_t length = characterLength(text + at);
        if (length == 0) {
            return m3Fail(error, m3_errorInvalid, "is not UTF-8");
        }
        at += length;
        if (field->hasMax && (double)at > field->max) {
            return m3Fail(error, m3_errorInvalid, "is longer than %g bytes", field->max);
        }
    }
    return m3_success;
}

static m3Result checkId(const m3World* world, const m3Field* field, const void* element,
                        m3Error* error) {
    m3BodyId id; // every kind has this layout
    memcpy(&id, element, sizeof id);
    const m3Slots* slots = m3SlotsOf(world, (m3IdKind)field->idKind);
    if (field->isUnchecked || m3Slots_Find(slots, id.index1, id.generation) != M3_NONE) {
        return m3_success;
    }
    return m3Fail(error, m3_errorStale, "%s",
                  id.index1 == 0 ? "is the null id" : "is stale: it names nothing in this world");
}

static m3Result checkElement(const m3World* world, const m3Field* field, const void* element,
                             m3Error* error) {
    switch (field->type) {
    case m3_rotationField:
        return checkRotation(field, element, error);
    case m3_textField:
        return checkText(field, element, error);
    case m3_idField:
        return checkId(world, field, element, error);
    case m3_recordField:
        return m3CheckRecord(world, field->record, element, error);
    default:
        return checkScalars(field, element, error);
    }
}

// Results are not read, and some types have no value that is wrong.
static bool canBeWrong(const m3Field* field) {
    if (field->form == m3_outForm || field->form == m3_outListForm) {
        return false;
    }
    switch (field->type) {
    case m3_uint8Field:
    case m3_uint16Field:
    case m3_int32Field:
    case m3_uint32Field:
    case m3_int64Field:
    case m3_uint64Field:
    case m3_sizeField:
    case m3_opaqueField:
        return field->hasMin || field->hasMax || field->limit > 0.0;
    default:
        return true;
    }
}

static m3Result checkField(const m3World* world, const m3Field* field, const void* record,
                           m3Error* error) {
    const char* elements = m3FieldElements(field, record);
    size_t count = m3FieldCount(field, record);
    m3Result result = m3_success;
    if (!elements) {
        if (count > 0 && !field->isOptional) {
            result = m3Fail(error, m3_errorInvalid, "is null");
        }
    } else if (canBeWrong(field)) {
        for (size_t i = 0; i < count && result == m3_success; ++i) {
            result = checkElement(world, field, elements + i * field->size, error);
            if (result != m3_success && (field->countField || count > 1)) {
                m3Error_Within(error, "[%zu]", i);
            }
        }
    }
    if (result != m3_success) {
        m3Error_Within(error, "%s", field->name);
    }
    return result;
}

// Most of what is checked is floats that are right. This sees that quickly, and names no fault.
static bool holdsGoodFloats(const m3Field* field, const void* record) {
    if (field->type != m3_floatField || field->form != m3_inlineForm || field->excludesMin) {
        return false;
    }
    double high = field->limit > 0.0 ? field->limit : (double)FLT_MAX;
    double low = field->hasMin ? m3MaxDouble(field->min, -high) : -high;
    high = field->hasMax ? m3MinDouble(field->max, high) : high;

    const float* values = (const float*)((const char*)record + field->offset);
    bool areGood = true;
    for (size_t i = 0; i < field->size * field->count / sizeof *values; ++i) {
        areGood &= (double)values[i] >= low && (double)values[i] <= high;
    }
    return areGood;
}

m3Result m3CheckRecord(const m3World* world, const m3Schema* schema, const void* record,
                       m3Error* error) {
    size_t cookie = schema->cookieOffset;
    if (cookie > 0 && memcmp((const char*)record + cookie, (const char*)schema->defaults + cookie,
                             sizeof(uint32_t)) != 0) {
        return m3Fail(error, m3_errorInvalid, "did not come from m3Default%s", schema->name + 2);
    }
    m3Result result = m3_success;
    for (int32_t i = 0; i < schema->fieldCount && result == m3_success; ++i) {
        const m3Field* field = &schema->fields[i];
        if (field->countField) {
            result = checkField(world, field->countField, record, error);
        }
        if (result == m3_success && !holdsGoodFloats(field, record)) {
            result = checkField(world, field, record, error);
        }
    }
    return result;
}
