// What snapshots, journals, recordings and replays share.
#pragma once

#include "lua/world.h"

// An m3WriteFn whose context is an m3LuaBytes.
bool m3LuaBytes_Write(const void* data, size_t size, void* context);
void m3LuaBytes_Free(m3LuaBytes* bytes);

void m3LuaOpenCheckpoints(lua_State* L);

// world:restore, for an argument that is not a snapshot.
int m3LuaRollBack(const m3LuaCall* call);

// Ends the world's recording, if it has one. The recording can still be saved.
void m3LuaEndRecording(m3LuaWorld* owner);

// Replaces the string on top, a file's bytes, with its replay; or refuses, naming `source`.
int m3LuaOpenReplayBytes(lua_State* L, const char* source);
