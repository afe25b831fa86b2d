// The C half of mortar.vox: a file's contents as Lua values. The rest is in builtin/vox.lua.
#include "lua/confinement.h"
#include "lua/errors.h"
#include "lua/files.h"
#include "lua/grid.h"
#include "lua/module.h"
#include "lua/values.h"

#include <mortar/vox.h>

// The collector closes it, so an error between opening and closing leaks nothing.
typedef struct OpenFile {
    const m3LuaType* type;
    m3Vox vox;
} OpenFile;

static const m3LuaType openFileType = {"open .vox file"};

static void setInteger(lua_State* L, const char* name, lua_Integer value) {
    lua_pushinteger(L, value);
    lua_setfield(L, -2, name);
}

static void setUnlessZero(lua_State* L, const char* name, float value) {
    if (value != 0.0f) {
        lua_pushnumber(L, value);
        lua_setfield(L, -2, name);
    }
}

static void setPalette(lua_State* L, const m3Vox* vox) {
    lua_createtable(L, 255, 0);
    lua_createtable(L, 255, 0);
    for (int32_t i = 1; i < 256; ++i) {
        const m3VoxLook* look = &vox->palette[i];
        lua_newtable(L);
        m3LuaPushFormatted(L, "#%02x%02x%02x", look->rgba[0], look->rgba[1], look->rgba[2]);
        lua_setfield(L, -2, "color");
        m3LuaSetItem(L, -3, i);

        lua_newtable(L);
        lua_pushstring(L, look->type);
        lua_setfield(L, -2, "type");
        setInteger(L, "slot", look->slot);
        setInteger(L, "alpha", look->rgba[3]);
        setUnlessZero(L, "metal", look->metal);
        setUnlessZero(L, "rough", look->rough);
        setUnlessZero(L, "spec", look->spec);
        setUnlessZero(L, "ior", look->ior);
        setUnlessZero(L, "trans", look->trans);
        setUnlessZero(L, "emit", look->emit);
        setUnlessZero(L, "flux", look->flux);
        m3LuaSetItem(L, -2, i);
    }
    lua_setfield(L, -3, "looks");
    lua_setfield(L, -2, "palette");
}

// The table at `made` holds each grid so far, by its model and orientation.
static void pushSharedGrid(lua_State* L, int made, const m3Vox* vox, int32_t model,
                           m3VoxOrientation orientation) {
    int64_t key = model;
    for (int32_t i = 0; i < 3; ++i) {
        key = 6 * key + 2 * orientation.axis[i] + orientation.flip[i];
    }
    if (m3LuaGetItem(L, made, key) != LUA_TNIL) {
        return;
    }
    lua_pop(L, 1);
    if (m3Vox_CreateGrid(vox, model, orientation, m3LuaPushGridOwner(L)) != m3_success) {
        luaL_error(L, "not enough memory");
    }
    m3LuaWeighGrid(L, -1);
    lua_pushvalue(L, -1);
    m3LuaSetItem(L, made, key);
}

static void setModelsAndInstances(lua_State* L, int made, const m3Vox* vox) {
    lua_createtable(L, vox->modelCount, 0);
    for (int32_t i = 0; i < vox->modelCount; ++i) {
        pushSharedGrid(L, made, vox, i, M3_VOX_Y_UP);
        m3LuaSetItem(L, -2, i + 1);
    }
    lua_setfield(L, -2, "models");

    lua_createtable(L, vox->instanceCount, 0);
    for (int32_t i = 0; i < vox->instanceCount; ++i) {
        const m3VoxInstance* instance = &vox->instances[i];
        lua_createtable(L, 0, 4);
        if (instance->name != NULL) {
            lua_pushlstring(L, instance->name, instance->nameLength);
            lua_setfield(L, -2, "name");
        }
        setInteger(L, "model", instance->model + 1);
        m3LuaPushCell(L, instance->offset);
        lua_setfield(L, -2, "offset");
        pushSharedGrid(L, made, vox, instance->model, instance->orientation);
        lua_setfield(L, -2, "grid");
        m3LuaSetItem(L, -2, i + 1);
    }
    lua_setfield(L, -2, "instances");
}

