#include "dynamics/solver/solver.h"

#include "dynamics/dynamics.h"
#include "dynamics/joints/steady.h"
#include "dynamics/solver/schedule.h"
#include "dynamics/spin.h"

// The least work, in bodies and in manifolds, that is worth handing to another worker.
enum {
    BODY_GRAIN = 128,
    MANIFOLD_GRAIN = 64
};

// The manifolds for each body that a dense pile of rubble comes to. Small worlds get the room of a
// larger one, since their bodies may well be made of many shapes.
enum {
    PILE_MANIFOLDS = 11,
    FEWEST_BODIES = 1024
};

// In bodies.
#define LOOK_AHEAD 4

// A substep's gain in speed is held to this. The caps then keep only its direction anyway.
#define GAIN_LIMIT (100.0f * M3_SPEED_LIMIT)

// A joint's locks are as stiff as the substep lets them be, up to this frequency.
#define MOST_JOINT_HERTZ 480.0f
#define JOINT_DAMPING_RATIO 2.0f

// Enough for any step, with rows folded; and for whole ones in a pile of all the bodies.
static size_t arenaBytesFor(size_t bodies, size_t lanes, size_t joints) {
    size_t inPile = PILE_MANIFOLDS * (bodies > FEWEST_BODIES ? bodies : FEWEST_BODIES);
    size_t whole =
        (inPile < lanes ? inPile : lanes) * (M3_ROW_WORDS * sizeof(float) + sizeof(m3Source));
    size_t folded = m3FoldedBytes(lanes, lanes, joints);
    return whole > folded ? whole : folded;
}

m3Solver* m3Solver_Reserve(m3Memory* memory, int32_t bodies, int32_t pairs, int32_t manifolds,
                           int32_t joints) {
    m3Solver* solver = m3Reserve(memory, 1, sizeof *solver);
    if (!solver) {
        return NULL;
    }
    size_t records = ((size_t)bodies + M3_FIRST_BODY_RECORD + M3_MOST_LANES) & ~(size_t)1;
    size_t lanes = (size_t)manifolds + (size_t)M3_BUCKET_COUNT * M3_MOST_LANES;
    M3_RESERVE(memory, solver->records, records);
    solver->arenaBytes = arenaBytesFor((size_t)bodies, lanes, (size_t)joints);
    if (M3_RESERVE(memory, solver->velocities,
                   records + solver->arenaBytes / sizeof(m3Velocity) + 1)) {
        solver->arena = solver->velocities + records;
        m3Lend(memory, solver->arena, solver->arenaBytes);
    }
    M3_RESERVE(memory, solver->unpushed, records);
    M3_RESERVE(memory, solver->moves, records);
    M3_RESERVE(memory, solver->gains, records);
    M3_RESERVE(memory, solver->drags, records);
    M3_RESERVE(memory, solver->responses, records);
    M3_RESERVE(memory, solver->progress, records);
    M3_RESERVE(memory, solver->nextCopies, records);
    M3_RESERVE(memory, solver->hubs, records);
    M3_RESERVE(memory, solver->links, pairs);
    M3_RESERVE(memory, solver->linkBuckets, pairs);
    M3_RESERVE(memory, solver->rowPoints, lanes);
    M3_RESERVE(memory, solver->rowExtras, lanes);
    m3JointSchedule_Reserve(&solver->joints, memory, joints);
    return solver;
}

// Null if this machine lacks the back end.
static const m3Kernels* kernelsOf(m3Simd simd) {
    switch (simd) {
    case m3_simdScalar:
        return &m3_scalarKernels;
#if defined(__x86_64__)
    case m3_simdSse2:
        return &m3_sse2Kernels;
    case m3_simdAvx2:
        return __builtin_cpu_supports("avx2") ? &m3_avx2Kernels : NULL;
#elif defined(__aarch64__)
    case m3_simdNeon:
        return &m3_neonKernels;
#endif
    default:
        return NULL;
    }
}

m3Simd m3ResolveSimd(m3Simd requested) {
    if (requested != m3_simdAuto) {
        return kernelsOf(requested) ? requested : m3_simdAuto;
    }
    if (kernelsOf(m3_simdAvx2)) {
        return m3_simdAvx2;
    }
    if (kernelsOf(m3_simdSse2)) {
        return m3_simdSse2;
    }
    return kernelsOf(m3_simdNeon) ? m3_simdNeon : m3_simdScalar;
}

// One implicit Euler substep of x'' + 2 zeta omega x' + omega^2 x = 0 (Catto, "Solver2D", 2024).
static m3Softness soften(float hertz, float zeta, float h) {
    float omega = 2.0f * M3_PI * hertz;
    if (omega == 0.0f) {
        return (m3Softness){0.0f, 1.0f};
    }
    float damping = 2.0f * zeta + h * omega, stiffness = h * omega * damping;
    return (m3Softness){omega / m3Max(damping, FLT_MIN), stiffness / (1.0f + stiffness)};
}

