// mortar.replay: files that play a recorded run again.
#include "lua/errors.h"
#include "lua/files.h"
#include "lua/generated/forms.h"
#include "lua/handle.h"
#include "lua/history.h"
#include "lua/module.h"
#include "lua/pages.h"
#include "lua/spill.h"
#include "lua/values.h"

#include <inttypes.h>
#include <string.h>

#include <mortar/packing.h>

enum {
    bytesLink = 1,
    summaryLink = 2,
    placesLink = 3 // the step of each world that it has made, held weakly
};

typedef struct Replay {
    const m3LuaType* type;
    m3LuaSpill unpacked; // empty if the file is plain
    m3Replay replay;
} Replay;

static const m3LuaType replayType = {"replay"};

typedef struct Unpacking {
    m3LuaSpill* spill;
    bool isForeign;
} Unpacking;

// Some other gzip file may unpack to gigabytes, and its first bytes are enough to refuse it by.
static bool keepUnpacked(const void* data, size_t size, void* context) {
    Unpacking* unpacking = context;
    m3LuaSpill* spill = unpacking->spill;
    static const char magic[] = "M3PLAY";
    unpacking->isForeign =
        spill->size == 0 && size >= sizeof magic && memcmp(data, magic, sizeof magic - 1) != 0;
    return m3LuaSpill_Write(data, size, spill) && !unpacking->isForeign;
}

static m3Result openBytes(Replay* object, const char* data, size_t size, m3Error* error) {
    if (!m3IsPacked(data, size)) {
        return m3OpenReplay(data, size, &object->replay, error);
    }
    m3LuaSpill* spill = &object->unpacked;
    Unpacking unpacking = {.spill = spill};
    const void* plain;
    m3Result result = m3Unpack(data, size, keepUnpacked, &unpacking, error);
    if (result == m3_errorFormat) {
        return result;
    }
    if ((result != m3_success && !unpacking.isForeign) || !m3LuaSpill_Finish(spill, &plain)) {
        *error = (m3Error){
            .result = m3_errorCapacity,
            .message =
                "there is no room to unpack it; set TMPDIR to a folder on a disk that has more"};
        return error->result;
    }
    result = m3OpenReplay(plain, spill->size, &object->replay, error);
    m3LuaSpill_Rest(spill);
    return result;
}

int m3LuaOpenReplayBytes(lua_State* L, const char* source) {
    const char* data = lua_tostring(L, -1);
    size_t size = m3LuaLength(L, -1);
    Replay* object = m3LuaNewObject(L, &replayType, sizeof(Replay), placesLink);
    m3Error error = {0};
    if (openBytes(object, data, size, &error) != m3_success) {
        m3LuaSpill_Free(&object->unpacked);
        m3LuaReport(L, &error);
        lua_pushfstring(L, "%s: %s", source, lua_tostring(L, -2));
        lua_replace(L, -3);
        return 3;
    }
    lua_insert(L, -2);
    m3LuaSetLink(L, -2, bytesLink);
    m3Replay summary = object->replay;
    summary.size = size;
    m3LuaPush(&(m3LuaCall){.L = L}, &m3LuaReplayForm, &summary);
    m3LuaSetLink(L, -2, summaryLink);
    m3LuaPushWeakTable(L, "k");
    m3LuaSetLink(L, -2, placesLink);
    if (m3LuaIsCollecting(L)) {
        lua_gc(L, LUA_GCSTEP, (int)(object->unpacked.size / 1024)); // it cannot see those bytes
    }
    return 1;
}

static int openFile(lua_State* L) {
    const char* path = m3LuaCheckText(L, 1, "path");
    return m3LuaReadFile(L, path) ? m3LuaOpenReplayBytes(L, path) : 3;
}

static const m3Replay* check(lua_State* L, int index, const char* name) {
    const Replay* object = m3LuaCheckObject(L, index, &replayType, name);
    return &object->replay;
}

static int collect(lua_State* L) {
    Replay* object = m3LuaCheckObject(L, 1, &replayType, "self");
    m3LuaSpill_Free(&object->unpacked);
    object->replay = (m3Replay){0};
    return 0;
}

static int save(lua_State* L) {
    check(L, 1, "self");
    const char* path = m3LuaCheckText(L, 2, "path");
    m3LuaGetLink(L, 1, bytesLink);
    return m3LuaWriteFile(L, path, lua_tostring(L, -1), m3LuaLength(L, -1));
}

