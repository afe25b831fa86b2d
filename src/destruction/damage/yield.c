// Contacts that yield: choosing them, and capping their impulses.
#include "destruction/damage/scratch.h"

// Of a contact that yields, the manifolds that close more slowly than this, in m/s, still hold.
#define HOLDING_SPEED 0.5f

static const m3CellUsage spareRoom = {.bricks = 32, .planes = 64, .nodes = 64, .parts = 128};

static float closingSpeed(const m3Dynamics* dynamics, const m3Contact* contact, m3Pos3 point,
                          m3Vec3 normal) {
    return m3Dot(normal, m3Sub(m3VelocityAt(dynamics->bodies + contact->bodyA, point),
                               m3VelocityAt(dynamics->bodies + contact->bodyB, point)));
}

typedef struct Step {
    m3Destruction* destruction;
    float dt;
    int32_t substeps;
} Step;

static float speedIfItLands(const m3Contact* contact, const m3WorldManifold* manifold,
                            int32_t point, const void* context) {
    const Step* step = context;
    float speed = closingSpeed(step->destruction->dynamics, contact, manifold->points[point],
                               manifold->normal);
    return speed * step->dt > manifold->separations[point] ? speed : 0.0f;
}

// Shares an impulse among the points that close fast, and keeps the sweep of fast bodies from
// stopping the pair.
static void capContact(const Step* step, int32_t slot, float impulse) {
    const m3Dynamics* dynamics = step->destruction->dynamics;
    m3Contact* contact = dynamics->contacts + slot;
    int32_t closing[M3_MAX_PATCHES] = {0}, total = 0;
    for (int32_t i = 0; i < contact->manifoldCount; ++i) {
        m3WorldManifold manifold = m3PlaceManifold(dynamics, slot, i);
        for (int32_t j = 0; j < manifold.pointCount; ++j) {
            closing[i] += closingSpeed(dynamics, contact, manifold.points[j], manifold.normal) >
                          HOLDING_SPEED;
        }
        total += closing[i];
    }
    for (int32_t i = 0; i < contact->manifoldCount; ++i) {
        if (closing[i] > 0) {
            m3ForgetForces(m3ForcesOf(dynamics, slot, i));
            m3ManifoldOf(dynamics, slot, i)->impulseCap = impulse / (float)(total * step->substeps);
        }
    }
    contact->isVetoed = true;
}

static void pushApart(const m3Destruction* destruction, const m3Yield* yield, float impulse) {
    for (int32_t side = 0; side < 2; ++side) {
        m3Body* body = m3BodyOfShape(destruction, yield->blow.shapes[side]);
        if (body->type == m3_dynamicBody && !body->isAsleep) {
            m3Vec3 push = m3Scale(side ? impulse : -impulse, yield->blow.normal);
            m3Motion motion = m3MotionAfterImpulse(body, push, yield->arms[side], M3_ZERO_VEC3);
            const m3Settings* settings = &destruction->dynamics->settings;
            body->linearVelocity = m3HoldLength(motion.linear, settings->maxLinearSpeed);
            body->angularVelocity = m3HoldLength(motion.angular, settings->maxAngularSpeed);
        }
    }
}

static float workToYield(const m3Blow* blow, int32_t side) {
    return blow->works[side] * m3WorkFactor(blow, side);
}

// The weaker side yields, if the blow pays for the way through it.
static void tryToYield(const Step* step, m3Blow blow) {
    m3Destruction* destruction = step->destruction;
    const m3Dynamics* dynamics = destruction->dynamics;
    float give = blow.gives[0] + blow.gives[1];
    blow.speed = closingSpeed(dynamics, dynamics->contacts + blow.contact, blow.point, blow.normal);
    blow.energy = 0.5f * blow.speed * blow.speed / give;
    float first = workToYield(&blow, 0), second = workToYield(&blow, 1);
    int32_t side = first == 0.0f || (second > 0.0f && second < first);
    if (!(blow.speed > HOLDING_SPEED && blow.energy < FLT_MAX) ||
        !m3IsHard(destruction, &blow, workToYield(&blow, side))) {
        return;
    }
    m3Way way = m3FindWay(destruction, &blow, side, step->dt);
    if (way.cost == 0.0f) {
        return;
    }
    // The impulse that takes the cost from the pair's energy: the cost over their mean speed.
    float speedLeft = blow.speed * sqrtf(1.0f - way.cost / blow.energy);
    blow.energy = way.cost;
    m3Yield* yield = destruction->damage->yields + destruction->damage->yieldCount++;
    *yield =
        (m3Yield){.blow = blow, .way = way, .impulse = 2.0f * way.cost / (blow.speed + speedLeft)};
    for (int32_t i = 0; i < 2; ++i) {
        yield->arms[i] = m3SubPos(blow.point, m3BodyOfShape(destruction, blow.shapes[i])->center);
        if (blow.works[i] > 0.0f) {
            yield->points[i] = m3PointInCells(destruction, blow.shapes[i], blow.point);
        }
    }
    capContact(step, blow.contact, yield->impulse);

    // For now, so that a body's next contact cannot spend the same energy.
    pushApart(destruction, yield, yield->impulse);
}

