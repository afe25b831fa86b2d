// A counting sort by bucket, over chunks of the active contacts that workers take.
#include "dynamics/solver/schedule.h"

#include <string.h>

#include "dynamics/dynamics.h"

enum {
    LEAST_CHUNK = 1024,
    FIRST_SHARED_BUCKET = 4 * M3_SHARED_COLOUR
};

typedef struct Deal {
    const m3Dynamics* dynamics;
    int32_t chunkSize;
    bool isCounting; // or else filling
} Deal;

static inline void place(const Deal* deal, int32_t* cursor, m3Source source) {
    if (!deal->isCounting) {
        deal->dynamics->solver->sources[*cursor] = source;
    }
    *cursor += 1;
}

static void dealChunks(int32_t begin, int32_t end, void* context) {
    const Deal deal = *(const Deal*)context;
    const m3Scratch* scratch = &deal.dynamics->scratch;
    m3Solver* solver = deal.dynamics->solver;
    for (int32_t chunk = begin; chunk < end; ++chunk) {
        int32_t* cursors = solver->chunkCursors[chunk];
        if (deal.isCounting) {
            memset(cursors, 0, sizeof solver->chunkCursors[chunk]);
        }
        int32_t last = m3MinInt((chunk + 1) * deal.chunkSize, scratch->activeContactCount);
        for (int32_t link = chunk * deal.chunkSize; link < last; ++link) {
            int32_t bucket = solver->linkBuckets[link], slot = scratch->activeContacts[link];
            if (bucket < M3_BUCKET_COUNT) {
                place(&deal, &cursors[bucket], (m3Source){slot, link});
            } else if (bucket == M3_SEE_CONTACT) {
                const m3Contact* contact = &deal.dynamics->contacts[slot];
                for (int32_t i = 0; i < contact->manifoldCount; ++i) {
                    place(&deal, &cursors[contact->buckets[i]],
                          (m3Source){m3ManifoldSlot(contact, slot, i), link});
                }
            }
        }
    }
}

// Turns the counts into cursors, and notes where each bucket's manifolds end.
static void layOut(m3Solver* solver, int32_t chunkCount, int32_t laneCount, int32_t* ends) {
    int32_t lane = 0;
    for (int32_t bucket = 0; bucket < M3_BUCKET_COUNT; ++bucket) {
        solver->bucketStarts[bucket] = lane;
        for (int32_t chunk = 0; chunk < chunkCount; ++chunk) {
            int32_t count = solver->chunkCursors[chunk][bucket];
            solver->chunkCursors[chunk][bucket] = lane;
            lane += count;
        }
        ends[bucket] = lane;
        lane = (lane + laneCount - 1) & -laneCount;
    }
    solver->bucketStarts[M3_BUCKET_COUNT] = lane;
}

size_t m3FoldedBytes(size_t lanes, size_t sharedLanes, size_t sharedJoints) {
    return 2 * (sharedLanes + sharedJoints) * sizeof(m3Velocity) + sharedLanes * sizeof(m3Copies) +
           lanes * (M3_TAIL_WORDS * sizeof(float) + sizeof(m3Source));
}

// As many rows are whole as there is room for.
static void divideArena(m3Solver* solver, int32_t laneCount) {
    const int32_t* starts = solver->bucketStarts;
    size_t lanes = (size_t)starts[M3_BUCKET_COUNT];
    size_t shared = (size_t)(starts[FIRST_SHARED_BUCKET + 4] - starts[FIRST_SHARED_BUCKET]);
    size_t joints = (size_t)(solver->joints.sharedEnd - solver->joints.sharedStart);
    size_t whole = (solver->arenaBytes - m3FoldedBytes(lanes, shared, joints)) /
                   ((M3_ROW_WORDS - M3_TAIL_WORDS) * sizeof(float));
    solver->wholeRowCount = (int32_t)(whole < lanes ? whole : lanes) / laneCount;
    whole = (size_t)solver->wholeRowCount * (size_t)laneCount;

    solver->rows = (float*)(solver->arena + 2 * (shared + joints));
    solver->tails = solver->rows + whole * M3_ROW_WORDS;
    solver->sources = (m3Source*)(solver->tails + (lanes - whole) * M3_TAIL_WORDS);
    solver->copies = (m3Copies*)(solver->sources + lanes);
}

static int32_t recordOf(const m3Solver* solver, int32_t lane, int32_t side) {
    const m3Link* link = &solver->links[solver->sources[lane].link];
    return solver->records[side == 0 ? link->bodyA : link->bodyB];
}

// Of the shared colour's joints, two ends to each; M3_NONE for a body that is not dynamic.
static int32_t recordOfJointEnd(const m3Dynamics* dynamics, int32_t end) {
    const m3JointSchedule* schedule = &dynamics->solver->joints;
    int32_t slot = schedule->order[schedule->sharedStart + end / 2].value;
    int32_t body = dynamics->joints.joints[slot].bodies[end % 2];
    return dynamics->bodies[body].type == m3_dynamicBody
               ? dynamics->solver->records[M3_FIRST_BODY_RECORD + body]
               : M3_NONE;
}

