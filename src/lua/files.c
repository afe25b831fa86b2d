#define _XOPEN_SOURCE 700

#include "lua/files.h"

#include "lua/confinement.h"
#include "lua/errors.h"
#include "lua/values.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int refuse(lua_State* L, const char* verb, const char* path, const char* cause) {
    return m3LuaRefuse(L, "io", lua_pushfstring(L, "cannot %s %s: %s", verb, path, cause));
}

// `path` is the script's name for the file at `place`.
static bool readFrom(lua_State* L, const char* place, const char* path) {
    struct stat status;
    bool exists = stat(place, &status) == 0;
    if (!exists || !S_ISREG(status.st_mode)) {
        refuse(L, "read", path, exists ? "not a regular file" : strerror(errno));
        return false;
    }
    size_t size = (size_t)status.st_size;
    char* bytes = m3LuaPushScratch(L, size, 1); // first, as it may raise
    FILE* file = fopen(place, "rb");
    size = file ? fread(bytes, 1, size, file) : 0;
    int cause = !file || ferror(file) ? errno : 0;
    if (file) {
        (void)fclose(file);
    }
    if (cause) {
        refuse(L, "read", path, strerror(cause));
        return false;
    }
    lua_pushlstring(L, bytes, size);
    lua_remove(L, -2);
    return true;
}

bool m3LuaReadFile(lua_State* L, const char* path) {
    const m3LuaConfinement* confinement = m3LuaConfinementOf(L);
    const char* refusal = NULL;
    const char* place = confinement ? confinement->locate(L, path, &refusal) : path;
    if (!place) {
        refuse(L, "read", path, refusal);
        return false;
    }
    return readFrom(L, place, path);
}

// Closes the file. Returns 0 or an errno.
static int writeAll(int file, const char* data, size_t size, bool sync) {
    int cause = 0;
    while (size > 0 && !cause) {
        ssize_t written = write(file, data, size);
        if (written >= 0) {
            data += written;
            size -= (size_t)written;
        } else if (errno != EINTR) {
            cause = errno;
        }
    }
    if (!cause && sync && fsync(file) != 0) {
        cause = errno;
    }
    return close(file) != 0 && !cause ? errno : cause;
}

// The draft goes in the same folder, since a rename is atomic only within one file system.
static int replace(const char* path, const struct stat* old, const void* data, size_t size) {
    const char* slash = strrchr(path, '/');
    int folderLength = slash ? (int)(slash - path) + 1 : 0;
    char draft[PATH_MAX];
    int file = -1;
    for (int attempt = 0; file < 0; ++attempt) {
        int length = snprintf(draft, sizeof(draft), "%.*s.mortar-%ld-%d", folderLength, path,
                              (long)getpid(), attempt);
        if (length < 0 || (size_t)length >= sizeof(draft)) {
            return ENAMETOOLONG;
        }
        file = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file < 0 && errno != EEXIST) {
            return errno;
        }
    }
    if (old) {
        (void)fchmod(file, old->st_mode & 0777); // some file systems have no modes
    }
    int cause = writeAll(file, data, size, true);
    if (!cause && rename(draft, path) != 0) {
        cause = errno;
    }
    if (cause) {
        (void)unlink(draft);
    }
    return cause;
}

static int save(const char* path, const void* data, size_t size) {
    struct stat old;
    if (stat(path, &old) != 0) {
        return replace(path, NULL, data, size);
    }
    if (!S_ISREG(old.st_mode)) { // a pipe or a device is written to, never replaced
        int file = open(path, O_WRONLY | O_CLOEXEC);
        return file < 0 ? errno : writeAll(file, data, size, false);
    }
    char target[PATH_MAX]; // what a link points to
    if (access(path, W_OK) != 0 || !realpath(path, target)) {
        return errno;
    }
    return replace(target, &old, data, size);
}

int m3LuaWriteFile(lua_State* L, const char* path, const void* data, size_t size) {
    int cause = m3LuaConfinementOf(L) ? EACCES : save(path, data, size);
    return cause ? refuse(L, "write", path, strerror(cause)) : m3LuaPushTrue(L);
}
