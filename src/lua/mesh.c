// The lists of meshes and height fields. Their indices count from 1 here, and from 0 in C.
#include "lua/errors.h"
#include "lua/generated/forms.h"
#include "lua/values.h"

void m3LuaReadTriangle(const m3LuaCall* call, int index, const char* name, void* value) {
    lua_State* L = call->L;
    m3MeshTriangle* triangle = value;
    if (m3LuaCheckList(L, index, name) != 3) {
        m3LuaMisuse(L, "%s must list three vertices", name);
    }
    for (int k = 0; k < 3; ++k) {
        m3LuaGetItem(L, index, k + 1);
        int64_t vertex =
            m3LuaCheckInteger(L, lua_gettop(L), "an index in triangles", 1, M3_MAX_MESH_VERTICES);
        triangle->vertices[k] = (uint16_t)(vertex - 1);
        lua_pop(L, 1);
    }
}

void m3LuaReadMaterialIndex(const m3LuaCall* call, int index, const char* name, void* value) {
    int64_t material = m3LuaCheckInteger(call->L, index, name, 1, M3_MAX_MESH_MATERIALS);
    *(uint8_t*)value = (uint8_t)(material - 1);
}

// A list's items start as garbage, so what the table leaves out is filled in here.
void m3LuaFinishMeshMaterial(const m3LuaCall* call, int index, const char* name, void* value) {
    (void)name;
    lua_State* L = call->L;
    m3MeshMaterial* material = value;
    m3ShapeDef plain = m3DefaultShapeDef();
    if (!m3LuaHasField(L, index, "friction")) {
        material->friction = plain.friction;
    }
    if (!m3LuaHasField(L, index, "restitution")) {
        material->restitution = plain.restitution;
    }
    if (!m3LuaHasField(L, index, "rolling_resistance")) {
        material->rollingResistance = plain.rollingResistance;
    }
    if (!m3LuaHasField(L, index, "surface_velocity")) {
        material->surfaceVelocity = plain.surfaceVelocity;
    }
}

static int32_t checkSide(lua_State* L, int index, const char* name, const char* items) {
    int32_t count = m3LuaCheckList(L, index, name);
    if (count < 2 || count > M3_MAX_HEIGHT_FIELD_SIDE) {
        m3LuaMisuse(L, "%s must have 2 to %d %s, not %d", name, M3_MAX_HEIGHT_FIELD_SIDE, items,
                    count);
    }
    return count;
}

void m3LuaFinishHeightField(const m3LuaCall* call, int index, const char* name, void* value) {
    (void)name;
    lua_State* L = call->L;
    m3LuaGetField(L, index, "heights");
    int rows = lua_gettop(L);
    int32_t rowCount = checkSide(L, rows, "heights", "rows");
    m3LuaGetItem(L, rows, 1);
    int32_t columnCount = checkSide(L, lua_gettop(L), "heights[1]", "samples");
    float* heights = m3LuaPushScratch(L, (size_t)rowCount * (size_t)columnCount, sizeof(float));
    int32_t count = 0;
    for (int32_t z = 1; z <= rowCount; ++z) {
        m3LuaGetItem(L, rows, z);
        int row = lua_gettop(L);
        const char* rowName = m3LuaPushFormatted(L, "heights[%d]", z);
        if (m3LuaCheckList(L, row, rowName) != columnCount) {
            m3LuaMisuse(L, "%s must have %d samples, as the first row has", rowName, columnCount);
        }
        const char* sampleName = m3LuaPushFormatted(L, "each of %s", rowName);
        for (int32_t x = 1; x <= columnCount; ++x) {
            m3LuaGetItem(L, row, x);
            heights[count++] = m3LuaCheckFloat(L, lua_gettop(L), sampleName);
            lua_pop(L, 1);
        }
        lua_settop(L, row - 1);
    }
    m3HeightField* field = value;
    *field = (m3HeightField){heights, count, columnCount, field->cellSize};
}
