// The keys of a def's table that are no field of its C struct, or that exclude one another.
#include "lua/errors.h"
#include "lua/generated/forms.h"
#include "lua/values.h"

typedef struct IdLists {
    const m3BodyId* bodies;
    int32_t bodyCount;
    const m3ShapeId* shapes;
    int32_t shapeCount;
} IdLists;

// Sorts the list on top into bodies and shapes.
static IdLists readBodiesAndShapes(const m3LuaCall* call, const char* name) {
    lua_State* L = call->L;
    int list = lua_gettop(L);
    int32_t count = m3LuaCheckList(L, list, name);
    m3BodyId* bodies = m3LuaPushScratch(L, (size_t)count, sizeof(m3BodyId));
    m3ShapeId* shapes = m3LuaPushScratch(L, (size_t)count, sizeof(m3ShapeId));
    const char* itemName = lua_pushfstring(L, "an entry of %s", name);
    IdLists lists = {.bodies = bodies, .shapes = shapes};
    for (int32_t i = 1; i <= count; ++i) {
        m3LuaGetItem(L, list, i);
        int item = lua_gettop(L);
        if (m3LuaToObject(L, item, &m3LuaBodyIdForm.handle->type)) {
            m3LuaRead(call, item, itemName, &m3LuaBodyIdForm, &bodies[lists.bodyCount++]);
        } else if (m3LuaToObject(L, item, &m3LuaShapeIdForm.handle->type)) {
            m3LuaRead(call, item, itemName, &m3LuaShapeIdForm, &shapes[lists.shapeCount++]);
        } else {
            m3LuaMisuse(L, "%s must list bodies and shapes, not %s", name, m3LuaDescribe(L, item));
        }
        lua_pop(L, 1);
    }
    return lists;
}

void m3LuaFinishFilter(const m3LuaCall* call, int index, const char* name, void* value) {
    (void)name;
    m3QueryFilter* filter = value;
    if (m3LuaGetField(call->L, index, "ignore") != LUA_TNIL) {
        IdLists lists = readBodiesAndShapes(call, "ignore");
        filter->ignoreBodies = lists.bodies;
        filter->ignoreBodyCount = lists.bodyCount;
        filter->ignoreShapes = lists.shapes;
        filter->ignoreShapeCount = lists.shapeCount;
    }
    luaL_checkstack(call->L, LUA_MINSTACK, NULL);
    if (m3LuaGetField(call->L, index, "only") != LUA_TNIL) {
        IdLists lists = readBodiesAndShapes(call, "only");
        filter->hasOnly = true;
        filter->onlyBodies = lists.bodies;
        filter->onlyBodyCount = lists.bodyCount;
        filter->onlyShapes = lists.shapes;
        filter->onlyShapeCount = lists.shapeCount;
    }
    luaL_checkstack(call->L, LUA_MINSTACK, NULL);
}

// Whether the table has `key`, which stands for `other`. Raises if it has both.
static bool standsIn(lua_State* L, int index, const char* key, const char* other) {
    bool given = m3LuaHasField(L, index, key);
    if (given && m3LuaHasField(L, index, other)) {
        m3LuaMisuse(L, "%s stands for %s, so give only one of them", key, other);
    }
    return given;
}

// To the engine a mass of 0 means that none was given.
void m3LuaFinishShapeDef(const m3LuaCall* call, int index, const char* name, void* value) {
    (void)name;
    m3ShapeDef* def = value;
    if (standsIn(call->L, index, "mass", "density") && def->mass == 0.0f) {
        def->density = 0.0f;
    }
}

void m3LuaFinishCarveDef(const m3LuaCall* call, int index, const char* name, void* value) {
    (void)name;
    lua_State* L = call->L;
    m3CarveDef* def = value;
    if (standsIn(L, index, "to", "translation")) {
        m3LuaGetField(L, index, "to");
        m3LuaPushVector(L, m3LuaSubtract(m3LuaCheckPos3(L, -1, "to"), def->position));
        def->translation = m3LuaCheckVec3(L, -1, "to");
    }
}
