#include "destruction/stress/section.h"

// Multiplying a column by it gathers the column's bits in the highest byte.
#define GATHER_COLUMN UINT64_C(0x0102040810204080)

uint64_t m3LayerOf(const m3Brick* brick, int32_t axis, int32_t layer) {
    if (axis == 2) {
        return brick->words[layer];
    }
    uint64_t cells = 0;
    for (int32_t z = 0; z < 8; ++z) {
        uint64_t word = brick->words[z];
        uint64_t row = axis == 0 ? ((word >> layer & M3_BRICK_COLUMN) * GATHER_COLUMN) >> 56
                                 : word >> 8 * layer & M3_BRICK_ROW;
        cells |= row << 8 * z;
    }
    return cells;
}

m3Brick m3BrickOfLayer(uint64_t cells, int32_t axis, int32_t layer) {
    m3Brick brick = {{0}};
    for (; cells; cells &= cells - 1) {
        int32_t cell[3];
        cell[axis] = layer;
        cell[m3FirstAcross(axis)] = m3LowestBit(cells) & 7;
        cell[m3SecondAcross(axis)] = m3LowestBit(cells) >> 3;
        m3Brick_Add(&brick, m3CellFromArray(cell));
    }
    return brick;
}

// Over some cells, of their coordinates.
typedef struct Sums {
    double count, u, v, uu, vv, uv;
} Sums;

// Each row is summed in a byte of its own, all eight at once.
static void addCells(Sums* sums, uint64_t cells, double weight) {
    uint64_t counts = 0, firsts = 0, seconds = 0;
    for (uint64_t u = 0; u < 8; ++u) {
        uint64_t column = cells >> u & M3_BRICK_COLUMN;
        counts += column;
        firsts += u * column;
        seconds += u * u * column;
    }
    uint32_t count = 0, u = 0, v = 0, uu = 0, vv = 0, uv = 0;
    for (uint32_t row = 0; counts; ++row, counts >>= 8, firsts >>= 8, seconds >>= 8) {
        count += (uint8_t)counts;
        u += (uint8_t)firsts;
        uu += (uint8_t)seconds;
        v += row * (uint8_t)counts;
        vv += row * row * (uint8_t)counts;
        uv += row * (uint8_t)firsts;
    }
    *sums = (Sums){sums->count + weight * count, sums->u + weight * u,   sums->v + weight * v,
                   sums->uu + weight * uu,       sums->vv + weight * vv, sums->uv + weight * uv};
}

m3Double3 m3CenterOfLayer(uint64_t cells, int32_t axis, int32_t layer) {
    Sums sums = {0};
    addCells(&sums, cells, 1.0);
    return m3PointInLayer(axis, layer + 0.5, sums.u / sums.count + 0.5, sums.v / sums.count + 0.5);
}

m3Double3 m3CenterOfCells(const m3Brick* cells) {
    Sums sums = {0};
    double depth = 0.0;
    for (int32_t z = 0; z < 8; ++z) {
        double before = sums.count;
        addCells(&sums, cells->words[z], 1.0);
        depth += z * (sums.count - before);
    }
    return m3MulAddD((m3Double3){0.5, 0.5, 0.5}, 1.0 / sums.count,
                     (m3Double3){sums.u, sums.v, depth});
}

m3Section m3MeasureSection(const m3Node* node, int32_t axis, int32_t along, uint64_t cells,
                           uint64_t strong) {
    Sums sums = {0};
    if (cells & ~strong) {
        addCells(&sums, cells & ~strong, (double)node->strengths[0]);
    }
    if (cells & strong) {
        addCells(&sums, cells & strong, (double)node->strengths[1]);
    }
    double u = sums.u / sums.count, v = sums.v / sums.count;
    double own = sums.count / 12.0; // each cell is a square, and not a point
    double uu = sums.uu - u * sums.u + own, vv = sums.vv - v * sums.v + own;
    double uv = sums.uv - u * sums.v;
    m3Double3 diagonal = m3PointInLayer(axis, uu + vv, vv, uu);
    return (m3Section){.cells = cells,
                       .strong = strong,
                       .axis = axis,
                       .strength = sums.count,
                       .center = m3PointInLayer(axis, along, u + 0.5, v + 0.5),
                       .inertia = {diagonal.x, diagonal.y, diagonal.z, axis == 2 ? -uv : 0.0,
                                   axis == 1 ? -uv : 0.0, axis == 0 ? -uv : 0.0}};
}

m3Section m3SectionOfFace(const m3Node* node, const m3NodeFace* face) {
    return m3MeasureSection(node, face->axis, face->layer + face->isUpper, face->cells,
                            m3LayerOf(&node->strong, face->axis, face->layer));
}

m3Spatial m3StrainOf(const m3Section* section, m3Spatial force) {
    m3Double3 bend = m3SolveTensor(&section->inertia, m3MomentAbout(force, section->center));
    m3Double3 mean = m3ScaleD(1.0 / section->strength, force.linear);
    return (m3Spatial){m3SubD(mean, m3CrossD(bend, section->center)), bend};
}

static double squaredStrainAt(const m3Section* section, m3Spatial strain, int32_t u, int32_t v) {
    double along = m3AlongD(section->center, section->axis);
    m3Double3 at = m3MotionAt(strain, m3PointInLayer(section->axis, along, u, v));
    double normal = m3AlongD(at, section->axis);
    return 3.0 * m3DotD(at, at) - 2.0 * normal * normal;
}

// The measure is convex, so it peaks at a corner of the outline: where one row differs from the
// next.
double m3PeakStrain(const m3Section* section, m3Spatial strain) {
    double peak = 0.0;
    uint64_t before = 0, rows = section->cells;
    for (int32_t v = 0; rows | before; ++v, before = rows & 255, rows >>= 8) {
        uint64_t both = before | (rows & 255);
        if (before != (rows & 255)) {
            peak = m3MaxDouble(peak, squaredStrainAt(section, strain, m3LowestBit(both), v));
            peak = m3MaxDouble(peak, squaredStrainAt(section, strain, m3HighestBit(both) + 1, v));
        }
    }
    return sqrt(peak);
}
