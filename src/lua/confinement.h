// What the binding does differently in a sandbox: where its memory and its files come from.
#pragma once

#include "lua/compat.h"

#include <mortar/base.h>

typedef struct m3LuaConfinement {
    m3Allocator allocator; // for all that a script's objects own
    // Pushes the real path of a file that a script may read, or returns null and says why not.
    const char* (*locate)(lua_State* L, const char* path, const char** refusal);
} m3LuaConfinement;

#define M3_LUA_CONFINEMENT_KEY "mortar.confinement"

// Null outside a sandbox.
static inline const m3LuaConfinement* m3LuaConfinementOf(lua_State* L) {
    lua_getfield(L, LUA_REGISTRYINDEX, M3_LUA_CONFINEMENT_KEY);
    const m3LuaConfinement* confinement = lua_touserdata(L, -1);
    lua_pop(L, 1);
    return confinement;
}

// Null for malloc.
static inline const m3Allocator* m3LuaAllocatorOf(lua_State* L) {
    const m3LuaConfinement* confinement = m3LuaConfinementOf(L);
    return confinement ? &confinement->allocator : NULL;
}