static void startRecord(m3Solver* solver, int32_t record, m3Velocity velocity, m3Quat rotation) {
    solver->velocities[record] = solver->unpushed[record] = solver->moves[record] = velocity;
    solver->progress[record] = (m3Progress){.rotation = rotation};
    solver->nextCopies[record] = 0;
}

// For a body that nothing slows or pushes.
static void makeUnyielding(m3Solver* solver, int32_t record, m3Quat rotation) {
    solver->gains[record] = (m3Velocity){0};
    solver->drags[record] = (m3Velocity){.linear = m3Splat(1.0f), .angular = m3Splat(1.0f)};
    solver->responses[record] = (m3Response){.maxLinearSpeed = 2.0f * M3_KINEMATIC_SPEED_LIMIT,
                                             .maxAngularSpeed = 2.0f * M3_SPEED_LIMIT,
                                             .rotation = rotation};
}

static m3Velocity gainOf(const m3Body* body, m3Vec3 gravity, float h) {
    m3Vec3 fall =
        m3Unlocked(m3Scale(h * body->gravityScale, gravity), body->locks / m3_lockLinearX);
    m3Velocity gain = {.linear = m3ClampLength(fall, GAIN_LIMIT)};
    if (!m3IsZero(body->force) || !m3IsZero(body->torque)) {
        m3Body falling = *body;
        falling.linearVelocity = fall;
        falling.angularVelocity = M3_ZERO_VEC3;
        m3Motion sum = m3MotionAfterImpulse(&falling, m3Scale(h, body->force), M3_ZERO_VEC3,
                                            m3Scale(h, body->torque));
        gain.linear = m3HoldLength(sum.linear, GAIN_LIMIT);
        gain.angular = m3HoldLength(sum.angular, GAIN_LIMIT);
    }
    return gain;
}

// Two hops down the joints of the bodies that are soon to be loaded, each a cache miss.
static inline __attribute__((always_inline)) void prefetchJoints(const m3Dynamics* dynamics,
                                                                 const int32_t* slots) {
    const m3Joints* joints = &dynamics->joints;
    int32_t first = dynamics->bodies[slots[LOOK_AHEAD]].firstJointEnd;
    int32_t second = dynamics->bodies[slots[LOOK_AHEAD / 2]].firstJointEnd;
    second = second == M3_NONE ? M3_NONE : m3NextEnd(joints, second);
    __builtin_prefetch(&joints->joints[m3MaxInt(first, 0) >> 1]);
    __builtin_prefetch(&joints->joints[m3MaxInt(second, 0) >> 1]);
}

static void loadBodies(int32_t begin, int32_t end, void* context) {
    const m3Dynamics* dynamics = context;
    const m3Settings* settings = &dynamics->settings;
    m3Solver* solver = dynamics->solver;
    const float h = solver->h;
    for (int32_t i = begin; i < end; ++i) {
        int32_t slot = dynamics->scratch.activeBodies[i], record = M3_FIRST_BODY_RECORD + i;
        const m3Body* body = &dynamics->bodies[slot];
        solver->records[M3_FIRST_BODY_RECORD + slot] = record;
        m3Velocity velocity = {.linear = body->linearVelocity, .angular = body->angularVelocity};
        if (body->hasTarget) {
            m3VelocitiesToTarget(body, solver->dt, &velocity.linear, &velocity.angular);
        }
        startRecord(solver, record, velocity, body->rotation);
        if (body->type != m3_dynamicBody) {
            makeUnyielding(solver, record, body->rotation);
            continue;
        }
        m3Body steadied;
        if (body->jointCount > 0) {
            if (i + LOOK_AHEAD < end) {
                prefetchJoints(dynamics, dynamics->scratch.activeBodies + i);
            }
            body = m3SteadyBody(dynamics, body, h, &steadied);
        }
        m3Mat3 inertia = m3InverseInertiaOf(body);
        solver->gains[record] = gainOf(body, settings->gravity, h);
        solver->drags[record] =
            (m3Velocity){.linear = m3Splat(1.0f / (1.0f + h * body->linearDamping)),
                         .angular = m3Splat(1.0f / (1.0f + h * body->angularDamping))};
        solver->responses[record] =
            (m3Response){.inverseMass = m3InverseMassOf(body),
                         .inverseMoments = {inertia.cx.x, inertia.cy.y, inertia.cz.z},
                         .inverseProducts = {inertia.cy.z, inertia.cx.z, inertia.cx.y},
                         .maxLinearSpeed = settings->maxLinearSpeed,
                         .maxAngularSpeed =
                             body->enableFastRotation ? M3_SPEED_LIMIT : settings->maxAngularSpeed,
                         .rotation = body->rotation};
    }
}

static void loadStillRecords(m3Solver* solver, int32_t begin, int32_t end) {
    for (int32_t record = begin; record < end; ++record) {
        startRecord(solver, record, (m3Velocity){0}, M3_IDENTITY_QUAT);
        makeUnyielding(solver, record, M3_IDENTITY_QUAT);
    }
}

