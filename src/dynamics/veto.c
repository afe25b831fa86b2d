#include "dynamics/veto.h"

#include "dynamics/dynamics.h"
#include "dynamics/manifold.h"
#include "dynamics/solver/solver.h"

// Lists the places of the touching active contacts in scratch.keyed, in the order of their pairs.
static int32_t listTouching(const m3Dynamics* dynamics, bool onlyOptedIn) {
    const m3Scratch* scratch = &dynamics->scratch;
    int32_t count = 0;
    for (int32_t link = 0; link < scratch->activeContactCount; ++link) {
        const m3Contact* contact = &dynamics->contacts[scratch->activeContacts[link]];
        if (contact->manifoldCount > 0 &&
            (!onlyOptedIn || dynamics->shapes[contact->shapes[0]].enablePreSolve ||
             dynamics->shapes[contact->shapes[1]].enablePreSolve)) {
            scratch->keyed[count++] = (m3Keyed){m3ContactKey(contact), link};
        }
    }
    m3SortKeyed(scratch->keyed, count);
    return count;
}

static void veto(m3Dynamics* dynamics, int32_t link) {
    int32_t slot = dynamics->scratch.activeContacts[link];
    m3Contact* contact = &dynamics->contacts[slot];
    m3Slots_Touch(&dynamics->contactSlots, slot);
    contact->isVetoed = true;
    dynamics->solver->linkBuckets[link] = M3_NO_MANIFOLD;
    for (int32_t i = 0; i < contact->manifoldCount; ++i) {
        m3ForgetForces(m3ForcesOf(dynamics, slot, i));
    }
}

static void askHost(m3Dynamics* dynamics, m3Vetoes* vetoes) {
    const m3Scratch* scratch = &dynamics->scratch;
    const int32_t count = listTouching(dynamics, true);

    // The callback may read the world, which may use the sorted list for its own ends.
    for (int32_t i = 0; i < count; ++i) {
        scratch->contactList[i] = scratch->keyed[i].value;
    }
    vetoes->shapes = scratch->vetoedShapes;
    vetoes->shapeCount = 0;
    for (int32_t i = 0; i < count; ++i) {
        int32_t slot = scratch->activeContacts[scratch->contactList[i]];
        m3ShapeId a = m3ShapeIdOf(dynamics, dynamics->contacts[slot].shapes[0]);
        m3ShapeId b = m3ShapeIdOf(dynamics, dynamics->contacts[slot].shapes[1]);
        m3WorldManifold deepest = m3PlaceManifold(dynamics, slot, 0);
        if (!vetoes->ask(a, b, deepest.anchor, deepest.normal, vetoes->context)) {
            veto(dynamics, scratch->contactList[i]);
            scratch->vetoedShapes[vetoes->shapeCount++] = a;
            scratch->vetoedShapes[vetoes->shapeCount++] = b;
        }
    }
}

static void followList(m3Dynamics* dynamics, const m3Vetoes* vetoes) {
    const m3Keyed* touching = dynamics->scratch.keyed;
    const int32_t count = listTouching(dynamics, false);
    for (int32_t i = 0; i < vetoes->shapeCount; i += 2) {
        uint64_t key = m3PairKey(vetoes->shapes[i].index1 - 1, vetoes->shapes[i + 1].index1 - 1);
        int32_t low = 0;
        for (int32_t high = count; low < high;) {
            int32_t middle = low + (high - low) / 2;
            if (touching[middle].key < key) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        if (low < count && touching[low].key == key) {
            veto(dynamics, touching[low].value);
        }
    }
}

void m3ApplyVetoes(m3Dynamics* dynamics, m3Vetoes* vetoes) {
    if (vetoes->ask) {
        askHost(dynamics, vetoes);
    } else {
        followList(dynamics, vetoes);
    }
}
