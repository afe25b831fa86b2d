// Dealing the active joints into lanes.
//
// A batch is up to one row of joints that have the same colour and layout, so every lane takes the
// same steps, and none has to be masked. As with manifolds, the last is repeated to fill the row.
// The deal is kept for as long as the active joints stay as they are.
#pragma once

#include "core/sort.h"
#include "dynamics/colours.h"
#include "dynamics/joints/joint.h"

enum {
    M3_JOINT_ROW_WORDS = 116 // for each lane
};

typedef struct m3JointBatch {
    m3JointLayout layout;
    bool moves[2];        // whether each side is dynamic
    int32_t first, count; // in the order
} m3JointBatch;

typedef struct m3JointSchedule {
    m3Keyed* order; // each value is a slot
    m3JointBatch* batches;
    int32_t colourStarts[M3_COLOUR_COUNT + 1]; // among the batches
    int32_t sharedStart, sharedEnd;            // in the order
    int32_t* copies;                           // two for each of the shared colour; see m3Copies
    float* rows;                               // by batch
    _Atomic bool anyBroke;
} m3JointSchedule;

void m3JointSchedule_Reserve(m3JointSchedule* schedule, m3Memory* memory, int32_t joints);

void m3DealJoints(m3Dynamics* dynamics, int32_t laneCount);
