// The mortar command's launcher: a Lua state with the engine linked in, handed to mortar_app.
//
// Scripts are found from the program's own place, PREFIX/bin, so an install can be moved and
// needs no environment.
#define _XOPEN_SOURCE 700

#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>
#include <mortar/lua.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    exitFailed = 1,
    exitBrokenInstall = 2
};

// Lua's own clock counts CPU time, which says nothing of a step on several workers.
static int wallSeconds(lua_State* L) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    lua_pushnumber(L, (double)now.tv_sec + 1e-9 * (double)now.tv_nsec);
    return 1;
}

static int sleepSeconds(lua_State* L) {
    double seconds = luaL_checknumber(L, 1);
    luaL_argcheck(L, seconds >= 0.0 && seconds < 1.0, 1, "not under a second");
    nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * seconds)}, NULL);
    return 0;
}

static int makeFolder(lua_State* L) {
    const char* path = luaL_checkstring(L, 1);
    return luaL_fileresult(L, mkdir(path, 0777) == 0, path);
}

// A text that changes when the file does, or nil if there is none.
static int fileStamp(lua_State* L) {
    struct stat status;
    if (stat(luaL_checkstring(L, 1), &status) != 0) {
        lua_pushnil(L);
        return 1;
    }
    lua_pushfstring(L, "%I:%I:%I", (lua_Integer)status.st_size, (lua_Integer)status.st_mtim.tv_sec,
                    (lua_Integer)status.st_mtim.tv_nsec);
    return 1;
}

typedef struct Deadline {
    timer_t timer;
    bool hasTimer;
    char lastWords[4096];
} Deadline;

static void endProcess(int number, siginfo_t* signal, void* context) {
    (void)number, (void)context;
    if (signal->si_code == SI_TIMER) {
        const char* text = signal->si_value.sival_ptr;
        (void)!write(STDERR_FILENO, text, strlen(text));
    }
    _exit(exitFailed);
}

// set_deadline(seconds, text): ends the process with that complaint once this thread has used so
// much more processor time. With no arguments, it calls that off.
static int setDeadline(lua_State* L) {
    Deadline* deadline = lua_touserdata(L, lua_upvalueindex(1));
    time_t seconds = (time_t)luaL_optinteger(L, 1, 0);
    if (!deadline->hasTimer) {
        struct sigaction action = {.sa_sigaction = endProcess, .sa_flags = SA_SIGINFO};
        struct sigevent event = {.sigev_notify = SIGEV_SIGNAL,
                                 .sigev_signo = SIGVTALRM,
                                 .sigev_value.sival_ptr = deadline->lastWords};
        deadline->hasTimer = sigaction(SIGVTALRM, &action, NULL) == 0 &&
                             timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &deadline->timer) == 0;
    }
    if (deadline->hasTimer) {
        (void)snprintf(deadline->lastWords, sizeof(deadline->lastWords), "mortar: %s\n",
                       luaL_optstring(L, 2, ""));
        timer_settime(deadline->timer, 0, &(struct itimerspec){.it_value.tv_sec = seconds}, NULL);
    }
    return 0;
}

static const char* pushPrefix(lua_State* L, const char* invokedAs) {
    char path[4096];
    if (realpath("/proc/self/exe", path) == NULL && realpath(invokedAs, path) == NULL) {
        luaL_error(L, "cannot find the folder that holds this program");
    }
    for (int level = 0; level < 2; ++level) {
        char* slash = strrchr(path, '/');
        if (slash != NULL) {
            *slash = '\0';
        }
    }
    return lua_pushstring(L, path);
}

// This install comes first, so that its scripts match the engine linked in. The system's folders
// come last, so that a LUA_PATH which leaves them out cannot hide argparse.
static void addSearchPaths(lua_State* L, const char* invokedAs) {
    const char* prefix = pushPrefix(L, invokedAs);
    lua_getglobal(L, "package");
    lua_getfield(L, -1, "path");
    const char* inherited = lua_tostring(L, -1);
    lua_pushfstring(L, "%s/share/lua/5.4/?.lua;%s/share/lua/5.4/?/init.lua;%s;%s", prefix, prefix,
                    inherited, LUA_PATH_DEFAULT);
    lua_setfield(L, -3, "path");
    lua_getfield(L, -2, "cpath");
    lua_pushfstring(L, "%s/lib/lua/5.4/?.so;%s", prefix, lua_tostring(L, -1));
    lua_setfield(L, -4, "cpath");
    lua_pop(L, 4);
}

// `require "mortar_app.system"`: what the commands need and Lua's libraries lack.
static void addSystemModule(lua_State* L, const char* invokedAs) {
    static const luaL_Reg functions[] = {{"sleep", sleepSeconds},
                                         {"make_folder", makeFolder},
                                         {"file_stamp", fileStamp},
                                         {NULL, NULL}};
    luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    luaL_newlib(L, functions);
    *(Deadline*)lua_newuserdatauv(L, sizeof(Deadline), 0) = (Deadline){0};
    lua_pushcclosure(L, setDeadline, 1);
    lua_setfield(L, -2, "set_deadline");
    pushPrefix(L, invokedAs);
    lua_setfield(L, -2, "prefix");
    lua_setfield(L, -2, "mortar_app.system");
    lua_pop(L, 1);
}

static int runCommand(lua_State* L) {
    char** arguments = lua_touserdata(L, 1);
    luaL_openlibs(L);
    addSearchPaths(L, arguments[0]);
    addSystemModule(L, arguments[0]);
    m3Lua_Register(L);

    lua_getglobal(L, "require");
    lua_pushliteral(L, "mortar_app");
    lua_call(L, 1, 1);
    lua_newtable(L);
    for (int i = 0; arguments[i] != NULL; ++i) {
        lua_pushstring(L, arguments[i]);
        lua_rawseti(L, -2, i);
    }
    lua_pushcfunction(L, wallSeconds);
    lua_call(L, 2, 1);
    return 1;
}

int main(int count, char** arguments) {
    lua_State* L = count > 0 ? luaL_newstate() : NULL;
    if (L == NULL) {
        fputs("mortar: cannot start Lua\n", stderr);
        return exitBrokenInstall;
    }
    lua_pushcfunction(L, runCommand);
    lua_pushlightuserdata(L, arguments);
    int status = exitBrokenInstall;
    if (lua_pcall(L, 1, 1, 0) == LUA_OK) {
        status = (int)lua_tointeger(L, -1);
    } else {
        fprintf(stderr, "mortar: %s\n", luaL_tolstring(L, -1, NULL));
    }
    lua_close(L);
    return status;
}
