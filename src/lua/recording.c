// world:record(): a packed replay file that grows in memory, or on disk if it has a path. A world
// and its recording point to each other until either ends, and the bytes outlive the world.
#include "lua/errors.h"
#include "lua/files.h"
#include "lua/generated/forms.h"
#include "lua/history.h"
#include "lua/module.h"
#include "lua/values.h"

#include <mortar/packing.h>

#include <stdlib.h>
#include <string.h>

enum {
    pathLink = 1
};

typedef struct m3LuaRecording {
    const m3LuaType* type;
    m3LuaWorld* owner; // null once the file has ended
    m3Packer* packer;
    m3LuaBytes bytes;
    bool isWhole; // it ended, and memory had not run out

    m3LuaFile file;
    size_t filedSize;   // of the bytes, which the file has too
    size_t droppedSize; // what comes before the bytes, which only the file has
} Recording;

static const m3LuaType recordingType = {"recording"};

static bool pack(const void* data, size_t size, void* recording) {
    return m3Packer_Write(data, size, ((Recording*)recording)->packer);
}

static void catchUpFile(Recording* recording) {
    const m3LuaBytes* bytes = &recording->bytes;
    if (recording->file.isOpen) {
        m3LuaFile_Append(&recording->file, bytes->data + recording->filedSize,
                         bytes->size - recording->filedSize);
        recording->filedSize = bytes->size;
    }
}

// Brings back the bytes that only the file has.
static bool recall(Recording* recording) {
    size_t dropped = recording->droppedSize;
    if (dropped == 0) {
        return true;
    }
    m3LuaBytes* bytes = &recording->bytes;
    size_t size = dropped + bytes->size;
    char* whole = malloc(size);
    if (!whole || !m3LuaFile_ReadBack(&recording->file, whole, dropped)) {
        free(whole);
        return false;
    }
    memcpy(whole + dropped, bytes->data, bytes->size);
    m3LuaBytes_Free(bytes);
    *bytes = (m3LuaBytes){.data = whole, .size = size, .capacity = size};
    recording->filedSize += dropped;
    recording->droppedSize = 0;
    return true;
}

// What a file has taken leaves memory, so a long recording does not grow there. A full disk ends
// only the file: the rest stays in memory, and the whole can still be saved elsewhere.
static bool flush(void* context) {
    Recording* recording = context;
    bool flushed = m3Packer_Flush(recording->packer);
    catchUpFile(recording);
    const m3LuaFile* file = &recording->file;
    if (file->isOpen && file->isRegular && !file->cause) {
        recording->droppedSize += recording->bytes.size;
        recording->bytes.size = recording->filedSize = 0;
    }
    return flushed;
}

static void end(Recording* recording) {
    m3LuaWorld* owner = recording->owner;
    if (owner) {
        recording->isWhole = m3World_StopRecording(owner->world) == m3_success;
        recording->owner = NULL;
        owner->recording = NULL;
    }
    if (recording->packer) {
        recording->isWhole &= m3FinishPacker(recording->packer);
        recording->packer = NULL;
    }
    catchUpFile(recording);
    if (recording->file.isOpen) {
        recording->isWhole &= recall(recording);
    }
    m3LuaFile_Close(&recording->file);
}

void m3LuaEndRecording(m3LuaWorld* owner) {
    if (owner->recording) {
        end(owner->recording);
    }
}

static int refuseIncomplete(lua_State* L) {
    return m3LuaRefuse(L, "capacity", "the recording ran out of memory");
}

static int refuseUnrecalled(lua_State* L) {
    return m3LuaRefuse(L, "io", "the recording cannot be read back from its file");
}

static int record(lua_State* L) {
    m3LuaCall call = m3LuaBeginWorld(L);
    m3RecordingDef def = m3DefaultRecordingDef();
    lua_settop(L, 2);
    m3LuaReadTable(&call, 2, &m3LuaRecordingDefForm, &def);
    lua_getfield(L, 2, "path");
    const char* path = lua_isnil(L, -1) ? NULL : m3LuaCheckText(L, lua_gettop(L), "path");
    Recording* recording = m3LuaNewObject(L, &recordingType, sizeof(Recording), pathLink);
    lua_pushvalue(L, -2);
    m3LuaSetLink(L, -2, pathLink);

    recording->packer = m3CreatePacker(m3LuaBytes_Write, &recording->bytes);
    if (!recording->packer) {
        return refuseIncomplete(L);
    }
    def.write = pack;
    def.flush = path ? flush : NULL;
    def.context = recording;
    if (m3World_StartRecording(call.world, &def) != m3_success) {
        return m3LuaReport(L, m3World_GetLastError(call.world));
    }
    recording->owner = call.owner;
    call.owner->recording = recording;

    // The file takes its path only once it holds the first keyframe.
    const m3LuaBytes* bytes = &recording->bytes;
    recording->filedSize = bytes->size;
    if (path && !m3LuaFile_Create(L, &recording->file, path, bytes->data, bytes->size)) {
        end(recording);
        return m3LuaFile_Report(L, &recording->file, path);
    }
    lua_pushvalue(L, -1);
    m3LuaSetLink(L, 1, m3_luaWorldRecording);
    return 1;
}

