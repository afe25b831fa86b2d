// world:record(): a replay file that grows in memory. A world and its recording point to each
// other until either ends, and the bytes outlive the world.
#include "lua/errors.h"
#include "lua/files.h"
#include "lua/generated/forms.h"
#include "lua/history.h"
#include "lua/module.h"
#include "lua/values.h"

typedef struct m3LuaRecording {
    const m3LuaType* type;
    m3LuaWorld* owner; // null once the file has ended
    m3LuaBytes bytes;
    bool isWhole; // it ended, and no write had failed
} Recording;

static const m3LuaType recordingType = {"recording"};

void m3LuaEndRecording(m3LuaWorld* owner) {
    Recording* recording = owner->recording;
    if (recording) {
        recording->isWhole = m3World_StopRecording(owner->world) == m3_success;
        recording->owner = NULL;
        owner->recording = NULL;
    }
}

static int record(lua_State* L) {
    m3LuaCall call = m3LuaBeginWorld(L);
    m3RecordingDef def = m3DefaultRecordingDef();
    lua_settop(L, 2);
    m3LuaReadTable(&call, 2, &m3LuaRecordingDefForm, &def);
    Recording* recording = m3LuaNewObject(L, &recordingType, sizeof(Recording), 0);
    def.write = m3LuaBytes_Write;
    def.context = &recording->bytes;
    if (m3World_StartRecording(call.world, &def) != m3_success) {
        return m3LuaReport(L, m3World_GetLastError(call.world));
    }
    recording->owner = call.owner;
    call.owner->recording = recording;
    lua_pushvalue(L, -1);
    m3LuaSetLink(L, 1, m3_luaWorldRecording);
    return 1;
}

static Recording* self(lua_State* L) {
    return m3LuaCheckObject(L, 1, &recordingType, "self");
}

// The size of the whole file as it stands, or 0 if memory has run out. A running recording's
// ending is written past its bytes, where the next op overwrites it.
static size_t seal(Recording* recording) {
    m3LuaBytes* bytes = &recording->bytes;
    if (!recording->owner) {
        return recording->isWhole ? bytes->size : 0;
    }
    m3LuaBytes ending = {0};
    bool sealed =
        m3World_SealRecording(recording->owner->world, m3LuaBytes_Write, &ending) == m3_success;
    size_t size = bytes->size;
    sealed = sealed && m3LuaBytes_Write(ending.data, ending.size, bytes);
    size_t sealedSize = sealed ? bytes->size : 0;
    bytes->size = size;
    m3LuaBytes_Free(&ending);
    return sealedSize;
}

static int refuseIncomplete(lua_State* L) {
    return m3LuaRefuse(L, "capacity", "the recording ran out of memory");
}

static int save(lua_State* L) {
    Recording* recording = self(L);
    m3LuaCheckIdle(L, recording->owner);
    const char* path = m3LuaCheckText(L, 2, "path");
    size_t size = seal(recording);
    return size ? m3LuaWriteFile(L, path, recording->bytes.data, size) : refuseIncomplete(L);
}

static int stop(lua_State* L) {
    Recording* recording = self(L);
    m3LuaCheckIdle(L, recording->owner);
    if (recording->owner) {
        m3LuaEndRecording(recording->owner);
    }
    if (!recording->isWhole) {
        return refuseIncomplete(L);
    }
    lua_pushlstring(L, recording->bytes.data, recording->bytes.size);
    return m3LuaOpenReplayBytes(L, "the recording");
}

static int collect(lua_State* L) {
    Recording* recording = self(L);
    if (recording->owner) {
        m3LuaEndRecording(recording->owner);
    }
    m3LuaBytes_Free(&recording->bytes);
    recording->isWhole = false;
    return 0;
}

static int toString(lua_State* L) {
    const Recording* recording = self(L);
    m3LuaPushFormatted(L, "recording (%zu bytes%s)", recording->bytes.size,
                       recording->owner ? "" : ", stopped");
    return 1;
}

void m3LuaOpenRecording(lua_State* L) {
    static const luaL_Reg metamethods[] = {
        {"__gc", collect}, {"__tostring", toString}, {NULL, NULL}};
    static const luaL_Reg methods[] = {{"save", save}, {"stop", stop}, {NULL, NULL}};
    static const luaL_Reg worldMethods[] = {{"record", record}, {NULL, NULL}};
    m3LuaDefineType(L, &recordingType, metamethods);
    m3LuaAddMethods(L, &recordingType, methods);
    m3LuaAddMethods(L, &m3LuaWorldType, worldMethods);
}
