// Lua's patterns, matched under the sandbox's budget. A short pattern can backtrack for years, and
// the stock matcher cannot be interrupted. Classes are ASCII's in every locale.
#pragma once

#include "lua/compat.h"

enum {
    m3_mostCaptures = 32,
    m3_captureOpen = -1,     // in place of a capture's length
    m3_capturePosition = -2, // likewise, for `()`
};

typedef struct m3Capture {
    const char* start;
    ptrdiff_t length;
} m3Capture;

typedef struct m3Matcher {
    lua_State* L;
    const char* subject;
    const char* subjectEnd;
    const char* pattern;
    const char* patternEnd;
    int64_t unpaidWork;
    int depth;
    int captureCount;
    m3Capture captures[m3_mostCaptures];
} m3Matcher;

// The end of a match that starts at `at`, or null. Raises if the pattern is malformed.
const char* m3Matcher_Try(m3Matcher* matcher, const char* at);

// Counts bytes looked at against the budget.
void m3Matcher_Work(m3Matcher* matcher, size_t bytes);
