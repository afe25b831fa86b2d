// What feet and tyres ask of the ground, and do to it.
#pragma once

#include "systems/probe.h"

// The material at a point on a shape's surface, with a conveyor's velocity in the world's axes.
m3Surface m3SurfaceAt(const m3Dynamics* dynamics, const m3ProbeHit* hit);

// The velocity of a body's point in the step that is about to run, which a target may set.
m3Vec3 m3ComingVelocity(const m3Body* body, m3Pos3 point, float dt);

// The speed that a unit impulse along a unit direction gives the point that it lands on.
float m3MobilityAt(const m3Body* body, m3Pos3 point, m3Vec3 direction);

// Adds a force at `arm` from a body's centre of mass, and a torque, for the step that is about to
// run. Unlike an impulse, it can balance gravity in every substep, so that the body can rest. Only
// an awake dynamic body takes it.
void m3PressBody(m3Body* body, m3Vec3 force, m3Vec3 arm, m3Vec3 torque);

static inline bool m3IsAwakeDynamic(const m3Body* body) {
    return body->type == m3_dynamicBody && body->isEnabled && !body->isAsleep;
}

static inline bool m3IsFinite(m3Vec3 v) {
    return m3Abs(v.x) <= FLT_MAX && m3Abs(v.y) <= FLT_MAX && m3Abs(v.z) <= FLT_MAX;
}

// The part of a vector that is square to a unit axis.
static inline m3Vec3 m3Across(m3Vec3 v, m3Vec3 axis) {
    return m3MulAdd(v, -m3Dot(v, axis), axis);
}
