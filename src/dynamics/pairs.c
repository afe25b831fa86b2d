// Keeping the contacts equal to the pairs of overlapping fat bounds.
//
// Only a shape that moved can gain or lose a pair. Workers look at those, and the lower slot speaks
// for a pair in which both moved. The lists that they fill are sorted, or used as sets.
#include "dynamics/dynamics.h"

#include <stdatomic.h>

// A shape's partners are kept at hand up to this many; past it, a list is searched.
enum {
    PARTNERS_AT_HAND = 48
};

typedef struct Search {
    m3Dynamics* dynamics;
    _Atomic int32_t foundCount; // in scratch.keyed; stops a little past the pair capacity
    _Atomic int32_t staleCount; // in scratch.contactList
} Search;

typedef struct Seeker {
    Search* search;
    int32_t slot;
    int32_t partnerCount;
    int32_t partners[PARTNERS_AT_HAND];
} Seeker;

static bool areNear(const m3Dynamics* dynamics, const m3Contact* contact) {
    const m3Shape* a = &dynamics->shapes[contact->shapes[0]];
    const m3Shape* b = &dynamics->shapes[contact->shapes[1]];
    return a->type == m3_planeShape ? m3PlaneOverlaps(dynamics, a, &b->fatBounds)
                                    : m3BoundsOverlap(&a->fatBounds, &b->fatBounds);
}

// Visits the shapes that may make a pair with this one; isPair has the last word.
static void visitNeighbours(const m3Dynamics* dynamics, int32_t slot, m3VisitFn* visit,
                            void* context) {
    const m3Shape* shape = &dynamics->shapes[slot];
    bool isStatic = dynamics->bodies[shape->body].type == m3_staticBody;
    m3Bounds bounds =
        shape->type == m3_planeShape ? m3ShapeBounds(dynamics, shape) : shape->fatBounds;
    m3VisitShapes(dynamics, &bounds, isStatic ? m3_movingShapes : m3_allShapes, visit, context);
}

static bool isPair(const m3Dynamics* dynamics, int32_t slot, int32_t neighbour) {
    const m3Shape* shape = &dynamics->shapes[slot];
    const m3Shape* other = &dynamics->shapes[neighbour];
    return m3CanPair(dynamics, shape, other) &&
           (shape->type != m3_planeShape || m3PlaneOverlaps(dynamics, shape, &other->fatBounds));
}

static bool speaksFor(const m3Dynamics* dynamics, int32_t slot, int32_t other) {
    return slot < other || !m3Bitset_Has(&dynamics->broadPhase.moved, other);
}

static bool isPartner(const Seeker* seeker, int32_t other) {
    if (seeker->partnerCount > PARTNERS_AT_HAND) {
        return m3FindContact(seeker->search->dynamics, seeker->slot, other) != M3_NONE;
    }
    bool found = false;
    for (int32_t i = 0; i < seeker->partnerCount; ++i) {
        found |= seeker->partners[i] == other;
    }
    return found;
}

static bool offer(int32_t other, void* context) {
    Seeker* seeker = context;
    const m3Dynamics* dynamics = seeker->search->dynamics;
    if (!speaksFor(dynamics, seeker->slot, other) || isPartner(seeker, other) ||
        !isPair(dynamics, seeker->slot, other)) {
        return true;
    }
    if (seeker->search->foundCount > dynamics->contactSlots.capacity) {
        return false;
    }
    int32_t at = seeker->search->foundCount++;
    if (at < dynamics->contactSlots.capacity) {
        dynamics->scratch.keyed[at] = (m3Keyed){m3PairKey(seeker->slot, other), 0};
    }
    return true;
}

static void searchRange(int32_t begin, int32_t end, void* context) {
    Search* search = context;
    const m3Dynamics* dynamics = search->dynamics;
    const m3Contact* contacts = dynamics->contacts;
    Seeker seeker = {.search = search};
    for (int32_t i = begin; i < end; ++i) {
        seeker.slot = dynamics->scratch.shapeList[i];
        seeker.partnerCount = 0;
        int32_t edge = dynamics->shapes[seeker.slot].firstEdge;
        for (; edge != M3_NONE; edge = m3NextEdge(contacts, edge)) {
            int32_t other = m3FarShape(contacts, edge);
            if (!speaksFor(dynamics, seeker.slot, other)) {
                continue;
            }
            if (!areNear(dynamics, &contacts[edge >> 1])) {
                dynamics->scratch.contactList[search->staleCount++] = edge >> 1;
            } else if (seeker.partnerCount++ < PARTNERS_AT_HAND) {
                seeker.partners[seeker.partnerCount - 1] = other;
            }
        }
        visitNeighbours(dynamics, seeker.slot, offer, &seeker);
    }
}

