// The half of lua/compat.h for LuaJIT.
#pragma once

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// What lua_type gives for a value of the FFI. The public headers do not name it.
#define M3_LUA_CDATA 10

// The links are the items of its environment.
static inline void* m3LuaNewUserdata(lua_State* L, size_t size, int linkCount) {
    void* block = lua_newuserdata(L, size);
    if (linkCount > 0) {
        lua_createtable(L, linkCount, 0);
        lua_setfenv(L, -2);
    }
    return block;
}

static inline int m3LuaGetLink(lua_State* L, int index, int link) {
    lua_getfenv(L, index);
    lua_rawgeti(L, -1, link);
    lua_remove(L, -2);
    return lua_type(L, -1);
}

static inline void m3LuaSetLink(lua_State* L, int index, int link) {
    lua_getfenv(L, index);
    lua_insert(L, -2);
    lua_rawseti(L, -2, link);
    lua_pop(L, 1);
}

static inline int m3LuaAbsolute(lua_State* L, int index) {
    return index > 0 || index <= LUA_REGISTRYINDEX ? index : lua_gettop(L) + 1 + index;
}

static inline size_t m3LuaLength(lua_State* L, int index) {
    return lua_type(L, index) == LUA_TNUMBER ? 0 : lua_objlen(L, index); // it would make a string
}

// Two integers that round to one number must still be two keys.
static inline void m3LuaPushKey(lua_State* L, int64_t item) {
    if (item > -(INT64_C(1) << 53) && item < INT64_C(1) << 53) {
        lua_pushnumber(L, (lua_Number)item);
    } else {
        lua_pushlstring(L, (const char*)&item, sizeof item);
    }
}

static inline int m3LuaGetItem(lua_State* L, int index, int64_t item) {
    index = m3LuaAbsolute(L, index);
    m3LuaPushKey(L, item);
    lua_rawget(L, index);
    return lua_type(L, -1);
}

static inline void m3LuaSetItem(lua_State* L, int index, int64_t item) {
    index = m3LuaAbsolute(L, index);
    m3LuaPushKey(L, item);
    lua_insert(L, -2);
    lua_rawset(L, index);
}

static inline int m3LuaGetRegistered(lua_State* L, const void* key) {
    lua_pushlightuserdata(L, (void*)key);
    lua_rawget(L, LUA_REGISTRYINDEX);
    return lua_type(L, -1);
}

static inline void m3LuaSetRegistered(lua_State* L, const void* key) {
    lua_pushlightuserdata(L, (void*)key);
    lua_insert(L, -2);
    lua_rawset(L, LUA_REGISTRYINDEX);
}

// The C API can tell a boxed integer, 5LL or 5ULL, from other cdata only by how it prints.
static inline bool m3LuaToBoxedInteger(lua_State* L, int index, int64_t* integer) {
    if (lua_type(L, index) != M3_LUA_CDATA || !luaL_callmeta(L, index, "__tostring")) {
        return false;
    }
    const char* text = lua_tostring(L, -1);
    char* suffix = NULL;
    *integer = text ? (int64_t)strtoull(text, &suffix, 10) : 0;
    bool isInteger = suffix && (!strcmp(suffix, "LL") || !strcmp(suffix, "ULL"));
    lua_pop(L, 1);
    return isInteger;
}

static inline bool m3LuaToInteger(lua_State* L, int index, int64_t* integer) {
    if (lua_type(L, index) != LUA_TNUMBER) {
        return m3LuaToBoxedInteger(L, index, integer);
    }
    double number = lua_tonumber(L, index);
    *integer = number >= -0x1p63 && number < 0x1p63 ? (int64_t)number : 0;
    return (double)*integer == number;
}

// A number if one holds it exactly, and else a boxed integer.
static inline void m3LuaPushBits(lua_State* L, int64_t bits) {
    double number = (double)bits;
    if (number < 0x1p63 && (int64_t)number == bits) {
        lua_pushnumber(L, number);
        return;
    }
    char source[32];
    (void)snprintf(source, sizeof source, "return 0x%" PRIx64 "LL", (uint64_t)bits);
    if (luaL_loadstring(L, source) != 0) {
        lua_error(L);
    }
    lua_call(L, 0, 1);
}

static inline void m3LuaPushPreloadTable(lua_State* L) {
    luaL_findtable(L, LUA_REGISTRYINDEX, "_PRELOAD", 1);
}

static inline bool m3LuaIsCollecting(lua_State* L) {
    return lua_gc(L, LUA_GCISRUNNING, 0) == 1;
}

// LuaJIT stops the collector around a finalizer, and does not say who stopped it.
static inline bool m3LuaIsFinalizing(lua_State* L) {
    return !m3LuaIsCollecting(L);
}

// In Lua, as nothing yields across a C function here. Its call is no tail call, so that its frame
// is there for an error to find.
static inline void m3LuaWrapFunction(lua_State* L) {
    static const char source[] = "local name, call = ...\n"
                                 "local function pass(_, ...) return ... end\n"
                                 "return function(...)\n"
                                 "  local first = name\n"
                                 "  return pass(first, call(...))\n"
                                 "end";
    if (luaL_loadbuffer(L, source, sizeof source - 1, M3_LUA_WRAPPER_SOURCE) != 0) {
        lua_error(L);
    }
    lua_insert(L, -3);
    lua_call(L, 2, 1);
}
