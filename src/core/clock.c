#define _POSIX_C_SOURCE 200809L

#include "core/clock.h"

#ifdef _WIN32
#include <windows.h>

double m3ClockSeconds(void) {
    LARGE_INTEGER ticks, perSecond;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&perSecond);
    return (double)ticks.QuadPart / (double)perSecond.QuadPart;
}

#else
#include <time.h>

double m3ClockSeconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif
