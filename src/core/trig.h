// Sines and cosines by their series, since libm's differ between machines.
#pragma once

#include <stdint.h>

typedef struct m3SinCos {
    double sine, cosine;
} m3SinCos;

// For up to a half turn either way, where 28 terms leave less than a double's rounding.
static inline m3SinCos m3SinCosOf(double angle) {
    double term = 1.0, sums[2] = {0.0, 0.0};
    for (int32_t n = 0; n < 28; ++n) {
        sums[n & 1] += n & 2 ? -term : term;
        term *= angle / (double)(n + 1);
    }
    return (m3SinCos){sums[1], sums[0]};
}
