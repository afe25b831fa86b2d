// mortar.vec3, and the reading of vectors from tables.
#include "lua/errors.h"
#include "lua/maths.h"
#include "lua/trig.h"
#include "lua/values.h"

typedef struct Vec3 {
    const m3LuaType* type;
    m3LuaVector value;
} Vec3;

static const m3LuaType vec3Type = {"vec3"};

bool m3LuaToComponents(lua_State* L, int index, double* components, int count) {
    static const char* const keys[] = {"x", "y", "z", "w"};
    if (lua_type(L, index) != LUA_TTABLE) {
        return false;
    }
    size_t length = m3LuaLength(L, index);
    bool valid = length == 0 || length == (size_t)count;
    for (int i = 0; i < count && valid; ++i) {
        int type = length ? m3LuaGetItem(L, index, i + 1) : m3LuaGetField(L, index, keys[i]);
        valid = type == LUA_TNUMBER;
        components[i] = m3LuaToNumber(L, -1);
        lua_pop(L, 1);
    }
    return valid;
}

int m3LuaComponentOfKey(lua_State* L, int count) {
    int64_t component = -1;
    if (lua_type(L, 2) == LUA_TSTRING) {
        size_t length = 0;
        const char* key = lua_tolstring(L, 2, &length);
        if (length == 1 && key[0] >= 'w' && key[0] <= 'z') {
            component = key[0] == 'w' ? 3 : key[0] - 'x';
        }
    } else {
        int64_t item = 0;
        component = m3LuaToInteger(L, 2, &item) && item > 0 ? item - 1 : -1;
    }
    return component < count ? (int)component : -1;
}

bool m3LuaToVector(lua_State* L, int index, m3LuaVector* vector) {
    const Vec3* object = m3LuaToObject(L, index, &vec3Type);
    if (object) {
        *vector = object->value;
        return true;
    }
    double components[3];
    if (!m3LuaToComponents(L, index, components, 3)) {
        return false;
    }
    *vector = (m3LuaVector){components[0], components[1], components[2]};
    return true;
}

m3LuaVector m3LuaCheckVector(lua_State* L, int index, const char* name) {
    m3LuaVector vector;
    if (!m3LuaToVector(L, index, &vector)) {
        m3LuaMisuse(L, "%s must be a vector of three numbers, not %s", name,
                    m3LuaDescribe(L, index));
    }
    return vector;
}

int m3LuaPushVector(lua_State* L, m3LuaVector vector) {
    Vec3* object = m3LuaNewUserdata(L, sizeof(Vec3), 0);
    *object = (Vec3){&vec3Type, vector};
    m3LuaGetRegistered(L, &vec3Type);
    lua_setmetatable(L, -2);
    return 1;
}

static m3LuaVector self(lua_State* L) {
    return m3LuaCheckVector(L, 1, "self");
}

static m3LuaVector other(lua_State* L) {
    return m3LuaCheckVector(L, 2, "the other vector");
}

static int pushNumber(lua_State* L, double number) {
    lua_pushnumber(L, number);
    return 1;
}

static int create(lua_State* L) {
    if (lua_gettop(L) == 0) {
        return m3LuaPushVector(L, (m3LuaVector){0.0, 0.0, 0.0});
    }
    if (lua_gettop(L) == 1 && lua_type(L, 1) != LUA_TNUMBER) {
        return m3LuaPushVector(L, m3LuaCheckVector(L, 1, "the argument"));
    }
    double x = m3LuaCheckAnyNumber(L, 1, "x");
    double y = m3LuaCheckAnyNumber(L, 2, "y");
    double z = m3LuaCheckAnyNumber(L, 3, "z");
    return m3LuaPushVector(L, (m3LuaVector){x, y, z});
}

static int lookUp(lua_State* L) {
    int component = m3LuaComponentOfKey(L, 3);
    if (component < 0) {
        return m3LuaIndexMethods(L);
    }
    m3LuaVector v = self(L);
    return pushNumber(L, component == 0 ? v.x : component == 1 ? v.y : v.z);
}

static m3LuaVector operand(lua_State* L, int index) {
    return m3LuaCheckVector(L, index, index == 1 ? "the left operand" : "the right operand");
}

// A number stands for itself on every axis.
static m3LuaVector factor(lua_State* L, int index) {
    if (lua_type(L, index) != LUA_TNUMBER) {
        return operand(L, index);
    }
    double number = m3LuaToNumber(L, index);
    return (m3LuaVector){number, number, number};
}

static int add(lua_State* L) {
    return m3LuaPushVector(L, m3LuaAdd(operand(L, 1), operand(L, 2)));
}

