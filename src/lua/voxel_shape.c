// The readers of a chunk or volume whose results are not one value.
#include "lua/generated/forms.h"
#include "lua/grid.h"
#include "lua/module.h"
#include "lua/values.h"

static m3LuaCall begin(lua_State* L, m3ShapeId* shape) {
    return m3LuaBeginHandle(L, m3LuaShapeIdForm.handle, shape);
}

static m3Voxel readVoxel(const m3LuaCall* call, m3ShapeId shape) {
    int32_t cell[3];
    m3LuaCheckCoordinates(call->L, cell);
    return m3VoxelShape_GetVoxel(call->world, shape, cell[0], cell[1], cell[2]);
}

static int voxel(lua_State* L) {
    m3ShapeId shape;
    m3LuaCall call = begin(L, &shape);
    m3Voxel found = readVoxel(&call, shape);
    return m3LuaErrorOf(&call) ? m3LuaFinishCommand(&call) : m3LuaPushVoxel(L, found);
}

static int material(lua_State* L) {
    m3ShapeId shape;
    m3LuaCall call = begin(L, &shape);
    m3Voxel found = readVoxel(&call, shape);
    if (!found.isSolid) {
        return m3LuaErrorOf(&call) ? m3LuaFinishCommand(&call) : m3LuaPushVoxel(L, found);
    }
    m3Material result = m3VoxelShape_GetMaterial(call.world, shape, found.value);
    return m3LuaPush(&call, &m3LuaMaterialForm, &result);
}

static int size(lua_State* L) {
    m3ShapeId shape;
    m3LuaCall call = begin(L, &shape);
    m3GridSize sides = m3VoxelShape_GetSize(call.world, shape);
    return m3LuaErrorOf(&call) ? m3LuaFinishCommand(&call)
                               : m3LuaPushTriple(L, sides.x, sides.y, sides.z);
}

static int cellAt(lua_State* L) {
    m3ShapeId shape;
    m3LuaCall call = begin(L, &shape);
    m3PlacedVoxel cell;
    if (m3VoxelShape_GetCellAt(call.world, shape, m3LuaCheckPos3(L, 2, "point"), &cell)) {
        return m3LuaPushTriple(L, cell.x, cell.y, cell.z);
    }
    lua_pushnil(L);
    return m3LuaErrorOf(&call) ? m3LuaFinishCommand(&call) : 1;
}

static int grid(lua_State* L) {
    m3ShapeId shape;
    m3LuaCall call = begin(L, &shape);
    if (m3VoxelShape_CopyCells(call.world, shape, m3LuaPushGrid(L, 1, 1, 1)) != m3_success) {
        return m3LuaFinishCommand(&call);
    }
    m3LuaWeighGrid(L, -1);
    return 1;
}

void m3LuaOpenVoxelShape(lua_State* L) {
    static const luaL_Reg methods[] = {
        {"voxel", voxel},    {"material", material}, {"size", size},
        {"cell_at", cellAt}, {"grid", grid},         {NULL, NULL},
    };
    m3LuaAddMethods(L, &m3LuaShapeIdForm.handle->type, methods);
}
