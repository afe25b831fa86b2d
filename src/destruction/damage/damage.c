#include "destruction/damage/damage.h"

#include "destruction/damage/blow.h"

// Shares of the energy that a blow takes from the bodies.
#define CRATER_SHARE 0.2f // digs a crater where the striker was stopped
#define BURST_SHARE 0.1f  // throws the chips

// Of a contact that yields, the manifolds that close more slowly than this, in m/s, still hold.
#define HOLDING_SPEED 0.5f

// For one step. Further contacts hold, and further chips are not thrown.
enum {
    MOST_YIELDS = 64,
    MOST_BURSTS = 128
};

static const m3CellUsage spareRoom = {.bricks = 32, .planes = 64, .nodes = 64, .parts = 128};

typedef struct Velocities {
    m3Vec3 linear, angular;
} Velocities;

typedef struct Yield {
    m3Blow blow; // its energy is the way's cost
    m3Way way;
    float impulse;
    m3Vec3 arms[2];      // from the centres of mass to the point
    m3Double3 points[2]; // the same point in the cells of each side that can break
} Yield;

typedef struct Burst {
    int32_t shape;
    m3Crack crack;
    m3Vec3 normal;
    float forward; // how much the chips go along it, and not just outwards
    float speed, energy;
} Burst;

struct m3Damage {
    Velocities* before; // by slot, for the awake dynamic bodies: what they met the solver with
    bool isUnderWay;
    int32_t yieldCount, burstCount;
    Yield yields[MOST_YIELDS];
    Burst bursts[MOST_BURSTS];
};

m3Damage* m3Damage_Reserve(m3Memory* memory, int32_t bodies) {
    m3Damage* damage = m3Reserve(memory, 1, sizeof *damage);
    if (damage) {
        M3_RESERVE(memory, damage->before, bodies);
        damage->isUnderWay = false;
    }
    return damage;
}

static Velocities velocitiesBefore(const m3Destruction* destruction, int32_t slot) {
    const m3Body* body = destruction->dynamics->bodies + slot;
    return body->type == m3_dynamicBody ? destruction->damage->before[slot]
                                        : (Velocities){body->linearVelocity, body->angularVelocity};
}

// What the step has done to a body's velocities.
static Velocities joltOf(const m3Destruction* destruction, int32_t slot) {
    const m3Body* body = destruction->dynamics->bodies + slot;
    Velocities before = velocitiesBefore(destruction, slot);
    return (Velocities){m3Sub(body->linearVelocity, before.linear),
                        m3Sub(body->angularVelocity, before.angular)};
}

// The most that any point of a contact can have been closing at, or have been jolted by.
static float speedBound(const m3Destruction* destruction, const m3Contact* contact, bool ofJolts) {
    const m3Body* bodies = destruction->dynamics->bodies;
    Velocities a = (ofJolts ? joltOf : velocitiesBefore)(destruction, contact->bodyA);
    Velocities b = (ofJolts ? joltOf : velocitiesBefore)(destruction, contact->bodyB);
    float linear =
        ofJolts ? m3Length(a.linear) + m3Length(b.linear) : m3Length(m3Sub(a.linear, b.linear));
    return linear + bodies[contact->bodyA].reach * m3Length(a.angular) +
           bodies[contact->bodyB].reach * m3Length(b.angular);
}

// Lists in scratch.keyed, in the order of their pairs, the contacts that may be blows.
static int32_t listSuspects(const m3Destruction* destruction, bool byJolts) {
    const m3Dynamics* dynamics = destruction->dynamics;
    int32_t count = 0;
    for (int32_t i = 0; i < dynamics->scratch.activeContactCount; ++i) {
        int32_t slot = dynamics->scratch.activeContacts[i];
        const m3Contact* contact = dynamics->contacts + slot;
        if (contact->manifoldCount > 0 && !contact->isVetoed &&
            speedBound(destruction, contact, byJolts) >= M3_LEAST_BLOW_SPEED &&
            (m3CanBreak(destruction, contact->shapes[0]) ||
             m3CanBreak(destruction, contact->shapes[1]))) {
            dynamics->scratch.keyed[count++] = (m3Keyed){m3ContactKey(contact), slot};
        }
    }
    m3SortKeyed(dynamics->scratch.keyed, count);
    return count;
}

static m3Manifold* manifoldOf(const m3Dynamics* dynamics, int32_t slot, int32_t index) {
    return dynamics->manifolds + m3ManifoldSlot(dynamics->contacts + slot, slot, index);
}

