// mortar/scene.h: a live scene in a Lua state of its own, through builtin/scene/host.lua.
#include "lua/sandbox/conventions.h"
#include "lua/scene/scenes.h"

#include <lualib.h>
#include <mortar/lua.h>
#include <mortar/scene.h>
#include <stdlib.h>

struct m3Scene {
    lua_State* L; // holds host.lua's function at index 1
    m3SceneDef def;
    const m3World* world;
    int64_t stepCount;
    bool isFinished;
};

// One of host.lua's commands. It is pushed inside a protected call, since a push can raise.
typedef struct Request {
    const char* command;
    const char* name;
    const char* text;
    int64_t step;
    double answer;
} Request;

static int printLine(lua_State* L) {
    const m3SceneDef* def = lua_touserdata(L, lua_upvalueindex(1));
    if (def->print) {
        def->print(lua_tostring(L, 1), def->context);
    }
    return 0;
}

static void setUnlessZero(lua_State* L, const char* name, lua_Integer value) {
    if (value != 0) {
        lua_pushinteger(L, value);
        lua_setfield(L, -2, name);
    }
}

static void pushOptions(lua_State* L, m3SceneDef* def) {
    lua_newtable(L);
    setUnlessZero(L, "seed", def->seed);
    setUnlessZero(L, "workers", def->workerCount);
    lua_pushlightuserdata(L, def);
    lua_pushcclosure(L, printLine, 1);
    lua_setfield(L, -2, "print");
    lua_newtable(L);
    setUnlessZero(L, "instructions", def->instructionBudget);
    setUnlessZero(L, "memory", (lua_Integer)def->memoryBudget);
    if (def->secondsBudget != 0.0) {
        lua_pushnumber(L, def->secondsBudget);
        lua_setfield(L, -2, "seconds");
    }
    lua_setfield(L, -2, "budget");
}

static int furnish(lua_State* L) {
    m3Scene* scene = lua_touserdata(L, 1);
    luaL_openlibs(L);
    m3LuaPushBuiltin(L, "scene/host.lua");
    lua_pushcfunction(L, luaopen_mortar);
    lua_call(L, 0, 1);
    pushOptions(L, &scene->def);
    lua_call(L, 2, 1);
    return 1;
}

// Returns the message of a failure, or nil.
static int serve(lua_State* L) {
    m3Scene* scene = lua_touserdata(L, 1);
    Request* request = lua_touserdata(L, 2);
    lua_pushstring(L, request->command);
    lua_pushinteger(L, request->step);
    lua_pushstring(L, request->name);
    lua_pushstring(L, request->text);
    lua_call(L, 4, 5);
    request->answer = lua_tonumber(L, -4);
    scene->world = m3Lua_ToWorld(L, -3);
    scene->stepCount = lua_tointeger(L, -2);
    scene->isFinished = lua_toboolean(L, -1);
    lua_pop(L, 4);
    return 1;
}

static m3Result submit(m3Scene* scene, Request* request) {
    if (!scene) {
        return m3_errorInvalid;
    }
    lua_State* L = scene->L;
    lua_settop(L, 1);
    lua_pushcfunction(L, serve);
    lua_pushlightuserdata(L, scene);
    lua_pushlightuserdata(L, request);
    lua_pushvalue(L, 1);
    m3Conventions conventions = m3EnterConventions(); // for the text of parameters
    int status = lua_pcall(L, 3, 1, 0);
    m3LeaveConventions(&conventions);
    if (lua_isnil(L, -1)) {
        return m3_success;
    }
    if (scene->def.printError) {
        scene->def.printError(lua_tostring(L, -1), scene->def.context);
    }
    return status == LUA_OK       ? m3_errorState
           : status == LUA_ERRMEM ? m3_errorCapacity
                                  : m3_errorInvalid;
}

static bool start(m3Scene* scene) {
    scene->L = luaL_newstate();
    if (!scene->L) {
        return false;
    }
    lua_pushcfunction(scene->L, furnish);
    lua_pushlightuserdata(scene->L, scene);
    return lua_pcall(scene->L, 1, 1, 0) == LUA_OK;
}

m3Result m3OpenScene(const m3SceneDef* def, m3Scene** scene) {
    if (scene) {
        *scene = NULL;
    }
    if (!def || !scene) {
        return m3_errorInvalid;
    }
    m3Scene* made = calloc(1, sizeof(*made));
    if (!made) {
        return m3_errorCapacity;
    }
    made->def = *def;
    m3Result result =
        start(made) ? submit(made, &(Request){"open", .name = def->path}) : m3_errorCapacity;
    if (result == m3_success) {
        *scene = made;
    } else {
        m3CloseScene(made);
    }
    return result;
}

void m3CloseScene(m3Scene* scene) {
    if (scene && scene->L) {
        lua_close(scene->L);
    }
    free(scene);
}

m3Result m3Scene_Step(m3Scene* scene) {
    return m3Scene_Seek(scene, m3Scene_GetStepCount(scene) + 1);
}

m3Result m3Scene_Seek(m3Scene* scene, int64_t step) {
    return submit(scene, &(Request){"seek", .step = step});
}

m3Result m3Scene_SetParam(m3Scene* scene, const char* name, const char* value) {
    return submit(scene, &(Request){"set", .name = name, .text = value});
}

m3Result m3Scene_SetInput(m3Scene* scene, const char* name, const char* value) {
    return submit(scene, &(Request){"input", .name = name, .text = value});
}

m3Result m3Scene_Refresh(m3Scene* scene) {
    return submit(scene, &(Request){.command = "refresh"});
}

m3Result m3Scene_Measure(m3Scene* scene, const char* name, double* value) {
    Request request = {"measure", .name = name};
    m3Result result = value ? submit(scene, &request) : m3_errorInvalid;
    if (result == m3_success) {
        *value = request.answer;
    }
    return result;
}

const m3World* m3Scene_GetWorld(const m3Scene* scene) {
    return scene ? scene->world : NULL;
}

int64_t m3Scene_GetStepCount(const m3Scene* scene) {
    return scene ? scene->stepCount : 0;
}

bool m3Scene_IsFinished(const m3Scene* scene) {
    return scene && scene->isFinished;
}
