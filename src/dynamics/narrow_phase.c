// Workers update each contact on its own. What touches anything shared (colours, events, waking)
// they only note, and it is then done in the order of the pairs.
#include "dynamics/narrow_phase.h"

#include <stdatomic.h>

#include "collision/cells/view.h"
#include "collision/seams.h"
#include "dynamics/bearing.h"
#include "dynamics/moving.h"
#include "dynamics/solver/solver.h"

// Manifolds are kept until B has moved this far against A, in metres, or this share of the thinner
// shape's inner radius. The distance is under the speculative one, so no touch is missed.
// A pair that overlaps may move that much more, and so miss one by less than it is already deep.
#define REUSE_DISTANCE (0.5f * M3_SPECULATIVE_DISTANCE)
#define REUSE_SHARE 0.2f

enum {
    BATCH = 256
};

typedef struct Round {
    m3Dynamics* dynamics;
    float dt;
    int32_t first;               // of the active contacts that this round updates
    _Atomic int32_t changeCount; // in scratch.keyed
    _Atomic int32_t sparesWanted;
} Round;

static int32_t sparesLeft(const m3SpareManifolds* spares) {
    return spares->releasedCount + spares->limit - spares->end;
}

// Workers only count through the spare slots; the slots are taken when the round is over.
static bool claimSpares(Round* round, m3Contact* contact, int32_t held, int32_t wanted) {
    const m3SpareManifolds* spares = &round->dynamics->spares;
    int32_t next = atomic_fetch_add(&round->sparesWanted, wanted - held);
    if (next + wanted - held > sparesLeft(spares)) {
        return false;
    }
    for (int32_t i = held; i < wanted; ++i, ++next) {
        int32_t fromTop = spares->releasedCount - 1 - next;
        contact->spares[i - 1] =
            fromTop >= 0 ? spares->released[fromTop] : spares->end - 1 - fromTop;
    }
    return true;
}

// Continuous collision stops a fast body at static shapes. Two that both move are caught by
// looking further ahead, though not so far that they meet what they would have passed.
static float marginOf(const m3Body* a, const m3Body* b, float dt) {
    if (a->type == m3_staticBody) {
        return M3_SPECULATIVE_DISTANCE;
    }
    float travel = dt * m3Length(m3Sub(b->linearVelocity, a->linearVelocity));
    return m3Max(M3_SPECULATIVE_DISTANCE, m3Min(travel, 0.5f * b->reach));
}

// The point of contact on a round shape does not ride with it, so its manifolds cannot be kept.
// A loaded pair that gets other points settles elsewhere, by a share of its overlap. Were that past
// the slack, it could swing between two sets of points for ever, and keep a whole pile awake.
static float slackOf(const m3Shape* a, const m3Shape* b, const m3Patch* deepest) {
    float overlap = 0.0f;
    for (int32_t i = 0; deepest != NULL && i < deepest->pointCount; ++i) {
        overlap = m3Max(overlap, -deepest->points[i].separation);
    }
    float thinness =
        m3Min(1.0f, REUSE_SHARE / REUSE_DISTANCE * m3Min(a->innerRadius, b->innerRadius));
    bool isRound = m3IsRoundShape(a) || m3IsRoundShape(b);
    return isRound ? 0.0f : (REUSE_DISTANCE + m3Min(overlap, 3.0f * REUSE_DISTANCE)) * thinness;
}

// A contact whose manifolds must be made anew.
typedef struct Stale {
    m3Pose reference; // as it is now
    int32_t index;    // among the active contacts
} Stale;

