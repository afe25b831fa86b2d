// A force F at an arm r is a spring of F r against turning, and a torque is one of its own size. A
// substep meets such a spring only after it has moved, which is stable if the inertia is at least
// h^2 times the stiffness (Andrews, Teichmann and Kry, 2017).
#include "dynamics/joints/steady.h"

#include "dynamics/dynamics.h"

// A slender body's weak axis needs more, since the step holds that axis still while the body turns.
#define WEAK_AXIS_MARGIN 8.0f

static float traceOf(const m3Mat3* m) {
    return m->cx.x + m->cy.y + m->cz.z;
}

const m3Body* m3SteadyBody(const m3Dynamics* dynamics, const m3Body* body, float h, m3Body* room) {
    const m3Joints* joints = &dynamics->joints;
    float levering = 0.0f, twisting = 0.0f;
    for (int32_t end = body->firstJointEnd; end != M3_NONE; end = m3NextEnd(joints, end)) {
        const m3Joint* joint = &joints->joints[end >> 1];
        m3Vec3 arm = m3Sub(joint->anchors[end & 1], body->localCenter);
        levering += sqrtf(m3LengthSquared(joint->force) * m3LengthSquared(arm));
        twisting += m3Length(joint->torque);
    }

    // The harmonic mean of the moments is near the weakest, and for a ball equals their mean.
    float mean = body->mass * traceOf(&body->unitInertia) / 3.0f;
    float weak = 3.0f / traceOf(&body->inverseInertia);
    float lacking = m3Min(WEAK_AXIS_MARGIN * h * h * (levering + twisting), 0.5f * mean) - weak;
    float needed = h * h * levering;
    if (!(lacking > 0.0f || needed > mean)) {
        return body;
    }
    *room = *body;
    if (lacking > 0.0f) {
        room->inverseInertia = m3InverseInertiaWith(body, lacking);
    }
    if (needed > mean) {
        room->inverseInertia = m3ScaleM(m3Max(mean / needed, 1e-6f), room->inverseInertia);
    }
    return room;
}
