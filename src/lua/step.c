// The engine's step, and the pre-solve callback that runs a script in the middle of it.
//
// An error must not unwind through the engine. So the callback is called protected, and its first
// error waits on the stack until the step is over.
#include "lua/errors.h"
#include "lua/generated/forms.h"
#include "lua/module.h"
#include "lua/values.h"

typedef struct Arguments {
    float dt;
    int32_t substeps;
} Arguments;

typedef struct Question {
    m3ShapeId shapeA;
    m3ShapeId shapeB;
    m3Pos3 point;
    m3Vec3 normal;
} Question;

// Leaves just the world on the stack.
static Arguments readArguments(lua_State* L) {
    Arguments arguments = {
        .dt = lua_isnoneornil(L, 2) ? 1.0f / 60.0f : m3LuaCheckFloat(L, 2, "dt"),
    };
    arguments.substeps = lua_isnoneornil(L, 3) ? 4 : m3LuaCheckInt32(L, 3, "substeps");
    lua_settop(L, 1);
    return arguments;
}

// core.is_step_valid(world, dt, substeps)
static int isStepValid(lua_State* L) {
    Arguments step = readArguments(L);
    lua_pushboolean(L, step.dt >= M3_MIN_TIME_STEP && step.dt <= M3_MAX_TIME_STEP &&
                           step.substeps >= 1 && step.substeps <= M3_MAX_SUBSTEPS);
    return 1;
}

// core.step(world, dt, substeps)
static int step(lua_State* L) {
    m3LuaCall call = m3LuaBeginWorld(L);
    m3LuaCheckIdle(L, call.owner);
    Arguments arguments = readArguments(L);
    call.owner->stepper = L;
    m3Result result = m3World_Step(call.world, arguments.dt, arguments.substeps);
    call.owner->stepper = NULL;
    if (lua_gettop(L) > 1) {
        return lua_error(L);
    }
    return result == m3_success ? m3LuaPushTrue(L) : m3LuaFinishCommand(&call);
}

static int ask(lua_State* L) {
    m3LuaCall call = m3LuaBeginWorld(L);
    const Question* question = lua_touserdata(L, 2);
    m3LuaGetLink(L, 1, m3_luaWorldPreSolve);
    m3LuaPush(&call, &m3LuaShapeIdForm, &question->shapeA);
    m3LuaPush(&call, &m3LuaShapeIdForm, &question->shapeB);
    m3LuaPushVector(L, question->point);
    m3LuaPushVec3(L, question->normal);
    lua_call(L, 4, 1);
    return 1;
}

static bool preSolve(m3ShapeId shapeA, m3ShapeId shapeB, m3Pos3 point, m3Vec3 normal,
                     void* context) {
    lua_State* L = ((const m3LuaWorld*)context)->stepper;
    if (!L || lua_gettop(L) > 1) { // the host steps the world itself, or an error is waiting
        return true;
    }
    lua_pushcfunction(L, ask);
    lua_pushvalue(L, 1);
    lua_pushlightuserdata(L, &(Question){shapeA, shapeB, point, normal});
    if (lua_pcall(L, 2, 1, 0) != 0) {
        return true;
    }
    bool keep = lua_isnil(L, -1) || lua_toboolean(L, -1);
    lua_pop(L, 1);
    return keep;
}

static int setPreSolve(lua_State* L) {
    m3LuaCall call = m3LuaBeginWorld(L);
    m3LuaCheckIdle(L, call.owner);
    lua_settop(L, 2);
    if (!lua_isnil(L, 2) && !lua_isfunction(L, 2)) {
        m3LuaMisuse(L, "callback must be a function or nil, not %s", m3LuaDescribe(L, 2));
    }
    m3World_SetPreSolveCallback(call.world, lua_isnil(L, 2) ? NULL : preSolve, call.owner);
    m3LuaSetLink(L, 1, m3_luaWorldPreSolve);
    return m3LuaFinishCommand(&call);
}

void m3LuaOpenStep(lua_State* L) {
    static const luaL_Reg functions[] = {
        {"step", step}, {"is_step_valid", isStepValid}, {NULL, NULL}};
    static const luaL_Reg methods[] = {{"set_pre_solve", setPreSolve}, {NULL, NULL}};
    m3LuaAddFunctions(L, "", functions);
    m3LuaAddMethods(L, &m3LuaWorldType, methods);
}
