// An id alone cannot tell a handle's fate, since a restore makes ids come again. So a handle is in
// one of three states:
//
//   tenant    the latest handle of its slot. The world holds it, so that its `.data` outlives the
//             script's references. It is valid while the engine knows its id.
//   dormant   its object was destroyed, and a restore may bring that back. Held weakly, by id.
//   removed   a restore took its object away. It is stale for good.
//
// A snapshot's mark is a table of the epoch in which it was taken, at [1], and of the dormant
// handles whose `.data` it may need again. A handle made in a later epoch is not in the snapshot,
// whatever its id.
#include "lua/handle.h"

#include "lua/errors.h"
#include "lua/generated/forms.h"
#include "lua/module.h"
#include "lua/values.h"

#include <inttypes.h>
#include <string.h>

enum {
    worldLink = 1,
    dataLink = 2
};
enum {
    recentMarkCount = 64
};

typedef enum State {
    tenant,
    dormant,
    removed
} State;

typedef struct m3LuaHandle {
    const m3LuaType* type;
    m3LuaWorld* owner;
    m3LuaId id;
    int64_t epoch; // of its object's making; 0 if that was not by a script's call
    State state;

    // Tenants are listed in the order in which they became so.
    int64_t admission; // an epoch
    struct m3LuaHandle *older, *newer;
} Handle;

static const m3LuaHandleKind* kindOf(const Handle* handle) {
    return (const m3LuaHandleKind*)handle->type;
}

static Handle* toHandle(lua_State* L, int index) {
    for (int i = 0; i < M3_LUA_HANDLE_KIND_COUNT; ++i) {
        Handle* handle = m3LuaToObject(L, index, &m3LuaHandleKinds[i].type);
        if (handle) {
            return handle;
        }
    }
    return NULL;
}

m3LuaWorld* m3LuaWorldOf(lua_State* L, int index) {
    const Handle* handle = toHandle(L, index);
    return handle ? handle->owner : m3LuaToObject(L, index, &m3LuaWorldType);
}

static bool engineKnows(const Handle* handle) {
    return kindOf(handle)->isValid(handle->owner->world, handle->id);
}

static bool isLive(const Handle* handle) {
    return handle->owner->isOpen && handle->state == tenant && engineKnows(handle);
}

static void checkLive(lua_State* L, const Handle* handle, const char* name) {
    if (!isLive(handle)) {
        const char* cause = !handle->owner->isOpen     ? "its world was destroyed"
                            : handle->state == removed ? "a restore removed it"
                                                       : "it was destroyed";
        m3LuaMisuse(L, "%s is a stale %s: %s", name, handle->type->name, cause);
    }
}

m3LuaCall m3LuaBeginHandle(lua_State* L, const m3LuaHandleKind* kind, void* id) {
    const Handle* handle = m3LuaCheckObject(L, 1, &kind->type, "self");
    checkLive(L, handle, "self");
    memcpy(id, &handle->id, sizeof(m3LuaId));
    return m3LuaBeginIn(L, handle->owner);
}

void m3LuaCheckHandle(const m3LuaCall* call, int index, const char* name,
                      const m3LuaHandleKind* kind, void* id) {
    const Handle* handle = m3LuaCheckObject(call->L, index, &kind->type, name);
    if (handle->owner != call->owner) {
        m3LuaMisuse(call->L, "%s is a %s of another world", name, kind->type.name);
    }
    checkLive(call->L, handle, name);
    memcpy(id, &handle->id, sizeof(m3LuaId));
}

// ---- Interning ----

static void pushWorld(lua_State* L) {
    if (m3LuaToObject(L, 1, &m3LuaWorldType)) {
        lua_pushvalue(L, 1);
    } else {
        m3LuaGetLink(L, 1, worldLink);
    }
}

static int pushTable(lua_State* L, int link) {
    pushWorld(L);
    m3LuaGetLink(L, -1, link);
    lua_remove(L, -2);
    return lua_gettop(L);
}

