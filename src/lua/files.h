// Whole files in and out, and files that grow.
#pragma once

#include "lua/compat.h"

// Pushes a regular file's contents as a string. On failure, pushes `nil, message, "io"` instead.
bool m3LuaReadFile(lua_State* L, const char* path);

// Replaces a file in one move, so that a crash or a full disk leaves the old one or the new one.
// Pushes `true` or `nil, message, "io"`, and returns how many values that is.
int m3LuaWriteFile(lua_State* L, const char* path, const void* data, size_t size);

// A file that is being written. It remembers its first failure, and takes nothing after it.
typedef struct m3LuaFile {
    bool isOpen;
    bool isRegular;
    int descriptor;
    size_t endingSize; // of what the next append takes back
    int cause;         // an errno, or 0
} m3LuaFile;

// Replaces a file in the same way, and keeps it open. Each append survives the process's death.
bool m3LuaFile_Create(lua_State* L, m3LuaFile* file, const char* path, const void* data,
                      size_t size);
void m3LuaFile_Append(m3LuaFile* file, const void* data, size_t size);

// Reads the first bytes of an open, regular file, under whatever name it now has.
bool m3LuaFile_ReadBack(const m3LuaFile* file, void* data, size_t size);

// Appends an ending, and waits for the disk. A pipe cannot take one back, so it is closed.
void m3LuaFile_EndForNow(m3LuaFile* file, const void* ending, size_t size);
void m3LuaFile_Close(m3LuaFile* file);

// Whether it is open, and a path names it.
bool m3LuaFile_IsAt(const m3LuaFile* file, const char* path);

// Pushes `true` or `nil, message, "io"`, and returns how many values that is.
int m3LuaFile_Report(lua_State* L, const m3LuaFile* file, const char* path);
