// A body's mass, from its shapes. Sums are in double and in the shapes' slot order.
#include "dynamics/dynamics.h"
#include "dynamics/manifold.h"

// A symmetric matrix: off[i] is the entry that row i and column i do not cross.
typedef struct Tensor {
    double diagonal[3], off[3];
} Tensor;

static Tensor widen(m3Mat3 m) {
    return (Tensor){{m.cx.x, m.cy.y, m.cz.z}, {m.cy.z, m.cx.z, m.cx.y}};
}

static m3Mat3 narrow(Tensor t, double scale) {
    float d[3], o[3];
    for (int32_t i = 0; i < 3; ++i) {
        d[i] = (float)(scale * t.diagonal[i]);
        o[i] = (float)(scale * t.off[i]);
    }
    return (m3Mat3){{d[0], o[2], o[1]}, {o[2], d[1], o[0]}, {o[1], o[0], d[2]}};
}

// Returns the determinant.
static double adjugate(const Tensor* t, Tensor* result) {
    for (int32_t i = 0; i < 3; ++i) {
        int32_t j = (i + 1) % 3, k = (i + 2) % 3;
        result->diagonal[i] = t->diagonal[j] * t->diagonal[k] - t->off[i] * t->off[i];
        result->off[i] = t->off[j] * t->off[k] - t->diagonal[i] * t->off[i];
    }
    return t->diagonal[0] * result->diagonal[0] + t->off[2] * result->off[2] +
           t->off[1] * result->off[1];
}

// Floats cannot hold a moment under a millionth of the others, so that much is added to each.
static m3Mat3 invertInertia(Tensor unit, double mass) {
    double least = 1e-6 * (unit.diagonal[0] + unit.diagonal[1] + unit.diagonal[2]) + 1e-12;
    Tensor result;
    double determinant = adjugate(&unit, &result);
    double minors = result.diagonal[0] + result.diagonal[1] + result.diagonal[2];
    if (!(minors > 0.0 && determinant > least * minors)) {
        for (int32_t i = 0; i < 3; ++i) {
            unit.diagonal[i] += least;
        }
        determinant = adjugate(&unit, &result);
    }
    return narrow(result, determinant > 0.0 ? 1.0 / (determinant * mass) : 0.0);
}

m3Mat3 m3InverseInertiaWith(const m3Body* body, float moment) {
    Tensor unit = widen(body->unitInertia);
    for (int32_t i = 0; i < 3; ++i) {
        unit.diagonal[i] += (double)moment / body->mass;
    }
    return invertInertia(unit, body->mass);
}

static m3Vec3 centerOf(const m3Shape* shape) {
    return m3TransformPoint(shape->local, shape->mass.center);
}

static void sumInertia(const m3Dynamics* dynamics, m3Body* body, double mass) {
    Tensor sum = {0};
    for (int32_t s = body->firstShape; s != M3_NONE; s = dynamics->shapes[s].next) {
        const m3Shape* shape = &dynamics->shapes[s];
        Tensor own = widen(m3RotateTensor(shape->local.rotation, shape->mass.unitInertia));
        m3Vec3 offset = m3Sub(centerOf(shape), body->localCenter);
        double share = shape->mass.mass / mass, r[3] = {offset.x, offset.y, offset.z};

        // The parallel axis theorem: I + m (r.r 1 - r r^T).
        for (int32_t i = 0; i < 3; ++i) {
            int32_t j = (i + 1) % 3, k = (i + 2) % 3;
            sum.diagonal[i] += share * (own.diagonal[i] + r[j] * r[j] + r[k] * r[k]);
            sum.off[i] += share * (own.off[i] - r[j] * r[k]);
        }
    }
    body->unitInertia = narrow(sum, 1.0);
    body->inverseInertia = invertInertia(sum, body->mass);
}

static void sumMass(const m3Dynamics* dynamics, m3Body* body) {
    double mass = 0.0, moment[3] = {0.0, 0.0, 0.0};
    for (int32_t s = body->firstShape; s != M3_NONE; s = dynamics->shapes[s].next) {
        const m3Shape* shape = &dynamics->shapes[s];
        m3Vec3 center = centerOf(shape);
        mass += shape->mass.mass;
        for (int32_t i = 0; i < 3; ++i) {
            moment[i] += (double)shape->mass.mass * m3Component(center, i);
        }
    }
    if (!(mass > 0.0)) {
        body->mass = 1.0f;
        return;
    }
    body->mass = (float)m3MinDouble(m3MaxDouble(mass, M3_MIN_MASS), M3_MASS_LIMIT);
    body->localCenter =
        (m3Vec3){(float)(moment[0] / mass), (float)(moment[1] / mass), (float)(moment[2] / mass)};
    sumInertia(dynamics, body, mass);
}

