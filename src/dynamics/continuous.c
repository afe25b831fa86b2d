#include "dynamics/continuous.h"

#include "dynamics/dynamics.h"
#include "dynamics/solver/solver.h"
#include "dynamics/spin.h"

typedef struct Sweep {
    const m3Dynamics* dynamics;
    const m3Body* body;
    m3Pose start; // of its centre of mass
    const m3Shape* shape;

    float fraction; // of the earliest impact
    uint64_t key;   // of its pair, to break ties
    m3Pose stop;
    bool wasInContact; // with what stopped it, all through the step
} Sweep;

// Where a body's centre of mass was when the step began.
static m3Pose startOf(const m3Dynamics* dynamics, int32_t slot) {
    const m3Body* body = &dynamics->bodies[slot];
    if (!m3Bitset_Has(&dynamics->activeBodies, slot)) {
        return (m3Pose){body->center, body->rotation};
    }
    int32_t record = dynamics->solver->records[M3_FIRST_BODY_RECORD + slot];
    return dynamics->scratch.starts[record - M3_FIRST_BODY_RECORD];
}

static m3Pose originFrom(m3Pose center, const m3Body* body) {
    return (m3Pose){m3WorldPoint(center, m3Neg(body->localCenter)), center.rotation};
}

// The sweep is taken in the obstacle's frame. So if that moves, the body stops in front of where
// the obstacle is at the end of the step.
static bool sweepAgainst(int32_t slot, void* context) {
    Sweep* sweep = context;
    const m3Dynamics* dynamics = sweep->dynamics;
    const m3Body* body = sweep->body;
    const m3Shape *shape = sweep->shape, *obstacle = &dynamics->shapes[slot];
    const m3Body* other = &dynamics->bodies[obstacle->body];
    if (!m3CanCollide(dynamics, shape, obstacle) ||
        (other->enableBullet && other->type == m3_dynamicBody)) {
        return true;
    }
    int32_t own = (int32_t)(shape - dynamics->shapes), contact = m3FindContact(dynamics, slot, own);
    if (contact != M3_NONE && dynamics->contacts[contact].isVetoed) {
        return true;
    }
    m3Pose frame2;
    m3Collider collider = m3ColliderNear(obstacle, m3PoseOf(other), body->center, &frame2);
    m3Pose frame1 = frame2;
    if (other->type != m3_staticBody) {
        frame1 = m3MulPose(originFrom(startOf(dynamics, obstacle->body), other), obstacle->local);
    }
    m3Transform from = m3RelativePose(frame1, sweep->start);
    m3Transform to = m3RelativePose(frame2, (m3Pose){body->center, body->rotation});
    m3Sweep path = {m3InvTransformPoint(shape->local, body->localCenter), from.position,
                    to.position, m3MulQuat(from.rotation, shape->local.rotation),
                    m3MulQuat(to.rotation, shape->local.rotation)};

    float fraction = m3TimeOfImpact(&collider, &shape->collider, &path);
    uint64_t key = m3PairKey(slot, own);
    if (fraction < sweep->fraction || (fraction == sweep->fraction && key < sweep->key)) {
        sweep->fraction = fraction;
        sweep->key = key;
        sweep->wasInContact = contact != M3_NONE && dynamics->contacts[contact].manifoldCount > 0;
        sweep->stop =
            m3MulPose(frame2, (m3Transform){m3Lerp(from.position, to.position, fraction),
                                            m3LerpQuat(from.rotation, to.rotation, fraction)});
    }
    return true;
}

void m3SweepBody(const m3Dynamics* dynamics, int32_t slot, float dt) {
    m3Body* body = &dynamics->bodies[slot];
    Sweep sweep = {dynamics, body, startOf(dynamics, slot), .fraction = 1.0f};
    m3Pose origin = originFrom(sweep.start, body);
    for (int32_t s = body->firstShape; s != M3_NONE; s = dynamics->shapes[s].next) {
        sweep.shape = &dynamics->shapes[s];
        m3Bounds swept =
            m3JoinBounds(m3BoundsWith(sweep.shape, origin), m3ShapeBounds(dynamics, sweep.shape));
        m3VisitShapes(dynamics, &swept, body->enableBullet ? m3_allShapes : m3_staticShapes,
                      sweepAgainst, &sweep);
    }
    if (sweep.fraction == 1.0f) {
        return;
    }
    m3Quat reached = body->rotation;
    m3PlaceCenter(body, sweep.stop.position, m3NormalizeQuat(sweep.stop.rotation));
    body->angularVelocity = m3CarrySpin(body, reached);

    // A spin that lifts the touching point keeps the contact from pushing. A body that cannot move
    // at all would then be held here for ever, and one that turns further in a step than its
    // contact can follow would bore a little deeper in each.
    bool outrunsContact = sweep.wasInContact && dt * m3Length(body->angularVelocity) > 0.5f * M3_PI;
    if (sweep.fraction == 0.0f || outrunsContact) {
        body->angularVelocity = m3Scale(0.5f, body->angularVelocity);
    }

    // It has not made the rest of its fall, so it must not keep that speed, or a bounce gains
    // energy.
    m3Vec3 fall =
        m3Scale((1.0f - sweep.fraction) * dt * body->gravityScale, dynamics->settings.gravity);
    m3Vec3 velocity = m3Sub(body->linearVelocity, m3Unlocked(fall, body->locks / m3_lockLinearX));
    if (m3LengthSquared(velocity) < m3LengthSquared(body->linearVelocity)) {
        body->linearVelocity = velocity;
    }
}
