// A sandbox as the host's Lua sees it: made, called, saved, restored and closed.
#include "lua/sandbox/sandbox.h"

#include "lua/errors.h"
#include "lua/handle.h"
#include "lua/history.h"
#include "lua/sandbox/conventions.h"
#include "lua/scene/scenes.h"
#include "lua/values.h"

#include <lualib.h>
#include <mortar/lua.h>
#include <string.h>

enum {
    folderLink = 1,
    worldLink = 2
};

static const m3LuaType sandboxType = {"sandbox"};

// In the sandbox's registry: the functions that the host can call.
static const char entriesKey = 0;

static m3Sandbox* self(lua_State* host) {
    m3Sandbox* sandbox = m3LuaCheckObject(host, 1, &sandboxType, "self");
    if (!sandbox->L) {
        m3LuaMisuse(host, "the scene is closed");
    }
    if (sandbox->lender && !sandbox->lender->isOpen) {
        m3LuaMisuse(host, "the scene's world was destroyed");
    }
    return sandbox;
}

// ---- Inside ----

static void* allocateBlock(size_t size, void* sandbox) {
    return m3Sandbox_Allocate(sandbox, NULL, 0, size ? size : 1);
}

static void releaseBlock(void* block, size_t size, void* sandbox) {
    m3Sandbox_Allocate(sandbox, block, size, 0);
}

// borrow_world(): the host's world, with handles of the sandbox's own. It is never collected.
static int borrowWorld(lua_State* L) {
    m3LuaWorld* world = m3LuaNewObject(L, &m3LuaWorldType, sizeof(*world), m3_luaWorldLinkCount);
    m3LuaStartHandles(L);
    lua_pushvalue(L, -1);
    lua_setfield(L, LUA_REGISTRYINDEX, M3_SANDBOX_WORLD_KEY);
    world->world = m3SandboxOf(L)->lender->world;
    world->isOpen = true;
    return 1;
}

// The library is made safe before the module loads, since the module's Lua files use it too.
static int furnish(lua_State* L) {
    static const luaL_Reg libraries[] = {
        {LUA_GNAME, luaopen_base},       {LUA_COLIBNAME, luaopen_coroutine},
        {LUA_TABLIBNAME, luaopen_table}, {LUA_STRLIBNAME, luaopen_string},
        {LUA_MATHLIBNAME, luaopen_math}, {LUA_UTF8LIBNAME, luaopen_utf8},
    };
    lua_gc(L, LUA_GCSTOP);
    for (size_t i = 0; i < sizeof(libraries) / sizeof(libraries[0]); ++i) {
        luaL_requiref(L, libraries[i].name, libraries[i].func, true);
    }
    lua_pushlightuserdata(L, &m3SandboxOf(L)->confinement);
    lua_setfield(L, LUA_REGISTRYINDEX, M3_LUA_CONFINEMENT_KEY);

    lua_settop(L, 0);
    lua_newtable(L);
    m3Sandbox_OpenGuards(L);
    m3Sandbox_OpenOrder(L);
    m3Sandbox_OpenLists(L);
    m3Sandbox_OpenPatterns(L);
    m3Sandbox_OpenMath(L);
    lua_pushcfunction(L, borrowWorld);
    lua_setfield(L, 1, "borrow_world");
    m3LuaPushBuiltin(L, "sandbox/library.lua");
    lua_pushvalue(L, 1);
    lua_call(L, 1, 0);

    m3LuaPushBuiltin(L, "sandbox/runtime.lua");
    lua_pushcfunction(L, luaopen_mortar);
    lua_call(L, 0, 1);
    m3LuaPushCore(L);
    lua_pushvalue(L, 1);
    lua_call(L, 3, 1);
    m3LuaSetRegistered(L, &entriesKey);
    return 0;
}

// Returns a new thread that holds an entry and copies of the host's arguments.
static int prepareCall(lua_State* L) {
    lua_State* host = lua_touserdata(L, 1);
    int count = lua_gettop(host) - 2;
    lua_State* thread = lua_newthread(L);
    m3LuaGetRegistered(L, &entriesKey);
    lua_getfield(L, -1, lua_tostring(host, 2));
    lua_remove(L, -2);
    for (int i = 1; i <= count; ++i) {
        m3LuaTransfer(host, 2 + i, L);
    }
    lua_xmove(L, thread, 1 + count);
    return 1;
}

// ---- Outside ----

static int closeSandbox(lua_State* host) {
    m3Sandbox* sandbox = m3LuaCheckObject(host, 1, &sandboxType, "self");
    if (sandbox->lender && sandbox->lender->isOpen) {
        m3World_SetPreSolveCallback(sandbox->lender->world, NULL, NULL);
    }
    if (sandbox->arena) {
        m3Arena_Destroy(sandbox->arena); // which is all of the state, so it needs no lua_close
    }
    m3LuaBytes_Free(&sandbox->printed);
    m3LuaBytes_Free(&sandbox->opened);
    *sandbox = (m3Sandbox){.type = &sandboxType};
    return 0;
}

