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

static void check(m3LuaFile* file, bool succeeded) {
    if (!succeeded && !file->cause) {
        file->cause = errno;
    }
}

void m3LuaFile_Append(m3LuaFile* file, const void* data, size_t size) {
    if (file->endingSize > 0 && size > 0) {
        off_t end = lseek(file->descriptor, -(off_t)file->endingSize, SEEK_CUR);
        check(file, end >= 0 && ftruncate(file->descriptor, end) == 0);
        file->endingSize = 0;
    }
    for (const char* next = data; size > 0 && !file->cause;) {
        ssize_t written = write(file->descriptor, next, size);
        check(file, written >= 0 || errno == EINTR);
        if (written > 0) {
            next += written;
            size -= (size_t)written;
        }
    }
}

bool m3LuaFile_ReadBack(const m3LuaFile* file, void* data, size_t size) {
    size_t done = 0;
    while (file->isOpen && done < size) {
        ssize_t count = pread(file->descriptor, (char*)data + done, size - done, (off_t)done);
        if (count > 0) {
            done += (size_t)count;
        } else if (count == 0 || errno != EINTR) {
            break;
        }
    }
    return done == size;
}

void m3LuaFile_Close(m3LuaFile* file) {
    if (file->isOpen) {
        check(file, !file->isRegular || fsync(file->descriptor) == 0);
        check(file, close(file->descriptor) == 0);
        file->isOpen = false;
    }
}

void m3LuaFile_EndForNow(m3LuaFile* file, const void* ending, size_t size) {
    m3LuaFile_Append(file, ending, size);
    file->endingSize = size;
    if (file->isRegular) {
        check(file, fsync(file->descriptor) == 0);
    } else {
        m3LuaFile_Close(file);
    }
}

static void openFile(m3LuaFile* file, const char* path, int flags) {
    int descriptor = open(path, O_CLOEXEC | flags, 0666);
    bool isRegular = (flags & O_CREAT) != 0;
    *file =
        (m3LuaFile){.isOpen = descriptor >= 0, .isRegular = isRegular, .descriptor = descriptor};
    check(file, file->isOpen);
}

// The draft goes in the same folder, since a rename is atomic only within one file system.
static void openDraft(m3LuaFile* file, const char* path, char draft[PATH_MAX]) {
    const char* slash = strrchr(path, '/');
    int folderLength = slash ? (int)(slash - path) + 1 : 0;
    int attempt = 0;
    do {
        int length = snprintf(draft, PATH_MAX, "%.*s.mortar-%ld-%d", folderLength, path,
                              (long)getpid(), attempt++);
        if (length < 0 || length >= PATH_MAX) {
            file->cause = ENAMETOOLONG;
            return;
        }
        openFile(file, draft, O_RDWR | O_CREAT | O_EXCL);
    } while (file->cause == EEXIST);
}

static void replace(m3LuaFile* file, const char* path, const struct stat* old, const void* data,
                    size_t size) {
    char draft[PATH_MAX];
    openDraft(file, path, draft);
    if (!file->isOpen) {
        return;
    }
    if (old) {
        (void)fchmod(file->descriptor, old->st_mode & 0777); // some file systems have no modes
    }
    m3LuaFile_Append(file, data, size);
    check(file, !file->cause && fsync(file->descriptor) == 0 && rename(draft, path) == 0);
    if (file->cause) {
        (void)unlink(draft);
    }
}

bool m3LuaFile_Create(lua_State* L, m3LuaFile* file, const char* path, const void* data,
                      size_t size) {
    *file = (m3LuaFile){0};
    struct stat old;
    char target[PATH_MAX]; // what a link points to
    if (m3LuaConfinementOf(L)) {
        file->cause = EACCES;
    } else if (stat(path, &old) != 0) {
        replace(file, path, NULL, data, size);
    } else if (!S_ISREG(old.st_mode)) { // a pipe or a device is written to, never replaced
        openFile(file, path, O_WRONLY);
        m3LuaFile_Append(file, data, size);
    } else if (access(path, W_OK) != 0 || !realpath(path, target)) {
        file->cause = errno;
    } else {
        replace(file, target, &old, data, size);
    }
    if (file->cause) {
        m3LuaFile_Close(file);
    }
    return file->isOpen;
}

bool m3LuaFile_IsAt(const m3LuaFile* file, const char* path) {
    struct stat own, named;
    return file->isOpen && fstat(file->descriptor, &own) == 0 && stat(path, &named) == 0 &&
           own.st_dev == named.st_dev && own.st_ino == named.st_ino;
}

int m3LuaFile_Report(lua_State* L, const m3LuaFile* file, const char* path) {
    return file->cause ? refuse(L, "write", path, strerror(file->cause)) : m3LuaPushTrue(L);
}

int m3LuaWriteFile(lua_State* L, const char* path, const void* data, size_t size) {
    m3LuaFile file;
    m3LuaFile_Create(L, &file, path, data, size);
    m3LuaFile_Close(&file);
    return m3LuaFile_Report(L, &file, path);
}
