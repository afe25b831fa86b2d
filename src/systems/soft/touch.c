// Keeping particles out of shapes, with friction.
#include "systems/soft/solver.h"

// An overlap is undone at this rate, in 1/s, up to this speed, in m/s, so it flings nothing.
#define PUSH_OUT_RATE 60.0
#define PUSH_OUT_SPEED 0.5

static m3Double3 weightedPlace(const m3Mover* mover, const m3SoftTouch* touch, bool atStart) {
    m3Double3 sum = {0};
    for (int32_t i = 0; i < touch->count; ++i) {
        const m3Point* point = mover->points + touch->points[i];
        sum = m3MulAddD(sum, touch->weights[i], atStart ? point->start : point->x);
    }
    return sum;
}

double m3TouchGap(const m3Mover* mover, const m3SoftTouch* touch) {
    m3Double3 place = weightedPlace(mover, touch, true);
    if (touch->proxy) {
        place = m3SubD(
            place, m3AddD(touch->proxy->shift, m3CrossD(touch->proxy->turn, m3Widen(touch->arm))));
    }
    return m3DotD(m3Widen(touch->normal), place) - touch->offset;
}

static m3Double3 shapeMove(const m3SoftStep* step, const m3SoftTouch* touch) {
    return touch->proxy ? m3ProxyMove(step, touch->proxy, m3Widen(touch->arm)) : (m3Double3){0};
}

// Parts the two sides by `distance` along a unit vector, with a shove of at most `budget`, which
// it returns.
static double part(const m3SoftStep* step, const m3Mover* mover, const m3SoftTouch* touch,
                   m3Double3 direction, double distance, double budget) {
    double weight =
        touch->proxy ? m3ProxyWeight(touch->proxy, m3Widen(touch->arm), direction) : 0.0;
    for (int32_t i = 0; i < touch->count; ++i) {
        weight += mover->points[touch->points[i]].w * touch->weights[i] * touch->weights[i];
    }
    double shove = weight > 0.0 ? m3MinDouble(distance / weight, budget) : 0.0;
    for (int32_t i = 0; i < touch->count; ++i) {
        m3Point* point = mover->points + touch->points[i];
        point->x = m3MulAddD(point->x, point->w * touch->weights[i] * shove, direction);
    }
    if (touch->proxy) {
        m3ShoveProxy(step, touch->proxy, m3Widen(touch->arm), m3ScaleD(-shove, direction));
    }
    return shove;
}

static void solveTouch(const m3SoftStep* step, const m3Mover* mover, const m3SoftTouch* touch) {
    m3Double3 normal = m3Widen(touch->normal);
    m3Double3 lag = m3SubD(shapeMove(step, touch), m3SubD(weightedPlace(mover, touch, false),
                                                          weightedPlace(mover, touch, true)));
    double closing = m3DotD(normal, lag);
    double gapBefore = m3TouchGap(mover, touch);
    double pushOut = step->h * m3MinDouble(-PUSH_OUT_RATE * gapBefore, PUSH_OUT_SPEED);
    double depth = closing + (gapBefore > 0.0 ? -gapBefore : m3MinDouble(pushOut, -gapBefore));
    if (!(depth > 0.0)) {
        return;
    }
    double shove = part(step, mover, touch, normal, depth, DBL_MAX);
    for (int32_t i = 0; i < touch->count; ++i) {
        m3Point* point = mover->points + touch->points[i];
        point->pressed = m3MulAddD(point->pressed, touch->weights[i] * shove, normal);
        point->pressing += touch->weights[i] * shove;
    }

    lag = m3MulAddD(lag, step->h, m3Widen(touch->belt));
    lag = m3MulAddD(lag, -m3DotD(lag, normal), normal);
    double distance = m3LengthD(lag);
    if (distance > 1e-12) {
        part(step, mover, touch, m3ScaleD(1.0 / distance, lag), distance, touch->friction * shove);
    }
}

void m3SolveTouches(const m3SoftStep* step, const m3Mover* mover) {
    for (int32_t i = 0; i < mover->soft->particleCount; ++i) {
        mover->points[i].pressed = (m3Double3){0};
        mover->points[i].pressing = 0.0;
    }
    for (int32_t i = mover->touchCount - 1; i >= 0; --i) {
        solveTouch(step, mover, mover->touches + i);
    }
}