static float closingSpeed(const m3Dynamics* dynamics, const m3Contact* contact, m3Pos3 point,
                          m3Vec3 normal) {
    return m3Dot(normal, m3Sub(m3VelocityAt(dynamics->bodies + contact->bodyA, point),
                               m3VelocityAt(dynamics->bodies + contact->bodyB, point)));
}

// Before the solver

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
            m3ForgetForces(manifoldOf(dynamics, slot, i));
            manifoldOf(dynamics, slot, i)->impulseCap = impulse / (float)(total * step->substeps);
        }
    }
    contact->isVetoed = true;
}

static void pushApart(const m3Destruction* destruction, const Yield* yield, float impulse) {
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
    Yield* yield = destruction->damage->yields + destruction->damage->yieldCount++;
    *yield =
        (Yield){.blow = blow, .way = way, .impulse = 2.0f * way.cost / (blow.speed + speedLeft)};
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
        damage->before[slot] = (Velocities){body->linearVelocity, body->angularVelocity};
    }
    Step step = {destruction, dt, substeps};

    // A contact that yields to an edit that is then refused would let its striker through whole
    // cells.
    int32_t count = m3HasRoomFor(destruction, spareRoom) ? listSuspects(destruction, false) : 0;
    for (int32_t i = 0; i < count && damage->yieldCount < MOST_YIELDS; ++i) {
        m3Blow blow;
        if (m3FindBlow(destruction, dynamics->scratch.keyed[i].value, speedIfItLands, &step,
                       &blow)) {
            tryToYield(&step, blow);
        }
    }
    undoPushes(destruction);
}

// After the step

static float loadOf(const m3Dynamics* dynamics, int32_t slot) {
    float load = 0.0f;
    for (int32_t i = 0; i < dynamics->contacts[slot].manifoldCount; ++i) {
        load += manifoldOf(dynamics, slot, i)->load;
    }
    return load;
}

// Points that met late in the step have pushed less than their share, so the rest is pushed now.
static void finishYield(const m3Destruction* destruction, const Yield* yield) {
    const m3Dynamics* dynamics = destruction->dynamics;
    const m3Blow* blow = &yield->blow;
    float closing = 0.0f, give = 0.0f;
    for (int32_t side = 0; side < 2; ++side) {
        const m3Body* body = m3BodyOfShape(destruction, blow->shapes[side]);
        m3Pos3 point = m3Offset(body->center, yield->arms[side]);
        closing += (side ? -1.0f : 1.0f) * m3Dot(blow->normal, m3VelocityAt(body, point));
        give += m3GiveAt(body, point, blow->normal);
    }
    float owed = yield->impulse - loadOf(dynamics, blow->contact);
    if (owed > 0.0f && closing > 0.0f && give > 0.0f) {
        pushApart(destruction, yield, m3Min(owed, closing / give));
    }
    m3Contact* contact = dynamics->contacts + blow->contact;
    contact->isVetoed = false;
    for (int32_t i = 0; i < contact->manifoldCount; ++i) {
        manifoldOf(dynamics, blow->contact, i)->impulseCap = M3_CONTACT_IMPULSE_LIMIT;
    }
}

static void crack(m3Destruction* destruction, const m3Blow* blow, int32_t side, m3Double3 point,
                  float forward) {
    m3Damage* damage = destruction->damage;
    int32_t shape = blow->shapes[side];
    m3Crack made = m3CrackAround(destruction, shape, point, blow->works[side], blow->energy);
    if (made.mass > 0.0f && damage->burstCount < MOST_BURSTS) {
        damage->bursts[damage->burstCount++] = (Burst){shape,
                                                       made,
                                                       side ? blow->normal : m3Neg(blow->normal),
                                                       forward,
                                                       0.4f * blow->speed,
                                                       BURST_SHARE * blow->energy};
    }
}

// The softer side takes the greater share of a blow that neither yields to.
static void hurt(m3Destruction* destruction, m3Blow blow, int32_t side, m3Double3 point) {
    float work = blow.works[side], other = blow.works[!side];
    blow.energy *= other > 0.0f ? other / (work + other) : 1.0f;
    if (m3IsHard(destruction, &blow, work)) {
        float factor = m3WorkFactor(&blow, side);
        m3DigCrater(destruction, blow.shapes[side], point, work,
                    CRATER_SHARE * blow.energy / factor);
        blow.energy *= 1.0f - CRATER_SHARE;
        crack(destruction, &blow, side, point, side == blow.lighter ? 0.0f : -1.0f);
    }
}

