#include "systems/probe.h"

// Each shape is asked about the whole way, so that its answer does not depend on who came before.
bool m3CastAtShape(const m3Dynamics* dynamics, const m3Shape* shape, const m3Caster* caster,
                   m3Pose start, m3Vec3 translation, m3ProbeHit* hit) {
    m3Pose frame, bodyPose = m3PoseOf(&dynamics->bodies[shape->body]);
    m3Collider collider = m3ColliderNear(shape, bodyPose, start.position, &frame);
    m3Cast cast = {.caster = caster,
                   .start = m3RelativePose(frame, start),
                   .translation = m3InvRotate(frame.rotation, translation),
                   .fraction = 1.0f};
    m3LocalHit ray;
    if (caster) {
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

typedef struct Sweep {
    const m3Probe* probe;
    m3MeetFn* meet;
    void* context;
    m3ProbeHit hit;
} Sweep;

static float visitShape(int32_t slot, void* context) {
    Sweep* sweep = context;
    const m3Shape* shape = sweep->probe->dynamics->shapes + slot;
    m3ProbeHit hit = {.shape = slot}, *best = &sweep->hit;
    if (m3Probe_Sees(sweep->probe, shape) && sweep->meet(shape, sweep->context, &hit) &&
        m3IsEarlierHit(&hit, best)) {
        *best = hit;
    }
    return m3Min(1.0f, 1.0001f * best->fraction + 1e-30f);
}

bool m3Probe_Sweep(const m3Probe* probe, m3Pos3 origin, m3Aabb box, m3Vec3 translation,
                   m3MeetFn* meet, void* context, m3ProbeHit* hit) {
    const m3BroadPhase* broadPhase = &probe->dynamics->broadPhase;
    Sweep sweep = {probe, meet, context, {.shape = M3_NONE, .fraction = 1.0f}};
    m3Vec3 extent = m3Add(m3MaxEach(m3Neg(box.lower), box.upper), m3Splat(M3_LINEAR_SLOP));
    if (m3LengthSquared(translation) > FLT_MIN) {
        for (int32_t i = 0; i < broadPhase->planeCount; ++i) {
            visitShape(broadPhase->planes[i], &sweep);
        }
        m3Tree_CastBox(&broadPhase->staticTree, origin, extent, translation, visitShape, &sweep);
        m3Tree_CastBox(&broadPhase->movingTree, origin, extent, translation, visitShape, &sweep);
    }
    *hit = sweep.hit;
    return hit->shape != M3_NONE;
}

typedef struct Cast {
    const m3Dynamics* dynamics;
    const m3Caster* caster;
    m3Pose start;
    m3Vec3 translation;
} Cast;

static bool meetCast(const m3Shape* shape, void* context, m3ProbeHit* hit) {
    const Cast* cast = context;
    return m3CastAtShape(cast->dynamics, shape, cast->caster, cast->start, cast->translation, hit);
}

bool m3Probe_Cast(const m3Probe* probe, const m3Caster* caster, m3Pose start, m3Vec3 translation,
                  m3ProbeHit* hit) {
    Cast cast = {probe->dynamics, caster, start, translation};
    m3Aabb box = caster ? m3Caster_Bounds(caster, start.rotation) : (m3Aabb){0};
    return m3Probe_Sweep(probe, start.position, box, translation, meetCast, &cast, hit);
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
    m3SetMotion(dynamics, body, &motion);
}