static void countCopy(m3Solver* solver, int32_t record) {
    if (record != M3_NONE && solver->nextCopies[record]++ == 0) {
        solver->hubs[solver->hubCount++].record = record;
    }
}

// A body's copies are laid out in the order of their pairs, and then of their joints, which fixes
// the order of their sum.
static void assignCopies(const m3Dynamics* dynamics, const int32_t* ends) {
    m3Solver* solver = dynamics->solver;
    m3Keyed* lanes = dynamics->scratch.keyed;
    int32_t count = 0;
    solver->hubCount = 0;
    for (int32_t bucket = FIRST_SHARED_BUCKET; bucket < FIRST_SHARED_BUCKET + 4; ++bucket) {
        for (int32_t lane = solver->bucketStarts[bucket]; lane < ends[bucket]; ++lane) {
            int32_t slot = dynamics->scratch.activeContacts[solver->sources[lane].link];
            lanes[count++] = (m3Keyed){m3ContactKey(&dynamics->contacts[slot]), lane};
        }
    }
    m3SortKeyed(lanes, count);

    for (int32_t i = 0; i < 2 * count; ++i) {
        countCopy(solver, recordOf(solver, lanes[i / 2].value, i % 2));
    }
    const int32_t jointEnds = 2 * (solver->joints.sharedEnd - solver->joints.sharedStart);
    for (int32_t i = 0; i < jointEnds; ++i) {
        countCopy(solver, recordOfJointEnd(dynamics, i));
    }
    int32_t next = (int32_t)(solver->arena - solver->velocities);
    for (m3Hub* hub = solver->hubs; hub < solver->hubs + solver->hubCount; ++hub) {
        hub->firstCopy = next;
        hub->copyCount = solver->nextCopies[hub->record];
        solver->responses[hub->record].copyCount = (float)hub->copyCount;
        solver->nextCopies[hub->record] = next;
        next += hub->copyCount;
    }
    for (int32_t i = 0; i < 2 * count; ++i) {
        int32_t lane = lanes[i / 2].value;
        m3Copies* copies = &solver->copies[lane - solver->bucketStarts[FIRST_SHARED_BUCKET]];
        copies->records[i % 2] = solver->nextCopies[recordOf(solver, lane, i % 2)]++;
    }
    for (int32_t i = 0; i < jointEnds; ++i) {
        int32_t record = recordOfJointEnd(dynamics, i);
        solver->joints.copies[i] = record == M3_NONE ? M3_NONE : solver->nextCopies[record]++;
    }
}

static void fillRows(m3Solver* solver, int32_t bucket, int32_t end, int32_t laneCount) {
    int32_t start = solver->bucketStarts[bucket], next = solver->bucketStarts[bucket + 1];
    for (int32_t lane = end; lane < next; ++lane) {
        solver->sources[lane] = solver->sources[lane - 1];
        if (m3BucketColour(bucket) == M3_SHARED_COLOUR) {
            m3Copies* copies = &solver->copies[lane - solver->bucketStarts[FIRST_SHARED_BUCKET]];
            copies[0] = copies[-1];
        }
    }
    if (next > start) {
        memset(solver->rowPoints + start / laneCount, m3BucketPoints(bucket),
               (size_t)((next - start) / laneCount));
    }
}

void m3Schedule(m3Dynamics* dynamics, m3Crew* crew, int32_t laneCount) {
    int32_t linkCount = dynamics->scratch.activeContactCount;
    int32_t chunkSize = m3MaxInt(LEAST_CHUNK, linkCount / M3_SCHEDULE_CHUNKS + 1);
    int32_t chunkCount = (linkCount + chunkSize - 1) / chunkSize;
    int32_t ends[M3_BUCKET_COUNT];

    m3Crew_For(crew, chunkCount, 1, dealChunks, &(Deal){dynamics, chunkSize, true});
    layOut(dynamics->solver, chunkCount, laneCount, ends);
    divideArena(dynamics->solver, laneCount);
    m3Crew_For(crew, chunkCount, 1, dealChunks, &(Deal){dynamics, chunkSize, false});
    assignCopies(dynamics, ends);
    for (int32_t bucket = 0; bucket < M3_BUCKET_COUNT; ++bucket) {
        fillRows(dynamics->solver, bucket, ends[bucket], laneCount);
    }
}

void m3MergeCopies(int32_t begin, int32_t end, void* context) {
    const m3Solver* solver = context;
    for (const m3Hub* hub = solver->hubs + begin; hub < solver->hubs + end; ++hub) {
        m3Velocity* body = &solver->velocities[hub->record];
        m3Vec3 linear = M3_ZERO_VEC3, angular = M3_ZERO_VEC3;
        for (int32_t i = 0; i < hub->copyCount; ++i) {
            const m3Velocity* copy = &solver->velocities[hub->firstCopy + i];
            linear = m3Add(linear, m3Sub(copy->linear, body->linear));
            angular = m3Add(angular, m3Sub(copy->angular, body->angular));
        }
        body->linear = m3MulAdd(body->linear, 1.0f / (float)hub->copyCount, linear);
        body->angular = m3MulAdd(body->angular, 1.0f / (float)hub->copyCount, angular);
    }
}