// core.sandbox(real_folder, instructions, seconds, memory_bytes)
static int create(lua_State* host) {
    m3Sandbox* sandbox = m3LuaNewObject(host, &sandboxType, sizeof(m3Sandbox), worldLink);
    sandbox->folder = luaL_checkstring(host, 1);
    lua_pushvalue(host, 1);
    m3LuaSetLink(host, -2, folderLink);
    sandbox->budget = (m3Budget){.instructions = luaL_checkinteger(host, 2),
                                 .seconds = luaL_checknumber(host, 3),
                                 .memoryBytes = (size_t)luaL_checkinteger(host, 4)};
    sandbox->confinement =
        (m3LuaConfinement){{allocateBlock, releaseBlock, sandbox}, m3Sandbox_Locate};
    sandbox->arena = m3Arena_Create(sandbox->budget.memoryBytes);
    sandbox->L = sandbox->arena ? lua_newstate(m3Sandbox_Allocate, sandbox) : NULL;
    if (!sandbox->L) {
        return m3LuaRefuse(host, "capacity", "there is no memory for a sandbox");
    }
    m3Sandbox_StartBudget(sandbox, sandbox->L);
    lua_sethook(sandbox->L, NULL, 0, 0);
    lua_pushcfunction(sandbox->L, furnish);
    m3Conventions conventions = m3EnterConventions();
    int status = lua_pcall(sandbox->L, 0, 0, 0);
    m3LeaveConventions(&conventions);
    return status == LUA_OK ? 1 : m3LuaRefuse(host, "capacity", lua_tostring(sandbox->L, -1));
}

// sandbox:call(entry, ...): true and the entry's one result, or false and a fault. A call has a
// thread of its own, whose stack outlasts any error, even for lack of memory.
static int call(lua_State* host) {
    m3Sandbox* sandbox = self(host);
    lua_State* L = sandbox->L;
    sandbox->fault.isSet = false;
    lua_settop(L, 0);
    lua_pushcfunction(L, prepareCall);
    lua_pushlightuserdata(L, host);
    lua_State* thread = L;
    int resultCount = 0;
    m3Conventions conventions = m3EnterConventions();
    int status = lua_pcall(L, 1, 1, 0);
    if (status == LUA_OK) {
        thread = lua_tothread(L, 1);
        m3Sandbox_StartBudget(sandbox, thread);
        status = lua_resume(thread, NULL, lua_gettop(thread) - 1, &resultCount);
    }
    if (status != LUA_OK || sandbox->budget.refusedSize) {
        m3Sandbox_Blame(sandbox, thread);
    }
    m3LeaveConventions(&conventions);
    lua_settop(host, 1);
    lua_pushboolean(host, !sandbox->fault.isSet);
    if (sandbox->fault.isSet) {
        m3Fault_Push(&sandbox->fault, host);
        lua_pushstring(host, sandbox->budget.spent ? sandbox->budget.spent : "script");
        lua_setfield(host, -2, "kind");
    } else if (resultCount > 0) {
        m3LuaTransfer(thread, -resultCount, host);
    }
    return lua_gettop(host) - 1;
}

// sandbox:lend(world)
static int lend(lua_State* host) {
    m3Sandbox* sandbox = self(host);
    sandbox->lender = m3LuaCheckObject(host, 2, &m3LuaWorldType, "world");
    m3LuaSetLink(host, 1, worldLink);
    return 0;
}

// sandbox:save(): an image, and its size.
static int save(lua_State* host) {
    const m3Sandbox* sandbox = self(host);
    size_t size = m3Arena_GetImageSize(sandbox->arena);
    m3Arena_Save(sandbox->arena, lua_newuserdatauv(host, size, 0));
    lua_pushinteger(host, (lua_Integer)size);
    return 2;
}

// sandbox:restore(image)
static int restore(lua_State* host) {
    m3Arena_Restore(self(host)->arena, lua_touserdata(host, 2));
    return 0;
}

static void pushAndEmpty(lua_State* host, m3LuaBytes* bytes) {
    lua_pushlstring(host, bytes->size ? bytes->data : "", bytes->size);
    bytes->size = 0;
}

// sandbox:drain(): what has been printed, and the files asked for, since the last time.
static int drain(lua_State* host) {
    m3Sandbox* sandbox = self(host);
    pushAndEmpty(host, &sandbox->printed);
    pushAndEmpty(host, &sandbox->opened);
    return 2;
}

void m3LuaOpenSandbox(lua_State* L) {
    static const luaL_Reg metamethods[] = {{"__gc", closeSandbox}, {NULL, NULL}};
    static const luaL_Reg methods[] = {
        {"call", call},   {"lend", lend},          {"save", save}, {"restore", restore},
        {"drain", drain}, {"close", closeSandbox}, {NULL, NULL},
    };
    static const luaL_Reg functions[] = {{"sandbox", create}, {NULL, NULL}};
    m3LuaDefineType(L, &sandboxType, metamethods);
    m3LuaAddMethods(L, &sandboxType, methods);
    m3LuaAddFunctions(L, "", functions);
}