// A manifold's anchor rides on B, so B is the body that moves more freely, or the smaller.
_Static_assert(m3_staticBody < m3_kinematicBody && m3_kinematicBody < m3_dynamicBody, "by freedom");
static void addPair(m3Dynamics* dynamics, uint64_t key) {
    int32_t low = (int32_t)(key >> 32), high = (int32_t)(key & UINT32_MAX);
    const m3Body* first = &dynamics->bodies[dynamics->shapes[low].body];
    const m3Body* second = &dynamics->bodies[dynamics->shapes[high].body];
    bool swap =
        first->type != second->type ? first->type > second->type : first->reach < second->reach;
    m3AddContact(dynamics, swap ? high : low, swap ? low : high);
}

// A count of all pairs in the order of their keys, for when the table cannot hold them.
typedef struct Census {
    const m3Dynamics* dynamics;
    int32_t slot;
    int32_t partnerCount; // those of higher slots, in scratch.shapeList
} Census;

static bool countPartner(int32_t other, void* context) {
    Census* census = context;
    if (other > census->slot && isPair(census->dynamics, census->slot, other)) {
        census->dynamics->scratch.shapeList[census->partnerCount++] = other;
    }
    return true;
}

// Fills scratch.keyed with the lowest keys that fit, and returns the number of all pairs.
static uint64_t takeCensus(const m3Dynamics* dynamics) {
    const uint64_t capacity = (uint64_t)dynamics->contactSlots.capacity;
    uint64_t total = 0;
    for (int32_t slot = 0; slot < dynamics->shapeSlots.end; ++slot) {
        if (!m3Slots_IsLive(&dynamics->shapeSlots, slot) ||
            !dynamics->bodies[dynamics->shapes[slot].body].isEnabled) {
            continue;
        }
        Census census = {dynamics, slot, 0};
        visitNeighbours(dynamics, slot, countPartner, &census);
        if (total < capacity) {
            m3Keyed* keys = dynamics->scratch.keyed + total;
            for (int32_t i = 0; i < census.partnerCount; ++i) {
                keys[i] = (m3Keyed){m3PairKey(slot, dynamics->scratch.shapeList[i]), 0};
            }
            m3SortKeyed(keys, census.partnerCount);
        }
        total += (uint64_t)census.partnerCount;
    }
    return total;
}

// Returns the number of pairs that it dropped.
static uint64_t keepLowestPairs(m3Dynamics* dynamics) {
    const m3Keyed* keys = dynamics->scratch.keyed;
    uint64_t total = takeCensus(dynamics);
    int32_t kept = dynamics->contactSlots.capacity;
    if (total <= (uint64_t)kept) {
        kept = (int32_t)total;
    }
    for (int32_t slot = 0; slot < dynamics->contactSlots.end; ++slot) {
        if (m3Slots_IsLive(&dynamics->contactSlots, slot) &&
            (kept == 0 || m3ContactKey(&dynamics->contacts[slot]) > keys[kept - 1].key)) {
            m3RemoveContact(dynamics, slot);
        }
    }
    for (int32_t i = 0; i < kept && m3Slots_Room(&dynamics->contactSlots) > 0; ++i) {
        uint64_t key = keys[i].key;
        if (m3FindContact(dynamics, (int32_t)(key >> 32), (int32_t)(key & UINT32_MAX)) == M3_NONE) {
            addPair(dynamics, key);
        }
    }
    return total - (uint64_t)kept;
}

uint64_t m3UpdatePairs(m3Dynamics* dynamics, m3Crew* crew) {
    m3BroadPhase* broadPhase = &dynamics->broadPhase;
    m3Scratch* scratch = &dynamics->scratch;
    m3Tree_Tighten(&broadPhase->staticTree);
    m3Tree_Tighten(&broadPhase->movingTree);

    Search search = {.dynamics = dynamics};
    m3Crew_For(crew, m3Bitset_List(&broadPhase->moved, scratch->shapeList), 16, searchRange,
               &search);
    m3Bitset_Clear(&broadPhase->moved);
    for (int32_t i = 0, count = search.staleCount; i < count; ++i) {
        m3RemoveContact(dynamics, scratch->contactList[i]);
    }

    int32_t found = search.foundCount;
    if (broadPhase->overflowed || found > m3Slots_Room(&dynamics->contactSlots)) {
        uint64_t dropped = keepLowestPairs(dynamics);
        broadPhase->overflowed = dropped > 0;
        return dropped;
    }
    m3SortKeyed(scratch->keyed, found);
    for (int32_t i = 0; i < found; ++i) {
        addPair(dynamics, scratch->keyed[i].key);
    }
    return 0;
}