static int64_t slotKey(const m3LuaHandleKind* kind, m3LuaId id) {
    return (int64_t)(id.index1 - 1) * M3_LUA_HANDLE_KIND_COUNT + (kind - m3LuaHandleKinds) + 1;
}

static int64_t idKey(const m3LuaHandleKind* kind, m3LuaId id) {
    return (int64_t)((uint64_t)id.generation << 32 | (uint64_t)slotKey(kind, id));
}

// Pushes the handle under a key, or nil.
static Handle* pushEntry(lua_State* L, int link, int64_t key) {
    m3LuaGetItem(L, pushTable(L, link), key);
    lua_remove(L, -2);
    return lua_touserdata(L, -1);
}

// Stores the value on top under a key, and leaves it there.
static void setEntry(lua_State* L, int link, int64_t key) {
    int table = pushTable(L, link);
    lua_pushvalue(L, -2);
    m3LuaSetItem(L, table, key);
    lua_pop(L, 1);
}

static void clearEntry(lua_State* L, int link, int64_t key) {
    lua_pushnil(L);
    setEntry(L, link, key);
    lua_pop(L, 1);
}

static int64_t epochOfMark(lua_State* L, int mark) {
    m3LuaGetItem(L, mark, 1);
    int64_t epoch = lua_tointeger(L, -1);
    lua_pop(L, 1);
    return epoch;
}

static void endTenancy(Handle* handle, State state) {
    if (handle->state == tenant) {
        *(handle->newer ? &handle->newer->older : &handle->owner->newestTenant) = handle->older;
        if (handle->older) {
            handle->older->newer = handle->newer;
        }
    }
    handle->state = state;
}

// Makes the handle on top dormant.
static void retire(lua_State* L, Handle* handle) {
    int top = lua_gettop(L);
    endTenancy(handle, dormant);
    setEntry(L, m3_luaWorldDormant, idKey(kindOf(handle), handle->id));
    if (handle->epoch < handle->owner->epoch && m3LuaGetLink(L, top, dataLink) != LUA_TNIL) {
        int marks = pushTable(L, m3_luaWorldMarks);
        for (lua_pushnil(L); lua_next(L, marks); lua_pop(L, 1)) {
            if (handle->epoch <= epochOfMark(L, -1)) {
                lua_pushvalue(L, top);
                lua_pushboolean(L, true);
                lua_rawset(L, -3);
            }
        }
    }
    lua_settop(L, top);
}

// Makes the handle on top its slot's tenant.
static void admit(lua_State* L, Handle* handle) {
    int64_t key = slotKey(kindOf(handle), handle->id);
    Handle* previous = pushEntry(L, m3_luaWorldTenants, key);
    if (previous) {
        retire(L, previous);
    }
    lua_pop(L, 1);
    setEntry(L, m3_luaWorldTenants, key);

    m3LuaWorld* owner = handle->owner;
    handle->state = tenant;
    handle->admission = owner->epoch;
    handle->older = owner->newestTenant;
    handle->newer = NULL;
    if (handle->older) {
        handle->older->newer = handle;
    }
    owner->newestTenant = handle;
}

static Handle* pushFresh(const m3LuaCall* call, const m3LuaHandleKind* kind, m3LuaId id) {
    Handle* handle = m3LuaNewObject(call->L, &kind->type, sizeof(Handle), dataLink);
    handle->owner = call->owner;
    handle->id = id;
    handle->state = dormant;
    pushWorld(call->L);
    m3LuaSetLink(call->L, -2, worldLink);
    return handle;
}

void m3LuaPushNewHandle(const m3LuaCall* call, const m3LuaHandleKind* kind, const void* id) {
    m3LuaId copy;
    memcpy(&copy, id, sizeof(copy));
    Handle* handle = pushFresh(call, kind, copy);
    handle->epoch = call->owner->epoch;
    admit(call->L, handle);
}

