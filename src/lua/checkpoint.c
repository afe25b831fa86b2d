// world:checkpoint(): a name for a state that the engine keeps.
#include "lua/errors.h"
#include "lua/generated/forms.h"
#include "lua/history.h"
#include "lua/module.h"
#include "lua/values.h"

#include <inttypes.h>

enum {
    worldLink = 1,
    markLink = 2,
    leastBytesBetweenCollections = 32 << 20
};

typedef struct Checkpoint {
    const m3LuaType* type;
    m3LuaWorld* owner;
    m3Checkpoint id; // zero once it is destroyed
    int64_t epoch, step;
} Checkpoint;

static const m3LuaType checkpointType = {"checkpoint"};

// The collector cannot see the memory that checkpoints hold, so it is run whenever that has
// doubled.
static void collectDropped(lua_State* L, m3LuaWorld* owner) {
    size_t bytes = m3World_GetCheckpointBytes(owner->world);
    if (owner->collectAt > 0 && bytes > owner->collectAt && m3LuaIsCollecting(L)) {
        lua_gc(L, LUA_GCCOLLECT, 0);
        owner->collectAt = 0;
        bytes = owner->isOpen ? m3World_GetCheckpointBytes(owner->world) : 0;
    }
    size_t next = 2 * bytes + leastBytesBetweenCollections;
    if (owner->collectAt == 0 || next < owner->collectAt) {
        owner->collectAt = next;
    }
}

static int take(lua_State* L) {
    collectDropped(L, m3LuaBeginWorld(L).owner);
    m3LuaCall call = m3LuaBeginWorld(L);
    Checkpoint* taken = m3LuaNewObject(L, &checkpointType, sizeof(Checkpoint), markLink);
    taken->owner = call.owner;
    lua_pushvalue(L, 1);
    m3LuaSetLink(L, -2, worldLink);
    if (m3World_TakeCheckpoint(call.world, &taken->id) != m3_success) {
        return m3LuaFinishCommand(&call);
    }
    taken->step = (int64_t)m3World_GetStepCount(call.world);
    taken->epoch = m3LuaMarkCheckpoint(&call);
    m3LuaSetLink(L, -2, markLink);
    return 1;
}

int m3LuaRollBack(const m3LuaCall* call) {
    lua_State* L = call->L;
    const Checkpoint* taken = m3LuaToObject(L, 2, &checkpointType);
    if (!taken) {
        m3LuaMisuse(L, "the argument must be a snapshot or a checkpoint, not %s",
                    m3LuaDescribe(L, 2));
    }
    if (taken->owner != call->owner) {
        m3LuaMisuse(L, "the checkpoint is of another world; only a snapshot can move between them");
    }
    if (taken->id.serial == 0) {
        m3LuaMisuse(L, "the checkpoint was destroyed");
    }
    m3RollBackDef def = m3DefaultRollBackDef();
    lua_settop(L, 3);
    m3LuaReadTable(call, 3, &m3LuaRollBackDefForm, &def);
    m3LuaRetireHandlesSince(call, taken->epoch);
    if (m3World_RollBack(call->world, taken->id, &def) == m3_success) {
        m3LuaReviseHandlesSince(call, taken->epoch);
    }
    return m3LuaFinishCommand(call);
}

static Checkpoint* self(lua_State* L) {
    return m3LuaCheckObject(L, 1, &checkpointType, "self");
}

static bool isLive(const Checkpoint* taken) {
    return taken->id.serial != 0 && taken->owner->isOpen;
}

static int destroy(lua_State* L) {
    Checkpoint* taken = self(L);
    if (isLive(taken)) {
        m3World_ReleaseCheckpoint(taken->owner->world, taken->id);
    }
    taken->id = (m3Checkpoint){0};
    lua_pushnil(L);
    m3LuaSetLink(L, 1, markLink);
    return m3LuaPushTrue(L);
}

static int isValid(lua_State* L) {
    lua_pushboolean(L, isLive(self(L)));
    return 1;
}

static int toString(lua_State* L) {
    const Checkpoint* taken = self(L);
    m3LuaPushFormatted(L, "checkpoint at step %" PRId64 "%s", taken->step,
                       isLive(taken) ? "" : " (destroyed)");
    return 1;
}

void m3LuaOpenCheckpoints(lua_State* L) {
    static const luaL_Reg metamethods[] = {
        {"__gc", destroy}, {"__close", destroy}, {"__tostring", toString}, {NULL, NULL}};
    static const luaL_Reg methods[] = {{"destroy", destroy}, {"is_valid", isValid}, {NULL, NULL}};
    static const luaL_Reg worldMethods[] = {{"checkpoint", take}, {NULL, NULL}};
    m3LuaDefineType(L, &checkpointType, metamethods);
    m3LuaAddMethods(L, &checkpointType, methods);
    m3LuaAddMethods(L, &m3LuaWorldType, worldMethods);
}
