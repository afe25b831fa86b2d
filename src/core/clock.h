// Wall time, for the profile. No result depends on it.
#pragma once

// From some fixed moment.
double m3ClockSeconds(void);

// The milliseconds since `mark`, which it moves up to now.
static inline float m3ClockLap(double* mark) {
    double then = *mark;
    *mark = m3ClockSeconds();
    return (float)(1e3 * (*mark - then));
}
