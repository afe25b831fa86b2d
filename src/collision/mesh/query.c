// Nearest points and rays. They work in doubles, since a mesh may be far larger than its triangles.
#include "collision/mesh/mesh_collider.h"

// Metres. A front and a back that are this close along a ray are at one place.
#define SAME_PLACE 1e-6

typedef struct Nearest {
    m3MeshSearch search; // its cost is the squared distance
    const m3Mesh* mesh;
    m3Double3 point, offset;
} Nearest;

typedef struct Ray {
    m3MeshSearch search; // its cost is the fraction
    const m3Mesh* mesh;
    m3Double3 origin, translation, inverse;
    double side; // 1 to cross from behind, -1 from the front
    double from;
    int32_t triangle;
} Ray;

static void cornersFrom(const m3Mesh* mesh, int32_t triangle, m3Double3 origin,
                        m3Double3 corners[3]) {
    for (int32_t k = 0; k < 3; ++k) {
        corners[k] = m3SubD(m3Widen(m3Mesh_Corner(mesh, triangle, k)), origin);
    }
}

static double gapTo(double at, float lower, float upper) {
    return m3MaxDouble(m3MaxDouble((double)lower - at, at - (double)upper), 0.0);
}

static double distanceToBox(const m3MeshSearch* search, const m3Aabb* box) {
    m3Double3 point = ((const Nearest*)search)->point;
    m3Double3 gaps = {gapTo(point.x, box->lower.x, box->upper.x),
                      gapTo(point.y, box->lower.y, box->upper.y),
                      gapTo(point.z, box->lower.z, box->upper.z)};
    return m3DotD(gaps, gaps);
}

static void keepNearer(Nearest* nearest, m3Double3 offset) {
    double squared = m3DotD(offset, offset);
    if (squared < nearest->search.best) {
        nearest->search.best = squared;
        nearest->offset = offset;
    }
}

static void approachTriangle(m3MeshSearch* search, int32_t triangle) {
    Nearest* nearest = (Nearest*)search;
    m3Double3 corners[3], area = m3Mesh_AreaVector(nearest->mesh, triangle);
    cornersFrom(nearest->mesh, triangle, nearest->point, corners);
    bool isOver = true;
    for (int32_t k = 0; k < 3; ++k) {
        m3Double3 along = m3SubD(m3Widen(m3Mesh_Corner(nearest->mesh, triangle, (k + 1) % 3)),
                                 m3Widen(m3Mesh_Corner(nearest->mesh, triangle, k)));
        if (m3DotD(m3CrossD(corners[k], along), area) < 0.0) {
            double fraction = -m3DotD(corners[k], along) / m3DotD(along, along);
            fraction = m3MinDouble(m3MaxDouble(fraction, 0.0), 1.0);
            keepNearer(nearest, m3MulAddD(corners[k], fraction, along));
            isOver = false;
        }
    }
    if (isOver) {
        keepNearer(nearest, m3ScaleD(m3DotD(corners[0], area) / m3DotD(area, area), area));
    }
}

m3Vec3 m3Mesh_ClosestPoint(const m3Mesh* mesh, m3Vec3 point) {
    Nearest nearest = {{HUGE_VAL, distanceToBox, approachTriangle}, mesh, .point = m3Widen(point)};
    m3Mesh_Search(mesh, &nearest.search);
    return m3Narrow(m3AddD(nearest.point, nearest.offset));
}

// An axis that the ray does not move along has an inverse of zero.
static void clipToSlab(double range[2], double origin, double inverse, float lower, float upper) {
    double a = (double)lower - origin, b = (double)upper - origin;
    if (inverse != 0.0) {
        range[0] = m3MaxDouble(range[0], m3MinDouble(a * inverse, b * inverse));
        range[1] = m3MinDouble(range[1], m3MaxDouble(a * inverse, b * inverse));
    } else if (a > 0.0 || b < 0.0) {
        range[1] = -1.0;
    }
}

// The range is widened by more than its rounding, since a flat box is met at a single fraction.
static double entryToBox(const m3MeshSearch* search, const m3Aabb* box) {
    const Ray* ray = (const Ray*)search;
    double range[2] = {ray->from, 1.0};
    clipToSlab(range, ray->origin.x, ray->inverse.x, box->lower.x, box->upper.x);
    clipToSlab(range, ray->origin.y, ray->inverse.y, box->lower.y, box->upper.y);
    clipToSlab(range, ray->origin.z, ray->inverse.z, box->lower.z, box->upper.z);
    double entry = range[0] * (1.0 - 1e-12);
    return entry <= range[1] ? entry : HUGE_VAL;
}

