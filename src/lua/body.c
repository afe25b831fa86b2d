// A body's frame, its tags, and finding bodies by name or tag.
//
// The engine keeps a body's tags as one text. Here they are a list, joined by line feeds.
#include "lua/errors.h"
#include "lua/generated/forms.h"
#include "lua/module.h"
#include "lua/values.h"

#include <string.h>

static const char tagSeparator[] = "\n";

static void appendTag(lua_State* L, int index, const char* name, char* text) {
    const char* tag = m3LuaCheckText(L, index, name);
    if (!*tag || strstr(tag, tagSeparator)) {
        m3LuaMisuse(L, "%s must not be empty or hold a line feed", name);
    }
    size_t used = strlen(text);
    size_t start = used ? used + 1 : 0;
    if (start + strlen(tag) > M3_MAX_BODY_TAGS_BYTES) {
        m3LuaMisuse(L, "tags must fit %d bytes, with one between each two", M3_MAX_BODY_TAGS_BYTES);
    }
    text[used] = tagSeparator[0];
    memcpy(text + start, tag, strlen(tag) + 1);
}

void m3LuaReadTags(const m3LuaCall* call, int index, const char* name, void* value) {
    lua_State* L = call->L;
    char* text = m3LuaPushScratch(L, M3_MAX_BODY_TAGS_BYTES + 1, 1);
    text[0] = '\0';
    *(const char**)value = text;
    if (lua_type(L, index) == LUA_TSTRING) {
        appendTag(L, index, name, text);
        return;
    }
    int32_t count = m3LuaCheckList(L, index, name);
    for (int32_t i = 1; i <= count; ++i) {
        m3LuaGetItem(L, index, i);
        appendTag(L, lua_gettop(L), "each of tags", text);
        lua_pop(L, 1);
    }
}

// Moves `text` past its first tag, and returns that tag's length.
static size_t takeTag(const char** text) {
    size_t length = strcspn(*text, tagSeparator);
    *text += length + ((*text)[length] != '\0');
    return length;
}

void m3LuaPushTagArray(const m3LuaCall* call, const void* value) {
    const char* text = value;
    lua_newtable(call->L);
    for (int i = 1; *text; ++i) {
        const char* tag = text;
        lua_pushlstring(call->L, tag, takeTag(&text));
        m3LuaSetItem(call->L, -2, i);
    }
}

void m3LuaPushTags(const m3LuaCall* call, const void* value) {
    m3LuaPushTagArray(call, *(const char* const*)value);
}

static bool hasTag(const m3World* world, m3BodyId body, const char* wanted) {
    for (const char* text = m3Body_GetTags(world, body); *text;) {
        const char* tag = text;
        size_t length = takeTag(&text);
        if (length == strlen(wanted) && memcmp(tag, wanted, length) == 0) {
            return true;
        }
    }
    return false;
}

static bool hasName(const m3World* world, m3BodyId body, const char* wanted) {
    return *wanted && strcmp(m3Body_GetName(world, body), wanted) == 0;
}

typedef bool MatchFn(const m3World* world, m3BodyId body, const char* wanted);

static int listMatches(lua_State* L, const char* argument, MatchFn* matches, int32_t most) {
    m3LuaCall call = m3LuaBeginWorld(L);
    const char* wanted = m3LuaCheckText(L, 2, argument);
    int32_t count = m3World_GetCounters(call.world).bodyCount;
    m3BodyId* bodies = m3LuaPushScratch(L, (size_t)count, sizeof(m3BodyId));
    int32_t total = m3World_GetBodies(call.world, bodies, count);
    int32_t found = 0;
    for (int32_t i = 0; i < count && i < total && found < most; ++i) {
        if (matches(call.world, bodies[i], wanted)) {
            bodies[found++] = bodies[i];
        }
    }
    return m3LuaPushList(&call, &m3LuaBodyIdForm, bodies, found);
}

static int find(lua_State* L) {
    listMatches(L, "name", hasName, 1);
    m3LuaGetItem(L, -1, 1);
    return 1;
}

static int findAll(lua_State* L) {
    return listMatches(L, "name", hasName, INT32_MAX);
}

static int tagged(lua_State* L) {
    return listMatches(L, "tag", hasTag, INT32_MAX);
}

static int bodyHasTag(lua_State* L) {
    m3BodyId body;
    m3LuaCall call = m3LuaBeginHandle(L, m3LuaBodyIdForm.handle, &body);
    lua_pushboolean(L, hasTag(call.world, body, m3LuaCheckText(L, 2, "tag")));
    return 1;
}

static m3LuaTransform frameOfSelf(lua_State* L) {
    m3BodyId body;
    m3LuaCall call = m3LuaBeginHandle(L, m3LuaBodyIdForm.handle, &body);
    return m3LuaWidenPose(m3Body_GetTransform(call.world, body));
}

// Lets a transform stand for a position and a rotation, and a missing rotation for the body's own.
void m3LuaSpreadTransform(const m3LuaCall* call) {
    lua_State* L = call->L;
    m3LuaTransform transform;
    if (m3LuaToTransform(L, 2, &transform)) {
        lua_settop(L, 1);
        m3LuaPushVector(L, transform.position);
        m3LuaPushRotation(L, transform.rotation);
    } else if (lua_isnil(L, 3)) {
        lua_settop(L, 2);
        m3LuaPushRotation(L, frameOfSelf(L).rotation);
    }
}

static int pose(lua_State* L) {
    m3LuaTransform t = frameOfSelf(L);
    const double numbers[] = {t.position.x, t.position.y, t.position.z, t.rotation.x,
                              t.rotation.y, t.rotation.z, t.rotation.w};
    for (int i = 0; i < 7; ++i) {
        lua_pushnumber(L, numbers[i]);
    }
    return 7;
}

static int worldPoint(lua_State* L) {
    m3LuaTransform frame = frameOfSelf(L);
    return m3LuaPushVector(L, m3LuaToParent(frame, m3LuaCheckPos3(L, 2, "point")));
}

static int localPoint(lua_State* L) {
    m3LuaTransform frame = frameOfSelf(L);
    return m3LuaPushVector(L, m3LuaToLocal(frame, m3LuaCheckPos3(L, 2, "point")));
}

static int worldVector(lua_State* L) {
    m3LuaRotation rotation = frameOfSelf(L).rotation;
    return m3LuaPushVector(L, m3LuaRotate(rotation, m3LuaCheckPos3(L, 2, "vector")));
}

static int localVector(lua_State* L) {
    m3LuaRotation inverse = m3LuaConjugate(frameOfSelf(L).rotation);
    return m3LuaPushVector(L, m3LuaRotate(inverse, m3LuaCheckPos3(L, 2, "vector")));
}

void m3LuaOpenBody(lua_State* L) {
    static const luaL_Reg methods[] = {
        {"pose", pose},
        {"world_point", worldPoint},
        {"local_point", localPoint},
        {"world_vector", worldVector},
        {"local_vector", localVector},
        {"has_tag", bodyHasTag},
        {NULL, NULL},
    };
    static const luaL_Reg worldMethods[] = {
        {"find", find}, {"find_all", findAll}, {"tagged", tagged}, {NULL, NULL}};
    m3LuaAddMethods(L, &m3LuaBodyIdForm.handle->type, methods);
    m3LuaAddMethods(L, &m3LuaWorldType, worldMethods);
}
