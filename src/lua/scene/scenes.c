#include "lua/scene/scenes.h"

#include "lua/errors.h"
#include "lua/files.h"
#include "lua/module.h"
#include "lua/sandbox/sandbox.h"
#include "lua/values.h"

#include <errno.h>
#include <string.h>

static const char coreKey = 0;

void m3LuaPushCore(lua_State* L) {
    m3LuaGetRegistered(L, &coreKey);
}

void m3LuaPushBuiltin(lua_State* L, const char* name) {
    const m3LuaBuiltin* file = m3LuaBuiltins;
    while (file->name && strcmp(file->name, name) != 0) {
        ++file;
    }
    const char* source = lua_pushfstring(L, M3_LUA_BUILTIN_SOURCE "%s", name);
    if (luaL_loadbuffer(L, (const char*)file->text, file->size, source) != LUA_OK) {
        lua_error(L);
    }
    lua_remove(L, -2);
    lua_call(L, 0, 1);
}

// core.builtin(name)
static int builtin(lua_State* L) {
    m3LuaPushBuiltin(L, luaL_checkstring(L, 1));
    return 1;
}

// core.real_path(path)
static int realPath(lua_State* L) {
    const char* path = m3LuaCheckText(L, 1, "path");
    if (m3LuaPushRealPath(L, path)) {
        return 1;
    }
    return m3LuaRefuse(L, "io", lua_pushfstring(L, "cannot open %s: %s", path, strerror(errno)));
}

// core.file_stamp(path)
static int fileStamp(lua_State* L) {
    m3LuaPushFileStamp(L, luaL_checkstring(L, 1));
    return 1;
}

// core.read_file(path)
static int readFile(lua_State* L) {
    return m3LuaReadFile(L, m3LuaCheckText(L, 1, "path")) ? 1 : 3;
}

// core.write_file(path, bytes)
static int writeFile(lua_State* L) {
    size_t size = 0;
    const char* bytes = luaL_checklstring(L, 2, &size);
    return m3LuaWriteFile(L, m3LuaCheckText(L, 1, "path"), bytes, size);
}

void m3LuaOpenScenes(lua_State* L) {
    static const luaL_Reg functions[] = {
        {"builtin", builtin},    {"real_path", realPath},   {"file_stamp", fileStamp},
        {"read_file", readFile}, {"write_file", writeFile}, {NULL, NULL},
    };
    m3LuaAddFunctions(L, "", functions);
    m3LuaOpenSandbox(L);
    lua_pushvalue(L, -1);
    m3LuaSetRegistered(L, &coreKey);
}