void m3LuaPushHandle(const m3LuaCall* call, const m3LuaHandleKind* kind, const void* id) {
    lua_State* L = call->L;
    m3LuaId copy;
    memcpy(&copy, id, sizeof(copy));
    if (copy.index1 == 0) {
        lua_pushnil(L);
        return;
    }
    const Handle* known = pushEntry(L, m3_luaWorldTenants, slotKey(kind, copy));
    if (known && known->id.generation == copy.generation) {
        return;
    }
    lua_pop(L, 1);
    if (kind->isValid(call->world, copy)) {
        admit(L, pushFresh(call, kind, copy));
    } else if (!pushEntry(L, m3_luaWorldDormant, idKey(kind, copy))) {
        lua_pop(L, 1); // an event may name what has since been destroyed
        retire(L, pushFresh(call, kind, copy));
    }
}

// ---- Across restores ----

static void linkTable(lua_State* L, int link, bool weak) {
    if (weak) {
        m3LuaPushWeakTable(L, "v");
    } else {
        lua_newtable(L);
    }
    m3LuaSetLink(L, -2, link);
}

void m3LuaStartHandles(lua_State* L) {
    linkTable(L, m3_luaWorldTenants, false);
    linkTable(L, m3_luaWorldDormant, true);
    linkTable(L, m3_luaWorldMarks, true);
    linkTable(L, m3_luaWorldRecentMarks, false);
}

static int64_t digestOf(const void* bytes, size_t size) {
    uint64_t digest = size;
    for (size_t at = 0; at + sizeof(uint64_t) <= size; at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, (const char*)bytes + at, sizeof(word));
        digest = (digest ^ digest >> 32 ^ word) * 0x9e3779b97f4a7c15u;
    }
    return (int64_t)digest;
}

// Pushes the mark under a key, which now stands for the present epoch, and starts the next.
static int64_t pushMark(const m3LuaCall* call, int64_t key) {
    lua_State* L = call->L;
    pushEntry(L, m3_luaWorldMarks, key);
    if (lua_isnil(L, -1)) {
        lua_pop(L, 1);
        lua_newtable(L);
        setEntry(L, m3_luaWorldMarks, key);
    }
    lua_pushinteger(L, call->owner->epoch);
    m3LuaSetItem(L, -2, 1);
    return call->owner->epoch++;
}

void m3LuaMarkSnapshot(const m3LuaCall* call, const void* bytes, size_t size) {
    pushMark(call, digestOf(bytes, size));
    setEntry(call->L, m3_luaWorldRecentMarks, call->owner->snapshotCount++ % recentMarkCount + 1);
    lua_pop(call->L, 1);
}

int64_t m3LuaMarkCheckpoint(const m3LuaCall* call) {
    return pushMark(call, -call->owner->epoch);
}

static Handle* olderThan(const Handle* handle, const m3LuaWorld* owner, int64_t since) {
    Handle* older = handle ? handle->older : owner->newestTenant;
    return older && older->admission > since ? older : NULL;
}

void m3LuaRetireHandlesSince(const m3LuaCall* call, int64_t epoch) {
    for (Handle *kept = NULL, *handle; (handle = olderThan(kept, call->owner, epoch));) {
        if (engineKnows(handle)) {
            kept = handle;
            continue;
        }
        int64_t key = slotKey(kindOf(handle), handle->id);
        retire(call->L, pushEntry(call->L, m3_luaWorldTenants, key));
        clearEntry(call->L, m3_luaWorldTenants, key);
        lua_pop(call->L, 1);
    }
}

void m3LuaRetireHandles(const m3LuaCall* call) {
    m3LuaRetireHandlesSince(call, -1);
}

