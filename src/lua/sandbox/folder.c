// The files that a sandbox may read: those under its folder, once links are followed.
#define _XOPEN_SOURCE 700

#include "lua/errors.h"
#include "lua/history.h"
#include "lua/sandbox/sandbox.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    pathBytes = 4096,
    mostBytesDigested = 1 << 20, // a larger file is judged by its size and time
    mostBytesOfPaths = 1 << 20,
};

const char* m3LuaPushRealPath(lua_State* L, const char* path) {
    char real[pathBytes];
    return realpath(path, real) ? lua_pushstring(L, real) : NULL;
}

static uint64_t digestOf(const char* path) {
    uint64_t digest = 0;
    FILE* file = fopen(path, "rb");
    if (file) {
        for (int byte = getc(file); byte != EOF; byte = getc(file)) {
            digest = (digest ^ digest >> 32 ^ (uint64_t)byte) * 0x9e3779b97f4a7c15u;
        }
        (void)fclose(file);
    }
    return digest;
}

const char* m3LuaPushFileStamp(lua_State* L, const char* path) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        return lua_pushliteral(L, "absent");
    }
    uint64_t mark = status.st_size > mostBytesDigested ? (uint64_t)status.st_mtime : digestOf(path);
    return m3LuaPushFormatted(L, "%" PRIu64 ":%" PRIx64, (uint64_t)status.st_size, mark);
}

// Judged by its spelling alone, so that a refusal says nothing of what is outside.
static bool climbsOut(const char* path) {
    if (strchr("/\\", path[0]) || path[1] == ':') {
        return true;
    }
    int depth = 0;
    while (*path && depth >= 0) {
        size_t length = strcspn(path, "/\\");
        bool isDots = length <= 2 && strspn(path, ".") == length;
        depth += !isDots ? 1 : length == 2 ? -1 : 0;
        path += length + (path[length] != '\0');
    }
    return depth < 0;
}

static bool isUnder(const char* path, const char* folder) {
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || folder[length - 1] == '/');
}

static void noteOpened(lua_State* L, m3Sandbox* sandbox, const char* path) {
    const char* stamp = m3LuaPushFileStamp(L, path);
    size_t size = sandbox->opened.size;
    if (size > mostBytesOfPaths || !m3LuaBytes_Write(path, strlen(path) + 1, &sandbox->opened) ||
        !m3LuaBytes_Write(stamp, strlen(stamp) + 1, &sandbox->opened)) {
        sandbox->opened.size = size;
    }
    lua_pop(L, 1);
}

const char* m3Sandbox_Locate(lua_State* L, const char* path, const char** refusal) {
    m3Sandbox* sandbox = m3SandboxOf(L);
    *refusal = "it is outside the scene's folder";
    if (climbsOut(path) || strlen(path) >= pathBytes) {
        return NULL;
    }
    const char* joined = lua_pushfstring(L, "%s/%s", sandbox->folder, path);
    const char* real = m3LuaPushRealPath(L, joined);
    if (!real) {
        *refusal = strerror(errno);
    } else if (!isUnder(real, sandbox->folder)) {
        return NULL;
    }
    noteOpened(L, sandbox, joined);
    return real;
}
