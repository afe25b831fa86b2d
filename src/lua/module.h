// The parts of the module. Each adds its types and methods, and its entries to the table on top.
#pragma once

#include "lua/maths.h"

void m3LuaOpenWorld(lua_State* L);
void m3LuaOpenHandles(lua_State* L);
void m3LuaOpenBody(lua_State* L);
void m3LuaOpenGrid(lua_State* L);
void m3LuaOpenVoxelShape(lua_State* L);
void m3LuaOpenMaterials(lua_State* L);
void m3LuaOpenDraw(lua_State* L);
void m3LuaOpenHistory(lua_State* L);
void m3LuaOpenRecording(lua_State* L);
void m3LuaOpenReplay(lua_State* L);

// These add to `core`, the table that only the module's own Lua files see.
void m3LuaOpenCore(lua_State* L);
void m3LuaOpenStep(lua_State* L);
void m3LuaOpenFragments(lua_State* L);
void m3LuaOpenVox(lua_State* L);

// The files of lua/mortar/builtin, compiled in by the build. The last entry's name is null.
typedef struct m3LuaBuiltin {
    const char* name;
    const unsigned char* text;
    size_t size;
} m3LuaBuiltin;

extern const m3LuaBuiltin m3LuaBuiltins[];
