// Time of impact between convex colliders, by advancing along separating axes.
//
// At some fraction of the sweep, the best axis between the two is found. If the sweep ends on the
// right side of that axis, there is no impact. Otherwise B advances to where the axis is used up,
// and a new one is found. The axes measure depth as well as distance, so an impact is not a touch
// but a depth: more than a small allowance beyond what B started with. A body that slides onto the
// next box of a floor meets it first edge on, then finds it underfoot, and is never stopped.
#include "collision/manifold.h"

enum {
    MAX_AXES = 32,
    MAX_ROOT_STEPS = 40,
};

typedef struct Motion {
    const m3Collider* a;
    const m3Collider* b;
    const m3Sweep* sweep;
    float tolerance; // metres
    m3BestNormalFn* bestNormal;
    const void* context;
} Motion;

// A plane that has A below it, and B's height over it at some fraction.
typedef struct Barrier {
    m3Plane plane;
    float fraction, gap;
} Barrier;

static float gapAt(const Motion* motion, m3Plane plane, m3Transform bInA) {
    m3Vec3 down = m3InvRotate(bInA.rotation, m3Neg(plane.normal));
    return m3PlaneDistance(plane, bInA.position) - m3Dot(down, m3CoreSupport(motion->b, down)) -
           m3CoreRadius(motion->b);
}

static float gapAfter(const Motion* motion, m3Plane plane, float fraction) {
    return gapAt(motion, plane, m3SweepAt(motion->sweep, fraction));
}

static m3Vec3 convexNormal(const m3Collider* a, const m3Collider* b, m3Transform bInA,
                           const void* context) {
    (void)context;
    if (m3IsRound(a) || m3IsRound(b)) {
        m3PairHint hint = 0;
        m3Patch patch;
        m3CollideConvex(a, b, bInA, FLT_MAX, &hint, &patch);
        return patch.normal;
    }
    m3Distance apart = m3CoreDistance(a, b, bInA);
    if (apart.distance > M3_AXIS_BIAS) {
        return apart.normal;
    }
    m3BoxHull boxA, boxB;
    m3HullPair pair = {m3AsHull(a, &boxA), m3AsHull(b, &boxB), m3MakeFrame(bInA)};
    return m3HullPair_FindAxis(&pair, FLT_MAX).normal;
}

static Barrier findBarrier(const Motion* motion, float fraction) {
    const m3Collider* a = motion->a;
    m3Transform bInA = m3SweepAt(motion->sweep, fraction);
    m3Plane plane;
    if (a->type == m3_planeCollider) {
        plane = a->plane;
    } else {
        plane.normal = motion->bestNormal(a, motion->b, bInA, motion->context);
        plane.offset = m3Dot(plane.normal, m3CoreSupport(a, plane.normal)) + m3CoreRadius(a);
    }
    return (Barrier){plane, fraction, gapAt(motion, plane, bInA)};
}

// A fraction at which the gap is just over `target`, by false position and bisection in turn.
static float findRoot(const Motion* motion, const Barrier* barrier, float endGap, float target) {
    float early = barrier->fraction, late = 1.0f;
    float aim = target + 0.5f * motion->tolerance;
    float earlyGap = barrier->gap - aim, lateGap = endGap - aim;
    for (int32_t i = 0; i < MAX_ROOT_STEPS; i++) {
        float share = i & 1 ? 0.5f : earlyGap / (earlyGap - lateGap);
        float fraction = early + share * (late - early);
        float gap = gapAfter(motion, barrier->plane, fraction) - aim;
        if (m3Abs(gap) < 0.4f * motion->tolerance) {
            return fraction;
        }
        if (gap > 0.0f) {
            early = fraction;
            earlyGap = gap;
        } else {
            late = fraction;
            lateGap = gap;
        }
    }
    return early;
}

