// mortar.grid: a block of cells outside any world.
#include "lua/grid.h"

#include "lua/confinement.h"
#include "lua/errors.h"
#include "lua/generated/forms.h"
#include "lua/module.h"
#include "lua/values.h"

#include <inttypes.h>

typedef struct Grid {
    const m3LuaType* type;
    m3Grid* grid;
    size_t weighed; // the bytes that the collector has been told of
} Grid;

typedef struct CellList {
    const m3LuaType* type;
    int32_t count;
    m3PlacedVoxel cells[];
} CellList;

static const m3LuaType gridType = {"grid"};
static const m3LuaType cellListType = {"cell list"};

// A list of more cells than this would take over 1 GiB.
enum {
    mostCellsListed = 1 << 26
};

m3Grid* m3LuaCheckGrid(lua_State* L, int index, const char* name) {
    const Grid* object = m3LuaCheckObject(L, index, &gridType, name);
    if (!object->grid) {
        m3LuaMisuse(L, "%s is a grid that has been collected", name);
    }
    return object->grid;
}

static m3Grid* self(lua_State* L) {
    return m3LuaCheckGrid(L, 1, "self");
}

void m3LuaReadGrid(const m3LuaCall* call, int index, const char* name, void* value) {
    *(const m3Grid**)value = m3LuaCheckGrid(call->L, index, name);
}

void m3LuaWeighGrid(lua_State* L, int index) {
    Grid* object = lua_touserdata(L, index);
    size_t weight = m3Grid_GetMemoryUsage(object->grid);
    size_t kibibytes = weight > object->weighed ? (weight - object->weighed) / 1024 : 0;
    if (kibibytes > 0 && m3LuaIsCollecting(L)) {
        object->weighed = weight;
        lua_gc(L, LUA_GCSTEP, (int)kibibytes);
    }
}

m3Grid** m3LuaPushGridOwner(lua_State* L) {
    Grid* object = m3LuaNewObject(L, &gridType, sizeof(Grid), 0);
    return &object->grid;
}

m3Grid* m3LuaPushGrid(lua_State* L, int32_t sizeX, int32_t sizeY, int32_t sizeZ) {
    m3Grid** grid = m3LuaPushGridOwner(L);
    m3Result result = m3CreateGrid(sizeX, sizeY, sizeZ, m3LuaAllocatorOf(L), grid);
    if (result != m3_success) {
        m3LuaMisuse(L, "cannot make a grid of %" PRId32 " by %" PRId32 " by %" PRId32 ": %s", sizeX,
                    sizeY, sizeZ, m3GetResultName(result));
    }
    m3LuaWeighGrid(L, -1);
    return *grid;
}

static int create(lua_State* L) {
    int32_t x = (int32_t)m3LuaCheckInteger(L, 1, "sx", 1, M3_MAX_GRID_SIDE);
    int32_t y = (int32_t)m3LuaCheckInteger(L, 2, "sy", 1, M3_MAX_GRID_SIDE);
    int32_t z = (int32_t)m3LuaCheckInteger(L, 3, "sz", 1, M3_MAX_GRID_SIDE);
    m3LuaPushGrid(L, x, y, z);
    return 1;
}

static int collect(lua_State* L) {
    Grid* object = m3LuaCheckObject(L, 1, &gridType, "self");
    m3DestroyGrid(object->grid);
    object->grid = NULL;
    return 0;
}

void m3LuaCheckCoordinates(lua_State* L, int32_t cell[3]) {
    cell[0] = m3LuaCheckInt32(L, 2, "x");
    cell[1] = m3LuaCheckInt32(L, 3, "y");
    cell[2] = m3LuaCheckInt32(L, 4, "z");
}

int m3LuaPushVoxel(lua_State* L, m3Voxel voxel) {
    if (!voxel.isSolid) {
        lua_pushnil(L);
        return 1;
    }
    lua_pushinteger(L, voxel.value);
    lua_pushinteger(L, voxel.fill);
    return 2;
}

int m3LuaPushTriple(lua_State* L, int32_t x, int32_t y, int32_t z) {
    lua_pushinteger(L, x);
    lua_pushinteger(L, y);
    lua_pushinteger(L, z);
    return 3;
}

static int finishWrite(lua_State* L, const m3Grid* grid, m3Result result) {
    if (result != m3_success) {
        return m3LuaReport(L, m3Grid_GetLastError(grid));
    }
    m3LuaWeighGrid(L, 1);
    lua_settop(L, 1);
    return 1;
}

static int setVoxel(lua_State* L) {
    m3Grid* grid = self(L);
    int32_t cell[3];
    m3LuaCheckCoordinates(L, cell);
    int32_t value = m3LuaCheckInt32(L, 5, "value");
    return finishWrite(L, grid, m3Grid_SetVoxel(grid, cell[0], cell[1], cell[2], value));
}

static int clearVoxel(lua_State* L) {
    m3Grid* grid = self(L);
    int32_t cell[3];
    m3LuaCheckCoordinates(L, cell);
    return finishWrite(L, grid, m3Grid_ClearVoxel(grid, cell[0], cell[1], cell[2]));
}

static int setFill(lua_State* L) {
    m3Grid* grid = self(L);
    int32_t cell[3];
    m3LuaCheckCoordinates(L, cell);
    int32_t fill = m3LuaCheckInt32(L, 5, "fill");
    return finishWrite(L, grid, m3Grid_SetFill(grid, cell[0], cell[1], cell[2], fill));
}

