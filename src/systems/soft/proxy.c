// Soft bodies go first, against proxies that move as their bodies are expected to. The bodies then
// take what their proxies took, as a kick and a force, so the solver has the last word on them and
// nothing is ever pulled through a wall.
#include "dynamics/spin.h"
#include "systems/probe.h"
#include "systems/soft/solver.h"

static void accelerate(m3Proxy* proxy, double h) {
    proxy->velocity = m3MulAddD(proxy->velocity, h, proxy->acceleration);
    proxy->spin = m3MulAddD(proxy->spin, h, proxy->spinUp);
}

static void advance(m3Proxy* proxy, double h) {
    proxy->shift = m3MulAddD(proxy->shift, h, proxy->velocity);
    proxy->turn = m3MulAddD(proxy->turn, h, proxy->spin);
    m3Vec3 half = m3HoldSpeed(m3ScaleD(0.5 * h, proxy->spin), 1.0f);
    proxy->rotation =
        m3NormalizeQuat(m3MulQuat((m3Quat){half.x, half.y, half.z, 1.0f}, proxy->rotation));
    accelerate(proxy, h);
}

static m3Proxy makeProxy(const m3SoftStep* step, int32_t slot) {
    const m3Body* body = step->dynamics->bodies + slot;
    m3Vec3 linear = body->linearVelocity, angular = body->angularVelocity;
    if (body->hasTarget) {
        m3VelocitiesToTarget(body, (float)step->dt, &linear, &angular);
    }
    m3Proxy proxy = {
        .velocity = m3Widen(linear), .spin = m3Widen(angular), .rotation = body->rotation};
    if (body->type == m3_dynamicBody) {
        m3Twist hold = m3Reactions_Watch(step->reactions, slot).hold;
        m3Twist free = m3FreeAcceleration(step->dynamics, body);
        proxy.acceleration = m3Widen(m3Add(free.linear, hold.linear));
        proxy.spinUp = m3Widen(m3Add(free.angular, hold.angular));
        proxy.inverseMass = m3InverseMassOf(body);
        proxy.inverseInertia = m3InverseInertiaOf(body);
    }
    accelerate(&proxy, step->h);
    for (int32_t i = 0; i < step->substep; ++i) {
        advance(&proxy, step->h);
    }
    return proxy;
}

static m3Proxy* addProxy(const m3SoftStep* step, int32_t body) {
    m3Bitset_Add(&step->scratch->hasProxy, body);
    step->scratch->proxies[body] = makeProxy(step, body);
    return step->scratch->proxies + body;
}

m3Proxy* m3ProxyOf(const m3SoftStep* step, int32_t body) {
    if (m3Bitset_Has(&step->scratch->hasProxy, body)) {
        return step->scratch->proxies + body;
    }
    return m3Bitset_Has(&step->dynamics->activeBodies, body) ? addProxy(step, body) : NULL;
}

void m3RetraceStrides(const m3SoftStep* step) {
    const m3Character* character;
    for (int32_t next = 0;
         (character = m3Characters_NextStriding(step->softs->characters, &next));) {
        m3Proxy* proxy = addProxy(step, m3CapsuleOf(step->dynamics, character)->body);
        proxy->shift = m3Widen(m3Neg(character->stride));
        proxy->velocity = m3MulAddD(proxy->velocity, -1.0 / step->dt, proxy->shift);
        double push = m3MaxDouble(character->pushForce * step->dt * step->dt, 1e-12);
        proxy->inverseMass = m3Splat((float)(m3LengthD(proxy->shift) / push));
    }
}

m3Pose m3ProxyPose(const m3SoftStep* step, int32_t slot) {
    const m3Body* body = step->dynamics->bodies + slot;
    const m3Proxy* proxy = m3ProxyOf(step, slot);
    if (!proxy) {
        return m3PoseOf(body);
    }
    m3Pos3 center = m3Offset(body->center, m3HoldSpeed(proxy->shift, M3_CAST_LIMIT));
    return (m3Pose){m3Offset(center, m3Neg(m3Rotate(proxy->rotation, body->localCenter))),
                    proxy->rotation};
}

static m3Double3 linearResponse(const m3Proxy* proxy, m3Double3 impulse) {
    m3Vec3 w = proxy->inverseMass;
    return (m3Double3){w.x * impulse.x, w.y * impulse.y, w.z * impulse.z};
}