static void load(m3Dynamics* dynamics, m3Crew* crew, float dt, int32_t substeps) {
    const m3Settings* settings = &dynamics->settings;
    m3Solver* solver = dynamics->solver;
    solver->dynamics = dynamics;
    solver->manifolds = dynamics->manifolds;
    solver->forces = dynamics->forces;
    solver->dt = dt;
    solver->h = dt / (float)substeps;
    solver->pushSpeed = settings->contactPushSpeed;
    solver->restitutionThreshold = settings->restitutionThreshold;
    solver->anyBounces = false;

    // A spring needs several substeps to a period, or the stack that it holds shakes.
    float hertz = m3Min(settings->contactHertz, 0.125f / solver->h);
    solver->softness = soften(hertz, settings->contactDampingRatio, solver->h);
    solver->staticSoftness = soften(2.0f * hertz, settings->contactDampingRatio, solver->h);
    solver->jointSoftness =
        soften(m3Min(MOST_JOINT_HERTZ, 0.25f / solver->h), JOINT_DAMPING_RATIO, solver->h);

    int32_t bodyEnd = M3_FIRST_BODY_RECORD + dynamics->scratch.activeBodyCount;
    solver->recordCount = (bodyEnd + M3_MOST_LANES - 1) & -M3_MOST_LANES;
    solver->records[M3_STATIC_RECORD] = M3_STATIC_RECORD;
    solver->records[M3_RESTING_RECORD] = M3_RESTING_RECORD;
    loadStillRecords(solver, 0, M3_FIRST_BODY_RECORD);
    loadStillRecords(solver, bodyEnd, solver->recordCount);
    m3Crew_For(crew, dynamics->scratch.activeBodyCount, BODY_GRAIN, loadBodies, dynamics);
}

typedef struct Sweeper {
    m3Solver* solver;
    m3Crew* crew;
    int32_t laneCount;
} Sweeper;

static void sweepBodies(const Sweeper* sweeper, m3RangeFn* kernel) {
    m3Crew_For(sweeper->crew, sweeper->solver->recordCount, 4 * BODY_GRAIN, kernel,
               &(m3Pass){.solver = sweeper->solver});
}

// A colour's joints and manifolds share no body, so they are handed out as one range.
typedef struct ColourPass {
    m3Pass pass;
    m3RangeFn *jointKernel, *rowKernel;
    int32_t batchCount;
} ColourPass;

static void sweepColour(int32_t begin, int32_t end, void* context) {
    ColourPass* colour = context;
    const int32_t batches = colour->batchCount;
    if (begin < batches) {
        colour->jointKernel(begin, m3MinInt(end, batches), &colour->pass);
    }
    if (end > batches) {
        colour->rowKernel(m3MaxInt(begin - batches, 0), end - batches, &colour->pass);
    }
}

static void sweepColours(const Sweeper* sweeper, m3RangeFn* jointKernel, m3RangeFn* rowKernel) {
    m3Solver* solver = sweeper->solver;
    for (int32_t colour = 0; colour < M3_COLOUR_COUNT; ++colour) {
        int32_t begin = solver->bucketStarts[m3Bucket(colour, 1)];
        int32_t end = solver->bucketStarts[m3Bucket(colour + 1, 1)];
        int32_t batches =
            solver->joints.colourStarts[colour + 1] - solver->joints.colourStarts[colour];
        if (begin == end && batches == 0) {
            continue;
        }
        ColourPass pass = {
            {solver, colour, begin / sweeper->laneCount}, jointKernel, rowKernel, batches};
        m3Crew_For(sweeper->crew, batches + (end - begin) / sweeper->laneCount,
                   MANIFOLD_GRAIN / sweeper->laneCount, sweepColour, &pass);
        if (colour == M3_SHARED_COLOUR) {
            m3Crew_For(sweeper->crew, solver->hubCount, 4 * BODY_GRAIN, m3MergeCopies, solver);
        }
    }
}

void m3Solve(m3Dynamics* dynamics, m3Crew* crew, m3Simd simd, float dt, int32_t substeps) {
    const m3Kernels* kernels = kernelsOf(simd);
    m3Solver* solver = dynamics->solver;
    const Sweeper sweeper = {solver, crew, kernels->laneCount};
    load(dynamics, crew, dt, substeps);
    m3DealJoints(dynamics, kernels->laneCount);
    m3Schedule(dynamics, crew, kernels->laneCount);

    for (int32_t substep = 0; substep < substeps; ++substep) {
        solver->isLastSubstep = substep == substeps - 1;
        sweepBodies(&sweeper, kernels->accelerate);
        if (substep == 0) {
            sweepColours(&sweeper, kernels->prepareJoints, kernels->prepare);
        }
        sweepColours(&sweeper, kernels->pushJoints, kernels->push);
        sweepBodies(&sweeper, kernels->advance);
        sweepColours(&sweeper, kernels->relaxJoints, kernels->relax);
    }
    if (solver->anyBounces) {
        sweepColours(&sweeper, kernels->idleJoints, kernels->bounce);
    }
    m3Crew_For(crew, solver->bucketStarts[M3_BUCKET_COUNT] / kernels->laneCount,
               4 * MANIFOLD_GRAIN / kernels->laneCount, kernels->save, &(m3Pass){.solver = solver});
}
