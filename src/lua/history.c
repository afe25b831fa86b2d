// A world's hash, snapshots and journal.
#include "lua/history.h"

#include "lua/errors.h"
#include "lua/generated/forms.h"
#include "lua/module.h"
#include "lua/values.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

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

static int snapshot(lua_State* L) {
    m3LuaCall call = m3LuaBeginWorld(L);
    size_t size = m3World_GetSnapshotSize(call.world);
    char* bytes = m3LuaPushScratch(L, size, 1);
    if (m3World_Snapshot(call.world, bytes, size, &size) != m3_success) {
        return m3LuaFinishCommand(&call);
    }
    m3LuaMarkSnapshot(&call, bytes, size);
    lua_pushlstring(L, bytes, size);
    return 1;
}

static int restore(lua_State* L) {
    m3LuaCall call = m3LuaBeginWorld(L);
    if (lua_type(L, 2) != LUA_TSTRING) {
        return m3LuaRollBack(&call);
    }
    if (!lua_isnoneornil(L, 3)) {
        m3LuaMisuse(L, "a snapshot holds no events, and its restore takes no options");
    }
    size_t size = m3LuaLength(L, 2);
    const char* bytes = lua_tostring(L, 2);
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

void m3LuaOpenHistory(lua_State* L) {
    static const luaL_Reg methods[] = {
        {"snapshot", snapshot},
        {"restore", restore},
        {"start_journal", startJournal},
        {"stop_journal", stopJournal},
        {"replay_journal", replayJournal},
        {NULL, NULL},
    };
    m3LuaOpenCheckpoints(L);
    m3LuaAddMethods(L, &m3LuaWorldType, methods);
}