// Moves the barrier on until its gap is down to `target`. False if the gap never gets to `limit`.
static bool advance(const Motion* motion, Barrier* barrier, float target, float limit) {
    for (int32_t i = 0; i < MAX_AXES; i++) {
        if (barrier->gap <= target + motion->tolerance) {
            return true;
        }
        float endGap = gapAfter(motion, barrier->plane, 1.0f);
        if (!(endGap < limit)) {
            return false;
        }
        float fraction = findRoot(motion, barrier, endGap, target);
        if (fraction <= barrier->fraction) {
            return true;
        }
        *barrier = findBarrier(motion, fraction);
    }
    return true;
}

// Most sweeps start and end over one face of A, which is much cheaper to see than the best axis.
static bool staysOverFace(const Motion* motion, float limit) {
    const m3Collider* a = motion->a;
    m3Vec3 pivot = motion->sweep->pivot1;
    m3Plane face;
    if (a->type == m3_hullCollider) {
        face = a->hull->planes[m3Hull_FaceToward(a->hull, pivot)];
    } else if (a->type == m3_boxCollider) {
        m3Vec3 heights = m3Sub(m3AbsEach(pivot), a->halfExtents);
        float top = m3MaxComponent(heights);
        int32_t axis = top == heights.x ? 0 : top == heights.y ? 1 : 2;
        face = (m3Plane){m3AlongAxis(axis, m3Component(pivot, axis) < 0.0f ? -1.0f : 1.0f),
                         m3Component(a->halfExtents, axis)};
    } else {
        return false;
    }
    return gapAfter(motion, face, 1.0f) >= limit && gapAfter(motion, face, 0.0f) >= limit;
}

// For a B that starts so deep that a later axis might lead out through the far side. It may still
// go on to the limit, or a corner that swings in would hold it still for ever without coming near
// enough to be a contact. But its centre stays `clearance` out, so repeated sweeps cannot add up.
static float stopEmbedded(const Motion* motion, const Barrier* barrier, float limit,
                          float clearance) {
    float endGap = gapAfter(motion, barrier->plane, 1.0f);
    float fraction = endGap < limit ? findRoot(motion, barrier, endGap, limit) : 1.0f;
    m3Vec3 center = m3Collider_Mass(motion->b).center;
    float from =
        m3PlaneDistance(barrier->plane, m3TransformPoint(m3SweepAt(motion->sweep, 0.0f), center));
    float to =
        m3PlaneDistance(barrier->plane, m3TransformPoint(m3SweepAt(motion->sweep, 1.0f), center));
    float least = m3Min(from, clearance);
    return fraction < 1.0f && from > 0.0f && to < least
               ? m3Min(fraction, (from - least) / (from - to))
               : fraction;
}

float m3ImpactAlongAxes(const m3Collider* a, const m3Collider* b, const m3Sweep* sweep,
                        m3BestNormalFn* bestNormal, const void* context) {
    // Together these leave B's centre a quarter of its inner radius outside A.
    float innerRadius = m3Collider_InnerRadius(b);
    float deep = 0.25f * innerRadius;
    float allowance = m3ImpactAllowance(b);
    Motion motion = {a, b, sweep, 0.1f * allowance, bestNormal, context};

    Barrier barrier = findBarrier(&motion, 0.0f);
    float limit = m3Min(barrier.gap, 0.0f) - allowance;
    if (barrier.gap < -deep) {
        return stopEmbedded(&motion, &barrier, limit, deep);
    }

    // One that starts clear stops where it touches. One that starts touching must get somewhere.
    bool startsClear = barrier.gap > M3_LINEAR_SLOP;
    if (startsClear && !advance(&motion, &barrier, 0.0f, limit)) {
        return 1.0f;
    }
    float touch = barrier.fraction;
    if (!advance(&motion, &barrier, limit, limit)) {
        return 1.0f;
    }
    return startsClear ? touch : barrier.fraction;
}

float m3ConvexTimeOfImpact(const m3Collider* a, const m3Collider* b, const m3Sweep* sweep) {
    Motion motion = {a, b, .sweep = sweep};
    return staysOverFace(&motion, -m3ImpactAllowance(b))
               ? 1.0f
               : m3ImpactAlongAxes(a, b, sweep, convexNormal, NULL);
}
