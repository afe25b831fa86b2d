// The small C halves of the sandbox's library, whose Lua half is builtin/sandbox/library.lua.
#include "lua/files.h"
#include "lua/history.h"
#include "lua/sandbox/sandbox.h"
#include "lua/values.h"

enum {
    mostBytesPrinted = 1 << 20, // in one call from the host
    bytesPerRead = 256,
};

// A finalizer would run with no hook, at a time of the collector's choosing. Lua looks for one only
// as a metatable is set, so hiding it for that moment is enough.
static int setMetatable(lua_State* L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    luaL_argexpected(L, lua_isnil(L, 2) || lua_istable(L, 2), 2, "nil or table");
    if (luaL_getmetafield(L, 1, "__metatable") != LUA_TNIL) {
        return luaL_error(L, "cannot change a protected metatable");
    }
    lua_settop(L, 2);
    bool hasFinalizer = lua_istable(L, 2) && m3LuaGetField(L, 2, "__gc") != LUA_TNIL;
    if (hasFinalizer) {
        lua_pushliteral(L, "__gc");
        lua_pushnil(L);
        lua_rawset(L, 2);
    }
    lua_pushvalue(L, 2);
    lua_setmetatable(L, 1);
    if (hasFinalizer) {
        lua_pushliteral(L, "__gc");
        lua_insert(L, -2);
        lua_rawset(L, 2);
    }
    lua_settop(L, 1);
    return 1;
}

static int setScriptMetatable(lua_State* L) {
    if (lua_istable(L, 2)) {
        m3Sandbox_WatchMetatable(L, 2);
    }
    return setMetatable(L);
}

// The metatables of the engine's objects hold finalizers, so scripts never see them.
static int getScriptMetatable(lua_State* L) {
    luaL_checkany(L, 1);
    if ((!lua_istable(L, 1) && lua_type(L, 1) != LUA_TSTRING) || !lua_getmetatable(L, 1)) {
        lua_pushnil(L);
        return 1;
    }
    m3Sandbox_WatchMetatable(L, lua_gettop(L));
    luaL_getmetafield(L, 1, "__metatable");
    return 1;
}

// metafield(value, name)
static int metafield(lua_State* L) {
    return luaL_getmetafield(L, 1, luaL_checkstring(L, 2)) != LUA_TNIL;
}

// closure(fn): a bare C function as an object, so that it has a place in the order of keys.
static int makeClosure(lua_State* L) {
    if (lua_iscfunction(L, 1) && !lua_getupvalue(L, 1, 1)) {
        lua_pushboolean(L, false);
        lua_pushcclosure(L, lua_tocfunction(L, 1), 1);
    } else {
        lua_pushvalue(L, 1);
    }
    return 1;
}

typedef struct Source {
    const char* text;
    size_t size;
} Source;

// Some programs take quadratic time to compile, so the budget is checked as they are read.
static const char* readSource(lua_State* L, void* context, size_t* size) {
    Source* source = context;
    *size = source->size < bytesPerRead ? source->size : bytesPerRead;
    m3Sandbox_Charge(L, (int64_t)*size);
    source->text += *size;
    source->size -= *size;
    return source->text - *size;
}

// compile(text, name, environment): a function, or nil and a message. It takes no bytecode.
static int compile(lua_State* L) {
    Source source;
    source.text = luaL_checklstring(L, 1, &source.size);
    if (lua_load(L, readSource, &source, luaL_checkstring(L, 2), "t") != LUA_OK) {
        lua_pushnil(L);
        lua_insert(L, -2);
        return 2;
    }
    lua_pushvalue(L, 3);
    lua_setupvalue(L, -2, 1);
    return 1;
}

// read_file(path)
static int readFile(lua_State* L) {
    return m3LuaReadFile(L, m3LuaCheckText(L, 1, "path")) ? 1 : 3;
}

// emit(text): output for the host. What is past the limit is dropped.
static int emit(lua_State* L) {
    m3LuaBytes* printed = &m3SandboxOf(L)->printed;
    size_t size = 0;
    const char* text = luaL_checklstring(L, 1, &size);
    size_t room = mostBytesPrinted - printed->size;
    m3LuaBytes_Write(text, size < room ? size : room, printed);
    return 0;
}

// blame(thread, problem): makes a dead coroutine's error the fault of the host's call.
static int blame(lua_State* L) {
    m3Fault_Note(&m3SandboxOf(L)->fault, lua_tothread(L, 1), luaL_checkstring(L, 2));
    return 0;
}

// charge(instructions)
static int charge(lua_State* L) {
    m3Sandbox_Charge(L, luaL_checkinteger(L, 1));
    return 0;
}

void m3Sandbox_OpenGuards(lua_State* L) {
    static const luaL_Reg functions[] = {
        {"setmetatable", setMetatable},
        {"set_script_metatable", setScriptMetatable},
        {"get_script_metatable", getScriptMetatable},
        {"metafield", metafield},
        {"closure", makeClosure},
        {"compile", compile},
        {"read_file", readFile},
        {"emit", emit},
        {"blame", blame},
        {"charge", charge},
        {NULL, NULL},
    };
    luaL_setfuncs(L, functions, 0);
}
