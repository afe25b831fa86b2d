#include "destruction/rim.h"

#include "core/hash.h"
#include "voxel/brush.h"

void m3Rim_Seed(m3Rim* rim, uint32_t seed) {
    const m3CellBox lattice = {{0, 0, 0}, {M3_RIM_SIDE - 1, M3_RIM_SIDE - 1, M3_RIM_SIDE - 1}};
    m3Cell at = lattice.lower;
    do {
        uint32_t place = (uint32_t)(at.x | at.y << 8 | at.z << 16);
        rim->values[at.z][at.y][at.x] = (uint16_t)(m3Scramble((uint64_t)seed << 32 | place) >> 48);
    } while (m3CellBox_Advance(lattice, &at));
}

static double blend(double a, double b, double share) {
    return a + share * (b - a);
}

double m3Rim_Depth(const m3Rim* rim, m3Double3 direction) {
    const double middle = M3_RIM_RADIUS + 0.5;
    m3Double3 point = m3MulAddD((m3Double3){middle, middle, middle}, M3_RIM_RADIUS, direction);
    m3Cell at = {(int32_t)point.x, (int32_t)point.y, (int32_t)point.z};
    m3Double3 share = m3SubD(point, m3PointOfCell(at));
    double layers[2];
    for (int32_t i = 0; i < 2; ++i) {
        const uint16_t* below = rim->values[at.z + i][at.y] + at.x;
        const uint16_t* above = rim->values[at.z + i][at.y + 1] + at.x;
        layers[i] =
            blend(blend(below[0], below[1], share.x), blend(above[0], above[1], share.x), share.y);
    }
    return blend(layers[0], layers[1], share.z) * 0x1p-16;
}
