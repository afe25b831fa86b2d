// mortar.world: making a world, and freeing it by `destroy`, `<close>` or collection.
#include "lua/world.h"

#include "lua/errors.h"
#include "lua/generated/forms.h"
#include "lua/history.h"
#include "lua/module.h"
#include "lua/pages.h"
#include "lua/values.h"

#include <inttypes.h>
#include <string.h>

const m3LuaType m3LuaWorldType = {"world"};

// The collector sees a world as a few hundred bytes, and would let dropped ones pile up with their
// memory and threads. So a full collection runs whenever the number of worlds has doubled.
typedef struct Census {
    int64_t worldCount;
    int64_t collectAt;
} Census;

static const char censusKey = 0;
enum {
    worldsBetweenCollections = 4
};

static Census* censusOf(lua_State* L) {
    m3LuaGetRegistered(L, &censusKey);
    Census* census = lua_touserdata(L, -1);
    lua_pop(L, 1);
    return census;
}

static void collectDroppedWorlds(lua_State* L) {
    Census* census = censusOf(L);
    if (census->worldCount >= census->collectAt && m3LuaIsCollecting(L)) {
        lua_gc(L, LUA_GCCOLLECT, 0);
        census->collectAt = 2 * census->worldCount + worldsBetweenCollections;
    }
}

m3LuaCall m3LuaBeginWorld(lua_State* L) {
    m3LuaWorld* owner = m3LuaCheckObject(L, 1, &m3LuaWorldType, "self");
    if (!owner->isOpen) {
        m3LuaMisuse(L, "the world was destroyed");
    }
    return m3LuaBeginIn(L, owner);
}

void m3LuaCheckIdle(lua_State* L, const m3LuaWorld* owner) {
    if (owner && owner->stepper) {
        m3LuaMisuse(L, "the world is stepping, and a pre-solve callback may only read it");
    }
}

int m3LuaFinishCommand(const m3LuaCall* call) {
    const m3Error* error = m3LuaErrorOf(call);
    return error ? m3LuaReport(call->L, error) : m3LuaPushTrue(call->L);
}

// Pushes the options' recipe, or nil.
static void pushRecipe(lua_State* L, int index) {
    if (m3LuaGetField(L, index, "recipe") != LUA_TNIL && !lua_isfunction(L, -1)) {
        m3LuaMisuse(L, "recipe must be a function, such as mortar.recipes.hull{}, not %s",
                    m3LuaDescribe(L, -1));
    }
}

m3LuaWorld* m3LuaPrepareWorld(lua_State* L, int index, m3WorldDef* def, m3Error* error) {
    *def = m3LuaDefaultWorldDef();
    *error = (m3Error){0};
    m3LuaReadTable(&(m3LuaCall){.L = L}, index, &m3LuaWorldDefForm, def);
    if (def->workerCount < 1 || def->workerCount > M3_MAX_WORKERS) {
        m3LuaMisuse(L, "workers must be from 1 to %d, not %" PRId32, M3_MAX_WORKERS,
                    def->workerCount);
    }
    def->error = error;
    def->allocator = m3LuaPageAllocator();
    collectDroppedWorlds(L);

    pushRecipe(L, index);
    m3LuaWorld* owner = m3LuaNewObject(L, &m3LuaWorldType, sizeof(*owner), m3_luaWorldLinkCount);
    lua_insert(L, -2);
    m3LuaSetLink(L, -2, m3_luaWorldRecipe);
    m3LuaStartHandles(L);
    if (def->workerCount > 1) {
        if (m3CreateThreadPool(def->workerCount, &owner->pool) != m3_success) {
            *error = (m3Error){m3_errorCapacity, .message = "the workers' threads cannot start"};
            return NULL;
        }
        def->enqueueTask = m3ThreadPool_EnqueueTask;
        def->finishTask = m3ThreadPool_FinishTask;
        def->userTaskContext = owner->pool;
    }
    return owner;
}

int m3LuaFinishWorld(lua_State* L, m3LuaWorld* owner, const m3Error* error) {
    if (!owner->world) {
        m3LuaCloseWorld(L, owner);
        return m3LuaReport(L, error);
    }
    owner->isOpen = true;
    censusOf(L)->worldCount += 1;
    return 1;
}

void m3LuaCloseWorld(lua_State* L, m3LuaWorld* owner) {
    owner->isOpen = false;
    if (owner->world) {
        m3LuaEndRecording(owner);
        m3DestroyWorld(owner->world);
        owner->world = NULL;
        censusOf(L)->worldCount -= 1;
    }
    if (owner->pool) {
        m3DestroyThreadPool(owner->pool);
        owner->pool = NULL;
    }
    m3LuaBytes_Free(&owner->tape);
}

