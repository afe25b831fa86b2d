#include "lua/errors.h"

#include "lua/generated/forms.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    messageBytes = 512,
    longestWord = 48,    // longer text is cut, in messages and for spelling
    mostNamesListed = 8, // a longer list would bury the hint
};

// Pushes "file:line: call: ". The place is the nearest one outside the module, and the call is
// the one made from there, whatever the module's own Lua went on to call.
static void pushPlace(lua_State* L) {
    lua_pushliteral(L, "mortar");
    lua_Debug frame;
    for (int level = 0; lua_getstack(L, level, &frame); ++level) {
        lua_getinfo(L, "Slf", &frame);
        bool builtin = !strncmp(frame.source, M3_LUA_BUILTIN_SOURCE, strlen(M3_LUA_BUILTIN_SOURCE));
        bool named = lua_iscfunction(L, -1) || !strcmp(frame.source, M3_LUA_WRAPPER_SOURCE);
        if (frame.currentline > 0 && !builtin && !named) {
            lua_pushfstring(L, "%s:%d: %s: ", frame.short_src, frame.currentline,
                            lua_tostring(L, -2));
            lua_replace(L, -3);
            lua_pop(L, 1);
            return;
        }
        if (named && lua_getupvalue(L, -1, 1)) {
            if (lua_type(L, -1) == LUA_TSTRING) {
                lua_replace(L, -3);
            } else {
                lua_pop(L, 1);
            }
        }
        lua_pop(L, 1);
    }
    lua_pushliteral(L, ": ");
    lua_concat(L, 2);
}

static _Noreturn void raiseAtScript(lua_State* L, const char* message) {
    luaL_checkstack(L, 5, NULL);
    pushPlace(L);
    lua_pushstring(L, message);
    lua_concat(L, 2);
    for (;;) {
        lua_error(L); // never returns, though it is not declared so
    }
}

void m3LuaMisuse(lua_State* L, const char* format, ...) {
    char message[messageBytes];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof(message), format, arguments);
    va_end(arguments);

    const m3LuaWorld* owner = m3LuaWorldOf(L, 1);
    if (owner && owner->isOpen) {
        m3World_ReportMisuse(owner->world, message);
    }
    raiseAtScript(L, message);
}

int m3LuaRefuse(lua_State* L, const char* code, const char* message) {
    lua_pushnil(L);
    lua_pushstring(L, message);
    lua_pushstring(L, code);
    return 3;
}

static const char* codeOf(m3Result result) {
    switch (result) {
    case m3_errorCapacity:
        return "capacity";
    case m3_errorLimit:
        return "limit";
    case m3_errorFormat:
    case m3_errorInvalid: // not misuse, so a value in stored bytes
        return "format";
    case m3_errorVersion:
        return "version";
    case m3_errorMismatch:
    case m3_errorStale: // not misuse, so an id in a tape made for another world
        return "mismatch";
    default:
        return "state";
    }
}

const char* m3LuaPushFormatted(lua_State* L, const char* format, ...) {
    char text[messageBytes];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    lua_pushstring(L, text);
    return lua_tostring(L, -1);
}

const char* m3LuaDescribe(lua_State* L, int index) {
    switch (lua_type(L, index)) {
    case LUA_TNONE:
    case LUA_TNIL:
        return lua_pushfstring(L, "nil");
    case LUA_TBOOLEAN:
        return lua_pushfstring(L, lua_toboolean(L, index) ? "true" : "false");
    case LUA_TNUMBER: {
        double number = lua_tonumber(L, index);
        return isnan(number) ? lua_pushfstring(L, "NaN") : m3LuaPushFormatted(L, "%.14g", number);
    }
    case LUA_TSTRING:
        return m3LuaPushFormatted(L, "'%.*s%s'", longestWord, lua_tostring(L, index),
                                  m3LuaLength(L, index) > longestWord ? "..." : "");
    case LUA_TTABLE: {
        size_t length = m3LuaLength(L, index);
        return length ? m3LuaPushFormatted(L, "a list of %zu", length)
                      : lua_pushfstring(L, "a table");
    }
    default: {
        const char* kind = luaL_typename(L, index);
        if (luaL_getmetafield(L, index, "__name") && lua_type(L, -1) == LUA_TSTRING) {
            kind = lua_tostring(L, -1);
        }
        return lua_pushfstring(L, "a %s", kind);
    }
    }
}

static bool isUpper(char c) {
    return c >= 'A' && c <= 'Z';
}

static bool isLower(char c) {
    return c >= 'a' && c <= 'z';
}

static char toLower(char c) {
    return (char)(isUpper(c) ? c - 'A' + 'a' : c);
}

// Drops case and underscores, so that `linearVelocity` is no distance from `linear_velocity`.
static int fold(const char* word, char folded[longestWord + 1]) {
    int length = 0;
    for (; *word && length < longestWord; ++word) {
        if (*word != '_') {
            folded[length++] = toLower(*word);
        }
    }
    folded[length] = '\0';
    return length;
}