static int subtract(lua_State* L) {
    return m3LuaPushVector(L, m3LuaSubtract(operand(L, 1), operand(L, 2)));
}

static int multiply(lua_State* L) {
    m3LuaVector a = factor(L, 1);
    m3LuaVector b = factor(L, 2);
    return m3LuaPushVector(L, (m3LuaVector){a.x * b.x, a.y * b.y, a.z * b.z});
}

static int divide(lua_State* L) {
    m3LuaVector a = factor(L, 1);
    m3LuaVector b = factor(L, 2);
    return m3LuaPushVector(L, (m3LuaVector){a.x / b.x, a.y / b.y, a.z / b.z});
}

static int negate(lua_State* L) {
    return m3LuaPushVector(L, m3LuaSubtract((m3LuaVector){0.0, 0.0, 0.0}, self(L)));
}

static int equals(lua_State* L) {
    m3LuaVector a;
    m3LuaVector b;
    lua_pushboolean(L, m3LuaToVector(L, 1, &a) && m3LuaToVector(L, 2, &b) && a.x == b.x &&
                           a.y == b.y && a.z == b.z);
    return 1;
}

static int componentCount(lua_State* L) {
    lua_pushinteger(L, 3);
    return 1;
}

static int toString(lua_State* L) {
    m3LuaVector v = self(L);
    m3LuaPushFormatted(L, "vec3(%.14g, %.14g, %.14g)", v.x, v.y, v.z);
    return 1;
}

static int length(lua_State* L) {
    return pushNumber(L, m3LuaNorm(self(L)));
}

static int lengthSquared(lua_State* L) {
    m3LuaVector v = self(L);
    return pushNumber(L, m3LuaDot(v, v));
}

static int normalized(lua_State* L) {
    return m3LuaPushVector(L, m3LuaNormalize(self(L)));
}

static int dot(lua_State* L) {
    return pushNumber(L, m3LuaDot(self(L), other(L)));
}

static int cross(lua_State* L) {
    return m3LuaPushVector(L, m3LuaCross(self(L), other(L)));
}

static int distance(lua_State* L) {
    return pushNumber(L, m3LuaNorm(m3LuaSubtract(self(L), other(L))));
}

// This form gives the ends exactly at t = 0 and t = 1.
static int lerp(lua_State* L) {
    double t = m3LuaCheckAnyNumber(L, 3, "t");
    return m3LuaPushVector(L, m3LuaAdd(m3LuaScale(self(L), 1.0 - t), m3LuaScale(other(L), t)));
}

static int angleTo(lua_State* L) {
    m3LuaVector a = self(L);
    m3LuaVector b = other(L);
    return pushNumber(L, m3LuaAtan2(m3LuaNorm(m3LuaCross(a, b)), m3LuaDot(a, b)));
}

static int minimum(lua_State* L) {
    m3LuaVector a = self(L);
    m3LuaVector b = other(L);
    return m3LuaPushVector(
        L, (m3LuaVector){b.x < a.x ? b.x : a.x, b.y < a.y ? b.y : a.y, b.z < a.z ? b.z : a.z});
}

static int maximum(lua_State* L) {
    m3LuaVector a = self(L);
    m3LuaVector b = other(L);
    return m3LuaPushVector(
        L, (m3LuaVector){b.x > a.x ? b.x : a.x, b.y > a.y ? b.y : a.y, b.z > a.z ? b.z : a.z});
}

static int unpack(lua_State* L) {
    m3LuaVector v = self(L);
    lua_pushnumber(L, v.x);
    lua_pushnumber(L, v.y);
    lua_pushnumber(L, v.z);
    return 3;
}

void m3LuaOpenVec3(lua_State* L) {
    static const luaL_Reg metamethods[] = {
        {"__index", lookUp}, {"__newindex", m3LuaRefuseChange},
        {"__add", add},      {"__sub", subtract},
        {"__mul", multiply}, {"__div", divide},
        {"__unm", negate},   {"__len", componentCount},
        {"__eq", equals},    {"__tostring", toString},
        {NULL, NULL},
    };
    static const luaL_Reg methods[] = {
        {"length", length}, {"length_squared", lengthSquared},
        {"dot", dot},       {"normalized", normalized},
        {"cross", cross},   {"distance", distance},
        {"lerp", lerp},     {"angle", angleTo},
        {"min", minimum},   {"max", maximum},
        {"unpack", unpack}, {NULL, NULL},
    };
    static const luaL_Reg functions[] = {{"vec3", create}, {NULL, NULL}};
    m3LuaDefineType(L, &vec3Type, metamethods);
    m3LuaAddMethods(L, &vec3Type, methods);
    m3LuaAddFunctions(L, "mortar.", functions);
}
