// What a restore does not bring back. A snapshot does not hold these things; a checkpoint is a copy
// of memory, and has to forget them.
#include "world/world.h"

void m3ForgetEvents(m3State* state) {
    m3Events* events = &state->dynamics.events;
    events->touchCount = events->firstSensorTouch = events->endingCount = 0;
    events->hitCount = events->moveCount = 0;
    state->dynamics.joints.eventCount = 0;
    state->destruction.stress.eventCount = 0;
    state->systems.vehicles.eventCount = state->systems.vehicles.reportedCount = 0;
    m3ForgetFragmentEvents(&state->destruction.fragments);
}
