// `pairs` and `next` in an order that no address or hash seed can change: numbers rising, strings
// by their bytes, false, true, and then all other values from the oldest to the newest.
#include "lua/sandbox/sandbox.h"

#include <stdlib.h>
#include <string.h>

enum {
    walkCount = 16 // the traversals by `next` that can be under way before one must sort again
};

typedef enum Rank {
    numberRank,
    stringRank,
    booleanRank,
    objectRank
} Rank;

typedef struct Key {
    Rank rank;
    double number;     // rounded, for a large integer
    int64_t ordinal;   // an integer, a boolean, an object's serial, or a string's length
    const char* bytes; // a string's
    lua_Integer place; // in the unsorted list
} Key;

static Key keyAt(lua_State* L, int index) {
    switch (lua_type(L, index)) {
    case LUA_TNUMBER:
        // A float key equal to an integer's rounding can only be 2^63, which is above them all.
        return (Key){numberRank, .number = lua_tonumber(L, index),
                     .ordinal = lua_isinteger(L, index) ? lua_tointeger(L, index) : INT64_MAX,
                     .bytes = lua_isinteger(L, index) ? NULL : ""};
    case LUA_TSTRING:
        return (Key){stringRank, .ordinal = (int64_t)lua_rawlen(L, index),
                     .bytes = lua_tostring(L, index)};
    case LUA_TBOOLEAN:
        return (Key){booleanRank, .ordinal = lua_toboolean(L, index)};
    default: {
        const m3Arena* arena = m3SandboxOf(L)->arena;
        return (Key){objectRank,
                     .ordinal = (int64_t)m3Arena_GetSerial(arena, lua_topointer(L, index))};
    }
    }
}

static int compareKeys(const void* first, const void* second) {
    const Key* a = first;
    const Key* b = second;
    if (a->rank != b->rank) {
        return a->rank < b->rank ? -1 : 1;
    }
    if (a->number != b->number) {
        return a->number < b->number ? -1 : 1;
    }
    if (a->rank == stringRank) {
        int order =
            memcmp(a->bytes, b->bytes, (size_t)(a->ordinal < b->ordinal ? a->ordinal : b->ordinal));
        if (order != 0) {
            return order;
        }
    }
    if (a->ordinal != b->ordinal) {
        return a->ordinal < b->ordinal ? -1 : 1;
    }
    return (a->bytes != NULL) - (b->bytes != NULL);
}

// Replaces the list of keys on top with the same in order.
static void sortList(lua_State* L, lua_Integer count) {
    int list = lua_gettop(L);
    Key* keys = lua_newuserdatauv(L, (size_t)count * sizeof(Key), 0);
    for (lua_Integer i = 0; i < count; ++i) {
        lua_rawgeti(L, list, i + 1);
        keys[i] = keyAt(L, -1);
        keys[i].place = i + 1;
        lua_pop(L, 1);
    }
    qsort(keys, (size_t)count, sizeof(Key), compareKeys);
    lua_createtable(L, (int)count, 0);
    for (lua_Integer i = 0; i < count; ++i) {
        lua_rawgeti(L, list, keys[i].place);
        lua_rawseti(L, -2, i + 1);
    }
    lua_replace(L, list);
    lua_settop(L, list);
}

// Pushes a list of the keys of the table at index 1, in order; with `after`, only the later ones.
static void pushKeys(lua_State* L, const Key* after) {
    lua_newtable(L);
    lua_Integer count = 0;
    bool isSorted = true;
    Key last = {0};
    for (lua_pushnil(L); lua_next(L, 1);) {
        Key key = keyAt(L, -2);
        if (after && compareKeys(&key, after) <= 0) {
            lua_pop(L, 1);
            continue;
        }
        isSorted = isSorted && (count == 0 || compareKeys(&last, &key) < 0);
        last = key;
        lua_copy(L, -2, -1);
        lua_rawseti(L, -3, ++count);
    }
    if (!isSorted) {
        sortList(L, count);
    }
    m3Sandbox_Charge(L, count);
}

// Pushes the first key past `*place` that the table still has, and its value; or nil twice.
static bool pushFollowing(lua_State* L, int table, int keys, lua_Integer* place) {
    while (lua_rawgeti(L, keys, ++*place) != LUA_TNIL) {
        lua_pushvalue(L, -1);
        if (lua_rawget(L, table) != LUA_TNIL) {
            return true;
        }
        lua_pop(L, 2);
    }
    lua_pushnil(L);
    return false;
}

// ---- pairs ----

