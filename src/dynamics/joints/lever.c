#include "dynamics/joints/lever.h"

#include "geometry/double3.h"
#include "geometry/hull.h"

// A symmetric matrix, by rows.
typedef struct Matrix {
    m3Double3 x, y, z;
} Matrix;

static m3Double3 apply(const Matrix* m, m3Double3 v) {
    return (m3Double3){m3DotD(m->x, v), m3DotD(m->y, v), m3DotD(m->z, v)};
}

// Mass over inertia. The solver's own inverse will not do: it gives a needle more moment than it
// has. It serves only where rounding has left no moment at all.
static Matrix turningOf(const m3Body* body) {
    m3Double3 x = m3Widen(body->unitInertia.cx), y = m3Widen(body->unitInertia.cy),
              z = m3Widen(body->unitInertia.cz);
    Matrix m = {m3CrossD(y, z), m3CrossD(z, x), m3CrossD(x, y)};
    double determinant = m3DotD(x, m.x), scale = body->mass;
    if (determinant > 0.0 && m.x.x + m.y.y + m.z.z > 0.0) {
        scale = 1.0 / determinant;
    } else {
        m = (Matrix){m3Widen(body->inverseInertia.cx), m3Widen(body->inverseInertia.cy),
                     m3Widen(body->inverseInertia.cz)};
    }
    return (Matrix){m3ScaleD(scale, m.x), m3ScaleD(scale, m.y), m3ScaleD(scale, m.z)};
}

// Mass times the squared arm over the moment, for the push that turns the body most. A push turns
// it about an axis square to the arm, so this is the larger eigenvalue of `turning` in that plane.
static double ratioAt(const m3Body* body, const Matrix* turning, m3Vec3 point) {
    m3Double3 arm = m3SubD(m3Widen(point), m3Widen(body->localCenter));
    double squared = m3DotD(arm, arm);
    if (squared == 0.0) {
        return 0.0;
    }
    bool leansToX = 2.0 * arm.x * arm.x > squared;
    m3Double3 u = m3CrossD(arm, (m3Double3){!leansToX, leansToX, 0.0});
    u = m3ScaleD(sqrt(squared / m3DotD(u, u)), u);
    m3Double3 v = m3ScaleD(1.0 / sqrt(squared), m3CrossD(arm, u));
    double uu = m3DotD(u, apply(turning, u)), vv = m3DotD(v, apply(turning, v));
    double uv = m3DotD(u, apply(turning, v)), half = 0.5 * (uu - vv);
    return m3MaxDouble(0.5 * (uu + vv) + sqrt(half * half + uv * uv), 0.0);
}

static bool hasVolume(const m3Dynamics* dynamics, const m3Body* body) {
    int32_t s = body->type == m3_dynamicBody ? body->firstShape : M3_NONE;
    while (s != M3_NONE && dynamics->shapes[s].type != m3_volumeShape) {
        s = dynamics->shapes[s].next;
    }
    return s != M3_NONE;
}

double m3JointLeverRatio(const m3Dynamics* dynamics, const m3Joint* joint) {
    if (joint->loose || !m3KindOf(joint)->keepsLeverRatio) {
        return 0.0;
    }
    double turn = 0.0, move = 0.0;
    for (int32_t side = 0; side < 2; ++side) {
        const m3Body* body = &dynamics->bodies[joint->bodies[side]];
        if (hasVolume(dynamics, body)) {
            return 0.0;
        }
        if (body->type == m3_dynamicBody) {
            Matrix turning = turningOf(body);
            turn += ratioAt(body, &turning, joint->anchors[side]) / body->mass;
            move += 1.0 / body->mass;
        }
    }
    return move > 0.0 ? turn / move : 0.0;
}

static bool canCollide(const m3Shape* shape) {
    return !shape->isSensor && ((shape->categoryBits && shape->maskBits) || shape->groupIndex > 0);
}

