// Fragments as plain tables, to which lua/mortar/builtin/fragments.lua gives their methods.
#include "lua/generated/forms.h"
#include "lua/grid.h"
#include "lua/module.h"
#include "lua/values.h"

// core.fragments(world, unspawned_only)
static int fragments(lua_State* L) {
    m3LuaCall call = m3LuaBeginWorld(L);
    bool unspawnedOnly = lua_toboolean(L, 2);
    m3FragmentEvents list = m3World_GetFragmentEvents(call.world);
    lua_newtable(L);
    int32_t count = 0;
    for (int32_t i = 0; i < list.count; ++i) {
        const m3FragmentEvent* event = &list.events[i];
        if (!unspawnedOnly || !event->isSpawned) {
            m3LuaPush(&call, &m3LuaFragmentEventForm, event);
            m3LuaPushList(&call, &m3LuaFragmentPartForm, list.parts + event->firstPart,
                          event->partCount);
            lua_setfield(L, -2, "parts");
            m3LuaSetItem(L, -2, ++count);
        }
    }
    return 1;
}

// core.fragment_cells(world, id, part): a list of a part's cells, or nil if they are gone.
static int fragmentCells(lua_State* L) {
    m3LuaCall call = m3LuaBeginWorld(L);
    uint64_t id = m3LuaCheckBits(L, 2, "id");
    int32_t part = m3LuaCheckInt32(L, 3, "part") - 1;
    int64_t count = m3World_GetFragmentCells(call.world, id, part, NULL, 0);
    if (count == 0) {
        lua_pushnil(L);
        return m3LuaErrorOf(&call) ? m3LuaFinishCommand(&call) : 1;
    }
    m3World_GetFragmentCells(call.world, id, part, m3LuaPushCellList(L, count), (int32_t)count);
    return 1;
}

void m3LuaOpenFragments(lua_State* L) {
    static const luaL_Reg functions[] = {
        {"fragments", fragments}, {"fragment_cells", fragmentCells}, {NULL, NULL}};
    m3LuaAddFunctions(L, "", functions);
}