static Recording* self(lua_State* L) {
    return m3LuaCheckObject(L, 1, &recordingType, "self");
}

static int attach(lua_State* L) {
    const Recording* recording = self(L);
    const char* name = m3LuaCheckText(L, 2, "name");
    size_t size = 0;
    const char* data = m3LuaCheckBytes(L, 3, "data", &size);
    if (!recording->owner) {
        m3LuaMisuse(L, "the recording has ended");
    }
    m3LuaCall call = m3LuaBeginIn(L, recording->owner);
    m3World_AttachToRecording(call.world, name, data, size);
    return m3LuaFinishCommand(&call);
}

// The size of the bytes with the file's ending, or 0 if memory has run out. A running recording's
// ending is written past its bytes, where the next op overwrites it.
static size_t seal(Recording* recording) {
    m3LuaBytes* bytes = &recording->bytes;
    if (!recording->owner) {
        return recording->isWhole ? bytes->size : 0;
    }
    size_t size = bytes->size;
    m3Packer* fork = m3Packer_Fork(recording->packer, m3LuaBytes_Write, bytes);
    bool sealed =
        m3World_SealRecording(recording->owner->world, m3Packer_Write, fork) == m3_success;
    sealed &= m3FinishPacker(fork);
    size_t sealedSize = sealed ? bytes->size : 0;
    bytes->size = size;
    return sealedSize;
}

static int save(lua_State* L) {
    Recording* recording = self(L);
    m3LuaCheckIdle(L, recording->owner);
    const char* path = m3LuaCheckText(L, 2, "path");
    bool isCopy = recording->file.cause || !m3LuaFile_IsAt(&recording->file, path);
    if (isCopy && !recall(recording)) {
        return refuseUnrecalled(L);
    }
    size_t size = seal(recording);
    const m3LuaBytes* bytes = &recording->bytes;
    if (size == 0) {
        return refuseIncomplete(L);
    }
    if (isCopy) {
        return m3LuaWriteFile(L, path, bytes->data, size);
    }
    // To replace the file that is growing would leave the rest of it nowhere to go.
    catchUpFile(recording);
    m3LuaFile_EndForNow(&recording->file, bytes->data + bytes->size, size - bytes->size);
    return m3LuaFile_Report(L, &recording->file, path);
}

static int stop(lua_State* L) {
    Recording* recording = self(L);
    m3LuaCheckIdle(L, recording->owner);
    end(recording);
    if (!recording->isWhole) {
        return recording->droppedSize > 0 ? refuseUnrecalled(L) : refuseIncomplete(L);
    }
    if (recording->file.cause) {
        m3LuaGetLink(L, 1, pathLink);
        return m3LuaFile_Report(L, &recording->file, lua_tostring(L, -1));
    }
    lua_pushlstring(L, recording->bytes.data, recording->bytes.size);
    return m3LuaOpenReplayBytes(L, "the recording");
}

static int finish(lua_State* L) {
    Recording* recording = self(L);
    m3LuaCheckIdle(L, recording->owner);
    end(recording);
    return 0;
}

static int collect(lua_State* L) {
    Recording* recording = self(L);
    recording->droppedSize = 0; // nothing will ask for them
    end(recording);
    m3LuaBytes_Free(&recording->bytes);
    recording->isWhole = false;
    return 0;
}

static int toString(lua_State* L) {
    const Recording* recording = self(L);
    m3LuaPushFormatted(L, "recording (%zu bytes%s)", recording->droppedSize + recording->bytes.size,
                       recording->owner ? "" : ", stopped");
    return 1;
}

void m3LuaOpenRecording(lua_State* L) {
    static const luaL_Reg metamethods[] = {
        {"__gc", collect}, {"__close", finish}, {"__tostring", toString}, {NULL, NULL}};
    static const luaL_Reg methods[] = {
        {"attach", attach}, {"save", save}, {"stop", stop}, {NULL, NULL}};
    static const luaL_Reg worldMethods[] = {{"record", record}, {NULL, NULL}};
    m3LuaDefineType(L, &recordingType, metamethods);
    m3LuaAddMethods(L, &recordingType, methods);
    m3LuaAddMethods(L, &m3LuaWorldType, worldMethods);
}