static void removeAbsent(const m3LuaCall* call, int64_t since, int64_t epoch) {
    for (Handle *kept = NULL, *handle; (handle = olderThan(kept, call->owner, since));) {
        if (handle->epoch <= epoch && engineKnows(handle)) {
            kept = handle;
            continue;
        }
        endTenancy(handle, removed);
        clearEntry(call->L, m3_luaWorldTenants, slotKey(kindOf(handle), handle->id));
    }
}

static void revivePresent(lua_State* L, int64_t epoch) {
    int sleepers = pushTable(L, m3_luaWorldDormant);
    for (lua_pushnil(L); lua_next(L, sleepers); lua_pop(L, 1)) {
        Handle* handle = lua_touserdata(L, -1);
        bool vacant = !pushEntry(L, m3_luaWorldTenants, slotKey(kindOf(handle), handle->id));
        lua_pop(L, 1);
        if (vacant && handle->epoch <= epoch && engineKnows(handle)) {
            clearEntry(L, m3_luaWorldDormant, idKey(kindOf(handle), handle->id));
            admit(L, handle);
        }
    }
    lua_pop(L, 1);
}

void m3LuaReviseHandles(const m3LuaCall* call, const void* bytes, size_t size) {
    lua_State* L = call->L;
    pushEntry(L, m3_luaWorldMarks, digestOf(bytes, size));
    int64_t epoch = lua_isnil(L, -1) ? INT64_MAX : epochOfMark(L, -1);
    removeAbsent(call, -1, epoch);
    revivePresent(L, epoch);
    lua_pop(L, 1);
}

void m3LuaReviseHandlesSince(const m3LuaCall* call, int64_t epoch) {
    removeAbsent(call, epoch, epoch);
    revivePresent(call->L, epoch);
}

// ---- What every handle has ----

static const Handle* self(lua_State* L) {
    const Handle* handle = toHandle(L, 1);
    if (!handle) {
        m3LuaMisuse(L, "self must be a handle, not %s (call methods with ':')",
                    m3LuaDescribe(L, 1));
    }
    return handle;
}

static int isValid(lua_State* L) {
    lua_pushboolean(L, isLive(self(L)));
    return 1;
}

int m3LuaPushId(lua_State* L, m3LuaId id) {
    m3LuaPushBits(L, (int64_t)((uint64_t)id.generation << 32 | (uint32_t)id.index1));
    return 1;
}

static int getId(lua_State* L) {
    return m3LuaPushId(L, self(L)->id);
}

static int world(lua_State* L) {
    self(L);
    m3LuaGetLink(L, 1, worldLink);
    return 1;
}

static int toString(lua_State* L) {
    const Handle* handle = self(L);
    const char* note = isLive(handle) ? "" : " (stale)";
    if (!*note && kindOf(handle) == &m3LuaHandleKinds[m3_luaBody]) {
        m3BodyId body = {handle->id.index1, handle->id.generation};
        const char* name = m3Body_GetName(handle->owner->world, body);
        note = *name ? m3LuaPushFormatted(L, " '%s'", name) : "";
    }
    m3LuaPushFormatted(L, "%s %" PRId32 ":%" PRIu32 "%s", handle->type->name, handle->id.index1,
                       handle->id.generation, note);
    return 1;
}

static int lookUp(lua_State* L) {
    self(L);
    return m3LuaIndexWithData(L, dataLink);
}

static int assign(lua_State* L) {
    self(L);
    return m3LuaAssignData(L, dataLink);
}

void m3LuaOpenHandles(lua_State* L) {
    static const luaL_Reg metamethods[] = {
        {"__index", lookUp}, {"__newindex", assign}, {"__tostring", toString}, {NULL, NULL}};
    static const luaL_Reg methods[] = {
        {"is_valid", isValid}, {"id", getId}, {"world", world}, {NULL, NULL}};
    for (int i = 0; i < M3_LUA_HANDLE_KIND_COUNT; ++i) {
        m3LuaDefineType(L, &m3LuaHandleKinds[i].type, metamethods);
        m3LuaAddMethods(L, &m3LuaHandleKinds[i].type, methods);
    }
}
