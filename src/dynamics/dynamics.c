#include "dynamics/dynamics.h"

#include "core/clock.h"
#include "dynamics/finalize.h"
#include "dynamics/narrow_phase.h"
#include "dynamics/sensors.h"
#include "dynamics/solver/solver.h"

static void reserveScratch(m3Dynamics* dynamics, m3Memory* memory,
                           m3DynamicsCapacities capacities) {
    m3Scratch* scratch = &dynamics->scratch;
    size_t before = memory->bytes;
    M3_RESERVE(memory, scratch->activeBodies, capacities.bodies);
    M3_RESERVE(memory, scratch->starts, capacities.bodies);
    M3_RESERVE(memory, scratch->outcomes, capacities.bodies);
    M3_RESERVE(memory, scratch->activeContacts, capacities.pairs);
    M3_RESERVE(memory, scratch->bodyList, capacities.bodies);
    M3_RESERVE(memory, scratch->vetoedShapes, 2 * capacities.pairs);
    M3_RESERVE(memory, scratch->bodyQueue, capacities.bodies);
    M3_RESERVE(memory, scratch->bodyParents, capacities.bodies);
    M3_RESERVE(memory, scratch->bodyMarks, capacities.bodies);
    M3_RESERVE(memory, scratch->shapeList, capacities.shapes);
    M3_RESERVE(memory, scratch->contactList, capacities.pairs);
    M3_RESERVE(memory, scratch->keyed,
               capacities.pairs + m3MaxInt(capacities.shapes, capacities.spareManifolds));
    dynamics->solver =
        m3Solver_Reserve(memory, capacities.bodies, capacities.pairs,
                         capacities.pairs + capacities.spareManifolds, capacities.joints);
    dynamics->scratchBytes = memory->bytes - before;
}

// An array by manifold slot, of which the pairs' part and the spare part each fill from their
// start.
static void* reserveByManifold(m3Dynamics* dynamics, m3Memory* memory, const char* name,
                               size_t itemSize, m3ManifoldMarks* marks) {
    const int32_t pairs = dynamics->spares.end, limit = dynamics->spares.limit;
    *marks =
        (m3ManifoldMarks){m3ReserveMarks(memory, pairs), m3ReserveMarks(memory, limit - pairs)};
    uint8_t* items = m3ReserveRegion(memory, (m3Region){.name = name,
                                                        .itemSize = itemSize,
                                                        .capacity = (size_t)limit,
                                                        .end = &dynamics->contactSlots.end,
                                                        .marks = marks->firsts});
    if (!memory->failed) {
        m3AddRegion(memory, (m3Region){.name = name,
                                       .items = items + (size_t)pairs * itemSize,
                                       .itemSize = itemSize,
                                       .capacity = (size_t)(limit - pairs),
                                       .end = &dynamics->spares.end,
                                       .bias = -pairs,
                                       .marks = marks->spares});
    }
    return items;
}

static void reserveManifolds(m3Dynamics* dynamics, m3Memory* memory,
                             m3DynamicsCapacities capacities) {
    m3SpareManifolds* spares = &dynamics->spares;
    dynamics->manifolds = reserveByManifold(dynamics, memory, "manifolds", sizeof(m3Manifold),
                                            &dynamics->manifoldMarks);
    dynamics->forces =
        reserveByManifold(dynamics, memory, "forces", sizeof(m3Forces), &dynamics->forceMarks);
    m3Bitset_Reserve(&dynamics->contactsWithManifolds, memory, capacities.pairs);
    M3_RESERVE_STATE(memory, spares->released, capacities.spareManifolds, &spares->releasedCount);
}

