// How a system feels for the shapes around it, and pushes them.
//
// Probes are short, and work in floats about each shape. The trees offer shapes in no fixed order,
// so every tie goes to the lower slot.
#pragma once

#include "collision/cast.h"
#include "dynamics/dynamics.h"

// A probe sees the shapes that one with these bits would collide with, and no sensor.
typedef struct m3Probe {
    const m3Dynamics* dynamics;
    uint64_t categoryBits, maskBits;
    int32_t ignoredBody; // or M3_NONE
} m3Probe;

static inline bool m3Probe_Sees(const m3Probe* probe, const m3Shape* shape) {
    return !shape->isSensor && shape->body != probe->ignoredBody &&
           (shape->categoryBits & probe->maskBits) && (shape->maskBits & probe->categoryBits);
}

typedef struct m3ProbeHit {
    int32_t shape;
    float fraction;
    m3Pos3 point;
    m3Vec3 normal; // out of the shape
} m3ProbeHit;

// `best` may be no hit yet, with M3_NONE for its shape.
static inline bool m3IsEarlierHit(const m3ProbeHit* hit, const m3ProbeHit* best) {
    return best->shape == M3_NONE || hit->fraction < best->fraction ||
           (hit->fraction == best->fraction && hit->shape < best->shape);
}

// The first hit of a ray or, with a caster, of a convex shape that starts at the pose.
bool m3Probe_Cast(const m3Probe* probe, const m3Caster* caster, m3Pose start, m3Vec3 translation,
                  m3ProbeHit* hit);

// One shape's part in that. It sets all of the hit but its shape.
bool m3CastAtShape(const m3Dynamics* dynamics, const m3Shape* shape, const m3Caster* caster,
                   m3Pose start, m3Vec3 translation, m3ProbeHit* hit);

// Says whether and where something that moves meets a shape. The hit comes with its shape set.
typedef bool m3MeetFn(const m3Shape* shape, void* context, m3ProbeHit* hit);

// The first hit among the shapes that a box about `origin` passes. With none, the fraction is 1.
bool m3Probe_Sweep(const m3Probe* probe, m3Pos3 origin, m3Aabb box, m3Vec3 translation,
                   m3MeetFn* meet, void* context, m3ProbeHit* hit);

// Lands an impulse at `arm` from a body's centre of mass, and an angular impulse, and wakes it.
// Its velocities stay within the speed limit. A body that is not dynamic and enabled is left alone.
void m3PushBody(m3Dynamics* dynamics, m3Counters* counters, int32_t body, m3Vec3 impulse,
                m3Vec3 arm, m3Vec3 angular);
