// mortar.transform: a rotation followed by a translation.
#include "lua/errors.h"
#include "lua/maths.h"

#include <string.h>

typedef struct Transform {
    const m3LuaType* type;
    m3LuaTransform value;
} Transform;

static const m3LuaType transformType = {"transform"};

bool m3LuaToTransform(lua_State* L, int index, m3LuaTransform* transform) {
    const Transform* object = m3LuaToObject(L, index, &transformType);
    if (object) {
        *transform = object->value;
    }
    return object != NULL;
}

int m3LuaPushTransform(lua_State* L, m3LuaTransform transform) {
    Transform* object = m3LuaNewObject(L, &transformType, sizeof(Transform), 0);
    object->value = transform;
    return 1;
}

static m3LuaTransform check(lua_State* L, const char* name) {
    const Transform* object = m3LuaCheckObject(L, 1, &transformType, name);
    return object->value;
}

static int create(lua_State* L) {
    m3LuaTransform transform = {.rotation.w = 1.0};
    if (!lua_isnoneornil(L, 1)) {
        transform.position = m3LuaCheckVector(L, 1, "position");
    }
    if (!lua_isnoneornil(L, 2)) {
        transform.rotation = m3LuaCheckRotation(L, 2, "rotation");
    }
    return m3LuaPushTransform(L, transform);
}

static int lookUp(lua_State* L) {
    const char* key = lua_type(L, 2) == LUA_TSTRING ? lua_tostring(L, 2) : "";
    if (strcmp(key, "position") == 0) {
        return m3LuaPushVector(L, check(L, "self").position);
    }
    if (strcmp(key, "rotation") == 0) {
        return m3LuaPushRotation(L, check(L, "self").rotation);
    }
    return m3LuaIndexMethods(L);
}

static int multiply(lua_State* L) {
    m3LuaTransform left = check(L, "the left operand");
    m3LuaTransform right;
    if (m3LuaToTransform(L, 2, &right)) {
        return m3LuaPushTransform(L, (m3LuaTransform){m3LuaToParent(left, right.position),
                                                      m3LuaCompose(left.rotation, right.rotation)});
    }
    return m3LuaPushVector(L, m3LuaToParent(left, m3LuaCheckVector(L, 2, "the right operand")));
}

static int equals(lua_State* L) {
    m3LuaTransform a;
    m3LuaTransform b;
    lua_pushboolean(L, m3LuaToTransform(L, 1, &a) && m3LuaToTransform(L, 2, &b) &&
                           a.position.x == b.position.x && a.position.y == b.position.y &&
                           a.position.z == b.position.z && a.rotation.x == b.rotation.x &&
                           a.rotation.y == b.rotation.y && a.rotation.z == b.rotation.z &&
                           a.rotation.w == b.rotation.w);
    return 1;
}

static int toString(lua_State* L) {
    m3LuaTransform t = check(L, "self");
    m3LuaPushFormatted(L, "transform({%.14g, %.14g, %.14g}, {%.14g, %.14g, %.14g, %.14g})",
                       t.position.x, t.position.y, t.position.z, t.rotation.x, t.rotation.y,
                       t.rotation.z, t.rotation.w);
    return 1;
}

static int inverse(lua_State* L) {
    m3LuaTransform t = check(L, "self");
    m3LuaVector origin = m3LuaToLocal(t, (m3LuaVector){0.0, 0.0, 0.0});
    return m3LuaPushTransform(L, (m3LuaTransform){origin, m3LuaConjugate(t.rotation)});
}

static int unpack(lua_State* L) {
    m3LuaTransform t = check(L, "self");
    m3LuaPushVector(L, t.position);
    m3LuaPushRotation(L, t.rotation);
    return 2;
}

void m3LuaOpenTransform(lua_State* L) {
    static const luaL_Reg metamethods[] = {
        {"__index", lookUp}, {"__newindex", m3LuaRefuseChange}, {"__mul", multiply},
        {"__eq", equals},    {"__tostring", toString},          {NULL, NULL},
    };
    static const luaL_Reg methods[] = {{"inverse", inverse}, {"unpack", unpack}, {NULL, NULL}};
    static const luaL_Reg functions[] = {{"transform", create}, {NULL, NULL}};
    m3LuaDefineType(L, &transformType, metamethods);
    m3LuaAddMethods(L, &transformType, methods);
    m3LuaAddFunctions(L, "mortar.", functions);
}
