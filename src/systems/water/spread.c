// Every solid is cut into tetrahedra, since what a plane leaves of one is three more at most.
#include "systems/water/spread.h"

#include "systems/cube.h"

#define PI 3.14159265358979324

enum {
    ALL_DRY = -1,
    SECTORS = 16, // around a capsule; a quarter of them make the profile of each end
};

static double heightAlong(int32_t face, m3Double3 point) {
    double height = face < 2 ? point.x : face < 4 ? point.y : point.z;
    return face & 1 ? height : -height;
}

static m3Double3 normalOf(int32_t face) {
    double sign = face & 1 ? 1.0 : -1.0;
    return (m3Double3){face >> 1 == 0 ? sign : 0.0, face >> 1 == 1 ? sign : 0.0,
                       face >> 1 == 2 ? sign : 0.0};
}

// Adds weight * a a^T.
static void addSquare(m3Spread* spread, double weight, m3Double3 a) {
    spread->second[0] = m3MulAddD(spread->second[0], weight * a.x, a);
    spread->second[1] = m3MulAddD(spread->second[1], weight * a.y, a);
    spread->second[2] = m3MulAddD(spread->second[2], weight * a.z, a);
}

static void addPoint(m3Spread* spread, double size, m3Double3 center) {
    spread->size += size;
    spread->first = m3MulAddD(spread->first, size, center);
    addSquare(spread, size, center);
}

// Over a simplex of n corners, the covariance is that of the corners over n + 1.
static void addSimplex(m3Spread* spread, double size, const m3Double3* corners, int32_t count) {
    m3Double3 center = {0};
    for (int32_t i = 0; i < count; ++i) {
        center = m3MulAddD(center, 1.0 / count, corners[i]);
    }
    addPoint(spread, size, center);
    for (int32_t i = 0; i < count; ++i) {
        addSquare(spread, size / (count * (count + 1)), m3SubD(corners[i], center));
    }
}

static void addTriangle(m3Spread* spread, m3Double3 a, m3Double3 b, m3Double3 c) {
    m3Double3 normal = m3CrossD(m3SubD(b, a), m3SubD(c, a));
    addSimplex(spread, 0.5 * m3LengthD(normal), (m3Double3[3]){a, b, c}, 3);
}

static void clip(const m3Basin* basin, const m3Double3 corners[4], int32_t faces);

// Between the triangles a and b, whose corners match.
static void clipPrism(const m3Basin* basin, const m3Double3 a[3], const m3Double3 b[3],
                      int32_t faces) {
    clip(basin, (m3Double3[4]){a[0], a[1], a[2], b[0]}, faces);
    clip(basin, (m3Double3[4]){a[1], a[2], b[0], b[1]}, faces);
    clip(basin, (m3Double3[4]){a[2], b[0], b[1], b[2]}, faces);
}

// A tetrahedron's corners, the wet ones first, with their depths inside one face.
typedef struct Sorted {
    m3Double3 corners[4];
    double depths[4];
    int32_t wetCount;
} Sorted;

static Sorted sortByDepth(const m3Basin* basin, const m3Double3 corners[4], int32_t face) {
    Sorted sorted = {.wetCount = 0};
    for (int32_t i = 0, firstDry = 4; i < 4; ++i) {
        double depth = basin->walls[face] - heightAlong(face, corners[i]);
        int32_t place = depth > 0.0 ? sorted.wetCount++ : --firstDry;
        sorted.corners[place] = corners[i];
        sorted.depths[place] = depth;
    }
    return sorted;
}

static m3Double3 crossing(const Sorted* sorted, int32_t wet, int32_t dry) {
    double share = sorted->depths[wet] / (sorted->depths[wet] - sorted->depths[dry]);
    return m3MulAddD(sorted->corners[wet], share,
                     m3SubD(sorted->corners[dry], sorted->corners[wet]));
}

