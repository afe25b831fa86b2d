#include "lua/sandbox/matcher.h"

#include "lua/sandbox/sandbox.h"

#include <string.h>

// NOLINTBEGIN(misc-no-recursion): backtracking, at most `deepest` calls deep

enum {
    deepest = 200,
    workPerCharge = 4096,
};

void m3Matcher_Work(m3Matcher* matcher, size_t bytes) {
    matcher->unpaidWork += (int64_t)bytes;
    if (matcher->unpaidWork >= workPerCharge) {
        m3Sandbox_Charge(matcher->L, matcher->unpaidWork);
        matcher->unpaidWork = 0;
    }
}

// ---- One character ----

static bool isBetween(int c, int first, int last) {
    return c >= first && c <= last;
}

// Whether `%name` takes a character. A name that is no class stands for itself.
static bool isInClass(int c, int name) {
    bool isLetter = isBetween(c | 0x20, 'a', 'z');
    bool isDigit = isBetween(c, '0', '9');
    bool isMember = false;
    switch (isBetween(name, 'A', 'Z') ? name | 0x20 : name) {
    case 'a':
        isMember = isLetter;
        break;
    case 'c':
        isMember = c < ' ' || c == 0x7f;
        break;
    case 'd':
        isMember = isDigit;
        break;
    case 'g':
        isMember = isBetween(c, '!', '~');
        break;
    case 'l':
        isMember = isBetween(c, 'a', 'z');
        break;
    case 'p':
        isMember = isBetween(c, '!', '~') && !isLetter && !isDigit;
        break;
    case 's':
        isMember = c == ' ' || isBetween(c, '\t', '\r');
        break;
    case 'u':
        isMember = isBetween(c, 'A', 'Z');
        break;
    case 'w':
        isMember = isLetter || isDigit;
        break;
    case 'x':
        isMember = isDigit || isBetween(c | 0x20, 'a', 'f');
        break;
    case 'z':
        isMember = c == 0;
        break;
    default:
        return c == name;
    }
    return isMember != isBetween(name, 'A', 'Z');
}

// A part of a pattern that takes one character: a literal, `.`, a class or a set.
typedef struct Item {
    const unsigned char* start;
    const unsigned char* end;
} Item;

static Item readItem(m3Matcher* matcher, const char* start) {
    const char* end = matcher->patternEnd;
    const char* p = start + 1;
    if (*start == '%' && p++ == end) {
        luaL_error(matcher->L, "malformed pattern (ends with '%%')");
    }
    if (*start == '[') {
        p += p < end && *p == '^';
        do { // so that a `]` which comes first is a member
            p += p < end && *p == '%' ? 2 : 1;
        } while (p < end && *p != ']');
        if (p++ >= end) {
            luaL_error(matcher->L, "malformed pattern (missing ']')");
        }
    }
    m3Matcher_Work(matcher, (size_t)(p - start));
    return (Item){(const unsigned char*)start, (const unsigned char*)p};
}

static bool isInSet(Item set, int c) {
    bool isNegated = set.start[1] == '^';
    const unsigned char* close = set.end - 1;
    for (const unsigned char* p = set.start + 1 + isNegated; p < close;) {
        bool isClass = *p == '%';
        bool isRange = !isClass && p + 2 < close && p[1] == '-';
        if (isClass ? isInClass(c, p[1]) : isBetween(c, p[0], p[isRange ? 2 : 0])) {
            return !isNegated;
        }
        p += isClass ? 2 : isRange ? 3 : 1;
    }
    return isNegated;
}

static bool takes(m3Matcher* matcher, Item item, const char* at) {
    if (at >= matcher->subjectEnd) {
        return false;
    }
    m3Matcher_Work(matcher, (size_t)(item.end - item.start));
    int c = (unsigned char)*at;
    switch (*item.start) {
    case '.':
        return true;
    case '%':
        return isInClass(c, item.start[1]);
    case '[':
        return isInSet(item, c);
    default:
        return c == *item.start;
    }
}

// ---- Parts that never backtrack. Each moves `*p` past itself, and gives its end or null. ----

static const char* passBalanced(m3Matcher* matcher, const char* at, const char** p) {
    if (matcher->patternEnd - *p < 4) {
        luaL_error(matcher->L, "malformed pattern (missing arguments to '%%b')");
    }
    char open = (*p)[2], close = (*p)[3];
    *p += 4;
    if (at >= matcher->subjectEnd || *at != open) {
        return NULL;
    }
    for (int64_t nesting = 1; ++at < matcher->subjectEnd;) {
        m3Matcher_Work(matcher, 1);
        nesting += *at == close ? -1 : *at == open;
        if (nesting == 0) {
            return at + 1;
        }
    }
    return NULL;
}

