// A renderer that runs out of memory, or that OpenGL refuses, cannot go on. So a failure jumps out
// to the entry point, and what lies between has no error paths. Everything allocated on the way
// hangs from the renderer, which can still be freed.
#pragma once

#include <stdbool.h>

enum {
    m3_failureSize = 1024
};

// Runs `work`. If it fails, returns false with the reason in `message`.
bool m3Attempt(void (*work)(void* context), void* context, char message[m3_failureSize]);

__attribute__((format(printf, 1, 2))) _Noreturn void m3GiveUp(const char* format, ...);
