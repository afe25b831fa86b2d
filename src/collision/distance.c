// The distance between two convex cores, by the algorithm of Gilbert, Johnson and Keerthi.
//
// It walks a simplex of differences b - a towards the origin. The simplex is solved in doubles,
// since a pebble on a field makes triangles a million times as wide as they are far.
#include "collision/convex.h"
#include "geometry/double3.h"

enum {
    MAX_ITERATIONS = 48
};

// Metres. Cores nearer than this have no direction between them that floats can tell.
#define TOUCHING 1e-6

typedef struct Corner {
    m3Double3 difference;
    m3Vec3 onA, onB;
} Corner;

// The nearest point to the origin of some of a simplex's corners.
typedef struct Nearest {
    m3Double3 point;
    double squared;
    double weights[4]; // zero for the corners that play no part
} Nearest;

static Nearest nearestAt(m3Double3 point) {
    return (Nearest){.point = point, .squared = m3DotD(point, point)};
}

static Nearest onSegment(const Corner* corners, int32_t i, int32_t j) {
    m3Double3 a = corners[i].difference, along = m3SubD(corners[j].difference, a);
    double reach = -m3DotD(a, along), squared = m3DotD(along, along);
    double fraction = reach <= 0.0 ? 0.0 : reach >= squared ? 1.0 : reach / squared;
    Nearest nearest = nearestAt(m3MulAddD(a, fraction, along));
    nearest.weights[i] = 1.0 - fraction;
    nearest.weights[j] = fraction;
    return nearest;
}

static void keepNearer(Nearest* best, Nearest other) {
    if (other.squared < best->squared) {
        *best = other;
    }
}

static Nearest onTriangle(const Corner* corners, int32_t i, int32_t j, int32_t k) {
    m3Double3 a = corners[i].difference, b = corners[j].difference, c = corners[k].difference;
    m3Double3 ab = m3SubD(b, a), ac = m3SubD(c, a), normal = m3CrossD(ab, ac);
    double whole = m3DotD(normal, normal);
    double partB = m3DotD(m3CrossD(ac, a), normal), partC = m3DotD(m3CrossD(a, ab), normal);
    double partA = whole - partB - partC;

    Nearest nearest = {.squared = HUGE_VAL};
    if (partA > 0.0 && partB > 0.0 && partC > 0.0) {
        nearest = nearestAt(m3ScaleD(m3DotD(a, normal) / whole, normal));
        nearest.weights[i] = partA / whole;
        nearest.weights[j] = partB / whole;
        nearest.weights[k] = partC / whole;
    }
    if (partA <= 0.0) {
        keepNearer(&nearest, onSegment(corners, j, k));
    }
    if (partB <= 0.0) {
        keepNearer(&nearest, onSegment(corners, i, k));
    }
    if (partC <= 0.0) {
        keepNearer(&nearest, onSegment(corners, i, j));
    }
    return nearest;
}

// The last corner was found on the origin's side of the others, so only its faces can be nearest.
static Nearest onTetrahedron(const Corner* corners) {
    m3Double3 apex = corners[3].difference;
    Nearest nearest = {.squared = HUGE_VAL};
    bool isInside = true;
    for (int32_t i = 0; i < 3; i++) {
        int32_t j = (i + 1) % 3, opposite = (i + 2) % 3;
        m3Double3 normal =
            m3CrossD(m3SubD(corners[i].difference, apex), m3SubD(corners[j].difference, apex));
        if (m3DotD(normal, apex) * m3DotD(normal, m3SubD(corners[opposite].difference, apex)) >=
            0.0) {
            isInside = false;
            keepNearer(&nearest, onTriangle(corners, i, j, 3));
        }
    }
    return isInside ? nearestAt((m3Double3){0.0, 0.0, 0.0}) : nearest;
}

// The difference that goes farthest against a direction from A to B.
static Corner cornerAlong(const m3Collider* a, const m3Collider* b, m3Mat3 rotation,
                          m3Vec3 position, m3Vec3 direction) {
    m3Vec3 onA = m3CoreSupport(a, direction);
    m3Vec3 inB = m3CoreSupport(b, m3MulTransposedMV(rotation, m3Neg(direction)));
    m3Vec3 onB = m3Add(position, m3MulMV(rotation, inB));
    return (Corner){m3SubD(m3Widen(onB), m3Widen(onA)), onA, onB};
}

// Keeps the corners that have weight, and returns how many they are.
static int32_t dropUnused(Corner* corners, int32_t count, Nearest* nearest) {
    int32_t kept = 0;
    for (int32_t i = 0; i < count; i++) {
        if (nearest->weights[i] > 0.0) {
            corners[kept] = corners[i];
            nearest->weights[kept++] = nearest->weights[i];
        }
    }
    return kept;
}

m3Distance m3CoreDistance(const m3Collider* a, const m3Collider* b, m3Transform bInA) {
    m3Mat3 rotation = m3MatrixFromQuat(bInA.rotation);
    Corner corners[4];
    corners[0] = cornerAlong(a, b, rotation, bInA.position, bInA.position);
    int32_t count = 1;
    Nearest nearest = nearestAt(corners[0].difference);
    nearest.weights[0] = 1.0;

    for (int32_t i = 0; i < MAX_ITERATIONS && nearest.squared > TOUCHING * TOUCHING; i++) {
        corners[count] = cornerAlong(a, b, rotation, bInA.position, m3Narrow(nearest.point));
        if (m3DotD(corners[count].difference, nearest.point) >= (1.0 - 1e-9) * nearest.squared) {
            break;
        }
        Nearest next = count == 1   ? onSegment(corners, 0, 1)
                       : count == 2 ? onTriangle(corners, 0, 1, 2)
                                    : onTetrahedron(corners);
        if (!(next.squared < nearest.squared)) {
            break;
        }
        nearest = next;
        count = dropUnused(corners, count + 1, &nearest);
    }
    if (!(nearest.squared > TOUCHING * TOUCHING)) {
        return (m3Distance){0};
    }

    m3Double3 onA = {0.0, 0.0, 0.0}, onB = {0.0, 0.0, 0.0};
    for (int32_t i = 0; i < count; i++) {
        onA = m3MulAddD(onA, nearest.weights[i], m3Widen(corners[i].onA));
        onB = m3MulAddD(onB, nearest.weights[i], m3Widen(corners[i].onB));
    }
    double distance = sqrt(nearest.squared);
    return (m3Distance){(float)distance, m3Narrow(m3ScaleD(1.0 / distance, nearest.point)),
                        m3Narrow(onA), m3Narrow(onB)};
}