static const char* passFrontier(m3Matcher* matcher, const char* at, const char** p) {
    if ((*p)[2] != '[') {
        luaL_error(matcher->L, "missing '[' after '%%f' in pattern");
    }
    Item set = readItem(matcher, *p + 2);
    *p = (const char*)set.end;
    int before = at > matcher->subject ? (unsigned char)at[-1] : 0;
    return !isInSet(set, before) && isInSet(set, (unsigned char)*at) ? at : NULL;
}

static const char* passRepeat(m3Matcher* matcher, const char* at, const char** p) {
    int index = (*p)[1] - '1';
    *p += 2;
    if (index < 0 || index >= matcher->captureCount ||
        matcher->captures[index].length == m3_captureOpen) {
        luaL_error(matcher->L, "invalid capture index %%%d", index + 1);
        return NULL;
    }
    m3Capture capture = matcher->captures[index];
    if (capture.length < 0 || capture.length > matcher->subjectEnd - at) {
        return NULL;
    }
    m3Matcher_Work(matcher, 1 + (size_t)capture.length / 16);
    return memcmp(capture.start, at, (size_t)capture.length) == 0 ? at + capture.length : NULL;
}

// ---- Parts that may backtrack. Each matches the rest of the pattern too. ----

static const char* matchRest(m3Matcher* matcher, const char* at, const char* p);

static const char* openCapture(m3Matcher* matcher, const char* at, const char* p) {
    if (matcher->captureCount == m3_mostCaptures) {
        luaL_error(matcher->L, "too many captures");
        return NULL;
    }
    bool isPosition = p[1] == ')';
    matcher->captures[matcher->captureCount++] =
        (m3Capture){at, isPosition ? m3_capturePosition : m3_captureOpen};
    const char* end = matchRest(matcher, at, p + 1 + isPosition);
    matcher->captureCount -= !end;
    return end;
}

static const char* closeCapture(m3Matcher* matcher, const char* at, const char* p) {
    for (int i = matcher->captureCount - 1; i >= 0; --i) {
        m3Capture* capture = &matcher->captures[i];
        if (capture->length == m3_captureOpen) {
            capture->length = at - capture->start;
            const char* end = matchRest(matcher, at, p + 1);
            capture->length = end ? capture->length : m3_captureOpen;
            return end;
        }
    }
    luaL_error(matcher->L, "invalid pattern capture");
    return NULL;
}

// For an item that takes the character at `at`, and is followed by one of `? * + -`.
static const char* matchRun(m3Matcher* matcher, const char* at, Item item) {
    const char* rest = (const char*)item.end + 1;
    const char* end = NULL;
    if (*item.end == '-') {
        do {
            end = matchRest(matcher, at, rest);
        } while (!end && takes(matcher, item, at++));
        return end;
    }
    ptrdiff_t count = 1;
    while (*item.end != '?' && takes(matcher, item, at + count)) {
        ++count;
    }
    for (; !end && count >= (*item.end == '+'); --count) {
        end = matchRest(matcher, at + count, rest);
    }
    return end;
}

// A Lua string ends in a zero, so the byte after any part of the pattern can be read.
static const char* matchParts(m3Matcher* matcher, const char* at, const char* p) {
    while (at && p < matcher->patternEnd) {
        if (*p == '(' || *p == ')') {
            return *p == '(' ? openCapture(matcher, at, p) : closeCapture(matcher, at, p);
        }
        if (*p == '$' && p + 1 == matcher->patternEnd) {
            return at == matcher->subjectEnd ? at : NULL;
        }
        if (*p == '%' && (p[1] == 'b' || p[1] == 'f' || isBetween(p[1], '0', '9'))) {
            at = p[1] == 'b'   ? passBalanced(matcher, at, &p)
                 : p[1] == 'f' ? passFrontier(matcher, at, &p)
                               : passRepeat(matcher, at, &p);
            continue;
        }
        Item item = readItem(matcher, p);
        p = (const char*)item.end;
        bool mayBeAbsent = *p == '?' || *p == '*' || *p == '-';
        if (!takes(matcher, item, at)) {
            at = mayBeAbsent ? at : NULL;
            ++p;
        } else if (mayBeAbsent || *p == '+') {
            return matchRun(matcher, at, item);
        } else {
            ++at;
        }
    }
    return at;
}

static const char* matchRest(m3Matcher* matcher, const char* at, const char* p) {
    if (++matcher->depth > deepest) {
        luaL_error(matcher->L, "pattern too complex");
    }
    m3Matcher_Work(matcher, 1);
    const char* end = matchParts(matcher, at, p);
    --matcher->depth;
    return end;
}

const char* m3Matcher_Try(m3Matcher* matcher, const char* at) {
    matcher->depth = 0;
    matcher->captureCount = 0;
    return matchRest(matcher, at, matcher->pattern);
}

// NOLINTEND(misc-no-recursion)