static void findManifolds(const Round* round, m3Contact* contact, const m3Pose* now,
                          const m3ManifoldSet* old, m3ManifoldSet* set) {
    const m3Dynamics* dynamics = round->dynamics;
    const m3Body *bodyA = &dynamics->bodies[contact->bodyA],
                 *bodyB = &dynamics->bodies[contact->bodyB];
    const m3Shape *a = &dynamics->shapes[contact->shapes[0]],
                  *b = &dynamics->shapes[contact->shapes[1]];

    m3Pose frameA;
    m3Collider colliderA = m3ColliderNear(a, m3PoseOf(bodyA), bodyB->center, &frameA);
    m3Transform bodyBInA = m3RelativePose(frameA, m3PoseOf(bodyB));
    m3Transform bInA = m3MulTransforms(bodyBInA, b->local);
    float margin = marginOf(bodyA, bodyB, round->dt);
    m3Patch patches[M3_MAX_PATCHES];
    int32_t count = m3Collide(&colliderA, &b->collider, bInA, margin, &contact->hint, patches);
    bool mayBeTile = a->type == m3_hullShape && bodyA->type != m3_dynamicBody;

    m3PatchFrame frame = {m3TransformPoint(bodyBInA, bodyB->localCenter),
                          m3IsStill(dynamics, contact->bodyA) ? frameA.rotation : a->local.rotation,
                          m3Conjugate(bodyBInA.rotation),
                          m3MulQuat(bodyBInA.rotation, b->local.rotation)};
    set->count = 0;
    for (int32_t i = 0; i < count; ++i) {
        if (mayBeTile && m3TripsOnHull(colliderA.hull, &b->collider, bInA, margin, &patches[i])) {
            continue;
        }
        if (contact->slack > 0.0f) {
            m3KeepBearing(&patches[i], &frame, old, &contact->reference, now);
        }
        m3AddManifold(set, &patches[i], &frame, a, b);
    }
    contact->reference = *now;
    contact->slack = slackOf(a, b, count > 0 ? patches : NULL);
    if (bodyA->slickTime > 0.0f || bodyB->slickTime > 0.0f) {
        contact->slack = 0.0f; // so that the next step asks again
        for (int32_t i = 0; i < set->count; ++i) {
            set->manifolds[i].friction = 0.0f;
        }
    }
}

// A touch begins when the deepest manifold comes within the speculative distance, and lasts as long
// as there is any manifold.
static bool touches(const m3Dynamics* dynamics, int32_t slot) {
    const m3Contact* contact = &dynamics->contacts[slot];
    if (contact->manifoldCount == 0) {
        return false;
    }
    bool isNear = contact->isTouching;
    for (int32_t i = 0; i < m3BucketPoints(contact->buckets[0]); ++i) {
        isNear |= dynamics->manifolds[slot].separations[i] < M3_SPECULATIVE_DISTANCE;
    }
    return isNear;
}

static void remake(Round* round, int32_t slot, const m3Pose* now) {
    const m3Dynamics* dynamics = round->dynamics;
    m3Contact* contact = &dynamics->contacts[slot];
    m3ManifoldSet fresh, old;
    old.count = contact->manifoldCount;
    for (int32_t i = 0; i < old.count; ++i) {
        old.manifolds[i] = *m3ManifoldOf(dynamics, slot, i);
        old.forces[i] = *m3ForcesOf(dynamics, slot, i);
        old.pointCounts[i] = m3BucketPoints(contact->buckets[i]);
    }
    findManifolds(round, contact, now, &old, &fresh);
    m3InheritForces(&fresh, &old);

    int32_t held = m3MaxInt(contact->manifoldCount, 1);
    bool fits = fresh.count <= held || claimSpares(round, contact, held, fresh.count);
    for (int32_t i = 0; i < (fits ? fresh.count : held); ++i) {
        *m3ManifoldOf(dynamics, slot, i) = fresh.manifolds[i];
        *m3ForcesOf(dynamics, slot, i) = fresh.forces[i];
        contact->buckets[i] = m3Bucket(m3BucketColour(contact->buckets[i]), fresh.pointCounts[i]);
    }
    contact->manifoldCount = (uint8_t)fresh.count;
}

// Whether no point of B has moved further than the slack. Points move by the drift, and by at most
// the angle of the turn times the reach.
static bool hasBarelyMoved(const m3Contact* contact, m3Vec3 drift, m3Quat rotation, float reach) {
    m3Quat was = contact->reference.rotation;
    m3Quat chord = {rotation.x - was.x, rotation.y - was.y, rotation.z - was.z, rotation.w - was.w};
    float moved = m3Length(drift) + 2.0f * reach * sqrtf(m3DotQuat(chord, chord));
    return moved < contact->slack;
}

static m3Contact* contactAt(const m3Dynamics* dynamics, int32_t index) {
    return &dynamics->contacts[dynamics->scratch.activeContacts[index]];
}

static void markContact(const m3Dynamics* dynamics, int32_t index) {
    m3MarkSet_AddShared(&dynamics->contactSlots.marks->unsaved,
                        dynamics->scratch.activeContacts[index]);
}

