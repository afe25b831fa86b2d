// The sandbox's collector runs only when asked, so that what would show a script its timing can be
// put out of its reach first: weak tables, and the `.data` of a destroyed object's handle.
#include "lua/sandbox/sandbox.h"

enum {
    stepsNamedByEvents = 2 // for so long after its end, an event may still name an object
};

static const char metatablesKey = 0;
static const char firstSeenKey = 0;

static int pushWeakTable(lua_State* L, const char* key) {
    if (m3LuaGetRegistered(L, key) == LUA_TNIL) {
        lua_newtable(L);
        lua_newtable(L);
        lua_pushliteral(L, "k");
        lua_setfield(L, -2, "__mode");
        lua_setmetatable(L, -2);
        lua_copy(L, -1, -2);
        m3LuaSetRegistered(L, key);
    }
    return lua_gettop(L);
}

void m3Sandbox_WatchMetatable(lua_State* L, int index) {
    pushWeakTable(L, &metatablesKey);
    lua_pushvalue(L, index);
    lua_pushboolean(L, true);
    lua_rawset(L, -3);
    lua_pop(L, 1);
}

// Sets the `__mode` of the metatable at -2 to the value at `mode`.
static void setMode(lua_State* L, int mode) {
    lua_pushliteral(L, "__mode");
    lua_pushvalue(L, mode);
    lua_rawset(L, -4);
}

// Makes the scripts' weak tables strong, and pushes a table from their metatables to their modes.
static int hideModes(lua_State* L) {
    lua_newtable(L);
    int modes = lua_gettop(L);
    lua_pushboolean(L, false);
    int metatables = pushWeakTable(L, &metatablesKey);
    for (lua_pushnil(L); lua_next(L, metatables); lua_settop(L, metatables + 1)) {
        lua_copy(L, -2, -1);
        if (m3LuaGetField(L, -1, "__mode") == LUA_TSTRING) {
            setMode(L, modes + 1);
            lua_rawset(L, modes);
        }
    }
    lua_settop(L, modes);
    return modes;
}

// Pushes a list of the dormant handles that an event could yet give to a script.
static void holdRecentHandles(lua_State* L) {
    lua_newtable(L);
    int held = lua_gettop(L);
    if (lua_getfield(L, LUA_REGISTRYINDEX, M3_SANDBOX_WORLD_KEY) != LUA_TNIL) {
        lua_Integer now = (lua_Integer)m3World_GetStepCount(m3SandboxOf(L)->lender->world);
        int firstSeen = pushWeakTable(L, &firstSeenKey), dormant = firstSeen + 1;
        m3LuaGetLink(L, held + 1, m3_luaWorldDormant);
        lua_Integer count = 0;
        for (lua_pushnil(L); lua_next(L, dormant); lua_settop(L, dormant + 1)) {
            lua_pushvalue(L, -1);
            lua_Integer seenAt = lua_rawget(L, firstSeen) == LUA_TNIL ? now : lua_tointeger(L, -1);
            if (now - seenAt <= stepsNamedByEvents) {
                lua_copy(L, -2, -1);
                lua_pushinteger(L, seenAt);
                lua_rawset(L, firstSeen);
                lua_rawseti(L, held, ++count);
            }
        }
    }
    lua_settop(L, held);
}

void m3Sandbox_Collect(lua_State* L) {
    luaL_checkstack(L, 12, NULL);
    int modes = hideModes(L);
    holdRecentHandles(L);
    lua_gc(L, LUA_GCCOLLECT);
    for (lua_pushnil(L); lua_next(L, modes); lua_pop(L, 1)) {
        setMode(L, lua_gettop(L));
    }
    lua_settop(L, modes - 1);
}
