#include "dynamics/dynamics.h"
#include "dynamics/solver/solver.h"

// At worst no two joints are alike, and each has a row to itself.
void m3JointSchedule_Reserve(m3JointSchedule* schedule, m3Memory* memory, int32_t joints) {
    M3_RESERVE(memory, schedule->order, joints);
    M3_RESERVE(memory, schedule->batches, joints);
    M3_RESERVE(memory, schedule->copies, 2 * (size_t)joints);
    M3_RESERVE(memory, schedule->rows, (size_t)joints * M3_MOST_LANES * M3_JOINT_ROW_WORDS);
}

static m3JointBatch batchOf(const m3Dynamics* dynamics, const m3Joint* joint, int32_t first) {
    return (m3JointBatch){.layout = joint->layout,
                          .moves = {dynamics->bodies[joint->bodies[0]].type == m3_dynamicBody,
                                    dynamics->bodies[joint->bodies[1]].type == m3_dynamicBody},
                          .first = first};
}

// Equal for joints that can share a batch, and ascending with the colour.
static uint64_t keyOf(const m3Dynamics* dynamics, const m3Joint* joint) {
    const m3JointBatch batch = batchOf(dynamics, joint, 0);
    const m3JointLayout* layout = &batch.layout;
    const int32_t flags =
        layout->twistAxis << 3 | layout->isBreakable << 2 | batch.moves[0] << 1 | batch.moves[1];
    const uint8_t bytes[] = {joint->colour,   layout->type,   layout->locked, layout->limited,
                             layout->motored, layout->sprung, layout->served, (uint8_t)flags};
    uint64_t key = 0;
    for (size_t i = 0; i < sizeof bytes; ++i) {
        key = key << 8 | bytes[i];
    }
    return key;
}

void m3DealJoints(m3Dynamics* dynamics, int32_t laneCount) {
    m3Joints* joints = &dynamics->joints;
    m3JointSchedule* schedule = &dynamics->solver->joints;
    schedule->anyBroke = false;
    if (!joints->hasChanged) {
        return;
    }
    joints->hasChanged = false;

    m3Keyed* order = schedule->order;
    int32_t count = 0;
    for (int32_t slot = 0; m3Bitset_Next(&joints->active, &slot); ++slot) {
        order[count++] = (m3Keyed){keyOf(dynamics, &joints->joints[slot]), slot};
    }
    m3SortKeyed(order, count);

    int32_t next = 0, batchCount = 0;
    for (int32_t colour = 0; colour < M3_COLOUR_COUNT; ++colour) {
        const int32_t start = next;
        schedule->colourStarts[colour] = batchCount;
        while (next < count && joints->joints[order[next].value].colour == colour) {
            m3JointBatch batch = batchOf(dynamics, &joints->joints[order[next].value], next);
            while (next < count && batch.count < laneCount &&
                   order[next].key == order[batch.first].key) {
                batch.count += 1;
                next += 1;
            }
            schedule->batches[batchCount++] = batch;
        }
        if (colour == M3_SHARED_COLOUR) {
            schedule->sharedStart = start;
            schedule->sharedEnd = next;
        }
    }
    schedule->colourStarts[M3_COLOUR_COUNT] = batchCount;
}