// Writes an active contact's link. False, with `stale` filled in, if its manifolds must be made
// anew.
static bool follow(const m3Dynamics* dynamics, int32_t index, Stale* stale) {
    m3Contact* contact = contactAt(dynamics, index);
    const m3Body *a = &dynamics->bodies[contact->bodyA], *b = &dynamics->bodies[contact->bodyB];
    m3Link link = {.bodyB = M3_FIRST_BODY_RECORD + contact->bodyB};
    m3Pose now = {b->center, b->rotation};
    if (contact->isVetoed) {
        contact->isVetoed = false;
        markContact(dynamics, index);
    }
    if (m3IsStill(dynamics, contact->bodyA)) {
        link.bodyA = a->type == m3_staticBody ? M3_STATIC_RECORD : M3_RESTING_RECORD;
    } else {
        link.bodyA = M3_FIRST_BODY_RECORD + contact->bodyA;
        link.offset = m3SubPos(b->center, a->center);
        m3Vec3 local = m3InvRotate(a->rotation, link.offset);
        now = (m3Pose){{local.x, local.y, local.z}, m3InvMulQuat(a->rotation, b->rotation)};
    }

    m3Vec3 drift = m3SubPos(now.position, contact->reference.position);
    bool holds = hasBarelyMoved(contact, drift, now.rotation, b->reach);
    if (holds) {
        link.drift = drift;
    } else {
        *stale = (Stale){now, index};
        markContact(dynamics, index);
    }
    dynamics->solver->links[index] = link;
    return holds;
}

static void noteOutcome(Round* round, int32_t index, bool wasRemade) {
    const m3Dynamics* dynamics = round->dynamics;
    m3Solver* solver = dynamics->solver;
    int32_t slot = dynamics->scratch.activeContacts[index];
    const m3Contact* contact = &dynamics->contacts[slot];
    int32_t count = contact->manifoldCount;
    bool wakes = count > 0 && (dynamics->bodies[contact->bodyA].isAsleep ||
                               dynamics->bodies[contact->bodyB].isAsleep);
    bool isNews = wasRemade && touches(dynamics, slot) != contact->isTouching;
    if (count != contact->colouredCount || wakes || isNews) {
        dynamics->scratch.keyed[round->changeCount++] = (m3Keyed){m3ContactKey(contact), slot};
        solver->linkBuckets[index] = M3_SEE_CONTACT;
    } else if (count > 1) {
        solver->linkBuckets[index] = M3_SEE_CONTACT;
    } else {
        solver->linkBuckets[index] = count == 1 ? contact->buckets[0] : M3_NO_MANIFOLD;
    }
}

// A pile outgrows the cache, and waiting for each record in turn would take as long as the work.
// So both passes ask for records a few contacts ahead, one link of the chain at a time.

static void prefetchRecords(const m3Dynamics* dynamics, int32_t index) {
    int32_t slot = dynamics->scratch.activeContacts[index];
    const m3Contact* contact = &dynamics->contacts[slot];
    m3Prefetch(&dynamics->shapes[contact->shapes[0]], offsetof(m3Shape, previous));
    m3Prefetch(&dynamics->shapes[contact->shapes[1]], offsetof(m3Shape, previous));
    m3Prefetch(&dynamics->bodies[contact->bodyA], offsetof(m3Body, angularVelocity));
    m3Prefetch(&dynamics->bodies[contact->bodyB], offsetof(m3Body, angularVelocity));
    __builtin_prefetch(&dynamics->bodies[contact->bodyB].localCenter);
    for (int32_t i = 0; i < contact->manifoldCount; ++i) {
        m3Prefetch(m3ManifoldOf(dynamics, slot, i), sizeof(m3Manifold));
        __builtin_prefetch(m3ForcesOf(dynamics, slot, i));
    }
}

static void prefetchCells(const m3Dynamics* dynamics, int32_t index, bool hasViews) {
    for (int32_t side = 0; side < 2; ++side) {
        const m3Shape* shape = &dynamics->shapes[contactAt(dynamics, index)->shapes[side]];
        if (shape->collider.type == m3_cellCollider && hasViews) {
            m3CellView_PrefetchList(shape->collider.cells);
        } else if (shape->collider.type == m3_cellCollider) {
            m3Prefetch(shape->collider.cells, sizeof(m3CellView));
        }
    }
}

static void updateBatch(Round* round, int32_t begin, int32_t end) {
    const m3Dynamics* dynamics = round->dynamics;
    Stale stale[BATCH];
    int32_t staleCount = 0;
    for (int32_t i = begin; i < end; ++i) {
        const m3Contact* soon = contactAt(dynamics, m3MinInt(i + 4, end - 1));
        __builtin_prefetch(contactAt(dynamics, m3MinInt(i + 12, end - 1)));
        __builtin_prefetch(&dynamics->bodies[soon->bodyA]);
        __builtin_prefetch(&dynamics->bodies[soon->bodyB]);
        if (follow(dynamics, i, &stale[staleCount])) {
            noteOutcome(round, i, false);
        } else {
            __builtin_prefetch(contactAt(dynamics, i)->shapes);
            staleCount += 1;
        }
    }
    for (int32_t i = 0; i < staleCount; ++i) {
        prefetchRecords(dynamics, stale[m3MinInt(i + 3, staleCount - 1)].index);
        prefetchCells(dynamics, stale[m3MinInt(i + 2, staleCount - 1)].index, false);
        prefetchCells(dynamics, stale[m3MinInt(i + 1, staleCount - 1)].index, true);
        remake(round, dynamics->scratch.activeContacts[stale[i].index], &stale[i].reference);
        noteOutcome(round, stale[i].index, true);
    }
}

