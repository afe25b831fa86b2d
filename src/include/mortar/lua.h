// The Lua module, for a host that has its own Lua 5.4 state. Link mortar_lua.
#pragma once

#include <mortar/mortar.h>

#ifdef __cplusplus
extern "C" {
#endif

struct lua_State;

/// Makes `require "mortar"` work in a state, with no file on its paths. The state needs Lua's
/// base, package, string, table and math libraries.
M3_API void m3Lua_Register(struct lua_State* L);

/// Pushes the module's table, for a host that gives its scripts no `require`.
M3_API int luaopen_mortar(struct lua_State* L);

/// The engine's world behind a script's, or null for any other value or a destroyed world. The
/// script's object still owns it. Restore it only from Lua, which keeps the handles in step.
M3_API m3World* m3Lua_ToWorld(struct lua_State* L, int index);

/// The same for another C module, which cannot link to this one: under this key the registry holds
/// a function that takes the value and returns that pointer as a light userdata.
#define M3_LUA_TO_WORLD "mortar.to_world"

#ifdef __cplusplus
}
#endif