// Pushes them as a block.
static const m3Attachment* listAttachments(lua_State* L, int64_t* count) {
    const m3Replay* replay = check(L, 1, "self");
    *count = m3Replay_GetAttachments(replay, NULL, 0);
    m3Attachment* list = m3LuaPushScratch(L, (size_t)*count, sizeof *list);
    m3Replay_GetAttachments(replay, list, *count);
    return list;
}

static int attachments(lua_State* L) {
    int64_t count;
    const m3Attachment* list = listAttachments(L, &count);
    lua_newtable(L);
    for (int64_t i = 0; i < count; ++i) {
        m3LuaPush(&(m3LuaCall){.L = L}, &m3LuaAttachmentForm, &list[i]);
        lua_pushlstring(L, list[i].data, list[i].size);
        lua_setfield(L, -2, "data");
        m3LuaSetItem(L, -2, i + 1);
    }
    return 1;
}

static int attachment(lua_State* L) {
    const char* name = m3LuaCheckText(L, 2, "name");
    int64_t count;
    const m3Attachment* list = listAttachments(L, &count);
    while (count-- > 0) {
        if (strcmp(list[count].name, name) == 0) {
            lua_pushlstring(L, list[count].data, list[count].size);
            return 1;
        }
    }
    lua_pushnil(L);
    return 1;
}

static void notePlace(lua_State* L, int world, int64_t step) {
    m3LuaGetLink(L, 1, placesLink);
    lua_pushvalue(L, world);
    lua_pushinteger(L, step);
    lua_rawset(L, -3);
    lua_pop(L, 1);
}

static int seek(lua_State* L) {
    lua_settop(L, 3);
    const m3Replay* replay = check(L, 1, "self");
    int64_t step = m3LuaCheckInteger(L, 2, "step", 0, replay->stepCount);
    m3WorldDef def;
    m3Error error;
    m3LuaWorld* owner = m3LuaPrepareWorld(L, 3, &def, &error);
    if (!owner) {
        return m3LuaReport(L, &error);
    }
    m3Replay_Seek(replay, step, &def, &owner->world);
    int resultCount = m3LuaFinishWorld(L, owner, &error);
    if (resultCount != 1) {
        return resultCount;
    }
    notePlace(L, lua_gettop(L), step);
    if (replay->simulationRevision == M3_SIMULATION_REVISION) {
        return 1;
    }
    lua_pushliteral(L, "the file is of another simulation revision: exact only at its keyframes");
    return 2;
}

static int advance(lua_State* L) {
    lua_settop(L, 3);
    const m3Replay* replay = check(L, 1, "self");
    m3LuaCheckObject(L, 2, &m3LuaWorldType, "world");
    int64_t step = m3LuaCheckInteger(L, 3, "step", 0, replay->stepCount);
    m3LuaGetLink(L, 1, placesLink);
    lua_pushvalue(L, 2);
    lua_rawget(L, -2);
    if (lua_isnil(L, -1)) {
        m3LuaMisuse(L, "world must be one that this replay's seek has made");
    }
    int64_t from = lua_tointeger(L, -1);

    // The calls on handles find their world in the first place.
    lua_pushvalue(L, 2);
    lua_insert(L, 1);
    m3LuaCall call = m3LuaBeginWorld(L);
    m3LuaRetireHandles(&call);
    lua_remove(L, 1);
    if (m3Replay_Advance(replay, call.world, from, step) != m3_success) {
        return m3LuaReport(L, m3World_GetLastError(call.world));
    }
    notePlace(L, 2, step);
    return m3LuaPushTrue(L);
}

static int verify(lua_State* L) {
    lua_settop(L, 2);
    const m3Replay* replay = check(L, 1, "self");
    m3WorldDef def;
    m3Error error;
    m3LuaWorld* threads = m3LuaPrepareWorld(L, 2, &def, &error);
    if (!threads) {
        return m3LuaReport(L, &error);
    }
    int64_t step = 0;
    m3Result result = m3Replay_Verify(replay, &def, &step);
    m3LuaCloseWorld(L, threads);
    if (result == m3_success) {
        return m3LuaPushTrue(L);
    }
    m3LuaReport(L, &error);
    lua_pushinteger(L, step);
    return 4;
}

