#include "voxel/brush.h"

m3CellBox m3CellsBetween(m3Double3 lower, m3Double3 upper) {
    m3Cell below = m3FloorToCell(m3ScaleD(-1.0, lower));
    return (m3CellBox){{-below.x, -below.y, -below.z}, m3FloorToCell(upper)};
}

static double squaredGap(double lower, double upper, int32_t first, int32_t last) {
    double gap = m3MaxDouble(0.0, m3MaxDouble(first - upper, lower - last));
    return gap * gap;
}

m3Brush m3RoundBrush(m3Double3 start, m3Double3 travel, double radius, m3CellBox range) {
    m3Double3 end = m3AddD(start, travel);
    m3Double3 lower = {m3MinDouble(start.x, end.x), m3MinDouble(start.y, end.y),
                       m3MinDouble(start.z, end.z)};
    m3Double3 upper = {m3MaxDouble(start.x, end.x), m3MaxDouble(start.y, end.y),
                       m3MaxDouble(start.z, end.z)};

    // What is spent on getting to the range along two axes is not left for the third, so a great
    // sphere that only grazes the range has a small box.
    double x = squaredGap(lower.x, upper.x, range.lower.x, range.upper.x);
    double y = squaredGap(lower.y, upper.y, range.lower.y, range.upper.y);
    double z = squaredGap(lower.z, upper.z, range.lower.z, range.upper.z);
    double squared = radius * radius * (1.0 + 1e-12);
    m3Double3 reach = {sqrt(m3MaxDouble(0.0, squared - y - z)),
                       sqrt(m3MaxDouble(0.0, squared - x - z)),
                       sqrt(m3MaxDouble(0.0, squared - x - y))};
    m3CellBox box = m3CellsBetween(m3SubD(lower, reach), m3AddD(upper, reach));
    box = x + y + z <= squared ? m3CellBox_Intersect(box, range) : M3_EMPTY_CELL_BOX;
    return (m3Brush){box, true, start, travel, radius};
}

static double squaredDistance(const m3Brush* brush, m3Double3 point) {
    m3Double3 offset = m3SubD(point, brush->start);
    double along = m3DotD(offset, brush->travel);
    if (along > 0.0) {
        double fraction = m3MinDouble(along / m3DotD(brush->travel, brush->travel), 1.0);
        offset = m3MulAddD(offset, -fraction, brush->travel);
    }
    return m3DotD(offset, offset);
}

m3Brick m3Brush_Cells(const m3Brush* brush, m3Cell place, const m3Brick* among) {
    m3Brick cells = m3Brick_FromBox(place, brush->box);
    cells = m3Brick_And(&cells, among);
    if (!brush->isRound) {
        return cells;
    }
    m3Double3 origin = m3PointOfCell(m3BrickOrigin(place));
    double middle = sqrt(squaredDistance(brush, m3AddD(origin, (m3Double3){3.5, 3.5, 3.5})));
    if (fabs(middle - brush->radius) > M3_BRICK_REACH) {
        return middle < brush->radius ? cells : m3_emptyBrick;
    }
    for (int32_t z = 0; z < 8; ++z) {
        for (uint64_t left = cells.words[z]; left; left &= left - 1) {
            int32_t bit = m3LowestBit(left);
            m3Double3 point = m3AddD(origin, m3PointOfCell((m3Cell){bit & 7, bit >> 3, z}));
            bool isOutside = squaredDistance(brush, point) > brush->radius * brush->radius;
            cells.words[z] ^= (uint64_t)isOutside << bit;
        }
    }
    return cells;
}
