// A world's checkpoints: images of its state's memory.
//
// An image can go back only into the state that it was taken of. So a state that a restore or a
// tape replaces is kept for as long as it has checkpoints, and becomes the world's again with them.
#pragma once

#include "core/image.h"

typedef struct m3KeptImage {
    uint64_t serial;
    struct m3State* state;
    m3Image* image;
} m3KeptImage;

typedef struct m3Checkpoints {
    m3PageStore store;
    m3KeptImage* kept; // by serial
    size_t count, capacity;
    uint64_t lastSerial;
    size_t retiredBytes; // reserved by the states that only checkpoints keep
} m3Checkpoints;

// Destroys a state that is no longer the world's, unless it has checkpoints. Null is ignored.
void m3RetireState(m3World* world, struct m3State* state);

void m3ReleaseCheckpoints(m3World* world);

// Brings the marks up to date, for a checkpoint or a rollback.
void m3GatherMarks(struct m3State* state);
