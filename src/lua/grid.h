// Grids and lists of cells as Lua objects.
#pragma once

#include "lua/object.h"

#include <mortar/mortar.h>

// Pushes an empty grid that Lua owns. Raises if a side is out of range or memory runs out.
m3Grid* m3LuaPushGrid(lua_State* L, int32_t sizeX, int32_t sizeY, int32_t sizeZ);

// Pushes a grid object, and gives the place for the caller to put the grid that it will own.
m3Grid** m3LuaPushGridOwner(lua_State* L);

m3Grid* m3LuaCheckGrid(lua_State* L, int index, const char* name);

// Tells the collector how much the grid at `index` has grown. Call it after writing to one.
void m3LuaWeighGrid(lua_State* L, int index);

// Pushes a list with room for `count` cells, for the caller to fill. Its `:each()` iterates.
m3PlacedVoxel* m3LuaPushCellList(lua_State* L, int64_t count);

// The next three serve the calls that grids and shapes share. Coordinates are arguments 2 to 4.
void m3LuaCheckCoordinates(lua_State* L, int32_t cell[3]);
int m3LuaPushVoxel(lua_State* L, m3Voxel voxel);
int m3LuaPushTriple(lua_State* L, int32_t x, int32_t y, int32_t z);