static int smaller(int a, int b) {
    return a < b ? a : b;
}

// Twice the edits between two words, a swap of neighbours being one edit. A word that holds the
// other whole (`velocity`, `linear_velocity`) counts as an edit and a half.
static int spellingDistance(const char* first, const char* second) {
    char a[longestWord + 1];
    char b[longestWord + 1];
    int rows = fold(first, a);
    int columns = fold(second, b);
    int edits[longestWord + 1][longestWord + 1] = {{0}};
    for (int i = 0; i <= rows; ++i) {
        for (int j = 0; j <= columns; ++j) {
            if (i == 0 || j == 0) {
                edits[i][j] = i + j;
                continue;
            }
            int best = smaller(edits[i - 1][j], edits[i][j - 1]) + 1;
            best = smaller(best, edits[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                best = smaller(best, edits[i - 2][j - 2] + 1);
            }
            edits[i][j] = best;
        }
    }
    bool contained = smaller(rows, columns) >= 3 && (strstr(a, b) || strstr(b, a));
    return smaller(2 * edits[rows][columns], contained ? 3 : 2 * longestWord);
}

const char* m3LuaSuggest(lua_State* L, const char* word) {
    int names = lua_gettop(L);
    int count = (int)m3LuaLength(L, names);
    const char* nearest = NULL;
    int nearestDistance = 0;
    lua_pushliteral(L, "");
    for (int i = 1; i <= count; ++i) {
        lua_pushstring(L, i == 1 ? " Known: " : ", ");
        m3LuaGetItem(L, names, i);
        const char* name = lua_tostring(L, -1);
        int distance = spellingDistance(word, name);
        if (!nearest || distance < nearestDistance) {
            nearest = name;
            nearestDistance = distance;
        }
        lua_concat(L, 3);
    }
    bool close = nearestDistance <= (int)strlen(word);
    const char* known = close || count > mostNamesListed ? "" : lua_tostring(L, -1);
    lua_pushfstring(L, nearest ? " (did you mean '%s'?%s)" : "", nearest, known);
    lua_replace(L, names);
    lua_pop(L, 1);
    return lua_tostring(L, -1);
}

// A def's fields share one table with its call's other arguments, so its own name means nothing.
static const char* skipMergedName(const char* message) {
    for (const char* const* name = m3LuaMergedNames; *name; ++name) {
        size_t length = strlen(*name);
        if (strncmp(message, *name, length) == 0 && message[length] == '.') {
            return message + length + 1;
        }
    }
    return message;
}

// A script gives a list and no count. Returns what is left of the message.
static const char* addNameOfCount(luaL_Buffer* buffer, const char* message) {
    for (int i = 0; m3LuaListNames[i][0]; ++i) {
        size_t length = strlen(m3LuaListNames[i][0]);
        if (strncmp(message, m3LuaListNames[i][0], length) == 0 && message[length] == ' ') {
            luaL_addstring(buffer, "the number of ");
            luaL_addstring(buffer, m3LuaListNames[i][1]);
            return message + length;
        }
    }
    return message;
}

const char* m3LuaPushTranslated(lua_State* L, const char* message) {
    luaL_Buffer buffer;
    luaL_buffinit(L, &buffer);
    message = addNameOfCount(&buffer, skipMergedName(message));
    bool isField = false; // the word began in lower case, and is not a C name such as m3World
    for (const char* c = message; *c; ++c) {
        if (c == message || c[-1] == ' ' || c[-1] == '(') {
            isField = isLower(*c) && c[1] != '3';
        }
        if (isField && isUpper(*c)) {
            luaL_addchar(&buffer, '_');
        }
        luaL_addchar(&buffer, (char)(isField ? toLower(*c) : *c));
        if (isField && *c == '[' && c[1] >= '0' && c[1] <= '9') {
            char* end = NULL;
            m3LuaPushFormatted(L, "%lu", strtoul(c + 1, &end, 10) + 1);
            luaL_addvalue(&buffer);
            c = end - 1;
        }
    }
    luaL_pushresult(&buffer);
    luaL_gsub(L, lua_tostring(L, -1), " is null", " is missing");
    luaL_gsub(L, lua_tostring(L, -1), " is the null id", " is missing");
    luaL_gsub(L, lua_tostring(L, -1), "body_id_", "body_");
    lua_replace(L, -4);
    lua_pop(L, 2);
    return lua_tostring(L, -1);
}

int m3LuaReport(lua_State* L, const m3Error* error) {
    m3Error copy = *error; // the collector may run, and its finalizers make calls of their own
    const char* message = m3LuaPushTranslated(L, copy.message);
    if (copy.isMisuse) {
        raiseAtScript(L, message);
    }
    return m3LuaRefuse(L, codeOf(copy.result), message);
}
