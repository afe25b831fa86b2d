#include "dynamics/moving.h"

static void markFirstManifolds(m3Dynamics* dynamics, const m3Bitset* contacts) {
    m3MarkSet* unsaved = &dynamics->manifoldMarks->unsaved;
    for (int32_t word = 0; unsaved->isWatched && m3Bitset_NextWord(contacts, &word); ++word) {
        uint64_t bits =
            contacts->words[word] & m3Bitset_Window(&dynamics->contactsWithManifolds, 64 * word);
        if (bits) {
            m3Bitset_AddWord(&unsaved->items, word, bits);
        }
    }
}

void m3MarkMoving(m3Dynamics* dynamics) {
    m3MarkEach(dynamics->bodySlots.marks, &dynamics->activeBodies);
    m3MarkEach(dynamics->contactSlots.marks, &dynamics->sensorContacts);
    m3MarkEach(dynamics->joints.slots.marks, &dynamics->joints.active);
    markFirstManifolds(dynamics, &dynamics->activeContacts);
}

static int32_t countMembers(const m3Bitset* set) {
    int32_t count = 0;
    for (int32_t word = 0; m3Bitset_NextWord(set, &word); ++word) {
        count += __builtin_popcountll(set->words[word]);
    }
    return count;
}

void m3MarkManifolds(m3Dynamics* dynamics) {
    markFirstManifolds(dynamics, &dynamics->contactSlots.marks->unsaved.items);
    const m3Bitset* unsaved = &dynamics->manifoldMarks->unsaved.items;
    const int32_t spareCount = dynamics->spares.end - dynamics->contactSlots.capacity;

    // To copy them all is then quicker than to ask each contact for its own.
    if (2 * countMembers(unsaved) >= spareCount) {
        m3MarkSet_AddRange(&dynamics->spares.marks->unsaved, 0, spareCount);
        return;
    }
    for (int32_t slot = 0; m3Bitset_Next(unsaved, &slot); ++slot) {
        const m3Contact* contact = &dynamics->contacts[slot];
        bool hasAny = m3Bitset_Has(&dynamics->contactsWithManifolds, slot);
        for (int32_t i = 1; hasAny && i < contact->manifoldCount; ++i) {
            m3TouchSpare(dynamics, contact->spares[i - 1]);
        }
    }
}