static void updateRange(int32_t begin, int32_t end, void* context) {
    Round* round = context;
    for (int32_t i = begin; i < end; i += BATCH) {
        updateBatch(round, round->first + i, round->first + m3MinInt(i + BATCH, end));
    }
}

// If the round wanted more spare slots than there are, no contact gets any, since who asked first
// is chance. Each keeps its deepest manifolds. Returns the number dropped.
static uint64_t settleSpares(Round* round) {
    m3Dynamics* dynamics = round->dynamics;
    m3SpareManifolds* spares = &dynamics->spares;
    int32_t wanted = round->sparesWanted;
    if (wanted <= sparesLeft(spares)) {
        spares->end += m3MaxInt(wanted - spares->releasedCount, 0);
        spares->releasedCount = m3MaxInt(spares->releasedCount - wanted, 0);
        return 0;
    }
    for (int32_t i = 0; i < spares->releasedCount; ++i) {
        m3MarkManifoldSlot(dynamics, spares->released[i]); // it was written to, and stays free
    }
    for (int32_t i = 0, count = round->changeCount; i < count; ++i) {
        m3Contact* contact = &dynamics->contacts[dynamics->scratch.keyed[i].value];
        int32_t held = m3MaxInt(contact->colouredCount, 1);
        contact->manifoldCount = (uint8_t)m3MinInt(contact->manifoldCount, held);
    }
    return (uint64_t)wanted;
}

static void grow(m3Dynamics* dynamics, m3Contact* contact) {
    m3Body *a = &dynamics->bodies[contact->bodyA], *b = &dynamics->bodies[contact->bodyB];

    for (int32_t i = contact->colouredCount; i < contact->manifoldCount; ++i) {
        uint64_t free = m3FreeColours(a, b);
        int32_t colour = free ? __builtin_ctzll(free) : M3_SHARED_COLOUR;
        m3FlipColour(a, b, colour);
        contact->buckets[i] = m3Bucket(colour, m3BucketPoints(contact->buckets[i]));
    }
    contact->colouredCount = contact->manifoldCount;
}

static void applyChanges(m3Dynamics* dynamics, int32_t count) {
    m3Keyed* changes = dynamics->scratch.keyed;
    m3SortKeyed(changes, count);
    for (int32_t i = 0; i < count; ++i) {
        m3Contact* contact = &dynamics->contacts[changes[i].value];
        m3SetTouching(dynamics, contact, touches(dynamics, changes[i].value));
        if (contact->manifoldCount < contact->colouredCount) {
            m3ReleaseManifolds(dynamics, contact, contact->manifoldCount);
        }
    }
    for (int32_t i = 0; i < count; ++i) {
        m3Contact* contact = &dynamics->contacts[changes[i].value];
        if (contact->manifoldCount == 0) {
            continue;
        }
        m3Bitset_Add(&dynamics->contactsWithManifolds, changes[i].value);
        grow(dynamics, contact);
        for (int32_t side = 0; side < 2; ++side) {
            int32_t body = side == 0 ? contact->bodyA : contact->bodyB;
            if (dynamics->bodies[body].isAsleep) {
                m3WakeBody(dynamics, body);
            }
        }
    }
}

uint64_t m3UpdateContacts(m3Dynamics* dynamics, m3Crew* crew, float dt) {
    m3Scratch* scratch = &dynamics->scratch;
    scratch->activeContactCount = m3Bitset_List(&dynamics->activeContacts, scratch->activeContacts);
    scratch->isColliding = true;

    // What one round wakes, the next one updates.
    uint64_t dropped = 0;
    for (int32_t first = 0; first < scratch->activeContactCount;) {
        Round round = {.dynamics = dynamics, .dt = dt, .first = first};
        first = scratch->activeContactCount;
        m3Slots_Touch(&dynamics->contactSlots, dynamics->contactSlots.end - 1); // for markContact
        m3Crew_For(crew, first - round.first, 32, updateRange, &round);
        dropped += settleSpares(&round);
        applyChanges(dynamics, round.changeCount);
    }
    scratch->isColliding = false;
    m3PublishEnds(dynamics, false);
    return dropped;
}
