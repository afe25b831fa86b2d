#include "lua/form.h"

#include "lua/errors.h"
#include "lua/values.h"

#include <stdio.h>
#include <string.h>

// Enough for any one level of reading or pushing, the wording of an error included.
enum {
    stackRoom = 16
};

// Adds the field's place to `offset`.
static const m3LuaField* findField(const m3LuaForm* form, const char* name, size_t* offset) {
    for (const m3LuaField* field = form->fields; field->name; ++field) {
        if (field->kind == m3_luaMergedField) {
            const m3LuaField* inner = findField(field->form, name, offset);
            if (inner) {
                *offset += field->offset;
                return inner;
            }
        } else if (field->name[0] == name[0] && strcmp(field->name, name) == 0) {
            return field;
        }
    }
    return NULL;
}

static void appendFieldNames(lua_State* L, const m3LuaForm* form) {
    for (const m3LuaField* field = form->fields; field->name; ++field) {
        if (field->kind == m3_luaMergedField) {
            appendFieldNames(L, field->form);
        } else {
            lua_pushstring(L, field->name);
            m3LuaSetItem(L, -2, (int64_t)m3LuaLength(L, -2) + 1);
        }
    }
}

void m3LuaPushFieldNames(lua_State* L, const m3LuaForm* form) {
    lua_newtable(L);
    appendFieldNames(L, form);
}

static _Noreturn void refuseKey(lua_State* L, int key, const char* name, const m3LuaForm* form) {
    const char* given = m3LuaDescribe(L, key);
    if (lua_type(L, key) != LUA_TSTRING) {
        m3LuaMisuse(L, "%s takes named fields, but has the key %s", name, given);
    }
    m3LuaPushFieldNames(L, form);
    m3LuaMisuse(L, "%s has the unknown field %s%s", name, given,
                m3LuaSuggest(L, lua_tostring(L, key)));
}

static void readField(const m3LuaCall* call, int index, const m3LuaField* field, char* record) {
    if (field->kind == m3_luaListField) {
        int32_t* count = (int32_t*)(record + field->otherOffset);
        *(const void**)(record + field->offset) =
            m3LuaReadList(call, index, field->name, field->form, count);
    } else if (field->kind != m3_luaExtraField) {
        m3LuaRead(call, index, field->name, field->form, record + field->offset);
    }
}

static void finishRecord(const m3LuaCall* call, int index, const char* name, const m3LuaForm* form,
                         char* record) {
    for (const m3LuaField* field = form->fields; field->name; ++field) {
        if (field->kind == m3_luaMergedField) {
            finishRecord(call, index, name, field->form, record + field->offset);
        }
    }
    if (form->read) {
        form->read(call, index, name, record);
    }
}

static void readRecord(const m3LuaCall* call, int index, const char* name, const m3LuaForm* form,
                       char* record) {
    lua_State* L = call->L;
    if (lua_type(L, index) != LUA_TTABLE) {
        m3LuaMisuse(L, "%s must be a table, not %s", name, m3LuaDescribe(L, index));
    }
    luaL_checkstack(L, stackRoom, name);
    lua_pushnil(L);
    while (lua_next(L, index)) {
        int value = lua_gettop(L);
        int key = value - 1;
        size_t offset = 0;
        bool named = lua_type(L, key) == LUA_TSTRING;
        const m3LuaField* field = named ? findField(form, lua_tostring(L, key), &offset) : NULL;
        if (!field) {
            refuseKey(L, key, name, form);
        }
        readField(call, value, field, record + offset);
        if (lua_gettop(L) == value) {
            lua_pop(L, 1);
        } else {
            luaL_checkstack(L, stackRoom, name);
            lua_pushvalue(L, key); // over the blocks that the field left
        }
    }
    finishRecord(call, index, name, form, record);
}

void m3LuaRead(const m3LuaCall* call, int index, const char* name, const m3LuaForm* form,
               void* value) {
    lua_State* L = call->L;
    switch (form->kind) {
    case m3_luaBool:
        *(bool*)value = m3LuaCheckBool(L, index, name);
        break;
    case m3_luaUint8:
        *(uint8_t*)value = (uint8_t)m3LuaCheckInteger(L, index, name, 0, UINT8_MAX);
        break;
    case m3_luaUint16:
        *(uint16_t*)value = (uint16_t)m3LuaCheckInteger(L, index, name, 0, UINT16_MAX);
        break;
    case m3_luaInt32:
        *(int32_t*)value = m3LuaCheckInt32(L, index, name);
        break;
    case m3_luaUint32:
        *(uint32_t*)value = (uint32_t)m3LuaCheckInteger(L, index, name, 0, UINT32_MAX);
        break;
    case m3_luaInt64:
        *(uint64_t*)value = m3LuaCheckBits(L, index, name);
        break;
    case m3_luaFloat:
        *(float*)value = m3LuaCheckFloat(L, index, name);
        break;
    case m3_luaDouble:
        *(double*)value = m3LuaCheckDouble(L, index, name);
        break;
    case m3_luaVec3:
        *(m3Vec3*)value = m3LuaCheckVec3(L, index, name);
        break;
    case m3_luaPos3:
        *(m3Pos3*)value = m3LuaCheckPos3(L, index, name);
        break;
    case m3_luaQuat:
        *(m3Quat*)value = m3LuaCheckQuat(L, index, name);
        break;
    case m3_luaCell:
        m3LuaCheckCell(L, index, name, value);
        break;
    case m3_luaText:
        *(const char**)value = m3LuaCheckText(L, index, name);
        break;
    case m3_luaEnum:
        *(int*)value = m3LuaCheckChoice(L, index, name, form->words);
        break;
    case m3_luaHandle:
        m3LuaCheckHandle(call, index, name, form->handle, value);
        break;
    case m3_luaRecord:
        readRecord(call, m3LuaAbsolute(L, index), name, form, value);
        break;
    case m3_luaCustom:
        form->read(call, m3LuaAbsolute(L, index), name, value);
        break;
    case m3_luaSize:
    case m3_luaPose:
    case m3_luaChars:
        m3LuaMisuse(L, "%s is read-only", name);
    }
}

