// The functions of `math` that differ between C libraries, and the `^` operator.
#include "lua/sandbox/powers.h"
#include "lua/sandbox/sandbox.h"
#include "lua/trig.h"

#include <math.h>

static int give(lua_State* L, double result) {
    lua_pushnumber(L, result);
    return 1;
}

static int sine(lua_State* L) {
    return give(L, m3LuaSinCosOf(luaL_checknumber(L, 1)).sin);
}

static int cosine(lua_State* L) {
    return give(L, m3LuaSinCosOf(luaL_checknumber(L, 1)).cos);
}

static int tangent(lua_State* L) {
    m3LuaSinCos turn = m3LuaSinCosOf(luaL_checknumber(L, 1));
    return give(L, turn.sin / turn.cos);
}

static int arcSine(lua_State* L) {
    double x = luaL_checknumber(L, 1);
    return give(L, m3LuaAtan2(x, sqrt((1.0 - x) * (1.0 + x))));
}

static int arcCosine(lua_State* L) {
    double x = luaL_checknumber(L, 1);
    return give(L, m3LuaAtan2(sqrt((1.0 - x) * (1.0 + x)), x));
}

static int arcTangent(lua_State* L) {
    double y = luaL_checknumber(L, 1), x = luaL_optnumber(L, 2, 1.0);
    if (isinf(y) && isinf(x)) {
        return give(L, m3LuaAtan2(copysign(1.0, y), copysign(1.0, x)));
    }
    return give(L, m3LuaAtan2(y, x));
}

static int exponential(lua_State* L) {
    return give(L, m3LuaExp(luaL_checknumber(L, 1)));
}

static int logarithm(lua_State* L) {
    double x = luaL_checknumber(L, 1);
    return give(L, lua_isnoneornil(L, 2) ? m3LuaLog(x) : m3LuaLogInBase(x, luaL_checknumber(L, 2)));
}

static int power(lua_State* L) {
    return give(L, m3LuaPow(luaL_checknumber(L, 1), luaL_checknumber(L, 2)));
}

// ---- The operator ----
//
// The virtual machine calls C's pow, so scripts are compiled with `a ^ b` as `(true ^ a) ^ b` (see
// builtin/sandbox/source.lua). The first `^` wraps a number, and the second finds the wrapper's
// metamethod. Any other value passes through, and keeps its own.

static int wrapBase(lua_State* L) {
    if (!lua_isboolean(L, 1)) {
        return luaL_error(L, "attempt to perform arithmetic on a boolean value");
    }
    if (lua_isnumber(L, 2)) {
        lua_newuserdatauv(L, 0, 1);
        lua_pushvalue(L, 2);
        lua_setiuservalue(L, -2, 1);
        lua_pushvalue(L, lua_upvalueindex(1));
        lua_setmetatable(L, -2);
    }
    return 1;
}

static int raiseBase(lua_State* L) {
    lua_getiuservalue(L, 1, 1);
    lua_replace(L, 1);
    if (lua_isnumber(L, 2)) {
        return power(L);
    }
    if (!lua_isstring(L, 2) && !lua_isboolean(L, 2) &&
        luaL_getmetafield(L, 2, "__pow") != LUA_TNIL) {
        lua_insert(L, 1);
        lua_call(L, 2, 1);
        return 1;
    }
    return luaL_error(L, "attempt to perform arithmetic on a %s value", luaL_typename(L, 2));
}

static void defineOperator(lua_State* L) {
    lua_pushboolean(L, true);
    lua_newtable(L);
    lua_newtable(L);
    lua_pushcfunction(L, raiseBase);
    lua_setfield(L, -2, "__pow");
    lua_pushcclosure(L, wrapBase, 1);
    lua_setfield(L, -2, "__pow");
    lua_setmetatable(L, -2);
    lua_pop(L, 1);
}

void m3Sandbox_OpenMath(lua_State* L) {
    static const luaL_Reg functions[] = {
        {"sin", sine},        {"cos", cosine},      {"tan", tangent},      {"asin", arcSine},
        {"acos", arcCosine},  {"atan", arcTangent}, {"atan2", arcTangent}, {"pow", power},
        {"exp", exponential}, {"log", logarithm},   {NULL, NULL},
    };
    luaL_newlib(L, functions);
    lua_setfield(L, -2, "math");
    defineOperator(L);
}
