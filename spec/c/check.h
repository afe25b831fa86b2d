// What every C test shares: cmocka, comparisons that fail on NaN, and seeded random numbers.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "core/hash.h"
#include "core/math.h"

#define TEST(name) static void name(__attribute__((unused)) void** state)

#define assert_near(expected, actual, tolerance)                                                   \
    checkNear((double)(expected), (double)(actual), (double)(tolerance), #actual, __FILE__,        \
              __LINE__)

#define assert_near_vec(expected, actual, tolerance)                                               \
    checkNear(0.0, (double)m3Length(m3Sub(expected, actual)), (double)(tolerance),                 \
              "the error of " #actual, __FILE__, __LINE__)

static inline void checkNear(double expected, double actual, double tolerance, const char* what,
                             const char* file, int line) {
    if (!(fabs(actual - expected) <= tolerance)) {
        print_error("%s is %.9g, expected %.9g +- %g\n", what, actual, expected, tolerance);
        _fail(file, line);
    }
}

typedef struct Random {
    uint64_t state;
} Random;

static inline uint64_t randomBits(Random* random) {
    random->state += M3_HASH_SEED;
    return m3Scramble(random->state);
}

// From low to high, both included.
static inline int32_t randomInt(Random* random, int32_t low, int32_t high) {
    return low + (int32_t)(randomBits(random) % (uint64_t)(high - low + 1));
}

static inline float randomFloat(Random* random, float low, float high) {
    return low + (high - low) * (float)(randomBits(random) >> 40) * 0x1p-24f;
}

static inline m3Vec3 randomVec3(Random* random, float low, float high) {
    float x = randomFloat(random, low, high);
    float y = randomFloat(random, low, high);
    return (m3Vec3){x, y, randomFloat(random, low, high)};
}

static inline m3Quat randomRotation(Random* random) {
    m3Vec3 v = randomVec3(random, -1.0f, 1.0f);
    return m3NormalizeQuat((m3Quat){v.x, v.y, v.z, randomFloat(random, -1.0f, 1.0f)});
}
