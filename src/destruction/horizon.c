#include "destruction/horizon.h"

void m3Horizon_Clear(m3Horizon* horizon) {
    horizon->nearest = FLT_MAX;
    for (int32_t face = 0; face < 6; ++face) {
        for (int32_t row = 0; row < M3_HORIZON_SIDE; ++row) {
            for (int32_t column = 0; column < M3_HORIZON_SIDE; ++column) {
                horizon->distances[face][row][column] = FLT_MAX;
            }
        }
    }
}

// A face runs from a slope of -1 to one of 1.
static int32_t texelOf(float slope) {
    float place = 0.5f * M3_HORIZON_SIDE * (slope + 1.0f);
    return (int32_t)m3Clamp(place, 0.0f, M3_HORIZON_SIDE - 1);
}

typedef struct Texels {
    int32_t first, last;
} Texels;

// Those that a box covers along one of a face's axes, if it lies between two depths.
static Texels texelsAcross(m3Aabb box, int32_t axis, float front, float back) {
    float lower = m3Component(box.lower, axis), upper = m3Component(box.upper, axis);
    if (lower > back || upper < -back) {
        return (Texels){0, -1};
    }
    return (Texels){texelOf(lower / (lower < 0.0f ? front : back)),
                    texelOf(upper / (upper > 0.0f ? front : back))};
}

void m3Horizon_Block(m3Horizon* horizon, m3Aabb box, float distance) {
    horizon->nearest = m3Min(horizon->nearest, distance);
    for (int32_t face = 0; face < 6; ++face) {
        int32_t axis = face >> 1;
        float lower = m3Component(box.lower, axis), upper = m3Component(box.upper, axis);
        float front = m3Max(face & 1 ? lower : -upper, FLT_MIN), back = face & 1 ? upper : -lower;
        if (back < front) {
            continue;
        }
        Texels rows = texelsAcross(box, (axis + 1) % 3, front, back);
        Texels columns = texelsAcross(box, (axis + 2) % 3, front, back);
        for (int32_t row = rows.first; row <= rows.last; ++row) {
            float* distances = horizon->distances[face][row];
            for (int32_t column = columns.first; column <= columns.last; ++column) {
                distances[column] = m3Min(distances[column], distance);
            }
        }
    }
}

float m3Horizon_Along(const m3Horizon* horizon, m3Vec3 direction) {
    m3Vec3 sizes = m3AbsEach(direction);
    float depth = m3Max(m3MaxComponent(sizes), FLT_MIN);
    int32_t axis = sizes.x == depth ? 0 : sizes.y == depth ? 1 : 2;
    int32_t face = 2 * axis + (m3Component(direction, axis) > 0.0f);
    int32_t row = texelOf(m3Component(direction, (axis + 1) % 3) / depth);
    int32_t column = texelOf(m3Component(direction, (axis + 2) % 3) / depth);
    return horizon->distances[face][row][column];
}
