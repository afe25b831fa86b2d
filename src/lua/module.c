// `require "mortar"`: the C parts, and then the Lua files that build on them.
#include "lua/module.h"

#include "lua/errors.h"
#include "lua/generated/methods.h"
#include "lua/scene/scenes.h"

#include <mortar/lua.h>
#include <string.h>

// Its address marks the module in the registry, so that a state defines the types only once.
static const char moduleKey = 0;

// Each file returns a function of `mortar` and `core`, the two tables on top.
static void runBuiltins(lua_State* L) {
    for (const m3LuaBuiltin* file = m3LuaBuiltins; file->name; ++file) {
        if (strchr(file->name, '/')) { // loaded on demand, by core.import
            continue;
        }
        const char* source = lua_pushfstring(L, M3_LUA_BUILTIN_SOURCE "%s", file->name);
        if (luaL_loadbuffer(L, (const char*)file->text, file->size, source) != 0) {
            lua_error(L);
        }
        lua_remove(L, -2);
        lua_call(L, 0, 1);
        lua_pushvalue(L, -3);
        lua_pushvalue(L, -3);
        lua_call(L, 2, 0);
    }
}

static int worldAddress(lua_State* L) {
    lua_pushlightuserdata(L, m3Lua_ToWorld(L, 1));
    return 1;
}

int luaopen_mortar(lua_State* L) {
    if (m3LuaGetRegistered(L, &moduleKey) == LUA_TTABLE) {
        return 1;
    }
    lua_newtable(L);
    lua_pushliteral(L, MORTAR_VERSION);
    lua_setfield(L, -2, "_VERSION");
    m3LuaOpenVec3(L);
    m3LuaOpenQuat(L);
    m3LuaOpenTransform(L);
    m3LuaOpenWorld(L);
    m3LuaOpenHandles(L);
    m3LuaOpenBody(L);
    m3LuaOpenGrid(L);
    m3LuaOpenVoxelShape(L);
    m3LuaOpenMaterials(L);
    m3LuaOpenDraw(L);
    m3LuaOpenHistory(L);
    m3LuaOpenRecording(L);
    m3LuaOpenReplay(L);

    lua_newtable(L);
    m3LuaOpenCore(L);
    m3LuaOpenStep(L);
    m3LuaOpenFragments(L);
    m3LuaOpenVox(L);
#if LUA_VERSION_NUM >= 504
    m3LuaOpenScenes(L);
#endif
    m3LuaAddGeneratedMethods(L);
    runBuiltins(L);
    lua_pop(L, 1);

    lua_pushcfunction(L, worldAddress);
    lua_setfield(L, LUA_REGISTRYINDEX, M3_LUA_TO_WORLD);
    lua_pushvalue(L, -1);
    m3LuaSetRegistered(L, &moduleKey);
    return 1;
}

void m3Lua_Register(lua_State* L) {
    m3LuaPushPreloadTable(L);
    lua_pushcfunction(L, luaopen_mortar);
    lua_setfield(L, -2, "mortar");
    lua_pop(L, 1);
}

m3World* m3Lua_ToWorld(lua_State* L, int index) {
    const m3LuaWorld* owner = m3LuaToObject(L, index, &m3LuaWorldType);
    return owner && owner->isOpen ? owner->world : NULL;
}
