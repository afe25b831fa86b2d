// Copies of plain values from one Lua state to another. The source is only read, in ways that
// neither allocate nor raise. Tables lose their metatables, and keep their sharing and cycles.
#include "lua/maths.h"
#include "lua/sandbox/sandbox.h"

enum {
    deepestNesting = 64 // a table below this arrives empty
};

typedef struct Transfer {
    lua_State* from;
    lua_State* to;
    int copies; // in `to`: a table from the addresses of tables and strings to their copies
} Transfer;

static void copyValue(const Transfer* transfer, int index, int depth);

static void copyUserdata(lua_State* from, int index, lua_State* to) {
    m3LuaVector vector;
    m3LuaRotation rotation;
    m3LuaTransform transform;
    if (m3LuaToVector(from, index, &vector)) {
        m3LuaPushVector(to, vector);
    } else if (m3LuaToRotation(from, index, &rotation)) {
        m3LuaPushRotation(to, rotation);
    } else if (m3LuaToTransform(from, index, &transform)) {
        m3LuaPushTransform(to, transform);
    } else {
        lua_pushliteral(to, "userdata");
    }
}

// NOLINTNEXTLINE(misc-no-recursion): at most deepestNesting deep
static void copyEntries(const Transfer* transfer, int index, int depth) {
    lua_State* from = transfer->from;
    if (depth > deepestNesting || !lua_checkstack(from, 2)) {
        return;
    }
    for (lua_pushnil(from); lua_next(from, index); lua_pop(from, 1)) {
        copyValue(transfer, lua_gettop(from) - 1, depth + 1);
        copyValue(transfer, lua_gettop(from), depth + 1);
        lua_rawset(transfer->to, -3);
    }
}

// NOLINTNEXTLINE(misc-no-recursion)
static void copyShared(const Transfer* transfer, int index, int depth) {
    lua_State* to = transfer->to;
    const void* address = lua_topointer(transfer->from, index);
    if (lua_rawgetp(to, transfer->copies, address) != LUA_TNIL) {
        return;
    }
    bool isTable = lua_istable(transfer->from, index);
    if (isTable) {
        lua_newtable(to);
    } else {
        lua_pushlstring(to, lua_tostring(transfer->from, index), lua_rawlen(transfer->from, index));
    }
    lua_copy(to, -1, -2);
    lua_rawsetp(to, transfer->copies, address);
    if (isTable) {
        copyEntries(transfer, index, depth);
    }
}

// NOLINTNEXTLINE(misc-no-recursion)
static void copyValue(const Transfer* transfer, int index, int depth) {
    lua_State* from = transfer->from;
    lua_State* to = transfer->to;
    luaL_checkstack(to, 4, NULL);
    switch (lua_type(from, index)) {
    case LUA_TNIL:
        lua_pushnil(to);
        break;
    case LUA_TBOOLEAN:
        lua_pushboolean(to, lua_toboolean(from, index));
        break;
    case LUA_TNUMBER:
        if (lua_isinteger(from, index)) {
            lua_pushinteger(to, lua_tointeger(from, index));
        } else {
            lua_pushnumber(to, lua_tonumber(from, index));
        }
        break;
    case LUA_TSTRING:
    case LUA_TTABLE:
        copyShared(transfer, index, depth);
        break;
    case LUA_TUSERDATA:
        copyUserdata(from, index, to);
        break;
    default:
        lua_pushstring(to, luaL_typename(from, index));
    }
}

void m3LuaTransfer(lua_State* from, int index, lua_State* to) {
    luaL_checkstack(to, 1, NULL);
    lua_newtable(to);
    copyValue(&(Transfer){from, to, lua_gettop(to)}, lua_absindex(from, index), 0);
    lua_remove(to, -2);
}