void m3Dynamics_Reserve(m3Dynamics* dynamics, m3Memory* memory, m3DynamicsCapacities capacities) {
    const int32_t manifolds = capacities.pairs + capacities.spareManifolds;
    *dynamics = (m3Dynamics){.spares = {.end = capacities.pairs, .limit = manifolds}};
    reserveScratch(dynamics, memory, capacities); // first, for the solver's loan
    m3Slots_Reserve(&dynamics->bodySlots, memory, capacities.bodies);
    m3Slots_Reserve(&dynamics->shapeSlots, memory, capacities.shapes);
    m3Slots_Reserve(&dynamics->contactSlots, memory, capacities.pairs);
    M3_RESERVE_MARKED(memory, dynamics->bodies, &dynamics->bodySlots);
    M3_RESERVE_MARKED(memory, dynamics->shapes, &dynamics->shapeSlots);
    M3_RESERVE_MARKED(memory, dynamics->contacts, &dynamics->contactSlots);
    dynamics->labelMarks = m3ReserveMarks(memory, capacities.bodies);
    M3_RESERVE_STATE(memory, dynamics->labels, capacities.bodies, &dynamics->bodySlots.end,
                     .marks = dynamics->labelMarks);
    m3ReserveHashes(memory, dynamics->bodySlots.marks, capacities.bodies);
    m3ReserveHashes(memory, dynamics->shapeSlots.marks, capacities.shapes);
    reserveManifolds(dynamics, memory, capacities);
    m3Joints_Reserve(&dynamics->joints, memory, capacities.joints);
    m3Hulls_Reserve(&dynamics->hulls, memory, capacities.shapes);
    m3Meshes_Reserve(&dynamics->meshes, memory, capacities.meshes, capacities.shapes);

    m3BroadPhase* broadPhase = &dynamics->broadPhase;
    m3Tree_Reserve(&broadPhase->staticTree, memory, capacities.shapes);
    m3Tree_Reserve(&broadPhase->movingTree, memory, capacities.shapes);
    M3_RESERVE_STATE(memory, broadPhase->planes, capacities.shapes, &broadPhase->planeCount);
    m3Bitset_Reserve(&broadPhase->moved, memory, capacities.shapes);
    m3Bitset_Reserve(&dynamics->activeBodies, memory, capacities.bodies);
    m3Bitset_Reserve(&dynamics->sensorContacts, memory, capacities.pairs);
    m3Bitset_Reserve(&dynamics->activeContacts, memory, capacities.pairs);

    m3Events_Reserve(&dynamics->events, memory, capacities.bodies, capacities.pairs);
}

void m3Dynamics_Free(m3Dynamics* dynamics) {
    m3Hulls_FreeAll(&dynamics->hulls);
    m3Meshes_FreeAll(&dynamics->meshes);
}

typedef struct Step {
    m3Dynamics* dynamics;
    m3Simd simd;
    float dt;
    int32_t substeps;
    m3BeforeSolve beforeSolve;
    m3StepReport report;
} Step;

static void findContacts(m3Crew* crew, void* context) {
    Step* step = context;
    m3Dynamics* dynamics = step->dynamics;
    m3Profile* profile = &step->report.profile;
    double mark = m3ClockSeconds();

    dynamics->events.touchCount = 0;
    m3BeginJointStep(dynamics);
    step->report.pairsDropped = m3UpdatePairs(dynamics, crew);
    profile->pairs = m3ClockLap(&mark);

    step->report.manifoldsDropped = m3UpdateContacts(dynamics, crew, step->dt);
    m3UpdateSensors(dynamics, crew);
    profile->collide = m3ClockLap(&mark);
}

static void moveBodies(m3Crew* crew, void* context) {
    Step* step = context;
    m3Dynamics* dynamics = step->dynamics;
    m3Scratch* scratch = &dynamics->scratch;
    m3Profile* profile = &step->report.profile;
    double mark = m3ClockSeconds();

    scratch->activeBodyCount = m3Bitset_List(&dynamics->activeBodies, scratch->activeBodies);
    if (scratch->activeBodyCount > 0) {
        step->beforeSolve.call(step->beforeSolve.context, step->dt, step->substeps);
        m3Solve(dynamics, crew, step->simd, step->dt, step->substeps);
    }
    profile->solve = m3ClockLap(&mark);

    m3ReportHits(dynamics, crew);
    m3LandBodies(dynamics, crew, step->dt);
    profile->finalize = m3ClockLap(&mark);

    m3SweepFastBodies(dynamics, crew, step->dt);
    profile->continuous = m3ClockLap(&mark);

    m3MoveRefittedProxies(dynamics, crew);
    if (scratch->activeBodyCount > 0 && dynamics->solver->joints.anyBroke) {
        m3RemoveBrokenJoints(dynamics);
    }
    profile->pairs += m3ClockLap(&mark);

    m3RetireStillBodies(dynamics, crew);
    profile->sleep = m3ClockLap(&mark);
}

static void runPhases(m3Crew* crew, void* context) {
    findContacts(crew, context);
    moveBodies(crew, context);
}

m3StepReport m3Dynamics_Step(m3Dynamics* dynamics, const m3TaskSystem* tasks, m3Simd simd, float dt,
                             int32_t substeps, m3Vetoes* vetoes, m3BeforeSolve beforeSolve) {
    Step step = {.dynamics = dynamics,
                 .simd = simd,
                 .dt = dt,
                 .substeps = substeps,
                 .beforeSolve = beforeSolve};
    float sharedTime;
    if (vetoes->ask || vetoes->shapeCount > 0) {
        // Any thread may lead a crew, and the host expects to be asked on its own.
        sharedTime = m3Crew_Run(tasks, findContacts, &step);
        m3ApplyVetoes(dynamics, vetoes);
        sharedTime += m3Crew_Run(tasks, moveBodies, &step);
    } else {
        sharedTime = m3Crew_Run(tasks, runPhases, &step);
    }
    step.report.sharedTime = sharedTime;
    return step.report;
}