// core.read_vox(path)
static int readFile(lua_State* L) {
    const char* path = m3LuaCheckText(L, 1, "path");
    if (!m3LuaReadFile(L, path)) {
        return 3;
    }
    OpenFile* file = m3LuaNewObject(L, &openFileType, sizeof(OpenFile), 0);
    m3Error error;
    if (m3OpenVox(lua_tostring(L, -2), m3LuaLength(L, -2), &file->vox, &error) != m3_success) {
        m3LuaReport(L, &error);
        lua_pushfstring(L, "%s: %s", path, error.message);
        lua_replace(L, -3);
        return 3;
    }
    file->vox.gridAllocator = m3LuaAllocatorOf(L);
    lua_newtable(L);
    int made = lua_gettop(L);
    lua_newtable(L);
    setInteger(L, "version", file->vox.version);
    setPalette(L, &file->vox);
    setModelsAndInstances(L, made, &file->vox);
    m3CloseVox(&file->vox);
    return 1;
}

// core.trim_grid(grid, omitted, drops): a grid less the values that are keys of `omitted`, and the
// lowest layer that keeps a cell. With `drops`, that layer becomes layer 0. The same grid comes
// back if nothing changes, and none if no cell is left.
static int trimGrid(lua_State* L) {
    const m3Grid* grid = m3LuaCheckGrid(L, 1, "an instance's grid");
    bool drops = lua_toboolean(L, 3);
    bool isOmitted[256];
    for (int32_t value = 0; value < 256; ++value) {
        isOmitted[value] = m3LuaGetItem(L, 2, value) != LUA_TNIL;
        lua_pop(L, 1);
    }
    int64_t count = m3Grid_GetVoxelCount(grid);
    m3PlacedVoxel* cells = m3LuaPushCellList(L, count);
    m3Grid_GetVoxels(grid, cells, (int32_t)count);

    m3GridSize size = m3Grid_GetSize(grid);
    int32_t kept = 0, lowest = size.y;
    for (int32_t i = 0; i < count; ++i) {
        if (cells[i].value >= 256 || !isOmitted[cells[i].value]) {
            lowest = cells[i].y < lowest ? cells[i].y : lowest;
            cells[kept++] = cells[i];
        }
    }
    int32_t drop = drops ? lowest : 0;
    if (kept == 0) {
        return 0;
    }
    if (kept == count && drop == 0) {
        lua_pushvalue(L, 1);
    } else {
        m3Grid* trimmed = m3LuaPushGrid(L, size.x, size.y - drop, size.z);
        for (const m3PlacedVoxel* cell = cells; cell < cells + kept; ++cell) {
            if (m3Grid_SetVoxel(trimmed, cell->x, cell->y - drop, cell->z, cell->value) ||
                (cell->fill < 255 &&
                 m3Grid_SetFill(trimmed, cell->x, cell->y - drop, cell->z, cell->fill))) {
                luaL_error(L, "not enough memory");
            }
        }
        m3LuaWeighGrid(L, -1);
    }
    lua_pushinteger(L, lowest);
    return 2;
}

static int collect(lua_State* L) {
    OpenFile* file = m3LuaCheckObject(L, 1, &openFileType, "self");
    m3CloseVox(&file->vox);
    return 0;
}

void m3LuaOpenVox(lua_State* L) {
    static const luaL_Reg metamethods[] = {{"__gc", collect}, {NULL, NULL}};
    static const luaL_Reg functions[] = {
        {"read_vox", readFile}, {"trim_grid", trimGrid}, {NULL, NULL}};
    m3LuaDefineType(L, &openFileType, metamethods);
    m3LuaAddFunctions(L, "", functions);
}
