// Forms: how a C type looks in Lua. One reader and one writer serve every def, argument and
// result, from the tables in generated/forms.c.
#pragma once

#include "lua/handle.h"

// A list of results no longer than this needs one engine call and no scratch block.
enum {
    m3_luaShortList = 32
};

typedef enum m3LuaFormKind {
    m3_luaBool,
    m3_luaUint8,
    m3_luaUint16,
    m3_luaInt32,
    m3_luaUint32,
    m3_luaInt64, // and uint64_t, whose bits it keeps
    m3_luaSize,
    m3_luaFloat,
    m3_luaDouble,
    m3_luaVec3,
    m3_luaPos3,
    m3_luaQuat,
    m3_luaPose,
    m3_luaCell,  // int32_t[3]
    m3_luaText,  // const char*
    m3_luaChars, // char[]; only pushed
    m3_luaEnum,
    m3_luaHandle,
    m3_luaRecord,
    m3_luaCustom,
} m3LuaFormKind;

typedef enum m3LuaFieldKind {
    m3_luaValueField,
    m3_luaListField,   // a pointer, with its int32_t count at `otherOffset`
    m3_luaMaybeField,  // pushed only if the bool at `otherOffset` is set
    m3_luaMergedField, // a record whose fields share its parent's table
    m3_luaExtraField,  // a known key that the record's `read`, or the caller, reads
} m3LuaFieldKind;

typedef struct m3LuaField {
    const char* name;
    m3LuaFieldKind kind;
    const struct m3LuaForm* form;
    size_t offset;
    size_t otherOffset;
} m3LuaField;

typedef void m3LuaReadFn(const m3LuaCall* call, int index, const char* name, void* value);
typedef void m3LuaPushFn(const m3LuaCall* call, const void* value);

typedef struct m3LuaForm {
    m3LuaFormKind kind;
    size_t size;
    const char* const* words;      // an enum's, ending with null
    const m3LuaHandleKind* handle; // an id's
    const m3LuaField* fields;      // a record's, ending with a null name
    m3LuaReadFn* read;             // all of a custom form's reading; the end of a record's
    m3LuaPushFn* push;             // likewise; a record's table is on top
} m3LuaForm;

// Overwrites `value`, but of a record only the fields that the table has. Lists are read into
// blocks that are left on the stack, and texts are borrowed, so both last until the call returns.
void m3LuaRead(const m3LuaCall* call, int index, const char* name, const m3LuaForm* form,
               void* value);

// As m3LuaRead, but nil leaves `value` as it is.
void m3LuaReadOptional(const m3LuaCall* call, int index, const char* name, const m3LuaForm* form,
                       void* value);

// Reads a call's table of named arguments. Nil is replaced with an empty table.
void m3LuaReadTable(const m3LuaCall* call, int index, const m3LuaForm* form, void* value);

// Pushes a list of a record's keys.
void m3LuaPushFieldNames(lua_State* L, const m3LuaForm* form);

const void* m3LuaReadList(const m3LuaCall* call, int index, const char* name, const m3LuaForm* form,
                          int32_t* count);

// Both return 1.
int m3LuaPush(const m3LuaCall* call, const m3LuaForm* form, const void* value);
int m3LuaPushList(const m3LuaCall* call, const m3LuaForm* form, const void* values, int32_t count);
