#include "voxel/moments.h"

enum {
    ONE,
    X,
    Y,
    Z,
    XX,
    YY,
    ZZ,
    XY,
    XZ,
    YZ,
    SUM_COUNT
};

// For each row of 8 cells: their number, the sum of x and the sum of xx, in fields of 20 bits.
#define CELL(row, x) ((uint64_t)((row) >> (x)&1) * (1 + ((x) << 20) + ((uint64_t)(x) * (x) << 40)))
#define ROW(row)                                                                                   \
    (CELL(row, 0) + CELL(row, 1) + CELL(row, 2) + CELL(row, 3) + CELL(row, 4) + CELL(row, 5) +     \
     CELL(row, 6) + CELL(row, 7))
#define ROWS4(row) ROW(row), ROW((row) + 1), ROW((row) + 2), ROW((row) + 3)
#define ROWS16(row) ROWS4(row), ROWS4((row) + 4), ROWS4((row) + 8), ROWS4((row) + 12)
#define ROWS64(row) ROWS16(row), ROWS16((row) + 16), ROWS16((row) + 32), ROWS16((row) + 48)
static const uint64_t rowSums[256] = {ROWS64(0), ROWS64(64), ROWS64(128), ROWS64(192)};

static uint64_t field(uint64_t packed, int32_t index) {
    return packed >> 20 * index & 0xfffff;
}

static void sumCells(const m3Brick* cells, m3Cell origin, uint64_t sums[SUM_COUNT]) {
    uint64_t plain = 0, byY = 0, byZ = 0, byYY = 0, byZZ = 0, byYZ = 0;
    for (uint64_t z = 0; z < 8; ++z) {
        uint64_t word = cells->words[z];
        if (!word) {
            continue;
        }
        uint64_t layer = 0, layerByY = 0;
        for (uint64_t y = 0; y < 8; ++y) {
            uint64_t row = rowSums[word >> 8 * y & 0xff];
            layer += row;
            layerByY += y * row;
            byYY += y * y * row;
        }
        plain += layer;
        byY += layerByY;
        byZ += z * layer;
        byZZ += z * z * layer;
        byYZ += z * layerByY;
    }

    // From the brick's corner to the set's: sum (a + p)(b + q) = sum ab + p sum b + q sum (a + p).
    uint64_t count = field(plain, 0);
    uint64_t x = field(plain, 1), y = field(byY, 0), z = field(byZ, 0);
    uint64_t p = (uint64_t)origin.x, q = (uint64_t)origin.y, r = (uint64_t)origin.z;
    sums[ONE] = count;
    sums[X] = x + p * count;
    sums[Y] = y + q * count;
    sums[Z] = z + r * count;
    sums[XX] = field(plain, 2) + p * x + p * sums[X];
    sums[YY] = field(byYY, 0) + q * y + q * sums[Y];
    sums[ZZ] = field(byZZ, 0) + r * z + r * sums[Z];
    sums[XY] = field(byY, 1) + p * y + q * sums[X];
    sums[XZ] = field(byZ, 1) + p * z + r * sums[X];
    sums[YZ] = field(byYZ, 0) + q * z + r * sums[Y];
}

static void add(m3Sum128* sum, m3Sum128 term, int32_t sign) {
    if (sign > 0) {
        sum->low += term.low;
        sum->high += term.high + (sum->low < term.low);
    } else {
        sum->high -= term.high + (sum->low < term.low);
        sum->low -= term.low;
    }
}

// a is under 2^44 and b under 2^32.
static void addProduct(m3Sum128* sum, uint64_t a, uint64_t b, int32_t sign) {
    uint64_t middle = (a >> 32) * b + ((a & UINT32_MAX) * b >> 32);
    add(sum, (m3Sum128){a * b, middle >> 32}, sign);
}

void m3Moments_Add(m3Moments* moments, const m3BrickPool* pool, m3BrickRef ref, m3Cell place,
                   const m3Brick* cells, const uint32_t* weights, int32_t sign) {
    m3BrickData data;
    m3BrickPool_Load(pool, ref, &data);
    if (!weights) {
        data.varying &= M3_FILL_MASK;
    }
    for (m3Brick left = m3Brick_And(&data.solid, cells); !m3Brick_IsEmpty(&left);) {
        m3Brick same;
        uint32_t value = m3BrickData_TakeValue(&data, &left, &same);
        uint64_t fill = (uint64_t)m3FillOfValue(value);
        uint64_t weight = weights ? weights[value & M3_INDEX_MASK] : 1;
        uint64_t sums[SUM_COUNT];
        sumCells(&same, m3BrickOrigin(place), sums);
        for (int32_t i = 0; i < SUM_COUNT; ++i) {
            addProduct(moments->sums + i, sums[i] * fill, weight, sign);
        }
        moments->fills += sign * (int64_t)(sums[ONE] * fill);
    }
}

m3Moments m3MomentsOf(const m3CellSet* set, const m3BrickPool* pool, const uint32_t* weights) {
    m3Moments moments = {0};
    m3BrickCursor at;
    for (m3BrickCursor_Start(&at, set, pool, set->bounds); m3BrickCursor_Next(&at);) {
        m3Moments_Add(&moments, pool, at.ref, at.place, at.solid, weights, 1);
    }
    return moments;
}

m3Moments m3Moments_Minus(const m3Moments* whole, const m3Moments* part) {
    m3Moments rest = *whole;
    for (int32_t i = 0; i < SUM_COUNT; ++i) {
        add(rest.sums + i, part->sums[i], -1);
    }
    rest.fills -= part->fills;
    return rest;
}

static double valueOf(m3Sum128 sum) {
    return (double)sum.high * 0x1p64 + (double)sum.low;
}

static double mean(const m3Moments* moments, int32_t sum) {
    return valueOf(moments->sums[sum]) / valueOf(moments->sums[ONE]);
}

double m3Moments_Weight(const m3Moments* moments) {
    return valueOf(moments->sums[ONE]) / 255.0;
}

m3Double3 m3Moments_Center(const m3Moments* moments) {
    return (m3Double3){mean(moments, X) + 0.5, mean(moments, Y) + 0.5, mean(moments, Z) + 0.5};
}

m3MassData m3Moments_Mass(const m3Moments* moments, float cellSize, double densityPerWeight) {
    if (moments->fills == 0) {
        return (m3MassData){0};
    }
    double size = (double)cellSize;
    double area = size * size;
    double x = mean(moments, X), y = mean(moments, Y), z = mean(moments, Z);

    // The spread of the centres, and a cube's own variance of 1/12 along each axis.
    double xx = mean(moments, XX) - x * x + 1.0 / 12.0;
    double yy = mean(moments, YY) - y * y + 1.0 / 12.0;
    double zz = mean(moments, ZZ) - z * z + 1.0 / 12.0;
    float xy = (float)(area * (x * y - mean(moments, XY)));
    float xz = (float)(area * (x * z - mean(moments, XZ)));
    float yz = (float)(area * (y * z - mean(moments, YZ)));
    return (m3MassData){
        .mass = (float)(m3Moments_Weight(moments) * densityPerWeight * area * size),
        .center = m3Narrow(m3ScaleD(size, m3Moments_Center(moments))),
        .unitInertia = {{(float)(area * (yy + zz)), xy, xz},
                        {xy, (float)(area * (xx + zz)), yz},
                        {xz, yz, (float)(area * (xx + yy))}},
    };
}
