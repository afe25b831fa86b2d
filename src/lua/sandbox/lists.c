// table.insert, remove and move. A length or a range can be vast in a table that is nearly empty,
// so these pay for each item before they move any.
#include "lua/sandbox/sandbox.h"

// Moves `count` items of the table at index 1, from `first` on, to `to` in the table at `target`.
static void moveItems(lua_State* L, lua_Integer first, lua_Integer count, int target,
                      lua_Integer to) {
    m3Sandbox_Charge(L, count);
    bool backwards = to > first && lua_rawequal(L, 1, target);
    for (lua_Integer done = 0; done < count; ++done) {
        lua_Integer offset = backwards ? count - 1 - done : done;
        lua_geti(L, 1, first + offset);
        lua_seti(L, target, to + offset);
        if (done % 64 == 63) {
            m3Sandbox_Charge(L, 0); // a long chain of `__index` tables makes an item slow
        }
    }
}

static lua_Integer checkLength(lua_State* L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    lua_Integer length = luaL_len(L, 1);
    luaL_argcheck(L, length >= 0 && length < LUA_MAXINTEGER, 1, "length out of bounds");
    return length;
}

static int insertItem(lua_State* L) {
    lua_Integer end = checkLength(L) + 1;
    lua_Integer place = end;
    if (lua_gettop(L) == 3) {
        place = luaL_checkinteger(L, 2);
        luaL_argcheck(L, place >= 1 && place <= end, 2, "position out of bounds");
        moveItems(L, place, end - place, 1, place < end ? place + 1 : place);
    } else if (lua_gettop(L) != 2) {
        return luaL_error(L, "wrong number of arguments to 'insert'");
    }
    lua_seti(L, 1, place);
    return 0;
}

static int removeItem(lua_State* L) {
    lua_Integer length = checkLength(L);
    lua_Integer place = luaL_optinteger(L, 2, length);
    luaL_argcheck(L, place == length || (place >= 1 && place <= length + 1), 2,
                  "position out of bounds");
    lua_geti(L, 1, place);
    if (place < length) {
        moveItems(L, place + 1, length - place, 1, place);
    }
    lua_pushnil(L);
    lua_seti(L, 1, place < length ? length : place);
    return 1;
}

static int moveRange(lua_State* L) {
    lua_Integer first = luaL_checkinteger(L, 2);
    lua_Integer last = luaL_checkinteger(L, 3);
    lua_Integer to = luaL_checkinteger(L, 4);
    int target = lua_isnoneornil(L, 5) ? 1 : 5;
    luaL_checktype(L, 1, LUA_TTABLE);
    luaL_checktype(L, target, LUA_TTABLE);
    if (last >= first) {
        luaL_argcheck(L, first > 0 || last < LUA_MAXINTEGER + first, 3,
                      "too many elements to move");
        luaL_argcheck(L, to <= LUA_MAXINTEGER - (last - first), 4, "destination wrap around");
        moveItems(L, first, last - first + 1, target, to);
    }
    lua_pushvalue(L, target);
    return 1;
}

void m3Sandbox_OpenLists(lua_State* L) {
    static const luaL_Reg functions[] = {
        {"insert", insertItem}, {"remove", removeItem}, {"move", moveRange}, {NULL, NULL}};
    luaL_newlib(L, functions);
    lua_setfield(L, -2, "table");
}
