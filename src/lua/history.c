// A world's hash, snapshots, checkpoints and journal.
#include "lua/history.h"

#include "lua/errors.h"
#include "lua/generated/forms.h"
#include "lua/module.h"
#include "lua/values.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// A snapshot, and in its link the mark that keeps its handles.
typedef struct Checkpoint {
    const m3LuaType* type;
    size_t size;
    char bytes[];
} Checkpoint;

static const m3LuaType checkpointType = {"checkpoint"};

bool m3LuaBytes_Write(const void* data, size_t size, void* context) {
    m3LuaBytes* bytes = context;
    if (size > bytes->capacity - bytes->size) {
        size_t capacity = 2 * (bytes->size + size);
        char* grown = realloc(bytes->data, capacity);
        if (!grown) {
            return false;
        }
        bytes->data = grown;
        bytes->capacity = capacity;
    }
    if (size > 0) {
        memcpy(bytes->data + bytes->size, data, size);
        bytes->size += size;
    }
    return true;
}

void m3LuaBytes_Free(m3LuaBytes* bytes) {
    free(bytes->data);
    *bytes = (m3LuaBytes){0};
}

void m3LuaPushHash(const m3LuaCall* call, const void* value) {
    m3LuaPushFormatted(call->L, "%016" PRIx64, *(const uint64_t*)value);
}

// Pushes a checkpoint, and returns it unless the engine refuses.
static const Checkpoint* capture(const m3LuaCall* call, bool remember) {
    size_t size = m3World_GetSnapshotSize(call->world);
    Checkpoint* taken = m3LuaNewObject(call->L, &checkpointType, sizeof(Checkpoint) + size, 1);
    if (m3World_Snapshot(call->world, taken->bytes, size, &taken->size) != m3_success) {
        return NULL;
    }
    m3LuaMarkSnapshot(call, taken->bytes, taken->size, remember);
    m3LuaSetLink(call->L, -2, 1);
    return taken;
}

static int checkpoint(lua_State* L) {
    m3LuaCall call = m3LuaBeginWorld(L);
    return capture(&call, false) ? 1 : m3LuaFinishCommand(&call);
}

static int snapshot(lua_State* L) {
    m3LuaCall call = m3LuaBeginWorld(L);
    const Checkpoint* taken = capture(&call, true);
    if (!taken) {
        return m3LuaFinishCommand(&call);
    }
    lua_pushlstring(L, taken->bytes, taken->size);
    return 1;
}

static int restore(lua_State* L) {
    m3LuaCall call = m3LuaBeginWorld(L);
    const Checkpoint* taken = m3LuaToObject(L, 2, &checkpointType);
    if (!taken && lua_type(L, 2) != LUA_TSTRING) {
        m3LuaMisuse(L, "the argument must be a snapshot or a checkpoint, not %s",
                    m3LuaDescribe(L, 2));
    }
    size_t size = taken ? taken->size : m3LuaLength(L, 2);
    const char* bytes = taken ? taken->bytes : lua_tostring(L, 2);
    m3LuaRetireHandles(&call);
    if (m3World_Restore(call.world, bytes, size) == m3_success) {
        m3LuaReviseHandles(&call, bytes, size);
    }
    return m3LuaFinishCommand(&call);
}

static int startJournal(lua_State* L) {
    m3LuaCall call = m3LuaBeginWorld(L);
    m3World_StartJournalStream(call.world, m3LuaBytes_Write, &call.owner->tape);
    return m3LuaFinishCommand(&call);
}

static int stopJournal(lua_State* L) {
    m3LuaCall call = m3LuaBeginWorld(L);
    m3LuaCheckIdle(L, call.owner);
    m3LuaBytes* tape = &call.owner->tape;
    bool whole = m3World_StopJournal(call.world, NULL) == m3_success;
    size_t size = tape->size;
    tape->size = 0; // so that the next tape starts clean, even if the push below raises
    if (whole) {
        lua_pushlstring(L, tape->data, size);
    }
    m3LuaBytes_Free(tape);
    return whole ? 1 : m3LuaFinishCommand(&call);
}

// What a tape makes is new, so no old handle with the same id may stay in its slot.
static int replayJournal(lua_State* L) {
    m3LuaCall call = m3LuaBeginWorld(L);
    size_t size = 0;
    const char* tape = m3LuaCheckBytes(L, 2, "tape", &size);
    m3LuaRetireHandles(&call);
    m3World_ReplayJournal(call.world, tape, size);
    return m3LuaFinishCommand(&call);
}

static int describeCheckpoint(lua_State* L) {
    const Checkpoint* taken = m3LuaCheckObject(L, 1, &checkpointType, "self");
    m3LuaPushFormatted(L, "checkpoint (%zu bytes)", taken->size);
    return 1;
}

void m3LuaOpenHistory(lua_State* L) {
    static const luaL_Reg metamethods[] = {{"__tostring", describeCheckpoint}, {NULL, NULL}};
    static const luaL_Reg methods[] = {
        {"snapshot", snapshot},
        {"checkpoint", checkpoint},
        {"restore", restore},
        {"start_journal", startJournal},
        {"stop_journal", stopJournal},
        {"replay_journal", replayJournal},
        {NULL, NULL},
    };
    m3LuaDefineType(L, &checkpointType, metamethods);
    m3LuaAddMethods(L, &m3LuaWorldType, methods);
}