// Adds what is inside the faces that have a bit. The surface comes last, so that its cut is final.
static void clip(const m3Basin* basin, const m3Double3 corners[4], int32_t faces) {
    if (faces == 0) {
        m3Double3 base = m3CrossD(m3SubD(corners[1], corners[0]), m3SubD(corners[2], corners[0]));
        double volume = fabs(m3DotD(base, m3SubD(corners[3], corners[0]))) / 6.0;
        addSimplex(&basin->sum->volume, volume, corners, 4);
        return;
    }
    int32_t walls = faces & ~(1 << basin->surface);
    int32_t face = walls ? __builtin_ctz((uint32_t)walls) : basin->surface;
    faces &= ~(1 << face);

    Sorted s = sortByDepth(basin, corners, face);
    m3Double3 cut[4];
    if (s.wetCount == 0) {
        return;
    }
    if (s.wetCount == 4) {
        clip(basin, corners, faces);
        return;
    }
    for (int32_t wet = 0, count = 0; wet < s.wetCount; ++wet) {
        for (int32_t dry = s.wetCount; dry < 4; ++dry) {
            cut[count++] = crossing(&s, wet, dry);
        }
    }
    if (s.wetCount == 1) {
        clip(basin, (m3Double3[4]){s.corners[0], cut[0], cut[1], cut[2]}, faces);
    } else if (s.wetCount == 2) {
        clipPrism(basin, (m3Double3[3]){s.corners[0], cut[0], cut[1]},
                  (m3Double3[3]){s.corners[1], cut[2], cut[3]}, faces);
    } else {
        clipPrism(basin, s.corners, cut, faces);
    }
    for (int32_t i = 0; face == basin->surface && i < (s.wetCount == 2 ? 2 : 1); ++i) {
        addTriangle(&basin->sum->waterplane, cut[i], cut[i + 1], cut[i + 2]);
    }
}

// A bit for each face that cuts a box along the axes, or ALL_DRY.
static int32_t facesThrough(const m3Basin* basin, m3Double3 center, m3Double3 half) {
    int32_t faces = 0;
    for (int32_t face = 0; face < 6; ++face) {
        double depth = basin->walls[face] - heightAlong(face, center);
        double reach = heightAlong(face | 1, half);
        if (depth <= -reach) {
            return ALL_DRY;
        }
        faces |= (depth < reach) << face;
    }
    return faces;
}

void m3DipTetrahedron(const m3Basin* basin, const m3Double3 corners[4]) {
    int32_t faces = 0;
    for (int32_t face = 0; face < 6; ++face) {
        for (int32_t i = 0; i < 4; ++i) {
            faces |= (heightAlong(face, corners[i]) > basin->walls[face]) << face;
        }
    }
    clip(basin, corners, faces);
}

void m3DipBox(const m3Basin* basin, m3Double3 center, const m3Double3 edges[3]) {
    m3Double3 half =
        m3AddD(m3AddD(m3AbsEachD(edges[0]), m3AbsEachD(edges[1])), m3AbsEachD(edges[2]));
    int32_t faces = facesThrough(basin, center, half);
    if (faces == 0) {
        double volume = 8.0 * fabs(m3DotD(m3CrossD(edges[0], edges[1]), edges[2]));
        addPoint(&basin->sum->volume, volume, center);
        for (int32_t axis = 0; axis < 3; ++axis) {
            addSquare(&basin->sum->volume, volume / 3.0, edges[axis]);
        }
    } else if (faces != ALL_DRY) {
        m3Double3 corners[8];
        for (int32_t i = 0; i < 8; ++i) {
            corners[i] = center;
            for (int32_t axis = 0; axis < 3; ++axis) {
                corners[i] = m3MulAddD(corners[i], i >> axis & 1 ? 1.0 : -1.0, edges[axis]);
            }
        }
        for (int32_t i = 0; i < 5; ++i) {
            const uint8_t* four = m3_cubeTetrahedra[i];
            clip(basin,
                 (m3Double3[4]){corners[four[0]], corners[four[1]], corners[four[2]],
                                corners[four[3]]},
                 faces);
        }
    }
}