// Its upvalues are the table, its keys and the place reached. A nil key starts again.
static int iterate(lua_State* L) {
    bool restarts = lua_gettop(L) > 0 && lua_isnoneornil(L, 2);
    lua_Integer place = restarts ? 0 : lua_tointeger(L, lua_upvalueindex(3));
    pushFollowing(L, lua_upvalueindex(1), lua_upvalueindex(2), &place);
    lua_pushinteger(L, place);
    lua_replace(L, lua_upvalueindex(3));
    return 2;
}

static int returnThree(lua_State* L, int status, lua_KContext context) {
    (void)L, (void)status, (void)context;
    return 3;
}

static int pairs(lua_State* L) {
    luaL_checkany(L, 1);
    if (luaL_getmetafield(L, 1, "__pairs") != LUA_TNIL) {
        lua_pushvalue(L, 1);
        lua_callk(L, 1, 3, 0, returnThree);
        return 3;
    }
    luaL_checktype(L, 1, LUA_TTABLE);
    lua_pushvalue(L, 1);
    pushKeys(L, NULL);
    lua_pushinteger(L, 0);
    lua_pushcclosure(L, iterate, 3);
    lua_pushvalue(L, 1);
    lua_pushnil(L);
    return 3;
}

// ---- next ----
//
// Its upvalues are the walks under way. A walk is the list of keys still to come when it was made,
// with its table and the place reached beside them.

enum {
    tableEntry = 0,
    placeEntry = -1
};

// The upvalue that holds the walk of the table at index 1; else a vacant one, or the last.
static int findWalk(lua_State* L, bool* isFound) {
    int vacant = lua_upvalueindex(walkCount);
    *isFound = false;
    for (int i = walkCount; i >= 1; --i) {
        if (lua_isnil(L, lua_upvalueindex(i))) {
            vacant = lua_upvalueindex(i);
            continue;
        }
        lua_rawgeti(L, lua_upvalueindex(i), tableEntry);
        *isFound = lua_rawequal(L, -1, 1);
        lua_pop(L, 1);
        if (*isFound) {
            return lua_upvalueindex(i);
        }
    }
    return vacant;
}

// Leaves the first key at index 2, which is nil for an empty table.
static void findFirst(lua_State* L) {
    Key first = {0};
    int64_t count = 0;
    for (lua_pushnil(L); lua_next(L, 1); lua_pop(L, 1)) {
        Key key = keyAt(L, -2);
        if (count++ == 0 || compareKeys(&key, &first) < 0) {
            first = key;
            lua_copy(L, -2, 2);
        }
    }
    m3Sandbox_Charge(L, count / 8);
}

// Where the walk stands if the key at index 2 is the one that it gave last, and else 0.
static lua_Integer placeOfKey(lua_State* L, int walk) {
    lua_rawgeti(L, walk, placeEntry);
    lua_Integer place = lua_tointeger(L, -1);
    lua_rawgeti(L, walk, place);
    bool matches = lua_rawequal(L, -1, 2);
    lua_pop(L, 2);
    return matches ? place : 0;
}

static void endWalk(lua_State* L, int walk) {
    lua_pushnil(L);
    lua_replace(L, walk);
}

static int next(lua_State* L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    lua_settop(L, 2);
    bool isFound = false;
    int walk = findWalk(L, &isFound);
    if (lua_isnil(L, 2)) {
        if (isFound) {
            endWalk(L, walk);
        }
        findFirst(L);
        lua_pushvalue(L, 2);
        lua_rawget(L, 1);
        return lua_isnil(L, 2) ? 1 : 2;
    }
    lua_Integer place = isFound ? placeOfKey(L, walk) : 0;
    if (place == 0) {
        Key after = keyAt(L, 2);
        pushKeys(L, &after);
        lua_pushvalue(L, 1);
        lua_rawseti(L, -2, tableEntry);
        lua_replace(L, walk);
    }
    if (!pushFollowing(L, 1, walk, &place)) {
        endWalk(L, walk);
        return 1;
    }
    lua_pushinteger(L, place);
    lua_rawseti(L, walk, placeEntry);
    return 2;
}

void m3Sandbox_OpenOrder(lua_State* L) {
    lua_pushcfunction(L, pairs);
    lua_setfield(L, -2, "pairs");
    luaL_checkstack(L, walkCount, NULL);
    lua_settop(L, lua_gettop(L) + walkCount);
    lua_pushcclosure(L, next, walkCount);
    lua_setfield(L, -2, "next");
}
