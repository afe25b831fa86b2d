// A game in miniature. It owns the Lua state and the frame loop, a mod builds the level and reacts
// to each frame, and the game reads the poses through the C API, as a renderer would.
//
//   cc embed.c $(pkg-config --cflags lua5.4 mortar) -lmortar_lua $(pkg-config --libs lua5.4 mortar)
#include <mortar/lua.h>
#include <mortar/mortar.h>

#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>

#include <stdio.h>
#include <stdlib.h>

static const char mod[] =
    "local mortar = require 'mortar'\n"
    "local world = mortar.world{ recipe = mortar.recipes.hull{ name = 'rubble' } }\n"
    "local ground = world:add_body{}\n"
    "ground:add_plane{}\n"
    "local grid = mortar.grid(4, 8, 4):fill_box({0, 0, 0}, {3, 7, 3}, 1)\n"
    "local tower = ground:add_chunk{ grid = grid, cell_size = 0.5, density = 2000 }\n"
    "local function tick(frame)\n"
    "  if frame == 30 then tower:clear_box({0, 2, 0}, {3, 2, 3}) end\n"
    "  world:step()\n"
    "end\n"
    "return world, tick\n";

enum {
    worldIndex = 1,
    tickIndex = 2
};

static void draw(const m3World* world, int frame) {
    m3MoveEvents moves = m3World_GetMoveEvents(world);
    for (int32_t i = 0; i < moves.count; ++i) {
        const m3MoveEvent* move = &moves.events[i];
        if (move->fellAsleep) {
            printf("frame %d: %s came to rest at y = %.2f\n", frame,
                   m3Body_GetName(world, move->body), move->position.y);
        }
    }
}

// Runs under lua_pcall, so a mod's error comes back as a message.
static int play(lua_State* L) {
    if (luaL_loadbuffer(L, mod, sizeof(mod) - 1, "=mod") != LUA_OK) {
        return lua_error(L);
    }
    lua_call(L, 0, 2);
    for (int frame = 0; frame < 180; ++frame) {
        lua_pushvalue(L, tickIndex);
        lua_pushinteger(L, frame);
        lua_call(L, 1, 0);

        const m3World* world = m3Lua_ToWorld(L, worldIndex);
        if (!world) {
            return luaL_error(L, "the mod has no world");
        }
        draw(world, frame);
    }
    return 0;
}

int main(void) {
    lua_State* L = luaL_newstate();
    if (!L) {
        return EXIT_FAILURE;
    }
    luaL_openlibs(L);
    m3Lua_Register(L);

    lua_pushcfunction(L, play);
    int status = lua_pcall(L, 0, 0, 0);
    if (status != LUA_OK) {
        (void)fprintf(stderr, "%s\n", lua_tostring(L, -1));
    }
    lua_close(L); // frees the mod's world too
    return status == LUA_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
