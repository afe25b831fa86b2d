// Plain values between Lua and C. A `Check` raises unless the value has the right kind, is not
// NaN and fits its C type, so nothing is narrowed into range. `name` is what the error calls it.
// A `Push` returns 1.
#pragma once

#include "lua/maths.h"

// Lets NaN and infinities through, for arithmetic that stays in Lua.
double m3LuaCheckAnyNumber(lua_State* L, int index, const char* name);

double m3LuaCheckDouble(lua_State* L, int index, const char* name);
float m3LuaCheckFloat(lua_State* L, int index, const char* name);
int64_t m3LuaCheckInteger(lua_State* L, int index, const char* name, int64_t min, int64_t max);
int32_t m3LuaCheckInt32(lua_State* L, int index, const char* name);
bool m3LuaCheckBool(lua_State* L, int index, const char* name);

// All 64 bits of an integer, so -1 is every bit.
uint64_t m3LuaCheckBits(lua_State* L, int index, const char* name);

// Any string; `size` gets its length.
const char* m3LuaCheckBytes(lua_State* L, int index, const char* name, size_t* size);

// A string with no zero byte in it.
const char* m3LuaCheckText(lua_State* L, int index, const char* name);

// The position of a string in a list that ends with null.
int m3LuaCheckChoice(lua_State* L, int index, const char* name, const char* const* choices);

m3Pos3 m3LuaCheckPos3(lua_State* L, int index, const char* name);
m3Vec3 m3LuaCheckVec3(lua_State* L, int index, const char* name);
m3Quat m3LuaCheckQuat(lua_State* L, int index, const char* name);
void m3LuaCheckCell(lua_State* L, int index, const char* name, int32_t cell[3]);

// The length of a table that has nothing but its list part.
int32_t m3LuaCheckList(lua_State* L, int index, const char* name);

// Pushes a block that lives as long as it stays on the stack, so that an error cannot leak it.
void* m3LuaPushScratch(lua_State* L, size_t count, size_t itemSize);

int m3LuaPushVec3(lua_State* L, m3Vec3 vector);
int m3LuaPushQuat(lua_State* L, m3Quat rotation);
int m3LuaPushCell(lua_State* L, const int32_t cell[3]);
int m3LuaPushTrue(lua_State* L);

// `mode` is its `__mode`.
void m3LuaPushWeakTable(lua_State* L, const char* mode);

bool m3LuaHasField(lua_State* L, int index, const char* name);
