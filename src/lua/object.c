#include "lua/object.h"

#include "lua/errors.h"

#include <string.h>

void* m3LuaCheckObject(lua_State* L, int index, const m3LuaType* type, const char* name) {
    void* object = m3LuaToObject(L, index, type);
    if (object) {
        return object;
    }
    if (strcmp(name, "self") == 0) {
        m3LuaMisuse(L, "self must be a %s, not %s (call methods with ':')", type->name,
                    m3LuaDescribe(L, index));
    }
    m3LuaMisuse(L, "%s must be a %s, not %s", name, type->name, m3LuaDescribe(L, index));
}

void* m3LuaNewObject(lua_State* L, const m3LuaType* type, size_t size, int linkCount) {
    const m3LuaType** object = m3LuaNewUserdata(L, size, linkCount);
    memset((void*)object, 0, size);
    *object = type;
    m3LuaGetRegistered(L, type);
    lua_setmetatable(L, -2);
    return (void*)object;
}

void m3LuaDefineType(lua_State* L, const m3LuaType* type, const luaL_Reg* metamethods) {
    lua_newtable(L);
    lua_pushstring(L, type->name);
    lua_setfield(L, -2, "__name");
    lua_newtable(L);
    lua_pushvalue(L, -1);
    lua_setfield(L, -3, "__index");
    for (const luaL_Reg* entry = metamethods; entry->name; ++entry) {
        lua_pushstring(L, type->name);
        lua_pushvalue(L, -2);
        lua_pushcclosure(L, entry->func, 2);
        lua_setfield(L, -3, entry->name);
    }
    lua_setfield(L, -2, "methods");
    m3LuaSetRegistered(L, type);
}

void m3LuaPushMethods(lua_State* L, const m3LuaType* type) {
    m3LuaGetRegistered(L, type);
    lua_getfield(L, -1, "methods");
    lua_remove(L, -2);
}

void m3LuaAddMethods(lua_State* L, const m3LuaType* type, const luaL_Reg* methods) {
    const char* prefix = lua_pushfstring(L, "%s:", type->name);
    m3LuaPushMethods(L, type);
    m3LuaAddFunctions(L, prefix, methods);
    lua_pop(L, 2);
}

void m3LuaAddFunctions(lua_State* L, const char* prefix, const luaL_Reg* functions) {
    for (const luaL_Reg* entry = functions; entry->name; ++entry) {
        lua_pushfstring(L, "%s%s", prefix, entry->name);
        lua_pushcclosure(L, entry->func, 1);
        lua_setfield(L, -2, entry->name);
    }
}

int m3LuaRefuseChange(lua_State* L) {
    m3LuaMisuse(L, "cannot set %s: the value is immutable, so make a new one", m3LuaDescribe(L, 2));
}
