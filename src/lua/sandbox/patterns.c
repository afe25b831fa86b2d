// string.find, match, gmatch and gsub, on the matcher that pays for its work.
#include "lua/sandbox/matcher.h"
#include "lua/sandbox/sandbox.h"

#include <string.h>

// Reads a subject and a pattern from the first two arguments.
static void begin(lua_State* L, m3Matcher* matcher) {
    size_t subjectSize = 0, patternSize = 0;
    matcher->L = L;
    matcher->subject = luaL_checklstring(L, 1, &subjectSize);
    matcher->subjectEnd = matcher->subject + subjectSize;
    matcher->pattern = luaL_checklstring(L, 2, &patternSize);
    matcher->patternEnd = matcher->pattern + patternSize;
    matcher->unpaidWork = 0;
    matcher->captureCount = 0;
}

static bool takeAnchor(m3Matcher* matcher) {
    bool isAnchored = *matcher->pattern == '^';
    matcher->pattern += isAnchored;
    return isAnchored;
}

// Where the third argument says to start, or null if that is past the end.
static const char* readStart(const m3Matcher* matcher) {
    lua_Integer size = matcher->subjectEnd - matcher->subject;
    lua_Integer place = luaL_optinteger(matcher->L, 3, 1);
    lua_Integer offset = place > 0 ? place - 1 : place == 0 || place < -size ? 0 : size + place;
    return offset > size ? NULL : matcher->subject + offset;
}

// The whole match stands in for the first capture of a pattern that has none.
static void pushCapture(const m3Matcher* matcher, int index, const char* start, const char* end) {
    m3Capture capture = {start, end - start};
    if (index < matcher->captureCount) {
        capture = matcher->captures[index];
    } else if (index > 0) {
        luaL_error(matcher->L, "invalid capture index %%%d", index + 1);
    }
    if (capture.length == m3_captureOpen) {
        luaL_error(matcher->L, "unfinished capture");
    } else if (capture.length == m3_capturePosition) {
        lua_pushinteger(matcher->L, capture.start - matcher->subject + 1);
    } else {
        lua_pushlstring(matcher->L, capture.start, (size_t)capture.length);
    }
}

static int pushCaptures(const m3Matcher* matcher, int least, const char* start, const char* end) {
    int count = matcher->captureCount > least ? matcher->captureCount : least;
    luaL_checkstack(matcher->L, count, "too many captures");
    for (int i = 0; i < count; ++i) {
        pushCapture(matcher, i, start, end);
    }
    return count;
}

// The next two move `*start` to the first match, and return its end; or null.
static const char* searchPattern(m3Matcher* matcher, const char** start) {
    bool isAnchored = takeAnchor(matcher);
    const char* end = m3Matcher_Try(matcher, *start);
    while (!end && !isAnchored && *start < matcher->subjectEnd) {
        end = m3Matcher_Try(matcher, ++*start);
    }
    return end;
}

static const char* searchPlain(m3Matcher* matcher, const char** start) {
    ptrdiff_t size = matcher->patternEnd - matcher->pattern;
    for (; size <= matcher->subjectEnd - *start; ++*start) {
        if (size == 0 || **start == *matcher->pattern) {
            m3Matcher_Work(matcher, 1 + (size_t)size / 16);
            if (memcmp(*start, matcher->pattern, (size_t)size) == 0) {
                return *start + size;
            }
        }
    }
    return NULL;
}

static bool hasMagic(const m3Matcher* matcher) {
    for (const char* p = matcher->pattern; p < matcher->patternEnd; ++p) {
        if (*p && strchr("^$*+?.([%-", *p)) {
            return true;
        }
    }
    return false;
}

static int find(lua_State* L) {
    m3Matcher matcher;
    begin(L, &matcher);
    bool isPlain = lua_toboolean(L, 4) || !hasMagic(&matcher);
    const char* start = readStart(&matcher);
    const char* end = !start ? NULL : (isPlain ? searchPlain : searchPattern)(&matcher, &start);
    if (!end) {
        lua_pushnil(L);
        return 1;
    }
    lua_pushinteger(L, start - matcher.subject + 1);
    lua_pushinteger(L, end - matcher.subject);
    return 2 + pushCaptures(&matcher, 0, start, end);
}

