// The floating-point mode that the engine's results are defined in: round to nearest, subnormals
// kept, no traps. Every entry point that computes, and every task, enters it and puts the host's
// mode back. These are real calls so that the compiler keeps loads and stores on their own side.
#pragma once

#include <stdint.h>

typedef uint64_t m3FloatMode;

// Returns the mode to give to m3LeaveFloatMode.
m3FloatMode m3EnterFloatMode(void);
void m3LeaveFloatMode(m3FloatMode host);
