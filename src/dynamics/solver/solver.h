// The soft-step solver: its scratch, and the order of its passes. See docs/architecture.md.
//
// It works on records of the active bodies, and on rows: manifolds of one bucket, side by side in
// SIMD lanes. Nothing in it lasts past the step.
#pragma once

#include "core/crew.h"
#include "core/memory.h"
#include "dynamics/colours.h"
#include "dynamics/contact.h"
#include "dynamics/solver/joint_schedule.h"

enum {
    M3_MOST_LANES = 8,
    M3_ROW_WORDS = 78,  // for each lane
    M3_TAIL_WORDS = 21, // of those, what a folded row keeps; see row_frame.h

    // The first body records stand for every static body, and for every kinematic one at rest.
    M3_STATIC_RECORD = 0,
    M3_RESTING_RECORD = 1,
    M3_FIRST_BODY_RECORD = M3_MOST_LANES,

    M3_SCHEDULE_CHUNKS = 32,
};

typedef struct m3Velocity {
    _Alignas(32) m3Vec3 linear;
    _Alignas(16) m3Vec3 angular;
} m3Velocity;

// In the world's axes, and fixed for the step.
typedef struct m3Response {
    _Alignas(64) m3Vec3 inverseMass;
    float maxLinearSpeed;
    m3Vec3 inverseMoments; // xx, yy, zz
    float maxAngularSpeed;
    m3Vec3 inverseProducts; // yz, xz, xy
    float copyCount;        // in the shared colour
    m3Quat rotation;        // when the step began
} m3Response;

typedef struct m3Progress {
    _Alignas(32) m3Vec3 shift; // of the centre of mass, since the step began
    _Alignas(16) m3Quat rotation;
} m3Progress;

// What the narrow phase tells the solver of an active contact.
typedef struct m3Link {
    _Alignas(32) m3Vec3 offset; // from A's centre to B's, in the world; zero for a static A
    int32_t bodyA;              // an index into m3Solver.records
    m3Vec3 drift;               // of B's centre, in A's axes, since the manifolds were made
    int32_t bodyB;
} m3Link;

// In m3Solver.linkBuckets, beside the buckets proper.
enum {
    M3_NO_MANIFOLD = 254,
    M3_SEE_CONTACT = 255
};

// The bits of m3Solver.rowExtras: what some lane of a row has, and most rows are spared.
enum {
    M3_ROW_BOUNCES = 1,
    M3_ROW_ROLLS = 2
};

// What fills a lane.
typedef struct m3Source {
    int32_t manifold, link;
} m3Source;

// Where a lane of the shared colour leaves the velocities of A and of B.
typedef struct m3Copies {
    int32_t records[2];
} m3Copies;

// A body with manifolds in the shared colour. Its copies lie side by side.
typedef struct m3Hub {
    int32_t record, firstCopy, copyCount;
} m3Hub;

// A spring and a damper as one implicit substep sees them.
typedef struct m3Softness {
    float biasRate;  // the speed asked for each metre of overlap
    float massScale; // the share of a rigid impulse that it gives
} m3Softness;

typedef struct m3Solver {
    // The record of the body in slot s is records[M3_FIRST_BODY_RECORD + s]. The entries before
    // those name themselves.
    int32_t* records;

    // By record.
    m3Velocity* velocities; // the arena follows the bodies', and starts with their copies
    m3Velocity* unpushed;   // what they would be had no contact acted in this substep
    m3Velocity* moves;      // what the last substep moved at; before that, what the step began with
    m3Velocity *gains, *drags; // a substep makes (velocity + gain) * drag of a free body
    m3Response* responses;
    m3Progress* progress;
    int32_t* nextCopies;
    int32_t recordCount; // padded to whole lanes

    // By active contact.
    m3Link* links;
    uint8_t* linkBuckets;

    // Each step divides it among the shared colour's velocities, `rows`, `tails`, `sources` and
    // `copies`. Outside m3Solve it is on loan.
    m3Velocity* arena;
    size_t arenaBytes;

    // By lane, bucket after bucket.
    m3Source* sources;
    m3Copies* copies; // from the first lane of the shared colour
    int32_t bucketStarts[M3_BUCKET_COUNT + 1];
    int32_t chunkCursors[M3_SCHEDULE_CHUNKS][M3_BUCKET_COUNT];
    m3Hub* hubs;
    int32_t hubCount;

    // By row.
    float *rows, *tails; // the whole ones, and the rest
    int32_t wholeRowCount;
    uint8_t* rowPoints;
    uint8_t* rowExtras;
    _Atomic bool anyBounces;

    m3JointSchedule joints;

    const m3Dynamics* dynamics;
    m3Manifold* manifolds;
    m3Forces* forces;
    bool isLastSubstep;
    float dt, h; // of the step, and of a substep
    m3Softness softness, staticSoftness, jointSoftness;
    float pushSpeed, restitutionThreshold;
} m3Solver;

// The context of a kernel. Its range counts rows from `firstRow`, the colour's batches of joints,
// or body records.
typedef struct m3Pass {
    m3Solver* solver;
    int32_t colour, firstRow;
} m3Pass;

typedef struct m3Kernels {
    int32_t laneCount;
    m3RangeFn *accelerate, *advance;                   // on bodies
    m3RangeFn *prepare, *push, *relax, *bounce, *save; // on rows
    m3RangeFn *prepareJoints, *pushJoints, *relaxJoints, *idleJoints;
} m3Kernels;

extern const m3Kernels m3_scalarKernels, m3_sse2Kernels, m3_avx2Kernels, m3_neonKernels;

// Lends its arena: what borrows from `memory` after this loses its contents in every m3Solve.
m3Solver* m3Solver_Reserve(m3Memory* memory, int32_t bodies, int32_t pairs, int32_t manifolds,
                           int32_t joints);

// Leaves each active body's new velocity and its progress in its record, and the forces in the
// manifolds and joints.
void m3Solve(m3Dynamics* dynamics, m3Crew* crew, m3Simd simd, float dt, int32_t substeps);