static int match(lua_State* L) {
    m3Matcher matcher;
    begin(L, &matcher);
    const char* start = readStart(&matcher);
    const char* end = start ? searchPattern(&matcher, &start) : NULL;
    if (!end) {
        lua_pushnil(L);
        return 1;
    }
    return pushCaptures(&matcher, 1, start, end);
}

typedef struct Scan {
    m3Matcher matcher;
    const char* at;      // null once it is past the end
    const char* lastEnd; // no empty match may end here again
} Scan;

static int scanOn(lua_State* L) {
    Scan* scan = lua_touserdata(L, lua_upvalueindex(3));
    scan->matcher.L = L;
    for (const char* start = scan->at; start && start <= scan->matcher.subjectEnd; ++start) {
        const char* end = m3Matcher_Try(&scan->matcher, start);
        if (end && end != scan->lastEnd) {
            scan->at = scan->lastEnd = end;
            return pushCaptures(&scan->matcher, 1, start, end);
        }
    }
    return 0;
}

static int gmatch(lua_State* L) {
    Scan scan = {0};
    begin(L, &scan.matcher);
    scan.at = readStart(&scan.matcher);
    lua_settop(L, 2);
    *(Scan*)lua_newuserdatauv(L, sizeof(Scan), 0) = scan;
    lua_pushcclosure(L, scanOn, 3);
    return 1;
}

static void addTemplate(m3Matcher* matcher, luaL_Buffer* result, const char* start,
                        const char* end) {
    size_t size = 0;
    const char* text = lua_tolstring(matcher->L, 3, &size);
    m3Matcher_Work(matcher, size);
    for (size_t i = 0; i < size; ++i) {
        if (text[i] != '%' || text[++i] == '%') {
            luaL_addchar(result, text[i]);
        } else if (text[i] == '0') {
            luaL_addlstring(result, start, (size_t)(end - start));
        } else if (text[i] >= '1' && text[i] <= '9') {
            pushCapture(matcher, text[i] - '1', start, end);
            luaL_addvalue(result);
        } else {
            luaL_error(matcher->L, "invalid use of '%%' in replacement string");
        }
    }
}

static void addReplacement(m3Matcher* matcher, luaL_Buffer* result, const char* start,
                           const char* end) {
    lua_State* L = matcher->L;
    if (lua_isstring(L, 3)) {
        addTemplate(matcher, result, start, end);
        return;
    }
    if (lua_istable(L, 3)) {
        pushCapture(matcher, 0, start, end);
        lua_gettable(L, 3);
    } else {
        lua_pushvalue(L, 3);
        lua_call(L, pushCaptures(matcher, 1, start, end), 1);
    }
    if (lua_isstring(L, -1)) {
        luaL_addvalue(result);
    } else if (lua_toboolean(L, -1)) {
        luaL_error(L, "invalid replacement value (a %s)", luaL_typename(L, -1));
    } else {
        lua_pop(L, 1);
        luaL_addlstring(result, start, (size_t)(end - start));
    }
}

static int gsub(lua_State* L) {
    m3Matcher matcher;
    begin(L, &matcher);
    luaL_argexpected(L, lua_isstring(L, 3) || lua_istable(L, 3) || lua_isfunction(L, 3), 3,
                     "string/function/table");
    lua_Integer most = luaL_optinteger(L, 4, LUA_MAXINTEGER);
    bool isAnchored = takeAnchor(&matcher);
    luaL_Buffer result;
    luaL_buffinit(L, &result);
    const char* at = matcher.subject;
    const char* lastEnd = NULL;
    lua_Integer count = 0;
    for (bool goesOn = true; goesOn && count < most; goesOn = goesOn && !isAnchored) {
        const char* end = m3Matcher_Try(&matcher, at);
        if (end && end != lastEnd) {
            addReplacement(&matcher, &result, at, end);
            at = lastEnd = end;
            ++count;
        } else if (at < matcher.subjectEnd) {
            luaL_addchar(&result, *at++);
        } else {
            goesOn = false;
        }
    }
    luaL_addlstring(&result, at, (size_t)(matcher.subjectEnd - at));
    luaL_pushresult(&result);
    lua_pushinteger(L, count);
    return 2;
}

void m3Sandbox_OpenPatterns(lua_State* L) {
    static const luaL_Reg functions[] = {
        {"find", find}, {"match", match}, {"gmatch", gmatch}, {"gsub", gsub}, {NULL, NULL}};
    luaL_newlib(L, functions);
    lua_setfield(L, -2, "string");
}
