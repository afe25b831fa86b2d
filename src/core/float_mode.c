#include "core/float_mode.h"

#include <float.h>

#if defined(__FAST_MATH__) || FLT_EVAL_METHOD != 0
#error "Mortar needs exact IEEE arithmetic: no -ffast-math, and on 32-bit x86, -msse2 -mfpmath=sse."
#endif

#if defined(__x86_64__)
#include <xmmintrin.h>

// All traps masked. The low six bits are sticky flags, which change no result.
enum {
    ENGINE_MODE = 0x1f80,
    STATUS_BITS = 0x3f
};

static m3FloatMode readMode(void) {
    return _mm_getcsr();
}

static void writeMode(m3FloatMode mode) {
    _mm_setcsr((unsigned)mode);
}

#elif defined(__aarch64__)

enum {
    ENGINE_MODE = 0,
    STATUS_BITS = 0
};

static m3FloatMode readMode(void) {
    m3FloatMode mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
}

static void writeMode(m3FloatMode mode) {
    __asm__ volatile("msr fpcr, %0" : : "r"(mode));
}

#else
#include <fenv.h>

enum {
    ENGINE_MODE = FE_TONEAREST,
    STATUS_BITS = 0
};

static m3FloatMode readMode(void) {
    return (m3FloatMode)fegetround();
}

static void writeMode(m3FloatMode mode) {
    fesetround((int)mode);
}

#endif

m3FloatMode m3EnterFloatMode(void) {
    m3FloatMode host = readMode();
    if ((host & ~(m3FloatMode)STATUS_BITS) != ENGINE_MODE) {
        writeMode(ENGINE_MODE);
    }
    return host;
}

void m3LeaveFloatMode(m3FloatMode host) {
    if ((host & ~(m3FloatMode)STATUS_BITS) != ENGINE_MODE) {
        writeMode(host);
    }
}
