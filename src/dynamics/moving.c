#include "dynamics/moving.h"

static void markFirsts(const m3Dynamics* dynamics, m3ManifoldMarks marks,
                       const m3Bitset* contacts) {
    m3MarkSet* unsaved = &marks.firsts->unsaved;
    for (int32_t word = 0; unsaved->isWatched && m3Bitset_NextWord(contacts, &word); ++word) {
        uint64_t bits =
            contacts->words[word] & m3Bitset_Window(&dynamics->contactsWithManifolds, 64 * word);
        if (bits) {
            m3Bitset_AddWord(&unsaved->items, word, bits);
        }
    }
}

// Those of each contact whose first is marked.
static void markSpares(const m3Dynamics* dynamics, m3ManifoldMarks marks) {
    for (int32_t slot = 0; m3Bitset_Next(&marks.firsts->unsaved.items, &slot); ++slot) {
        const m3Contact* contact = &dynamics->contacts[slot];
        bool hasAny = m3Bitset_Has(&dynamics->contactsWithManifolds, slot);
        for (int32_t i = 1; hasAny && i < contact->manifoldCount; ++i) {
            m3Mark(marks.spares, contact->spares[i - 1] - dynamics->contactSlots.capacity);
        }
    }
}

void m3MarkMoving(m3Dynamics* dynamics) {
    m3MarkEach(dynamics->bodySlots.marks, &dynamics->activeBodies);
    m3MarkEach(dynamics->contactSlots.marks, &dynamics->sensorContacts);
    m3MarkEach(dynamics->joints.slots.marks, &dynamics->joints.active);
    markFirsts(dynamics, dynamics->forceMarks, &dynamics->activeContacts);
}

static int32_t countMembers(const m3Bitset* set) {
    int32_t count = 0;
    for (int32_t word = 0; m3Bitset_NextWord(set, &word); ++word) {
        count += __builtin_popcountll(set->words[word]);
    }
    return count;
}

void m3MarkManifolds(m3Dynamics* dynamics) {
    const m3Bitset* contacts = &dynamics->contactSlots.marks->unsaved.items;
    const m3ManifoldMarks forces = dynamics->forceMarks;
    markFirsts(dynamics, dynamics->manifoldMarks, contacts);
    markSpares(dynamics, dynamics->manifoldMarks);
    markFirsts(dynamics, forces, contacts);

    // To copy them all is then quicker than to ask each contact for its own.
    const int32_t spareCount = dynamics->spares.end - dynamics->contactSlots.capacity;
    if (4 * countMembers(&forces.firsts->unsaved.items) >= spareCount) {
        m3MarkSet_AddRange(&forces.spares->unsaved, 0, spareCount);
    } else {
        markSpares(dynamics, forces);
    }
}

void m3MarkManifoldSlot(const m3Dynamics* dynamics, int32_t slot) {
    const int32_t spare = slot - dynamics->contactSlots.capacity;
    if (spare < 0) {
        m3Mark(dynamics->manifoldMarks.firsts, slot);
        m3Mark(dynamics->forceMarks.firsts, slot);
    } else {
        m3Mark(dynamics->manifoldMarks.spares, spare);
        m3Mark(dynamics->forceMarks.spares, spare);
    }
}
