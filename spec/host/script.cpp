// Runs a Lua file in a state of its own.
#include <lua.hpp>
#include <mortar/lua.h>
#include <mortar/vox.h>

#include <cstdio>

int main(int count, char** arguments) {
    lua_State* L = luaL_newstate();
    luaL_openlibs(L);
    m3Lua_Register(L);
    bool failed = count != 2 || luaL_dofile(L, arguments[1]);
    if (failed) {
        std::fprintf(stderr, "%s\n", count == 2 ? lua_tostring(L, -1) : "usage: lua_host FILE");
    }
    lua_close(L);
    return failed;
}