// One number, a vector, a rotation, or nil for a field that has no numbers.
static void pushComponents(lua_State* L, const double components[4], int32_t width) {
    const double* c = components;
    if (width == 3) {
        m3LuaPushVector(L, (m3LuaVector){c[0], c[1], c[2]});
    } else if (width == 4) {
        m3LuaPushRotation(L, (m3LuaRotation){c[0], c[1], c[2], c[3]});
    } else if (width > 0) {
        lua_pushnumber(L, c[0]);
    } else {
        lua_pushnil(L);
    }
}

// The two sides are two worlds, so the body is named by its id and not by a handle.
static void pushDifference(lua_State* L, const m3BodyDifference* difference) {
    lua_newtable(L);
    if (difference->body.index1 != 0) {
        m3LuaPushId(L, (m3LuaId){difference->body.index1, difference->body.generation});
        lua_setfield(L, -2, "body");
        lua_pushstring(L, difference->name);
        lua_setfield(L, -2, "name");
        lua_pushnumber(L, difference->distance);
        lua_setfield(L, -2, "distance");
    }
    m3LuaPushTranslated(L, difference->field);
    lua_setfield(L, -2, "field");
    pushComponents(L, difference->a, difference->width);
    lua_setfield(L, -2, "a");
    pushComponents(L, difference->b, difference->width);
    lua_setfield(L, -2, "b");
}

static int diff(lua_State* L) {
    const m3Replay* replay = check(L, 1, "self");
    const m3Replay* other = check(L, 2, "other");
    m3Error error = {0};
    m3WorldDef def = m3DefaultWorldDef();
    def.error = &error;
    def.allocator = m3LuaPageAllocator();
    m3ReplayDifference difference;
    if (m3Replay_Diff(replay, other, &def, &difference) != m3_success) {
        return m3LuaReport(L, &error);
    }
    if (!difference.differs) {
        lua_pushnil(L);
        return 1;
    }
    pushDifference(L, &difference.body);
    lua_pushinteger(L, difference.step);
    lua_setfield(L, -2, "step");
    return 1;
}

static int compareWorlds(lua_State* L) {
    m3LuaCall call = m3LuaBeginWorld(L);
    const m3LuaWorld* other = m3LuaCheckObject(L, 2, &m3LuaWorldType, "other");
    if (!other->isOpen) {
        m3LuaMisuse(L, "the other world was destroyed");
    }
    int32_t count = m3World_Compare(call.world, other->world, NULL, 0);
    m3BodyDifference* differences = m3LuaPushScratch(L, (size_t)count, sizeof(m3BodyDifference));
    m3World_Compare(call.world, other->world, differences, count);
    lua_createtable(L, count, 0);
    for (int32_t i = 0; i < count; ++i) {
        pushDifference(L, &differences[i]);
        m3LuaSetItem(L, -2, i + 1);
    }
    return 1;
}

static int lookUp(lua_State* L) {
    check(L, 1, "self");
    m3LuaGetLink(L, 1, summaryLink);
    lua_pushvalue(L, 2);
    lua_rawget(L, -2);
    return lua_isnil(L, -1) ? m3LuaIndexMethods(L) : 1;
}

static int toString(lua_State* L) {
    m3LuaPushFormatted(L, "replay (%" PRId64 " steps)", check(L, 1, "self")->stepCount);
    return 1;
}

void m3LuaOpenReplay(lua_State* L) {
    static const luaL_Reg metamethods[] = {
        {"__gc", collect}, {"__index", lookUp}, {"__tostring", toString}, {NULL, NULL}};
    static const luaL_Reg methods[] = {{"seek", seek},
                                       {"advance", advance},
                                       {"attachment", attachment},
                                       {"attachments", attachments},
                                       {"verify", verify},
                                       {"diff", diff},
                                       {"save", save},
                                       {NULL, NULL}};
    static const luaL_Reg worldMethods[] = {{"compare", compareWorlds}, {NULL, NULL}};
    static const luaL_Reg functions[] = {{"open", openFile}, {NULL, NULL}};
    m3LuaDefineType(L, &replayType, metamethods);
    m3LuaAddMethods(L, &replayType, methods);
    m3LuaAddMethods(L, &m3LuaWorldType, worldMethods);

    lua_newtable(L);
    m3LuaAddFunctions(L, "mortar.replay.", functions);
    lua_pushinteger(L, M3_SIMULATION_REVISION);
    lua_setfield(L, -2, "simulation_revision");
    lua_setfield(L, -2, "replay");
}
