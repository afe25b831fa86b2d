// The calls that differ between Lua versions. The rest of the binding uses only these and what
// Lua 5.1 has too, so a port to LuaJIT is a second half of this file.
#pragma once

#include <lauxlib.h>
#include <lua.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if LUA_VERSION_NUM < 504
#error "The binding needs Lua 5.4."
#endif

// Pushes a userdata that can keep `linkCount` Lua values alive, numbered from 1.
static inline void* m3LuaNewUserdata(lua_State* L, size_t size, int linkCount) {
    return lua_newuserdatauv(L, size, linkCount);
}

// Pushes a link and returns its type.
static inline int m3LuaGetLink(lua_State* L, int index, int link) {
    return lua_getiuservalue(L, index, link);
}

// Pops a value into a link.
static inline void m3LuaSetLink(lua_State* L, int index, int link) {
    lua_setiuservalue(L, index, link);
}

static inline int m3LuaAbsolute(lua_State* L, int index) {
    return lua_absindex(L, index);
}

static inline size_t m3LuaLength(lua_State* L, int index) {
    return (size_t)lua_rawlen(L, index);
}

// The next three push a value and return its type.
static inline int m3LuaGetItem(lua_State* L, int index, int64_t item) {
    return lua_rawgeti(L, index, item);
}

// Raw, as all the binding's reads are: no script runs between a call's checks and its work.
static inline int m3LuaGetField(lua_State* L, int index, const char* name) {
    index = lua_absindex(L, index);
    lua_pushstring(L, name);
    return lua_rawget(L, index);
}

static inline int m3LuaGetRegistered(lua_State* L, const void* key) {
    return lua_rawgetp(L, LUA_REGISTRYINDEX, key);
}

static inline void m3LuaSetItem(lua_State* L, int index, int64_t item) {
    lua_rawseti(L, index, item);
}

static inline void m3LuaSetRegistered(lua_State* L, const void* key) {
    lua_rawsetp(L, LUA_REGISTRYINDEX, key);
}

// False unless the value is a number with an exact 64-bit integer form.
static inline bool m3LuaToInteger(lua_State* L, int index, int64_t* integer) {
    int exact = 0;
    *integer = lua_tointegerx(L, index, &exact);
    return exact && lua_type(L, index) == LUA_TNUMBER;
}

static inline void m3LuaPushPreloadTable(lua_State* L) {
    luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
}

static inline bool m3LuaIsCollecting(lua_State* L) {
    return lua_gc(L, LUA_GCISRUNNING) == 1;
}

static inline bool m3LuaIsFinalizing(lua_State* L) {
    return lua_gc(L, LUA_GCISRUNNING) < 0;
}

static inline int m3LuaReturnAll(lua_State* L, int status, lua_KContext context) {
    (void)status;
    (void)context;
    return lua_gettop(L);
}

// Calls the function at index 1 on the rest of the stack, and lets it yield. To be returned from
// a C function.
static inline int m3LuaCallAndReturn(lua_State* L) {
    lua_callk(L, lua_gettop(L) - 1, LUA_MULTRET, 0, m3LuaReturnAll);
    return lua_gettop(L);
}
