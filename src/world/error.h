// Filling in an m3Error.
#pragma once

#include <stdarg.h>

#include <mortar/common.h>

#if defined(__MINGW32__) && !defined(__clang__) // there `printf` means Microsoft's, with no %zu
#define M3_PRINTF(formatAt, firstAt) __attribute__((format(gnu_printf, formatAt, firstAt)))
#else
#define M3_PRINTF(formatAt, firstAt) __attribute__((format(printf, formatAt, firstAt)))
#endif

// Both return `result`, and leave the error with no field and as no misuse. `error` may be null.
M3_PRINTF(3, 4) m3Result m3Fail(m3Error* error, m3Result result, const char* format, ...);
M3_PRINTF(3, 0)
m3Result m3FailList(m3Error* error, m3Result result, const char* format, va_list arguments);

// Names the field from the inside out: "x", then "position", gives "position.x is ...".
M3_PRINTF(2, 3) void m3Error_Within(m3Error* error, const char* format, ...);

// Puts what was being read before the message: "step 12: ...". The fault is then in stored bytes,
// so it is no misuse and no argument is to blame.
M3_PRINTF(2, 3) void m3Error_During(m3Error* error, const char* format, ...);

// A misuse of a call that has no world to count it. `error` may be null.
m3Result m3FailArgument(m3Error* error, m3Result result, const char* field, const char* cause);
