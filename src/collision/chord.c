// Where a line passes through a convex collider. It works in doubles, and brings a distant origin
// close first, so that a ray of any length meets a small shape on the right side.
#include "collision/convex.h"
#include "geometry/double3.h"

// Metres. From farther off than this, even doubles would blur a small shape.
#define DISTANT 1e6

typedef struct Line {
    m3Double3 origin, along;
} Line;

static const m3Chord wholeLine = {-HUGE_VAL, HUGE_VAL, {0.0f, 0.0f, 0.0f}};

// Cuts off what is above a plane, given the line's height over it and its rate of climb.
static bool cut(m3Chord* chord, double height, double climb, m3Vec3 normal) {
    if (climb == 0.0) {
        return height <= 0.0;
    }
    double fraction = -height / climb;
    if (climb > 0.0) {
        chord->exit = m3MinDouble(chord->exit, fraction);
    } else if (fraction > chord->enter) {
        chord->enter = fraction;
        chord->normal = normal;
    }
    return chord->enter <= chord->exit;
}

static bool throughPlanes(Line line, const m3Plane* planes, int32_t count, m3Chord* chord) {
    *chord = wholeLine;
    for (int32_t i = 0; i < count; i++) {
        m3Double3 normal = m3Widen(planes[i].normal);
        if (!cut(chord, m3DotD(normal, line.origin) - (double)planes[i].offset,
                 m3DotD(normal, line.along), planes[i].normal)) {
            return false;
        }
    }
    return true;
}

static bool throughSlab(m3Chord* chord, double origin, double along, double half, m3Vec3 axis) {
    return cut(chord, origin - half, along, axis) &&
           cut(chord, -origin - half, -along, m3Sub(M3_ZERO_VEC3, axis));
}

static bool throughBox(Line line, m3Double3 half, m3Chord* chord) {
    *chord = wholeLine;
    return throughSlab(chord, line.origin.x, line.along.x, half.x, m3AlongAxis(0, 1.0f)) &&
           throughSlab(chord, line.origin.y, line.along.y, half.y, m3AlongAxis(1, 1.0f)) &&
           throughSlab(chord, line.origin.z, line.along.z, half.z, m3AlongAxis(2, 1.0f));
}

// Measured from the line's nearest point to the centre, where the usual quadratic would cancel.
static bool throughBall(Line line, m3Double3 center, double radius, m3Chord* chord) {
    m3Double3 offset = m3SubD(line.origin, center);
    double squared = m3DotD(line.along, line.along);
    if (squared < DBL_MIN) {
        *chord = wholeLine;
        return m3DotD(offset, offset) <= radius * radius;
    }
    double middle = -m3DotD(offset, line.along) / squared;
    m3Double3 nearest = m3MulAddD(offset, middle, line.along);
    double slack = radius * radius - m3DotD(nearest, nearest);
    if (slack < 0.0) {
        return false;
    }
    double half = sqrt(slack / squared);
    m3Vec3 normal = m3Narrow(m3NormalizeD(m3MulAddD(nearest, -half, line.along)));
    *chord = (m3Chord){middle - half, middle + half, normal};
    return true;
}

// Seen along its axis, a cylinder is a ball.
static bool throughShaft(Line line, m3Capsule capsule, m3Chord* chord) {
    m3Double3 shaft = m3SubD(m3Widen(capsule.center2), m3Widen(capsule.center1));
    m3Double3 axis = m3NormalizeD(shaft);
    m3Double3 offset = m3SubD(line.origin, m3MulAddD(m3Widen(capsule.center1), 0.5, shaft));
    double half = 0.5 * m3DotD(shaft, axis);
    double height = m3DotD(offset, axis), climb = m3DotD(line.along, axis);
    Line seen = {m3MulAddD(offset, -height, axis), m3MulAddD(line.along, -climb, axis)};
    return half > 0.0 &&
           throughBall(seen, (m3Double3){0.0, 0.0, 0.0}, (double)capsule.radius, chord) &&
           throughSlab(chord, height, climb, half, m3Narrow(axis));
}

static void join(m3Chord* chord, m3Chord part) {
    if (part.enter < chord->enter) {
        chord->enter = part.enter;
        chord->normal = part.normal;
    }
    chord->exit = m3MaxDouble(chord->exit, part.exit);
}

static bool throughCapsule(Line line, m3Capsule capsule, m3Chord* chord) {
    *chord = (m3Chord){HUGE_VAL, -HUGE_VAL, M3_ZERO_VEC3};
    m3Chord part;
    if (throughBall(line, m3Widen(capsule.center1), (double)capsule.radius, &part)) {
        join(chord, part);
    }
    if (throughBall(line, m3Widen(capsule.center2), (double)capsule.radius, &part)) {
        join(chord, part);
    }
    if (throughShaft(line, capsule, &part)) {
        join(chord, part);
    }
    return chord->enter <= chord->exit;
}

static bool through(const m3Collider* collider, Line line, m3Chord* chord) {
    switch (collider->type) {
    case m3_sphereCollider:
        return throughBall(line, m3Widen(collider->sphere.center), (double)collider->sphere.radius,
                           chord);
    case m3_capsuleCollider:
        return throughCapsule(line, collider->capsule, chord);
    case m3_boxCollider:
        return throughBox(line, m3Widen(collider->halfExtents), chord);
    case m3_hullCollider:
        return throughPlanes(line, collider->hull->planes, collider->hull->faceCount, chord);
    default:
        return throughPlanes(line, &collider->plane, 1, chord);
    }
}

bool m3FindChord(const m3Collider* collider, m3Vec3 origin, m3Vec3 translation, m3Chord* chord) {
    if (m3IsZero(translation)) {
        return false;
    }
    Line line = {m3Widen(origin), m3Widen(translation)};
    double skipped = 0.0;
    if (m3DotD(line.origin, line.origin) > DISTANT * DISTANT &&
        collider->type != m3_planeCollider) {
        // Products of floats are exact in doubles, so this cross product loses nothing to distance.
        m3Double3 moment = m3CrossD(line.origin, line.along);
        double squared = m3DotD(line.along, line.along);
        skipped = -m3DotD(line.origin, line.along) / squared;
        line.origin = m3ScaleD(1.0 / squared, m3CrossD(line.along, moment));
    }
    if (!through(collider, line, chord)) {
        return false;
    }
    chord->enter += skipped;
    chord->exit += skipped;
    return true;
}
