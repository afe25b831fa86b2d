// Whole files in and out.
#pragma once

#include "lua/compat.h"

// Pushes a regular file's contents as a string. On failure, pushes `nil, message, "io"` instead.
bool m3LuaReadFile(lua_State* L, const char* path);

// Replaces a file in one move, so that a crash or a full disk leaves the old one or the new one.
// Pushes `true` or `nil, message, "io"`, and returns how many values that is.
int m3LuaWriteFile(lua_State* L, const char* path, const void* data, size_t size);
