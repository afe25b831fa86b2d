// The half of lua/compat.h for Lua 5.4.
#pragma once

static inline void* m3LuaNewUserdata(lua_State* L, size_t size, int linkCount) {
    return lua_newuserdatauv(L, size, linkCount);
}

static inline int m3LuaGetLink(lua_State* L, int index, int link) {
    return lua_getiuservalue(L, index, link);
}

static inline void m3LuaSetLink(lua_State* L, int index, int link) {
    lua_setiuservalue(L, index, link);
}

static inline int m3LuaAbsolute(lua_State* L, int index) {
    return lua_absindex(L, index);
}

static inline size_t m3LuaLength(lua_State* L, int index) {
    return (size_t)lua_rawlen(L, index);
}

static inline int m3LuaGetItem(lua_State* L, int index, int64_t item) {
    return lua_rawgeti(L, index, item);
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

static inline void m3LuaPushBits(lua_State* L, int64_t bits) {
    lua_pushinteger(L, bits);
}

static inline int m3LuaReturnAll(lua_State* L, int status, lua_KContext context) {
    (void)status;
    (void)context;
    return lua_gettop(L);
}

static inline int m3LuaCallThrough(lua_State* L) {
    lua_pushvalue(L, lua_upvalueindex(2));
    lua_insert(L, 1);
    lua_callk(L, lua_gettop(L) - 1, LUA_MULTRET, 0, m3LuaReturnAll);
    return lua_gettop(L);
}

static inline void m3LuaWrapFunction(lua_State* L) {
    lua_pushcclosure(L, m3LuaCallThrough, 2);
}
