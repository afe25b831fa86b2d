// Handles: the one Lua value that stands for a body, a shape or a pin.
#pragma once

#include "lua/world.h"

// Every kind of id has this layout.
typedef struct m3LuaId {
    int32_t index1;
    uint32_t generation;
} m3LuaId;

typedef struct m3LuaHandleKind {
    m3LuaType type;
    bool (*isValid)(const m3World* world, m3LuaId id);
} m3LuaHandleKind;

// The world of a world or a handle, open or not; null for any other value.
m3LuaWorld* m3LuaWorldOf(lua_State* L, int index);

// Raises unless the first argument is a live handle of this kind, and copies its id.
m3LuaCall m3LuaBeginHandle(lua_State* L, const m3LuaHandleKind* kind, void* id);

// Raises unless the value is a live handle of this kind in the call's world, and copies its id.
void m3LuaCheckHandle(const m3LuaCall* call, int index, const char* name,
                      const m3LuaHandleKind* kind, void* id);

// Pushes an id's handle, or nil for the null id. An object that has just been made gets a new
// handle even if its id has been seen before.
void m3LuaPushHandle(const m3LuaCall* call, const m3LuaHandleKind* kind, const void* id);
void m3LuaPushNewHandle(const m3LuaCall* call, const m3LuaHandleKind* kind, const void* id);

// Pushes an id as one integer, and returns 1.
int m3LuaPushId(lua_State* L, m3LuaId id);

// Gives the world object on top its empty tables of handles.
void m3LuaStartHandles(lua_State* L);

// Notes that a snapshot has been taken. Its handles are revived exactly while it is among the
// latest.
void m3LuaMarkSnapshot(const m3LuaCall* call, const void* bytes, size_t size);

// The same for a checkpoint, for as long as the mark that this pushes is alive. Returns its epoch.
int64_t m3LuaMarkCheckpoint(const m3LuaCall* call);

// The first goes before a restore, and the second after one that succeeds.
void m3LuaRetireHandles(const m3LuaCall* call);
void m3LuaReviseHandles(const m3LuaCall* call, const void* bytes, size_t size);

// The same for a checkpoint. They pass over the handles that have been tenants since before it.
void m3LuaRetireHandlesSince(const m3LuaCall* call, int64_t epoch);
void m3LuaReviseHandlesSince(const m3LuaCall* call, int64_t epoch);
