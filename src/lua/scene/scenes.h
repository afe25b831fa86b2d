// What the Lua files of builtin/scene and builtin/sandbox need from C. Only Lua 5.4 has scenes.
#pragma once

#include "lua/compat.h"

// Adds to `core`, on top.
void m3LuaOpenScenes(lua_State* L);

// Pushes `core`, once the module is open.
void m3LuaPushCore(lua_State* L);

// Runs a file of lua/mortar/builtin, and pushes the function that it returns.
void m3LuaPushBuiltin(lua_State* L, const char* name);
