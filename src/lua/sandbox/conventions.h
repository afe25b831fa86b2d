// What a host may have changed about its thread that a script's results depend on: the locale,
// which orders strings and places the decimal point, and the floating-point environment.
#pragma once

#include <fenv.h>

typedef struct m3Conventions {
    void* locale; // a locale_t
    fenv_t floats;
} m3Conventions;

// Gives the calling thread those that a C program starts with, and returns the host's.
m3Conventions m3EnterConventions(void);
void m3LeaveConventions(const m3Conventions* host);