// The root of the ratio is a norm of the arm. So it is greatest at a corner of a shape's core, and
// a radius adds no more to it than it would alone, about the axis of least moment.
static double ratioOfShape(const m3Body* body, const Matrix* turning, const m3Shape* shape) {
    const m3Geometry* g = &shape->geometry;
    m3Vec3 corners[8] = {g->first, g->second};
    const m3Vec3* points = corners;
    int32_t count = shape->type == m3_capsuleShape ? 2 : 1;
    double radius = 0.0;
    if (shape->collider.type == m3_hullCollider) {
        points = shape->collider.hull->vertices;
        count = shape->collider.hull->vertexCount;
    } else if (shape->collider.type == m3_boxCollider) {
        for (count = 0; count < 8; ++count) {
            m3Vec3 signs = {count & 1 ? 1.0f : -1.0f, count & 2 ? 1.0f : -1.0f,
                            count & 4 ? 1.0f : -1.0f};
            corners[count] = m3MulEach(signs, g->first);
        }
    } else {
        radius = g->size;
    }
    double most = 0.0;
    for (int32_t i = 0; i < count; ++i) {
        most = m3MaxDouble(most, ratioAt(body, turning, m3TransformPoint(shape->local, points[i])));
    }
    double readiest = m3MaxDouble(turning->x.x, m3MaxDouble(turning->y.y, turning->z.z));
    double root = sqrt(most) + radius * sqrt(m3MaxDouble(readiest, 0.0));
    return root * root;
}

m3LeverExcess m3ContactLeverExcess(const m3Dynamics* dynamics, int32_t body) {
    const m3Body* record = &dynamics->bodies[body];
    Matrix turning = turningOf(record);
    double bound =
        (double)record->reach * record->reach * (turning.x.x + turning.y.y + turning.z.z);
    if (4.0 * bound <= M3_CONTACT_LEVER_LIMIT || hasVolume(dynamics, record)) {
        return (m3LeverExcess){0};
    }
    for (int32_t s = record->firstShape; s != M3_NONE; s = dynamics->shapes[s].next) {
        const m3Shape* shape = &dynamics->shapes[s];
        double ratio = canCollide(shape) ? ratioOfShape(record, &turning, shape) : 0.0;
        if (ratio > M3_CONTACT_LEVER_LIMIT) {
            return (m3LeverExcess){ratio, M3_CONTACT_LEVER_LIMIT};
        }
    }
    return (m3LeverExcess){0};
}

m3LeverExcess m3LeverExcessAs(m3Dynamics* dynamics, int32_t body, m3BodyType type) {
    m3Body* record = &dynamics->bodies[body];
    const m3Body before = *record;
    record->type = (uint8_t)type;
    m3DeriveMass(dynamics, record);

    m3LeverExcess excess = m3ContactLeverExcess(dynamics, body);
    int32_t end = record->firstJointEnd;
    for (; end != M3_NONE && excess.ratio == 0.0; end = m3NextEnd(&dynamics->joints, end)) {
        double ratio = m3JointLeverRatio(dynamics, &dynamics->joints.joints[end >> 1]);
        if (ratio > M3_JOINT_LEVER_LIMIT) {
            excess = (m3LeverExcess){ratio, M3_JOINT_LEVER_LIMIT};
        }
    }
    *record = before;
    return excess;
}

// The change is made in place and undone, so that the sums are the very ones that the change itself
// and a restore will make.
m3LeverExcess m3LeverExcessWith(m3Dynamics* dynamics, int32_t slot, const m3Shape* stored) {
    m3Shape* shape = &dynamics->shapes[slot];
    const bool isLive = m3Slots_IsLive(&dynamics->shapeSlots, slot);
    const int32_t body = stored ? stored->body : shape->body;
    if (dynamics->bodies[body].type != m3_dynamicBody) {
        return (m3LeverExcess){0};
    }
    const m3Shape before = isLive ? *shape : (m3Shape){0};
    if (isLive) {
        m3UnlinkShape(dynamics, slot);
    }
    if (stored) {
        *shape = *stored;
        m3AttachShape(dynamics, slot, NULL);
    }
    m3LeverExcess excess = m3LeverExcessAs(dynamics, body, m3_dynamicBody);
    if (stored) {
        m3UnlinkShape(dynamics, slot);
    }
    if (isLive) {
        *shape = before;
        m3LinkShape(dynamics, slot);
    }
    return excess;
}
