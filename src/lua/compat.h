// The calls that differ between Lua 5.4 and LuaJIT. The rest of the binding uses only these and
// what both have, but for the folders scene and sandbox, which are built for 5.4 alone.
#pragma once

#include <lauxlib.h>
#include <lua.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Pushes a userdata that can keep `linkCount` Lua values alive, numbered from 1.
static inline void* m3LuaNewUserdata(lua_State* L, size_t size, int linkCount);

// Each Get pushes a value and returns its type, and each Set pops one. All are raw: no script runs
// between a call's checks and its work.
static inline int m3LuaGetLink(lua_State* L, int index, int link);
static inline void m3LuaSetLink(lua_State* L, int index, int link);
static inline int m3LuaGetItem(lua_State* L, int index, int64_t item);
static inline void m3LuaSetItem(lua_State* L, int index, int64_t item);
static inline int m3LuaGetRegistered(lua_State* L, const void* key);
static inline void m3LuaSetRegistered(lua_State* L, const void* key);

static inline int m3LuaAbsolute(lua_State* L, int index);
static inline size_t m3LuaLength(lua_State* L, int index);

// False unless the value is a number with an exact 64-bit integer form.
static inline bool m3LuaToInteger(lua_State* L, int index, int64_t* integer);

// Pushes an integer that may need all of its 64 bits.
static inline void m3LuaPushBits(lua_State* L, int64_t bits);

static inline void m3LuaPushPreloadTable(lua_State* L);
static inline bool m3LuaIsCollecting(lua_State* L);

// True inside every finalizer, and perhaps at other times.
static inline bool m3LuaIsFinalizing(lua_State* L);

// Pops a name and a function, and pushes one that calls it and lets it yield. Its first upvalue is
// the name, and it is in C or has the source M3_LUA_WRAPPER_SOURCE.
static inline void m3LuaWrapFunction(lua_State* L);
#define M3_LUA_WRAPPER_SOURCE "=[mortar]"

#if LUA_VERSION_NUM >= 504
#include "lua/compat_54.h"
#elif LUA_VERSION_NUM == 501 && __has_include(<luajit.h>)
#include "lua/compat_jit.h"
#else
#error "The binding needs Lua 5.4 or LuaJIT 2.1."
#endif

static inline int m3LuaGetField(lua_State* L, int index, const char* name) {
    index = m3LuaAbsolute(L, index);
    lua_pushstring(L, name);
    lua_rawget(L, index);
    return lua_type(L, -1);
}

// With i = 0, `-i` is 0 in Lua 5.4 and -0.0 in LuaJIT, which has no integers. Reading both as 0
// gives a script one hash under both.
static inline double m3LuaToNumber(lua_State* L, int index) {
    double number = lua_tonumber(L, index);
    return number == 0.0 ? 0.0 : number;
}
