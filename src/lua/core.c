// What the module's own Lua files need in order to fail as its C functions do.
#include "lua/errors.h"
#include "lua/generated/forms.h"
#include "lua/module.h"
#include "lua/values.h"

// core.public(name, fn): a function that calls fn. It gives errors the name, and in Lua 5.4 keeps
// the line of a script that makes a tail call.
static int makePublic(lua_State* L) {
    lua_settop(L, 2);
    m3LuaWrapFunction(L);
    return 1;
}

// core.misuse(world_or_nil, message)
static int misuse(lua_State* L) {
    m3LuaMisuse(L, "%s", lua_tostring(L, 2));
}

// core.describe(value)
static int describe(lua_State* L) {
    m3LuaDescribe(L, 1);
    return 1;
}

// core.suggest(word, names)
static int suggest(lua_State* L) {
    lua_settop(L, 2);
    m3LuaSuggest(L, lua_tostring(L, 1));
    return 1;
}

// core.check_world(value)
static int checkWorld(lua_State* L) {
    m3LuaBeginWorld(L);
    return 0;
}

// core.check_vector(world_or_nil, value, name): the value as a finite vec3.
static int checkVector(lua_State* L) {
    return m3LuaPushVector(L, m3LuaCheckPos3(L, 2, lua_tostring(L, 3)));
}

// Only a world knows the ranges, so they are tried in one of their own.
static m3Error tryDefs(const m3BodyDef* bodyDef, const m3ShapeDef* shapeDef) {
    m3WorldDef def = m3DefaultWorldDef();
    def.bodyCapacity = def.shapeCapacity = 1;
    def.voxelCapacity = def.brickCapacity = def.stressCapacity = def.softElementCapacity = 0;
    m3World* world;
    m3Error error = {0};
    if (m3CreateWorld(&def, &world) == m3_success) {
        m3BodyId body;
        m3ShapeId shape;
        if (m3CreateBody(world, bodyDef, &body) ||
            m3CreateBoxShape(world, body, shapeDef, (m3Vec3){0.5f, 0.5f, 0.5f}, &shape)) {
            error = *m3World_GetLastError(world);
        }
        m3DestroyWorld(world);
    }
    return error;
}

// core.check_defs(body_table, shape_table): raises for a value that no body or shape could take.
static int checkDefs(lua_State* L) {
    m3LuaCall call = {.L = L};
    m3BodyDef body = m3DefaultBodyDef();
    m3ShapeDef shape = m3DefaultShapeDef();
    m3LuaReadTable(&call, 1, &m3LuaBodyDefForm, &body);
    m3LuaReadTable(&call, 2, &m3LuaShapeDefForm, &shape);
    m3Error error = tryDefs(&body, &shape);
    return error.isMisuse ? m3LuaReport(L, &error) : 0;
}

// core.kind_of(value): "world", "body", "shape", ... for a world or a handle, and else nil.
static int kindOf(lua_State* L) {
    const m3LuaType* const* object = m3LuaWorldOf(L, 1) ? lua_touserdata(L, 1) : NULL;
    lua_pushstring(L, object ? (*object)->name : NULL);
    return 1;
}

// core.last_refusal(world): its serial, and whether it was for lack of room.
static int lastRefusal(lua_State* L) {
    const m3Error* error = m3World_GetLastError(m3LuaBeginWorld(L).world);
    lua_pushinteger(L, (lua_Integer)error->serial);
    lua_pushboolean(L, error->result == m3_errorCapacity);
    return 2;
}

void m3LuaOpenCore(lua_State* L) {
    static const luaL_Reg functions[] = {
        {"public", makePublic},        {"misuse", misuse},
        {"describe", describe},        {"suggest", suggest},
        {"kind_of", kindOf},           {"check_world", checkWorld},
        {"check_vector", checkVector}, {"check_defs", checkDefs},
        {"last_refusal", lastRefusal}, {NULL, NULL},
    };
    m3LuaAddFunctions(L, "", functions);
    m3LuaPushMethods(L, &m3LuaWorldType);
    lua_setfield(L, -2, "world_methods");
    m3LuaPushFieldNames(L, &m3LuaBodyDefForm);
    lua_setfield(L, -2, "body_fields");
    m3LuaPushFieldNames(L, &m3LuaShapeDefForm);
    lua_setfield(L, -2, "shape_fields");
    m3LuaPushFieldNames(L, &m3LuaExplosionDefForm);
    lua_setfield(L, -2, "explosion_fields");
}