// Sums the discs of radius^2 = r^2 - t^2, for heights t from -r up to the level.
static void dipBall(const m3Basin* basin, m3Double3 center, double r) {
    m3Double3 up = normalOf(basin->surface);
    double t = m3MinDouble(basin->walls[basin->surface] - heightAlong(basin->surface, center), r);
    double depth = t + r, rim = r * r - t * t;
    double volume = PI * depth * depth * (r - depth / 3.0);
    if (!(volume > 0.0)) {
        return;
    }
    double rise = depth * (8.0 * r - 3.0 * depth) / (4.0 * (3.0 * r - depth)); // of the centroid
    double cube = PI * depth * depth * depth;
    double along = cube * depth * (r / 2.0 - depth / 5.0) - volume * rise * rise;
    double across = cube * (r * r / 3.0 - r * depth / 4.0 + depth * depth / 20.0);

    m3Immersion* sum = basin->sum;
    addPoint(&sum->volume, volume, m3MulAddD(center, rise - r, up));
    addPoint(&sum->waterplane, PI * rim, m3MulAddD(center, t, up));
    addSquare(&sum->volume, along, up);
    for (int32_t turn = 2; turn <= 4; turn += 2) {
        m3Double3 level = normalOf((basin->surface + turn) % 6);
        addSquare(&sum->volume, across, level);
        addSquare(&sum->waterplane, 0.25 * PI * rim * rim, level);
    }
}

// Of 2 pi i / SECTORS.
static double cosineOf(int32_t i) {
    static const double quarter[] = {1.0, 0.92387953251128676, 0.70710678118654752,
                                     0.38268343236508977, 0.0};
    i = (i + SECTORS) % SECTORS;
    i = i > SECTORS / 2 ? SECTORS - i : i;
    return i > SECTORS / 4 ? -quarter[SECTORS / 2 - i] : quarter[i];
}

static double sineOf(int32_t i) {
    return cosineOf(i - SECTORS / 4);
}

// The slice of a capsule between two directions from its axis, as a stack of prisms. It is widened
// until its section has a circle's area, and its ends drawn out until they have a ball's volume.
static void dipSector(const m3Basin* basin, const m3Double3 centers[2], m3Double3 axis,
                      const m3Double3 spokes[2], int32_t faces) {
    const double widening = sqrt(2.0 * PI / (SECTORS * sineOf(1)));
    const double lengthening = 2.0 / (1.0 + cosineOf(1));
    m3Double3 rings[2][3];
    for (int32_t ring = 0; ring < SECTORS / 2 + 2; ++ring) {
        int32_t end = ring > SECTORS / 4, latitude = ring - end - SECTORS / 4;
        m3Double3* now = rings[ring & 1];
        now[0] = m3MulAddD(centers[end], lengthening * sineOf(latitude), axis);
        for (int32_t side = 0; side < 2; ++side) {
            now[1 + side] = m3MulAddD(now[0], widening * cosineOf(latitude), spokes[side]);
        }
        if (ring > 0) {
            clipPrism(basin, rings[0], rings[1], faces);
        }
    }
}

void m3DipCapsule(const m3Basin* basin, m3Double3 center1, m3Double3 center2, double radius) {
    m3Double3 half = m3ScaleD(0.5, m3SubD(center2, center1));
    m3Double3 extent = m3AddD(m3AbsEachD(half), (m3Double3){radius, radius, radius});
    int32_t faces = facesThrough(basin, m3AddD(center1, half), extent);
    bool isBall = !(m3DotD(half, half) > 1e-12 * radius * radius);
    if (faces == ALL_DRY) {
        return;
    }
    if (isBall && (faces & ~(1 << basin->surface)) == 0) {
        dipBall(basin, center1, radius);
        return;
    }
    // The facets keep to the water's axes and not the body's, so that they give it no favoured
    // roll.
    m3Double3 up = normalOf(basin->surface), axis = isBall ? up : m3NormalizeD(half);
    m3Double3 side = m3CrossD(axis, up);
    side = m3NormalizeD(m3DotD(side, side) > 1e-12 ? side : normalOf((basin->surface + 2) % 6));
    m3Double3 first = m3ScaleD(radius, side), second = m3CrossD(axis, first);
    for (int32_t sector = 0; sector < SECTORS; ++sector) {
        m3Double3 spokes[2];
        for (int32_t k = 0; k < 2; ++k) {
            spokes[k] =
                m3MulAddD(m3ScaleD(cosineOf(sector + k), first), sineOf(sector + k), second);
        }
        dipSector(basin, (m3Double3[2]){center1, center2}, m3ScaleD(radius, axis), spokes, faces);
    }
}
