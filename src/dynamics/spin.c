#include "dynamics/spin.h"

// The angle of the point (cosine, sine), which is in the first quadrant and near the unit circle.
// Three halvings, by tan(x / 2) = sin x / (1 + cos x), bring it to where a short series is exact.
static double angleOf(double sine, double cosine) {
    for (int32_t i = 0; i < 3; ++i) {
        cosine += sqrt(sine * sine + cosine * cosine);
    }
    double t = sine / cosine, t2 = t * t;
    return 8.0 * t * (1.0 - t2 * (1.0 / 3.0 - t2 * (1.0 / 5.0 - t2 * (1.0 / 7.0 - t2 / 9.0))));
}

void m3VelocitiesToTarget(const m3Body* body, float dt, m3Vec3* linear, m3Vec3* angular) {
    m3Vec3 way = m3SubPos(body->target.position, body->position);
    *linear = m3ClampLength(m3Scale(1.0f / dt, way), M3_KINEMATIC_SPEED_LIMIT);

    m3Quat turn = m3MulQuat(body->target.rotation, m3Conjugate(body->rotation));
    m3Vec3 axis = m3Scale(turn.w < 0.0f ? -1.0f : 1.0f, (m3Vec3){turn.x, turn.y, turn.z});
    float angle = (float)(2.0 * angleOf(m3Length(axis), m3Abs(turn.w)));
    *angular = m3Scale(angle / dt, m3Normalize(axis));
}

// Euler's equations, I w' = (I w) x w, by the implicit midpoint rule, which keeps both the energy
// and the size of the angular momentum. No moment of a real body passes the sum of the other two,
// so w changes no faster than it turns, and plain iteration converges for small turns.
m3Vec3 m3Precess(const m3Body* body, float dt) {
    const float smallTurn = 0.25f; // rad
    const int32_t mostPieces = 16;

    float speed = m3Length(body->angularVelocity);
    if (speed * dt < 1e-4f || body->locks >= m3_lockAngularX) {
        return body->angularVelocity;
    }
    int32_t pieces = m3MinInt(m3FloorToInt(speed * dt / smallTurn) + 1, mostPieces);
    float h = m3Min(dt / (float)pieces, smallTurn / speed);
    m3Mat3 inverse = m3ScaleM(body->mass, body->inverseInertia);

    m3Vec3 start = m3InvRotate(body->rotation, body->angularVelocity), spin = start;
    for (int32_t piece = 0; piece < pieces; ++piece) {
        m3Vec3 change = M3_ZERO_VEC3;
        for (int32_t i = 0; i < (speed * h < 0.02f ? 2 : 4); ++i) {
            m3Vec3 middle = m3MulAdd(spin, 0.5f, change);
            change =
                m3Scale(h, m3MulMV(inverse, m3Cross(m3MulMV(body->unitInertia, middle), middle)));
        }
        spin = m3Add(spin, change);
    }
    return m3Add(body->angularVelocity, m3Rotate(body->rotation, m3Sub(spin, start)));
}

static float doubleEnergyOf(const m3Body* body, m3Vec3 localSpin) {
    return m3Dot(localSpin, m3MulMV(body->unitInertia, localSpin));
}

// Friction can give a rod a great spin about its length for next to no energy. If the rod has
// turned meanwhile, that spin would lie across it, and fling it about. So the spin is turned with
// the body, as far as it takes: the energy is a parabola on that way, and has its old value at the
// end.
m3Vec3 m3CarrySpin(const m3Body* body, m3Quat from) {
    const float tolerated = 0.02f;

    m3Vec3 carried = m3InvRotate(from, body->angularVelocity);
    m3Vec3 left = m3InvRotate(body->rotation, body->angularVelocity), way = m3Sub(carried, left);
    float energy = doubleEnergyOf(body, carried), gain = doubleEnergyOf(body, left) - energy;
    if (!(gain > tolerated * energy) || body->locks >= m3_lockAngularX) {
        return body->angularVelocity;
    }
    float share = gain / m3Max(doubleEnergyOf(body, way), gain);
    return m3Rotate(body->rotation, m3MulAdd(left, share, way));
}