static int create(lua_State* L) {
    lua_settop(L, 1);
    const char* snapshot = NULL;
    size_t size = 0;
    if (lua_istable(L, 1) && m3LuaGetField(L, 1, "snapshot") != LUA_TNIL) {
        snapshot = m3LuaCheckBytes(L, -1, "snapshot", &size);
    }
    m3WorldDef def;
    m3Error error;
    m3LuaWorld* owner = m3LuaPrepareWorld(L, 1, &def, &error);
    if (!owner) {
        return m3LuaReport(L, &error);
    }
    if (snapshot) {
        m3CreateWorldFromSnapshot(&def, snapshot, size, &owner->world);
    } else {
        m3CreateWorld(&def, &owner->world);
    }
    return m3LuaFinishWorld(L, owner, &error);
}

static m3LuaWorld* self(lua_State* L) {
    return m3LuaCheckObject(L, 1, &m3LuaWorldType, "self");
}

static int collect(lua_State* L) {
    m3LuaWorld* owner = self(L);
    if (!owner->stepper) { // else a callback is closing the whole state, as os.exit can
        m3LuaCloseWorld(L, owner);
    }
    return 0;
}

// A script's finalizer can run in the middle of a call on this world, so there the memory is left
// for the world's own finalizer to free.
static int destroy(lua_State* L) {
    m3LuaWorld* owner = self(L);
    m3LuaCheckIdle(L, owner);
    owner->isOpen = false;
    if (!m3LuaIsFinalizing(L)) {
        m3LuaCloseWorld(L, owner);
        lua_settop(L, 1);
        m3LuaStartHandles(L);
    }
    return m3LuaPushTrue(L);
}

static int isValid(lua_State* L) {
    lua_pushboolean(L, self(L)->isOpen);
    return 1;
}

static int toString(lua_State* L) {
    const m3LuaWorld* owner = self(L);
    if (!owner->isOpen) {
        lua_pushliteral(L, "world (destroyed)");
        return 1;
    }
    m3LuaPushFormatted(L, "world (%" PRId32 " bodies, step %" PRIu64 ")",
                       m3World_GetCounters(owner->world).bodyCount,
                       m3World_GetStepCount(owner->world));
    return 1;
}

static int recipe(lua_State* L) {
    m3LuaBeginWorld(L);
    m3LuaGetLink(L, 1, m3_luaWorldRecipe);
    return 1;
}

static int setRecipe(lua_State* L) {
    m3LuaBeginWorld(L);
    lua_settop(L, 2);
    if (!lua_isnil(L, 2) && !lua_isfunction(L, 2)) {
        m3LuaMisuse(L, "recipe must be a function or nil, not %s", m3LuaDescribe(L, 2));
    }
    m3LuaSetLink(L, 1, m3_luaWorldRecipe);
    return m3LuaPushTrue(L);
}

static bool keyIsData(lua_State* L) {
    return lua_type(L, 2) == LUA_TSTRING && strcmp(lua_tostring(L, 2), "data") == 0;
}

int m3LuaIndexWithData(lua_State* L, int link) {
    if (!keyIsData(L)) {
        return m3LuaIndexMethods(L);
    }
    if (m3LuaGetLink(L, 1, link) == LUA_TNIL) {
        lua_newtable(L);
        lua_pushvalue(L, -1);
        m3LuaSetLink(L, 1, link);
    }
    return 1;
}

int m3LuaAssignData(lua_State* L, int link) {
    lua_settop(L, 3);
    if (!keyIsData(L)) {
        m3LuaMisuse(L, "cannot set the field %s: call a setter, or keep your own values in .data",
                    m3LuaDescribe(L, 2));
    }
    if (!lua_istable(L, 3) && !lua_isnil(L, 3)) {
        m3LuaMisuse(L, "data must be a table, not %s", m3LuaDescribe(L, 3));
    }
    m3LuaSetLink(L, 1, link);
    return 0;
}

static int lookUp(lua_State* L) {
    self(L);
    return m3LuaIndexWithData(L, m3_luaWorldData);
}

static int assign(lua_State* L) {
    self(L);
    return m3LuaAssignData(L, m3_luaWorldData);
}

void m3LuaOpenWorld(lua_State* L) {
    static const luaL_Reg metamethods[] = {
        {"__index", lookUp},  {"__newindex", assign},   {"__gc", collect},
        {"__close", destroy}, {"__tostring", toString}, {NULL, NULL},
    };
    static const luaL_Reg methods[] = {
        {"destroy", destroy},      {"is_valid", isValid}, {"recipe", recipe},
        {"set_recipe", setRecipe}, {NULL, NULL},
    };
    static const luaL_Reg functions[] = {{"world", create}, {NULL, NULL}};
    m3LuaDefineType(L, &m3LuaWorldType, metamethods);
    m3LuaAddMethods(L, &m3LuaWorldType, methods);
    m3LuaAddFunctions(L, "mortar.", functions);

    Census* census = m3LuaNewUserdata(L, sizeof(Census), 0);
    *census = (Census){.collectAt = worldsBetweenCollections};
    m3LuaSetRegistered(L, &censusKey);
}
