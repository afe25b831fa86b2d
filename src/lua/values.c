#include "lua/values.h"

#include "lua/errors.h"

#include <float.h>
#include <inttypes.h>
#include <string.h>

double m3LuaCheckAnyNumber(lua_State* L, int index, const char* name) {
    if (lua_type(L, index) != LUA_TNUMBER) {
        m3LuaMisuse(L, "%s must be a number, not %s", name, m3LuaDescribe(L, index));
    }
    return m3LuaToNumber(L, index);
}

static void checkMagnitude(lua_State* L, double number, double largest, const char* name) {
    if (isnan(number)) {
        m3LuaMisuse(L, "%s must not be NaN", name);
    }
    if (fabs(number) > largest) {
        m3LuaMisuse(L, "%s is out of range: %g is past every limit", name, number);
    }
}

// A number too small for a float keeps its sign and stays off zero, so that the engine's range
// check sees the side of zero that the script gave.
static float narrow(lua_State* L, double number, const char* name) {
    checkMagnitude(L, number, FLT_MAX, name);
    if (number != 0.0 && fabs(number) < FLT_TRUE_MIN) {
        return number < 0.0 ? -FLT_TRUE_MIN : FLT_TRUE_MIN;
    }
    return (float)number;
}

double m3LuaCheckDouble(lua_State* L, int index, const char* name) {
    double number = m3LuaCheckAnyNumber(L, index, name);
    checkMagnitude(L, number, DBL_MAX, name);
    return number;
}

float m3LuaCheckFloat(lua_State* L, int index, const char* name) {
    return narrow(L, m3LuaCheckAnyNumber(L, index, name), name);
}

int64_t m3LuaCheckInteger(lua_State* L, int index, const char* name, int64_t min, int64_t max) {
    int64_t integer = 0;
    if (!m3LuaToInteger(L, index, &integer) || integer < min || integer > max) {
        m3LuaMisuse(L, "%s must be a whole number from %" PRId64 " to %" PRId64 ", not %s", name,
                    min, max, m3LuaDescribe(L, index));
    }
    return integer;
}

int32_t m3LuaCheckInt32(lua_State* L, int index, const char* name) {
    int64_t integer = 0;
    if (!m3LuaToInteger(L, index, &integer)) {
        m3LuaMisuse(L, "%s must be a whole number, not %s", name, m3LuaDescribe(L, index));
    }
    if (integer < INT32_MIN || integer > INT32_MAX) {
        m3LuaMisuse(L, "%s is out of range: %" PRId64 " is past every limit", name, integer);
    }
    return (int32_t)integer;
}

bool m3LuaCheckBool(lua_State* L, int index, const char* name) {
    if (lua_type(L, index) != LUA_TBOOLEAN) {
        m3LuaMisuse(L, "%s must be true or false, not %s", name, m3LuaDescribe(L, index));
    }
    return lua_toboolean(L, index);
}

uint64_t m3LuaCheckBits(lua_State* L, int index, const char* name) {
    int64_t integer = 0;
    if (!m3LuaToInteger(L, index, &integer)) {
        m3LuaMisuse(L, "%s must be a 64-bit integer, not %s", name, m3LuaDescribe(L, index));
    }
    return (uint64_t)integer;
}

const char* m3LuaCheckBytes(lua_State* L, int index, const char* name, size_t* size) {
    if (lua_type(L, index) != LUA_TSTRING) {
        m3LuaMisuse(L, "%s must be a string, not %s", name, m3LuaDescribe(L, index));
    }
    return lua_tolstring(L, index, size);
}

const char* m3LuaCheckText(lua_State* L, int index, const char* name) {
    size_t size = 0;
    const char* text = m3LuaCheckBytes(L, index, name, &size);
    if (strlen(text) != size) {
        m3LuaMisuse(L, "%s must not hold a zero byte", name);
    }
    return text;
}

