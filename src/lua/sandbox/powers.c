// frexp, ldexp, floor and fmod are exact, so all C libraries agree on them.
#include "lua/sandbox/powers.h"

#include <math.h>
#include <stdbool.h>

// A number as the sum of two doubles, the second below the first's last bit (Dekker, 1971).
typedef struct Wide {
    double high, low;
} Wide;

static const Wide logOfTwo = {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56};
static const double largestExponent = 800.0; // past it, exp is 0 or infinite

static Wide widen(double x) {
    return (Wide){x, 0.0};
}

static Wide exactSum(double a, double b) {
    double sum = a + b;
    double ofB = sum - a;
    return (Wide){sum, (a - (sum - ofB)) + (b - ofB)};
}

// Two halves of 26 bits, whose products are exact.
static Wide split(double x) {
    double scaled = x * (0x1p27 + 1.0);
    double high = scaled - (scaled - x);
    return (Wide){high, x - high};
}

static Wide add(Wide a, Wide b) {
    Wide sum = exactSum(a.high, b.high);
    return exactSum(sum.high, sum.low + (a.low + b.low));
}

static Wide multiply(Wide a, Wide b) {
    Wide x = split(a.high), y = split(b.high);
    double product = a.high * b.high;
    double error = (x.high * y.high - product + x.high * y.low + x.low * y.high) + x.low * y.low;
    return exactSum(product, error + (a.high * b.low + a.low * b.high));
}

static Wide divide(Wide a, Wide b) {
    double quotient = a.high / b.high;
    return exactSum(quotient, add(a, multiply(b, widen(-quotient))).high / b.high);
}

// For a finite x > 0. With x = m 2^e and m near 1, log m = 2 (s + s^3 / 3 + ...) where
// s = (m - 1) / (m + 1). The terms from s^13 on are too small to need the width.
static Wide wideLog(double x) {
    int exponent = 0;
    double m = frexp(x, &exponent);
    if (m < 0.7) {
        m *= 2.0;
        exponent -= 1;
    }
    Wide s = divide(widen(m - 1.0), exactSum(m, 1.0));
    Wide square = multiply(s, s);
    double tail = 0.0;
    for (int n = 33; n >= 13; n -= 2) {
        tail = 2.0 / n + square.high * tail;
    }
    Wide sum = widen(tail);
    for (int n = 11; n >= 1; n -= 2) {
        sum = add(divide(widen(2.0), widen(n)), multiply(square, sum));
    }
    return add(multiply(s, sum), multiply(logOfTwo, widen(exponent)));
}

// exp x = 2^k exp r, with |r| < 0.35, and exp r = 1 + r (1 + r / 2 (1 + r / 3 (...))).
static double expOfWide(Wide x) {
    double k = floor(x.high / logOfTwo.high + 0.5);
    Wide r = add(x, multiply(logOfTwo, widen(-k)));
    double tail = 1.0;
    for (int n = 19; n > 7; --n) {
        tail = 1.0 + r.high * tail / n;
    }
    Wide sum = widen(tail);
    for (int n = 7; n >= 1; --n) {
        sum = add(widen(1.0), divide(multiply(r, sum), widen(n)));
    }
    return ldexp(sum.high, (int)k);
}

double m3LuaExp(double x) {
    if (fabs(x) <= largestExponent) {
        return expOfWide(widen(x));
    }
    return x < 0.0 ? 0.0 : x * HUGE_VAL;
}

static bool hasFiniteLog(double x) {
    return x > 0.0 && x < HUGE_VAL;
}

double m3LuaLog(double x) {
    if (hasFiniteLog(x)) {
        return wideLog(x).high;
    }
    return x == 0.0 ? -HUGE_VAL : x > 0.0 ? x : (double)NAN;
}

double m3LuaLogInBase(double x, double base) {
    if (hasFiniteLog(x) && hasFiniteLog(base) && base != 1.0) {
        return divide(wideLog(x), wideLog(base)).high;
    }
    return m3LuaLog(x) / m3LuaLog(base);
}

double m3LuaPow(double x, double y) {
    if (y == 0.0 || x == 1.0 || (x == -1.0 && isinf(y))) {
        return 1.0;
    }
    if (y == 2.0) {
        return x * x;
    }
    if (x < 0.0 && isfinite(x) && y != floor(y)) {
        return (double)NAN;
    }
    double sign = signbit(x) && fabs(fmod(y, 2.0)) == 1.0 ? -1.0 : 1.0;
    if (x == -1.0) {
        return sign;
    }
    Wide logarithm = hasFiniteLog(fabs(x)) ? wideLog(fabs(x)) : widen(m3LuaLog(fabs(x)));
    double rough = y * logarithm.high;
    return sign * (fabs(rough) <= largestExponent ? expOfWide(multiply(logarithm, widen(y)))
                                                  : m3LuaExp(rough));
}
