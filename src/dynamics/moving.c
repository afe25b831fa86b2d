#include "dynamics/moving.h"

void m3MarkMoving(m3Dynamics* dynamics) {
    m3MarkEach(dynamics->bodySlots.marks, &dynamics->activeBodies);
    m3MarkEach(dynamics->contactSlots.marks, &dynamics->activeContacts);
    m3MarkEach(dynamics->contactSlots.marks, &dynamics->sensorContacts);
    m3MarkEach(dynamics->joints.slots.marks, &dynamics->joints.active);
}

void m3MarkSpareManifolds(m3Dynamics* dynamics) {
    const m3Slots* slots = &dynamics->contactSlots;
    for (int32_t slot = 0; m3Bitset_Next(&slots->marks->unsaved.items, &slot); ++slot) {
        const m3Contact* contact = &dynamics->contacts[slot];
        int32_t count = m3Slots_IsLive(slots, slot) ? contact->manifoldCount : 0;
        for (int32_t i = 1; i < count; ++i) {
            m3TouchSpare(dynamics, contact->spares[i - 1]);
        }
    }
}