static void undoPushes(const m3Destruction* destruction) {
    const m3Damage* damage = destruction->damage;
    for (int32_t i = 0; i < 2 * damage->yieldCount; ++i) {
        int32_t slot = destruction->dynamics->shapes[damage->yields[i / 2].blow.shapes[i % 2]].body;
        m3Body* body = destruction->dynamics->bodies + slot;
        if (body->type == m3_dynamicBody) {
            body->linearVelocity = damage->before[slot].linear;
            body->angularVelocity = damage->before[slot].angular;
        }
    }
}

void m3Damage_BeforeSolve(void* context, float dt, int32_t substeps) {
    m3Destruction* destruction = context;
    const m3Dynamics* dynamics = destruction->dynamics;
    m3Damage* damage = destruction->damage;
    if (destruction->fragileCount == 0) {
        return;
    }
    damage->isUnderWay = true;
    damage->yieldCount = damage->burstCount = 0;
    for (int32_t i = 0; i < dynamics->scratch.activeBodyCount; ++i) {
        int32_t slot = dynamics->scratch.activeBodies[i];
        const m3Body* body = dynamics->bodies + slot;
        damage->before[slot] = (m3Velocities){body->linearVelocity, body->angularVelocity};
    }
    Step step = {destruction, dt, substeps};

    // A contact that yields to an edit that is then refused would let its striker through whole
    // cells.
    int32_t count = m3HasRoomFor(destruction, spareRoom) ? m3ListSuspects(destruction, false) : 0;
    for (int32_t i = 0; i < count && damage->yieldCount < M3_MOST_YIELDS; ++i) {
        m3Blow blow;
        if (m3FindBlow(destruction, dynamics->scratch.keyed[i].value, speedIfItLands, &step,
                       &blow)) {
            tryToYield(&step, blow);
        }
    }
    undoPushes(destruction);
}

float m3LoadOfContact(const m3Dynamics* dynamics, int32_t slot) {
    float load = 0.0f;
    for (int32_t i = 0; i < dynamics->contacts[slot].manifoldCount; ++i) {
        load += m3ForcesOf(dynamics, slot, i)->load;
    }
    return load;
}

void m3FinishYield(const m3Destruction* destruction, const m3Yield* yield) {
    const m3Dynamics* dynamics = destruction->dynamics;
    const m3Blow* blow = &yield->blow;
    float closing = 0.0f, give = 0.0f;
    for (int32_t side = 0; side < 2; ++side) {
        const m3Body* body = m3BodyOfShape(destruction, blow->shapes[side]);
        m3Pos3 point = m3Offset(body->center, yield->arms[side]);
        closing += (side ? -1.0f : 1.0f) * m3Dot(blow->normal, m3VelocityAt(body, point));
        give += m3GiveAt(body, point, blow->normal);
    }
    float owed = yield->impulse - m3LoadOfContact(dynamics, blow->contact);
    if (owed > 0.0f && closing > 0.0f && give > 0.0f) {
        pushApart(destruction, yield, m3Min(owed, closing / give));
    }
    m3Contact* contact = dynamics->contacts + blow->contact;
    contact->isVetoed = false;
    for (int32_t i = 0; i < contact->manifoldCount; ++i) {
        m3ManifoldOf(dynamics, blow->contact, i)->impulseCap = M3_CONTACT_IMPULSE_LIMIT;
    }
}
