// Where a script failed, told without the module's own frames.
#include "lua/errors.h"
#include "lua/sandbox/sandbox.h"

#include <stdio.h>
#include <string.h>

enum {
    mostFramesShown = 20,
    mostFramesRead = 200,
};

static const char* fileOf(const lua_Debug* frame) {
    return frame->source[0] == '@' ? frame->source + 1 : frame->short_src;
}

static void appendFrame(m3Fault* fault, const lua_Debug* frame) {
    size_t length = strlen(fault->traceback);
    char* end = fault->traceback + length;
    size_t room = sizeof(fault->traceback) - length;
    const char* file = fileOf(frame);
    int line = frame->currentline;
    if (strcmp(frame->what, "main") == 0) {
        (void)snprintf(end, room, "\t%s:%d: in main chunk\n", file, line);
    } else if (frame->name && frame->name[0] != '?') {
        (void)snprintf(end, room, "\t%s:%d: in function '%s'\n", file, line, frame->name);
    } else {
        (void)snprintf(end, room, "\t%s:%d: in function <%s:%d>\n", file, line, file,
                       frame->linedefined);
    }
}

void m3Fault_Note(m3Fault* fault, lua_State* thread, const char* message) {
    if (fault->isSet) {
        return;
    }
    *fault = (m3Fault){.isSet = true};
    (void)snprintf(fault->message, sizeof(fault->message), "%s", message);
    lua_Debug frame;
    int shown = 0;
    for (int level = 0;
         level < mostFramesRead && shown < mostFramesShown && lua_getstack(thread, level, &frame);
         ++level) {
        lua_getinfo(thread, "Sln", &frame);
        if (frame.currentline <= 0 ||
            strncmp(frame.source, M3_LUA_BUILTIN_SOURCE, strlen(M3_LUA_BUILTIN_SOURCE)) == 0) {
            continue;
        }
        if (shown++ == 0) {
            (void)snprintf(fault->file, sizeof(fault->file), "%s", fileOf(&frame));
            fault->line = frame.currentline;
        }
        appendFrame(fault, &frame);
    }
}

void m3Fault_Push(const m3Fault* fault, lua_State* host) {
    lua_newtable(host);
    lua_pushstring(host, fault->message);
    lua_setfield(host, -2, "reason");
    lua_pushstring(host, fault->traceback);
    lua_setfield(host, -2, "traceback");
    if (fault->line > 0) {
        lua_pushstring(host, fault->file);
        lua_setfield(host, -2, "file");
        lua_pushinteger(host, fault->line);
        lua_setfield(host, -2, "line");
    }
}
