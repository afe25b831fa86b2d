// A world as a Lua object, and what every call on a world or its handles starts with.
#pragma once

#include "lua/object.h"

#include <mortar/mortar.h>

// A growing block of bytes outside Lua's heap, since the engine writes where Lua must not raise.
typedef struct m3LuaBytes {
    char* data;
    size_t size;
    size_t capacity;
} m3LuaBytes;

typedef struct m3LuaWorld {
    const m3LuaType* type;
    m3World* world; // null once freed, which may be later than the close
    m3ThreadPool* pool;
    bool isOpen;
    int64_t epoch; // the snapshots and checkpoints taken so far
    int64_t snapshotCount;
    struct m3LuaHandle* newestTenant;
    size_t collectAt;   // the bytes of checkpoints at which to look for those that were dropped
    lua_State* stepper; // the thread that is inside the engine's step, if one is
    m3LuaBytes tape;
    struct m3LuaRecording* recording;
} m3LuaWorld;

// The Lua values that a world keeps alive.
enum {
    m3_luaWorldData = 1,
    m3_luaWorldRecipe,
    m3_luaWorldPreSolve,
    m3_luaWorldRecording,
    m3_luaWorldTenants, // this and the rest are handle.c's
    m3_luaWorldDormant,
    m3_luaWorldMarks,
    m3_luaWorldRecentMarks,
    m3_luaWorldLinkCount = m3_luaWorldRecentMarks,
};

extern const m3LuaType m3LuaWorldType;

// A call in progress, whose first argument is a world or one of its handles.
typedef struct m3LuaCall {
    lua_State* L;
    m3LuaWorld* owner; // null in a call that has no world
    m3World* world;
    uint64_t errorSerial;
} m3LuaCall;

// Raises unless the first argument is an open world.
m3LuaCall m3LuaBeginWorld(lua_State* L);

// Raises inside a pre-solve callback. For the calls that do more than ask the engine, which would
// refuse by itself.
void m3LuaCheckIdle(lua_State* L, const m3LuaWorld* owner);

static inline m3LuaCall m3LuaBeginIn(lua_State* L, m3LuaWorld* owner) {
    return (m3LuaCall){L, owner, owner->world, m3World_GetLastError(owner->world)->serial};
}

// The engine's refusal since the call began, or null.
static inline const m3Error* m3LuaErrorOf(const m3LuaCall* call) {
    const m3Error* error = m3World_GetLastError(call->world);
    return error->serial != call->errorSerial ? error : NULL;
}

// Returns `true`, or reports that refusal.
int m3LuaFinishCommand(const m3LuaCall* call);

// Pushes a world object that has no engine world yet. Reads the table of options at `index`, which
// may be nil, into `def`, and gives `def` the object's threads and `error`. Returns null, with
// `error` set, if the threads cannot start.
m3LuaWorld* m3LuaPrepareWorld(lua_State* L, int index, m3WorldDef* def, m3Error* error);

// Ends a call that tried to give the prepared object on top its engine world: returns the object,
// or reports the error.
int m3LuaFinishWorld(lua_State* L, m3LuaWorld* owner, const m3Error* error);

void m3LuaCloseWorld(lua_State* L, m3LuaWorld* owner);

// The `.data` half of an `__index` and all of a `__newindex`, for a table kept in `link`.
int m3LuaIndexWithData(lua_State* L, int link);
int m3LuaAssignData(lua_State* L, int link);