static void measure(const m3Dynamics* dynamics, m3Body* body) {
    body->innerRadius = FLT_MAX;
    for (int32_t s = body->firstShape; s != M3_NONE; s = dynamics->shapes[s].next) {
        const m3Shape* shape = &dynamics->shapes[s];
        m3Vec3 center = m3InvTransformPoint(shape->local, body->localCenter);
        body->reach = m3Max(body->reach, m3Collider_Reach(&shape->collider, center));
        body->innerRadius = m3Min(body->innerRadius, shape->innerRadius);
    }
}

void m3DeriveMass(const m3Dynamics* dynamics, m3Body* body) {
    body->mass = body->reach = body->innerRadius = 0.0f;
    body->localCenter = M3_ZERO_VEC3;
    body->inverseInertia = body->unitInertia = m3Diagonal(M3_ZERO_VEC3);
    if (body->type == m3_dynamicBody) {
        sumMass(dynamics, body);
    }
    if (body->type != m3_staticBody) {
        measure(dynamics, body);
    }
    body->center = m3WorldPoint(m3PoseOf(body), body->localCenter);
}

static void forgetContactForces(m3Dynamics* dynamics, const m3Body* body) {
    const m3Contact* contacts = dynamics->contacts;
    for (int32_t s = body->firstShape; s != M3_NONE; s = dynamics->shapes[s].next) {
        for (int32_t e = dynamics->shapes[s].firstEdge; e != M3_NONE; e = m3NextEdge(contacts, e)) {
            for (int32_t i = 0; i < contacts[e >> 1].manifoldCount; ++i) {
                m3ForgetForces(m3ForcesOf(dynamics, e >> 1, i));
            }
        }
    }
}

void m3UpdateMass(m3Dynamics* dynamics, int32_t slot) {
    m3Body* body = m3ChangeBody(dynamics, slot);
    m3Vec3 before = body->localCenter;
    float massBefore = body->mass;
    m3DeriveMass(dynamics, body);
    // What held the old mass up would fling the new one.
    if (body->mass < 0.5f * massBefore) {
        forgetContactForces(dynamics, body);
        m3ForgetJointForces(dynamics, slot);
    }

    m3Vec3 shift = m3Rotate(body->rotation, m3Sub(body->localCenter, before));
    if (m3IsZero(shift)) {
        return;
    }
    m3Vec3 velocity = m3Add(body->linearVelocity, m3Cross(body->angularVelocity, shift));
    body->linearVelocity =
        m3ClampLength(m3Unlocked(velocity, body->locks / m3_lockLinearX), M3_SPEED_LIMIT);

    // Manifolds are measured from the centre of mass.
    for (int32_t s = body->firstShape; s != M3_NONE; s = dynamics->shapes[s].next) {
        m3ExpireManifolds(dynamics, s);
    }
}

m3Vec3 m3InverseMassOf(const m3Body* body) {
    float inverse = body->mass > 0.0f ? 1.0f / body->mass : 0.0f;
    return m3Unlocked(m3Splat(inverse), body->locks / m3_lockLinearX);
}

m3Mat3 m3InverseInertiaOf(const m3Body* body) {
    m3Mat3 inverse = m3RotateTensor(body->rotation, body->inverseInertia);
    if (body->locks < m3_lockAngularX) {
        return inverse;
    }

    // A locked axis takes whatever torque holds it still, which leaves the Schur complement.
    Tensor t = widen(inverse);
    for (int32_t i = 0; i < 3; ++i) {
        int32_t j = (i + 1) % 3, k = (i + 2) % 3;
        if ((body->locks & m3_lockAngularX << i) && t.diagonal[i] > 0.0) {
            t.diagonal[j] -= t.off[k] * t.off[k] / t.diagonal[i];
            t.diagonal[k] -= t.off[j] * t.off[j] / t.diagonal[i];
            t.off[i] -= t.off[j] * t.off[k] / t.diagonal[i];
            t.diagonal[i] = t.off[j] = t.off[k] = 0.0;
        }
    }
    return narrow(t, 1.0);
}
