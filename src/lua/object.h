// The binding's userdata types, and how their functions are registered.
//
// Every userdata starts with a pointer to its m3LuaType, so a type check is one comparison and no
// table lookup. Every function has its own name as its first upvalue, for error messages.
#pragma once

#include "lua/compat.h"

typedef struct m3LuaType {
    const char* name;
} m3LuaType;

// Null unless the value is an object of this type.
static inline void* m3LuaToObject(lua_State* L, int index, const m3LuaType* type) {
    const m3LuaType** object = lua_touserdata(L, index);
    bool matches = object && m3LuaLength(L, index) >= sizeof(void*) && *object == type;
    return matches ? (void*)object : NULL;
}

// Raises unless the value is an object of this type. `name` is the argument's.
void* m3LuaCheckObject(lua_State* L, int index, const m3LuaType* type, const char* name);

// Pushes an object that is zeroed but for its type.
void* m3LuaNewObject(lua_State* L, const m3LuaType* type, size_t size, int linkCount);

// Makes a type's metatable. A `__index` among the metamethods finds the table of methods in its
// second upvalue; without one, that table is the index.
void m3LuaDefineType(lua_State* L, const m3LuaType* type, const luaL_Reg* metamethods);
void m3LuaAddMethods(lua_State* L, const m3LuaType* type, const luaL_Reg* methods);
void m3LuaPushMethods(lua_State* L, const m3LuaType* type);

// Sets functions in the table on top, named `prefix` followed by their keys.
void m3LuaAddFunctions(lua_State* L, const char* prefix, const luaL_Reg* functions);

// The end of a `__index`: returns the method that the key names, or nil.
static inline int m3LuaIndexMethods(lua_State* L) {
    lua_settop(L, 2);
    lua_rawget(L, lua_upvalueindex(2));
    return 1;
}

// A `__newindex` for values that never change.
int m3LuaRefuseChange(lua_State* L);