static int fillBox(lua_State* L) {
    m3Grid* grid = self(L);
    int32_t lower[3];
    int32_t upper[3];
    m3LuaCheckCell(L, 2, "lower", lower);
    m3LuaCheckCell(L, 3, "upper", upper);
    return finishWrite(L, grid, m3Grid_FillBox(grid, lower, upper, m3LuaCheckInt32(L, 4, "value")));
}

static int clearBox(lua_State* L) {
    m3Grid* grid = self(L);
    int32_t lower[3];
    int32_t upper[3];
    m3LuaCheckCell(L, 2, "lower", lower);
    m3LuaCheckCell(L, 3, "upper", upper);
    return finishWrite(L, grid, m3Grid_ClearBox(grid, lower, upper));
}

static int fillSphere(lua_State* L) {
    m3Grid* grid = self(L);
    m3Vec3 center = m3LuaCheckVec3(L, 2, "center");
    float radius = m3LuaCheckFloat(L, 3, "radius");
    int32_t value = m3LuaCheckInt32(L, 4, "value");
    return finishWrite(L, grid, m3Grid_FillSphere(grid, center, radius, value));
}

static int voxel(lua_State* L) {
    const m3Grid* grid = self(L);
    int32_t cell[3];
    m3LuaCheckCoordinates(L, cell);
    return m3LuaPushVoxel(L, m3Grid_GetVoxel(grid, cell[0], cell[1], cell[2]));
}

static int voxelCount(lua_State* L) {
    lua_pushinteger(L, m3Grid_GetVoxelCount(self(L)));
    return 1;
}

static int size(lua_State* L) {
    m3GridSize sides = m3Grid_GetSize(self(L));
    return m3LuaPushTriple(L, sides.x, sides.y, sides.z);
}

static int memoryUsage(lua_State* L) {
    lua_pushinteger(L, (lua_Integer)m3Grid_GetMemoryUsage(self(L)));
    return 1;
}

static int toString(lua_State* L) {
    m3GridSize sides = m3Grid_GetSize(self(L));
    m3LuaPushFormatted(L, "grid (%" PRId32 " x %" PRId32 " x %" PRId32 ", %" PRId64 " solid)",
                       sides.x, sides.y, sides.z, m3Grid_GetVoxelCount(self(L)));
    return 1;
}

m3PlacedVoxel* m3LuaPushCellList(lua_State* L, int64_t count) {
    if (count > mostCellsListed) {
        m3LuaMisuse(L, "cannot list %" PRId64 " cells: the most is %d", count, mostCellsListed);
    }
    size_t bytes = sizeof(CellList) + (size_t)count * sizeof(m3PlacedVoxel);
    CellList* list = m3LuaNewObject(L, &cellListType, bytes, 0);
    list->count = (int32_t)count;
    return list->cells;
}

// The upvalues are the list and how many cells it has given.
static int nextCell(lua_State* L) {
    const CellList* list = lua_touserdata(L, lua_upvalueindex(1));
    lua_Integer given = lua_tointeger(L, lua_upvalueindex(2));
    if (given == list->count) {
        lua_pushnil(L);
        return 1;
    }
    lua_pushinteger(L, given + 1);
    lua_replace(L, lua_upvalueindex(2));
    m3PlacedVoxel cell = list->cells[given];
    m3LuaPushTriple(L, cell.x, cell.y, cell.z);
    lua_pushinteger(L, cell.value);
    lua_pushinteger(L, cell.fill);
    return 5;
}

// Replaces the list on top with its iterator.
static int pushIterator(lua_State* L) {
    lua_pushinteger(L, 0);
    lua_pushcclosure(L, nextCell, 2);
    return 1;
}

static int each(lua_State* L) {
    m3LuaCheckObject(L, 1, &cellListType, "self");
    lua_settop(L, 1);
    return pushIterator(L);
}

static int cells(lua_State* L) {
    const m3Grid* grid = self(L);
    int64_t count = m3Grid_GetVoxelCount(grid);
    m3Grid_GetVoxels(grid, m3LuaPushCellList(L, count), (int32_t)count);
    return pushIterator(L);
}

void m3LuaOpenGrid(lua_State* L) {
    static const luaL_Reg metamethods[] = {
        {"__gc", collect}, {"__tostring", toString}, {NULL, NULL}};
    static const luaL_Reg methods[] = {
        {"set_voxel", setVoxel}, {"clear_voxel", clearVoxel},
        {"set_fill", setFill},   {"fill_box", fillBox},
        {"clear_box", clearBox}, {"fill_sphere", fillSphere},
        {"voxel", voxel},        {"voxel_count", voxelCount},
        {"size", size},          {"memory_usage", memoryUsage},
        {"cells", cells},        {NULL, NULL},
    };
    static const luaL_Reg listMethods[] = {{"each", each}, {NULL, NULL}};
    static const luaL_Reg functions[] = {{"grid", create}, {NULL, NULL}};
    m3LuaDefineType(L, &gridType, metamethods);
    m3LuaAddMethods(L, &gridType, methods);
    m3LuaDefineType(L, &cellListType, (const luaL_Reg[]){{NULL, NULL}});
    m3LuaAddMethods(L, &cellListType, listMethods);
    m3LuaAddFunctions(L, "mortar.", functions);
}
