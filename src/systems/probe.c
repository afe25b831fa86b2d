#include "systems/probe.h"

typedef struct Sweep {
    const m3Probe* probe;
    const m3Caster* caster;
    m3Pose start;
    m3Vec3 translation;
    m3ProbeHit hit;
} Sweep;

// Each shape is asked about the whole way, so that its answer does not depend on who came before.
static bool meet(const Sweep* sweep, const m3Shape* shape, m3ProbeHit* hit) {
    m3Pose frame, bodyPose = m3PoseOf(&sweep->probe->dynamics->bodies[shape->body]);
    m3Collider collider = m3ColliderNear(shape, bodyPose, sweep->start.position, &frame);
    m3Cast cast = {.caster = sweep->caster,
                   .start = m3RelativePose(frame, sweep->start),
                   .translation = m3InvRotate(frame.rotation, sweep->translation),
                   .fraction = 1.0f};
    m3LocalHit ray;
    if (sweep->caster) {
        m3Collider_Cast(&collider, &cast);
    } else if (m3Collider_CastRay(&collider, cast.start.position, cast.translation, 1.0f, &ray)) {
        cast.hasHit = true;
        cast.fraction = ray.fraction;
        cast.point = m3MulAdd(cast.start.position, ray.fraction, cast.translation);
        cast.normal = ray.normal;
    }
    hit->fraction = cast.fraction;
    hit->point = m3WorldPoint(frame, cast.point);
    hit->normal = m3Rotate(frame.rotation, cast.normal);
    return cast.hasHit;
}

static float visitShape(int32_t slot, void* context) {
    Sweep* sweep = context;
    const m3Shape* shape = sweep->probe->dynamics->shapes + slot;
    m3ProbeHit hit = {.shape = slot}, *best = &sweep->hit;
    if (m3Probe_Sees(sweep->probe, shape) && meet(sweep, shape, &hit) &&
        (best->shape == M3_NONE || hit.fraction < best->fraction ||
         (hit.fraction == best->fraction && slot < best->shape))) {
        *best = hit;
    }
    return m3Min(1.0f, 1.0001f * best->fraction + 1e-30f);
}

bool m3Probe_Cast(const m3Probe* probe, const m3Caster* caster, m3Pose start, m3Vec3 translation,
                  m3ProbeHit* hit) {
    const m3BroadPhase* broadPhase = &probe->dynamics->broadPhase;
    Sweep sweep = {probe, caster, start, translation, {.shape = M3_NONE, .fraction = 1.0f}};
    m3Vec3 extent = M3_ZERO_VEC3;
    if (caster) {
        m3Aabb box = m3Caster_Bounds(caster, start.rotation);
        extent = m3Add(m3MaxEach(m3Neg(box.lower), box.upper), m3Splat(M3_LINEAR_SLOP));
    }
    if (m3LengthSquared(translation) > FLT_MIN) {
        for (int32_t i = 0; i < broadPhase->planeCount; ++i) {
            visitShape(broadPhase->planes[i], &sweep);
        }
        m3Tree_CastBox(&broadPhase->staticTree, start.position, extent, translation, visitShape,
                       &sweep);
        m3Tree_CastBox(&broadPhase->movingTree, start.position, extent, translation, visitShape,
                       &sweep);
    }
    *hit = sweep.hit;
    return hit->shape != M3_NONE;
}

static bool overflowsFloat(const double v[3]) {
    return m3MaxDouble(fabs(v[0]), m3MaxDouble(fabs(v[1]), fabs(v[2]))) > (double)FLT_MAX;
}

void m3PushBody(m3Dynamics* dynamics, m3Counters* counters, int32_t body, m3Vec3 impulse,
                m3Vec3 arm, m3Vec3 angular) {
    const m3Body* pushed = dynamics->bodies + body;
    if (pushed->type != m3_dynamicBody || !pushed->isEnabled) {
        return;
    }
    m3Motion motion = m3MotionAfterImpulse(pushed, impulse, arm, angular);
    counters->heldPushRetakeCount +=
        overflowsFloat(motion.linear) || overflowsFloat(motion.angular);
    float limit = M3_SPEED_LIMIT * (1.0f - 1e-6f);
    m3SetVelocities(dynamics, body, m3HoldLength(motion.linear, limit),
                    m3HoldLength(motion.angular, limit));
}