static m3Double3 angularResponse(const m3Proxy* proxy, m3Double3 impulse) {
    const m3Mat3* w = &proxy->inverseInertia;
    return (m3Double3){m3DotD(m3Widen(w->cx), impulse), m3DotD(m3Widen(w->cy), impulse),
                       m3DotD(m3Widen(w->cz), impulse)};
}

double m3ProxyWeight(const m3Proxy* proxy, m3Double3 arm, m3Double3 direction) {
    m3Double3 lever = m3CrossD(arm, direction);
    return m3DotD(direction, linearResponse(proxy, direction)) +
           m3DotD(lever, angularResponse(proxy, lever));
}

void m3ShoveProxy(const m3SoftStep* step, m3Proxy* proxy, m3Double3 arm, m3Double3 shove) {
    m3Double3 linear = m3ScaleD(1.0 / step->h, shove), angular = m3CrossD(arm, linear);
    proxy->velocity = m3AddD(proxy->velocity, linearResponse(proxy, linear));
    proxy->spin = m3AddD(proxy->spin, angularResponse(proxy, angular));
    proxy->linear = m3AddD(proxy->linear, linear);
    proxy->angular = m3AddD(proxy->angular, angular);
    proxy->lateLinear = m3MulAddD(proxy->lateLinear, step->substep, linear);
    proxy->lateAngular = m3MulAddD(proxy->lateAngular, step->substep, angular);
}

static bool isFinite(m3Double3 a) {
    return m3DotD(a, a) <= DBL_MAX;
}

// Masses and stiffnesses at opposite limits can overflow. The proxy then stands still.
static void restrain(m3Proxy* proxy) {
    if (!isFinite(m3AddD(proxy->velocity, proxy->spin)) ||
        !isFinite(m3AddD(proxy->lateLinear, proxy->lateAngular)) ||
        !isFinite(m3AddD(proxy->linear, proxy->angular))) {
        *proxy = (m3Proxy){.shift = proxy->shift, .turn = proxy->turn, .rotation = proxy->rotation};
    }
}

void m3AdvanceProxies(const m3SoftStep* step) {
    for (int32_t slot = 0; m3Bitset_Next(&step->scratch->hasProxy, &slot); ++slot) {
        restrain(step->scratch->proxies + slot);
        advance(step->scratch->proxies + slot, step->h);
    }
}

// A kick at the start and a steady force can match both the speed that the impulses gave and the
// distance that they made it go. Even impulses are all force; one in the first substep is all kick.
// Late ones would need a backward kick, which the ground might take and leave the force to fling
// it.
static m3Double3 steadyPart(const m3SoftStep* step, m3Double3 sum, m3Double3 late) {
    m3Double3 part = m3ScaleD(2.0 / (step->substepCount - 1), late);
    double length = m3LengthD(part), most = m3LengthD(sum);
    return length > most ? m3ScaleD(most / length, part) : part;
}

static void loadBody(const m3SoftStep* step, int32_t slot) {
    const m3Proxy* proxy = step->scratch->proxies + slot;
    m3Body* body = step->dynamics->bodies + slot;
    double rate = 1.0 / step->dt;
    m3Double3 force = m3ScaleD(rate, steadyPart(step, proxy->linear, proxy->lateLinear));
    m3Double3 torque = m3ScaleD(rate, steadyPart(step, proxy->angular, proxy->lateAngular));
    m3AddLoad(body, (double[3]){force.x, force.y, force.z},
              (double[3]){torque.x, torque.y, torque.z});

    float restTime = body->restTime;
    m3PushBody(step->dynamics, step->softs->destruction->counters, slot,
               m3HoldSpeed(m3MulAddD(proxy->linear, -step->dt, force), M3_IMPULSE_LIMIT),
               M3_ZERO_VEC3,
               m3HoldSpeed(m3MulAddD(proxy->angular, -step->dt, torque), M3_IMPULSE_LIMIT));
    body->restTime = restTime;

    m3Twist pull = {
        m3HoldSpeed(m3ScaleD(rate, linearResponse(proxy, proxy->linear)), M3_REACTION_LIMIT),
        m3HoldSpeed(m3ScaleD(rate, angularResponse(proxy, proxy->angular)), M3_REACTION_LIMIT)};
    m3Reactions_Pull(step->reactions, slot, pull);
}

void m3LoadBodies(const m3SoftStep* step) {
    for (int32_t slot = 0; m3Bitset_Next(&step->scratch->hasProxy, &slot); ++slot) {
        if (step->dynamics->bodies[slot].type == m3_dynamicBody) {
            loadBody(step, slot);
        }
    }
    m3Bitset_Clear(&step->scratch->hasProxy);
}
