#include "lua/trig.h"

#include <math.h>

static const double halfPi = 0x1.921fb54442d18p+0;

// pi / 2 in two parts. The first has 33 bits, so its product with a count below 2^20 is exact.
static const double halfPiHigh = 0x1.921fb544p+0;
static const double halfPiLow = 0x1.0b4611a626331p-34;

// Taylor series for |x| <= pi / 4, nested as 1 - x^2 / (n (n + 1)) * (1 - ...). The first term
// left out is below 1e-17.
static double series(double square, int lowest) {
    double sum = 1.0;
    for (int n = lowest + 14; n >= lowest; n -= 2) {
        sum = 1.0 - square * sum / (double)(n * (n + 1));
    }
    return sum;
}

m3LuaSinCos m3LuaSinCosOf(double angle) {
    if (!isfinite(angle)) {
        return (m3LuaSinCos){NAN, NAN};
    }
    // fmod and floor are exact, so every C library agrees on them.
    if (fabs(angle) > 1e6) {
        angle = fmod(angle, 4.0 * halfPi);
    }
    double quarters = floor(angle / halfPi + 0.5);
    double x = (angle - quarters * halfPiHigh) - quarters * halfPiLow;
    double sine = x * series(x * x, 2);
    double cosine = series(x * x, 1);
    switch ((unsigned)(int)quarters % 4) {
    case 0:
        return (m3LuaSinCos){sine, cosine};
    case 1:
        return (m3LuaSinCos){cosine, -sine};
    case 2:
        return (m3LuaSinCos){-sine, -cosine};
    default:
        return (m3LuaSinCos){-cosine, sine};
    }
}

// For 0 <= t <= 1. Halving the angle twice, by tan(a / 2) = t / (1 + sqrt(1 + t^2)), leaves
// t < 0.2, where twelve terms of t - t^3 / 3 + ... reach the last bit.
static double arcTangent(double t) {
    for (int i = 0; i < 2; ++i) {
        t = t / (1.0 + sqrt(1.0 + t * t));
    }
    double sum = 0.0;
    for (int n = 23; n >= 1; n -= 2) {
        sum = 1.0 / (double)n - t * t * sum;
    }
    return 4.0 * t * sum;
}

double m3LuaAtan2(double y, double x) {
    double rise = fabs(y);
    double run = fabs(x);
    if (rise == 0.0 && run == 0.0) {
        return 0.0;
    }
    double angle = rise <= run ? arcTangent(rise / run) : halfPi - arcTangent(run / rise);
    angle = x < 0.0 ? 2.0 * halfPi - angle : angle;
    return y < 0.0 ? -angle : angle;
}