int m3LuaCheckChoice(lua_State* L, int index, const char* name, const char* const* choices) {
    const char* text = m3LuaCheckText(L, index, name);
    for (int i = 0; choices[i]; ++i) {
        if (strcmp(text, choices[i]) == 0) {
            return i;
        }
    }
    const char* given = m3LuaDescribe(L, index);
    lua_newtable(L);
    for (int i = 0; choices[i]; ++i) {
        lua_pushstring(L, choices[i]);
        lua_rawseti(L, -2, i + 1);
    }
    m3LuaMisuse(L, "unknown %s %s%s", name, given, m3LuaSuggest(L, text));
}

m3Pos3 m3LuaCheckPos3(lua_State* L, int index, const char* name) {
    m3LuaVector v = m3LuaCheckVector(L, index, name);
    checkMagnitude(L, v.x, DBL_MAX, name);
    checkMagnitude(L, v.y, DBL_MAX, name);
    checkMagnitude(L, v.z, DBL_MAX, name);
    return v;
}

m3Vec3 m3LuaCheckVec3(lua_State* L, int index, const char* name) {
    m3LuaVector v = m3LuaCheckVector(L, index, name);
    return (m3Vec3){narrow(L, v.x, name), narrow(L, v.y, name), narrow(L, v.z, name)};
}

m3Quat m3LuaCheckQuat(lua_State* L, int index, const char* name) {
    m3LuaRotation q = m3LuaCheckRotation(L, index, name);
    return (m3Quat){narrow(L, q.x, name), narrow(L, q.y, name), narrow(L, q.z, name),
                    narrow(L, q.w, name)};
}

void m3LuaCheckCell(lua_State* L, int index, const char* name, int32_t cell[3]) {
    m3LuaVector v = m3LuaCheckVector(L, index, name);
    const double components[] = {v.x, v.y, v.z};
    for (int axis = 0; axis < 3; ++axis) {
        checkMagnitude(L, components[axis], INT32_MAX, name);
        if (floor(components[axis]) != components[axis]) {
            m3LuaMisuse(L, "%s must be whole cell coordinates, not %.14g", name, components[axis]);
        }
        cell[axis] = (int32_t)components[axis];
    }
}

int32_t m3LuaCheckList(lua_State* L, int index, const char* name) {
    if (lua_type(L, index) != LUA_TTABLE) {
        m3LuaMisuse(L, "%s must be a list, not %s", name, m3LuaDescribe(L, index));
    }
    index = m3LuaAbsolute(L, index);
    size_t count = 0;
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
        count += 1;
    }
    if (count != m3LuaLength(L, index) || count > INT32_MAX) {
        m3LuaMisuse(L, "%s must be a list, with no named keys and no holes", name);
    }
    return (int32_t)count;
}

void* m3LuaPushScratch(lua_State* L, size_t count, size_t itemSize) {
    return m3LuaNewUserdata(L, count * itemSize, 0);
}

int m3LuaPushVec3(lua_State* L, m3Vec3 vector) {
    return m3LuaPushVector(L, m3LuaWiden(vector));
}

int m3LuaPushQuat(lua_State* L, m3Quat rotation) {
    return m3LuaPushRotation(L, m3LuaWidenQuat(rotation));
}

int m3LuaPushCell(lua_State* L, const int32_t cell[3]) {
    return m3LuaPushVector(L, (m3LuaVector){cell[0], cell[1], cell[2]});
}

int m3LuaPushTrue(lua_State* L) {
    lua_pushboolean(L, true);
    return 1;
}

bool m3LuaHasField(lua_State* L, int index, const char* name) {
    bool present = m3LuaGetField(L, index, name) != LUA_TNIL;
    lua_pop(L, 1);
    return present;
}

void m3LuaPushWeakTable(lua_State* L, const char* mode) {
    lua_newtable(L);
    lua_newtable(L);
    lua_pushstring(L, mode);
    lua_setfield(L, -2, "__mode");
    lua_setmetatable(L, -2);
}