void m3LuaReadOptional(const m3LuaCall* call, int index, const char* name, const m3LuaForm* form,
                       void* value) {
    if (!lua_isnoneornil(call->L, index)) {
        m3LuaRead(call, index, name, form, value);
    }
}

void m3LuaReadTable(const m3LuaCall* call, int index, const m3LuaForm* form, void* value) {
    if (lua_isnil(call->L, index)) {
        lua_newtable(call->L);
        lua_replace(call->L, index);
    }
    readRecord(call, index, "the argument", form, value);
}

const void* m3LuaReadList(const m3LuaCall* call, int index, const char* name, const m3LuaForm* form,
                          int32_t* count) {
    lua_State* L = call->L;
    *count = m3LuaCheckList(L, index, name);
    char* values = m3LuaPushScratch(L, (size_t)*count, form->size);
    memset(values, 0, (size_t)*count * form->size); // for the fields that a record leaves out
    char itemName[64];
    (void)snprintf(itemName, sizeof(itemName), "each of %s", name);
    for (int32_t i = 0; i < *count; ++i) {
        m3LuaGetItem(L, index, i + 1);
        int item = lua_gettop(L);
        m3LuaRead(call, item, itemName, form, values + (size_t)i * form->size);
        lua_remove(L, item);
    }
    return values;
}

static void pushRecord(const m3LuaCall* call, const m3LuaForm* form, const char* record) {
    lua_State* L = call->L;
    luaL_checkstack(L, stackRoom, NULL);
    int count = 0;
    while (form->fields[count].name) {
        count += 1;
    }
    lua_createtable(L, 0, count);
    for (const m3LuaField* field = form->fields; field->name; ++field) {
        const char* value = record + field->offset;
        const char* other = record + field->otherOffset;
        if (field->kind == m3_luaListField) {
            m3LuaPushList(call, field->form, *(const void* const*)value, *(const int32_t*)other);
        } else if (field->kind == m3_luaValueField ||
                   (field->kind == m3_luaMaybeField && *(const bool*)other)) {
            m3LuaPush(call, field->form, value);
        } else {
            continue;
        }
        lua_setfield(L, -2, field->name);
    }
    if (form->push) {
        form->push(call, record);
    }
}

int m3LuaPush(const m3LuaCall* call, const m3LuaForm* form, const void* value) {
    lua_State* L = call->L;
    switch (form->kind) {
    case m3_luaBool:
        lua_pushboolean(L, *(const bool*)value);
        break;
    case m3_luaUint8:
        lua_pushinteger(L, *(const uint8_t*)value);
        break;
    case m3_luaUint16:
        lua_pushinteger(L, *(const uint16_t*)value);
        break;
    case m3_luaInt32:
        lua_pushinteger(L, *(const int32_t*)value);
        break;
    case m3_luaUint32:
        lua_pushinteger(L, *(const uint32_t*)value);
        break;
    case m3_luaInt64:
        m3LuaPushBits(L, *(const int64_t*)value);
        break;
    case m3_luaSize:
        lua_pushinteger(L, (lua_Integer)(*(const size_t*)value));
        break;
    case m3_luaFloat:
        lua_pushnumber(L, *(const float*)value);
        break;
    case m3_luaDouble:
        lua_pushnumber(L, *(const double*)value);
        break;
    case m3_luaVec3:
        return m3LuaPushVec3(L, *(const m3Vec3*)value);
    case m3_luaPos3:
        return m3LuaPushVector(L, *(const m3Pos3*)value);
    case m3_luaQuat:
        return m3LuaPushQuat(L, *(const m3Quat*)value);
    case m3_luaPose:
        return m3LuaPushTransform(L, m3LuaWidenPose(*(const m3Pose*)value));
    case m3_luaCell:
        return m3LuaPushCell(L, value);
    case m3_luaText:
        lua_pushstring(L, *(const char* const*)value);
        break;
    case m3_luaChars:
        lua_pushstring(L, value);
        break;
    case m3_luaEnum:
        lua_pushstring(L, form->words[*(const int*)value]);
        break;
    case m3_luaHandle:
        m3LuaPushHandle(call, form->handle, value);
        break;
    case m3_luaRecord:
        pushRecord(call, form, value);
        break;
    case m3_luaCustom:
        form->push(call, value);
        break;
    }
    return 1;
}

int m3LuaPushList(const m3LuaCall* call, const m3LuaForm* form, const void* values, int32_t count) {
    luaL_checkstack(call->L, stackRoom, NULL);
    lua_createtable(call->L, count, 0);
    for (int32_t i = 0; i < count; ++i) {
        m3LuaPush(call, form, (const char*)values + (size_t)i * form->size);
        m3LuaSetItem(call->L, -2, i + 1);
    }
    return 1;
}
