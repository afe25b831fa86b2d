#include "destruction/damage/damage.h"

#include "destruction/damage/scratch.h"

// Shares of the energy that a blow takes from the bodies.
#define CRATER_SHARE 0.2f // digs a crater where the striker was stopped
#define BURST_SHARE 0.1f  // throws the chips

m3Damage* m3Damage_Reserve(m3Memory* memory, int32_t bodies) {
    m3Damage* damage = m3Reserve(memory, 1, sizeof *damage);
    if (damage) {
        M3_RESERVE(memory, damage->before, bodies);
        damage->isUnderWay = false;
    }
    return damage;
}

static m3Velocities velocitiesBefore(const m3Destruction* destruction, int32_t slot) {
    const m3Body* body = destruction->dynamics->bodies + slot;
    return body->type == m3_dynamicBody
               ? destruction->damage->before[slot]
               : (m3Velocities){body->linearVelocity, body->angularVelocity};
}

// What the step has done to a body's velocities.
static m3Velocities joltOf(const m3Destruction* destruction, int32_t slot) {
    const m3Body* body = destruction->dynamics->bodies + slot;
    m3Velocities before = velocitiesBefore(destruction, slot);
    return (m3Velocities){m3Sub(body->linearVelocity, before.linear),
                          m3Sub(body->angularVelocity, before.angular)};
}

// The most that any point of a contact can have been closing at, or have been jolted by.
static float speedBound(const m3Destruction* destruction, const m3Contact* contact, bool ofJolts) {
    const m3Body* bodies = destruction->dynamics->bodies;
    m3Velocities a = (ofJolts ? joltOf : velocitiesBefore)(destruction, contact->bodyA);
    m3Velocities b = (ofJolts ? joltOf : velocitiesBefore)(destruction, contact->bodyB);
    float linear =
        ofJolts ? m3Length(a.linear) + m3Length(b.linear) : m3Length(m3Sub(a.linear, b.linear));
    return linear + bodies[contact->bodyA].reach * m3Length(a.angular) +
           bodies[contact->bodyB].reach * m3Length(b.angular);
}

int32_t m3ListSuspects(const m3Destruction* destruction, bool byJolts) {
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

static void crack(m3Destruction* destruction, const m3Blow* blow, int32_t side, m3Double3 point,
                  float forward) {
    m3Damage* damage = destruction->damage;
    int32_t shape = blow->shapes[side];
    m3Crack made = m3CrackAround(destruction, shape, point, blow->works[side], blow->energy);
    if (made.mass > 0.0f && damage->burstCount < M3_MOST_BURSTS) {
        damage->bursts[damage->burstCount++] = (m3Burst){shape,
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
static void crackAroundWay(m3Destruction* destruction, const m3Yield* yield) {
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
        m3Velocities jolt = joltOf(destruction, slot);
        m3Vec3 arm = m3SubPos(manifold->points[point], destruction->dynamics->bodies[slot].center);
        sum += m3Abs(m3Dot(manifold->normal, m3Add(jolt.linear, m3Cross(jolt.angular, arm))));
    }
    return sum;
}

static void crackWhereStopped(m3Destruction* destruction) {
    const m3Dynamics* dynamics = destruction->dynamics;
    for (int32_t i = 0, count = m3ListSuspects(destruction, true); i < count; ++i) {
        m3Blow blow;
        if (!m3FindBlow(destruction, dynamics->scratch.keyed[i].value, joltAt, destruction,
                        &blow)) {
            continue;
        }
        blow.energy = m3Min(0.5f * m3LoadOfContact(dynamics, blow.contact) * blow.speed, FLT_MAX);
        for (int32_t side = 0; side < 2; ++side) {
            if (blow.works[side] > 0.0f) {
                hurt(destruction, blow, side,
                     m3PointInCells(destruction, blow.shapes[side], blow.point));
            }
        }
    }
}

// Each chip gains at most its share, by mass, of the burst's energy.
static void throwChip(m3Burst* burst, m3FragmentEvent* chip) {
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
        for (m3Burst* burst = damage->bursts; burst < damage->bursts + damage->burstCount;
             ++burst) {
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
        m3FinishYield(destruction, damage->yields + i);
        crackAroundWay(destruction, damage->yields + i);
    }
    int32_t firstFragment = destruction->fragments.tally.count;
    m3CommitBreaks(destruction);
    throwChips(destruction, firstFragment);
}