// Chips ahead of a striker that is still inside would only jam it.
static void crackAroundWay(m3Destruction* destruction, const Yield* yield) {
    const m3Blow* blow = &yield->blow;
    if (yield->way.isThrough || yield->way.side == blow->lighter) {
        crack(destruction, blow, yield->way.side, yield->points[yield->way.side],
              yield->way.isThrough ? 2.0f : 0.0f);
    }
    if (blow->works[!yield->way.side] > 0.0f) {
        hurt(destruction, *blow, !yield->way.side, yield->points[!yield->way.side]);
    }
}

// A blow can come through other bodies, with no closing speed of its own. So it is measured by what
// it did: for two free bodies, their jolts add up to that speed.
static float joltAt(const m3Contact* contact, const m3WorldManifold* manifold, int32_t point,
                    const void* context) {
    const m3Destruction* destruction = context;
    float sum = 0.0f;
    for (int32_t side = 0; side < 2 && manifold->impulse > 0.0f; ++side) {
        int32_t slot = side ? contact->bodyB : contact->bodyA;
        Velocities jolt = joltOf(destruction, slot);
        m3Vec3 arm = m3SubPos(manifold->points[point], destruction->dynamics->bodies[slot].center);
        sum += m3Abs(m3Dot(manifold->normal, m3Add(jolt.linear, m3Cross(jolt.angular, arm))));
    }
    return sum;
}

static void crackWhereStopped(m3Destruction* destruction) {
    const m3Dynamics* dynamics = destruction->dynamics;
    for (int32_t i = 0, count = listSuspects(destruction, true); i < count; ++i) {
        m3Blow blow;
        if (!m3FindBlow(destruction, dynamics->scratch.keyed[i].value, joltAt, destruction,
                        &blow)) {
            continue;
        }
        blow.energy = m3Min(0.5f * loadOf(dynamics, blow.contact) * blow.speed, FLT_MAX);
        for (int32_t side = 0; side < 2; ++side) {
            if (blow.works[side] > 0.0f) {
                hurt(destruction, blow, side,
                     m3PointInCells(destruction, blow.shapes[side], blow.point));
            }
        }
    }
}

// Each chip gains at most its share, by mass, of the burst's energy.
static void throwChip(Burst* burst, m3FragmentEvent* chip) {
    m3Vec3 offset = m3SubPos(chip->center, burst->crack.center);
    m3Vec3 outward = m3Normalize(m3MulAdd(offset, -m3Dot(offset, burst->normal), burst->normal));
    m3Vec3 direction = m3Normalize(m3MulAdd(outward, burst->forward, burst->normal));
    float gain = m3Max(burst->energy, 0.0f) / burst->crack.mass;
    float along = m3Max(m3Dot(chip->linearVelocity, direction), 0.0f);
    float speed = m3Min(sqrtf(along * along + 2.0f * gain) - along, burst->speed);
    chip->linearVelocity =
        m3ClampLength(m3MulAdd(chip->linearVelocity, speed, direction), M3_SPEED_LIMIT);
    burst->energy -= gain * chip->mass;
    burst->crack.mass -= chip->mass;
}

static void throwChips(m3Destruction* destruction, int32_t firstFragment) {
    m3Damage* damage = destruction->damage;
    for (int32_t i = firstFragment; i < destruction->fragments.tally.count; ++i) {
        m3FragmentEvent* chip = destruction->fragments.events + i;
        for (Burst* burst = damage->bursts; burst < damage->bursts + damage->burstCount; ++burst) {
            if (burst->shape == chip->shape.index1 - 1 && chip->mass < burst->crack.mass &&
                m3Length(m3SubPos(chip->center, burst->crack.center)) <= burst->crack.radius) {
                throwChip(burst, chip);
                break;
            }
        }
    }
}

void m3Damage_AfterStep(m3Destruction* destruction) {
    m3Damage* damage = destruction->damage;
    if (!damage->isUnderWay) {
        return;
    }
    damage->isUnderWay = false;
    m3BeginEdit(destruction, m3_impactCause);
    for (int32_t i = 0; i < damage->yieldCount; ++i) {
        m3ClearWay(destruction, &damage->yields[i].blow, &damage->yields[i].way);
    }
    crackWhereStopped(destruction);
    for (int32_t i = 0; i < damage->yieldCount; ++i) {
        finishYield(destruction, damage->yields + i);
        crackAroundWay(destruction, damage->yields + i);
    }
    int32_t firstFragment = destruction->fragments.tally.count;
    m3CommitBreaks(destruction);
    throwChips(destruction, firstFragment);
}
