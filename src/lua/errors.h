// How a call fails in Lua. Misuse raises at the script's line and is counted; a refusal that a
// correct script can meet is returned as `nil, message, code`.
#pragma once

#include "lua/compat.h"

#include <mortar/mortar.h>

#if defined(__GNUC__)
#define M3_LUA_FORMAT(position) __attribute__((format(printf, position, (position) + 1)))
#else
#define M3_LUA_FORMAT(position)
#endif

// The start of the chunk names of the module's own Lua files, whose lines no error points to.
#define M3_LUA_BUILTIN_SOURCE "=[mortar] "

// Raises, and counts one misuse in the world of the running call's first argument, if it has one.
_Noreturn void m3LuaMisuse(lua_State* L, const char* format, ...) M3_LUA_FORMAT(2);

// Pushes `nil, message, code` and returns 3.
int m3LuaRefuse(lua_State* L, const char* code, const char* message);

// Raises or refuses, as the engine's error says. The engine has done the counting.
int m3LuaReport(lua_State* L, const m3Error* error);

// The rest push a string and return it.
const char* m3LuaPushFormatted(lua_State* L, const char* format, ...) M3_LUA_FORMAT(2);

// A short account of a value, for the end of "must be ..., not ".
const char* m3LuaDescribe(lua_State* L, int index);

// Pops a list of known names, and gives the nearest to `word` as a hint to append to a message.
const char* m3LuaSuggest(lua_State* L, const char* word);

// The engine's words in a script's terms: `def.localPoints[0]` is `local_points[1]`.
const char* m3LuaPushTranslated(lua_State* L, const char* message);
