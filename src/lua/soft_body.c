// The indices of a soft body's particles, which count from 1 here, and from 0 in C.
#include "lua/errors.h"
#include "lua/generated/forms.h"
#include "lua/values.h"

void m3LuaReadParticle(const m3LuaCall* call, int index, const char* name, void* value) {
    int64_t particle = m3LuaCheckInteger(call->L, index, name, 1, M3_MAX_SOFT_PARTICLES);
    *(int32_t*)value = (int32_t)(particle - 1);
}

static void readIndices(lua_State* L, int index, const char* name, uint16_t* indices, int count) {
    if (m3LuaCheckList(L, index, name) != count) {
        m3LuaMisuse(L, "%s must list %d particles", name, count);
    }
    for (int k = 0; k < count; ++k) {
        m3LuaGetItem(L, index, k + 1);
        int64_t particle =
            m3LuaCheckInteger(L, lua_gettop(L), "a particle's index", 1, M3_MAX_SOFT_PARTICLES);
        indices[k] = (uint16_t)(particle - 1);
        lua_pop(L, 1);
    }
}

static void pushIndices(lua_State* L, const uint16_t* indices, int count) {
    lua_createtable(L, count, 0);
    for (int k = 0; k < count; ++k) {
        lua_pushinteger(L, indices[k] + 1);
        m3LuaSetItem(L, -2, k + 1);
    }
}

void m3LuaReadLink(const m3LuaCall* call, int index, const char* name, void* value) {
    readIndices(call->L, index, name, ((m3SoftLink*)value)->particles, 2);
}

void m3LuaReadTetrahedron(const m3LuaCall* call, int index, const char* name, void* value) {
    readIndices(call->L, index, name, ((m3SoftTetrahedron*)value)->particles, 4);
}

void m3LuaPushLink(const m3LuaCall* call, const void* value) {
    pushIndices(call->L, ((const m3SoftLink*)value)->particles, 2);
}

void m3LuaPushTriangle(const m3LuaCall* call, const void* value) {
    pushIndices(call->L, ((const m3MeshTriangle*)value)->vertices, 3);
}