// Two triangles compute the side of their shared edge from the same products, so they agree.
static void crossTriangle(m3MeshSearch* search, int32_t triangle) {
    Ray* ray = (Ray*)search;
    m3Double3 corners[3];
    cornersFrom(ray->mesh, triangle, ray->origin, corners);
    for (int32_t k = 0; k < 3; ++k) {
        m3Double3 wall = m3CrossD(corners[k], corners[(k + 1) % 3]);
        if (ray->side * m3DotD(wall, ray->translation) < 0.0) {
            return;
        }
    }
    m3Double3 area = m3Mesh_AreaVector(ray->mesh, triangle);
    double approach = m3DotD(area, ray->translation);
    if (ray->side * approach > 0.0) {
        double fraction = m3DotD(area, corners[0]) / approach;
        if (fraction >= ray->from && fraction <= search->best) {
            search->best = fabs(fraction);
            ray->triangle = triangle;
        }
    }
}

static double inverseOf(float x) {
    return x == 0.0f ? 0.0 : 1.0 / (double)x;
}

bool m3Mesh_FindCrossing(const m3Mesh* mesh, m3Vec3 origin, m3Vec3 translation, bool fromFront,
                         double from, double to, m3Crossing* crossing) {
    Ray ray = {{to, entryToBox, crossTriangle},
               mesh,
               m3Widen(origin),
               m3Widen(translation),
               {inverseOf(translation.x), inverseOf(translation.y), inverseOf(translation.z)},
               .side = fromFront ? -1.0 : 1.0,
               .from = from,
               .triangle = -1};
    m3Mesh_Search(mesh, &ray.search);
    *crossing = (m3Crossing){ray.search.best, ray.triangle};
    return ray.triangle >= 0;
}

bool m3Mesh_CastRay(const m3Mesh* mesh, m3Vec3 origin, m3Vec3 translation, float maxFraction,
                    m3LocalHit* hit) {
    // Compared as a float, so that a hit is found again when its own fraction is the limit.
    double to = (double)maxFraction * (1.0 + (double)FLT_EPSILON);
    m3Crossing crossing;
    if (!m3Mesh_FindCrossing(mesh, origin, translation, true, 0.0, to, &crossing) ||
        (float)crossing.fraction > maxFraction) {
        return false;
    }
    m3Vec3 normal = m3Narrow(m3NormalizeD(m3Mesh_AreaVector(mesh, crossing.triangle)));
    *hit = (m3LocalHit){.fraction = (float)crossing.fraction, .normal = normal};
    return true;
}

// A wall with two fronts gives a span of no length, and solids that touch give a span each.
void m3Mesh_Trace(const m3Mesh* mesh, m3Vec3 origin, m3Vec3 translation, m3SpanFn* visit,
                  void* context) {
    double length = sqrt(m3DotD(m3Widen(translation), m3Widen(translation)));
    double tolerance = m3MaxDouble(SAME_PLACE / m3MaxDouble(length, SAME_PLACE), 1e-15);
    m3Crossing front, back;
    bool enters = m3Mesh_FindCrossing(mesh, origin, translation, true, 0.0, 1.0, &front);
    double backsFrom = 0.0;
    if (m3Mesh_FindCrossing(mesh, origin, translation, false, 0.0, 1.0, &back) &&
        (!enters || back.fraction < front.fraction - tolerance)) {
        if (back.fraction > 0.0 && !visit(&(m3LocalSpan){0.0, back.fraction, 0}, context)) {
            return;
        }
        backsFrom = back.fraction + tolerance;
    }
    while (enters) {
        double enter = front.fraction;
        backsFrom = m3MaxDouble(backsFrom, enter - tolerance);
        bool leaves = m3Mesh_FindCrossing(mesh, origin, translation, false, backsFrom, 1.0, &back);
        m3LocalSpan span = {enter, m3MaxDouble(back.fraction, enter), 0};
        backsFrom = span.exit + tolerance;
        double frontsFrom = m3MaxDouble(span.exit - tolerance, enter + tolerance);
        enters = visit(&span, context) && leaves &&
                 m3Mesh_FindCrossing(mesh, origin, translation, true, frontsFrom, 1.0, &front);
        front.fraction = m3MaxDouble(front.fraction, span.exit);
    }
}
